//! Sharing out a window among the parts of a prompt, and saying what that cost.

use serde::Serialize;

use crate::call::Capabilities;
use crate::error::Result;
use crate::party::{DEFAULT_HISTORY, Plan};
use crate::{templates, text};

/// A small model loses the thread long before its window is full.
const SMALL_DOCUMENT_BYTES: usize = 4_000;
const SMALL_HISTORY_TOKENS: usize = 400;
/// The bytes that are kept for the topic, the persona and the question, in a large window.
const RESERVE: usize = 24_000;

pub struct Fit {
    /// The bytes of the whole prompt.
    budget: usize,
    /// The bytes of the discussion so far.
    pub history: usize,
    pub is_small: bool,
    pub has_schema: bool,
    pub left_out: Vec<String>,
}

impl Fit {
    pub fn new(model: Capabilities, plan: &Plan) -> Self {
        let budget = text::prompt_budget(model.window);
        let tokens = plan.history.unwrap_or(if model.small {
            SMALL_HISTORY_TOKENS
        } else {
            DEFAULT_HISTORY
        });
        let history = (tokens.saturating_mul(text::CHARS_PER_TOKEN))
            .min(if plan.documents.is_empty() { budget / 2 } else { budget / 4 });
        Self {
            budget,
            history,
            is_small: model.small,
            has_schema: model.schema,
            left_out: Vec::new(),
        }
    }

    /// One `parts`th of the budget.
    pub fn share(&self, parts: usize) -> usize {
        self.budget / parts.max(1)
    }

    /// The bytes for documents, where the rest of a prompt has `used` so many: those in which they may
    /// go whole, and those for their excerpts. Excerpts leave room for a full history, so that they are
    /// the same in every prompt.
    pub fn for_documents(&self, used: usize) -> (usize, usize) {
        let left = |used: usize| {
            self.budget.saturating_sub(used).min(if self.is_small {
                SMALL_DOCUMENT_BYTES
            } else {
                usize::MAX
            })
        };
        (left(used), left(used.max(self.history + RESERVE.min(self.share(3)))))
    }

    /// The user's own words, within a share of the budget. They are told of a cut.
    pub fn clip(&mut self, name: &str, text: &str, parts: usize) -> String {
        let kept = within(text, self.share(parts));
        if kept != text {
            self.left_out.push(format!(
                "Only the first {}% of {name} fits the model's window",
                kept.len() * 100 / text.len()
            ));
        }
        kept
    }

    /// Renders the prompt of this name, in the wording for this size of model.
    pub fn render(&self, name: &str, values: impl Serialize) -> Result<String> {
        templates::render(
            &format!("prompts/{}{name}.md", if self.is_small { "small/" } else { "" }),
            values,
        )
    }
}

/// At most `bytes` of a text, ending in `…` where there was more.
pub fn within(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))])
    }
}

/// Cuts the longest texts until all of them fit `bytes`, and says whether any was cut.
pub fn share_out(mut texts: Vec<&mut String>, bytes: usize) -> bool {
    texts.sort_by_key(|text| text.len());
    let (mut left, count, mut is_cut) = (bytes, texts.len(), false);
    for (index, text) in texts.into_iter().enumerate() {
        let share = left / (count - index);
        is_cut |= text.len() > share;
        *text = within(text, share);
        left = left.saturating_sub(text.len());
    }
    is_cut
}
