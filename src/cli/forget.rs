//! `gaia-party forget`

use super::{Global, output};
use crate::error::{Exit, Result};
use crate::store::library;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The party's id, as `list` shows it; a part of it is enough
    id: String,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let project = global.project()?;
    let party = library::forget(&project, &args.id)?;
    output::line(format_args!("Forgot the party {}.", party.id.unwrap_or_default()))?;
    if let Some(file) = party.file {
        output::line(format_args!("Its transcript stays, at {}.", project.relative(&file)))?;
    }
    Ok(Exit::Done)
}
