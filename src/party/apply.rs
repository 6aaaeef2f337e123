//! Folding an event into the party. Whatever a journal holds, this never fails.

use std::mem;

use super::agenda::Phase;
use super::conclude::SetAside;
use super::ledger::{Change, ChangeKind};
use super::rotation::Seat;
use super::state::Status;
use super::workshop::Workshop;
use super::{
    Conditions, Event, GAIA, Line, Party, Plan, Point, Round, RoundPlan, Task, Turn, Waiting,
};
use crate::call::{Failure, FailureKind, Usage};
use crate::party::Question;
use crate::roster::Guest;
use crate::text;

impl Party {
    pub fn apply(&mut self, event: &Event) {
        self.count_tokens(event);
        if let Event::Turn { task, reply, .. } | Event::Part { task, reply, .. } = event
            && !self.is_person(task.speaker())
        {
            self.backends.insert(task.speaker().to_owned(), reply.backend.clone());
        } else if let Event::Summary { reply: Some(reply), .. } = event {
            self.backends.insert(GAIA.to_owned(), reply.backend.clone());
        }
        match event {
            Event::Started(plan) => self.start(plan),
            Event::TakenUp(conditions) => self.take_up(*conditions),
            Event::Rerouted(routing) => self.plan.routing = Some(routing.clone()),
            Event::RoundStarted { round, plan } => self.start_round(*round, plan),
            Event::QuestionsPut { round, title, questions } => {
                self.put_questions(*round, title, questions)
            }
            Event::BodyRead { speaker, body } => {
                self.with_seat(speaker, |seat| seat.body = Some(body.clone()))
            }
            Event::Turn { task, text, note, copy, .. } => {
                self.hear(task, text, note.as_ref(), *copy)
            }
            Event::SetAside { task, reason, reply, is_usable } => {
                self.set_aside = Some(SetAside {
                    task: task.clone(),
                    reason: reason.clone(),
                    usable: is_usable.then(|| reply.clone()),
                })
            }
            Event::Failed { task, failure, halts } => {
                self.fail(task, failure, *halts, event.note())
            }
            Event::Passed { task } => {
                self.lines().extend(event.note().map(Line::Note));
                self.pass(task);
            }
            Event::Part { task, text, .. } => self.parts.push((task.clone(), Ok(text.clone()))),
            Event::Summary {
                round,
                text,
                points,
                settled,
                changes,
                seats,
                question,
                stale,
                agreed,
                ..
            } => {
                let given_up = settled.iter().filter_map(|number| self.ledger.point(*number));
                let given_up = given_up.map(|point| Change {
                    point: point.number,
                    change: ChangeKind::Settled,
                    by: point.speaker.clone(),
                });
                let changes: Vec<_> = given_up.chain(changes.clone()).collect();
                self.sum_up(*round, points.as_deref().unwrap_or_default(), &changes);
                self.finish(&Task::Summary { round: *round });
                if let Some(round) = self.rounds.iter_mut().rfind(|one| one.number == *round) {
                    round.lines.push(Line::Summary(text.clone()));
                    round.next_question.clone_from(question);
                    round.next_seats.clone_from(seats);
                    (round.stale, round.agreed) = (*stale, *agreed);
                }
            }
            Event::CheckIn { round, message } => {
                self.checked_in = *round;
                self.hold = Some(Waiting::CheckIn(message.clone()));
            }
            Event::Stopped { message } => self.hold = Some(Waiting::Stopped(message.clone())),
            Event::Said { text } => self.lines().push(Line::Said(text.clone())),
            Event::Asked { speaker, others, question } => {
                let speakers: Vec<_> = [speaker].into_iter().chain(others).cloned().collect();
                self.hold = Some(Waiting::Answered(text::listed(&speakers, "and")));
                self.asides.extend(speakers.iter().map(|speaker| Task::Answer {
                    speaker: speaker.clone(),
                    question: question.clone(),
                }));
                self.lines().push(Line::Asked { speakers, question: question.clone() });
            }
            Event::Paused => self.hold = self.hold.take().or(Some(Waiting::Paused)),
            Event::Continued => self.go_on(),
            Event::Retried { tasks } => self.take_again(tasks),
            Event::TakenBack { turn } => self.take_back(*turn),
            Event::TopicChanged { topic } => {
                self.end_round_early();
                self.go_on();
                self.course.retain(|task| *task != Task::Closing);
                self.wrapping_up = false;
                self.topic.clone_from(topic);
                (self.topic_after, self.checked_in) = (self.round(), self.round());
                self.early.extend(event.note().map(Line::Note));
            }
            Event::Joined { guest } => {
                self.seat_guest(guest);
                self.lines().extend(event.note().map(Line::Note));
            }
            Event::Dismissed { label } => {
                self.with_seat(label, |seat| seat.present = false);
                self.course.retain(|task| task.speaker() != label);
                self.asides.retain(|task| task.speaker() != label);
                self.failures.retain(|(task, _)| task.speaker() != label);
                self.lines().extend(event.note().map(Line::Note));
            }
            Event::Attached { document } => {
                self.plan.documents.retain(|earlier| earlier.name != document.name);
                self.plan.documents.push(document.clone());
                self.lines().extend(event.note().map(Line::Note));
            }
            Event::VoteOpened { ideas, options, phase } => {
                self.ledger.record(options, &[]);
                self.open_vote(ideas, *phase);
            }
            Event::PhaseStarted { phase, .. } => {
                self.lines().extend(event.note().map(Line::Note));
                self.start_phase(*phase);
            }
            Event::PhaseAnswered { phase, answer, .. } => self.keep_answer(*phase, answer),
            Event::PhaseEnded { phase } => self.workshop.end_phase(*phase),
            Event::TechniqueStarted { name, phases } => self.queue_technique(name, phases),
            Event::Listed { turns, points, changes, stale } => {
                self.mark_as_summed(turns);
                self.ledger.record(points, changes);
                self.rounds.last_mut().into_iter().for_each(|round| round.stale = *stale);
            }
            Event::Scored { task, scores, .. } => {
                self.keep_scores(scores);
                self.finish(task);
            }
            Event::Ballot { speaker, ranking, .. } => {
                self.finish(&Task::Vote { speaker: speaker.clone() });
                self.vote.get_or_insert_default().ballots.push((speaker.clone(), ranking.clone()));
            }
            Event::VoteClosed => self.close_vote(),
            Event::WrappingUp { out_of_tokens } => {
                self.end_round_early();
                if *out_of_tokens {
                    self.course.clear();
                    self.parts.clear();
                }
                self.lines().extend(event.note().map(Line::Note));
                self.workshop.wrap_up();
                self.course.push_back(Task::Closing);
                (self.wrapping_up, self.hold, self.halted) = (true, None, None);
            }
            Event::Closed { closing, points, changes, .. } => {
                self.sum_up(self.round(), points, changes);
                self.memo_instruction = None;
                self.finish(&Task::Closing);
                self.failures.clear();
                self.closing = Some(closing.clone());
            }
            Event::ActionsChanged { actions } => {
                self.closing.get_or_insert_default().actions.clone_from(actions);
                self.has_edited_actions = true;
            }
            Event::MemoEdited { takeaways, sections } => {
                let closing = self.closing.get_or_insert_default();
                (closing.takeaways, closing.sections) = (takeaways.clone(), Some(sections.clone()));
            }
            Event::MemoAsked { instruction } => {
                self.memo_instruction = Some(instruction.clone());
                self.asides.push_back(Task::Closing);
            }
            Event::DraftAsked { task } => {
                self.asides.push_back(task.clone());
                // The facilitator will want to read it.
                self.hold = self.hold.take().or(Some(Waiting::Paused));
            }
            Event::Drafted { draft, .. } => {
                self.finish(&Task::Draft { workflow: draft.workflow, idea: draft.idea.clone() });
                self.draft = Some(draft.clone());
            }
            Event::Saved { path, digest } => self.saved = Some((path.clone(), *digest)),
            Event::Ended => {
                self.asides.clear();
                self.ended = true;
            }
        }
        // A round in which nobody spoke has nothing to sum up, and neither has one of lists.
        let needs_summary = |round: &Round| {
            round.has_turn() && self.phase_of(round).is_none_or(Phase::is_summed_up)
        };
        if matches!(self.course.front(), Some(Task::Summary { .. }))
            && !self.rounds.last().is_some_and(needs_summary)
        {
            self.course.pop_front();
        }
    }

