//! Who can be invited: agents from a manifest, stakeholders from their files.

pub mod bmad;
pub mod bmad_party;
pub mod frontmatter;
mod guest;
mod invitation;
mod labels;
pub mod manifest;
mod names;
pub mod notes;
pub mod persona;
pub mod proposal;
mod sheet;
pub mod spreadsheet;
pub mod stakeholders;
pub mod survey;
mod table;
#[cfg(test)]
mod tests;

pub use guest::{Guest, Kind, Persona};
pub use invitation::{Invitation, Invited};
pub use names::{find, suggest};

use std::collections::HashSet;

use crate::text;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roster {
    /// Where the agents came from, as the user is told.
    pub source: String,
    pub agents: Vec<Guest>,
    pub stakeholders: Vec<Guest>,
    pub warnings: Vec<String>,
    /// The language that BMAD's configuration asks for.
    pub language: Option<String>,
}

impl Roster {
    /// A roster in which everyone has a label of their own.
    pub fn new(source: String, mut agents: Vec<Guest>, mut stakeholders: Vec<Guest>) -> Self {
        labels::assign(&mut agents, &mut stakeholders);
        Self { source, agents, stakeholders, ..Self::default() }
    }

    /// The invite list: agents, then stakeholders.
    pub fn guests(&self) -> impl Iterator<Item = &Guest> + Clone {
        self.agents.iter().chain(&self.stakeholders)
    }

    /// The agents' modules, in the order they first appear.
    pub fn modules(&self) -> Vec<&str> {
        distinct(self.agents.iter().filter_map(Guest::module))
    }

    /// The stakeholders' tags, in the order they first appear.
    pub fn tags(&self) -> Vec<&str> {
        let tags = self.stakeholders.iter().flat_map(Guest::tags);
        distinct(tags.map(String::as_str))
    }

    /// What the invitation shows where there are no stakeholders.
    pub fn tip(&self) -> Option<&'static str> {
        self.stakeholders.is_empty().then_some(
            "Tip: Create stakeholder personas with /gaia-create-stakeholder to invite domain experts to discussions.",
        )
    }
}

/// Without blanks, and without repeats in another case.
fn distinct<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    words.filter(|word| !word.is_empty() && seen.insert(text::fold(word))).collect()
}
