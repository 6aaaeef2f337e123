//! `gaia-party replay`

use std::path::PathBuf;

use super::{Global, output, party};
use crate::error::{Exit, Result};
use crate::store::{library, transcripts};
use crate::tui::Start;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A saved transcript [default: this project's latest]
    file: Option<PathBuf>,
    /// Print it instead of playing it
    #[arg(long)]
    plain: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let path = library::locate(&global.project()?, args.file.as_deref())?;
    let transcript = transcripts::read(&path)?;
    if !party::is_plain(args.plain) {
        return super::block_on(party::full_screen(
            global.workspace()?,
            Start::Replay(Box::new(transcript)),
        ));
    }
    output::write(transcript.to_markdown())?;
    Ok(Exit::Done)
}
