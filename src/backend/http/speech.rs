//! Which part of a model's streamed text is its reply.

use crate::backend::attempt::{self, MAX_REPLY_BYTES};
use crate::call::Failure;

/// Some servers leave a reasoning model's thoughts at the start of its reply.
const THOUGHTS_OPEN: &str = "<think>";
const THOUGHTS_CLOSE: &str = "</think>";

#[derive(Debug, Default)]
pub struct Speech {
    text: String,
    /// Where the reply starts, once that is known.
    start: Option<usize>,
}

impl Speech {
    pub fn push(&mut self, more: &str) -> Result<(), Failure> {
        let searched = self
            .text
            .floor_char_boundary(self.text.len().saturating_sub(THOUGHTS_CLOSE.len()));
        self.text.push_str(more);
        if self.start.is_none() {
            let opening = self.text.trim_start();
            if opening.starts_with(THOUGHTS_OPEN) {
                let close = self.text[searched..].find(THOUGHTS_CLOSE);
                self.start = close.map(|at| searched + at + THOUGHTS_CLOSE.len());
            } else if !THOUGHTS_OPEN.starts_with(opening) {
                self.start = Some(0);
            }
        }
        if self.text.len() - self.start.unwrap_or(0) > MAX_REPLY_BYTES {
            return Err(attempt::too_long());
        }
        Ok(())
    }

    /// It only ever grows.
    pub fn said(&self) -> &str {
        self.start
            .map_or("", |start| self.text[start..].trim_start())
    }

    /// The reply up to the end of its last sentence.
    pub fn whole_sentences(&self) -> Option<&str> {
        let text = self.said();
        text.rmatch_indices(['.', '!', '?', '。', '！', '？'])
            .find_map(|(at, mark)| {
                let rest = text[at + mark.len()..].trim_start_matches(['"', '”', '’', ')', '*']);
                // `2.` opens an item of a list, and `2.5` is a number.
                let line = text[..at].rsplit('\n').next().unwrap_or_default();
                let ends = (!mark.is_ascii()
                    || rest.chars().next().is_none_or(char::is_whitespace))
                    && line.chars().any(char::is_alphabetic);
                ends.then(|| &text[..text.len() - rest.len()])
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A character at a time, which splits every tag.
    fn heard(text: &str) -> Speech {
        let mut speech = Speech::default();
        text.chars()
            .for_each(|c| speech.push(&c.to_string()).unwrap());
        speech
    }

    #[test]
    fn a_reply_at_our_length_ends_with_its_last_sentence() {
        for (text, kept) in [
            ("One. Two! And thr", Some("One. Two!")),
            ("She said \"no.\" It costs 2.5", Some("She said \"no.\"")),
            ("Steps:\n1. Ask.\n2. Wai", Some("Steps:\n1. Ask.")),
            ("好的。然后", Some("好的。")),
            ("no end in sight", None),
        ] {
            assert_eq!(heard(text).whole_sentences(), kept);
        }
    }

    #[test]
    fn thoughts_are_not_part_of_a_reply() {
        assert_eq!(heard("\n<think>好的好的</think>\n\nYes.").said(), "Yes.");
        assert_eq!(heard("<think>hm, and").said(), "");
        assert_eq!(heard("<thing> or <think>.").said(), "<thing> or <think>.");
    }
}
