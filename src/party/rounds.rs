//! Planning each round: its speakers and question, who argues the other side, and when to check in.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::agenda::Agenda;
use super::plan::DEFAULT_ROUNDS;
use super::{Party, Point, PointKind, Round, Turn, rotation, words};
use crate::party::agenda::Phase;
use crate::party::rotation::Seat;
use crate::text;

const CHECK_IN_EVERY: u32 = 3;
/// A round in which fewer than this share of the words are new has only gone over old ground.
const FRESH_WORDS: f64 = 0.15;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoundPlan {
    pub speakers: Vec<String>,
    /// The name of its phase.
    pub focus: String,
    pub question: String,
    /// Who is asked to argue the other side.
    pub challenger: Option<String>,
    /// Those of its speakers whom Gaia has seated to answer a turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seated: Vec<Seating>,
    /// The index of its phase, in a workshop or a technique.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<usize>,
    /// Each speaker's own direction or risk, in their order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub briefs: Vec<String>,
}

/// A guest who was contradicted or asked something, and the turn in which that happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seating {
    pub speaker: String,
    pub answers: Option<usize>,
}

impl RoundPlan {
    /// The question as the facilitator is shown it.
    pub fn asked(&self) -> String {
        let mut asked = self.question.clone();
        asked.extend(
            self.challenger
                .as_ref()
                .map(|guest| format!(" {guest} is asked to argue the other side.")),
        );
        let briefs = self.speakers.iter().zip(&self.briefs).filter(|(_, brief)| !brief.is_empty());
        asked.extend(
            briefs.map(|(speaker, brief)| {
                format!(" For {speaker}: {}.", brief.trim_end_matches('.'))
            }),
        );
        asked
    }

    pub(super) fn brief_of(&self, speaker: &str) -> &str {
        self.speakers
            .iter()
            .zip(&self.briefs)
            .find(|(one, _)| *one == speaker)
            .map_or("", |(_, brief)| brief)
    }
}

/// Whether speakers converged too easily: nobody objected or, with no list of their points to go
/// by, most began by agreeing.
pub(super) fn agreed(turns: &[&Turn], points: &[Point]) -> bool {
    let agreeing = turns.iter().filter(|turn| words::agrees(&turn.text)).count();
    turns.len() > 1
        && points.iter().all(|point| point.kind != PointKind::Objection)
        && (!points.is_empty() || agreeing * 2 > turns.len())
}

impl Party {
    pub(super) fn plan_round(&self) -> RoundPlan {
        let speakers = self.next_speakers();
        let phase = self.phase_for(self.round().saturating_add(1));
        let last = if phase.blind { None } else { self.rounds.last() };
        let challenger = last
            .filter(|round| round.plan.challenger.is_none() && speakers.len() > 1 && round.agreed)
            // Never the first speaker, who has nobody to answer; and not always the same one.
            .map(|round| speakers[1 + round.number as usize % (speakers.len() - 1)].clone());
        let mut seated = self.named_for_next_round().to_vec();
        seated.retain(|seating| speakers.contains(&seating.speaker));
        RoundPlan {
            seated,
            question: last
                .and_then(|round| round.next_question.clone())
                .unwrap_or_else(|| phase.ask.clone()),
            speakers,
            focus: phase.name().to_owned(),
            challenger,
            ..RoundPlan::default()
        }
    }

    pub(super) fn next_speakers(&self) -> Vec<String> {
        let seats: Vec<_> = self.present().collect();
        let mut places =
            rotation::speakers(&seats.iter().map(|seat| seat.turns).collect::<Vec<_>>());
        let waited = |seat: &&Seat| {
            let last = self
                .rounds
                .iter()
                .rfind(|round| round.plan.speakers.contains(&seat.guest.label))?;
            Some(self.round().saturating_sub(last.number).saturating_add(1))
        };
        // Once Gaia has seated anyone, the plain rotation alone no longer bounds a guest's wait.
        let is_disturbed = !self.named_for_next_round().is_empty()
            || self.rounds.iter().any(|round| !round.plan.seated.is_empty());
        if is_disturbed && let Some(waited) = seats.iter().map(waited).collect::<Option<Vec<_>>>() {
            let place = |seating: &Seating| {
                seats.iter().position(|seat| seat.guest.label == seating.speaker)
            };
            places = rotation::with_named(
                &self.named_for_next_round().iter().filter_map(place).collect::<Vec<_>>(),
                &places,
                &waited,
            );
        }
        places.into_iter().map(|place| seats[place].guest.label.clone()).collect()
    }

    /// Whether everyone has had a turn, after which Gaia may seat a guest.
    pub(super) fn may_seat(&self) -> bool {
        self.present().all(|seat| {
            self.rounds.iter().any(|round| round.plan.speakers.contains(&seat.guest.label))
        })
    }

    fn named_for_next_round(&self) -> &[Seating] {
        match self.rounds.last() {
            Some(last)
                if !last.next_seats.is_empty()
                    && last.number > self.topic_after
                    && self.may_seat() =>
            {
                &last.next_seats
            }
            _ => &[],
        }
    }

