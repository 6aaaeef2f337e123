//! The nodes of the task graph: what a task is, who holds it and how it can end.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Millis, Policy, Writing};
use crate::call::Usage;
use crate::epic::parties::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    CreateStory,
    Kickoff,
    DevStory,
    /// Whether the dev worker changed anything, and whether the project's tests pass.
    Check,
    CodeReview,
    /// Marks the story done and commits it, if the files are still those that were checked.
    Commit,
    Diagnose,
    Uat,
    RetroParty,
    Retrospective,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Supervisor,
    Dev,
    Qa,
    Party,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::CreateStory => "create-story",
            Self::Kickoff => "kickoff",
            Self::DevStory => "dev-story",
            Self::Check => "check",
            Self::CodeReview => "code-review",
            Self::Commit => "commit",
            Self::Diagnose => "diagnose",
            Self::Uat => "uat",
            Self::RetroParty => "retro",
            Self::Retrospective => "retrospective",
        }
    }

    pub fn role(self, policy: &Policy) -> Role {
        match self {
            Self::CreateStory | Self::DevStory => Role::Dev,
            Self::Check | Self::Commit => Role::Supervisor,
            Self::CodeReview if policy.parties.review => Role::Party,
            Self::CodeReview | Self::Uat | Self::Retrospective => Role::Qa,
            Self::Kickoff | Self::Diagnose | Self::RetroParty => Role::Party,
        }
    }

    /// Whether what changes in the worktree during this task is the story's work. Tests and hooks
    /// write files too.
    pub fn edits_files(self) -> bool {
        matches!(self, Self::CreateStory | Self::DevStory | Self::Check | Self::Commit)
    }

    /// Whether work goes on, with a warning, when it fails.
    pub fn is_advisory(self) -> bool {
        matches!(self, Self::Kickoff | Self::Diagnose | Self::RetroParty)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Supervisor => "supervisor",
            Self::Dev => "dev",
            Self::Qa => "QA",
            Self::Party => "party",
        })
    }
}

/// No two tasks may share one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    pub kind: Kind,
    pub epic: String,
    pub story: Option<String>,
    pub retry: u32,
}

impl Key {
    /// What a `RESULT:` line must name.
    pub fn subject(&self) -> String {
        self.story.clone().unwrap_or_else(|| format!("epic-{}", self.epic))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.subject())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// A younger task has a higher one.
    pub id: u32,
    pub key: Key,
    pub after: Option<u32>,
    pub state: State,
    /// How often it came back with no answer, and how many of those times the worker was at fault.
    pub setbacks: u32,
    pub faults: u32,
    pub last_setback: Option<(Setback, String)>,
    /// How the last try ended, for the worker of the next.
    pub last_try: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Blocked,
    Ready {
        from: Millis,
    },
    /// The ticket tells this assignment's result from an earlier one's.
    Running {
        ticket: u32,
        since: Millis,
    },
    Complete,
    Cancelled,
}

impl Task {
    pub fn is_live(&self) -> bool {
        !matches!(self.state, State::Complete | State::Cancelled)
    }
}

/// What a worker hands back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    pub outcome: Outcome,
    /// Journalled before they are written, so that a crash neither loses nor repeats one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writings: Vec<Writing>,
    /// A review's findings, which the next review is asked about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub to_mend: Vec<Finding>,
    /// What passed the tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<Checkpoint>,
    /// The reviews that GAIA still wants of a story that was committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_reviews: Vec<String>,
    #[serde(default)]
    pub usage: Usage,
}

/// The files at one moment, in a form that ignores our own records and statuses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The id of a snapshot.
    pub tree: String,
    /// The digest of the story's own words, since git may ignore its file.
    pub story: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// With the failure party's advice, or a retrospective in brief.
    Done(String),
    /// With the findings.
    Rework(Vec<String>),
    Blocked(String),
    /// These files are no longer as they were tested, so the tests and the review are due again.
    Changed(Vec<String>),
    /// No answer, so no retry is used.
    Setback(Setback, String),
    Duplicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setback {
    Outage,
    Timeout,
    /// The worker crashed, or gave no result that can be used.
    Fault,
    /// The back end will not work until someone installs it or logs in.
    Missing,
}

impl From<Outcome> for Finish {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            writings: Vec::new(),
            to_mend: Vec::new(),
            checked: None,
            open_reviews: Vec::new(),
            usage: Usage::default(),
        }
    }
}
