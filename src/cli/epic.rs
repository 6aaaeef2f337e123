//! `gaia-party epic`

use std::path::PathBuf;

use super::{Global, block_on, epic_run, epic_status, epic_worker, output};
use crate::epic::paperclip;
use crate::epic::runner::{self as epic, on_paperclip};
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
    /// Do the tasks that Paperclip sends to this machine, in a clone of the project
    Worker(epic_worker::Args),
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let status_file = args.status_file.as_deref();
    paperclip::withhold_keys();
    match &args.command {
        Command::Worker(worker) => epic_worker::run(global, worker),
        Command::Status(status) => epic_status::run(&global.project()?, status, status_file),
        Command::Run(run) => epic_run::run(global, run, status_file),
        Command::Resolve { choice, note } => {
            let checkout = global.project()?;
            let worktree = epic::OwnWorktree::meant(&checkout);
            let project = worktree.as_ref().map_or(checkout, |own| own.project.clone());
            let _lock = epic::Lock::take(&project)?;
            epic::recover(&project)?.iter().for_each(output::warn);
            let resolution = block_on(on_paperclip::resolve(&project, *choice, note.clone()))?;
            resolution.warning.iter().for_each(output::warn);
            let standing = resolution.overruled_by.as_ref().map_or(*choice, |answer| answer.choice);
            resolution.overruled_by.iter().try_for_each(|answer| {
                output::line(format_args!("{answer} The first answer stands."))
            })?;
            output::line(match resolution.run.next() {
                Step::Over => "The run has ended. Its work is kept, committed or not.".to_owned(),
                _ => format!(
                    "Recorded: {}. The next `gaia-party epic run` carries it out.",
                    standing.name()
                ),
            })?;
            worktree.and_then(|own| own.tidy()).map_or(Ok(()), output::line)?;
            Ok(if standing == *choice { Exit::Done } else { Exit::Failed })
        }
    }
}
