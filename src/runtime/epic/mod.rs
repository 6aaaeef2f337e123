//! An epic run on this machine: the pre-flight, the loop around the supervisor, and the hands
//! that do its tasks and chores.

mod chores;
mod commit;
mod dev;
mod documents;
mod guard;
mod parties;
mod preflight;
mod prompts;
mod qa;
mod run;
mod shift;
mod store;
mod webhook;
mod worktree;

pub use preflight::{Setup, settle};
pub use run::{Run, Update, now};
pub use store::{Lock, recover, resolve, unfinished};
