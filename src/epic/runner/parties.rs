//! The four story parties, at their places in a run.

use std::path::PathBuf;

use super::RunUpdate;
use super::task_runner::{Halt, TaskRunner};
use crate::backend::Progress;
use crate::epic::git::Diff;
use crate::epic::parties::{self, Counts, FailedIn, Finding, StoryKind};
use crate::epic::story_session as story;
use crate::epic::story_session::Host;
use crate::epic::supervisor::{Kind, Outcome, Remark, Tally, Writing};
use crate::roster::Guest;

impl TaskRunner<'_> {
    pub async fn hold_party(&mut self) -> Result<Outcome, Halt> {
        let kind = match self.held.key.kind {
            Kind::Kickoff => StoryKind::Kickoff,
            Kind::Diagnose => StoryKind::Diagnose,
            Kind::RetroParty => StoryKind::Retro,
            _ => StoryKind::Review,
        };
        let (setup, updates, file) = (self.setup, self.updates, self.file());
        let diff = if kind == StoryKind::Review {
            self.reviewable()?
        } else {
            Diff::default()
        };
        let cast: Vec<Guest> = setup
            .casts
            .iter()
            .filter(|(of, _)| *of == kind)
            .flat_map(|(_, cast)| cast.clone())
            .collect();
        let mut report = |update: story::Update| match update {
            story::Update::Act(title) => updates.send(RunUpdate::Progress(Progress::Status(title))),
            story::Update::Speaking(speaker) => updates.send(RunUpdate::Speaker(speaker)),
            // The raw text comes again as `Words`, without what a guest should not have said.
            story::Update::Progress(Progress::Text(_)) => {}
            story::Update::Progress(progress) => updates.send(RunUpdate::Progress(progress)),
            story::Update::Words(words) | story::Update::Said(words) => {
                updates.send(RunUpdate::Words(words))
            }
            story::Update::Warning(words) => updates.warn(words),
        };
        let host = Host {
            workspace: &setup.workspace,
            backends: self.backends,
            backend: &setup.host,
            cast: &cast,
            report: &mut report,
        };
        let held = match (kind, &self.job.failure) {
            (StoryKind::Kickoff, _) => story::kickoff(host, &file).await?,
            (StoryKind::Review, _) => story::review(host, &file, &diff, &self.job.mended).await?,
            (StoryKind::Diagnose, failure) => {
                let in_review = matches!(failure, Some((Kind::CodeReview, _)));
                let message: String = failure
                    .iter()
                    .map(|(_, question)| question.to_string())
                    .collect();
                story::diagnose(
                    host,
                    &file,
                    if in_review {
                        FailedIn::Review
                    } else {
                        FailedIn::Dev
                    },
                    &message,
                )
                .await?
            }
            (StoryKind::Retro, _) => {
                let Tally {
                    completed, failed, ..
                } = self.supervisor.tally(Some(&self.held.key.epic));
                story::retro(
                    host,
                    &setup.layout,
                    &self.held.key.epic,
                    Counts { completed, failed },
                )
                .await?
            }
        };
        self.usage += held.usage;
        // A party that was not held whole leaves no record: it is held again, or done without.
        if let Some(failure) = held.failure {
            return Err(failure.into());
        }
        self.writings
            .extend(held.records.into_iter().map(Writing::Record));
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
