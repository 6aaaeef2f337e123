//! The four story parties, at their places in a run.

use super::RunUpdate;
use super::task_runner::{Halt, TaskRunner};
use crate::backend::Progress;
use crate::epic::parties::hold::{self, Team};
use crate::epic::parties::{Counts, FailedIn, Finding, StoryKind};
use crate::epic::supervisor::{Kind, Outcome, Remark, Tally, Writing};
use crate::session::Update;

impl TaskRunner<'_> {
    pub async fn hold_party(&mut self) -> Result<Outcome, Halt> {
        let kind = match self.held.key.kind {
            Kind::Kickoff => StoryKind::Kickoff,
            Kind::Diagnose => StoryKind::Diagnose,
            Kind::RetroParty => StoryKind::Retro,
            _ => StoryKind::Review,
        };
        let (setup, updates, file) = (self.setup, self.updates, self.file());
        let mut report = |update| match update {
            Update::Round { title, .. } => updates.progress(Progress::Status(title)),
            Update::Calling { speaker } => updates.send(RunUpdate::Speaker(speaker)),
            Update::Progress(progress) => updates.progress(progress),
            Update::Words { text, .. } | Update::Said { text, .. } => {
                updates.send(RunUpdate::Words(text))
            }
            Update::Notice(words) | Update::Note(words) | Update::Failed(words) => {
                updates.warn(words)
            }
            _ => {}
        };
        let cast = setup.casts.iter().find(|(of, _)| *of == kind).map_or(&[][..], |(_, cast)| cast);
        let mut team = Team {
            workspace: &setup.workspace,
            backend: &setup.party_backend,
            cast,
            report: &mut report,
        };
        let held = match kind {
            StoryKind::Kickoff => team.kickoff(&setup.layout, &file).await?,
            StoryKind::Review => {
                team.review(
                    &hold::subject(&setup.workspace.project, &file)?,
                    &self.reviewable()?,
                    &self.job.earlier_findings,
                )
                .await?
            }
            StoryKind::Diagnose => {
                let failed_in = if matches!(self.job.failure, Some((Kind::CodeReview, _))) {
                    FailedIn::Review
                } else {
                    FailedIn::Dev
                };
                let message: String =
                    self.job.failure.iter().map(|(_, question)| question.to_string()).collect();
                team.diagnose(&setup.layout, &file, failed_in, &message).await?
            }
            StoryKind::Retro => {
                let Tally { completed, failed, .. } =
                    self.supervisor.tally(Some(&self.held.key.epic));
                team.retro(&setup.layout, &self.held.key.epic, Counts { completed, failed }).await?
            }
        };
        self.usage += held.usage;
        // A party that was not held whole leaves no record: it is held again, or done without.
        if let Some(failure) = held.failure {
            return Err(failure.into());
        }
        self.writings.extend(held.records.into_iter().map(Writing::Record));
        self.to_mend.clone_from(&held.findings);
        updates.send(RunUpdate::Remark(Remark::Signal(held.signal)));
        Ok(match kind {
            StoryKind::Review if !held.passed && held.findings.is_empty() => {
                Outcome::Rework(vec![held.brief])
            }
            StoryKind::Review if !held.passed => {
                Outcome::Rework(held.findings.iter().map(Finding::to_string).collect())
            }
            _ => Outcome::Done(held.brief),
        })
    }
}