    fn count_tokens(&mut self, event: &Event) {
        let (speaker, usage): (&str, Usage) = match event {
            Event::Turn { task, reply, .. }
            | Event::SetAside { task, reply, .. }
            | Event::Scored { task, reply, .. }
            | Event::Part { task, reply, .. } => (task.speaker(), reply.usage),
            Event::PhaseAnswered { reply, .. } => (GAIA, reply.usage),
            Event::Failed { task, failure, .. } => (task.speaker(), failure.usage),
            Event::Ballot { speaker, reply, .. } => (speaker, reply.usage),
            Event::Summary { reply: Some(reply), .. }
            | Event::Closed { reply: Some(reply), .. }
            | Event::Drafted { reply: Some(reply), .. } => (GAIA, reply.usage),
            _ => return,
        };
        if self.is_person(speaker) {
            return;
        }
        match self.spent.iter_mut().find(|(label, _)| label == speaker) {
            Some((_, total)) => *total += usage,
            None => self.spent.push((speaker.to_owned(), usage)),
        }
    }

    fn start(&mut self, plan: &Plan) {
        *self = Self {
            plan: plan.clone(),
            topic: plan.topic.clone(),
            workshop: Workshop::of(plan),
            ..Self::default()
        };
        for guest in &plan.guests {
            self.seat_guest(guest);
        }
        plan.earlier.iter().for_each(|earlier| self.go_on_from(earlier));
        self.open_with_memories();
    }

