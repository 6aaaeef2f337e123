//! Holding a story party for a command or for the supervisor: its settings, what it reads, and
//! where its records go.
//!
//! Holding a party writes nothing in the project. Its records are written in a second step that can
//! be repeated, so a crash between the two never doubles one.

use std::path::{Path, PathBuf};

use super::client::Client;
use super::story_party::StoryParty;
use super::{
    Change, Counts, FailedIn, Finding, Outcome, Record, Stamp, StoryKind, Subject, retro_files,
};
use crate::backend::Spec;
use crate::call::{Failure, Story};
use crate::config::settings::KickoffOutput;
use crate::config::{Settings, Workspace};
use crate::epic::git::Diff;
use crate::epic::layout::{self, Layout};
use crate::error::{Error, Result};
use crate::party::Plan;
use crate::roster::Guest;
use crate::session::{Session, Update};
use crate::store::Project;
use crate::text;

pub use super::retro_files::document;

/// Where `log_discussions` puts its transcripts.
pub const LOGS: &str = ".gaia/party-logs";

/// Who holds story parties, and who is told how they go.
pub struct Team<'a> {
    pub workspace: &'a Workspace,
    /// For all who have no back end of their own.
    pub backend: &'a Spec,
    pub cast: &'a [Guest],
    pub report: &'a mut dyn FnMut(Update),
}

/// The guests that `--party-agents` names, else those of the settings, else the default cast.
pub fn cast(workspace: &Workspace, kind: StoryKind, party_agents: &[String]) -> Result<Vec<Guest>> {
    let settings = &workspace.settings.party;
    let names = match kind {
        _ if !party_agents.is_empty() => party_agents,
        StoryKind::Kickoff => &settings.kickoff.agents,
        StoryKind::Review => &settings.review.agents,
        StoryKind::Diagnose => &settings.failure_analysis.agents,
        StoryKind::Retro => &settings.retrospective.agents,
    };
    super::cast(&workspace.roster()?, kind, names, settings.settings.max_agents)
}

