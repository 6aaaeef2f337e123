//! Stories, epics and their board. Like the party, this decides and does no I/O.

mod board;
pub mod build_output;
pub mod id;
pub mod parties;
pub mod plan;
pub mod restore;
pub mod run;
mod scan;
mod status;
pub mod story;

pub use board::{Board, Entry, Epic};
pub use scan::header;
pub use status::Status;
