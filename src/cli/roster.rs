//! `gaia-party roster`

use serde::Serialize;

use super::{Global, invitation, output};
use crate::config::Workspace;
use crate::error::{Exit, Result};
use crate::roster::{Guest, Invited, Roster};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Add each guest's persona: what the model is told about them
    #[arg(long)]
    personas: bool,
    #[command(flatten)]
    invitation: invitation::Args,
}

#[derive(Serialize)]
struct RosterJson<'a> {
    source: &'a str,
    agents: Vec<Line<'a>>,
    stakeholders: Vec<Line<'a>>,
    warnings: Vec<&'a String>,
    language: Option<&'a String>,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    label: &'a str,
    name: &'a str,
    #[serde(flatten)]
    details: Details<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    persona: Option<&'a crate::roster::Persona>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'a> {
    Agent { title: &'a str, module: &'a str },
    Stakeholder { role: &'a str, tags: &'a [String], file: &'a str },
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    let roster = workspace.roster()?;
    roster.warnings.iter().for_each(output::warn);
    let shown = if args.invitation.is_empty() {
        Invited { guests: roster.guests().cloned().collect(), warnings: Vec::new() }
    } else {
        args.invitation.invite(&mut workspace, &roster)?
    };
    shown.warnings.iter().for_each(output::warn);

    if args.json {
        output::json(&as_json(&workspace, &roster, &shown, args.personas))?;
        return Ok(Exit::Done);
    }
    output::line(format_args!("Source: {}\n", roster.source))?;
    for guest in &shown.guests {
        output::line(guest.listing())?;
        if args.personas {
            output::write(persona(guest))?;
        }
    }
    if args.invitation.is_empty() {
        output::line(format_args!("\nModules: {}", roster.modules().join(", ")))?;
        match (roster.tip(), roster.tags()) {
            (Some(tip), _) => output::line(tip)?,
            (None, tags) if tags.is_empty() => {}
            (None, tags) => output::line(format_args!("Tags: {}", tags.join(", ")))?,
        }
    }
    Ok(Exit::Done)
}

pub fn as_json<'a>(
    workspace: &'a Workspace,
    roster: &'a Roster,
    shown: &'a Invited,
    with_personas: bool,
) -> impl Serialize + 'a {
    let lines = |stakeholders: bool| -> Vec<Line<'_>> {
        (shown.guests.iter())
            .filter(|guest| guest.is_stakeholder() == stakeholders)
            .map(|guest| line(guest, with_personas))
            .collect()
    };
    RosterJson {
        source: &roster.source,
        agents: lines(false),
        stakeholders: lines(true),
        warnings: (workspace.warnings.iter().chain(&roster.warnings).chain(&shown.warnings))
            .collect(),
        language: workspace.settings.language.as_ref().or(roster.language.as_ref()),
    }
}

fn line(guest: &Guest, with_persona: bool) -> Line<'_> {
    Line {
        id: &guest.id,
        label: &guest.label,
        name: &guest.name,
        details: match guest.file() {
            Some(file) => Details::Stakeholder { role: &guest.title, tags: guest.tags(), file },
            None => {
                Details::Agent { title: &guest.title, module: guest.module().unwrap_or_default() }
            }
        },
        persona: with_persona.then_some(&guest.persona),
    }
}

fn persona(guest: &Guest) -> String {
    let persona = &guest.persona;
    [("Background", &persona.background), ("Style", &persona.style)]
        .into_iter()
        .chain(persona.convictions.iter().map(|conviction| ("Believes", conviction)))
        .chain([("Blind spot", &persona.blind_spot)])
        .filter(|(_, words)| !words.is_empty())
        .map(|(part, words)| format!("  {part}: {words}\n"))
        .collect()
}
