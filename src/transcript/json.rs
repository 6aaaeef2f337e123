//! A transcript as JSON, in the shape that scripts depend on.

use serde::Serialize;

use super::{ActionItem, Decision, Entry, Idea, Round, Section, Transcript};
use crate::error::{Context, Result};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Party<'a> {
    version: u32,
    topic: &'a str,
    date: &'a str,
    participants: &'a [String],

    people: Vec<&'a str>,
    about: &'a str,
    rounds: Vec<RoundJson<'a>>,
    summary: &'a str,
    sections: &'a [Section],
    action_items: &'a [ActionItem],
    follow_up: Vec<Said<'a>>,
    ideas: Vec<Idea>,
    decision: Option<Decision>,
}

#[derive(Serialize)]
struct RoundJson<'a> {
    number: u32,
    turns: Vec<Turn<'a>>,
    summary: String,
    /// Everything in the round, in order: the turns, and what came between them.
    entries: Vec<Said<'a>>,
}

#[derive(Serialize)]
struct Turn<'a> {
    speaker: &'a str,
    text: &'a str,
}

#[derive(Serialize)]
pub struct Said<'a> {
    pub kind: &'static str,
    pub speaker: Option<&'a str>,
    pub text: &'a str,
}

impl<'a> From<&'a Entry> for Said<'a> {
    fn from(entry: &'a Entry) -> Self {
        let (kind, speaker, text) = match entry {
            Entry::Turn { speaker, text } => ("turn", Some(speaker.as_str()), text),
            Entry::Facilitator(text) => ("facilitator", None, text),
            Entry::Note(text) => ("note", None, text),
            Entry::Summary(text) => ("summary", None, text),
        };
        Self { kind, speaker, text }
    }
}

impl<'a> From<&'a Round> for RoundJson<'a> {
    fn from(round: &'a Round) -> Self {
        let mut turns = Vec::new();
        let mut summaries: Vec<&str> = Vec::new();
        for entry in &round.entries {
            match entry {
                Entry::Turn { speaker, text } => turns.push(Turn { speaker, text }),
                Entry::Summary(text) => summaries.push(text),
                Entry::Facilitator(_) | Entry::Note(_) => {}
            }
        }
        Self {
            number: round.number,
            turns,
            summary: summaries.join("\n\n"),
            entries: round.entries.iter().map(Said::from).collect(),
        }
    }
}

impl Transcript {
    pub fn to_json(&self) -> Result<String> {
        let party = Party {
            version: VERSION,
            topic: &self.topic,
            date: &self.date,
            participants: &self.participants,
            people: self.people(),
            about: &self.about,
            rounds: self.rounds.iter().map(RoundJson::from).collect(),
            summary: &self.summary,
            sections: &self.sections,
            action_items: &self.action_items,
            follow_up: self.follow_up.iter().map(Said::from).collect(),
            ideas: self.ideas(),
            decision: self.decision(),
        };
        Ok(serde_json::to_string_pretty(&party).context("Cannot write JSON")? + "\n")
    }
}
