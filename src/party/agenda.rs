//! How Gaia steers: each round's question, who argues the other side, and when to check in.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::plan::DEFAULT_ROUNDS;
use super::rotation::{self, Seat};
use super::{Party, Point, PointKind, Round, Turn, words};
use crate::text;

const CHECK_IN_EVERY: u32 = 3;
/// A round in which fewer than this share of the words are new has only gone over old ground.
const FRESH_WORDS: f64 = 0.15;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agenda {
    pub speakers: Vec<String>,
    pub focus: Focus,
    pub question: String,
    /// Who is asked to argue the other side.
    pub challenger: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Focus {
    /// A topic's first round, in which speakers do not see each other.
    #[default]
    Open,
    Challenge,
    Build,
    Decide,
}

impl Focus {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Opening up",
            Self::Challenge => "Challenging",
            Self::Build => "Building",
            Self::Decide => "Deciding",
        }
    }

    /// Asked where the moderator's model has offered no question of its own.
    pub(super) fn question(self) -> &'static str {
        match self {
            Self::Open => "What matters most here from where you stand, and what would you try?",
            Self::Challenge => "What could go wrong, and which assumption would you test first?",
            Self::Build => "What has nobody said yet, and how would you meet the objections?",
            Self::Decide => "What should we do, and what will you take on yourself?",
        }
    }
}

/// Whether speakers converged too easily: nobody objected or, with no list of their points to go
/// by, most began by agreeing.
pub(super) fn agreed(turns: &[&Turn], points: &[Point]) -> bool {
    let agreeing = turns
        .iter()
        .filter(|turn| words::agrees(&turn.text))
        .count();
    turns.len() > 1
        && points
            .iter()
            .all(|point| point.kind != PointKind::Objection)
        && (!points.is_empty() || agreeing * 2 > turns.len())
}

impl Party {
    pub(super) fn next_agenda(&self) -> Agenda {
        let speakers = self.next_speakers();
        let focus = self.focus_of(self.round().saturating_add(1));
        let last = self.rounds.last().filter(|_| focus != Focus::Open);
        let challenger = last
            .filter(|round| round.agenda.challenger.is_none() && speakers.len() > 1 && round.agreed)
            // Never the first speaker, who has nobody to answer; and not always the same one.
            .map(|round| speakers[1 + round.number as usize % (speakers.len() - 1)].clone());
        Agenda {
            question: last
                .and_then(|round| round.next_question.clone())
                .unwrap_or_else(|| focus.question().to_owned()),
            speakers,
            focus,
            challenger,
        }
    }

    pub(super) fn next_speakers(&self) -> Vec<String> {
        let seats: Vec<&Seat> = self.present().collect();
        let turns: Vec<u32> = seats.iter().map(|seat| seat.turns).collect();
        let places = rotation::speakers(&turns).into_iter();
        places
            .map(|place| seats[place].guest.label.clone())
            .collect()
    }

    /// The round after which the party is meant to end, where one is known.
    pub fn planned_rounds(&self) -> Option<u32> {
        let unattended = (!self.conditions.attended).then_some(DEFAULT_ROUNDS);
        self.plan.rounds.or(unattended)
    }

    pub(super) fn focus_of(&self, round: u32) -> Focus {
        let place = round.saturating_sub(self.topic_after).saturating_sub(1);
        match (place, self.planned_rounds().filter(|last| round <= *last)) {
            (0, _) => Focus::Open,
            (_, Some(last)) if round == last => Focus::Decide,
            (_, Some(_)) => self.in_turn(&[Focus::Build, Focus::Challenge], place as usize),
            (_, None) => self.in_turn(
                &[Focus::Build, Focus::Challenge, Focus::Decide],
                place as usize,
            ),
        }
    }

    /// Where the questions would keep step with the rotation, so that the same guests were always
    /// asked to object and the rest never, they skip one each time it comes round.
    fn in_turn(&self, focuses: &[Focus], place: usize) -> Focus {
        let lap = self.present().count().div_ceil(rotation::ROUND_SIZE).max(1);
        let skipped = if lap.is_multiple_of(focuses.len()) {
            place / lap
        } else {
            0
        };
        focuses[(place + skipped) % focuses.len()]
    }

    /// Whether these turns are made of the words of the few before them.
    pub(super) fn go_over_old_ground(&self, turns: &[&Turn]) -> bool {
        let first = turns.first().map_or(0, |turn| turn.number);
        let before = self
            .counted()
            .rev()
            .filter(|turn| turn.number < first)
            .take(9);
        let old: HashSet<String> = before.flat_map(|turn| words::stems(&turn.text)).collect();
        let said: HashSet<String> = turns
            .iter()
            .flat_map(|turn| words::stems(&turn.text))
            .collect();
        (said.difference(&old).count() as f64) < FRESH_WORDS * said.len() as f64
    }

    /// What Gaia says, if it is time to check in after the latest round.
    pub(super) fn check_in(&self) -> Option<String> {
        let last = self
            .rounds
            .last()
            .filter(|round| round.number > self.checked_in)?;
        if let Some(message) = last.lost() {
            let cause = message.split_once('\n').map_or(message, |(_, cause)| cause);
            return Some(format!(
                "Nobody could speak in round {}.\n{cause}",
                last.number
            ));
        }
        let since: Vec<&Round> = self
            .rounds
            .iter()
            .filter(|round| round.number > self.checked_in)
            .collect();
        let unheard: Vec<&str> = self
            .guests()
            .map(|guest| guest.label.as_str())
            .filter(|label| {
                !since
                    .iter()
                    .any(|round| round.agenda.speakers.iter().any(|one| one == label))
            })
            .collect();
        let next = self.next_speakers();
        let completes = !unheard.is_empty()
            && unheard
                .iter()
                .all(|label| next.iter().any(|one| one == label));
        let due = since.len() as u32 >= CHECK_IN_EVERY + u32::from(completes)
            || self.plan.rounds == Some(last.number);
        due.then(|| match since.iter().rfind(|round| round.stale) {
            Some(round) => format!(
                "Round {} added nothing new. {}",
                round.number,
                self.way_on()
            ),
            None => format!(
                "We have had {}. How shall we go on?",
                text::count(last.number as usize, "round")
            ),
        })
    }

    fn way_on(&self) -> String {
        let mut dissent = self.ledger.dissent();
        match dissent.find(|point| self.guests().any(|guest| guest.label == point.speaker)) {
            Some(point) => format!(
                "You could ask {} to elaborate on an objection that still stands: {}",
                point.speaker, point.text
            ),
            None if self.candidates().len() > 1 => {
                "You could put the ideas to a vote, or wrap up.".to_owned()
            }
            None => "You could change the topic, invite another guest, or wrap up.".to_owned(),
        }
    }
}
