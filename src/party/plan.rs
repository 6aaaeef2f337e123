//! What is settled before a party starts. Journals store these shapes, so a new field needs a
//! default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Document;
use crate::call::{Access, Capabilities, Story};
use crate::error::{Error, Result};
use crate::party::agenda::{Agenda, Method};
use crate::party::command::checked_list;
use crate::party::{Earlier, Memory};
use crate::roster::Guest;

pub const DEFAULT_ROUNDS: u32 = 3;
/// Tokens of the discussion that a speaker hears word for word.
pub const DEFAULT_HISTORY: usize = 12_000;
pub const MOST_OPTIONS: usize = 20;
pub const MOST_CRITERIA: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub topic: String,
    /// In invitation order.
    pub guests: Vec<Guest>,
    pub documents: Vec<Document>,
    /// Where the guests are to imagine themselves, from a saved room.
    pub scene: Option<String>,
    pub language: Option<String>,
    /// Where an unattended party wraps up, and an attended one checks in.
    pub rounds: Option<u32>,
    /// The setting `history`, where it was given.
    pub history: Option<usize>,
    pub teammates: bool,
    /// Whether the guests rank the ideas before the closing.
    pub vote: bool,
    pub max_tokens: Option<u64>,
    /// Whether guests on an agent program may read the project's files.
    pub read_project: bool,
    /// `YYYY-MM-DD`. The session fills it in.
    pub date: String,
    /// Shuffles the ballots. The session fills it in.
    pub seed: u64,
    pub routing: Option<Routing>,
    /// Whether the party is to leave no transcript, and no journal once it has ended.
    pub no_save: bool,
    /// All that a version 1 journal has in place of `routing`: the flags and variables given.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub flags: BTreeMap<String, String>,
    /// The saved party that this one goes on from.
    pub earlier: Option<Earlier>,
    /// The earlier parties that this one remembers, the oldest first.
    pub memories: Vec<Memory>,
    /// Whether a room that remembers is to start without its memory.
    #[serde(skip)]
    pub is_fresh: bool,
    /// The saved room that it is held in. The session fills it in.
    pub room: Option<String>,
    pub agenda: Agenda,
    /// What a workshop is to decide between, and by what. Where there are none, Gaia proposes them.
    pub options: Vec<String>,
    pub criteria: Vec<String>,
    /// What a story party is about. Its client gives it each round's [`Question`]s, its replies are
    /// kept whole, and it has no summaries, check-ins or closing.
    pub story: Option<Story>,
    /// Seconds allowed for each call of a story party.
    pub timeout: Option<u64>,
}

impl Plan {
    /// Cleans the options and the criteria, and refuses those that the agenda cannot use.
    pub fn with_checked_options(self) -> Result<Self> {
        if !(self.options.is_empty() && self.criteria.is_empty() || self.agenda.uses(Method::Score))
        {
            return Err(Error::usage(format!(
                "The agenda {} scores nothing, so it takes no --option or --criterion",
                self.agenda.name
            ))
            .hint("Use --agenda decide, or leave those flags out."));
        }
        let (options, criteria) = (
            checked_list(&self.options, "option", MOST_OPTIONS)?,
            checked_list(&self.criteria, "criterion", MOST_CRITERIA)?,
        );
        if options.len() == 1 {
            return Err(Error::usage("A decision needs two different options")
                .hint("Give another --option, or none to have Gaia propose them."));
        }
        Ok(Self { options, criteria, ..self })
    }
}

/// Where a party's words go, kept so that a resumed party sends them to the same places.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Routing {
    /// By the setting's name. No value holds a secret.
    pub settings: BTreeMap<String, String>,
    /// The project's file that gave a setting, whose value therefore needs consent.
    pub from_project: BTreeMap<String, String>,
    /// The providers' own address variables that were set, such as `OPENAI_BASE_URL`.
    pub variables: BTreeMap<String, String>,
}

/// One call of a story party's round. The party adds the speaker's persona.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    /// A guest's label, or [`GAIA`](super::GAIA).
    pub speaker: String,
    pub task: String,
    pub prompt: String,
    pub opening: Option<String>,
    pub length: Option<u32>,
    pub precise: bool,
    pub access: Access,
    /// Whether the earlier turns of this round are put before the prompt.
    pub hears: bool,
}

/// What can differ each time a party is taken up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// Whether a facilitator is there to answer.
    pub attended: bool,
    /// Whether Gaia speaks through a model that is [`Capabilities::small`].
    pub small_moderator: bool,
}

impl Conditions {
    pub fn new(attended: bool, moderator: Capabilities) -> Self {
        Self { attended, small_moderator: moderator.small }
    }
}
