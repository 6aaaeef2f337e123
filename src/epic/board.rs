//! The board: which epic each story belongs to, which story is meant, and a status change
//! that leaves every other byte alone.

use std::collections::HashMap;
use std::ops::Range;

use super::gaia::Listed;
use super::scan::{Scanned, scan};
use super::{Status, id};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Board {
    pub epics: Vec<Epic>,
    /// Keys that fit no epic.
    pub unclassified: Vec<Entry>,
    /// Whether it is GAIA's list of stories, and not BMAD's map.
    pub is_gaia: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Epic {
    pub id: String,
    /// `epic-N`, which GAIA's board does not have.
    pub entry: Option<Entry>,
    pub stories: Vec<Entry>,
    pub retrospective: Option<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub key: String,
    /// The status as the team wrote it.
    pub written: String,
    pub line: usize,
    /// Where `written` stands in the board's text.
    pub(super) span: Range<usize>,
    /// What a GAIA board says of the story beside its status.
    pub(super) listed: Listed,
}

impl Entry {
    pub fn status(&self) -> Status {
        Status::of(&self.written)
    }
}

impl Epic {
    pub fn done(&self) -> usize {
        let done = |story: &&Entry| story.status() == Status::Done;
        self.stories.iter().filter(done).count()
    }

    /// As written, or as its stories imply where the board has no line for the epic.
    pub fn written(&self) -> String {
        let unbegun = |story: &Entry| story.status() == Status::Backlog;
        match &self.entry {
            Some(entry) => entry.written.clone(),
            None if self.done() == self.stories.len() => Status::Done.to_string(),
            None if self.stories.iter().all(unbegun) => Status::Backlog.to_string(),
            None => Status::InProgress.to_string(),
        }
    }

    /// Whether the team has set the whole epic aside, as `deferred` or in other words.
    /// `contexted` is how earlier versions of BMAD say that an epic has begun.
    pub fn is_set_aside(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| {
            matches!(entry.status(), Status::Other | Status::Blocked)
                && !matches!(id::normal(&entry.written).as_str(), "" | "contexted")
        })
    }
}

impl Board {
    /// An error's message starts in lower case, for the caller to name the file before it.
    pub fn parse(text: &str) -> Result<Self> {
        let scanned = scan(text)?;
        let (Scanned::Map(entries) | Scanned::List(entries)) = &scanned;
        refuse_repeats(entries)?;
        let mut board = Self { is_gaia: matches!(scanned, Scanned::List(_)), ..Self::default() };
        let mut places = HashMap::new();
        let mut rest = Vec::new();
        let mut declare = |id: &str, epics: &mut Vec<Epic>| -> usize {
            *places.entry(id::epic(id)).or_insert_with(|| {
                epics.push(Epic { id: id.to_owned(), ..Epic::default() });
                epics.len() - 1
            })
        };
        match scanned {
            Scanned::Map(entries) => {
                for entry in entries {
                    match declared(&entry.key).map(|id| declare(id, &mut board.epics)) {
                        Some(at) if board.epics[at].entry.is_none() => {
                            board.epics[at].entry = Some(entry)
                        }
                        _ => rest.push(entry),
                    }
                }
            }
            Scanned::List(entries) => {
                for id in entries.iter().filter_map(|entry| implied(&entry.key)) {
                    declare(id, &mut board.epics);
                }
                rest = entries;
            }
        }
        for entry in rest {
            board.place(entry, &places);
        }
        Ok(board)
    }

    fn place(&mut self, entry: Entry, places: &HashMap<String, usize>) {
        let key = id::story(&entry.key);
        if let Some(at) = retrospective_of(&key).and_then(|id| places.get(&id::epic(id)))
            && self.epics[*at].retrospective.is_none()
        {
            self.epics[*at].retrospective = Some(entry);
            return;
        }
        match id::cuts(&key).find_map(|(epic, _)| places.get(epic)) {
            Some(at) => self.epics[*at].stories.push(entry),
            None => self.unclassified.push(entry),
        }
    }

    pub fn stories(&self) -> impl Iterator<Item = (&Epic, &Entry)> {
        self.epics.iter().flat_map(|epic| epic.stories.iter().map(move |story| (epic, story)))
    }

    pub fn into_entries(self) -> impl Iterator<Item = Entry> {
        let of_epic =
            |epic: Epic| epic.entry.into_iter().chain(epic.stories).chain(epic.retrospective);
        self.epics.into_iter().flat_map(of_epic).chain(self.unclassified)
    }

