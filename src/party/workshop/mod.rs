//! Workshops: an agenda whose phases are held once each, and the techniques that any party can take
//! on the way. This file decides which phase and which speakers come next.

mod answers;
mod lists;
mod results;
mod scores;
pub mod techniques;

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::agenda::{self, EVERYONE, Method, Order, Phase};
use super::rotation::{self, Seat};
use super::{Event, Line, Party, Plan, Round, RoundPlan, Tally, Task, Turn};

pub use answers::Answer;
pub use lists::items as list_items;
pub use scores::Score;

#[derive(Debug, Clone, Default)]
pub(super) struct Workshop {
    /// The agenda's phases, and after them those of each technique.
    phases: Vec<Phase>,
    /// How many of the phases are the agenda's.
    planned: usize,
    /// The phases that have not ended, the present one first.
    queue: VecDeque<usize>,
    started: HashSet<usize>,
    /// Whether the agenda has had its closing, after which the party is an open discussion.
    is_over: bool,
    techniques: Vec<String>,
    /// What Gaia has answered, by phase.
    answers: BTreeMap<usize, Answer>,
    /// The result of each vote that the agenda has held, by phase.
    tallies: BTreeMap<usize, Tally>,
    scores: Vec<Score>,
}

/// A turn that a phase still needs, with the direction or the risk that its speaker is given.
struct Assignment {
    speaker: String,
    brief: String,
}

impl Workshop {
    pub fn of(plan: &Plan) -> Self {
        let phases = if plan.is_workshop() { plan.agenda.phases.clone() } else { Vec::new() };
        Self {
            planned: phases.len(),
            queue: (0..phases.len()).collect(),
            phases,
            ..Self::default()
        }
    }

    pub fn phase(&self, index: usize) -> Option<&Phase> {
        self.phases.get(index)
    }

    pub fn has_phases_left(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Whether a phase's turns are still kept from its other speakers.
    pub fn hides(&self, index: usize) -> bool {
        self.queue.contains(&index) && self.phase(index).is_some_and(|phase| phase.blind)
    }

    pub fn end_phase(&mut self, index: usize) {
        self.queue.retain(|queued| *queued != index);
    }

    pub fn wrap_up(&mut self) {
        self.is_over |= self.queue.is_empty();
    }

    pub fn keep_tally(&mut self, phase: usize, tally: Tally) {
        self.tallies.insert(phase, tally);
    }

    fn agenda(&self) -> impl Iterator<Item = (usize, &Phase)> {
        self.phases.iter().enumerate().take(self.planned)
    }
}

impl Plan {
    pub fn is_workshop(&self) -> bool {
        self.story.is_none() && self.agenda.order == Order::Sequence
    }
}

impl Party {
    /// Whether the party is a workshop that has not reached its closing.
    pub fn follows_agenda(&self) -> bool {
        self.plan.is_workshop() && !self.workshop.is_over
    }

    /// The agenda's next phase, if it is one of turns and has not begun. Gaia checks in only then.
    pub(super) fn next_phase_of_turns(&self) -> Option<&Phase> {
        let workshop = &self.workshop;
        let index = workshop
            .queue
            .front()
            .filter(|index| **index < workshop.planned && !workshop.started.contains(index))?;
        workshop.phase(*index).filter(|phase| phase.method().has_rounds())
    }

    /// The event that takes the present phase one step on.
    pub(super) fn advance(&self) -> Option<Event> {
        let index = *self.workshop.queue.front()?;
        let phase = self.workshop.phase(index)?;
        let has_voted = self.vote.as_ref().is_some_and(|vote| vote.phase == Some(index));
        Some(if !self.workshop.started.contains(&index) {
            Event::PhaseStarted {
                phase: index,
                title: phase.title.clone(),
                note: self.announcement(phase),
            }
        } else if let Some(plan) = self.next_round_of_phase() {
            Event::RoundStarted { round: self.round().saturating_add(1), plan }
        } else if phase.method() == Method::Vote && !has_voted {
            Event::VoteOpened { ideas: self.candidates(), options: Vec::new(), phase: Some(index) }
        } else {
            Event::PhaseEnded { phase: index }
        })
    }

    /// What the record says of a phase that has no round to carry its title.
    fn announcement(&self, phase: &Phase) -> Option<String> {
        let detail = match (phase.method(), self.given(phase.method())) {
            (method, _) if method.has_rounds() => return None,
            (Method::Cluster, _) if self.conditions.small_moderator => ": a small model cannot sort, so the points stay with the question or direction that they answered".to_owned(),
            (_, []) => String::new(),
            (_, given) => format!(": {}", given.join("; ")),
        };
        Some(format!("{}{detail}", phase.title))
    }

