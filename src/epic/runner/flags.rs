//! The flags of a run that goes on with an unfinished one, and what its journal may keep of them.

use super::GO_ON_OR_STOP;
use crate::config::Workspace;
use crate::epic::id;
use crate::epic::supervisor::{RunRequest, Supervisor};
use crate::error::{Error, Result};
use crate::secrets::{self, MASK};

/// The request in full, with what an unfinished run was given. Its flags go into the settings.
pub fn settle(
    workspace: &mut Workspace,
    request: RunRequest,
    unfinished: Option<&Supervisor>,
    warnings: &mut Vec<String>,
) -> Result<RunRequest> {
    let mut request = match unfinished {
        Some(earlier) => go_on_with(earlier, request, warnings)?,
        None => request,
    };
    let secrets = workspace.project.secrets();
    for (name, value) in &mut request.settings {
        refuse_masked(&name.trim_start_matches("epic.").replace('_', "-"), value)?;
        workspace.set(name, &value)?;
        *value = secrets::storable(value, &secrets);
    }
    request
        .allowed_commands
        .iter()
        .try_for_each(|command| refuse_masked("allow-command", command))?;
    Ok(request)
}

fn refuse_masked(flag: &str, value: &str) -> Result<()> {
    if value.contains(MASK) {
        return Err(Error::new(format!(
            "A part of the run's --{flag} was not stored, since it may be a key: {value}"
        ))
        .hint(format!("Give --{flag} again.")));
    }
    Ok(())
}

fn go_on_with(
    earlier: &Supervisor,
    mut request: RunRequest,
    warnings: &mut Vec<String>,
) -> Result<RunRequest> {
    if earlier.is_stopped() {
        warnings.push(
            "This ends the run that you chose to stop. Run again to start afresh from the board."
                .to_owned(),
        );
        (request.epic, request.start_from, request.story) = (None, None, None);
    }
    if request.story.is_some() && request.story != earlier.start().request.story {
        return Err(Error::new("An unfinished run has other stories to do").hint(GO_ON_OR_STOP));
    }
    if let (Some(asked), Some(active)) = (&request.epic, earlier.active_epic())
        && id::epic(asked) != id::epic(active)
    {
        return Err(Error::new(format!(
            "An unfinished run is in epic {active}, and only one epic can be active"
        ))
        .hint(GO_ON_OR_STOP));
    }
    if earlier.start().request.webhook && !request.webhook {
        warnings.push("A webhook's address is not kept with a run. Give --webhook again, or set epic.webhook.".to_owned());
    }
    Ok(request.over(&earlier.start().request))
}
