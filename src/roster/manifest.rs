//! An agent manifest: a CSV file, read by header name.

use std::collections::HashSet;

use super::guest::{NAME_LIMIT, icon};
use super::table::{Header, close_up, line_of, rows};
use super::{Guest, Kind, Persona, persona};
use crate::error::{Error, Result};
use crate::text;

const AGENT_LIMIT: usize = 1_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    pub agents: Vec<Listed>,
    pub warnings: Vec<String>,
    ids: HashSet<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Listed {
    pub guest: Guest,
    /// The agent's own file, from the project's folder; empty where none is named.
    pub path: String,
}

impl Manifest {
    /// Adds the agent whose fields `field` gives by column name; `place` is where they stand.
    pub(super) fn add(&mut self, place: &str, field: impl Fn(&str) -> String) -> Result<()> {
        let line = |name: &str| text::one_line(&field(name));
        let either = |first: &str, second: &str| {
            (Some(line(first)).filter(|value| !value.is_empty())).unwrap_or_else(|| line(second))
        };
        let (id, name) = (line("name"), either("displayName", "name"));
        let folded = text::fold(&id);
        if id.starts_with('_') || ["orchestrator", "bmad-master"].contains(&folded.as_str()) {
            return Ok(());
        }
        let fault = if id.is_empty() {
            Some("its `name` (the id) is empty".to_owned())
        } else if id.chars().count().max(name.chars().count()) > NAME_LIMIT {
            Some(format!("its name is over {NAME_LIMIT} characters"))
        } else {
            (!self.ids.insert(folded)).then(|| format!("the id '{id}' is listed already"))
        };
        if let Some(fault) = fault {
            self.warnings.push(format!("Skipping {place}: {fault}"));
        } else {
            let module = text::shorten(&line("module"), NAME_LIMIT);
            let mut guest = Guest::new(&id, &name, &line("title"), Kind::Agent { module });
            guest.icon = icon(&line("icon"));
            guest.persona = Persona {
                background: persona::part(&either("identity", "role")),
                style: persona::part(&field("communicationStyle")),
                convictions: persona::convictions(&field("principles")),
                blind_spot: persona::part(&field("blindSpot")),
            };
            let path = line("path");
            self.agents.push(Listed { guest, path });
        }
        self.check_size(place)
    }

    fn check_size(&self, place: &str) -> Result<()> {
        if self.agents.len().max(self.warnings.len()) > AGENT_LIMIT {
            return Err(Error::new(format!(
                "The roster passes the limit of {AGENT_LIMIT} agents at {place}"
            ))
            .hint("Check that it is the right file, or remove some agents."));
        }
        Ok(())
    }
}

/// Reads the manifest called `file`.
pub fn parse(file: &str, source: &str) -> Result<Manifest> {
    let source = text::clean(source);
    let mut manifest = Manifest::default();
    if source.trim().is_empty() {
        return Ok(manifest);
    }
    let header = Header::find(&source, |header| {
        header.position("name").and(header.position("displayName")).is_some()
    })
    .ok_or_else(|| {
        Error::new(format!(
            "The manifest {file} has no header with the columns `name` and `displayName`"
        ))
        .hint("Its first row should read: name,displayName,title,module")
    })?;
    for column in ["title", "module"] {
        if header.position(column).is_none() {
            let warning = format!("The manifest {file} has no `{column}` column");
            manifest.warnings.push(warning);
        }
    }
    let source = close_up(&source, header.delimiter);
    for row in rows(&source, header.delimiter).skip(header.row + 1) {
        let place = format!("line {} of {file}", line_of(&row, &source));
        if header.passes_over(&row) {
            continue;
        }
        let is_lone = row.iter().filter(|cell| !cell.trim().is_empty()).count() == 1;
        let lone = || {
            is_lone.then(|| "it holds one value, and an agent needs an id and a name".to_owned())
        };
        if let Some(fault) = header
            .misfit(&row, &["name", "displayName", "title", "icon", "module", "path"])
            .or_else(lone)
        {
            manifest.warnings.push(format!("Skipping {place}: {fault}"));
        } else {
            let listed = manifest.agents.len();
            manifest.add(&place, |column| {
                html_escape::decode_html_entities(header.cell(&row, column)).into_owned()
            })?;
            if manifest.agents.len() > listed && header.position("module") >= Some(row.len()) {
                manifest.warnings.push(format!(
                    "The agent on {place} has no module: the row is short of values"
                ));
            }
        }
        manifest.check_size(&place)?;
    }
    Ok(manifest)
}