    fn take_up(&mut self, conditions: Conditions) {
        (self.conditions, self.halted) = (conditions, None);
        self.forgiven = match self.hold {
            Some(Waiting::Stopped(_)) => self.round(),
            _ => self.forgiven,
        };
        if !conditions.attended || matches!(self.hold, Some(Waiting::Stopped(_))) {
            self.hold = None;
        }
        self.ended &= !conditions.attended;
        if self.closing_failure().is_some() && !self.ended {
            self.take_again(&[Task::Closing]);
        }
    }

    fn seat_guest(&mut self, guest: &Guest) {
        let turns = self.present().map(|seat| seat.turns).min().unwrap_or(0);
        let seat = Seat { guest: guest.clone(), present: true, turns, body: None, copies: false };
        match self.seats.iter_mut().find(|seat| seat.guest.label == guest.label) {
            Some(old) => *old = seat,
            None => self.seats.push(seat),
        }
    }

    fn with_seat(&mut self, label: &str, change: impl FnOnce(&mut Seat)) {
        if let Some(seat) = self.seats.iter_mut().find(|seat| seat.guest.label == label) {
            change(seat);
        }
    }

    fn start_round(&mut self, number: u32, plan: &RoundPlan) {
        // A guest whom Gaia seats out of turn keeps their place in the rotation.
        let next_lap = self.present().map(|seat| seat.turns).min().unwrap_or(0) + 1;
        for speaker in &plan.speakers {
            self.with_seat(speaker, |seat| seat.turns = seat.turns.max(next_lap));
            self.course.push_back(Task::Turn { speaker: speaker.clone() });
        }
        self.course.push_back(Task::Summary { round: number });
        self.failures.retain(|(task, _)| matches!(task, Task::Summary { .. }));
        self.push_round(number, plan.clone());
    }

    fn put_questions(&mut self, number: u32, title: &str, questions: &[Question]) {
        let speakers: Vec<_> = questions.iter().map(|question| question.speaker.clone()).collect();
        self.course = speakers
            .iter()
            .cloned()
            .enumerate()
            .map(|(index, speaker)| Task::Question { speaker, index })
            .collect();
        self.failures.clear();
        let plan = RoundPlan { speakers, question: title.to_owned(), ..RoundPlan::default() };
        self.rounds.push(Round { number, plan, questions: questions.to_vec(), ..Round::default() });
    }

    fn push_round(&mut self, number: u32, plan: RoundPlan) {
        let lines = mem::take(&mut self.early);
        self.rounds.push(Round {
            number,
            topic: self.topic.clone(),
            plan,
            lines,
            ..Round::default()
        });
    }

    /// Where what is said now belongs.
    pub(super) fn lines(&mut self) -> &mut Vec<Line> {
        let closed = self.is_closed();
        match self.rounds.last_mut() {
            _ if closed => &mut self.follow_up,
            Some(round) if self.early.is_empty() => &mut round.lines,
            _ => &mut self.early,
        }
    }

    fn hear(&mut self, task: &Task, text: &str, note: Option<&String>, copy: bool) {
        let number = self.turns.len() + 1;
        let status = match copy {
            _ if self.is_closed() => Status::Apart,
            true => Status::Copy,
            false => Status::Fresh,
        };
        self.turns.push(Turn::new(number, self.round(), task.clone(), text.to_owned(), status));
        self.with_seat(task.speaker(), |seat| seat.copies |= copy);
        // A retried turn takes its own place in the round, after the note of its failure.
        let lines = self.lines();
        let failed =
            |line: &Line| matches!(line, Line::Failed { task: failed, .. } if failed == task);
        let retried = matches!(task, Task::Turn { .. });
        let place = match lines.iter().rposition(failed) {
            Some(at) if retried => at + 1,
            _ => lines.len(),
        };
        lines.splice(
            place..place,
            [Line::Turn(number)].into_iter().chain(note.cloned().map(Line::Note)),
        );
        self.finish(task);
    }

