//! `gaia-party stakeholder new`

use super::{Global, ask, output};
use crate::config::{self, Workspace};
use crate::error::{Error, Exit, Result};
use crate::roster::Guest;
use crate::roster::stakeholders::NewStakeholder;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write custom/stakeholders/NAME.md, asking for whatever the flags leave out
    New(Args),
    /// Make stakeholders from a spreadsheet of people, or from interview notes or survey answers
    Import(super::import::Args),
}

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// What they are called
    #[arg(long)]
    name: Option<String>,
    /// Their job, or their stake in the matter
    #[arg(long)]
    role: Option<String>,
    /// What they know best
    #[arg(long)]
    expertise: Option<String>,
    /// How they talk
    #[arg(long)]
    personality: Option<String>,
    /// What they believe, in short sentences of their own
    #[arg(long)]
    perspective: Option<String>,
    /// The groups they can be invited with
    #[arg(long, value_name = "TAG,…")]
    tags: Option<String>,
}

pub fn run(global: &Global, command: Command) -> Result<Exit> {
    match command {
        Command::New(args) => create(global, args),
        Command::Import(args) => super::import::run(global, &args),
    }
}

fn create(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let new = gather(&workspace, args)?;
    let guest = config::create_stakeholder(&workspace, &new)?;
    workspace.roster()?.warnings.iter().for_each(output::warn);
    output::warn(format_args!(
        "Created {}\nWhatever you write below the file's second `---` line is their briefing.",
        guest.listing()
    ));
    output::line(guest.file().unwrap_or_default())?;
    Ok(Exit::Done)
}

/// Asks every question, and writes the file.
pub fn ask_and_create(workspace: &Workspace) -> Result<Guest> {
    config::create_stakeholder(workspace, &gather(workspace, Args::default())?)
}

fn gather(workspace: &Workspace, args: Args) -> Result<NewStakeholder> {
    // With all that is required given as flags, nothing is asked.
    let asking = [&args.name, &args.role, &args.expertise, &args.personality].contains(&&None);
    let optional = |given: Option<String>, question: &str| match given {
        None if asking => ask::line(question).map(Option::unwrap_or_default),
        given => Ok(given.unwrap_or_default()),
    };
    let free = |name: &str| config::check_stakeholder_name(&workspace.project, name).map(drop);
    let any = |_: &str| Ok(());
    Ok(NewStakeholder {
        name: required(args.name, "name", "Name:", free)?,
        role: required(args.role, "role", "Role (their job or stake):", any)?,
        expertise: required(args.expertise, "expertise", "Expertise (what they know best):", any)?,
        personality: required(
            args.personality,
            "personality",
            "Personality (how they talk):",
            any,
        )?,
        perspective: optional(args.perspective, "Perspective (what they believe; optional):")?,
        tags: optional(args.tags, "Tags (between commas; optional):")?,
        ..NewStakeholder::default()
    })
}

/// A person at a terminal gets another try; a script's next line is the next answer, so it does not.
fn required(
    given: Option<String>,
    field: &str,
    question: &str,
    check: impl Fn(&str) -> Result<()>,
) -> Result<String> {
    let missing = || {
        Error::usage(format!("The stakeholder's {field} is missing"))
            .hint(format!("Answer the question, or give --{field}."))
    };
    if let Some(value) = given {
        return if value.trim().is_empty() {
            Err(missing())
        } else {
            check(&value).map(|()| value)
        };
    }
    loop {
        let answer = ask::line(question)?.ok_or_else(missing)?;
        match if answer.is_empty() { Err(missing()) } else { check(&answer) } {
            Ok(()) => return Ok(answer),
            Err(fault) if ask::attended() => output::warn(fault),
            Err(fault) => return Err(fault),
        }
    }
}
