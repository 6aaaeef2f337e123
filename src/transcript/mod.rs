//! The record of a party, and its written forms.

mod actions;
mod escape;
mod html;
mod json;
mod model;
mod outline;
mod read;
mod results;
mod spreadsheet;
#[cfg(test)]
mod tests;
mod write;

pub use actions::NAME_WORDS;
pub use model::{ActionItem, Entry, LEDGER, Round, Section, Transcript};
pub use outline::{FACILITATOR, Line, UNASSIGNED, lines};
pub use results::{DECISION, Decision, IDEAS, Idea, ScoredOption, board, table};
pub use write::{inline, quotation};
