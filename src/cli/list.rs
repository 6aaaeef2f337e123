//! `gaia-party list`

use serde_json::{Value, json};

use super::{Global, output};
use crate::error::{Exit, Result};
use crate::store::Project;
use crate::store::library::{self, Library, Listing, State};
use crate::text;
use crate::transcript::Depth;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the parties in which all these words occur
    #[arg(long, value_name = "WORDS", num_args = 1..)]
    search: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let project = global.project()?;
    let Library { mut parties, warnings } =
        library::list(&project, if args.search.is_empty() { Depth::Outline } else { Depth::Whole });
    warnings.iter().for_each(output::warn);
    parties.retain(|party| {
        args.search.is_empty() || party.transcript.mentions(&args.search.join(" "))
    });
    if args.json {
        output::json(&parties.iter().map(as_json).collect::<Vec<_>>())?;
    } else if parties.is_empty() {
        output::warn(if args.search.is_empty() {
            "This project has no parties yet. `gaia-party` starts one."
        } else {
            "No party has all those words."
        });
    } else {
        let blocks: Vec<_> = parties.iter().map(|party| as_text(&project, party)).collect();
        output::line(blocks.join("\n\n"))?;
    }
    Ok(Exit::Done)
}

pub fn as_json(party: &Listing) -> Value {
    json!({
        "id": party.id,
        "topic": party.transcript.topic,
        "date": party.transcript.date,
        "participants": party.transcript.participants,
        "rounds": party.transcript.rounds.len(),
        "state": party.state,
        "finished": party.state == State::Finished,
        "file": party.file,
    })
}

fn as_text(project: &Project, party: &Listing) -> String {
    let mut lines = vec![
        format!("{}  {}", party.transcript.date, text::shorten(&party.transcript.topic, 100)),
        format!(
            "  {}, {}, with {}",
            party.state.name(),
            text::count(party.transcript.rounds.len(), "round"),
            text::shorten(&party.transcript.participants.join(", "), 100)
        ),
    ];
    lines.extend(party.file.iter().map(|file| format!("  {}", project.relative(file))));
    let resumable =
        party.id.iter().filter(|_| party.state == State::Unfinished || party.file.is_none());
    let command = resumable.map(|id| format!("  gaia-party resume {id}")).next();
    lines.extend(command.or_else(|| party.id.as_ref().map(|id| format!("  id {id}"))));
    lines.join("\n")
}
