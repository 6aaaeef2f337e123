//! `gaia-party settings`

use serde_yaml::Value;

use super::{Global, output};
use crate::config::Workspace;
use crate::error::{Context, Exit, Result};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print JSON, in the shape of a settings file
    #[arg(long)]
    json: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    for request in workspace.pending_consent(&[]) {
        output::warn(format_args!("Not in force until you run `gaia-party trust`: {request}"));
    }
    if args.json {
        output::json(&workspace.settings)?;
    } else {
        let settings =
            serde_yaml::to_value(&workspace.settings).context("Cannot show the settings")?;
        show(&workspace, "", &settings)?;
        output::line(format_args!(
            "\nYour own settings go in {}",
            workspace.user_file().display()
        ))?;
    }
    Ok(Exit::Done)
}

/// One line for the setting `name`, or for each one in the table `name`.
fn show(workspace: &Workspace, name: &str, value: &Value) -> Result<()> {
    let shown = match value {
        Value::Mapping(table) if !table.is_empty() => {
            return table.iter().try_for_each(|(key, value)| {
                let name = format!("{name}.{}", key.as_str().unwrap_or_default());
                show(workspace, name.trim_start_matches('.'), value)
            });
        }
        Value::Null | Value::Mapping(_) => "not set".to_owned(),
        Value::String(words) => text::one_line(words),
        other => serde_json::to_string(other).context("Cannot show the settings")?,
    };
    let origin =
        (workspace.origin_of(name)).map_or_else(String::new, |place| format!("  (from {place})"));
    output::line(format_args!("{name:<36} {shown}{origin}"))
}
