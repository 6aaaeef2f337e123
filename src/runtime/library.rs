//! A project's parties: those with a journal, and saved ones without.

use super::driver::Driver;
use super::{Project, journal, transcripts};
use crate::error::{Error, Result};
use crate::party::Party;
use crate::text;
use crate::transcript::Transcript;
use chrono::Utc;
use serde::Serialize;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const EXTENSION: &str = "jsonl";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    Unfinished,
    Finished,
}

#[derive(Debug, Clone)]
pub struct Listing {
    /// For `resume`. A transcript that came without a journal has none.
    pub id: Option<String>,
    pub state: State,
    pub file: Option<PathBuf>,
    /// As its file stands, where it is finished and has one.
    pub transcript: Transcript,
}

#[derive(Debug, Default)]
pub struct Library {
    /// Newest first.
    pub parties: Vec<Listing>,
    pub warnings: Vec<String>,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Unfinished => "unfinished",
            Self::Finished => "finished",
        }
    }
}

/// The transcripts in the usual folder, and those that this project's parties saved elsewhere.
pub fn saved(project: &Project) -> transcripts::Saved {
    let mut saved: transcripts::Saved = transcripts::saved(project);
    let listings = journals(project)
        .into_iter()
        .rev()
        .filter_map(|path| listing(&path).ok()?);
    for file in listings.filter_map(|listing| listing.file) {
        if saved.transcripts.iter().all(|(known, _)| *known != file)
            && let Ok(transcript) = transcripts::read(&file)
        {
            saved.transcripts.push((file, transcript));
        }
    }
    saved
        .transcripts
        .sort_by(|one, other| one.1.date.cmp(&other.1.date));
    saved
}

/// The file that a user means: from the current folder, the project, or among the saved parties.
/// With no name, it is the latest of those.
pub fn locate(project: &Project, given: Option<&Path>) -> Result<PathBuf> {
    let Some(given) = given else {
        let latest: Option<(PathBuf, Transcript)> = saved(project).transcripts.pop();
        return latest.map(|(path, _)| path).ok_or_else(|| {
            Error::new("This project has no saved party")
                .hint("Name a transcript, or hold a party with `gaia-party` and save it.")
        });
    };
    [
        given.to_owned(),
        project.root.join(given),
        project.artifacts().join(given),
        project.artifacts().join(given.with_added_extension("md")),
    ]
    .into_iter()
    .find(|path| path.exists())
    .ok_or_else(|| {
        Error::new(format!("There is no transcript {}", given.display()))
            .hint("Check the path; `gaia-party list` shows this project's parties.")
    })
}

pub fn list(project: &Project) -> Library {
    let transcripts::Saved {
        transcripts: mut saved,
        mut warnings,
    } = transcripts::saved(project);
    let mut parties: Vec<Listing> = Vec::new();
    for path in journals(project) {
        let mut listing: Listing = match listing(&path) {
            Ok(Some(listing)) => listing,
            Ok(None) => continue,
            Err(error) => {
                warnings.push(error.to_string());
                continue;
            }
        };
        if let Some(at) = saved
            .iter()
            .position(|(file, _)| Some(file) == listing.file.as_ref())
        {
            let (_, transcript): (PathBuf, Transcript) = saved.remove(at);
            if listing.state == State::Finished {
                listing.transcript = transcript;
            }
        }
        parties.push(listing);
    }
    let without_journal = saved.into_iter().rev();
    parties.extend(without_journal.map(|(file, transcript)| Listing {
        id: None,
        state: State::Finished,
        file: Some(file),
        transcript,
    }));
    parties.sort_by(|one, other| other.transcript.date.cmp(&one.transcript.date));
    Library { parties, warnings }
}

/// The party that was left unfinished most recently.
pub fn unfinished(project: &Project) -> Option<Listing> {
    let mut listings = journals(project)
        .into_iter()
        .filter_map(|path| listing(&path).ok().flatten());
    listings.find(|listing| listing.state == State::Unfinished)
}

/// The journal of the party with this id, or any part of it that is unique.
pub(super) fn find(project: &Project, id: Option<&str>) -> Result<PathBuf> {
    const LIST: &str = "`gaia-party list` shows this project's parties.";
    let Some(id) = id else {
        let mut running: Option<PathBuf> = None;
        for path in journals(project) {
            // A damaged journal may be the very one that is meant, so it is not passed over.
            match listing(&path)?.map(|listing| listing.state) {
                Some(State::Unfinished) => return Ok(path),
                Some(State::Running) => running = running.or(Some(path)),
                _ => {}
            }
        }
        return running
            .ok_or_else(|| Error::new("There is no unfinished party in this project").hint(LIST));
    };
    let mut found: Vec<PathBuf> = journals(project);
    found.retain(|path| id_of(path).contains(&text::fold(id)));
    match found.as_slice() {
        [path] if listing(path)?.is_some() => Ok(path.clone()),
        [] | [_] => {
            Err(Error::new(format!("This project has no party {}", text::one_line(id))).hint(LIST))
        }
        _ => Err(Error::usage(format!(
            "{} parties have {} in their id",
            found.len(),
            text::one_line(id)
        ))
        .hint(LIST)),
    }
}

pub(super) fn new_journal(project: &Project) -> PathBuf {
    let id: String = format!(
        "{}-{:06x}",
        Utc::now().format("%Y%m%d"),
        fastrand::u32(..1 << 24)
    );
    folder(project).join(id).with_extension(EXTENSION)
}

pub(super) fn id_of(journal: &Path) -> String {
    journal
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// `None` for a journal that was cut off before its party began.
fn listing(path: &Path) -> Result<Option<Listing>> {
    let party: Party = Driver::peek(path)?;
    Ok((party.participants().next().is_some()).then(|| Listing {
        id: Some(id_of(path)),
        state: match party.is_finished() {
            _ if journal::is_held(path) => State::Running,
            true => State::Finished,
            false => State::Unfinished,
        },
        file: party
            .saved()
            .map(|(file, _)| PathBuf::from(file))
            .filter(|file| file.exists()),
        transcript: party.transcript(),
    }))
}

/// The most recently written first.
fn journals(project: &Project) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder(project))
        .into_iter()
        .flatten()
        .flatten();
    let mut paths: Vec<(Option<SystemTime>, PathBuf)> = entries
        .map(|entry| {
            (
                entry.metadata().and_then(|about| about.modified()).ok(),
                entry.path(),
            )
        })
        .filter(|(_, path)| {
            path.extension()
                .is_some_and(|extension| extension == EXTENSION)
        })
        .collect();
    paths.sort();
    paths.into_iter().rev().map(|(_, path)| path).collect()
}

fn folder(project: &Project) -> PathBuf {
    project.own_state().join("parties")
}
