//! An epic run on this machine: the pre-flight, the loop around the supervisor, and the hands
//! that do its tasks and effects.

mod commit;
mod dev;
mod documents;
mod effects;
mod guard;
pub mod on_paperclip;
mod own_worktree;
mod parties;
mod preflight;
mod prompts;
mod qa;
mod recorder;
mod run;
mod store;
mod story_facts;
mod task_runner;
mod webhook;
mod worktree;

pub use commit::try_signing;
pub use own_worktree::OwnWorktree;
pub use preflight::{Setup, settle};
pub use recorder::{RunUpdate, now};
pub use run::Run;
pub use store::{Lock, recover, unfinished};
pub use story_facts::next_story;
