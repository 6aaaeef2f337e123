//! The supervisor of an epic run, as a state machine: `decide` turns an input into events,
//! `apply` folds an event into the state, and `next` names the one step to take now.
//! The time comes with each input.
//!
//! A journal can end after any event. So each event is whole by itself, and what follows from
//! it is worked out from the state, by `route`, and never remembered by the caller.

mod apply;
mod event;
pub mod inert;
mod outcomes;
mod patrol;
mod plan;
mod remark;
mod report;
mod request;
mod route;
mod state;
mod task;

pub use event::{
    Choice, Document, Effect, Ending, Event, Guard, Input, Listing, Observation, Question, Start,
    Writing,
};
pub use plan::{Found, Plan, StoryFile, stops_at};
pub use remark::Remark;
pub use report::{Report, duration};
pub use request::{OnFailure, Parties, Policy, RunRequest};
pub use state::{Assignment, Job, Step, Supervisor, Tally};
pub use task::{Checkpoint, Finish, Kind, Outcome, Role, Setback};

/// Milliseconds since 1970, or a length of time.
pub type Millis = u64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
const HOUR: Millis = 60 * MINUTE;

#[cfg(test)]
mod tests;
