//! How each event changes the state, and which effects it leaves.

use super::event::Cause;
use super::patrol::Repair;
use super::plan::{self, PlannedEpic, PlannedStory};
use super::state::{ActiveEpic, ClosedStory, Job};
use super::task::{State, Task};
use super::{
    Choice, Document, Effect, Ending, Event, Kind, Millis, Question, Setback, Start, Supervisor,
    Writing, inert,
};
use crate::epic::Status;

const WIP: &str = "chore(wip)";

impl Supervisor {
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Started { time, start } => self.begin_sitting(*time, start),
            Event::EpicOpened { time, epic } => {
                self.epic.get_or_insert_with(|| ActiveEpic {
                    id: epic.clone(),
                    since: *time,
                    ..ActiveEpic::default()
                });
            }
            Event::Began { story } if self.job.is_none() => self.begin_job(story.as_deref()),
            Event::Added { task, key, after } if *task > self.last_task => {
                self.last_task = *task;
                if let Some(job) = &mut self.job {
                    job.tasks.push(Task {
                        id: *task,
                        key: key.clone(),
                        after: *after,
                        state: State::Blocked,
                        setbacks: 0,
                        faults: 0,
                        last_setback: None,
                        last_try: None,
                    });
                }
            }
            Event::Readied { task } => self.ready(*task),
            Event::Assigned { time, task, ticket } if *ticket > self.last_ticket => {
                self.last_ticket = *ticket;

                self.set_state(*task, State::Running { ticket: *ticket, since: *time });
            }
            Event::Finished { time, ticket, finish, .. } => self.finish(*time, *ticket, finish),
            Event::Cancelled { task } => self.set_state(*task, State::Cancelled),
            Event::Did { effect, made } if *effect == self.effects_done => {
                self.effects_done += 1;
                match (self.effects.pop_front(), &mut self.job) {
                    (Some(Effect::FindBase { .. }), Some(job)) => job.base.clone_from(made),
                    (Some(Effect::Mark), Some(job)) => job.has_dev_attempt = true,
                    _ => {}
                }
            }
            Event::Observed(observation) => {
                (self.observed, self.has_worked) = (observation.clone(), false)
            }
            Event::Guarded { guard } => {
                self.guard.clone_from(guard);
                let kind = self.assignment().map(|held| held.key.kind);
                self.has_worked |= guard.is_some() && kind.is_some_and(Kind::edits_files);
                if let (Some(guard), Some(job), Some(Kind::DevStory)) = (guard, &mut self.job, kind)
                    && job.specified.is_none()
                {
                    job.specified.clone_from(&guard.story);
                }
            }
            Event::Replanned { story, status, drops_epic } => {
                self.replan(story, *status, *drops_epic)
            }
            Event::Passed => {
                if let Some(job) =
                    self.job.as_mut().filter(|job| job.steps.is_empty() && !job.is_committed)
                {
                    job.steps.push_back(Kind::Commit);
                }
            }
            Event::Listed(listing) => self.listing = Some(listing.clone()),
            Event::Escalated { question } => {
                self.questions +=
                    u32::from(self.job.as_ref().is_some_and(|job| job.question.is_none()));
                self.job.iter_mut().for_each(|job| job.question = Some(question.clone()));
            }
            Event::Answered { choice, note } => {
                match self.job.as_mut().filter(|job| job.question.is_some()) {
                    Some(job) => job.answer = Some((*choice, note.clone())),
                    None => self.stopped = true,
                }
            }
            Event::Heeded { time } => self.heed(*time),
            Event::StoryClosed { ending, .. } => self.close_story(*ending),
            Event::EpicClosed => self.close_epic(),
            Event::Patrolled { time, repairs } => {
                self.patrolled = *time;
                if repairs.contains(&Repair::Uncommitted) && !self.will_commit() {
                    // First, so that these changes are no part of what a later story is given.
                    self.effects.push_front(Effect::Commit {
                        message: format!("{WIP}: keep what an interrupted task left"),
                        work: true,
                    });
                }
            }
            Event::Ended => self.ended = true,
            Event::Began { .. }
            | Event::Added { .. }
            | Event::Assigned { .. }
            | Event::Did { .. }
            | Event::Reported { .. } => {}
        }
    }

    fn begin_sitting(&mut self, time: Millis, start: &Start) {
        self.begun.get_or_insert(time);
        self.start = start.clone();
        (self.progressed, self.patrolled) = (time, time);
        self.effects
            .retain(|effect| start.policy.commit || !matches!(effect, Effect::Commit { .. }));
        // The team may have mended it on the board, so it is looked at afresh.
        self.job.take_if(|job| job.found_blocked && job.answer.is_none());
        let Some(job) = &mut self.job else { return };
        let is_planned = |key: &String| start.plan.stories().any(|story| story.key == *key);
        job.taken_over |=
            job.question.is_some() && job.story.as_ref().is_some_and(|key| !is_planned(key));
        if job.answer.is_none() {
            job.question.take_if(|question| question.may_pass());
        }
        // Whoever worked on a task ended with the last process.
        for task in
            job.tasks.iter_mut().filter(|task| task.is_live() && task.state != State::Blocked)
        {
            if matches!(task.state, State::Running { .. }) {
                task.last_try = Some("The run was interrupted, or crashed.".to_owned());
            }
            (task.state, task.setbacks) = (State::Ready { from: time }, 0);
            task.last_setback.take_if(|(setback, _)| *setback != Setback::Fault);
        }
    }

    fn replan(&mut self, key: &str, status: Option<Status>, drops_epic: bool) {
        let active = self.active_epic().map(str::to_owned);
        let is_emptied = |epic: &PlannedEpic| {
            drops_epic && matches!(&epic.stories[..], [only] if only.key == key)
        };
        self.start.plan.epics.retain(|epic| Some(&epic.id) == active.as_ref() || !is_emptied(epic));
        for epic in &mut self.start.plan.epics {
            epic.stories.retain(|story| story.key != key || status.is_some());
            for story in epic.stories.iter_mut().filter(|story| story.key == key) {
                story.status = status.unwrap_or(story.status);
            }
        }
        if let Some(job) = self.job.as_mut().filter(|job| job.story.as_deref() == Some(key)) {
            job.taken_over |= status.is_none();
        }
    }

    pub(super) fn planned_epic(&self) -> Option<&PlannedEpic> {
        self.start.plan.epics.iter().find(|epic| Some(epic.id.as_str()) == self.active_epic())
    }

    pub(super) fn planned_story(&self, key: &str) -> Option<&PlannedStory> {
        self.planned_epic()?.stories.iter().find(|story| story.key == key)
    }

    fn begin_job(&mut self, story: Option<&str>) {
        let policy = *self.policy();
        let mut job = Job::default();
        if let Some(story) = story.and_then(|key| self.planned_story(key)).cloned() {
            job.steps = story.steps(&policy).into();
            job.begun = story.is_begun();
            job.story = Some(story.key.clone());
            if story.status == Status::Blocked {
                let headline = format!(
                    "{} is blocked and was not skipped, and later stories may build on it.",
                    story.key
                );
                job.failure = Some((
                    Kind::DevStory,
                    Question::new(Cause::Blocked, story.key.clone(), headline, Vec::new()),
                ));
                (job.found_blocked, job.after_retry) = (true, story.steps(&policy));
            }
            self.effects.push_back(Effect::FindBase { story: story.key, begun: job.begun });
        } else if self.planned_epic().is_none_or(|epic| epic.closing)
            || self
                .closed_stories
                .iter()
                .any(|story| Some(story.epic.as_str()) == self.active_epic() && !story.untouched)
        {
            let aborted = self.epic.as_ref().is_some_and(|epic| epic.aborted);
            job.steps =
                plan::due([(Kind::Uat, !aborted), (plan::retrospective(&policy), true)]).into();
        }
        self.job = Some(job);
    }

    fn set_state(&mut self, id: u32, state: State) {
        let tasks = self.job.iter_mut().flat_map(|job| &mut job.tasks);
        tasks.filter(|task| task.id == id).for_each(|task| task.state = state);
    }

    /// A story's status says which task it has reached.
    fn ready(&mut self, id: u32) {
        let Some(task) =
            self.tasks().iter().find(|task| task.id == id && task.state == State::Blocked)
        else {
            return;
        };
        let (key, is_duplicate) = (task.key.clone(), self.is_duplicate(task));
        self.set_state(id, State::Ready { from: 0 });
        let (Some(story), Some(job), false) = (key.story, &mut self.job, is_duplicate) else {
            return;
        };
        let is_first = job.tasks.first().is_some_and(|first| first.id == id);
        if is_first {
            self.effects.push_back(Effect::OpenEpic { epic: key.epic });
        }
        let status = match key.kind {
            Kind::Kickoff if is_first && !job.begun => Status::ReadyForDev,
            Kind::DevStory => Status::InProgress,
            Kind::CodeReview => Status::Review,
            _ => return,
        };
        self.effects.push_back(Effect::SetStatus { story, status });
        match key.kind {
            // What was done before this run counts as this attempt's.
            Kind::DevStory if job.begun && key.retry == 0 => job.has_dev_attempt = true,
            Kind::DevStory => self.effects.push_back(Effect::Mark),
            _ => {}
        }
    }

    fn heed(&mut self, time: Millis) {
        let policy = *self.policy();
        let Some(job) = &mut self.job else { return };
        let (choice, note) = match job.answer.take() {
            Some(answer) => answer,
            // `--on-failure continue`, for one of an epic's documents.
            None if job.failure.is_some() => (Choice::Skip, None),
            None => return,
        };
        let question = job.question.take();
        self.progressed = time;
        job.found_blocked &= matches!(choice, Choice::Skip | Choice::AbortEpic);
        match (choice, job.story.clone()) {
            (Choice::Retry, _) => {
                if question.as_ref().is_some_and(|question| question.cause == Cause::TokenLimit) {
                    self.spent_before = self.spent.total();
                }
                if let Some(question) =
                    question.filter(|question| question.cause == Cause::ChangedFiles)
                {
                    self.observed.foreign.retain(|file| !question.findings.contains(file));
                }
                job.take_up_again(time, &policy);
            }
            (Choice::Stop, _) => {
                self.stopped = true;
                self.commit(&format!("{WIP}: keep the work of a stopped run"), &[], true);
            }
            (Choice::Rewrite, story) => {
                if let Some((_, question)) = job.failure.take() {
                    job.findings = question.findings.into_iter().chain(question.advice).collect();
                }
                let steps = match story {
                    Some(key) => PlannedStory {
                        key,
                        status: Status::Backlog,
                        has_file: false,
                        depends_on: Vec::new(),
                    }
                    .steps(&policy),
                    None => job.steps.iter().copied().collect(),
                };
                job.try_again(steps);
                job.earlier_findings.clear();
                (job.specified, job.rejected, job.rechecks) = (None, None, 0);
                (job.retries_count_from, job.note) = (job.retry, note);
            }
            (Choice::Skip, Some(_)) => self.close_story(Ending::Skipped),
            (Choice::AbortEpic, Some(_)) => {
                let ending = if job.taken_over { Ending::TakenOver } else { Ending::Skipped };
                self.close_story(ending);
                self.abort_epic();
            }
            (Choice::Skip | Choice::AbortEpic, None) => {
                job.failure = None;
                job.findings.clear();
                job.cancel_tasks();
                job.retry += 1;
                job.steps.pop_front();
            }
        }
    }

    fn abort_epic(&mut self) {
        let stories = self.planned_epic().into_iter().flat_map(|epic| {
            (epic.stories.iter().filter(|story| !self.is_closed(&story.key))).map(|story| {
                ClosedStory {
                    epic: epic.id.clone(),
                    key: story.key.clone(),
                    ending: Ending::Skipped,
                    retries: 0,
                    findings: Vec::new(),
                    untouched: true,
                }
            })
        });
        let left: Vec<_> = stories.collect();
        self.closed_stories.extend(left);
        self.epic.iter_mut().for_each(|epic| epic.aborted = true);
    }

    fn close_story(&mut self, ending: Ending) {
        let Some(job) = self.job.take_if(|job| job.story.is_some()) else {
            return;
        };
        let (story, retries) = (job.story.clone().unwrap_or_default(), job.retries());
        let findings = job.failure.map_or(job.findings, |(_, question)| question.findings);
        let set = |status: Status| Effect::SetStatus { story: story.clone(), status };
        match ending {
            Ending::Approved if job.is_committed => {}
            // A version 1 journal has no commit task, and numbers these two among its effects.
            Ending::Approved => {
                self.effects.push_back(set(Status::Done));
                self.commit(&format!("feat: complete story {story}"), &[], true);
            }
            Ending::Failed | Ending::Skipped => {
                self.effects.push_back(if ending == Ending::Skipped {
                    Effect::Skip { story: story.clone() }
                } else {
                    set(Status::Blocked)
                });
                self.commit(
                    &format!("{WIP}: keep the work on blocked story {story}"),
                    &findings,
                    true,
                );
            }
            Ending::TakenOver => {
                self.commit(&format!("{WIP}: keep the work on story {story}"), &[], true)
            }
        }
        self.closed_stories.push(ClosedStory {
            untouched: job.found_blocked,
            epic: self.active_epic().unwrap_or_default().to_owned(),
            key: story,
            ending,
            retries,
            findings,
        });
    }

    fn close_epic(&mut self) {
        let facts = self.facts();
        let (Some(epic), Some(job)) = (self.epic.take(), self.job.take()) else {
            return;
        };
        // Where nobody could hold the retrospective, the run's own record stands in for it.
        if epic.lessons.is_none() && job.retry > 0 {
            self.effects.push_back(Effect::Write(Writing::Document {
                epic: epic.id.clone(),
                document: Document::Retrospective,
                text: format!("{facts}\n\nThe retrospective itself could not be held."),
            }));
        }
        self.effects.push_back(Effect::CloseEpic {
            epic: epic.id.clone(),
            retrospective: epic.lessons.is_some(),
        });
        self.commit(&format!("docs: close epic {}", epic.id), &[], false);
        self.closed_epics.push(epic.id);
    }

    fn commit(&mut self, subject: &str, findings: &[String], work: bool) {
        if self.policy().commit {
            self.effects.push_back(Effect::Commit {
                message: inert::commit_message(subject, findings),
                work,
            });
        }
    }

    pub(super) fn will_commit(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Commit { .. }))
            || self.job.as_ref().is_some_and(|job| job.steps.front() == Some(&Kind::Commit))
    }
}
