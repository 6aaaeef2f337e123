//! `gaia-party kickoff`

use std::path::PathBuf;

use super::{Global, story};
use crate::config::Workspace;
use crate::epic::parties::{Outcome, StoryKind};
use crate::epic::story_session;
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
    args.party
        .hold(global, workspace, StoryKind::Kickoff, async |venue| {
            let outcome = story_session::kickoff(venue.host(), &path).await?;
            venue.finish(outcome)
        })
}
