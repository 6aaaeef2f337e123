//! Deciding: what an input means, and then whatever is due, until the supervisor must wait.

use super::event::Cause;
use super::state::Job;
use super::task::Key;
use super::{
    Choice, Ending, Event, HOUR, Input, Kind, Millis, OnFailure, Question, Report, Role, Setback,
    Supervisor,
};

/// The events of one decision, and the state that they lead to.
pub(super) struct Draft {
    pub state: Supervisor,
    pub now: Millis,
    events: Vec<Event>,
}

impl Draft {
    pub fn push(&mut self, event: Event) {
        let report = self.state.report_on(&event, self.now);
        self.state.apply(&event);
        self.events.push(event);
        report.into_iter().for_each(|report| self.report(report));
    }

    fn report(&mut self, report: Report) {
        self.events.push(Event::Reported { time: self.now, report });
    }
}

impl Supervisor {
    /// An input that comes late or twice gives no events.
    pub fn decide(&self, input: Input, now: Millis) -> Vec<Event> {
        if self.ended {
            return Vec::new();
        }
        let mut draft = Draft { state: self.clone(), now, events: Vec::new() };
        match input {
            Input::Start { start, dirty } => {
                draft.push(Event::Started { time: now, start });
                if self.begun.is_some() {
                    draft.patrol(dirty);
                }
                // Whoever starts this sitting may never have seen the question.
                if let Some(question) = draft.state.question()
                    && draft.state.job.as_ref().is_some_and(|job| !job.taken_over)
                {
                    draft.report(Report::Escalation(question.clone()));
                }
            }
            Input::Clock { dirty } if self.is_patrol_due(now) => draft.patrol(dirty),
            Input::Clock { .. } => {}
            Input::Finished { ticket, finish } => match self.assignment() {
                Some(held) if held.ticket == ticket => {
                    draft.push(Event::Finished { time: now, ticket, key: held.key, finish })
                }
                _ => return Vec::new(),
            },
            Input::Did { effect, made }
                if effect == self.effects_done && !self.effects.is_empty() =>
            {
                draft.push(Event::Did { effect, made });
            }
            Input::Did { .. } => return Vec::new(),
            Input::Noted(event) => return vec![event],
            Input::Failed(cause) => {
                draft.report(Report::Error { cause });
                return draft.events;
            }
            // An answer is only recorded, since the process that takes it may not be a run.
            Input::Answer { choice, note } => {
                if self.job.as_ref().is_some_and(|job| job.question.is_some()) {
                    draft.push(Event::Answered { choice, note });
                } else if choice == Choice::Stop {
                    draft.push(Event::Answered { choice, note });
                    draft.push(Event::Ended);
                }
                return draft.events;
            }
        }
        while let Some(event) = draft.state.due(now) {
            draft.push(event);
        }
        draft.events
    }

    /// The one thing to record next, if nothing has to be waited for.
    pub(super) fn due(&self, now: Millis) -> Option<Event> {
        if self.ended || !self.effects.is_empty() || self.assignment().is_some() {
            return None;
        }
        if self.stopped {
            return Some(Event::Ended);
        }
        if let Some(job) = &self.job {
            return self.due_in(job, now);
        }
        let worked_on = self.closed_stories.iter().filter(|story| !story.untouched).count();
        let has_had_enough = self.start.request.max_stories.is_some_and(|most| worked_on >= most);
        if self.epic.is_some() {
            let mut stories = self.planned_epic().into_iter().flat_map(|epic| &epic.stories);
            return Some(
                match stories.find(|story| !self.is_closed(&story.key) && self.may_start(story)) {
                    Some(_) if has_had_enough => Event::Ended,
                    // The one story that was asked for may have left the plan, by being done.
                    None if self.start.request.story.is_some()
                        || self.planned_epic().is_some_and(|epic| epic.is_partial) =>
                    {
                        Event::Ended
                    }
                    story => Event::Began { story: story.map(|story| story.key.clone()) },
                },
            );
        }
        if has_had_enough {
            return Some(Event::Ended);
        }
        let epic = self.start.plan.epics.iter().find(|epic| !self.closed_epics.contains(&epic.id));
        Some(
            epic.map_or(Event::Ended, |epic| Event::EpicOpened {
                time: now,
                epic: epic.id.clone(),
            }),
        )
    }

