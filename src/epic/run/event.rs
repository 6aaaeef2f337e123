//! What the supervisor is told, what it records, and the chores it does itself.

use super::patrol::Repair;
use super::task::Key;
use super::{Finish, Millis, Plan, Policy, Report, Request};
use crate::epic::Status;
use crate::epic::parties::Record;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    /// A run begins, or goes on in a new process. `dirty`: the worktree has uncommitted changes.
    Start {
        start: Box<Start>,
        dirty: bool,
    },
    /// The time that the last step named has come.
    Clock {
        dirty: bool,
    },
    Finished {
        ticket: u32,
        finish: Finish,
    },
    /// `made` is the id of a snapshot or a commit.
    Did {
        chore: u32,
        made: Option<String>,
    },
    /// Something went wrong that only a person can mend. The chore or task stays due.
    Failed(String),
    Answer {
        choice: Choice,
        note: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub request: Request,
    pub policy: Policy,
    /// From the board as it is now, so a team can change it between two sittings.
    pub plan: Plan,
    /// Where the epics are described.
    pub layout: String,
    /// Why a role's back end cannot work.
    pub missing: Option<String>,
    /// Where its commits go. `None` on a detached head.
    #[serde(default)]
    pub branch: Option<String>,
}

/// A line of the journal. Applying one twice is the same as applying it once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    Started {
        time: Millis,
        start: Box<Start>,
    },
    EpicOpened {
        time: Millis,
        epic: String,
    },
    /// With no story: the UAT and the retrospective.
    Began {
        story: Option<String>,
    },
    Added {
        task: u32,
        key: Key,
        after: Option<u32>,
    },
    Readied {
        task: u32,
    },
    Assigned {
        time: Millis,
        task: u32,
        ticket: u32,
    },
    Finished {
        time: Millis,
        ticket: u32,
        key: Key,
        finish: Finish,
    },
    Cancelled {
        task: u32,
    },
    Did {
        chore: u32,
        made: Option<String>,
    },
    Escalated {
        question: Question,
    },
    Answered {
        choice: Choice,
        note: Option<String>,
    },
    /// The answer is carried out.
    Heeded {
        time: Millis,
    },
    StoryClosed {
        story: String,
        ending: Ending,
    },
    EpicClosed,
    Patrolled {
        time: Millis,
        repairs: Vec<Repair>,
    },
    Reported {
        time: Millis,
        report: Report,
    },
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Approved,
    Failed,
    Skipped,
    /// The team changed its status on the board while the run waited, and that status stands.
    TakenOver,
}

/// The supervisor's own work. Each can be done again after a crash with no further effect.
#[derive(Debug, Clone, PartialEq)]
pub enum Chore {
    /// In the story's file and on the board.
    SetStatus {
        story: String,
        status: Status,
    },
    OpenEpic {
        epic: String,
    },
    /// The epic becomes done only if all its stories are.
    CloseEpic {
        epic: String,
        retrospective: bool,
    },
    /// Finds what the review's diff starts from. `begun`: work on it started before this run.
    FindBase {
        story: String,
        begun: bool,
    },
    /// Notes the files as they are before an attempt.
    Mark,
    Write(Writing),
    /// A commit that is not `needed` only keeps work safe, and the run goes on without it.
    Commit {
        message: String,
        needed: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writing {
    Record(Record),
    Document {
        epic: String,
        document: Document,
        text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Document {
    Uat,
    Retrospective,
    Handoff,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub cause: Cause,
    /// The story's key, or `epic-{id}`.
    pub subject: String,
    pub headline: String,
    pub findings: Vec<String>,
    /// The failure party's.
    pub advice: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    RetryLimit,
    Blocked,
    MissingBackend,
    NoProgress,
}

impl Question {
    pub(super) fn new(
        cause: Cause,
        subject: String,
        headline: String,
        findings: Vec<String>,
    ) -> Self {
        Self {
            cause,
            subject,
            headline,
            findings,
            advice: None,
        }
    }

    /// Whether the trouble lies outside the story, so that running again is an answer too.
    pub fn may_pass(&self) -> bool {
        matches!(self.cause, Cause::MissingBackend | Cause::NoProgress)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        for finding in &self.findings {
            write!(f, "\n  - {}", finding.replace('\n', "\n    "))?;
        }
        match &self.advice {
            Some(advice) => write!(
                f,
                "\n  The failure party advises: {}",
                advice.replace('\n', "\n    ")
            ),
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    Skip,
    Rewrite,
    AbortEpic,
    Stop,
}

impl Choice {
    pub const ALL: [Self; 4] = [Self::Skip, Self::Rewrite, Self::AbortEpic, Self::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Skip => "skip",
            Self::Rewrite => "rewrite",
            Self::AbortEpic => "abort-epic",
            Self::Stop => "stop",
        }
    }

    pub fn effect(self, of_story: bool) -> &'static str {
        match (self, of_story) {
            (Self::Skip, true) => "mark the story blocked, keep its work, and go on",
            (Self::Rewrite, true) => "have the story rewritten, and start it again",
            (Self::AbortEpic, true) => "leave the epic's other stories, and go on",
            (Self::Skip | Self::AbortEpic, false) => "go on without this document",
            (Self::Rewrite, false) => "ask for this document again",
            (Self::Stop, _) => "end the run, and keep all work",
        }
    }
}
