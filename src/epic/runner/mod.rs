//! An epic run on this machine: the pre-flight, the loop around the supervisor, and the hands
//! that do its tasks and effects.

mod commit;
mod dev;
mod documents;
mod effects;
mod flags;
mod guard;
pub mod on_paperclip;
mod own_worktree;
mod ownership;
mod parties;
mod preflight;
mod prompts;
mod qa;
mod recorder;
mod reply_text;
mod run;
mod store;
mod story_facts;
mod task_runner;
mod webhook;

pub use commit::try_signing;
pub use flags::settle;
pub use own_worktree::OwnWorktree;
pub use preflight::Setup;
pub use recorder::{RunUpdate, now};
pub use run::Run;
pub use store::{Lock, recover, unfinished};
pub use story_facts::next_story;

const GO_ON_OR_STOP: &str =
    "Go on with `gaia-party epic run`, or end it with `gaia-party epic resolve stop`.";
