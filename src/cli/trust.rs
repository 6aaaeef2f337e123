//! `gaia-party trust`, and the same question before a party.

use super::{Global, ask, output};
use crate::config::{ConsentRequest, Workspace, rooms};
use crate::error::{Error, Exit, Result};
use crate::roster::Guest;
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Allow everything listed, without asking
    #[arg(short, long)]
    yes: bool,
    /// Take back every consent given in this project
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    if args.revoke {
        let count = workspace.revoke_consent()?;
        output::line(format_args!("Took back {}.", text::count(count, "consent")))?;
        return Ok(Exit::Done);
    }
    let pending = everything_pending(&workspace)?;
    if pending.is_empty() {
        output::line("Nothing in this project is waiting for your consent.")?;
        return Ok(Exit::Done);
    }
    output::line(listing(&pending))?;
    if !args.yes && !agreed()? {
        return Err(Error::new("Nothing was allowed")
            .hint("To allow all of it, answer y or run `gaia-party trust --yes`."));
    }
    workspace.grant(&pending)?;
    output::line("Allowed. You will be asked again if any of it changes.")?;
    Ok(Exit::Done)
}

/// Asks for any consent that a party with these guests needs. With nobody to ask, it refuses.
pub fn confirm(workspace: &mut Workspace, guests: &[Guest]) -> Result<()> {
    let pending = workspace.pending_consent(guests);
    if is_allowed(&pending)? {
        workspace.grant(&pending)?;
    }
    workspace.require_consent(guests)
}

/// Asks about these requests, if there are any and someone is there. A refusal is an error.
pub fn is_allowed(pending: &[ConsentRequest]) -> Result<bool> {
    if pending.is_empty() || !ask::attended() {
        return Ok(false);
    }
    output::warn(listing(pending));
    if agreed()? {
        Ok(true)
    } else {
        Err(Error::new("Nothing was allowed, so nothing was run")
            .hint("Remove those settings, or override them with flags such as --backend."))
    }
}

/// What the settings, any guest or any room would ask for.
fn everything_pending(workspace: &Workspace) -> Result<Vec<ConsentRequest>> {
    let roster = workspace.roster()?;
    let guests: Vec<_> = roster.guests().cloned().collect();
    let mut pending = workspace.pending_consent(&guests);
    let (rooms, warnings) = rooms::list(&workspace.project);
    warnings.iter().for_each(output::warn);
    for room in &rooms {
        let mut inside = workspace.clone();
        inside.enter_room(room, &roster)?;
        for request in inside.pending_consent(&[]) {
            if !pending.contains(&request) {
                pending.push(request);
            }
        }
    }
    Ok(pending)
}

fn listing(pending: &[ConsentRequest]) -> String {
    let list: String = pending.iter().map(|request| format!("\n  {request}")).collect();
    format!("This project's files ask for:{list}")
}

fn agreed() -> Result<bool> {
    ask::agreed("Allow all of this?")
}
