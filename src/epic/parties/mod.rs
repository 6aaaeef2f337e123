//! The four story parties: what is asked of whom, and what the answers come to.
//!
//! Each follows an agenda under `knowledge/agendas/story/`, and returns an [`Outcome`] whose records
//! are for the caller to write. Only `hold`, `client` and `retro_files` touch the machine.

mod answer;
mod cast;
mod client;
mod diagnose;
mod finding;
pub mod hold;
mod kickoff;
mod policy;
mod record;
mod report;
mod retro;
mod retro_files;
mod review;
mod story_party;
#[cfg(test)]
mod tests;
pub mod window;

pub use answer::{Answer, Verdict};
pub use cast::cast;
pub use diagnose::{Advice, FailedIn, diagnose};
pub use finding::{Finding, Severity};

pub use kickoff::kickoff;
pub use policy::must_fix;
pub use record::{Record, Stamp, without_records, without_reviews, without_unedited_records};
pub use retro::{Counts, Epic, retro};
pub use review::{Approval, Change, Earlier, failed as review_failed, review};

use crate::call::{Failure, Usage};
use crate::party::agenda::Agenda;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StoryKind {
    Kickoff,
    Review,
    Diagnose,
    Retro,
}

impl StoryKind {
    /// As its command is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kickoff => "kickoff",
            Self::Review => "review",
            Self::Diagnose => "diagnose",
            Self::Retro => "retro",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Kickoff => "Kickoff",
            Self::Review => "Code review",
            Self::Diagnose => "Failure analysis",
            Self::Retro => "Retrospective",
        }
    }

    pub fn agenda(self) -> Agenda {
        Agenda::built_in(match self {
            Self::Kickoff => include_str!("../../../knowledge/agendas/story/kickoff.yaml"),
            Self::Review => include_str!("../../../knowledge/agendas/story/review.yaml"),
            Self::Diagnose => include_str!("../../../knowledge/agendas/story/diagnose.yaml"),
            Self::Retro => include_str!("../../../knowledge/agendas/story/retro.yaml"),
        })
    }
}

/// The story that a party is about.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    /// Its file's name without `.md`, or its folder's name where the file is `story.md`.
    pub key: String,
    /// From the project's folder. It is empty for a change that has no story.
    pub file: String,
    pub text: String,
    /// The project's, for a party that plans or diagnoses.
    pub architecture: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    /// The line that scripts look for. Empty where the party could not be held.
    pub signal: String,
    /// The review's reason, the advice, or the action items.
    pub brief: String,
    pub records: Vec<Record>,
    pub usage: Usage,
    /// Of a review.
    pub passed: bool,
    /// What a failed review wants mended.
    pub findings: Vec<Finding>,
    /// A review's other findings.
    pub remarks: Vec<Finding>,
    pub advice: Option<Advice>,
    /// Why the party could not be held, or why a review lacked the approvals that might have
    /// passed it. Neither is a judgement of the work.
    pub failure: Option<Failure>,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self { brief: failure.cause.clone(), failure: Some(failure), ..Self::default() }
    }
}
