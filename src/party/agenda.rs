//! An agenda: the phases of a party, as data. A party's journal stores its own.

use serde::{Deserialize, Serialize};

use super::plan::DEFAULT_ROUNDS;
use super::rotation::ROUND_SIZE;
use crate::roster::{self, Guest};
use crate::text;

/// The values of [`Phase::speakers`] that are not a role.
pub const EVERYONE: &str = "everyone";
pub const MODERATOR: &str = "gaia";
/// The value of [`Phase::yields`] for a phase that makes no section.
pub const NO_SECTION: &str = "none";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agenda {
    /// Its file's name, without the extension.
    #[serde(default)]
    pub name: String,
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
    /// [`EVERYONE`], which is the default, or [`MODERATOR`]; a number of guests; or names, roles and tags
    /// between commas.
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
    /// Each speaker of a list of ideas gets another of these.
    pub directions: Vec<String>,
    /// Whether Gaia sums up its rounds of talk. By default she does.
    pub summary: Option<bool>,
    pub small: Option<SmallPhase>,
}

/// What a workshop's phase does, as its `step` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Talk,
    /// Each speaker gives a list, whose items go into the ledger as ideas, facts or risks.
    Ideas,
    Facts,
    Risks,
    /// The owner of each of the worst risks gives its early sign, or what they will do about it.
    Signs,
    Mitigations,
    /// Each speaker says yes or no to the latest statement.
    Support,
    Score,
    Vote,
    /// Gaia answers the phase's question. The methods below are hers too.
    Answer,
    Cluster,
    Options,
    Criteria,
    Statement,
}

impl Method {
    pub const STEPS: [(&str, Self); 12] = [
        ("ideas", Self::Ideas),
        ("facts", Self::Facts),
        ("risks", Self::Risks),
        ("signs", Self::Signs),
        ("mitigations", Self::Mitigations),
        ("support", Self::Support),
        ("score", Self::Score),
        ("vote", Self::Vote),
        ("cluster", Self::Cluster),
        ("options", Self::Options),
        ("criteria", Self::Criteria),
        ("statement", Self::Statement),
    ];

    pub fn name(self) -> &'static str {
        let step = Self::STEPS.iter().find(|(_, method)| *method == self);
        step.map_or(if self == Self::Talk { "talk" } else { "answer" }, |(name, _)| name)
    }

    pub fn is_gaias(self) -> bool {
        matches!(
            self,
            Self::Answer | Self::Cluster | Self::Options | Self::Criteria | Self::Statement
        )
    }

    /// Whether guests take turns in it, as opposed to filling in ballots.
    pub fn has_rounds(self) -> bool {
        !self.is_gaias() && !matches!(self, Self::Score | Self::Vote)
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Ideas | Self::Facts | Self::Risks)
    }

    /// The method whose result this one works on.
    pub fn needs(self) -> Option<Self> {
        match self {
            Self::Signs | Self::Mitigations => Some(Self::Risks),
            Self::Support => Some(Self::Statement),
            Self::Score => Some(Self::Options),
            _ => None,
        }
    }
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
            name: String::new(),
            description: String::new(),
            order: Order::Sequence,
            phases: Vec::new(),
        })
    }

    pub fn uses(&self, method: Method) -> bool {
        self.phases.iter().any(|phase| phase.method() == method)
    }

    /// About how many calls it takes with this many guests, on a model that is not small.
    pub fn calls(&self, guests: usize) -> usize {
        let summaries = |turns: usize| turns.div_ceil(ROUND_SIZE);
        if self.order == Order::Moderated {
            let rounds = summaries(guests).max(DEFAULT_ROUNDS as usize);
            return rounds * (guests.min(ROUND_SIZE) + 1) + 1;
        }
        let calls = |phase: &Phase| {
            let turns = match phase.speakers() {
                EVERYONE => guests,
                some => some.parse().unwrap_or(some.split(',').count()).min(guests),
            };
            match phase.method() {
                method if method.is_gaias() => 1,
                Method::Signs | Method::Mitigations => owned_risk_count(guests),
                _ => turns + if phase.is_summed_up() { summaries(turns) } else { 0 },
            }
        };
        self.phases.iter().map(calls).sum::<usize>() + 1
    }
}

/// How many of a pre-mortem's risks get an owner.
pub fn owned_risk_count(guests: usize) -> usize {
    guests.clamp(3, 6)
}

/// Whether an entry of [`Phase::speakers`] means this guest, by name, role or tag.
pub fn means(entry: &str, guest: &Guest) -> bool {
    let is_described = guest
        .tags()
        .iter()
        .chain([&guest.title])
        .any(|words| text::fold(words) == text::fold(entry));
    is_described || roster::find([guest], entry.trim()).is_ok()
}

/// The open discussion, which every version 1 party was.
impl Default for Agenda {
    fn default() -> Self {
        Self {
            name: "discussion".to_owned(),
            ..Self::built_in(include_str!("../../knowledge/agendas/discussion.yaml"))
        }
    }
}

impl Phase {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.title)
    }

    pub fn speakers(&self) -> &str {
        self.speakers.as_deref().unwrap_or(EVERYONE)
    }

    pub fn method(&self) -> Method {
        let step = Method::STEPS.iter().find(|(name, _)| Some(*name) == self.step.as_deref());
        step.map_or(
            if self.speakers() == MODERATOR { Method::Answer } else { Method::Talk },
            |(_, method)| *method,
        )
    }

    pub fn is_summed_up(&self) -> bool {
        self.method() == Method::Talk && self.summary != Some(false)
    }

    /// The title of its section of the memo, unless it yields none.
    pub fn section(&self) -> Option<&str> {
        Some(self.yields.as_deref().unwrap_or(&self.title)).filter(|title| *title != NO_SECTION)
    }

    /// Its question, in the wording for a model of this size.
    pub fn question(&self, is_small: bool) -> &str {
        self.small
            .as_ref()
            .filter(|small| is_small && !small.ask.is_empty())
            .map_or(&self.ask, |small| &small.ask)
    }
}
