//! `gaia-party replay`

use super::{Global, output};
use crate::error::{Exit, Result};
use crate::runtime::{Project, transcripts};
use crate::transcript::Transcript;
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A saved transcript
    file: PathBuf,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let path: PathBuf = transcripts::locate(&Project::open(&global.project)?, &args.file);
    let transcript: Transcript = transcripts::read(&path)?;
    output::write(transcript.to_markdown())?;
    Ok(Exit::Done)
}
