//! The four story parties, at their places in a run.

use std::path::PathBuf;

use super::Update;
use super::shift::{Halt, Shift};
use crate::backend::Progress;
use crate::epic::parties::{self, Counts, Finding, Occasion, Phase};
use crate::epic::run::{Kind, Outcome, Remark, Tally, Writing};
use crate::roster::Guest;
use crate::runtime::git::Diff;
use crate::runtime::story::{self, Host};

impl Shift<'_> {
    pub async fn hold_party(&mut self) -> Result<Outcome, Halt> {
        let occasion: Occasion = match self.held.key.kind {
            Kind::Kickoff => Occasion::Kickoff,
            Kind::Diagnose => Occasion::Diagnose,
            Kind::RetroParty => Occasion::Retro,
            _ => Occasion::Review,
        };
        let (setup, updates, file): (_, _, PathBuf) = (self.setup, self.updates, self.file());
        let diff = if occasion == Occasion::Review {
            self.reviewable()?
        } else {
            Diff::default()
        };
        let cast: Vec<Guest> = setup
            .casts
            .iter()
            .filter(|(of, _)| *of == occasion)
            .flat_map(|(_, cast)| cast.clone())
            .collect();
        let mut report = |update: story::Update| match update {
            story::Update::Act(title) => updates.send(Update::Progress(Progress::Status(title))),
            story::Update::Speaking(speaker) => updates.send(Update::Speaker(speaker)),
            // The raw text comes again as `Words`, without what a guest should not have said.
            story::Update::Progress(Progress::Text(_)) => {}
            story::Update::Progress(progress) => updates.send(Update::Progress(progress)),
            story::Update::Words(words) | story::Update::Said(words) => {
                updates.send(Update::Words(words))
            }
            story::Update::Warning(words) => updates.warn(words),
        };
        let host: Host = Host {
            workspace: &setup.workspace,
            backends: self.backends,
            backend: &setup.host,
            cast: &cast,
            report: &mut report,
        };
        let held: parties::Outcome = match (occasion, &self.job.failure) {
            (Occasion::Kickoff, _) => story::kickoff(host, &file).await?,
            (Occasion::Review, _) => story::review(host, &file, &diff, &self.job.mended).await?,
            (Occasion::Diagnose, failure) => {
                let in_review: bool = matches!(failure, Some((Kind::CodeReview, _)));
                let message: String = failure
                    .iter()
                    .map(|(_, question)| question.to_string())
                    .collect();
                story::diagnose(
                    host,
                    &file,
                    if in_review { Phase::Review } else { Phase::Dev },
                    &message,
                )
                .await?
            }
            (Occasion::Retro, _) => {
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
        updates.send(Update::Remark(Remark::Signal(held.signal)));
        Ok(match occasion {
            Occasion::Review if !held.passed && held.findings.is_empty() => {
                Outcome::Rework(vec![held.brief])
            }
            Occasion::Review if !held.passed => {
                Outcome::Rework(held.findings.iter().map(Finding::to_string).collect())
            }
            _ => Outcome::Done(held.brief),
        })
    }
}
