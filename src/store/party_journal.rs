//! A party's journal: its format, its name, and where a story party keeps its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::durable::Machine;
use super::journal::JournalFormat;
use super::{Project, journal};
use crate::error::Result;
use crate::party::{Event, Party};
use crate::text;

pub(super) const EXTENSION: &str = "jsonl";

/// The journal of the story party on `topic` that is given exactly this. One that was given something
/// else is out of date, and is deleted. These journals are no part of the list of parties.
pub fn for_story(project: &Project, topic: &str, given: &str) -> Result<PathBuf> {
    let (folder, prefix) = (
        project.claim_state()?.join("story-parties"),
        format!("{:016x}-", text::digest(topic.as_bytes())),
    );
    let named = |digest: u64| folder.join(format!("{prefix}{digest:016x}.{EXTENSION}"));
    let path = named(text::digest(given.as_bytes()));
    for other in fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if other != path && id_of(&other).starts_with(&prefix) && !journal::is_held(&other) {
            journal::delete(&other)?;
        }
    }
    // The same party may be going on in another terminal.
    Ok(if journal::is_held(&path) { named(fastrand::u64(..)) } else { path })
}

impl Machine for Party {
    type Event = Event;
    const FORMAT: JournalFormat = JournalFormat { name: "gaia-party/party", version: 2 };

    fn apply(&mut self, event: &Event) {
        Party::apply(self, event);
    }
}

pub fn id_of(journal: &Path) -> String {
    journal.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
