//! `gaia-party agenda`

use serde_json::{Value, json};

use super::{Global, output};
use crate::config::agendas::{self, AgendaFile};
use crate::error::{Exit, Result};
use crate::party::TECHNIQUES;
use crate::text;

/// The size of party for which the list estimates the calls.
const GUESTS: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the agendas (the default)
    List,
    /// Print an agenda's file, which you can copy to make your own
    Show {
        /// As `agenda list` gives it
        name: String,
    },
    /// List the techniques that /technique runs during a party
    Techniques,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let roster = workspace.roster()?;
    let guests: Vec<_> = roster.guests().collect();
    match &args.command {
        None | Some(Command::List) => {
            let (files, warnings) = agendas::list(&workspace.project, &guests);
            warnings.iter().for_each(output::warn);
            if args.json {
                output::json(&json!({"agendas": files.iter().map(listing).collect::<Vec<_>>()}))
            } else {
                list(&files)
            }
        }
        Some(Command::Show { name }) => {
            show(&agendas::find(&workspace.project, name, &guests)?, args.json)
        }
        Some(Command::Techniques) if args.json => {
            let techniques = TECHNIQUES
                .iter()
                .map(|one| json!({"name": one.name, "description": one.description}));
            output::json(&json!({"techniques": techniques.collect::<Vec<_>>()}))
        }
        Some(Command::Techniques) => TECHNIQUES
            .iter()
            .try_for_each(|one| output::line(format_args!("{:<18}{}", one.name, one.description))),
    }
    .map(|()| Exit::Done)
}

fn listing(file: &AgendaFile) -> Value {
    json!({"name": file.agenda.name, "source": file.source, "description": file.agenda.description})
}

fn list(files: &[AgendaFile]) -> Result<()> {
    let rows = files.iter().map(|AgendaFile { agenda, source, .. }| {
        (
            agenda.name.as_str(),
            format!(
                "{} ({source}; about {} calls with {GUESTS} guests)",
                agenda.description,
                agenda.calls(GUESTS)
            ),
        )
    });
    output::columns(&rows.collect::<Vec<_>>())
}

fn show(file: &AgendaFile, json: bool) -> Result<()> {
    if json {
        let mut shown = listing(file);
        shown["phases"] = json!(file.agenda.phases);
        return output::json(&shown);
    }
    output::line(format_args!(
        "# {} ({})\n{}",
        file.agenda.name,
        file.source,
        text::clean(&file.text).trim_end()
    ))
}
