//! The four story parties: what is asked of whom, and what the answers come to.
//!
//! Each is a script for the party machine. It hands its acts to a [`Stage`], which is all that it
//! knows of the world, and returns an [`Outcome`] whose records are for the caller to write.

mod answer;
mod cast;
mod diagnose;
mod finding;
mod floor;
mod kickoff;
mod policy;
mod record;
mod report;
mod retro;
mod review;
#[cfg(test)]
mod tests;
pub mod window;

pub use answer::{Answer, Verdict};
pub use cast::cast;
pub use diagnose::{Advice, FailedIn, diagnose};
pub use finding::{Finding, Severity};
pub use floor::{Floor, Stage};
pub use kickoff::kickoff;
pub use policy::must_fix;
pub use record::{Record, Stamp, without_records, without_reviews};
pub use report::RecordFormat;
pub use retro::{Counts, Epic, retro};
pub use review::{Approval, Change, Earlier, failed as review_failed, review};

use crate::call::{Failure, Usage};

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
}

/// The story that a party is about.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    /// Its file's name without `.md`.
    pub key: String,
    /// From the project's folder.
    pub file: String,
    pub text: String,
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
    pub advice: Option<Advice>,
    /// Why the party could not be held, or why a review lacked the approvals that might have
    /// passed it. Neither is a judgement of the work.
    pub failure: Option<Failure>,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self {
            brief: failure.cause.clone(),
            failure: Some(failure),
            ..Self::default()
        }
    }
}
