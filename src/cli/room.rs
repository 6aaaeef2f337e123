//! `gaia-party room`

use std::path::PathBuf;

use serde_json::json;

use super::{Global, invitation, output};
use crate::config::Workspace;
use crate::config::rooms::{self, NewRoom};
use crate::error::{Exit, Result};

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
    /// List the rooms (the default)
    List,
    /// Show a room's guests, scene and settings
    Show {
        /// As `room list` gives it
        name: String,
    },
    /// Save a room in custom/rooms
    Save(Box<Save>),
}

#[derive(Debug, clap::Args)]
struct Save {
    /// What to call it, for --room
    name: String,
    /// What the room is for, shown in lists
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The situation that every guest is told of
    #[arg(long, value_name = "TEXT")]
    scene: Option<String>,
    /// The agenda that its parties follow
    #[arg(long, value_name = "NAME")]
    agenda: Option<String>,
    /// Rounds of an unattended run
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// The language that guests speak
    #[arg(long)]
    language: Option<String>,
    /// Each guest keeps one conversation
    #[arg(long)]
    teammates: bool,
    /// Guests vote on the ideas at the end
    #[arg(long)]
    vote: bool,
    /// Wrap up after this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Its parties remember its earlier ones: their decisions, dissent and action items
    #[arg(long)]
    memory: bool,
    /// Overwrite the project's room of this name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    invitation: invitation::Args,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    match &args.command {
        None | Some(Command::List) => list(&workspace, args.json)?,
        Some(Command::Show { name }) => show(&mut workspace, name, args.json)?,
        Some(Command::Save(room)) => {
            let path = save(&mut workspace, room)?;
            if global.backend.is_some() {
                output::warn(
                    "The back end is not saved. To fix one for this room, add `backend:` under `settings:` in its file.",
                );
            }
            if args.json {
                show(&mut workspace, &room.name, true)?
            } else {
                output::line(workspace.project.relative(&path))?
            }
        }
    }
    Ok(Exit::Done)
}

fn list(workspace: &Workspace, json: bool) -> Result<()> {
    let (rooms, warnings) = rooms::list(&workspace.project);
    warnings.iter().for_each(output::warn);
    if json {
        let rooms: Vec<_> = (rooms.iter())
            .map(|room| json!({"name": room.name, "source": room.source, "description": room.description}))
            .collect();
        return output::json(&json!({"rooms": rooms, "warnings": warnings}));
    }
    let rows = rooms
        .iter()
        .map(|room| (room.name.as_str(), format!("{} ({})", room.description, room.source)));
    output::columns(&rows.collect::<Vec<_>>())
}

fn show(workspace: &mut Workspace, name: &str, json: bool) -> Result<()> {
    let room = rooms::find(&workspace.project, name)?;
    let roster = workspace.roster()?;
    let invited = workspace.enter_room(&room, &roster)?;
    invited.warnings.iter().for_each(output::warn);
    if json {
        let guests: Vec<_> = invited.guests.iter().map(|guest| &guest.label).collect();
        return output::json(&json!({
            "name": room.name, "source": room.source, "description": room.description,
            "scene": room.scene,
            "memory": room.memory, "guests": guests, "settings": room.settings(),
            "warnings": invited.warnings,
        }));
    }
    let guests = invited.guests.iter().map(|guest| format!("\n  {}", guest.listing()));
    let settings =
        (room.settings().into_iter()).map(|(name, value)| format!("\n  {name}: {value}"));
    output::line(format!("{} ({})\n{}", room.name, room.source, room.description).trim_end())?;
    for (heading, lines) in [
        ("Scene", format!("\n  {}", room.scene)),
        ("Guests", guests.collect()),
        ("Settings", settings.collect()),
        (
            "Memory",
            if room.memory { "\n  Its parties remember its earlier ones." } else { "" }.to_owned(),
        ),
    ] {
        if !lines.trim().is_empty() {
            output::line(format_args!("\n{heading}{lines}"))?;
        }
    }
    Ok(())
}

fn save(workspace: &mut Workspace, room: &Save) -> Result<PathBuf> {
    workspace.set_given([
        ("rounds", room.rounds.map(|rounds| rounds.to_string())),
        ("agenda", room.agenda.clone()),
        ("language", room.language.clone()),
        ("teammates", room.teammates.then(|| true.to_string())),
        ("vote", room.vote.then(|| true.to_string())),
        ("max_tokens", room.max_tokens.map(|most| most.to_string())),
    ])?;
    let roster = workspace.roster()?;
    let invited = room.invitation.invite(workspace, &roster)?;
    invited.warnings.iter().for_each(output::warn);
    workspace.agenda(&invited.guests)?;
    let new = NewRoom {
        name: room.name.clone(),
        description: room.description.clone().unwrap_or_default(),
        scene: room.scene.clone().unwrap_or_default(),
        guests: invited.guests,
        memory: room.memory,
        replace: room.replace,
    };
    rooms::save(workspace, &new)
}
