//! What a transcript holds, whichever way it is written.

use serde::{Deserialize, Serialize};

use crate::text;

/// The title of the section that holds the whole ledger.
pub const LEDGER: &str = "Ledger";
/// The heading under which [`Transcript::summary`] is shown.
pub const RECOMMENDATION: &str = "Recommendation";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    /// The first topic, on one line. Later ones are notes within the rounds.
    pub topic: String,
    /// `YYYY-MM-DD`.
    pub date: String,
    pub participants: Vec<String>,
    /// One line above the first round, which says that the guests are AI personas.
    pub about: String,
    pub rounds: Vec<Round>,
    /// The memo's recommendation, as Markdown.
    pub summary: String,
    /// Decisions, dissent and votes: the `###` sections under Summary. The [`LEDGER`] is one too,
    /// although it is written last, as an appendix.
    pub sections: Vec<Section>,
    pub action_items: Vec<ActionItem>,
    /// One-to-one talk after the closing, under a last heading `## Follow-up` where there was any.
    pub follow_up: Vec<Entry>,
    /// What the reader of a file should be told about it.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub number: u32,
    /// In the order spoken; what is said at a check-in follows the summary.
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Turn {
        speaker: String,
        text: String,
    },
    Facilitator(String),
    /// A failed turn, a change of topic, a guest's arrival: a `>` line, with any detail on the next.
    Note(String),
    /// The moderator's summary of the round.
    Summary(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    /// Markdown.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionItem {
    /// A participant's label; `None` for an item that nobody has taken on.
    pub owner: Option<String>,
    /// One line.
    pub action: String,
    pub done: bool,
}

impl Transcript {
    /// The short form: what came of the party, without the talk.
    #[must_use]
    pub fn minutes(self) -> Self {
        Self { rounds: Vec::new(), follow_up: Vec::new(), ..self }
    }

    /// Whether each of `words` occurs somewhere in the party, ignoring case.
    pub fn mentions(&self, words: &str) -> bool {
        let mut parts: Vec<&str> = vec![&self.topic, &self.date, &self.summary];
        parts.extend(self.participants.iter().map(String::as_str));
        for entry in self.entries() {
            match entry {
                Entry::Turn { speaker, text } => parts.extend([speaker.as_str(), text]),
                Entry::Facilitator(text) | Entry::Note(text) | Entry::Summary(text) => {
                    parts.push(text);
                }
            }
        }
        for section in &self.sections {
            parts.extend([section.title.as_str(), &section.body]);
        }
        for item in &self.action_items {
            parts.extend([item.owner.as_deref().unwrap_or_default(), &item.action]);
        }
        let all: String = text::fold(&parts.join("\n"));
        text::fold(words).split(' ').all(|word| all.contains(word))
    }

    /// The sections of the memo, and then those that are appendices.
    pub(super) fn memo_and_appendices(&self) -> (Vec<&Section>, Vec<&Section>) {
        self.sections.iter().partition(|section| section.title != LEDGER)
    }

    /// Everything said, in order, the follow-up included.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rounds.iter().flat_map(|round| &round.entries).chain(&self.follow_up)
    }
}
