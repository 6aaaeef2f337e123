//! Which earlier parties a new one remembers, and who comes back from them.

use std::path::Path;

use crate::config::Workspace;
use crate::error::Result;
use crate::party::Memory;
use crate::roster::{self, Guest, Invited, Roster};
use crate::store::{Project, library, transcripts};
use crate::transcript::Transcript;

/// A room remembers this many of its latest parties in full. Of those before, it keeps the open items.
const IN_FULL: usize = 3;
/// How far back a room looks for open items.
const MOST_PARTIES: usize = 20;

/// The party that `--follow` names, and what a new one remembers of it.
pub fn followed(project: &Project, given: &str) -> Result<(Transcript, Memory)> {
    let (file, transcript) = library::named(project, given)?;
    let memory = Memory::of(&transcript, file.as_deref().map_or_else(|| given.to_owned(), source));
    Ok((transcript, memory))
}

/// What the room in use remembers of its own saved parties in this project, the oldest first.
pub fn of_room(workspace: &Workspace) -> Result<Vec<Memory>> {
    let Some(room) = workspace.room.as_ref().filter(|room| room.memory) else {
        return Ok(Vec::new());
    };
    let saved = library::saved(&workspace.project).transcripts;
    let own =
        saved.iter().rev().filter(|(_, party)| party.was_held_in(&room.name)).take(MOST_PARTIES);
    let mut memories = Vec::new();
    for (place, (file, _)) in own.enumerate() {
        let memory = Memory::of(&transcripts::read(file)?, source(file));
        memories.extend(if place < IN_FULL { Some(memory) } else { memory.only_open_items() });
    }
    memories.reverse();
    Ok(memories)
}

/// A record is passed on, so it names the file and not the folders above it.
pub fn source(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The guests of a saved party who are still on the roster. One who was a real person is never
/// replaced by a persona, and is seated again only where `with_people` is set.
pub fn returning_guests(
    roster: &Roster,
    earlier: &Transcript,
    with_people: bool,
) -> Result<Invited> {
    let (mut invited, people) = (Invited::default(), earlier.people());
    for label in &earlier.participants {
        match (people.contains(&label.as_str()), roster::find(roster.guests(), label)) {
            (true, _) if with_people => invited.add([&Guest::person(label)?]),
            (true, _) => invited.warnings.push(format!(
                "{label} is a real person, and is not seated in a party that asks no questions"
            )),
            (false, Ok(guest)) => invited.add([guest]),
            (false, Err(_)) => invited
                .warnings
                .push(format!("{label} is not on this project's roster, and cannot take part")),
        }
    }
    Ok(invited)
}
