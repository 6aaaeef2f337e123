//! The party as a state machine: it decides, and does no I/O.
//!
//! [`Party::decide`] and [`Party::conclude`] turn a command or a finished call into events,
//! [`Party::apply`] folds an event into the state, and [`Party::next`] names the one step to take.

mod actions;
pub mod agenda;
mod apply;
mod cleanup;
mod command;
mod conclude;
mod document;
mod earlier;
mod event;
mod extractive;
mod ledger;
pub mod messages;
mod moderation;
mod moderator;
mod next;
mod openers;
mod plan;
mod prompts;
mod record;
mod rotation;
mod state;
mod summary_parser;
mod task;
mod vote;
mod words;

pub use actions::Action;
pub use command::{Command, checked};
pub use conclude::Finished;
pub use document::Document;
pub use earlier::Earlier;
pub use event::Event;
pub use ledger::{Ledger, Point, PointKind};
pub use moderation::RoundPlan;
pub use next::Step;
pub use plan::{Conditions, Plan, Question, Routing};
pub use prompts::Prompt;
pub use state::{Closing, Draft, Line, Party, Round, Turn, Waiting};
pub use task::{GAIA, Task, Workflow};
pub use vote::Tally;

#[cfg(test)]
mod tests;
