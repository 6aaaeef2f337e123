//! What a back end's name tells of its model: how much it can read, and whether it is small.

use crate::call::Capabilities;

/// Agent programs and commands, whose model is their own business. Prompts are measured
/// cautiously, so this admits about 650 KB of prose, which a window of 200,000 tokens holds.
pub const PROGRAM: Capabilities =
    Capabilities { window: 230_000, small: false, schema: false, tools: true, conversation: false };

/// Servers that people run themselves are seldom started with more.
const OWN_SERVER_WINDOW: usize = 8_192;
const SMALL_WINDOW: usize = 4_096;
const SMALL_BILLIONS: f64 = 1.25;

/// What every current model of a hosted family takes, by the start of its name.
const FAMILIES: [(&str, usize); 9] = [
    ("claude-", 200_000),
    ("gemini-", 200_000),
    ("gpt-4o", 128_000),
    ("gpt-4.", 128_000),
    ("gpt-5", 128_000),
    ("gpt-6", 128_000),
    ("o1", 128_000),
    ("o3", 128_000),
    ("o4", 128_000),
];

/// The window of a hosted model, whichever gateway it is reached through.
pub fn window_by_name(model: &str) -> Option<usize> {
    let name = model.rsplit('/').next()?.to_lowercase();
    FAMILIES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, window)| *window)
}

/// `known` is the window, where the server or the model's name gives one.
pub fn over_http(model: &str, known: Option<usize>) -> Capabilities {
    let window = known.unwrap_or(OWN_SERVER_WINDOW);
    let small = billions(model).is_some_and(|size| size <= SMALL_BILLIONS);
    Capabilities {
        window: if small { window.min(SMALL_WINDOW) } else { window },
        small,
        schema: true,
        tools: false,
        conversation: true,
    }
}

/// The largest number of parameters that a name states.
fn billions(model: &str) -> Option<f64> {
    model
        .to_lowercase()
        .trim_end_matches(".gguf")
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .filter_map(|word| {
            let (number, rest) = word.split_at(word.find(['m', 'b'])?);
            let number = number.parse().ok()?;
            match rest.split('.').next()? {
                "b" => Some(number),
                // `1m` is a window of a million tokens, not a size.
                "m" if number >= 14.0 => Some(number / 1000.0),
                _ => None,
            }
        })
        .reduce(f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_small_when_its_name_says_so() {
        for name in [
            "SmolLM2-135M-Instruct",
            "models/smollm2-360m.Q8_0.gguf",
            "qwen2.5:0.5b",
            "llama3.2:1b",
            "TinyLlama-1.1B-Chat",
        ] {
            assert!(over_http(name, None).small, "{name}");
        }
        for name in [
            "gpt-5-mini",
            "qwen2.5:1.5b",
            "Qwen2.5-7B-Instruct-1M",
            "glm-4-chat-1m",
            "granite-3b-a800m",
            "mixtral:8x7b",
            "m1",
        ] {
            assert!(!over_http(name, None).small, "{name}");
        }
    }
}
