//! The one step to take now. There is never a second, so turns cannot run side by side.

use super::{Event, Party, Round, Task, Waiting};
use crate::roster::Kind;

/// An unattended party stops after this many rounds running in which nobody could speak.
const LOST_ROUNDS: usize = 2;

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// Something that follows from the state alone.
    Record(Box<Event>),
    /// Read this stakeholder's body, and record [`Event::BodyRead`].
    ReadBody(String),
    Call(Task),
    Wait(Waiting),
}

impl Party {
    pub fn next(&self) -> Step {
        if let Some(task) = self.asides.front() {
            return self.work_on(task);
        }
        if self.vote.as_ref().is_some_and(|vote| vote.open) {
            return record(Event::VoteClosed);
        }
        if self.ended {
            return Step::Wait(Waiting::Ended);
        }
        if self.is_closed() {
            return Step::Wait(Waiting::Closed);
        }
        if let Some(waiting) = &self.hold {
            return Step::Wait(waiting.clone());
        }
        if self.plan.story.is_some() {
            return self
                .course
                .front()
                .map_or(Step::Wait(Waiting::Questions), |task| self.work_on(task));
        }
        if self.is_out_of_tokens() && !self.wrapping_up && self.has_spoken() {
            return record(Event::WrappingUp { out_of_tokens: true });
        }
        if !matches!(self.course.front(), Some(Task::Turn { .. }))
            && let Some(listed) = self.listed()
        {
            return record(listed);
        }
        match self.course.front() {
            Some(Task::Closing) if self.wants_vote() => record(Event::VoteOpened {
                ideas: self.candidates(),
                options: Vec::new(),
                phase: None,
            }),
            Some(task) => self.work_on(task),
            None => record(self.after_round()),
        }
    }

    /// Why the party is at rest, if it is.
    pub fn waiting(&self) -> Option<Waiting> {
        match self.next() {
            Step::Wait(waiting) => Some(waiting),
            _ => None,
        }
    }

    /// Who is lined up to speak, starting with the one whose turn it is.
    pub fn upcoming(&self) -> Vec<String> {
        let tasks = self.asides.iter().chain(&self.course);
        let mut speakers: Vec<_> = tasks.map(|task| task.speaker().to_owned()).collect();
        let goes_on = !self.wrapping_up && self.plan.story.is_none();
        if goes_on && (self.follows_agenda() || self.workshop.has_phases_left()) {
            speakers.extend(self.next_round_of_phase().into_iter().flat_map(|plan| plan.speakers));
        } else if goes_on {
            speakers.extend(self.next_speakers());
        }
        speakers
    }

    pub(super) fn has_spoken(&self) -> bool {
        self.rounds.iter().any(Round::has_turn)
    }

    pub fn is_out_of_tokens(&self) -> bool {
        self.plan.max_tokens.is_some_and(|most| self.total_spent().total() >= most)
    }

    fn wants_vote(&self) -> bool {
        self.plan.vote
            && !self.is_out_of_tokens()
            && self.vote.as_ref().is_none_or(|vote| vote.ideas != self.candidates())
    }

    fn after_round(&self) -> Event {
        if self.conditions.attended {
            if let Some(message) = self.check_in() {
                return Event::CheckIn { round: self.round(), message };
            }
        } else {
            let running = self.rounds.iter().rev().take_while(|round| round.number > self.forgiven);
            let lost: Vec<_> = running.map_while(Round::lost).collect();
            let done = !self.workshop.has_phases_left()
                && self.planned_rounds().is_none_or(|last| self.round() >= last);
            match lost.first() {
                Some(cause) if lost.len() >= LOST_ROUNDS || (done && !self.has_spoken()) => {
                    return Event::Stopped {
                        message: format!("The party stopped: nobody could speak.\n{cause}"),
                    };
                }
                _ if done && self.has_spoken() => {
                    return Event::WrappingUp { out_of_tokens: false };
                }
                _ => {}
            }
        }
        match self.advance() {
            Some(event) => event,
            None if self.follows_agenda() && self.has_spoken() => {
                Event::WrappingUp { out_of_tokens: false }
            }
            None => Event::RoundStarted {
                round: self.round().saturating_add(1),
                plan: self.plan_round(),
            },
        }
    }

    fn work_on(&self, task: &Task) -> Step {
        if self.is_person(task.speaker()) {
            return Step::Wait(Waiting::Person(self.cue(task)));
        }
        if let Some(seat) = self.seat(task.speaker())
            && matches!(seat.guest.kind, Kind::Stakeholder { .. })
            && seat.body.is_none()
        {
            return Step::ReadBody(seat.guest.label.clone());
        }
        match task {
            Task::Summary { .. } | Task::Closing | Task::Draft { .. } => {
                self.moderator().next_step(self, task)
            }
            _ => Step::Call(task.clone()),
        }
    }

    /// The task in hand: for a part, the task that it is a part of.
    pub(super) fn in_hand(&self) -> Option<&Task> {
        self.asides.front().or(self.course.front())
    }
}

fn record(event: Event) -> Step {
    Step::Record(Box::new(event))
}
