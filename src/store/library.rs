//! A project's parties: those with a journal, and saved ones without.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, Local, NaiveDate, NaiveTime};
use serde::Serialize;

use super::durable::Durable;
use super::party_journal::{EXTENSION, id_of};
use super::{Project, journal, transcripts};
use crate::error::{Error, Result};
use crate::party::{Event, Party};
use crate::text;
use crate::transcript::{Depth, Transcript};

const LIST: &str = "`gaia-party list` shows this project's parties.";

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

/// A party as its journal has it.
struct Journalled {
    listing: Listing,
    /// When it last went on. The file's own time tells apart parties of the same second.
    time: Time,
    damage: Option<String>,
}

type Time = (i64, Option<SystemTime>);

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

/// The transcripts in the usual folder, and those that this project's parties saved elsewhere,
/// in the order in which they were made. They may be only outlines.
pub fn saved(project: &Project) -> transcripts::Saved {
    let mut saved = transcripts::saved(project, Depth::Outline);
    let mut known: HashSet<_> = saved.transcripts.iter().map(|(file, _)| file.clone()).collect();
    let mut times = HashMap::new();
    for path in journals(project).iter().rev() {
        let folded =
            || read(project, path).ok()?.and_then(|party| Some((party.listing.file?, party.time)));
        let Some((file, time)) = ending(path).or_else(folded) else { continue };
        if known.insert(file.clone())
            && let Ok(transcript) = transcripts::read(&file)
        {
            saved.transcripts.push((file.clone(), transcript));
        }
        times.insert(file, time);
    }
    let mut before = None;
    saved.transcripts.sort_by_cached_key(|(file, transcript)| {
        let own = times.get(file).copied();
        let (day, mut time) = time_of(file, transcript);
        // A tick changes a file's time, so the files of one day keep the order of their numbers.
        if let Some((_, earlier)) = before.filter(|(earlier, _)| *earlier == day) {
            time = time.max(earlier);
        }
        before = Some((day, own.unwrap_or(time)));
        own.unwrap_or(time)
    });
    saved
}

/// The transcript's file and the time of a party that was saved and then ended, as nearly all are.
/// The last two lines of its journal say so, and the rest need not be read.
fn ending(journal: &Path) -> Option<(PathBuf, Time)> {
    let [(Event::Ended, at), (Event::Saved { path, .. }, _)] = &journal::tail(journal, 2)?[..]
    else {
        return None;
    };
    Path::new(path).exists().then(|| (path.into(), (at.timestamp(), modified(journal))))
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|about| about.modified()).ok()
}

/// When a party without a journal was held: on its date, and at the time of its file if that fits.
fn time_of(file: &Path, transcript: &Transcript) -> (NaiveDate, Time) {
    let modified = modified(file);
    let written: DateTime<Local> = modified.unwrap_or(SystemTime::UNIX_EPOCH).into();
    let named = || match transcripts::numbers(file)?[..] {
        [year, month, day, ..] => NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32),
        _ => None,
    };
    let day = transcript.date.parse().ok().or_else(named).unwrap_or(written.date_naive());
    let morning = day.and_time(NaiveTime::MIN).and_local_timezone(Local).earliest();
    match morning {
        Some(morning) if day != written.date_naive() => (day, (morning.timestamp(), None)),
        _ => (day, (written.timestamp(), modified)),
    }
}