    fn fail(&mut self, task: &Task, failure: &Failure, halts: bool, note: Option<String>) {
        if let Some(message) = note {
            let line = Line::Failed { task: task.clone(), message, failure: failure.clone() };
            match (
                task,
                self.rounds
                    .iter_mut()
                    .rfind(|round| *task == Task::Summary { round: round.number }),
            ) {
                (Task::Summary { .. }, Some(round)) => round.lines.push(line),
                _ => self.lines().push(line),
            }
        }
        // The party's own course keeps its place, so that it goes on from here once the cause is mended.
        if halts && self.asides.is_empty() {
            self.halted = Some(failure.clone());
            let message = format!("The back end cannot be used.\n{failure}");
            self.hold = Some(if self.conditions.attended {
                Waiting::CheckIn(message)
            } else {
                Waiting::Stopped(message)
            });
        } else if task.is_part() {
            self.parts.push((task.clone(), Err(failure.clone())));
        } else {
            self.finish(task);
            let skipped = failure.kind == FailureKind::Cancelled && *task != Task::Closing;
            if !skipped && !matches!(task, Task::Vote { .. }) {
                self.failures.push((task.clone(), failure.clone()));
            }
        }
    }

    /// Takes a task off its queue, with all that was kept for it.
    pub(super) fn finish(&mut self, task: &Task) {
        match self.asides.iter().position(|one| one == task) {
            Some(at) => drop(self.asides.remove(at)),
            None => self.course.retain(|one| one != task),
        }
        self.failures.retain(|(failed, _)| failed != task);
        self.set_aside = None;
        self.parts.retain(|(part, _)| {
            !matches!(
                (task, part),
                (Task::Summary { .. }, Task::Gist { .. })
                    | (Task::Closing, Task::Takeaway | Task::Action { .. })
                    | (Task::Draft { .. }, Task::Section { .. })
            )
        });
    }

    fn sum_up(&mut self, round: u32, points: &[Point], changes: &[Change]) {
        let covered: Vec<_> = self.to_sum_up(round).iter().map(|turn| turn.number).collect();
        self.mark_as_summed(&covered);
        // A later summary has covered the turns of one that failed.
        self.failures.retain(
            |(task, _)| !matches!(task, Task::Summary { round: failed } if *failed < round),
        );
        self.ledger.record(points, changes);
    }

    fn mark_as_summed(&mut self, numbers: &[usize]) {
        for turn in self
            .turns
            .iter_mut()
            .filter(|turn| turn.status == Status::Fresh && numbers.contains(&turn.number))
        {
            turn.status = Status::Summed;
        }
    }

    fn go_on(&mut self) {
        if self.is_closed() {
            self.failures.clear();
            self.checked_in = self.round();
            (self.closing, self.wrapping_up, self.ended) = (None, false, false);
            (self.has_edited_actions, self.memo_instruction) = (false, None);
        }
        (self.hold, self.halted) = (None, None);
    }

    fn take_again(&mut self, tasks: &[Task]) {
        self.failures.retain(|(failed, _)| !tasks.contains(failed));
        for task in tasks {
            match task {
                Task::Closing if self.closing.is_none() => self.course.push_back(Task::Closing),
                _ => self.asides.push_back(task.clone()),
            }
        }
        let summary = Task::Summary { round: self.round() };
        let lost = self.rounds.last().is_some_and(|round| round.lost().is_some());
        if lost && self.course.is_empty() {
            // Its turns go back on the course, so that Gaia checks in again if they fail again.
            self.course = mem::take(&mut self.asides);
            self.course.push_back(summary);
            self.checked_in = self.checked_in.min(self.round().saturating_sub(1));
            self.hold = None;
        }
        if tasks.contains(&Task::Closing) {
            self.hold = None;
        }
    }

    fn take_back(&mut self, number: usize) {
        let Some(turn) = self.turns.iter_mut().find(|turn| turn.number == number) else {
            return;
        };
        turn.status = Status::Apart;
        self.asides.push_back(turn.task.clone());
        for lines in [&mut self.early]
            .into_iter()
            .chain(self.rounds.last_mut().map(|round| &mut round.lines))
        {
            lines.retain(|line| *line != Line::Turn(number));
        }
    }

    /// Those who have not spoken yet keep their claim to a turn.
    fn end_round_early(&mut self) {
        for task in mem::take(&mut self.course) {
            match task {
                Task::Turn { speaker } => {
                    self.with_seat(&speaker, |seat| seat.turns = seat.turns.saturating_sub(1))
                }
                other => self.course.push_back(other),
            }
        }
        self.failures.retain(|(task, _)| !matches!(task, Task::Turn { .. }));
    }
}
