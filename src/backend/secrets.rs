//! The keys in our environment, kept out of whatever a back end says back to us.

use std::rc::Rc;

const NAME_ENDINGS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "_PAT"];
const SHORTEST: usize = 6;
/// A stand-in key such as `ollama` is also a word that a guest may say.
const SHORTEST_IN_A_REPLY: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Secrets(Rc<Vec<String>>);

impl Secrets {
    pub fn from_environment() -> Self {
        let mut secrets: Self = Self::default();
        for (name, value) in std::env::vars_os() {
            let name: String = name.to_string_lossy().to_uppercase();
            if NAME_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                secrets.add(&value.to_string_lossy());
            }
        }
        secrets
    }

    pub fn add(&mut self, key: &str) {
        let keys: &mut Vec<String> = Rc::make_mut(&mut self.0);
        keys.push(key.trim().to_owned());
        // One key may be the start of another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
    }

    pub fn hide(&self, text: String) -> String {
        self.replace(text, SHORTEST)
    }

    pub fn hide_in_reply(&self, text: String) -> String {
        self.replace(text, SHORTEST_IN_A_REPLY)
    }

    /// How many of the last bytes of a reply so far are the start of a key.
    pub fn started_at_end(&self, text: &str) -> usize {
        let keys = self.0.iter().filter(|key| key.len() >= SHORTEST_IN_A_REPLY);
        keys.flat_map(|key| key.char_indices().map(|(at, _)| &key[..at]))
            .filter(|start| text.ends_with(start))
            .map(str::len)
            .max()
            .unwrap_or(0)
    }

    fn replace(&self, mut text: String, shortest: usize) -> String {
        for key in self.0.iter().filter(|key| key.len() >= shortest) {
            if text.contains(key) {
                text = text.replace(key, "[key]");
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_go_whole_and_ordinary_words_stay_in_replies() {
        let mut secrets = Secrets::default();
        for key in [
            "",
            "ollama",
            "sk-0123456789abcdef\n",
            "sk-0123456789abcdef-2",
        ] {
            secrets.add(key);
        }
        let said = "ollama sk-0123456789abcdef-2 sk-0123456789abcdef".to_owned();
        assert_eq!(secrets.hide(said.clone()), "[key] [key] [key]");
        assert_eq!(secrets.hide_in_reply(said), "ollama [key] [key]");
    }
}
