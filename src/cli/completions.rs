//! `gaia-party completions`

use super::{Cli, output};
use crate::error::{Exit, Result};
use clap::CommandFactory;

#[derive(Debug, clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gaia-party", &mut script);
    output::write(String::from_utf8_lossy(&script))?;
    Ok(Exit::Done)
}
