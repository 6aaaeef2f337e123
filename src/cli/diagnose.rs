//! `gaia-party diagnose`

use std::path::PathBuf;

use super::{Global, story};
use crate::epic::parties::{FailedIn, StoryKind};
use crate::error::{Exit, Result};
use crate::store::files::{self, MIB};
use crate::text;

const LOG_LIMIT: u64 = 8 * MIB;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The story's file, or its id
    story_file: PathBuf,
    /// Where the story failed
    #[arg(long, default_value = "dev", ignore_case = true)]
    phase: FailedIn,
    /// What the failure said
    #[arg(short, long, allow_hyphen_values = true)]
    message: Option<String>,
    /// A file that holds the message, such as the log of a test run
    #[arg(long, value_name = "FILE", conflicts_with = "message")]
    message_file: Option<PathBuf>,
    #[command(flatten)]
    party: story::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let path = story::locate(&workspace, &args.story_file)?;
    let message = text::clean(&match &args.message_file {
        Some(file) => files::read_text(&workspace.project.locate(file), "message", LOG_LIMIT)?,
        None => args.message.clone().unwrap_or_default(),
    });
    let layout = crate::epic::layout::Layout::find(&workspace.project, None)?;
    args.party.hold(global, workspace, StoryKind::Diagnose, async |team| {
        args.party.finish(
            &team.workspace.project,
            team.diagnose(&layout, &path, args.phase, &message).await?,
        )
    })
}
