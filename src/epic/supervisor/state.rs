//! The supervisor's state, and the one step that it names.
//!
//! It has room for one active epic, one job in it and one step, so that nothing can run side by side.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::plan::PlannedStory;
use super::task::{Key, State, Task};
use super::{
    Checkpoint, Choice, Effect, Ending, Guard, Kind, Listing, Millis, Observation, Policy,
    Question, Role, Start,
};
use crate::call::Usage;
use crate::epic::parties::Finding;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Supervisor {
    /// When the run first started, which also names it.
    pub(super) begun: Option<Millis>,
    pub(super) start: Start,
    pub(super) epic: Option<ActiveEpic>,
    pub(super) job: Option<Job>,
    pub(super) effects: VecDeque<Effect>,
    pub(super) effects_done: u32,
    pub(super) last_task: u32,
    pub(super) last_ticket: u32,
    pub(super) closed_stories: Vec<ClosedStory>,
    pub(super) closed_epics: Vec<String>,
    pub(super) progressed: Millis,
    pub(super) patrolled: Millis,
    pub(super) spent: Usage,
    /// The tokens that were used before the team last allowed more.
    pub(super) spent_before: u64,
    pub(super) observed: Observation,
    /// Whether a task may have changed files since `observed`.
    pub(super) has_worked: bool,
    pub(super) guard: Option<Guard>,
    /// The files that the run's parties have written.
    pub(super) records: Vec<String>,
    /// How many questions the run has asked.
    pub(super) questions: u32,
    pub(super) listing: Option<Listing>,
    pub(super) stopped: bool,
    pub(super) ended: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct ActiveEpic {
    pub id: String,
    pub since: Millis,
    pub aborted: bool,
    /// The retrospective in brief, once it has been held.
    pub lessons: Option<String>,
}

/// A story on its way, or an epic's UAT and retrospective.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Job {
    pub story: Option<String>,
    /// Whether work on it started before this run.
    pub begun: bool,
    /// The tasks still due in this attempt.
    pub steps: VecDeque<Kind>,
    /// Counts on through a rewrite, since it is part of a task's key.
    pub(super) retry: u32,
    /// Retries up to this value of `retry` do not count against the story's limit, as after a rewrite.
    pub(super) retries_count_from: u32,
    /// How often `retry` counted on though nothing was sent back to the dev worker.
    pub(super) excused: u32,
    /// How often running the files changed after their tests.
    pub(super) rechecks: u32,
    pub findings: Vec<String>,
    /// What earlier reviews asked to have fixed.
    pub earlier_findings: Vec<Finding>,
    /// What the team said with `rewrite`.
    pub note: Option<String>,
    /// The commit or the snapshot at which the story began.
    pub base: Option<String>,
    /// Whether the dev worker has been given the story.
    pub has_dev_attempt: bool,
    /// The story's text when the dev worker first got it, as an id of git's.
    pub specified: Option<String>,
    /// What last passed the tests, and what a reviewer or a hook last sent back.
    pub checked: Option<Checkpoint>,
    pub rejected: Option<Checkpoint>,
    pub(super) is_committed: bool,
    /// The reviews that GAIA still wants of the committed story.
    pub(super) open_reviews: Vec<String>,
    /// Whether the story was blocked before the run came to it, and has not been taken up.
    pub(super) found_blocked: bool,
    /// The tasks that were due when one failed for good.
    pub(super) after_retry: Vec<Kind>,
    /// Whether that task was a review which gave no verdict, for which no story is marked blocked.
    pub(super) is_unjudged: bool,
    /// The task that failed for good, and how.
    pub failure: Option<(Kind, Question)>,
    pub(super) question: Option<Question>,
    pub(super) answer: Option<(Choice, Option<String>)>,
    /// Whether the team has finished the story itself, or taken it out of the run.
    pub taken_over: bool,
    pub(super) tasks: Vec<Task>,
}

impl Job {
    pub fn retries_used(&self) -> u32 {
        self.retry - self.retries_count_from
    }

