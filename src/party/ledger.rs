//! The ledger: the points that were worth keeping, and what has become of each.
//!
//! Points and changes are only ever added, so the journal stays append-only.

use serde::{Deserialize, Serialize};

use super::words::Stems;
use super::{figures, words};
use crate::text;

/// The most characters in one point.
pub const POINT_LENGTH: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointKind {
    Idea,
    /// It comes from the facilitator, or a file bears it out.
    Fact,
    /// A guest gave it as a fact, and nothing bears it out.
    Claim,
    Objection,
    Question,
    Decision,
    /// A cause of failure that a guest listed in a pre-mortem.
    Risk,
}

impl PointKind {
    pub const ALL: [Self; 7] = [
        Self::Objection,
        Self::Risk,
        Self::Decision,
        Self::Fact,
        Self::Idea,
        Self::Claim,
        Self::Question,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Idea => "idea",
            Self::Fact => "fact",
            Self::Claim => "claim",
            Self::Objection => "objection",
            Self::Question => "question",
            Self::Decision => "decision",
            Self::Risk => "risk",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// From 1, in the order recorded.
    pub number: usize,
    pub kind: PointKind,
    pub speaker: String,
    pub round: u32,
    /// It is 0 for a point of the facilitator's.
    pub turn: usize,
    /// One line.
    pub text: String,
    /// The file that bears a fact out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// Something that has happened to a point.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub point: usize,
    pub change: ChangeKind,
    /// A guest's label, or the facilitator.
    pub by: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Supported,
    Answered,
    Superseded,
    /// One who held it has given it up.
    Settled,
    /// Another point says the same, and has its holders now.
    Merged,
}

impl ChangeKind {
    pub const ALL: [Self; 5] =
        [Self::Supported, Self::Answered, Self::Superseded, Self::Settled, Self::Merged];

    pub fn name(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::Answered => "answered",
            Self::Superseded => "superseded",
            Self::Settled => "settled",
            Self::Merged => "merged",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    points: Vec<Point>,
    states: Vec<PointState>,
}

#[derive(Debug, Clone, Default)]
struct PointState {
    /// They are kept so that a long party does not work them out every round.
    stems: Stems,
    /// Its speaker and its supporters, less those who have given it up.
    holders: Vec<String>,
    answered_by: Vec<String>,
    ended: Option<ChangeKind>,
}

impl Ledger {
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn point(&self, number: usize) -> Option<&Point> {
        self.points.get(number.checked_sub(1)?)
    }

    fn state(&self, point: &Point) -> Option<&PointState> {
        self.states.get(point.number.checked_sub(1)?)
    }

    /// How the point came to an end, unless it still stands.
    pub fn ended(&self, point: &Point) -> Option<ChangeKind> {
        self.state(point)?.ended
    }

    pub fn holders(&self, point: &Point) -> &[String] {
        self.state(point).map_or(&[], |state| &state.holders)
    }

    /// The points of one kind that still stand, oldest first.
    pub fn standing(&self, kind: PointKind) -> impl DoubleEndedIterator<Item = &Point> {
        self.points.iter().filter(move |point| point.kind == kind && self.ended(point).is_none())
    }

    pub(super) fn dissent(&self) -> impl Iterator<Item = &Point> {
        self.standing(PointKind::Objection)
    }

    /// The point on one line, with its kind, its speaker and all that has become of it.
    pub fn describe(&self, point: &Point) -> String {
        let mut line = format!(
            "{}: {} ({}, round {})",
            text::capitalised(point.kind.name()),
            point.text,
            point.speaker,
            point.round
        );
        let supporters: Vec<_> =
            self.holders(point).iter().filter(|holder| **holder != point.speaker).collect();
        let answered_by = self.state(point).map_or(&[][..], |state| &state.answered_by);
        line.extend(point.source.as_ref().map(|file| format!("; from {file}")));
        line.extend(
            (!supporters.is_empty())
                .then(|| format!("; supported by {}", text::listed(&supporters, "and"))),
        );
        line.extend(
            (!answered_by.is_empty())
                .then(|| format!("; answered by {}", text::listed(answered_by, "and"))),
        );
        line.extend(self.ended(point).map(|ending| format!("; {}", ending.name())));
        line
    }

    pub(super) fn record(&mut self, points: &[Point], changes: &[Change]) {
        for point in points {
            self.states.push(PointState {
                stems: words::stems(&point.text),
                holders: vec![point.speaker.clone()],
                ..PointState::default()
            });
            self.points.push(Point { number: self.states.len(), ..point.clone() });
        }
        for Change { point, change, by } in changes {
            let Some(state) = point.checked_sub(1).and_then(|index| self.states.get_mut(index))
            else {
                continue;
            };
            match change {
                ChangeKind::Supported if !state.holders.contains(by) => {
                    state.holders.push(by.clone())
                }
                ChangeKind::Answered if !state.answered_by.contains(by) => {
                    state.answered_by.push(by.clone())
                }
                ChangeKind::Supported | ChangeKind::Answered => {}
                ChangeKind::Settled => {
                    state.holders.retain(|holder| holder != by);
                    state.ended = state.ended.or(state.holders.is_empty().then_some(*change));
                }
                ChangeKind::Superseded | ChangeKind::Merged => state.ended = Some(*change),
            }
        }
    }

    /// Those of `offered` that are new, numbered to follow the ledger. One that another speaker has
    /// already made becomes support for theirs.
    pub(super) fn admit(&self, offered: Vec<Point>) -> (Vec<Point>, Vec<Change>) {
        let (mut new, mut support) = (Vec::<(Point, Stems)>::new(), Vec::new());
        for point in offered {
            let stems = words::stems(&point.text);
            let standing =
                self.points.iter().zip(&self.states).filter(|(_, state)| state.ended.is_none());
            let mut known = standing
                .map(|(old, state)| (old, &state.stems))
                .chain(new.iter().map(|(old, stems)| (old, stems)));
            let is_same = |(old, old_stems): &(&Point, &Stems)| {
                old.kind == point.kind
                    && words::alike(old_stems, &stems)
                    && figures::have_same_figures(&old.text, &point.text)
            };
            match known.find(is_same) {
                Some((old, _)) if old.speaker == point.speaker => {}
                Some((old, _)) => support.push(Change {
                    point: old.number,
                    change: ChangeKind::Supported,
                    by: point.speaker,
                }),
                None => {
                    new.push((Point { number: self.points.len() + new.len() + 1, ..point }, stems))
                }
            }
        }
        (new.into_iter().map(|(point, _)| point).collect(), support)
    }

    /// At most `most` standing points from the rounds after `after`, in the order recorded.
    ///
    /// The kinds take turns, and each gives its oldest and its newest in turn, so that neither the
    /// first objection nor the latest idea is crowded out.
    pub(super) fn digest(&self, after: u32, most: usize) -> Vec<&Point> {
        let mut ranked = Vec::new();
        for kind in PointKind::ALL {
            let points: Vec<_> = self.standing(kind).filter(|point| point.round > after).collect();
            let last = points.len().saturating_sub(1);
            ranked.extend(
                points
                    .into_iter()
                    .enumerate()
                    .map(|(place, point)| ((place * 2).min((last - place) * 2 + 1), point)),
            );
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(most);
        ranked.sort_by_key(|(_, point)| point.number);
        ranked.into_iter().map(|(_, point)| point).collect()
    }
}
