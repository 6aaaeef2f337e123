//! Everything that touches the machine: files, the clock, the environment, the driver loop.

pub mod actions;
pub mod export;
pub mod files;
pub mod git;
pub mod layout;
mod project;
mod signals;
pub mod transcripts;

pub use project::Project;
pub use signals::Signals;
