//! The checks of Paperclip, where the settings name a server.

use super::{Checkup, Level};
use crate::config::Workspace;
use crate::epic::paperclip::agent_states;
use crate::epic::runner::on_paperclip;
use crate::error::Result;

const AREA: &str = "Paperclip";

pub async fn check(workspace: &Workspace, report: &mut Checkup) -> Result<()> {
    if let Err(error) = examine(workspace, report).await {
        report.add(AREA, Level::Fault, error);
    }
    Ok(())
}

async fn examine(workspace: &Workspace, report: &mut Checkup) -> Result<()> {
    let Some(server) = on_paperclip::connect(workspace).await? else { return Ok(()) };
    report.add(AREA, Level::Ok, format!("Paperclip {} answers at {}", server.version, server.url));
    if !server.is_authenticated {
        report.add(AREA, Level::Warning, "Nobody signs in to this Paperclip, so no answer on its board counts.\nAnswer with `gaia-party epic resolve`, or set the server up with --bind lan.");
    }
    for state in agent_states(&server, &workspace.project.name()).await? {
        match state {
            Ok(words) => report.add(AREA, Level::Ok, words),
            Err(failure) => report.add(AREA, Level::Fault, failure),
        }
    }
    Ok(())
}
