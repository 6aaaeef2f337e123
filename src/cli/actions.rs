//! `gaia-party actions`

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Global, output};
use crate::error::{Exit, Result};
use crate::store::actions::{self, Action};
use crate::store::library;
use crate::transcript::{ActionItem, UNASSIGNED};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only this guest's items; `unassigned` for those that nobody has
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// List the items that are done too
    #[arg(long)]
    all: bool,
    /// Tick the items with these numbers in their transcripts
    #[arg(long, value_name = "N,…", value_delimiter = ',', conflicts_with_all = ["owner", "all"])]
    done: Vec<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    number: usize,
    #[serde(flatten)]
    item: ActionItem,
    topic: &'a str,
    date: &'a str,
    file: String,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let project = global.project()?;
    let saved = library::saved(&project);
    saved.warnings.iter().for_each(output::warn);
    let mut chosen = actions::all(&saved);
    let ticking = !args.done.is_empty();
    if ticking {
        let shown = |number: &usize| {
            Ok(Action { number: *number, ..actions::shown_as(&project, &chosen, *number)? })
        };
        chosen = args
            .done
            .iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(shown)
            .collect::<Result<_>>()?;
        chosen.iter().try_for_each(actions::tick)?;
    } else {
        if let Some(owner) = &args.owner {
            chosen = actions::owned_by(&chosen, owner);
        }
        chosen.retain(|action| args.all || !action.item.done);
        actions::note_shown(&project, &chosen);
    }
    let rows: Vec<_> = chosen
        .iter()
        .map(|action| Row {
            number: action.number,
            item: ActionItem { done: action.item.done || ticking, ..action.item.clone() },
            topic: &action.party.topic,
            date: &action.party.date,
            file: project.relative(action.path),
        })
        .collect();
    if args.json {
        output::json(&rows)?;
    } else if rows.is_empty() {
        output::line(match &args.owner {
            _ if saved.transcripts.is_empty() => {
                "No open action items: this project has no saved party yet.".to_owned()
            }
            Some(owner) => format!("No open action items for {owner}."),
            None => "No open action items.".to_owned(),
        })?;
    } else {
        output::write(list(&rows))?;
        if let Some(open) = rows.iter().find(|row| !row.item.done) {
            let number = open.number;
            output::warn(format_args!("\nTick one with: gaia-party actions --done {number}"));
        }
    }
    Ok(Exit::Done)
}

fn list(rows: &[Row]) -> String {
    let width = rows.last().map_or(0, |row| row.number.to_string().len());
    let parties: Vec<_> = rows
        .chunk_by(|a, b| a.file == b.file)
        .map(|party| {
            let Row { topic, date, file, .. } = &party[0];
            let mut text = format!("{date}  {topic}\n{file}\n");
            for Row { number, item, .. } in party {
                let mark = if item.done { 'x' } else { ' ' };
                let owner = item.owner.as_deref().unwrap_or(UNASSIGNED);
                text += &format!("  {number:>width$} [{mark}] {owner}: {}\n", item.action);
            }
            text
        })
        .collect();
    parties.join("\n")
}
