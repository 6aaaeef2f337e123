//! The append-only record of what was worth keeping, and the bounded digest of it that
//! speakers are given.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::words;

/// Characters in one point.
pub const POINT_LENGTH: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointKind {
    Idea,
    Fact,
    Objection,
    Question,
    Decision,
}

impl PointKind {
    pub const ALL: [Self; 5] =
        [Self::Objection, Self::Decision, Self::Fact, Self::Idea, Self::Question];

    pub fn name(self) -> &'static str {
        match self {
            Self::Idea => "idea",
            Self::Fact => "fact",
            Self::Objection => "objection",
            Self::Question => "question",
            Self::Decision => "decision",
        }
    }

    /// The title under which a transcript lists the points of this kind.
    pub fn section(self) -> &'static str {
        match self {
            Self::Idea => "Ideas",
            Self::Fact => "Facts",
            Self::Objection => "Dissent",
            Self::Question => "Open questions",
            Self::Decision => "Decisions",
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
    /// 0 for a point of the facilitator's.
    pub turn: usize,
    /// One line.
    pub text: String,
}

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    points: Vec<Point>,
    /// Of each point, kept so that a long party does not work them out every round.
    stems: Vec<HashSet<String>>,
    settled: HashSet<usize>,
}

impl Ledger {
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn point(&self, number: usize) -> Option<&Point> {
        self.points.get(number.checked_sub(1)?)
    }

    /// Whether this is an objection that its speaker has given up.
    pub fn is_settled(&self, point: &Point) -> bool {
        self.settled.contains(&point.number)
    }

    /// The points of one kind that still stand, oldest first.
    pub fn standing(&self, kind: PointKind) -> impl DoubleEndedIterator<Item = &Point> {
        self.points.iter().filter(move |point| point.kind == kind && !self.is_settled(point))
    }

    pub(super) fn dissent(&self) -> impl Iterator<Item = &Point> {
        self.standing(PointKind::Objection)
    }

    pub(super) fn record(&mut self, points: &[Point], settled: &[usize]) {
        self.stems.extend(points.iter().map(|point| words::stems(&point.text)));
        self.points.extend_from_slice(points);
        self.settled.extend(settled);
    }

    /// Those of `offered` that the ledger does not hold yet, numbered to follow it.
    pub(super) fn new_among(&self, offered: Vec<Point>) -> Vec<Point> {
        let mut new = Vec::new();
        for mut point in offered {
            let stems = words::stems(&point.text);
            let held = self.points.iter().zip(&self.stems).filter(|(old, _)| !self.is_settled(old));
            let known = held
                .chain(new.iter().map(|(old, stems)| (old, stems)))
                .any(|(old, old_stems)| old.kind == point.kind && words::alike(old_stems, &stems));
            if !known {
                point.number = self.points.len() + new.len() + 1;
                new.push((point, stems));
            }
        }
        new.into_iter().map(|(point, _)| point).collect()
    }

    /// At most `most` standing points from the rounds after `after`, in the order recorded.
    ///
    /// The kinds take turns, and each gives its oldest and its newest in turn, so that neither
    /// the first objection nor the latest idea is crowded out.
    pub(super) fn digest(&self, after: u32, most: usize) -> Vec<&Point> {
        let mut ranked = Vec::new();
        for kind in PointKind::ALL {
            let points: Vec<_> = self.standing(kind).filter(|point| point.round > after).collect();
            let last = points.len().saturating_sub(1);
            let places = points.into_iter().enumerate();
            ranked.extend(
                places.map(|(place, point)| ((place * 2).min((last - place) * 2 + 1), point)),
            );
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(most);
        ranked.sort_by_key(|(_, point)| point.number);
        ranked.into_iter().map(|(_, point)| point).collect()
    }
}
