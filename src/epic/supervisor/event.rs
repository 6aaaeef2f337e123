//! What the supervisor is told, what it records, and the effects it does itself.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::patrol::Repair;
use super::task::Key;
use super::{Finish, Millis, Plan, Policy, Report, RunRequest};
use crate::epic::Status;
use crate::epic::parties::Record;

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
        effect: u32,
        made: Option<String>,
    },
    /// What was found in the worktree or on the board: [`Event::Observed`], [`Event::Guarded`],
    /// [`Event::Replanned`] or [`Event::Listed`]. It is only recorded, and the next input acts on it.
    Noted(Event),
    /// Something went wrong that only a person can mend. The effect or task stays due.
    Failed(String),
    Answer {
        choice: Choice,
        note: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub request: RunRequest,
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
        #[serde(rename = "chore")]
        effect: u32,
        made: Option<String>,
    },
    Observed(Observation),
    /// A task is about to start, or with `None` what it changed has been put back.
    Guarded {
        guard: Option<Guard>,
    },
    /// Someone has blocked a story on the board or, with no status, taken it out of the run.
    Replanned {
        story: String,
        status: Option<Status>,
        /// Whether the story's epic has no finished work to close, should this be its last story.
        #[serde(default)]
        drops_epic: bool,
    },
    /// The run has an issue on a Paperclip server.
    Listed(Listing),
    /// The story has passed its last review, and is to be committed.
    Passed,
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

/// Where Paperclip shows a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub server: String,
    pub company: String,
    pub issue: String,
}

/// The worktree, at a moment when no task was changing it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    /// The id of its snapshot.
    pub tree: String,
    /// The uncommitted files that changed while no task could have changed them.
    pub foreign: Vec<String>,
    /// The files outside the project's folder that were uncommitted when the run began. They are
    /// someone's other work in the same repository, so they are neither reviewed nor committed.
    pub bystanders: Vec<String>,
    /// New `.env` files and private keys, which no commit gets.
    pub secret_files: Vec<String>,
}

/// The ids under which git keeps the board and the story as they were before a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guard {
    /// The board's path from the project, in case the task deletes it.
    pub board_file: String,
    pub board: String,
    pub story: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Approved,
    Failed,
    Skipped,
    /// The team changed its status on the board during the run, and that status stands.
    TakenOver,
}

/// The supervisor's own work. Each can be done again after a crash with no further effect.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// In the story's file and on the board.
    SetStatus {
        story: String,
        status: Status,
    },
    /// Marks the story blocked, with the note that keeps a later run from asking about it.
    Skip {
        story: String,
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
    /// Marks the start of an attempt. It changes no file, and is an effect because journals number it as one.
    Mark,
    Write(Writing),
    /// A commit of `work` only keeps it safe, and the run goes on if git refuses. Any other holds
    /// nothing but our own records and statuses.
    Commit {
        message: String,
        work: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writing {
    Record(Record),
    /// A review's rejection, for the story's review gate.
    Rejection {
        story: String,
    },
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
    /// Files changed that no task changed. The findings are their names.
    ChangedFiles,
    /// The run has used `epic.max_tokens`.
    TokenLimit,
}

impl Question {
    pub(super) fn new(
        cause: Cause,
        subject: String,
        headline: String,
        findings: Vec<String>,
    ) -> Self {
        Self { cause, subject, headline, findings, advice: None }
    }

    /// Whether the trouble lies outside the story, so that running again is an answer too.
    pub fn may_pass(&self) -> bool {
        matches!(
            self.cause,
            Cause::MissingBackend | Cause::NoProgress | Cause::ChangedFiles | Cause::TokenLimit
        )
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        for finding in &self.findings {
            write!(f, "\n  - {}", finding.replace('\n', "\n    "))?;
        }
        match &self.advice {
            Some(advice) => {
                write!(f, "\n  The failure party advises: {}", advice.replace('\n', "\n    "))
            }
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    Retry,
    Skip,
    Rewrite,
    AbortEpic,
    Stop,
}

impl Choice {
    pub const ALL: [Self; 5] =
        [Self::Skip, Self::Rewrite, Self::AbortEpic, Self::Stop, Self::Retry];

    pub fn name(self) -> &'static str {
        match self {
            Self::Retry => "retry",
            Self::Skip => "skip",
            Self::Rewrite => "rewrite",
            Self::AbortEpic => "abort-epic",
            Self::Stop => "stop",
        }
    }

    pub fn effect(self, question: &Question, of_story: bool) -> &'static str {
        match (self, of_story) {
            (Self::Retry, _) if question.cause == Cause::ChangedFiles => {
                "test, review and commit these files with the story"
            }
            (Self::Retry, _) if question.cause == Cause::TokenLimit => {
                "go on, with as many tokens again"
            }
            (Self::Retry, _) => "try again, now that the cause is mended",
            (Self::Skip, true) => "mark the story blocked, keep its work, and go on",
            (Self::Rewrite, true) => "have the story rewritten, and start it again",
            (Self::AbortEpic, true) => "leave the epic's other stories, and go on",
            (Self::Skip | Self::AbortEpic, false) => "go on without this document",
            (Self::Rewrite, false) => "ask for this document again",
            (Self::Stop, _) => "end the run, and keep all work",
        }
    }
}
