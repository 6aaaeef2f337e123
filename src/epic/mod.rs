//! Everything about stories and epics: the board, git, the story parties and the epic run.

mod board;
mod epic_sections;
pub mod frozen;
pub mod gaia;
pub mod git;
pub mod id;
pub mod layout;
mod marking;
pub mod own_template;
pub mod paperclip;
pub mod parties;
mod planning_files;
pub mod restore;
pub mod review_gate;
pub mod runner;
mod scan;
pub mod skip;
pub mod standalone_review;
mod status;
pub mod story;
mod story_files;
pub mod supervisor;
pub mod worker;

pub use board::{Board, Entry, Epic};
pub use scan::header;
pub use status::Status;
pub use story_files::StoryFiles;
