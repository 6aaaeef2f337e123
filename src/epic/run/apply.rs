//! How each event changes the state, and which chores it leaves.

use super::patrol::Repair;
use super::plan::{self, PlannedEpic, PlannedStory};
use super::supervisor::{ActiveEpic, ClosedStory, Job};
use super::task::{State, Task};
use super::{
    Choice, Chore, Document, Ending, Event, Kind, Millis, Policy, Setback, Start, Supervisor,
    Writing,
};
use crate::epic::Status;
use crate::text;

const WIP: &str = "wip(gaia-party)";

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
                    });
                }
            }
            Event::Readied { task } => self.ready(*task),
            Event::Assigned { time, task, ticket } if *ticket > self.last_ticket => {
                self.last_ticket = *ticket;
                self.set_state(
                    *task,
                    State::Running {
                        ticket: *ticket,
                        since: *time,
                    },
                );
            }
            Event::Finished {
                time,
                ticket,
                finish,
                ..
            } => self.finish(*time, *ticket, finish),
            Event::Cancelled { task } => self.set_state(*task, State::Cancelled),
            Event::Did { chore, made } if *chore == self.chores_done => {
                self.chores_done += 1;
                match (self.chores.pop_front(), &mut self.job) {
                    (Some(Chore::FindBase { .. }), Some(job)) => job.base.clone_from(made),
                    (Some(Chore::Mark), Some(job)) => job.mark.clone_from(made),
                    _ => {}
                }
            }
            Event::Escalated { question } => {
                self.job
                    .iter_mut()
                    .for_each(|job| job.question = Some(question.clone()));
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
                    self.chores.push_front(Chore::Commit {
                        message: format!("{WIP}: keep changes that no task owns"),
                        needed: false,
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
        self.chores
            .retain(|chore| start.policy.commit || !matches!(chore, Chore::Commit { .. }));
        let Some(job) = &mut self.job else { return };
        let is_planned = |key: &String| start.plan.stories().any(|story| story.key == *key);
        job.taken_over |=
            job.question.is_some() && job.story.as_ref().is_some_and(|key| !is_planned(key));
        if job.answer.is_none() {
            job.question.take_if(|question| question.may_pass());
        }
        // Whoever worked on a task ended with the last process.
        for task in job
            .tasks
            .iter_mut()
            .filter(|task| task.is_live() && task.state != State::Blocked)
        {
            (task.state, task.setbacks) = (State::Ready { from: time }, 0);
            task.last_setback
                .take_if(|(setback, _)| *setback != Setback::Fault);
        }
    }

    pub(super) fn planned_epic(&self) -> Option<&PlannedEpic> {
        self.start
            .plan
            .epics
            .iter()
            .find(|epic| Some(epic.id.as_str()) == self.active_epic())
    }

    pub(super) fn planned_story(&self, key: &str) -> Option<&PlannedStory> {
        self.planned_epic()?
            .stories
            .iter()
            .find(|story| story.key == key)
    }

    fn begin_job(&mut self, story: Option<&str>) {
        let policy: Policy = *self.policy();
        let mut job: Job = Job::default();
        if let Some(story) = story.and_then(|key| self.planned_story(key)).cloned() {
            job.agenda = story.agenda(&policy).into();
            job.begun = story.is_begun();
            job.story = Some(story.key.clone());
            self.chores.push_back(Chore::FindBase {
                story: story.key,
                begun: job.begun,
            });
        } else if self.planned_epic().is_none_or(|epic| epic.closing)
            || self.tally(self.active_epic()) != Default::default()
        {
            let aborted: bool = self.epic.as_ref().is_some_and(|epic| epic.aborted);
            job.agenda =
                plan::due([(Kind::Uat, !aborted), (plan::retrospective(&policy), true)]).into();
        }
        self.job = Some(job);
    }

    fn set_state(&mut self, id: u32, state: State) {
        let tasks = self.job.iter_mut().flat_map(|job| &mut job.tasks);
        tasks
            .filter(|task| task.id == id)
            .for_each(|task| task.state = state);
    }

    /// A story's status says which task it has reached.
    fn ready(&mut self, id: u32) {
        let Some(task) = self
            .tasks()
            .iter()
            .find(|task| task.id == id && task.state == State::Blocked)
        else {
            return;
        };
        let (key, is_duplicate) = (task.key.clone(), self.is_duplicate(task));
        self.set_state(id, State::Ready { from: 0 });
        let (Some(story), Some(job), false) = (key.story, &mut self.job, is_duplicate) else {
            return;
        };
        let is_first: bool = job.tasks.first().is_some_and(|first| first.id == id);
        if is_first {
            self.chores.push_back(Chore::OpenEpic { epic: key.epic });
        }
        let status: Status = match key.kind {
            Kind::Kickoff if is_first && !job.begun => Status::ReadyForDev,
            Kind::DevStory => Status::InProgress,
            Kind::CodeReview => Status::Review,
            _ => return,
        };
        self.chores.push_back(Chore::SetStatus { story, status });
        match key.kind {
            // What was done before this run counts as this attempt's.
            Kind::DevStory if job.begun && key.retry == 0 => job.mark.clone_from(&job.base),
            Kind::DevStory => self.chores.push_back(Chore::Mark),
            _ => {}
        }
    }

    fn heed(&mut self, time: Millis) {
        let policy: Policy = *self.policy();
        let Some(job) = &mut self.job else { return };
        let (choice, note): (Choice, Option<String>) = match job.answer.take() {
            Some(answer) => answer,
            // `--on-failure continue`, for one of an epic's documents.
            None if job.failure.is_some() => (Choice::Skip, None),
            None => return,
        };
        job.question = None;
        self.progressed = time;
        match (choice, job.story.clone()) {
            (Choice::Stop, _) => {
                self.stopped = true;
                self.commit(format!("{WIP}: keep the work of a stopped run"), false);
            }
            (Choice::Rewrite, story) => {
                if let Some((_, question)) = job.failure.take() {
                    job.findings = question
                        .findings
                        .into_iter()
                        .chain(question.advice)
                        .collect();
                }
                let agenda: Vec<Kind> = match story {
                    Some(key) => PlannedStory {
                        key,
                        status: Status::Backlog,
                        has_file: false,
                    }
                    .agenda(&policy),
                    None => job.agenda.iter().copied().collect(),
                };
                job.try_again(agenda);
                job.mended.clear();
                (job.rewritten_at, job.note) = (job.retry, note);
            }
            (Choice::Skip, Some(_)) => self.close_story(Ending::Skipped),
            (Choice::AbortEpic, Some(_)) => {
                let ending: Ending = if job.taken_over {
                    Ending::TakenOver
                } else {
                    Ending::Skipped
                };
                self.close_story(ending);
                self.abort_epic();
            }
            (Choice::Skip | Choice::AbortEpic, None) => {
                job.failure = None;
                job.findings.clear();
                job.cancel_tasks();
                job.retry += 1;
                job.agenda.pop_front();
            }
        }
    }

    fn abort_epic(&mut self) {
        let stories = self.planned_epic().into_iter().flat_map(|epic| {
            (epic
                .stories
                .iter()
                .filter(|story| !self.is_closed(&story.key)))
            .map(|story| ClosedStory {
                epic: epic.id.clone(),
                key: story.key.clone(),
                ending: Ending::Skipped,
                retries: 0,
                findings: Vec::new(),
            })
        });
        let left: Vec<ClosedStory> = stories.collect();
        self.closed_stories.extend(left);
        self.epic.iter_mut().for_each(|epic| epic.aborted = true);
    }

    fn close_story(&mut self, ending: Ending) {
        let Some(Job {
            story: Some(story),
            retry,
            findings,
            failure,
            ..
        }) = self.job.take_if(|job| job.story.is_some())
        else {
            return;
        };
        let findings: Vec<String> = failure.map_or(findings, |(_, question)| question.findings);
        let set = |status: Status| Chore::SetStatus {
            story: story.clone(),
            status,
        };
        match ending {
            Ending::Approved => {
                self.chores.push_back(set(Status::Done));
                self.commit(format!("feat: complete story {story}"), true);
            }
            // Left uncommitted, this work would go into the next story's commit unreviewed.
            Ending::Failed | Ending::Skipped => {
                self.chores.push_back(set(Status::Blocked));
                let why: Vec<String> = findings
                    .iter()
                    .take(20)
                    .map(|finding| format!("- {}", text::shorten(finding, 1000)))
                    .collect();
                self.commit(
                    format!(
                        "{WIP}: keep the work on blocked story {story}\n\n{}",
                        why.join("\n")
                    ),
                    true,
                );
            }
            Ending::TakenOver => {
                self.commit(format!("{WIP}: keep the work on story {story}"), true)
            }
        }
        self.closed_stories.push(ClosedStory {
            epic: self.active_epic().unwrap_or_default().to_owned(),
            key: story,
            ending,
            retries: retry,
            findings,
        });
    }

    fn close_epic(&mut self) {
        let facts: String = self.facts();
        let (Some(epic), Some(job)) = (self.epic.take(), self.job.take()) else {
            return;
        };
        // Where nobody could hold the retrospective, the run's own record stands in for it.
        if epic.lessons.is_none() && job.retry > 0 {
            self.chores.push_back(Chore::Write(Writing::Document {
                epic: epic.id.clone(),
                document: Document::Retrospective,
                text: format!("{facts}\n\nThe retrospective itself could not be held."),
            }));
        }
        self.chores.push_back(Chore::CloseEpic {
            epic: epic.id.clone(),
            retrospective: epic.lessons.is_some(),
        });
        self.commit(format!("docs: close epic {}", epic.id), true);
        self.closed_epics.push(epic.id);
    }

    fn commit(&mut self, message: String, needed: bool) {
        if self.policy().commit {
            self.chores.push_back(Chore::Commit { message, needed });
        }
    }

    pub(super) fn will_commit(&self) -> bool {
        self.chores
            .iter()
            .any(|chore| matches!(chore, Chore::Commit { .. }))
    }
}
