//! What is kept on disk: journals, saved parties, attached documents, and safe writes.

pub mod actions;
pub mod documents;
pub mod durable;
pub mod export;
pub mod files;
pub mod ignored;
pub mod journal;
pub mod library;
pub mod office;
pub mod party_journal;
mod project;
mod project_state;
pub mod shareable;
pub mod transcripts;
pub mod withheld;

pub use project::Project;
