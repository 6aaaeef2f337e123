//! What the team asked for on the command line, and the rules that the supervisor gets from it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Kind, MINUTE, Millis};

/// The flags of `epic run`. They are journalled, so that a bare `epic run` goes on as the run
/// began, and does not drop its tests or start to commit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    pub epic: Option<String>,
    pub start_from: Option<String>,
    /// The one story to take.
    pub story: Option<String>,
    pub max_stories: Option<usize>,
    /// Whether the run works in a git worktree and on a branch of its own.
    pub worktree: bool,
    pub status_file: Option<PathBuf>,
    pub skip_done: bool,
    pub skip_review: bool,
    pub no_commit: bool,
    pub on_failure: Option<OnFailure>,
    pub parties: Parties,
    pub party_agents: Vec<String>,
    /// The flags that stand for a setting, by the setting's key.
    pub settings: BTreeMap<String, String>,
    pub allowed_commands: Vec<String>,
    /// Whether `--webhook` was given. Its address is often a secret, so it is not kept.
    pub webhook: bool,
}

impl RunRequest {
    /// This request, with whatever it leaves unsaid taken from an earlier one.
    #[must_use]
    pub fn over(self, earlier: &Self) -> Self {
        let earlier = earlier.clone();
        let given =
            |now: Vec<String>, before: Vec<String>| if now.is_empty() { before } else { now };
        // An address belongs to the back end that it was given with, and must not get another's key.
        let same_backend = (self.settings.get("backend"))
            .is_none_or(|now| earlier.settings.get("backend") == Some(now));
        let kept =
            earlier.settings.into_iter().filter(|(name, _)| same_backend || name != "base_url");
        Self {
            epic: self.epic.or(earlier.epic),
            start_from: self.start_from.or(earlier.start_from),
            story: self.story.or(earlier.story),
            max_stories: self.max_stories.or(earlier.max_stories),
            worktree: self.worktree || earlier.worktree,
            status_file: self.status_file.or(earlier.status_file),
            skip_done: self.skip_done || earlier.skip_done,
            skip_review: self.skip_review || earlier.skip_review,
            no_commit: self.no_commit || earlier.no_commit,
            on_failure: self.on_failure.or(earlier.on_failure),
            parties: self.parties.with(earlier.parties),
            party_agents: given(self.party_agents, earlier.party_agents),
            settings: kept.chain(self.settings).collect(),
            allowed_commands: given(self.allowed_commands, earlier.allowed_commands),
            webhook: self.webhook,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parties {
    pub kickoff: bool,
    pub review: bool,
    pub failure: bool,
    pub retro: bool,
}

impl Parties {
    #[must_use]
    pub fn with(self, more: Self) -> Self {
        Self {
            kickoff: self.kickoff || more.kickoff,
            review: self.review || more.review,
            failure: self.failure || more.failure,
            retro: self.retro || more.retro,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum OnFailure {
    /// Stop, and ask
    #[default]
    Escalate,
    /// Mark the story blocked, and go on
    Continue,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub max_retries: u32,
    #[serde(default)]
    pub max_tokens: Option<u64>,
    pub task_timeout: Millis,
    pub patrol_interval: Millis,
    pub on_failure: OnFailure,
    pub review: bool,
    pub commit: bool,
    pub parties: Parties,
}

impl Policy {
    /// How long a task may take. A project's hooks get their time however short that of a task is.
    pub fn allowed(&self, kind: Kind) -> Millis {
        if kind == Kind::Commit { self.task_timeout.max(10 * MINUTE) } else { self.task_timeout }
    }
}
