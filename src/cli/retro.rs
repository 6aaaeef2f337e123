//! `gaia-party retro`

use std::path::PathBuf;

use super::{Global, story};
use crate::epic::Status;
use crate::epic::layout::Layout;
use crate::epic::parties::{Counts, StoryKind};
use crate::error::{Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The epic's id on the board, such as 3
    epic: String,
    /// The board, where it is not found
    #[arg(long, value_name = "FILE")]
    status_file: Option<PathBuf>,
    #[command(flatten)]
    party: story::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let layout = Layout::find(&workspace.project, args.status_file.as_deref())?;
    let board = layout.board()?;
    let epic = board.epic(&args.epic)?;
    let counts = Counts {
        completed: epic.done(),
        failed: epic.stories.iter().filter(|story| story.status() == Status::Blocked).count(),
    };
    args.party.hold(global, workspace, StoryKind::Retro, async |team| {
        args.party.finish(&team.workspace.project, team.retro(&layout, &epic.id, counts).await?)
    })
}
