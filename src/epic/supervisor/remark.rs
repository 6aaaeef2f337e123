//! What the people watching a run are told of each event.

use super::{Effect, Ending, Event, Finish, Kind, Outcome, Report, Setback, Supervisor};
use crate::text::{self, count, one_line};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remark {
    /// A task starts: its name, and who has it.
    Task {
        title: String,
        worker: String,
    },
    Report(Report),
    /// A party's last line, which scripts look for.
    Signal(String),
    Warning(String),
    /// Only for those who asked to see everything.
    Detail(String),
}

impl Supervisor {
    /// Asked before `event` is applied.
    pub fn remarks(&self, event: &Event) -> Vec<Remark> {
        let remark = match event {
            Event::Reported { report, .. } => Some(Remark::Report(report.clone())),
            Event::Patrolled { repairs, .. } => {
                return repairs
                    .iter()
                    .map(|repair| Remark::Warning(format!("Patrol: {repair}.")))
                    .collect();
            }
            Event::Assigned { task, .. } => {
                self.tasks().iter().find(|other| other.id == *task).map(|task| Remark::Task {
                    title: task.key.to_string(),
                    worker: task.key.kind.role(self.policy()).to_string(),
                })
            }
            Event::Finished { key, finish, .. }
                if key.kind == Kind::Check && matches!(finish.outcome, Outcome::Done(_)) =>
            {
                Some(Remark::Detail("The check passed".to_owned()))
            }
            Event::Finished {
                key, finish: Finish { outcome: Outcome::Done(made), .. }, ..
            } if key.kind == Kind::Commit => {
                Some(Remark::Detail(format!("{}: done{made}", key.subject())))
            }
            Event::Observed(now) => {
                let new: Vec<_> = now
                    .secret_files
                    .iter()
                    .filter(|file| !self.observed.secret_files.contains(file))
                    .cloned()
                    .collect();
                (!new.is_empty()).then(|| {
                    Remark::Warning(format!(
                        "Kept out of every commit and review, as secrets: {}",
                        text::some_of(&new)
                    ))
                })
            }
            Event::Replanned { story, status: None, .. } => {
                Some(Remark::Warning(format!("{story} was taken out of the run on the board.")))
            }
            Event::Finished { key, finish, .. } => match &finish.outcome {
                Outcome::Changed(files) => Some(format!(
                    "Files changed after the tests, so {} is checked again: {}",
                    key.subject(),
                    text::some_of(files)
                )),
                Outcome::Setback(_, cause) if key.kind.is_advisory() => {
                    let instead = if key.kind == Kind::RetroParty {
                        "QA writes the retrospective"
                    } else {
                        "Work goes on"
                    };
                    Some(format!("{key} could not be held ({}). {instead}.", one_line(cause)))
                }
                Outcome::Setback(Setback::Missing, _) => None,
                Outcome::Setback(_, cause) => {
                    Some(format!("{key} gave no result ({}). No retry is used.", one_line(cause)))
                }
                Outcome::Duplicate => Some(format!("{key} is a duplicate, and was not run.")),
                Outcome::Done(_) | Outcome::Rework(_) | Outcome::Blocked(_) => None,
            }
            .map(Remark::Warning),
            Event::Heeded { .. } => (self
                .job
                .as_ref()
                .and_then(|job| job.answer.as_ref().zip(job.question.as_ref())))
            .map(|((choice, _), question)| {
                Remark::Warning(format!("As decided for {}: {}.", question.subject, choice.name()))
            }),
            Event::StoryClosed { story, ending: Ending::TakenOver } => Some(Remark::Warning(
                format!("{story} is no longer among the run's open work, so it is left as it is."),
            )),
            Event::Did { made, .. } => match (self.effects.front(), made) {
                (Some(Effect::SetStatus { story, status }), _) => {
                    Some(format!("{story}: {status}"))
                }
                (Some(Effect::Commit { message, .. }), Some(id)) => Some(format!(
                    "Committed {id:.7} {}",
                    message.lines().next().unwrap_or_default()
                )),
                _ => None,
            }
            .map(Remark::Detail),
            Event::EpicOpened { epic, .. } => {
                (self.start.plan.epics.iter().find(|planned| planned.id == *epic)).map(|planned| {
                    Remark::Detail(format!(
                        "Epic {epic} begins, with {}",
                        count(planned.stories.len(), "story")
                    ))
                })
            }
            _ => None,
        };
        remark.into_iter().collect()
    }
}
