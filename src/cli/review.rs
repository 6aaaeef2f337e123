//! `gaia-party review`

use std::path::{Path, PathBuf};

use super::story::{self, Venue};
use super::{Global, output};
use crate::config::Workspace;
use crate::epic::Status;
use crate::epic::git::Git;
use crate::epic::layout::Layout;
use crate::epic::parties::{Finding, Outcome, StoryKind, Subject, review_failed};
use crate::epic::story::unticked_tasks;
use crate::epic::story_session::{self, Fixer, LOGS, Source, Unmended, kickoff_file, subject};
use crate::error::{Exit, Result};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The story's file, or its id
    story_file: PathBuf,
    /// Review all that has changed since the branch left this revision, instead of what is staged
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Let the dev back end mend what must be fixed, and review again
    #[arg(long)]
    fix: bool,
    /// Who mends: an agent program or cmd:COMMAND [default: --backend]
    #[arg(long, value_name = "BACKEND", requires = "fix")]
    dev_backend: Option<String>,
    /// How many times to mend and review again [default: 3]
    #[arg(long, value_name = "N", requires = "fix")]
    max_retries: Option<String>,
    /// The board, where it is not found
    #[arg(long, value_name = "FILE")]
    status_file: Option<PathBuf>,
    #[command(flatten)]
    party: story::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    for (name, flag) in [
        ("epic.dev_backend", &args.dev_backend),
        ("epic.max_retries", &args.max_retries),
    ] {
        flag.as_ref()
            .map_or(Ok(()), |value| workspace.set(name, value))?;
    }
    let path = story::locate(&workspace, &args.story_file)?;
    let story = subject(&workspace.project, &path)?;
    let layout = Layout::find(&workspace.project, args.status_file.as_deref())?;
    if layout.board_file.is_some() {
        layout.board()?;
    }
    let own = [
        path.clone(),
        kickoff_file(&path),
        workspace.project.root.join(LOGS),
    ];
    let source = Source {
        git: Git::open(&workspace.project.root)?,
        base: args.base.clone(),
        project: workspace.project.clone(),
        story: path.clone(),
        leave_out: own.into_iter().chain(layout.board_file.clone()).collect(),
    };
    if source.diff()?.is_none() {
        output::line("Nothing to review: only records, ticks and statuses are staged.")?;
        return Ok(Exit::Done);
    }
    args.party
        .hold(global, workspace, StoryKind::Review, async |venue| {
            let (signal, status) = decide(venue, args.fix, &path, &story, &source).await?;
            let open = unticked_tasks(&subject(&venue.workspace.project, &path)?.text);
            if status == Some(Status::Done) && open > 0 {
                output::warn(format_args!(
                    "The story keeps its status, as it has {}.",
                    text::count(open, "unticked task")
                ));
            } else if let Some(status) = status {
                layout.set_status(&story.key, Some(&path), status)?;
            }
            output::line(signal)?;
            Ok(if status == Some(Status::Done) {
                Exit::Done
            } else {
                Exit::Failed
            })
        })
}

/// The signal, and the story's new status unless no review was held.
async fn decide(
    venue: &mut Venue,
    fix: bool,
    path: &Path,
    story: &Subject,
    source: &Source,
) -> Result<(String, Option<Status>)> {
    let workspace = venue.workspace.clone();
    let fixer = if fix {
        Some(Fixer::new(&workspace, &mut venue.backends).await?)
    } else {
        None
    };
    let mut fixed = Vec::new();
    let mut retries: u32 = 0;
    loop {
        let outcome = story_session::review(
            venue.host(),
            path,
            &source.diff()?.unwrap_or_default(),
            &fixed,
        )
        .await?;
        venue.write(&outcome)?;
        if let Some(failure) = outcome.failure.filter(|_| outcome.signal.is_empty()) {
            output::warn(story::not_held(failure));
            return Ok((review_failed(&story.key, &outcome.brief), None));
        }
        for finding in &outcome.findings {
            output::line(format_args!("  {finding}"))?;
        }
        let may_fix = !outcome.findings.is_empty() && retries < workspace.settings.epic.max_retries;
        let Some(fixer) = fixer.as_ref().filter(|_| may_fix) else {
            return Ok((
                outcome.signal,
                Some(if outcome.passed {
                    Status::Done
                } else {
                    Status::Blocked
                }),
            ));
        };
        if let Err(unmended) = fixer
            .mend(
                &mut venue.backends,
                story,
                &outcome.findings,
                source,
                &mut venue.watch,
            )
            .await
        {
            let (error, status) = match unmended {
                Unmended::Outage(error) => (error, None),
                Unmended::Refused(error) => (error, Some(Status::Blocked)),
            };
            output::warn(&error);
            return Ok((
                review_failed(&story.key, &format!("{}; {}", outcome.brief, error.message)),
                status,
            ));
        }
        fixed.retain(|earlier| !outcome.findings.contains(earlier));
        fixed.extend(outcome.findings);
        retries += 1;
    }
}
