//! What a back end reports while it works, and what this program's own children print:
//! one JSON object a line.

use indicatif::DecimalBytes;
use serde::{Deserialize, Serialize};

use crate::call::{Capabilities, Failure, Reply};

/// How [`Progress::Fallback`] is printed. Scripts look for it on stderr.
pub const MODE_B_FALLBACK: &str = "MODE_B_FALLBACK";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// More of the reply. It is provisional until the call succeeds.
    Text(String),
    /// The text so far is not the reply: its attempt failed, or an agent program went on to other words.
    Withdrawn,
    /// The call failed, and is tried again after a wait.
    Retrying {
        attempt: u32,
        of: u32,
        /// 0 also where an agent program does not say.
        wait_seconds: u64,
        cause: String,
    },
    /// What is going on, for as long as it goes on: loading a model, running a tool.
    Status(String),
    /// Bytes of a model's file.
    Download { name: String, done: u64, total: u64 },
    /// Something for the user to read, once.
    Notice(String),
    /// A conversation was asked for, and the back end cannot keep one.
    Fallback,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    Progress(Progress),
    /// The embedded model has loaded, and takes one `Call` a line from now on.
    Ready(Capabilities),
    /// A model's window, if its server says.
    Window(Option<usize>),
    Done(Reply),
    Failed {
        failure: Failure,
        retry_after_seconds: Option<u64>,
    },
}

impl Progress {
    /// A download in a few words, for a place that has no room for a bar.
    pub fn download_in_words(&self) -> Option<String> {
        let Self::Download { name, done, total } = self else { return None };
        Some(format!("Downloading {name}: {} of {}", DecimalBytes(*done), DecimalBytes(*total)))
    }
}