    /// How often the story went back to the dev worker in all.
    pub(super) fn retries(&self) -> u32 {
        self.retry - self.excused
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ClosedStory {
    pub epic: String,
    pub key: String,
    pub ending: Ending,
    pub retries: u32,
    pub findings: Vec<String>,
    /// Whether it was blocked before the run, and was skipped with no work done.
    pub untouched: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Effect(u32, Effect),
    /// Work on this, and tell the time at `until` if it has not ended by then.
    Work {
        assignment: Assignment,
        until: Millis,
    },
    Wait {
        until: Millis,
    },
    Ask(Question),
    Over,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub task: u32,
    pub ticket: u32,
    pub key: Key,
    pub role: Role,
    pub since: Millis,
    /// An older task has this key, so the worker is to report it and not run it.
    pub is_duplicate: bool,
    /// Why the last try at this task gave no result.
    pub fault: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub completed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub retries: u32,
}

impl Supervisor {
    pub fn next(&self) -> Step {
        if self.ended {
            return Step::Over;
        }
        let patrol = self.patrolled + self.policy().patrol_interval;
        if let Some(assignment) = self.assignment() {
            let until = patrol.min(assignment.since + self.policy().allowed(assignment.key.kind));
            return Step::Work { assignment, until };
        }
        if let Some(effect) = self.effects.front() {
            return Step::Effect(self.effects_done, effect.clone());
        }
        if let Some(question) = self.question() {
            return Step::Ask(question.clone());
        }
        let ready = if self.is_answered() { None } else { self.first_ready() };
        Step::Wait { until: ready.map_or(0, |(_, from)| from).min(patrol) }
    }

    pub fn assignment(&self) -> Option<Assignment> {
        self.tasks().iter().find_map(|task| match task.state {
            State::Running { ticket, since } => Some(Assignment {
                task: task.id,
                ticket,
                key: task.key.clone(),
                role: task.key.kind.role(self.policy()),
                since,
                is_duplicate: self.is_duplicate(task),
                fault: task.last_try.clone(),
            }),
            _ => None,
        })
    }

    /// The question that waits for an answer.
    pub fn question(&self) -> Option<&Question> {
        self.job.as_ref()?.question.as_ref().filter(|_| !self.is_answered())
    }

    /// Tells the latest question from earlier ones with the same words.
    pub fn question_number(&self) -> u32 {
        self.questions
    }

    /// What `choice` would do, as an answer to the question that waits.
    pub fn effect_of(&self, choice: Choice) -> &'static str {
        let of_story = self.job().is_some_and(|job| job.story.is_some());
        self.question().map_or("", |question| choice.effect(question, of_story))
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref()
    }

    /// The answer that waits to be carried out.
    pub fn answer(&self) -> Option<Choice> {
        Some(self.job.as_ref()?.answer.as_ref()?.0)
    }

    pub(super) fn is_answered(&self) -> bool {
        self.answer().is_some()
    }

    /// Whether the team has chosen to end the run.
    pub fn is_stopped(&self) -> bool {
        self.stopped || self.answer() == Some(Choice::Stop)
    }

    pub fn begun(&self) -> Option<Millis> {
        self.begun
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    pub fn policy(&self) -> &Policy {
        &self.start.policy
    }

    pub fn active_epic(&self) -> Option<&str> {
        self.epic.as_ref().map(|epic| epic.id.as_str())
    }

    pub fn job(&self) -> Option<&Job> {
        self.job.as_ref()
    }

    pub fn spent(&self) -> Usage {
        self.spent
    }

    pub fn observed(&self) -> &Observation {
        &self.observed
    }

    /// Whether the present story's commit is due, or has been made.
    pub fn is_committing(&self) -> bool {
        self.job().is_some_and(|job| job.is_committed || job.steps.front() == Some(&Kind::Commit))
    }

    pub fn has_worked(&self) -> bool {
        self.has_worked
    }

    pub fn guard(&self) -> Option<&Guard> {
        self.guard.as_ref()
    }

    pub fn records(&self) -> &[String] {
        &self.records
    }

    /// The stories that the run has ended, and the one that it is on.
    pub fn stories_so_far(&self) -> impl Iterator<Item = &str> {
        let closed = self.closed_stories.iter().map(|story| story.key.as_str());
        closed.chain(self.job.iter().filter_map(|job| job.story.as_deref()))
    }

    pub fn epics_so_far(&self) -> impl Iterator<Item = &str> {
        self.closed_epics.iter().map(String::as_str).chain(self.active_epic())
    }

    /// The planned stories that the run has not ended.
    pub fn stories_to_go(&self) -> impl Iterator<Item = &PlannedStory> {
        self.start.plan.stories().filter(|story| !self.is_closed(&story.key))
    }

    /// Of one epic, or of the whole run.
    pub fn tally(&self, epic: Option<&str>) -> Tally {
        let mut tally = Tally::default();
        if epic.is_none() {
            tally.skipped = self.start.plan.done_already.len();
            tally.retries =
                self.job.iter().filter(|job| job.story.is_some()).map(Job::retries).sum();
        }
        for story in &self.closed_stories {
            if epic.is_none_or(|epic| epic == story.epic) {
                tally.retries += story.retries;
                *match story.ending {
                    Ending::Approved => &mut tally.completed,
                    Ending::Failed => &mut tally.failed,
                    Ending::Skipped | Ending::TakenOver => &mut tally.skipped,
                } += 1;
            }
        }
        tally
    }

    pub(super) fn tasks(&self) -> &[Task] {
        self.job.as_ref().map_or(&[], |job| &job.tasks)
    }

    pub(super) fn is_duplicate(&self, task: &Task) -> bool {
        self.tasks().iter().any(|older| older.id < task.id && older.key == task.key)
    }

    /// The ready task whose pause ends first, and when.
    pub(super) fn first_ready(&self) -> Option<(&Task, Millis)> {
        let ready = self.tasks().iter().filter_map(|task| match task.state {
            State::Ready { from } => Some((task, from)),
            _ => None,
        });
        ready.min_by_key(|(_, from)| *from)
    }

    /// A blocked task whose predecessor is complete.
    pub(super) fn unblocked(&self) -> Option<&Task> {
        let is_complete = |id: u32| {
            self.tasks().iter().any(|task| task.id == id && task.state == State::Complete)
        };
        (self.tasks().iter())
            .find(|task| task.state == State::Blocked && task.after.is_none_or(is_complete))
    }

    /// Whether the run has approved all that the story depends on.
    pub(super) fn may_start(&self, story: &PlannedStory) -> bool {
        let is_approved = |key: &String| {
            self.closed_stories
                .iter()
                .any(|closed| closed.key == *key && closed.ending == Ending::Approved)
        };
        story.depends_on.iter().all(is_approved)
    }

    pub(super) fn is_closed(&self, story: &str) -> bool {
        self.closed_stories.iter().any(|closed| closed.key == story)
    }
}
