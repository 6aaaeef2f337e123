//! An agenda: the phases of a party, as data. A party's journal stores its own.

use serde::{Deserialize, Serialize};

/// The values of [`Phase::speakers`] that are not a role.
pub const EVERYONE: &str = "everyone";
pub const MODERATOR: &str = "gaia";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agenda {
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub order: Order,
    pub phases: Vec<Phase>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Each phase is held once, from the first to the last.
    #[default]
    Sequence,
    /// The first phase opens a topic and the last one decides it. Gaia repeats those between them.
    Moderated,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Phase {
    pub title: String,
    /// What programs call it: a round's `focus` in `run --json`, or a story party's task.
    pub name: Option<String>,
    /// [`EVERYONE`], which is the default, [`MODERATOR`] or a role.
    pub speakers: Option<String>,
    pub ask: String,
    /// Whether its speakers are kept from hearing each other.
    pub blind: bool,
    /// What a story party's speakers are given: its material by name, and earlier phases by title.
    pub hears: Vec<String>,
    /// The section of the record that its replies make, where that is not its title.
    pub yields: Option<String>,
    /// The name of the logic that it needs, which is written in Rust.
    pub step: Option<String>,
    pub small: Option<SmallPhase>,
}

/// What a small model gets in place of a phase's own question.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SmallPhase {
    pub ask: String,
    /// The first words of its reply.
    pub opening: String,
    pub hears: Option<Vec<String>>,
}

impl Agenda {
    /// Reads one of the agendas under `knowledge/`. Tests check that each can be read.
    pub fn built_in(source: &str) -> Self {
        serde_yaml::from_str(source).unwrap_or(Self {
            description: String::new(),
            order: Order::Sequence,
            phases: Vec::new(),
        })
    }
}

/// The open discussion, which every version 1 party was.
impl Default for Agenda {
    fn default() -> Self {
        Self::built_in(include_str!("../../knowledge/agendas/discussion.yaml"))
    }
}

impl Phase {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.title)
    }

    pub fn speakers(&self) -> &str {
        self.speakers.as_deref().unwrap_or(EVERYONE)
    }
}
