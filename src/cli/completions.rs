//! `gaia-party completions`

use clap::Command;

use super::output;
use crate::error::{Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(args.shell, &mut without_topic(), "gaia-party", &mut script);
    // For bash, clap_complete spells the hyphen of our name in two ways, and so finds no subcommand.
    output::write(String::from_utf8_lossy(&script).replace("gaia__subcmd__party", "gaia__party"))?;
    Ok(Exit::Done)
}

/// A topic has nothing to complete, and zsh's script would take a subcommand for it.
fn without_topic() -> Command {
    let whole = super::command();
    let flags = whole.get_arguments().filter(|arg| !arg.is_positional());
    Command::new("gaia-party")
        .version(env!("CARGO_PKG_VERSION"))
        .args(flags)
        .subcommands(whole.get_subcommands())
}
