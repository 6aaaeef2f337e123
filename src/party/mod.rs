//! The party as a state machine: it decides, and does no I/O.

mod call;

pub use call::{Access, Call, Dispatch, Failure, FailureKind, Profile, Reply, Story, Usage};
