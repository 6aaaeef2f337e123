//! The record of a party, and its written forms.

mod model;

pub use model::{ActionItem, Entry, Round, Section, Transcript};
