//! What a task's outcome means for its story: the next task, a retry, a pause or a failure.

use super::event::Cause;
use super::task::{State, Task};
use super::{
    Effect, Finish, Job, Kind, MINUTE, Millis, Outcome, Policy, Question, SECOND, Setback,
    Supervisor, Writing, plan,
};
use crate::epic::Status;
use crate::text::count;

/// A worker that crashes or gives no result this often in one task counts as blocked.
const FAULTS: u32 = 5;
/// Files that change after their tests this often running will not stop by themselves.
const RECHECKS: u32 = 3;
const LONGEST_PAUSE: Millis = 5 * MINUTE;

impl Supervisor {
    pub(super) fn finish(&mut self, time: Millis, ticket: u32, finish: &Finish) {
        let policy = *self.policy();
        let Some(job) = &mut self.job else { return };
        let used = job.retries_used();
        let held = |task: &&mut Task| matches!(task.state, State::Running { ticket: own, .. } if own == ticket);
        let Some(task) = job.tasks.iter_mut().find(held) else {
            return;
        };
        let (kind, subject) = (task.key.kind, task.key.subject());
        self.spent += finish.usage;
        self.effects.extend(finish.writings.iter().cloned().map(Effect::Write));
        job.earlier_findings.retain(|earlier| !finish.to_mend.contains(earlier));
        job.earlier_findings.extend_from_slice(&finish.to_mend);
        for writing in &finish.writings {
            if let Writing::Record(record) = writing
                && !self.records.contains(&record.file)
            {
                self.records.push(record.file.clone());
            }
        }
        task.state = State::Complete;
        match &finish.outcome {
            Outcome::Duplicate => {
                task.state = State::Cancelled;
                return;
            }
            Outcome::Done(brief) => {
                job.steps.pop_front();
                job.is_committed |= kind == Kind::Commit;
                job.open_reviews.clone_from(&finish.open_reviews);
                if kind == Kind::Check {
                    (job.checked, job.rejected) = (finish.checked.clone(), None);
                }
                match (kind, &mut job.failure, &mut self.epic) {
                    (Kind::CreateStory, ..) => self.effects.push_back(Effect::SetStatus {
                        story: subject,
                        status: Status::ReadyForDev,
                    }),
                    (Kind::Diagnose, Some((_, question)), _) => {
                        question.advice = Some(brief.clone())
                    }
                    (Kind::RetroParty | Kind::Retrospective, _, Some(epic)) => {
                        epic.lessons = Some(brief.clone())
                    }
                    _ => {}
                }
            }
            _ if kind.is_advisory() => {
                job.steps.pop_front();
                // The next epic may not start without a retrospective.
                job.steps.extend((kind == Kind::RetroParty).then_some(Kind::Retrospective));
            }
            Outcome::Setback(setback, cause) => {
                task.setbacks += 1;
                task.faults += u32::from(*setback == Setback::Fault);
                task.last_setback = Some((*setback, cause.clone()));
                task.last_try = Some(match setback {
                    Setback::Timeout => format!("It timed out. {cause}"),
                    Setback::Outage | Setback::Missing => format!("The back end failed. {cause}"),
                    Setback::Fault => cause.clone(),
                });
                let pause = (SECOND << (task.setbacks - 1).min(16))
                    .min(LONGEST_PAUSE)
                    .min(policy.patrol_interval);
                task.state = State::Ready {
                    from: if *setback == Setback::Timeout { time } else { time + pause },
                };
                if task.faults >= FAULTS {
                    let headline = format!("{} gave no result in {FAULTS} tries.", task.key);
                    job.fail(
                        kind,
                        Question::new(Cause::Blocked, subject, headline, vec![cause.clone()]),
                        &policy,
                    );
                    job.is_unjudged = kind == Kind::CodeReview;
                }
                return;
            }
            Outcome::Changed(_) if job.rechecks < RECHECKS => {
                job.try_again(checks(&policy));
                job.rechecks += 1;
                job.excused += 1;
                job.retries_count_from += 1;
            }
            Outcome::Changed(files) => {
                let headline = format!(
                    "These files keep changing after the tests of {subject}, so it cannot be committed as reviewed."
                );
                job.fail(
                    kind,
                    Question::new(Cause::Blocked, subject, headline, files.clone()),
                    &policy,
                );
            }
            Outcome::Rework(findings) if used < policy.max_retries => {
                job.findings.clone_from(findings);
                job.rechecks = 0;
                if kind != Kind::Check {
                    job.rejected = job.checked.take();
                }
                job.try_again(plan::due([
                    (Kind::DevStory, true),
                    (Kind::Check, true),
                    (Kind::CodeReview, policy.review),
                ]));
            }
            Outcome::Rework(findings) => {
                let retries = count(used as usize, "retry");
                let headline = format!("{subject} still needs rework after {retries}.");
                job.fail(
                    kind,
                    Question::new(Cause::RetryLimit, subject, headline, findings.clone()),
                    &policy,
                );
            }
            Outcome::Blocked(reason) => {
                let headline = format!("{} {subject} is blocked.", kind.name());
                let findings: Vec<String> =
                    [reason].into_iter().chain(&job.findings).cloned().collect();
                job.fail(kind, Question::new(Cause::Blocked, subject, headline, findings), &policy);
            }
        }
        self.progressed = time;
    }
}

fn checks(policy: &Policy) -> Vec<Kind> {
    plan::due([(Kind::Check, true), (Kind::CodeReview, policy.review)])
}

impl Job {
    pub(super) fn cancel_tasks(&mut self) {
        let live = self.tasks.iter_mut().filter(|task| task.is_live());
        live.for_each(|task| task.state = State::Cancelled);
    }

    pub(super) fn try_again(&mut self, steps: Vec<Kind>) {
        self.cancel_tasks();
        self.retry += 1;
        self.steps = steps.into();
    }

    /// Carries out the answer `retry`, which also gives the story its retries back.
    pub(super) fn take_up_again(&mut self, time: Millis, policy: &Policy) {
        if self.failure.take().is_some() {
            let mut steps = std::mem::take(&mut self.after_retry);
            steps.retain(|kind| *kind != Kind::CodeReview || policy.review);
            self.try_again(steps);
            self.excused += 1;
            (self.retries_count_from, self.rechecks, self.rejected) = (self.retry, 0, None);
        }
        for task in self.tasks.iter_mut().filter(|task| matches!(task.state, State::Ready { .. })) {
            (task.state, task.setbacks, task.last_setback) = (State::Ready { from: time }, 0, None);
        }
    }

    fn fail(&mut self, kind: Kind, question: Question, policy: &Policy) {
        self.cancel_tasks();
        self.failure = Some((kind, question));
        self.is_unjudged = false;
        // Someone may mend the code meanwhile, so a review is tried again from its tests.
        self.after_retry = if matches!(kind, Kind::CodeReview | Kind::Commit) {
            checks(policy)
        } else {
            self.steps.iter().copied().collect()
        };
        // The failure party reads the story, which `create-story` has not written.
        if policy.parties.failure && self.story.is_some() && kind != Kind::CreateStory {
            self.steps = [Kind::Diagnose].into();
        }
    }
}
