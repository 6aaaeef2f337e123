//! The party as a state machine: it decides, and does no I/O.

mod call;
mod document;

pub use call::{Access, Call, Dispatch, Failure, FailureKind, Profile, Reply, Story, Usage};
pub use document::Document;
