//! The line above the first round, which says who spoke and what they were given. A later party reads
//! the real people and the room back from it.

use super::Transcript;
use crate::text;

const PEOPLE: &str = "Real people, whose words the facilitator typed: ";
const OTHERS: &str = ". Any other guests are AI personas.";
const ONLY_PERSONAS: &str = "The guests are AI personas, not real people.";
const ROOM: &str = " Room: ";

/// `details` are lists under their titles, and an empty one is left out.
pub fn about(people: &[&str], room: Option<&str>, details: &[(&str, Vec<&String>)]) -> String {
    let mut line = if people.is_empty() {
        ONLY_PERSONAS.to_owned()
    } else {
        format!("{PEOPLE}{}{OTHERS}", people.join("; "))
    };
    line.extend(room.map(|room| format!("{ROOM}{}.", text::slug(room))));
    for (title, names) in details.iter().filter(|(_, names)| !names.is_empty()) {
        line += &format!(" {title}: {}.", text::listed(names, "and"));
    }
    text::one_line(&line)
}

impl Transcript {
    /// The participants who were real people.
    pub fn people(&self) -> Vec<&str> {
        let names = self.about.strip_prefix(PEOPLE).and_then(|rest| rest.split_once(OTHERS));
        names.map(|(names, _)| names.split("; ").collect()).unwrap_or_default()
    }

    pub fn was_held_in(&self, room: &str) -> bool {
        let rest = self
            .about
            .strip_prefix(ONLY_PERSONAS)
            .or_else(|| Some(self.about.split_once(OTHERS)?.1));
        rest.is_some_and(|rest| rest.starts_with(&format!("{ROOM}{}.", text::slug(room))))
    }
}
