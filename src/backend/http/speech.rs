//! A model's streamed text, less the thoughts that some servers leave at its start.

use crate::backend::attempt::{self, MAX_REPLY_BYTES};
use crate::call::Failure;
use crate::text::reply;

/// A text this short may still turn out to open with a thought.
const LONGEST_TAG: usize = 20;
/// How far back the mark that ends a thought can begin.
const LONGEST_END: usize = 32;

#[derive(Debug, Default)]
pub struct Speech {
    text: String,
    /// Where the reply starts, once that is known.
    start: Option<usize>,
}

impl Speech {
    pub fn push(&mut self, more: &str) -> Result<(), Failure> {
        let was_short = self.text.trim_start().len() < LONGEST_TAG;
        let recent = self.text.floor_char_boundary(self.text.len().saturating_sub(LONGEST_END));
        self.text.push_str(more);
        if self.start.is_none()
            && (was_short || more.contains('>') || self.text[recent..].contains("final"))
        {
            self.start = reply::after_thoughts(&self.text).map(|said| self.text.len() - said.len());
        }
        if self.text.len() - self.start.unwrap_or(0) > MAX_REPLY_BYTES {
            return Err(attempt::too_long());
        }
        Ok(())
    }

    /// The text is whole, so a short one is no longer the start of a thought's mark.
    pub fn end(&mut self) {
        self.start
            .get_or_insert_with(|| self.text.len() - reply::without_thoughts(&self.text).len());
    }

    /// The reply so far, which only ever grows.
    pub fn said(&self) -> &str {
        self.start.map_or("", |start| self.text[start..].trim_start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_are_not_part_of_a_reply_however_the_stream_is_cut() {
        for (text, said) in [
            ("\n<think>好的好的</think>\n\nYes.", "Yes."),
            ("<think>hm, and", ""),
            ("a", "a"),
            ("<thought>Hm.</thought>Yes.", "Yes."),
            ("<|channel>thought\nHm.<channel|>Yes.", "Yes."),
            (
                "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
                "Yes.",
            ),
            ("<|start|>assistant<|channel|>final<|message|>Yes.", "Yes."),
            ("<|channel|>analysis<|message|>Hm, and", ""),
            ("analysisThe final word is mine.assistantfinalYes.", "Yes."),
            ("analysisThe user wants", ""),
            ("analysis shows that it pays.", "analysis shows that it pays."),
            ("<thing> or <think>.", "<thing> or <think>."),
        ] {
            let mut speech = Speech::default();
            text.chars().for_each(|c| speech.push(&c.to_string()).unwrap());
            speech.end();
            assert_eq!(speech.said(), said);
        }
    }
}
