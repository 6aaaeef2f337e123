//! `gaia-party epic`

use super::{Global, epic_status};
use crate::error::{Exit, Result};
use crate::runtime::Project;
use crate::runtime::layout::Layout;
use std::path::PathBuf;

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
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let project: Project = Project::open(&global.project)?;
    let layout: Layout = Layout::find(&project, args.status_file.as_deref())?;
    match &args.command {
        Command::Status(status) => epic_status::run(status, &layout),
    }
}
