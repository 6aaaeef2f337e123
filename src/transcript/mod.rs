//! The record of a party, and its written forms.

mod about;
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
mod word;
mod write;

pub use about::about;
pub use actions::NAME_WORDS;
pub use model::{ActionItem, Entry, LEDGER, RECOMMENDATION, Round, Section, Transcript};
pub use outline::{FACILITATOR, Line, MODERATOR_SUMMARY, UNASSIGNED, lines};
pub use read::Depth;
pub use results::{DECISION, Decision, IDEAS, Idea, ScoredOption, board, table};
pub use write::{inline, quotation};