    pub(super) fn start_phase(&mut self, index: usize) {
        self.workshop.started.insert(index);
        let Some(phase) = self.workshop.phase(index) else { return };
        let tasks = match phase.method() {
            Method::Score => self.score_tasks(phase),
            Method::Cluster if self.conditions.small_moderator || self.to_cluster().is_empty() => {
                Vec::new()
            }
            method if method.is_gaias() && self.given(method).is_empty() => {
                vec![Task::Phase { index }]
            }
            _ => Vec::new(),
        };
        self.course.extend(tasks);
    }

    pub(super) fn next_round_of_phase(&self) -> Option<RoundPlan> {
        let index = *self.workshop.queue.front()?;
        let phase = self.workshop.phase(index)?;
        let mut seen = HashSet::new();
        let mut due = self.due(index, phase);
        due.retain(|assignment| seen.insert(assignment.speaker.clone()));
        due.truncate(rotation::size(due.len()));
        let (speakers, briefs): (Vec<_>, _) =
            due.into_iter().map(|assignment| (assignment.speaker, assignment.brief)).unzip();
        (!speakers.is_empty()).then(|| RoundPlan {
            speakers,
            briefs,
            focus: phase.name().to_owned(),
            question: phase.ask.clone(),
            phase: Some(index),
            ..RoundPlan::default()
        })
    }

    /// The turns that a phase has not had yet. A round in which nobody could speak is held again.
    fn due(&self, index: usize, phase: &Phase) -> Vec<Assignment> {
        let held: Vec<_> = self
            .rounds_of(index)
            .filter(|round| round.lost().is_none())
            .map(|round| &round.plan)
            .collect();
        let briefs: Vec<_> = held.iter().flat_map(|plan| &plan.briefs).collect();
        match phase.method() {
            Method::Signs | Method::Mitigations => {
                let unanswered = self
                    .owned_risks()
                    .into_iter()
                    .filter(|(risk, _)| !briefs.contains(&&risk.text));
                unanswered
                    .map(|(risk, owner)| Assignment {
                        speaker: owner.to_owned(),
                        brief: risk.text.clone(),
                    })
                    .collect()
            }
            Method::Support if self.statement().is_none() => Vec::new(),
            method if method.has_rounds() => {
                let heard: Vec<_> = held.iter().flat_map(|plan| &plan.speakers).collect();
                let missing =
                    self.missing_directions().iter().filter(|_| !phase.directions.is_empty());
                let directions = missing
                    .chain(&phase.directions)
                    .cycle()
                    .skip(heard.len())
                    .cloned()
                    .chain(std::iter::repeat(String::new()));
                self.speakers_of(phase, &heard)
                    .into_iter()
                    .zip(directions)
                    .map(|(speaker, brief)| Assignment { speaker, brief })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The guests in the room whom a phase is for, less those who have been `heard` in it.
    pub(super) fn speakers_of(&self, phase: &Phase, heard: &[&String]) -> Vec<String> {
        let mut seats: Vec<&Seat> =
            self.present().filter(|seat| !heard.contains(&&seat.guest.label)).collect();
        match (phase.speakers(), phase.speakers().parse::<usize>()) {
            (EVERYONE, _) => {}
            (_, Ok(count)) => {
                seats.sort_by_key(|seat| seat.turns);
                seats.truncate(count.saturating_sub(heard.len()));
            }
            (entries, _) => {
                let place = |seat: &&Seat| {
                    entries.split(',').position(|entry| agenda::means(entry, &seat.guest))
                };
                seats.retain(|seat| place(seat).is_some());
                seats.sort_by_key(place);
            }
        }
        seats.into_iter().map(|seat| seat.guest.label.clone()).collect()
    }

    fn rounds_of(&self, phase: usize) -> impl Iterator<Item = &Round> {
        self.rounds.iter().filter(move |round| round.plan.phase == Some(phase))
    }

    /// The turns that answered a phase's question, as opposed to one of the facilitator's.
    fn turns_of(&self, phase: usize) -> impl Iterator<Item = &Turn> {
        self.rounds_of(phase)
            .flat_map(|round| self.turns_in(&round.lines))
            .filter(|turn| matches!(turn.task, Task::Turn { .. }))
    }

    /// The workshop's phase whose question a turn answered, and the brief that its speaker had.
    pub(super) fn phase_of_turn(&self, turn: &Turn) -> Option<(&Phase, &str)> {
        let round = self
            .rounds
            .iter()
            .rfind(|round| round.number == turn.round)
            .filter(|_| matches!(turn.task, Task::Turn { .. }))?;
        Some((self.workshop.phase(round.plan.phase?)?, round.plan.brief_of(&turn.speaker)))
    }

    /// The line that heads the first round of a phase in the record.
    pub(super) fn phase_heading(&self, round: &Round) -> Option<Line> {
        let index = round.plan.phase?;
        let (phase, first) = (self.workshop.phase(index)?, self.rounds_of(index).next()?);
        (first.number == round.number)
            .then(|| Line::Note(format!("{}: {}", phase.title, phase.ask)))
    }
}
