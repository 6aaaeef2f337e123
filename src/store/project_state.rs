//! A project's folder in the user's state directory, which follows the project when it is moved.
//!
//! The folder is named after the project's path, since a party leaves no mark in the project but
//! its transcript. A note in it gives the project's inode, by which a renamed project finds it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Project, files};
use crate::error::{Context, Result};
use crate::text;

const NOTE: &str = "project.json";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Note {
    version: u32,
    path: PathBuf,
    inode: u64,
    /// Tells a folder from a later one that was given the same inode.
    created: Option<SystemTime>,
}

impl Note {
    fn of(root: &Path) -> Option<Self> {
        let about = root.metadata().ok()?;
        Some(Self {
            version: 1,
            path: root.to_owned(),
            inode: about.ino(),
            created: about.created().ok(),
        })
    }

    fn read(state: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(state.join(NOTE)).ok()?).ok()
    }

    /// Whether the folder that this note was written for is the one that `now` describes.
    fn is_about(&self, now: &Self) -> bool {
        (self.inode, self.created) == (now.inode, now.created)
            && (now.created.is_some() || !self.path.exists())
    }
}

impl Project {
    pub(super) fn state_folder(&self) -> PathBuf {
        let name = text::slug(&self.root.file_name().unwrap_or_default().to_string_lossy());
        let digest = text::digest(self.root.as_os_str().as_encoded_bytes());
        let name = &name[..name.floor_char_boundary(64)];
        self.state.join(format!("projects/{name}-{digest:016x}"))
    }

    /// The folder, with whatever the project stored under a former path. It need not exist yet.
    pub fn own_state(&self) -> PathBuf {
        let own = self.state_folder();
        let (noted, Some(now)) = (Note::read(&own), Note::of(&self.root)) else {
            return own;
        };
        if noted.as_ref() != Some(&now) {
            let was_ours =
                |state: &PathBuf| Note::read(state).is_some_and(|note| note.is_about(&now));
            for former in self.other_states(&own).filter(was_ours) {
                // What cannot be moved stays where it is, for the next try.
                let _ = merge(&former, &own);
            }
            if noted.is_none() && own.exists() {
                let _ = self.write_note(&own);
            }
        }
        own
    }

    /// [`Self::own_state`], made and marked as this project's, for something to be stored in it.
    pub fn claim_state(&self) -> Result<PathBuf> {
        let own = self.own_state();
        if Note::read(&own) != Note::of(&self.root) {
            self.write_note(&own).map_err(|error| {
                error.hint("Make that folder writable, or point XDG_STATE_HOME at one that is.")
            })?;
        }
        Ok(own)
    }

    /// Takes over the state of another project, if `is_ours` says so of its folder. A move to another
    /// disk keeps no inode, so only the contents can tell. `is_ours` is also told whether that project
    /// is known to be gone: a folder from before the notes does not say where its project is.
    pub fn adopt_state(&self, is_ours: impl Fn(&Path, bool) -> bool) {
        let own = self.own_state();
        for former in self.other_states(&own) {
            let is_there = Note::read(&former).map(|note| note.path.exists());
            if is_there != Some(true) && is_ours(&former, is_there.is_some()) {
                let _ = merge(&former, &own);
            }
        }
    }

    fn other_states(&self, own: &Path) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(self.state.join("projects")).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(move |state| state != own)
    }

    fn write_note(&self, own: &Path) -> Result<()> {
        let note = serde_json::to_vec(&Note::of(&self.root)).context("Cannot note the project")?;
        files::replace(&own.join(NOTE), &note)
    }
}

/// Moves all that `from` holds into `into`, except the note and what `into` has already.
fn merge(from: &Path, into: &Path) -> std::io::Result<()> {
    fs::create_dir_all(into)?;
    for entry in fs::read_dir(from)? {
        let (source, target) = entry.map(|entry| (entry.path(), into.join(entry.file_name())))?;
        if source.ends_with(NOTE) {
            continue;
        } else if !target.exists() {
            fs::rename(source, target)?;
        } else if source.ends_with("parties") {
            merge(&source, &target)?;
        }
    }
    fs::remove_file(from.join(NOTE)).or(Ok(())).and_then(|()| fs::remove_dir(from))
}
