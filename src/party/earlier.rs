//! A saved party that a new one goes on from. Its transcript is read once, and the journal keeps this.

use serde::{Deserialize, Serialize};

use super::ledger::{Point, PointKind};
use super::state::{Line, Party, Round, Status, Turn, Waiting};
use super::{Task, messages};
use crate::transcript::{self, Entry, FACILITATOR, Transcript};

/// Where a transcript without a `Ledger` has each kind of point.
const SECTIONS: [(&str, PointKind); 5] = [
    ("Decisions", PointKind::Decision),
    ("Ideas", PointKind::Idea),
    ("Dissent", PointKind::Objection),
    ("Facts", PointKind::Fact),
    ("Open questions", PointKind::Question),
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Earlier {
    date: String,
    rounds: Vec<transcript::Round>,
    pub(super) points: Vec<Point>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    /// A version 1 journal holds the transcript's Markdown.
    Markdown(String),
    Read {
        date: String,
        rounds: Vec<transcript::Round>,
        points: Vec<Point>,
    },
}

impl From<Stored> for Earlier {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Markdown(text) => Self::of(&Transcript::parse(&text).unwrap_or_default()),
            Stored::Read { date, rounds, points } => Self { date, rounds, points },
        }
    }
}

impl Earlier {
    /// The rounds and the ledger. The action items stay in the file, where they may have been ticked.
    pub fn of(saved: &Transcript) -> Self {
        let turns = saved.rounds.iter().flat_map(|round| {
            round.entries.iter().filter_map(|entry| match entry {
                Entry::Turn { speaker, .. } => Some((speaker.as_str(), round.number)),
                _ => None,
            })
        });
        let remarks = saved.rounds.iter().map(|round| ((FACILITATOR, round.number), 0));
        let sources: Vec<_> = turns.zip(1..).chain(remarks).collect();
        let point = |kind: PointKind, line: &str| {
            sources.iter().find_map(|&((speaker, round), turn)| {
                let (text, notes) = line.rsplit_once(&format!(" ({speaker}, round {round})"))?;
                let has_ended = ["; settled", "; superseded", "; merged"]
                    .iter()
                    .any(|ending| notes.ends_with(ending));
                let source = notes
                    .split("; ")
                    .find_map(|note| note.strip_prefix("from "))
                    .map(str::to_owned);
                (!has_ended).then(|| Point {
                    number: 0,
                    kind,
                    speaker: speaker.to_owned(),
                    round,
                    turn,
                    text: text.to_owned(),
                    source,
                })
            })
        };
        let has_ledger = saved.sections.iter().any(|section| section.title == transcript::LEDGER);
        let lines = saved.sections.iter().flat_map(|section| {
            section
                .body
                .lines()
                .filter_map(|line| Some((section.title.as_str(), line.strip_prefix("- ")?)))
        });
        let points = lines.filter_map(|(title, line)| {
            if title == transcript::LEDGER {
                let (name, rest) = line.split_once(": ")?;
                return point(
                    PointKind::ALL
                        .into_iter()
                        .find(|kind| kind.name().eq_ignore_ascii_case(name))?,
                    rest,
                );
            }
            point(SECTIONS.iter().find(|(section, _)| *section == title && !has_ledger)?.1, line)
        });
        Self { date: saved.date.clone(), rounds: saved.rounds.clone(), points: points.collect() }
    }
}

impl Party {
    pub(super) fn go_on_from(&mut self, earlier: &Earlier) {
        for round in &earlier.rounds {
            let lines =
                round.entries.iter().map(|entry| self.inherit(round.number, entry)).collect();
            self.rounds.push(Round {
                number: round.number,
                topic: self.topic.clone(),
                lines,
                ..Round::default()
            });
        }
        let (points, support) = self.ledger.admit(earlier.points.clone());
        self.ledger.record(&points, &support);
        self.checked_in = self.round();
        self.early.push(Line::Note(format!("Continued from the party of {}", earlier.date)));
        self.hold = Some(Waiting::CheckIn(
            "We are back where that party ended. How shall we go on?".to_owned(),
        ));
    }

    fn inherit(&mut self, round: u32, entry: &Entry) -> Line {
        match entry.clone() {
            Entry::Turn { speaker, text } => {
                let number = self.turns.len() + 1;
                self.turns.push(Turn::new(
                    number,
                    round,
                    Task::Turn { speaker },
                    text,
                    Status::Summed,
                ));
                Line::Turn(number)
            }
            Entry::Facilitator(words) => Line::Said(words),
            Entry::Summary(summary) => Line::Summary(summary),
            Entry::Note(note) => {
                if let Some(topic) = note.strip_prefix(messages::TOPIC_CHANGED) {
                    (self.topic, self.topic_after) = (topic.to_owned(), round.saturating_sub(1));
                }
                Line::Note(note)
            }
        }
    }
}