/// The file that a user means: from the current folder, the project, or among the saved parties.
/// With no name, it is the latest of those.
pub fn locate(project: &Project, given: Option<&Path>) -> Result<PathBuf> {
    let Some(given) = given else {
        let latest = saved(project).transcripts.pop();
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

pub fn list(project: &Project, depth: Depth) -> Library {
    let transcripts::Saved { transcripts, mut warnings } = transcripts::saved(project, depth);
    let order: Vec<_> = transcripts.iter().rev().map(|(file, _)| file.clone()).collect();
    let mut saved: HashMap<_, _> = transcripts.into_iter().collect();
    let finished = |id, (file, transcript)| Listing {
        id,
        state: State::Finished,
        file: Some(file),
        transcript,
    };
    let mut parties = Vec::new();
    for path in journals(project) {
        if let Some(found) = ending(&path).and_then(|(file, _)| saved.remove_entry(&file)) {
            parties.push(finished(Some(id_of(&path)), found));
            continue;
        }
        match read(project, &path) {
            Ok(Some(Journalled { mut listing, damage, .. })) => {
                let own = listing.file.as_ref().and_then(|file| saved.remove(file));
                if let (Some(transcript), State::Finished) = (own, listing.state) {
                    listing.transcript = transcript;
                }
                warnings.extend(damage);
                parties.push(listing);
            }
            Ok(None) => {}
            Err(error) => warnings.push(error.to_string()),
        }
    }
    parties.extend(
        order.iter().filter_map(|file| saved.remove_entry(file)).map(|found| finished(None, found)),
    );
    parties.sort_by(|one, other| other.transcript.date.cmp(&one.transcript.date));
    Library { parties, warnings }
}

/// The party that a user names by its file or by its id, and that file where it has one.
pub fn named(project: &Project, given: &str) -> Result<(Option<PathBuf>, Transcript)> {
    let file = match locate(project, Some(Path::new(given))) {
        Ok(file) => file,
        Err(error) => match matching(project, given) {
            found if found.is_empty() => return Err(error),
            found => {
                match read(project, &only(found, given)?)?.ok_or_else(|| no_party(given))?.listing {
                    Listing { file: Some(file), .. } => file,
                    unsaved => return Ok((None, unsaved.transcript)),
                }
            }
        },
    };
    Ok((Some(file.clone()), transcripts::read(&file)?))
}

/// The party that was left unfinished most recently.
pub fn unfinished(project: &Project) -> Option<Listing> {
    open_listings(project)
        .map(|(_, listing)| listing)
        .find(|listing| listing.state == State::Unfinished)
}

fn open_journals(project: &Project) -> impl Iterator<Item = PathBuf> {
    journals(project).into_iter().filter(|path| ending(path).is_none())
}

/// The parties that may still go on, the latest first.
fn open_listings(project: &Project) -> impl Iterator<Item = (PathBuf, Listing)> {
    open_journals(project)
        .filter_map(|path| Some((path.clone(), read(project, &path).ok()??.listing)))
}

/// The journal to resume: that of the party with this id, or of the latest unfinished one.
pub fn find(project: &Project, id: Option<&str>) -> Result<PathBuf> {
    let Some(id) = id else {
        let first = |state| open_listings(project).find(|(_, listing)| listing.state == state);
        let found = first(State::Unfinished).or_else(|| first(State::Running));
        let unreadable = || open_journals(project).find_map(|path| read(project, &path).err());
        return found.map(|(path, _)| path).ok_or_else(|| {
            unreadable()
                .unwrap_or(Error::new("There is no unfinished party in this project").hint(LIST))
        });
    };
    let mut found = matching(project, id);
    let is_unfinished = |path: &PathBuf| matches!(read(project, path), Ok(Some(party)) if party.listing.state == State::Unfinished);
    if found.len() > 1 && found.iter().any(is_unfinished) {
        found.retain(is_unfinished);
    }
    let path = only(found, id)?;
    read(project, &path)?.map(|_| path).ok_or_else(|| no_party(id))
}

/// The party with exactly this id, as its journal stands.
pub fn party(project: &Project, id: &str) -> Result<Option<Party>> {
    let journal = matching(project, id).into_iter().find(|path| id_of(path) == id);
    journal.map(|path| Ok(Durable::peek(&path)?.0)).transpose()
}

/// Deletes a party's journal, and gives the party as it was listed.
pub fn forget(project: &Project, id: &str) -> Result<Listing> {
    let path = only(matching(project, id), id)?;
    if journal::is_held(&path) {
        return Err(Error::new(format!(
            "The party {} is going on in another terminal",
            id_of(&path)
        ))
        .hint("Close it there first."));
    }
    let listing = read(project, &path).ok().flatten().map(|party| party.listing);
    journal::delete(&path)?;
    Ok(listing.unwrap_or(Listing {
        id: Some(id_of(&path)),
        state: State::Finished,
        file: None,
        transcript: Transcript::default(),
    }))
}

/// The journals with these characters in their id. A date may be typed with its hyphens.
fn matching(project: &Project, id: &str) -> Vec<PathBuf> {
    let (wanted, whole) =
        (text::fold(id).replace('-', ""), format!("parties/{}.{EXTENSION}", text::slug(id)));
    if !project.own_state().join(&whole).exists() {
        project.adopt_state(|state, is_gone| is_gone && state.join(&whole).exists());
    }
    let mut found = journals(project);
    found.retain(|path| !wanted.is_empty() && id_of(path).replace('-', "").contains(&wanted));
    found
}

fn only(mut found: Vec<PathBuf>, id: &str) -> Result<PathBuf> {
    if found.len() > 1 {
        return Err(Error::usage(format!(
            "{} parties have {} in their id",
            found.len(),
            text::one_line(id)
        ))
        .hint(LIST));
    }
    found.pop().ok_or_else(|| no_party(id))
}

fn no_party(id: &str) -> Error {
    Error::new(format!("This project has no party {}", text::one_line(id))).hint(LIST)
}

pub fn new_journal(project: &Project) -> Result<PathBuf> {
    adopt_by_transcripts(project);
    let id = format!("{}-{:06x}", Local::now().format("%Y%m%d"), fastrand::u32(..1 << 24));
    Ok(project.claim_state()?.join("parties").join(id).with_extension(EXTENSION))
}

/// `None` for a journal that was cut off before its party began.
fn read(project: &Project, path: &Path) -> Result<Option<Journalled>> {
    let (mut party, extent) = Durable::<Party>::peek(path)?;
    let damage = extent.damage.map(|damage| {
        let ending =
            damage.later.iter().filter(|event| matches!(event, Event::Saved { .. } | Event::Ended));
        ending.for_each(|event| party.apply(event));
        format!("The journal of the party {} is damaged at line {}", id_of(path), damage.line)
    });
    if party.participants().next().is_none() {
        return damage.map_or(Ok(None), |damage| {
            Err(Error::new(damage)
                .hint("Nothing before that line can be used. `gaia-party forget ID` deletes it."))
        });
    }
    Ok(Some(Journalled {
        listing: Listing {
            id: Some(id_of(path)),
            state: if journal::is_held(path) {
                State::Running
            } else if party.is_finished() {
                State::Finished
            } else {
                State::Unfinished
            },
            file: saved_file(project, &party),
            transcript: party.transcript(),
        },
        time: (extent.written.map_or(0, |at| at.timestamp()), modified(path)),
        damage: damage.map(|damage| {
            format!("{damage}\nAll that was said before that line can be resumed or saved.")
        }),
    }))
}

/// Where the party's transcript is now. After a move, the end of its path leads to it.
pub fn saved_file(project: &Project, party: &Party) -> Option<PathBuf> {
    let saved = Path::new(party.saved()?.0);
    if saved.exists() || saved.starts_with(&project.root) {
        return saved.exists().then(|| saved.to_owned());
    }
    let topic = text::one_line(&party.plan().topic);
    let parts: Vec<_> = saved.components().collect();
    let mut moved =
        (1..parts.len()).map(|cut| project.root.join(parts[cut..].iter().collect::<PathBuf>()));
    moved.find(|file| {
        file.is_file()
            && transcripts::read(file)
                .is_ok_and(|found| found.topic == topic && found.date == party.plan().date)
    })
}

/// A project with transcripts and no state may have come from another disk. Its state is the one
/// with a party that saved one of those transcripts.
fn adopt_by_transcripts(project: &Project) {
    if project.own_state().exists() || !project.artifacts().exists() {
        return;
    }
    let saved_here = |path: &PathBuf| {
        Durable::<Party>::peek(path).is_ok_and(|(party, _)| {
            party.saved().is_some_and(|(before, _)| !Path::new(before).exists())
                && saved_file(project, &party).is_some()
        })
    };
    project.adopt_state(|state, _| journals_in(state).iter().any(saved_here));
}

/// The most recently written first.
fn journals(project: &Project) -> Vec<PathBuf> {
    adopt_by_transcripts(project);
    journals_in(&project.own_state())
}

fn journals_in(state: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(state.join("parties")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .map(|entry| (entry.metadata().and_then(|about| about.modified()).ok(), entry.path()))
        .filter(|(_, path)| path.extension().is_some_and(|extension| extension == EXTENSION))
        .collect();
    paths.sort();
    paths.into_iter().rev().map(|(_, path)| path).collect()
}
