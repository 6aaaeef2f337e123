//! The note in a story's file that the team has chosen to skip it.

use super::Status;
use super::story::{labelled, set_status};

/// Ends the line that notes a skip. A later run goes past a blocked story only if it finds this.
const SKIPPED: &str = "<!-- gaia-party skipped -->";
const SKIP_NOTE: &str = "> The team chose to skip this story in an epic run. To have it built, set its status to `ready-for-dev` on the board.";

pub fn is_skipped(text: &str) -> bool {
    text.contains(SKIPPED)
}

/// `text` as a blocked story that the team has chosen to skip.
pub fn skip(text: &str) -> String {
    let end = crate::text::line_end(text);
    let blocked = set_status(&without_skip(text), Status::Blocked);
    let gap = if blocked.ends_with('\n') { "" } else { end };
    format!("{blocked}{gap}{end}{SKIP_NOTE} {SKIPPED}{end}")
}

pub fn without_skip(text: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for line in text.split_inclusive('\n') {
        if line.contains(SKIPPED) {
            kept.pop_if(|above| above.trim().is_empty());
        } else {
            kept.push(line);
        }
    }
    kept.concat()
}

/// Whether the file was made only to note a skip, so that the story has yet to be written.
pub fn is_only_a_skip(text: &str) -> bool {
    is_skipped(text)
        && without_skip(text).lines().all(|line| line.trim().is_empty() || labelled(line).is_some())
}