    /// The first open story, in the board's order.
    pub fn next(&self) -> Option<&Entry> {
        self.stories()
            .find(|(epic, story)| story.status().is_open() && !epic.is_set_aside())
            .map(|(_, story)| story)
    }

    pub fn epic(&self, asked: &str) -> Result<&Epic> {
        let wanted = id::epic(asked);
        self.epics.iter().find(|epic| id::epic(&epic.id) == wanted).ok_or_else(|| {
            Error::usage(format!("The board has no epic {asked}"))
                .hint("`gaia-party epic status` lists the epics.")
        })
    }

    /// The story with this key, or this id (`1-1`, `1.1`), or whose file has this name.
    pub fn story(&self, asked: &str) -> Result<(&Epic, &Entry)> {
        let wanted = id::story(asked);
        if let Some(exact) = self.stories().find(|(_, story)| id::story(&story.key) == wanted) {
            return Ok(exact);
        }
        let matching: Vec<_> = id::cuts(&wanted)
            .find_map(|(epic, _)| self.epic(epic).ok())
            .into_iter()
            .flat_map(|epic| epic.stories.iter().map(move |story| (epic, story)))
            .filter(|(epic, story)| {
                let number = |key: &str| {
                    id::within(&epic.id, key).map(|rest| id::story_number(&rest).to_owned())
                };
                number(&story.key) == number(asked)
            })
            .collect();
        match matching[..] {
            [only] => Ok(only),
            [] => Err(Error::usage(format!("The board has no story {asked}"))
                .hint("`gaia-party epic status` lists the stories.")),
            [(_, first), (_, second), ..] => {
                Err(Error::usage(format!("{asked} could be {} or {}", first.key, second.key))
                    .hint("Give the whole key."))
            }
        }
    }

    /// `text` with the status of exactly `key` changed. One that already means `status` stays
    /// as it is spelt.
    pub fn set_status(text: &str, key: &str, status: impl ToString) -> Result<String> {
        let status = status.to_string();
        let (Scanned::Map(entries) | Scanned::List(entries)) = scan(text)?;
        refuse_repeats(&entries)?;
        let entry = entries.iter().find(|entry| entry.key == key).ok_or_else(|| {
            Error::new(format!("it has no entry {key}")).hint("Put the entry back on the board.")
        })?;
        if entry.status() == Status::of(&status) && entry.status() != Status::Other {
            return Ok(text.to_owned());
        }
        let (before, after) = (&text[..entry.span.start], &text[entry.span.end..]);
        // An empty value has no space around it yet.
        let gap = |needed: bool| {
            if needed && entry.span.is_empty() { " " } else { "" }
        };
        Ok(format!(
            "{before}{}{status}{}{after}",
            gap(before.ends_with(':')),
            gap(after.starts_with('#'))
        ))
    }
}

/// Two lines for one key leave its status in doubt.
fn refuse_repeats(entries: &[Entry]) -> Result<()> {
    let mut seen = HashMap::with_capacity(entries.len());
    for entry in entries {
        if let Some(first) = seen.insert(&entry.key, entry.line) {
            return Err(Error::new(format!(
                "lines {first} and {} both give the status of {}",
                entry.line, entry.key
            ))
            .hint("Remove one of them."));
        }
    }
    Ok(())
}

/// The id in `epic-3a`.
fn declared(key: &str) -> Option<&str> {
    let (word, id) = key.split_once(['-', '_', ' '])?;
    (word.eq_ignore_ascii_case("epic")
        && !id.is_empty()
        && retrospective_of(&id::normal(key)).is_none())
    .then_some(id)
}

fn retrospective_of(key: &str) -> Option<&str> {
    let rest = key.strip_prefix("epic-")?;
    rest.strip_suffix("-retrospective").or(rest.strip_suffix("-retro"))
}

/// The epic of a listed story: `8` for `E8-S1` and `8-1`, `DEMO` for `DEMO-S1`.
fn implied(key: &str) -> Option<&str> {
    let (epic, rest) = key.split_once('-').or(key.split_once('.'))?;
    id::starts_with_digit(rest.trim_start_matches(['S', 's'])).then(|| {
        epic.strip_prefix(['E', 'e']).filter(|id| id::starts_with_digit(id)).unwrap_or(epic)
    })
}

#[cfg(test)]
mod tests;
