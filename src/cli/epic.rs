//! `gaia-party epic`

use std::path::PathBuf;

use super::{Global, epic_run, epic_status, output};
use crate::epic::runner as epic;
use crate::epic::supervisor::{Choice, Step};
use crate::error::{Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The board, where it is not in a usual place
    #[arg(long, global = true, value_name = "FILE")]
    status_file: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show each epic's progress, and the next story
    Status(epic_status::Args),
    /// Take open epics from backlog to retrospective, or go on with an unfinished run
    Run(Box<epic_run::Args>),
    /// Answer the question that a run waits on
    Resolve {
        choice: Choice,
        /// With `rewrite`: what the new story should do differently
        #[arg(long)]
        note: Option<String>,
    },
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let status_file = args.status_file.as_deref();
    match &args.command {
        Command::Status(status) => epic_status::run(&global.project()?, status, status_file),
        Command::Run(run) => epic_run::run(global, run, status_file),
        Command::Resolve { choice, note } => {
            let checkout = global.project()?;
            let worktree = epic::OwnWorktree::meant(&checkout);
            let project = worktree.as_ref().map_or(checkout, |own| own.project.clone());
            let _lock = epic::Lock::take(&project)?;
            epic::recover(&project)?.iter().for_each(output::warn);
            let supervisor = epic::resolve(&project, *choice, note.clone())?;
            output::line(match supervisor.next() {
                Step::Over => "The run has ended. Its work is kept, committed or not.".to_owned(),
                _ => format!(
                    "Recorded: {}. The next `gaia-party epic run` carries it out.",
                    choice.name()
                ),
            })?;
            worktree.and_then(|own| own.tidy()).map_or(Ok(()), output::line)?;
            Ok(Exit::Done)
        }
    }
}
