//! Text to tokens and back, in the ChatML layout.

use tokenizers::Tokenizer;

use super::vocabulary::Vocabulary;
use crate::error::{Context, Error, Result};

pub struct Chat {
    tokenizer: Tokenizer,
    start: u32,
    end: u32,
    /// `<think>` and `</think>`, for a model that would otherwise reason at length.
    think: Option<(u32, u32)>,
    stops: Vec<u32>,
    /// Tokens that a reply may not hold: other markers, and rows that only pad the model.
    pub banned: Vec<u32>,
}

impl Chat {
    /// Errors are clauses about the model's file.
    pub fn new(Vocabulary { tokenizer, markers }: Vocabulary) -> Result<Self> {
        let marker = |text: &str| markers.get(text).copied();
        let (start, end) = marker("<|im_start|>")
            .zip(marker("<|im_end|>"))
            .ok_or_else(|| Error::new("it lacks ChatML's <|im_start|> and <|im_end|>"))?;
        let think = marker("<think>").zip(marker("</think>"));
        let stops: Vec<_> = [start, end].into_iter().chain(marker("<|endoftext|>")).collect();
        let banned: Vec<_> = markers.into_values().filter(|token| !stops.contains(token)).collect();
        Ok(Self { tokenizer, start, end, think, stops, banned })
    }

    /// The conversation, up to the end of the reply's opening.
    pub fn prompt(&self, system: &str, user: &str, opening: &str) -> Result<Vec<u32>> {
        let mut tokens: Vec<u32> = Vec::new();
        for (role, text) in [("system", system), ("user", user)] {
            if role == "user" || !text.is_empty() {
                tokens.push(self.start);
                tokens.extend(self.encode(&format!("{role}\n{text}"))?);
                tokens.push(self.end);
                tokens.extend(self.encode("\n")?);
            }
        }
        tokens.push(self.start);
        let mut lead = "assistant\n";
        if let Some((open, close)) = self.think {
            // An empty thought is how Qwen3 is told to answer at once.
            tokens.extend(self.encode(lead)?);
            tokens.push(open);
            lead = "\n\n";
            tokens.extend(self.encode(lead)?);
            tokens.push(close);
        }
        tokens.extend(self.encode(&format!("{lead}{opening}"))?);
        Ok(tokens)
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self
            .tokenizer
            .encode_fast(text, false)
            .context("Cannot split the prompt into tokens")?;
        Ok(encoding.get_ids().to_vec())
    }

    /// The text of `tokens`, without a last character that is still incomplete.
    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        let text = self
            .tokenizer
            .decode(tokens, false)
            .context("Cannot turn the model's tokens into text")?;
        Ok(text.trim_end_matches(char::REPLACEMENT_CHARACTER).to_owned())
    }

    pub fn stops_at(&self, token: u32) -> bool {
        self.stops.contains(&token)
    }
}