    /// The round after which the party is meant to end, where one is known.
    pub fn planned_rounds(&self) -> Option<u32> {
        let unattended = (!self.conditions.attended)
            .then(|| DEFAULT_ROUNDS.max(rotation::rounds_for(self.plan.guests.len())));
        self.plan.rounds.or(unattended).filter(|_| !self.plan.is_workshop())
    }

    /// The phase of a round that has begun. A round taken over from a transcript has none.
    pub fn phase_of(&self, round: &Round) -> Option<&Phase> {
        match round.plan.phase {
            Some(index) => self.workshop.phase(index),
            None => self.open_phases().iter().find(|phase| phase.name() == round.plan.focus),
        }
    }

    /// The phases that Gaia chooses among. A workshop that goes on past its agenda is an open discussion.
    fn open_phases(&self) -> &[Phase] {
        static DISCUSSION: LazyLock<Agenda> = LazyLock::new(Agenda::default);
        if self.plan.is_workshop() { &DISCUSSION.phases } else { &self.plan.agenda.phases }
    }

    /// Whether a round's turns are kept from the guests, because its blind phase is still under way.
    pub(super) fn is_hidden(&self, round: &Round) -> bool {
        match round.plan.phase {
            Some(index) => self.workshop.hides(index),
            None => {
                round.number == self.round()
                    && self.phase_of(round).is_some_and(|phase| phase.blind)
            }
        }
    }

    pub fn title_of(&self, round: &Round) -> String {
        let phase = self.phase_of(round).map(|phase| format!(": {}", phase.title));
        format!("Round {}{}", round.number, phase.unwrap_or_default())
    }

    /// The phase that this round is to be in. Without a planned end, the deciding phase takes its
    /// turn with those before it.
    pub(super) fn phase_for(&self, round: u32) -> Phase {
        let phases = self.open_phases();
        let place = round.saturating_sub(self.topic_after).saturating_sub(1) as usize;
        let index = match (place, self.planned_rounds().filter(|last| round <= *last)) {
            (0, _) => 0,
            (_, Some(last)) if round == last => phases.len().saturating_sub(1),
            (_, Some(_)) => 1 + self.in_turn(phases.len().saturating_sub(2), place),
            (_, None) => 1 + self.in_turn(phases.len().saturating_sub(1), place),
        };
        phases.get(index).or(phases.last()).cloned().unwrap_or_default()
    }

    /// Which of `count` repeating phases the round at `place` takes. Where they would keep step with
    /// the rotation, so that the same guests were always asked to object, one is skipped each lap.
    fn in_turn(&self, count: usize, place: usize) -> usize {
        let (count, lap) =
            (count.max(1), self.present().count().div_ceil(rotation::ROUND_SIZE).max(1));
        let skipped = if lap.is_multiple_of(count) { place / lap } else { 0 };
        (place + skipped) % count
    }

    /// Whether these turns are made of the words of the few before them.
    pub(super) fn go_over_old_ground(&self, turns: &[&Turn]) -> bool {
        let first = turns.first().map_or(0, |turn| turn.number);
        let before = self.counted().rev().filter(|turn| turn.number < first).take(9);
        let old: HashSet<_> = before.flat_map(|turn| words::stems(&turn.text)).collect();
        let said: HashSet<_> = turns.iter().flat_map(|turn| words::stems(&turn.text)).collect();
        (said.difference(&old).count() as f64) < FRESH_WORDS * said.len() as f64
    }

    /// What Gaia says, if it is time to check in after the latest round.
    pub(super) fn check_in(&self) -> Option<String> {
        let last = self.rounds.last().filter(|round| round.number > self.checked_in)?;
        if let Some(cause) = last.lost() {
            return Some(format!("Nobody could speak in round {}.\n{cause}", last.number));
        }
        let next_phase = self.next_phase_of_turns();
        if next_phase.is_none() && (self.follows_agenda() || self.workshop.has_phases_left()) {
            return None;
        }
        let since: Vec<_> =
            self.rounds.iter().filter(|round| round.number > self.checked_in).collect();
        let unheard: Vec<_> = self
            .guests()
            .map(|guest| guest.label.as_str())
            .filter(|label| {
                !since.iter().any(|round| round.plan.speakers.iter().any(|one| one == label))
            })
            .collect();
        let next = self.next_speakers();
        let completes = next_phase.is_none()
            && !unheard.is_empty()
            && unheard.iter().all(|label| next.iter().any(|one| one == label));
        let due = since.len() as u32 >= CHECK_IN_EVERY + u32::from(completes)
            || self.plan.rounds == Some(last.number);
        due.then(|| match since.iter().rfind(|round| round.stale) {
            Some(round) => {
                let ways =
                    [next_phase.is_none().then(|| self.way_on()), self.offer_of_a_technique()];
                format!(
                    "Round {} added nothing new. {}",
                    round.number,
                    ways.into_iter().flatten().collect::<Vec<_>>().join("\n")
                )
            }
            None if let Some(phase) = next_phase => {
                format!("The next phase is {}. How shall we go on?", phase.title)
            }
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
