//! `gaia-party kickoff`

use super::{Global, story};
use crate::epic::parties::{Occasion, Outcome};
use crate::error::{Exit, Result};
use crate::runtime::{self, Workspace};
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The story's file, or its id
    story_file: PathBuf,
    #[command(flatten)]
    party: story::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace: Workspace = global.workspace()?;
    let path: PathBuf = story::locate(&workspace, &args.story_file)?;
    args.party
        .hold(global, workspace, Occasion::Kickoff, async |venue| {
            let outcome: Outcome = runtime::story::kickoff(venue.host(), &path).await?;
            venue.finish(outcome)
        })
}
