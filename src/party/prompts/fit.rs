//! Keeping a prompt inside a window, and saying what that cost.

use serde_json::{Value, json};

use super::passages;
use crate::call::{Call, Capabilities};
use crate::error::Result;
use crate::party::Document;
use crate::{templates, text};

/// A small model loses the thread long before its window is full.
const SMALL_DOCUMENTS: usize = 4_000;

pub struct Fit {
    /// Bytes for the whole prompt. A quarter of the window is left for the reply.
    budget: usize,
    small: bool,
    pub left_out: Vec<String>,
}

impl Fit {
    pub fn new(capabilities: Capabilities) -> Self {
        Self {
            budget: text::prompt_budget(capabilities.window),
            small: capabilities.small,
            left_out: Vec::new(),
        }
    }

    /// One `parts`th of the budget.
    pub fn share(&self, parts: usize) -> usize {
        self.budget / parts.max(1)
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

    /// Renders a template whose `documents` get all the budget that the rest leaves.
    pub fn with_documents(
        &mut self,
        template: &str,
        mut values: Value,
        documents: &[Document],
        about: &str,
        call: &mut Call,
    ) -> Result<()> {
        values["documents"] = json!([]);
        call.prompt = templates::render(template, &values)?;
        if documents.is_empty() {
            return Ok(());
        }
        let left = self.budget.saturating_sub(call.system.len() + call.prompt.len());
        let left = if self.small { left.min(SMALL_DOCUMENTS) } else { left };
        let excerpts = passages::select(documents, about, left);
        self.left_out.extend(excerpts.iter().filter_map(|excerpt| excerpt.left_out.clone()));
        let sent = excerpts.iter().filter(|excerpt| !excerpt.text.is_empty());
        values["documents"] =
            sent.map(|excerpt| json!({ "name": excerpt.name, "text": excerpt.text })).collect();
        call.prompt = templates::render(template, &values)?;
        Ok(())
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
