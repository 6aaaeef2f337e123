//! What the moderator's report does to the party. Nothing in it is taken on trust: a point or a
//! change counts only if it comes from something that she was shown.

use super::ledger::{Change, ChangeKind};
use super::moderator::{self, ClaimedChange, Report};
use super::rounds::{self, Seating};
use super::state::Status;
use super::{Event, Party, Point, PointKind, Task, Turn, corrections, figures};
use crate::call::{Failure, FailureKind, Reply};
use crate::transcript::FACILITATOR;
use crate::{roster, text};

/// The most guests whom Gaia may seat, so that one seat is always the rotation's.
const MOST_SEATED: usize = 2;

impl Party {
    /// All that the facilitator has said, as a turn numbered 0 that a point can come from.
    pub(super) fn remarks_as_turn(&self, round: u32) -> Turn {
        let task = Task::Turn { speaker: FACILITATOR.to_owned() };
        Turn::new(0, round, task, self.remarks().join("\n"), Status::Summed)
    }

    /// `reply` is `None` where the report was put together from parts.
    pub(super) fn summary(
        &self,
        round: u32,
        report: Report,
        reply: Option<Reply>,
    ) -> Result<Event, Failure> {
        if report.prose.is_empty() && report.points.is_none() {
            return Err(Failure::new(FailureKind::Empty, "The reply held no summary"));
        }
        let turns = self.to_sum_up(round);
        let listed: Vec<_> = report
            .points
            .iter()
            .flatten()
            .map(|point| format!("- {}: {}", point.speaker, point.text))
            .collect();
        let text = [report.prose.clone(), listed.join("\n"), "Nothing new.".to_owned()]
            .into_iter()
            .find(|text| !text.is_empty());
        let (points, changes) = self.admitted(round, &report);
        let has_list = report.points.is_some();
        let has_moved = changes.iter().any(|change| change.change != ChangeKind::Supported);
        Ok(Event::Summary {
            round,
            text: text.unwrap_or_default(),
            stale: !has_moved && (has_list && points.is_empty() || self.go_over_old_ground(&turns)),
            agreed: rounds::agreed(&turns, report.points.as_deref().unwrap_or_default()),
            points: (has_list || !points.is_empty()).then_some(points),
            settled: Vec::new(),
            changes,
            seats: self.seatings(&report),
            question: report.question,
            reply,
        })
    }

    /// The points and the changes that the ledger takes from a report.
    pub(super) fn admitted(&self, round: u32, report: &Report) -> (Vec<Point>, Vec<Change>) {
        let corrections = self.corrections();
        let is_outdated = |point: &Point| {
            point.kind != PointKind::Objection
                && corrections::is_outdated(&corrections, &point.text)
        };
        let mut offered = report.points.clone().unwrap_or_default();
        offered
            .retain(|point| self.turn(point.turn).is_none_or(|turn| turn.status != Status::Copy));
        offered.extend(self.figures_given(round, &offered));
        offered.retain(|point| !is_outdated(point));
        let (points, mut changes) =
            self.ledger.admit(offered.into_iter().map(|point| self.checked_fact(point)).collect());
        changes.extend(
            report.changes.iter().flat_map(|claimed| self.checked_change(round, claimed)).flatten(),
        );
        let outdated = self
            .ledger
            .points()
            .iter()
            .filter(|point| self.ledger.ended(point).is_none() && is_outdated(point));
        changes.extend(outdated.map(|point| Change {
            point: point.number,
            change: ChangeKind::Superseded,
            by: FACILITATOR.to_owned(),
        }));
        (points, changes)
    }

    /// The facilitator's figures, which go on record even if the moderator passes them over.
    fn figures_given(&self, round: u32, offered: &[Point]) -> Vec<Point> {
        let remarks = self.remarks_as_turn(round);
        let recorded: Vec<_> = self
            .ledger
            .points()
            .iter()
            .chain(offered)
            .filter(|point| point.speaker == FACILITATOR)
            .collect();
        let is_recorded = |sentence: &str| {
            recorded.iter().any(|point| {
                figures::has_figures_of(&point.text, sentence)
                    && (self.ledger.ended(point).is_none() || point.text == sentence)
            })
        };
        let statements = text::sentences(&remarks.text)
            .filter(|sentence| figures::has_figure(sentence) && !sentence.ends_with('?'));
        let unrecorded = statements
            .map(corrections::without_old_figure)
            .filter(|sentence| !is_recorded(sentence));
        unrecorded.map(|sentence| moderator::point(PointKind::Fact, &remarks, &sentence)).collect()
    }

    /// Anyone can support or answer a point. Only one who holds it can give it up, and only they or
    /// the facilitator can supersede it.
    fn checked_change(&self, round: u32, claimed: &ClaimedChange) -> Option<Vec<Change>> {
        let standing = |number: usize| {
            self.ledger.point(number).filter(|point| self.ledger.ended(point).is_none())
        };
        let point = standing(claimed.point)?;
        let change = |point: &Point, change: ChangeKind, by: &str| Change {
            point: point.number,
            change,
            by: by.to_owned(),
        };
        if claimed.change == ChangeKind::Merged {
            let other = standing(claimed.by)
                .filter(|other| other.kind == point.kind && other.number != point.number)?;
            // The earlier one always stays, so that two merges can never end both.
            let (kept, double) =
                if other.number < point.number { (other, point) } else { (point, other) };
            let support = self
                .ledger
                .holders(double)
                .iter()
                .map(|holder| change(kept, ChangeKind::Supported, holder));
            return Some(
                support.chain([change(double, ChangeKind::Merged, super::GAIA)]).collect(),
            );
        }
        let by = match claimed.by {
            0 => self.remarks().first().map(|_| FACILITATOR)?,
            number => {
                &self.to_sum_up(round).into_iter().find(|turn| turn.number == number)?.speaker
            }
        };
        let is_holder = self.ledger.holders(point).iter().any(|holder| holder == by);
        let is_allowed = match claimed.change {
            ChangeKind::Settled => is_holder,
            ChangeKind::Superseded => by == FACILITATOR || self.ledger.holders(point) == [by],
            _ => !is_holder,
        };
        is_allowed.then(|| vec![change(point, claimed.change, by)])
    }

    fn seatings(&self, report: &Report) -> Vec<Seating> {
        let mut seatings = Vec::<Seating>::new();
        for Seating { speaker, answers } in &report.seats {
            let name = speaker.split(['(', ',']).next().unwrap_or_default();
            if let Ok(guest) =
                roster::find(self.guests(), speaker).or_else(|_| roster::find(self.guests(), name))
                && seatings.len() < MOST_SEATED
                && seatings.iter().all(|seating| seating.speaker != guest.label)
            {
                let answers = answers.filter(|number| {
                    self.counted().any(|turn| turn.number == *number && turn.speaker != guest.label)
                });
                seatings.push(Seating { speaker: guest.label.clone(), answers });
            }
        }
        seatings
    }
}
