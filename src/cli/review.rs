//! `gaia-party review`

use std::path::PathBuf;

use super::{Global, output, story};
use crate::epic::Status;
use crate::epic::git::Git;
use crate::epic::layout::Layout;
use crate::epic::parties::hold::{LOGS, kickoff_file, subject};
use crate::epic::parties::{Outcome, StoryKind};
use crate::epic::standalone_review::{self, Conclusion, Source};
use crate::epic::story::unticked_tasks;
use crate::epic::worker::Worker;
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
    for (name, flag) in
        [("epic.dev_backend", &args.dev_backend), ("epic.max_retries", &args.max_retries)]
    {
        flag.as_ref().map_or(Ok(()), |value| workspace.set(name, value))?;
    }
    let path = story::locate(&workspace, &args.story_file)?;
    let story = subject(&workspace.project, &path)?;
    let layout = Layout::find(&workspace.project, args.status_file.as_deref())?;
    if layout.board_file.is_some() {
        layout.board()?;
    }
    let own = [path.clone(), kickoff_file(&path), workspace.project.root.join(LOGS)];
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
    args.party.hold(global, workspace, StoryKind::Review, async |team| {
        let mut fixer =
            if args.fix { Some(standalone_review::fixer(team.workspace).await?) } else { None };
        let mut held = |outcome: &Outcome| {
            args.party.write(&source.project, outcome)?;
            outcome.failure.clone().map(story::not_held).iter().for_each(output::warn);
            outcome
                .findings
                .iter()
                .try_for_each(|finding| output::line(format_args!("  {finding}")))
        };
        let reviewed = standalone_review::review(
            team,
            &source,
            fixer.as_mut().map(|worker| worker as &mut dyn Worker),
            &mut held,
        )
        .await;
        if let Some(worker) = &mut fixer {
            worker.close().await;
        }
        let Conclusion { signal, status } = reviewed?;
        let open = unticked_tasks(&subject(&source.project, &path)?.text);
        if status == Some(Status::Done) && open > 0 {
            output::warn(format_args!(
                "The story keeps its status, as it has {}.",
                text::count(open, "unticked task")
            ));
        } else if let Some(status) = status {
            layout.set_status(&story.key, Some(&path), status)?;
        }
        output::line(signal)?;
        Ok(if status == Some(Status::Done) { Exit::Done } else { Exit::Failed })
    })
}
