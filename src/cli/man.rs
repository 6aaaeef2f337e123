//! `gaia-party man`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{examples, output};
use crate::error::{Context, Exit, Result};
use crate::templates;

const DESCRIPTION: &str = "You invite agents and stakeholder personas, and give a topic. Gaia \
moderates them through rounds, and you leave with a transcript, takeaways, the dissent that remains \
and action items that each have an owner.

With no command it opens the full screen, where you can steer the party. `run` asks no questions.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to write gaia-party.1 and a page for each command
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut command = super::command().disable_help_subcommand(true);
    command = command.long_about(DESCRIPTION);
    command.build();
    let ending = templates::source("manual.roff").unwrap_or_default();
    let first = fs::create_dir_all(&args.folder)
        .and_then(|()| write(&command, &ending, &args.folder))
        .context(format_args!("Cannot write in {}", args.folder.display()))
        .map_err(|error| {
            error.hint("Name a folder of your own, such as ~/.local/share/man/man1.")
        })?;
    output::line(first.display())?;
    Ok(Exit::Done)
}

/// Writes the page of `command`, and of each command below it.
fn write(command: &Command, ending: &str, folder: &Path) -> io::Result<PathBuf> {
    for inner in command.get_subcommands() {
        write(inner, ".SH SEE ALSO\n.BR gaia\\-party (1)\n", folder)?;
    }
    // Left in, the examples would be run together as one paragraph.
    let man = Man::new(command.clone().after_help(None::<&str>))
        .date(r#""""#)
        .source(concat!("gaia-party ", env!("CARGO_PKG_VERSION")));
    let mut page: Vec<u8> = Vec::new();
    man.render(&mut page)?;
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in examples::of(command) {
        roff.text([roman(example)]);
    }
    roff.control("fi", []).to_writer(&mut page)?;
    page.extend(ending.bytes());
    let path = folder.join(man.get_filename());
    fs::write(&path, page).map(|()| path)
}
