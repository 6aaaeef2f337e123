//! A document attached to a party.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Its path, as the facilitator is shown it.
    pub name: String,
    pub text: String,
}

/// A page or a slide under its number, such as `[Page 3]`, by which a guest can cite it.
pub fn page_mark(kind: &str, number: usize, text: &str) -> String {
    format!("[{kind} {number}]\n{}\n\n", text.trim())
}

/// The first line of a text, with its line end, if it is such a number.
pub(super) fn leading_page_mark(text: &str) -> Option<&str> {
    let line = text.split_inclusive('\n').next()?;
    let number =
        line.strip_prefix("[Page ").or(line.strip_prefix("[Slide "))?.strip_suffix("]\n")?;
    number.parse::<u32>().is_ok().then_some(line)
}
