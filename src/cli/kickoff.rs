//! `gaia-party kickoff`

use std::path::PathBuf;

use super::{Global, story};
use crate::epic::parties::StoryKind;
use crate::error::{Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The story's file, or its id
    story_file: PathBuf,
    #[command(flatten)]
    party: story::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let path = story::locate(&workspace, &args.story_file)?;
    let layout = crate::epic::layout::Layout::find(&workspace.project, None)?;
    args.party.hold(global, workspace, StoryKind::Kickoff, async |team| {
        args.party.finish(&team.workspace.project, team.kickoff(&layout, &path).await?)
    })
}
