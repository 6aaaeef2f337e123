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
mod corrections;
mod document;
mod earlier;
mod event;
mod figures;
mod ledger;
pub mod memo;
mod memory;
pub mod messages;
mod moderator;
mod next;
mod people;
mod plan;
mod prompts;
mod record;
mod rotation;
mod rounds;
mod sources;
mod state;
mod summary;
mod task;
#[cfg(test)]
mod tests;
mod vote;
mod words;
mod workshop;

pub use actions::Action;
pub use command::{Command, LONGEST_TEXT, checked};
pub use conclude::Finished;
pub use document::{Document, page_mark};
pub use earlier::Earlier;
pub use event::Event;
pub use figures::has_figures_of;
pub use ledger::{Ledger, Point, PointKind};
pub use memo::Closing;
pub use memory::Memory;
pub use next::Step;
pub use people::Cue;
pub use plan::{Conditions, DEFAULT_HISTORY, Plan, Question, Routing};
pub use prompts::{Prompt, excerpts};
pub use rotation::rounds_for;
pub use rounds::RoundPlan;
pub use state::{Draft, Line, Party, Round, Turn, Waiting};
pub use task::{GAIA, Task, Workflow};
pub use vote::Tally;
pub use workshop::list_items;
pub use workshop::techniques::TECHNIQUES;
