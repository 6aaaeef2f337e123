//! `gaia-party connect`

use std::path::PathBuf;

use super::{Global, ask, output};
use crate::backend::{self, Spec};
use crate::config::clients::{Client, Entry};
use crate::error::{Context, Error, Exit, Result};

/// With the providers' variables, these let the server use the same folders, logins and back end as a
/// command in a shell.
const OTHER_VARIABLES: [&str; 11] = [
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "CODEX_HOME",
    "CLAUDE_CONFIG_DIR",
    "HF_TOKEN",
    "HF_ENDPOINT",
    "HF_HUB_OFFLINE",
    "GAIA_PARTY_BACKEND",
    "GAIA_PARTY_BASE_URL",
    "GAIA_PARTY_CHILD",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The coding agent. The back-end flags given here go into its entry
    client: Client,
    /// Add the entry without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    // A faulty back end is refused here, and not at the first party.
    let spec = global.backend.as_deref().map(str::parse::<Spec>).transpose()?;
    let program = std::env::current_exe().context("Cannot find this program's own file")?;
    let own_key =
        global.base_url.as_deref().and_then(|url| url.split_once('#')).map(|(_, name)| name);
    let mut variables: Vec<&str> = backend::key_variables()
        .chain(backend::address_variables())
        .chain(OTHER_VARIABLES)
        .collect();
    for name in own_key.into_iter().chain(spec.as_ref().and_then(Spec::key_variable)) {
        variables.extend((!variables.contains(&name)).then_some(name));
    }
    let entry =
        Entry::new(args.client, &program.to_string_lossy(), &arguments(global)?, &variables)?;
    let (title, file) = (args.client.title(), entry.file.display());
    let shown = entry.shown()?;
    let by_hand = |error: Error| {
        let hint = format!("{}\n\n{}", error.hint.as_deref().unwrap_or_default(), shown.trim_end());
        error.hint(hint)
    };
    if !entry.is_missing().map_err(by_hand)? {
        output::line(format_args!("{title} is connected already, in {file}."))?;
        return Ok(Exit::Done);
    }
    output::line(format_args!("This will be added to {file}:\n\n{}\n", shown.trim_end()))?;
    if !args.yes && !ask::agreed("Add it?")? {
        return Err(Error::new("Nothing was changed").hint("To add it, answer y or give --yes."));
    }
    entry.add()?;
    output::line(format_args!("Added. Start {title} anew, and ask it to hold a party."))?;
    Ok(Exit::Done)
}

/// `mcp`, and the flags that this command was given.
fn arguments(global: &Global) -> Result<Vec<String>> {
    let whole = |path: &Option<PathBuf>| {
        let found = path.as_ref().map(|path| {
            path.canonicalize().context(format_args!("Cannot find {}", path.display()))
        });
        found.map(|path| Ok::<_, Error>(path?.to_string_lossy().into_owned())).transpose()
    };
    let flags = [
        ("--backend", global.backend.clone()),
        ("--base-url", global.base_url.clone()),
        ("--timeout", global.timeout.map(|seconds| seconds.to_string())),
        ("--manifest", whole(&global.manifest)?),
        ("--project", whole(&global.project)?),
    ];
    let given = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    Ok(["mcp".to_owned()].into_iter().chain(given.flatten()).collect())
}