impl Team<'_> {
    fn with_architecture(&self, layout: &Layout, story: &Path) -> Result<Subject> {
        Ok(Subject {
            architecture: layout.architecture_text()?,
            ..subject(&self.workspace.project, story)?
        })
    }

    pub async fn kickoff(&mut self, layout: &Layout, story: &Path) -> Result<Outcome> {
        let (subject, output) =
            (self.with_architecture(layout, story)?, self.workspace.settings.party.kickoff.output);
        let separate = (output == KickoffOutput::Separate)
            .then(|| self.workspace.project.relative(&kickoff_file(story)));
        self.hold(
            StoryKind::Kickoff,
            about(&subject),
            &format!("{}{}", subject.text, subject.architecture),
            async |party| {
                let mut outcome = super::kickoff(party, &subject, separate.as_deref()).await?;
                if output == KickoffOutput::None {
                    // With no file to read it in, the record is the brief.
                    outcome.brief =
                        outcome.records.drain(..).map(|record| record.shown().to_owned()).collect();
                }
                Ok(outcome)
            },
        )
        .await
    }

    /// `earlier` is what earlier reviews of this change asked the developer to fix.
    pub async fn review(
        &mut self,
        subject: &Subject,
        diff: &Diff,
        earlier: &[Finding],
    ) -> Result<Outcome> {
        let change = Change {
            diff: &diff.text,
            notes: &diff.notes,
            found: &diff.leaks.iter().map(Finding::of_leak).collect::<Vec<_>>(),
            earlier,
            consensus_required: self.workspace.settings.party.review.consensus_required,
        };
        let material = format!("{}{change:?}", subject.text);
        self.hold(StoryKind::Review, about(subject), &material, async |party| {
            super::review(party, subject, change).await
        })
        .await
    }

    pub async fn diagnose(
        &mut self,
        layout: &Layout,
        story: &Path,
        failed_in: FailedIn,
        message: &str,
    ) -> Result<Outcome> {
        let subject = self.with_architecture(layout, story)?;
        // The record quotes the message, and goes into a file that is committed.
        let message = &self.workspace.project.secrets().mask(message);
        let material = format!("{}{}{failed_in:?}{message}", subject.text, subject.architecture);
        self.hold(StoryKind::Diagnose, about(&subject), &material, async |party| {
            super::diagnose(party, &subject, failed_in, message).await
        })
        .await
    }

    pub async fn retro(&mut self, layout: &Layout, epic: &str, counts: Counts) -> Result<Outcome> {
        let epic = retro_files::gather(self.workspace, layout, epic, counts)?;
        let about = Story { key: format!("epic-{}", epic.id), file: epic.retro_file.clone() };
        self.hold(StoryKind::Retro, about, &format!("{epic:?}"), async |party| {
            super::retro(party, &epic).await
        })
        .await
    }

    /// An interrupted party goes on where it stopped, if its `material` is the same.
    async fn hold(
        &mut self,
        kind: StoryKind,
        about: Story,
        material: &str,
        course: impl AsyncFnOnce(StoryParty<'_, Client<'_>>) -> Result<Outcome, Failure>,
    ) -> Result<Outcome> {
        let (settings, stamp) = (&self.workspace.settings, stamp(&self.workspace.settings));
        let log = format!(
            "{LOGS}/{}-{}-{}-{}.md",
            stamp.date,
            text::slug(&about.key),
            kind.name(),
            stamp.id
        );
        let plan = Plan {
            topic: format!("{} of {}", kind.title(), about.key),
            guests: self.cast.to_vec(),
            language: settings.language.clone().or(self.workspace.roster()?.language),
            read_project: settings.read_project,
            agenda: kind.agenda(),
            story: Some(about),
            timeout: match kind {
                StoryKind::Kickoff => Some(settings.party.kickoff.timeout),
                StoryKind::Review => Some(settings.party.review.timeout),
                StoryKind::Diagnose | StoryKind::Retro => None,
            },
            ..Plan::default()
        };
        let session = Session::for_story(
            self.workspace.clone(),
            plan.clone(),
            self.backend.clone(),
            material,
        )?;
        let mut client = Client { session: session.clone(), report: &mut *self.report, asked: 0 };
        let held = async {
            let capabilities = client.capabilities().await?;
            if capabilities.small && kind == StoryKind::Review {
                (client.report)(Update::Notice("A small model's review is no check of your code. Choose a stronger one with --backend.".to_owned()));
            }
            course(StoryParty::new(&mut client, &plan, capabilities, &stamp)).await
        };
        let mut outcome = held.await.unwrap_or_else(Outcome::from);
        session.close(None).await;
        let party = session.party();
        outcome.usage = party.total_spent();
        if settings.party.settings.log_discussions && !party.turns().is_empty() {
            let mut transcript = party.transcript();
            transcript.date.clone_from(&stamp.date);
            transcript.summary =
                format!("{}\n\n{}", outcome.signal, outcome.brief).trim().to_owned();
            outcome.records.push(Record::closed(&log, &transcript.to_markdown(), &stamp));
        }
        Ok(outcome)
    }
}

/// What a new record is marked with.
pub fn stamp(settings: &Settings) -> Stamp {
    Stamp {
        date: chrono::Local::now().date_naive().to_string(),
        id: format!("{:08x}", fastrand::u32(..)),
        format: settings.party.settings.output_format,
    }
}

/// Writing the same record again changes nothing.
pub fn write(project: &Project, record: &Record) -> Result<()> {
    layout::edit_story(project, &project.root.join(&record.file), |before| record.added_to(before))
}

pub fn handoff_file(workspace: &Workspace, epic: &str) -> PathBuf {
    document(workspace, &workspace.settings.party.retrospective.handoff_output, epic, "handoff")
}

/// Where the kickoff of this story goes with `output: separate`.
pub fn kickoff_file(story: &Path) -> PathBuf {
    story.with_file_name(format!("{}-kickoff.md", layout::story_name(story)))
}

pub fn subject(project: &Project, story: &Path) -> Result<Subject> {
    let (text, file) = (layout::read_story(project, story)?, project.relative(story));
    if text.trim().is_empty() {
        return Err(Error::new(format!("The story {file} is empty")).hint("Write the story first."));
    }
    Ok(Subject {
        key: text::one_line(&layout::story_name(story)),
        file,
        text,
        ..Subject::default()
    })
}

fn about(subject: &Subject) -> Story {
    Story { key: subject.key.clone(), file: subject.file.clone() }
}
