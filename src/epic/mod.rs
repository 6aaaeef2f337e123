//! Everything about stories and epics: the board, git, the story parties and the epic run.

mod board;
pub mod build_output;
pub mod git;
pub mod id;
pub mod layout;
pub mod own_template;
pub mod parties;
pub mod plan;
pub mod restore;
pub mod runner;
mod scan;
mod status;
pub mod story;
pub mod story_session;
pub mod supervisor;

pub use board::{Board, Entry, Epic};
pub use scan::header;
pub use status::Status;
