//! The last frames of a stream as the server sent them. They hold what `genai` drops: a finish reason
//! with no `[DONE]` after it, a count that comes late, and why Gemini blocked a prompt.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use crate::call::Usage;

/// A finish reason is followed by a count and `[DONE]` at most.
const KEPT: usize = 4;

#[derive(Clone, Default)]
pub struct LastFrames(Arc<Mutex<VecDeque<String>>>);

impl LastFrames {
    pub fn push(&self, frame: &str) {
        let mut frames = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        frames.truncate(KEPT - 1);
        frames.push_front(frame.to_owned());
    }

    /// The latest first.
    fn parsed(&self) -> Vec<Value> {
        let frames = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        frames.iter().map(|frame| serde_json::from_str(frame).unwrap_or_default()).collect()
    }

    fn latest(&self, pointer: &str) -> Option<String> {
        self.parsed().iter().find_map(|frame| {
            Some(frame.pointer(pointer)?.as_str().filter(|words| !words.is_empty())?.to_owned())
        })
    }

    pub fn finish_reason(&self) -> Option<String> {
        self.latest("/choices/0/finish_reason")
    }

    pub fn block_reason(&self) -> Option<String> {
        self.latest("/promptFeedback/blockReason")
    }

    /// The words in the very last frame.
    pub fn text(&self) -> String {
        let frames = self.parsed();
        let text =
            frames.first().and_then(|frame| frame["choices"][0]["delta"]["content"].as_str());
        text.unwrap_or_default().to_owned()
    }

    pub fn usage(&self) -> Option<Usage> {
        self.parsed().iter().map(|frame| &frame["usage"]).find_map(|usage| {
            Some(Usage {
                input: usage["prompt_tokens"].as_u64()?,
                output: usage["completion_tokens"].as_u64()?,
                cached: usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0),
                ..Usage::default()
            })
        })
    }
}
