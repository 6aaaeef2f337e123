//! What a status means, however it is spelt.

use serde::{Deserialize, Serialize};
use std::fmt;
use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Backlog,
    Drafted,
    ReadyForDev,
    InProgress,
    Review,
    Done,
    /// Set by a failed review or a skip. Like `Other`, it is neither open nor done.
    Blocked,
    /// A word of the team's own: shown, kept, never run and never counted as done.
    Other,
}

impl Status {
    pub fn of(written: &str) -> Self {
        let letters: String = written
            .trim_end()
            .trim_end_matches('.')
            .nfkc()
            .filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_' | '‐'..='—'))
            .flat_map(char::to_lowercase)
            .collect();
        match letters.as_str() {
            "backlog" => Self::Backlog,
            "drafted" => Self::Drafted,
            "readyfordev" => Self::ReadyForDev,
            "inprogress" => Self::InProgress,
            "review" => Self::Review,
            "done" | "completed" => Self::Done,
            "blocked" => Self::Blocked,
            _ => Self::Other,
        }
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Blocked | Self::Other)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Backlog => "backlog",
            Self::Drafted => "drafted",
            Self::ReadyForDev => "ready-for-dev",
            Self::InProgress => "in-progress",
            Self::Review => "review",
            Self::Done => "done",
            Self::Blocked => "blocked",
            Self::Other => "other",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_do_not_matter() {
        for written in ["Ready for Dev", "READY_FOR_DEV", " ready–for–dev "] {
            assert_eq!(Status::of(written), Status::ReadyForDev);
        }
        for written in ["Completed", "done.", "ｄｏｎｅ"] {
            assert_eq!(Status::of(written), Status::Done);
        }
    }

    #[test]
    fn an_unknown_status_is_neither_open_nor_done() {
        for written in ["", "not done", "done?", "done-ish", "undone", "deferred"] {
            assert_eq!(Status::of(written), Status::Other);
        }
        assert!(!Status::Other.is_open() && !Status::Blocked.is_open());
    }
}
