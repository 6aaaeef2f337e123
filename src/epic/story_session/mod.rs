//! The story parties, held for a command or for the supervisor: their settings, what they read,
//! and where their records go.
//!
//! Holding a party writes nothing, and can be dropped at any moment. Its records are written in a
//! second step that can be repeated, so a crash between the two never doubles one.

mod epic;
mod fix;
mod stage;

use std::path::{Path, PathBuf};

use super::layout::{self, Layout};
use crate::backend::{Backends, Spec};
use crate::call::Story;
use crate::config::Workspace;
use crate::config::settings::{KickoffOutput, StoryParties};
use crate::epic::git::Diff;
use crate::epic::parties::{
    self, Change, Counts, Epic, FailedIn, Finding, Outcome, Record, StoryKind, Subject,
};
use crate::error::{Error, Result};
use crate::roster::Guest;
use crate::store::Project;

pub use epic::document;
pub use fix::{Fixer, Source, Unmended};
pub use stage::{Update, stamp};

/// Where `log_discussions` puts its transcripts.
pub const LOGS: &str = ".gaia/party-logs";

/// Where a story party is held, and with whom.
pub struct Host<'a> {
    pub workspace: &'a Workspace,
    pub backends: &'a mut Backends,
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
    parties::cast(
        &workspace.roster()?,
        kind,
        names,
        settings.settings.max_agents,
    )
}

pub async fn kickoff(host: Host<'_>, story: &Path) -> Result<Outcome> {
    let subject = subject(&host.workspace.project, story)?;
    let output = host.workspace.settings.party.kickoff.output;
    let separate = (output == KickoffOutput::Separate)
        .then(|| host.workspace.project.relative(&kickoff_file(story)));
    stage::hold(host, StoryKind::Kickoff, about(&subject), async |floor| {
        let mut outcome = parties::kickoff(floor, &subject, separate.as_deref()).await?;
        if output == KickoffOutput::None {
            // With no file to read it in, the record is the brief.
            outcome.brief = outcome
                .records
                .drain(..)
                .map(|record| record.shown().to_owned())
                .collect();
        }
        Ok(outcome)
    })
    .await
}

/// `earlier` is what earlier reviews of this change asked the developer to fix.
pub async fn review(
    host: Host<'_>,
    story: &Path,
    diff: &Diff,
    earlier: &[Finding],
) -> Result<Outcome> {
    let subject = subject(&host.workspace.project, story)?;
    let change = Change {
        diff: &diff.text,
        notes: &diff.notes,
        found: &diff.leaks.iter().map(Finding::of_leak).collect::<Vec<_>>(),
        earlier,
        consensus_required: host.workspace.settings.party.review.consensus_required,
    };
    stage::hold(host, StoryKind::Review, about(&subject), async |floor| {
        parties::review(floor, &subject, change).await
    })
    .await
}

pub async fn diagnose(
    host: Host<'_>,
    story: &Path,
    phase: FailedIn,
    message: &str,
) -> Result<Outcome> {
    let subject = subject(&host.workspace.project, story)?;
    stage::hold(host, StoryKind::Diagnose, about(&subject), async |floor| {
        parties::diagnose(floor, &subject, phase, message).await
    })
    .await
}

pub async fn retro(host: Host<'_>, layout: &Layout, epic: &str, counts: Counts) -> Result<Outcome> {
    let epic = epic::gather(host.workspace, layout, epic, counts)?;
    let about = Story {
        key: format!("epic-{}", epic.id),
        file: epic.retro_file.clone(),
    };
    stage::hold(host, StoryKind::Retro, about, async |floor| {
        parties::retro(floor, &epic).await
    })
    .await
}

/// Writing the same record again changes nothing.
pub fn write(project: &Project, record: &Record) -> Result<()> {
    layout::edit_story(project, &project.root.join(&record.file), |before| {
        record.added_to(before)
    })
}

pub fn handoff_file(workspace: &Workspace, epic: &str) -> PathBuf {
    document(
        workspace,
        &workspace.settings.party.retrospective.handoff_output,
        epic,
        "handoff",
    )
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
        key: crate::text::one_line(&layout::story_name(story)),
        file,
        text,
    })
}

fn about(subject: &Subject) -> Story {
    Story {
        key: subject.key.clone(),
        file: subject.file.clone(),
    }
}