    fn due_in(&self, job: &Job, now: Millis) -> Option<Event> {
        let close =
            |story: &String, ending: Ending| Event::StoryClosed { story: story.clone(), ending };
        if let Some(story) = &job.story
            && job.taken_over
            && !matches!(job.answer, Some((Choice::Stop | Choice::AbortEpic, _)))
        {
            return Some(close(story, Ending::TakenOver));
        }
        if job.question.is_some() {
            return job.answer.as_ref().map(|_| Event::Heeded { time: now });
        }
        if let Some((_, question)) = &job.failure
            && job.steps.front() != Some(&Kind::Diagnose)
        {
            return Some(match (self.policy().on_failure, &job.story) {
                (OnFailure::Escalate, _) => Event::Escalated { question: question.clone() },
                _ if job.is_unjudged => Event::Escalated { question: question.clone() },
                (OnFailure::Continue, Some(story)) => close(story, Ending::Failed),
                (OnFailure::Continue, None) => Event::Heeded { time: now },
            });
        }
        let key = |kind: Kind| Key {
            kind,
            epic: self.active_epic().unwrap_or_default().to_owned(),
            story: job.story.clone(),
            retry: job.retry,
        };
        let Some(&first) = job.steps.front() else {
            return Some(match &job.story {
                Some(story) if job.is_committed => close(story, Ending::Approved),
                Some(_) => Event::Passed,
                None => Event::EpicClosed,
            });
        };
        if let Some(story) = &job.story
            && !self.observed.foreign.is_empty()
            && job.failure.is_none()
        {
            let headline = format!(
                "No task changed these files. Do they belong to {story}? If not, commit, stash or move them."
            );
            let question = Question::new(
                Cause::ChangedFiles,
                story.clone(),
                headline,
                self.observed.foreign.clone(),
            );
            return Some(Event::Escalated { question });
        }
        if let Some(cause) = &self.start.missing {
            return Some(missing(&key(first), cause));
        }
        let used = self.spent.total().saturating_sub(self.spent_before);
        if let Some(limit) = self.policy().max_tokens.filter(|limit| used >= *limit)
            && first.role(self.policy()) != Role::Supervisor
            && job.failure.is_none()
        {
            let headline = format!(
                "The run has stopped, having used {used} tokens, and epic.max_tokens is {limit}."
            );
            return Some(Event::Escalated {
                question: Question::new(
                    Cause::TokenLimit,
                    key(first).subject(),
                    headline,
                    Vec::new(),
                ),
            });
        }
        let mut after: Option<u32> = None;
        for key in job.steps.iter().map(|kind| key(*kind)) {
            match job.tasks.iter().find(|task| task.key == key) {
                Some(task) => after = Some(task.id),
                None => {
                    return Some(Event::Added { task: self.last_task + 1, key, after });
                }
            }
        }
        if let Some(task) = self.unblocked() {
            return Some(Event::Readied { task: task.id });
        }
        let (task, from) = self.first_ready()?;
        match &task.last_setback {
            Some((Setback::Missing, cause)) => Some(missing(&task.key, cause)),
            // One long try is no stall: the task has to have failed again after a repair.
            Some((_, cause)) if task.setbacks > 1 && now >= self.progressed + HOUR => {
                let headline = format!(
                    "{} has made no progress for an hour, in {} tries.",
                    task.key, task.setbacks
                );
                let question = Question::new(
                    Cause::NoProgress,
                    task.key.subject(),
                    headline,
                    vec![cause.clone()],
                );
                Some(Event::Escalated { question })
            }
            _ if from <= now => {
                Some(Event::Assigned { time: now, task: task.id, ticket: self.last_ticket + 1 })
            }
            _ => None,
        }
    }
}

fn missing(key: &Key, cause: &str) -> Event {
    let headline = format!("A back end is missing, so {} cannot go on.", key.subject());
    Event::Escalated {
        question: Question::new(
            Cause::MissingBackend,
            key.subject(),
            headline,
            vec![cause.to_owned()],
        ),
    }
}
