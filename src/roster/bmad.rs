//! BMAD's TOML configuration: its `[agents.<id>]` tables, its folders and its language, merged over four files.

use std::collections::BTreeMap;

use toml::{Spanned, Table, Value};

use super::manifest::Manifest;
use crate::error::{Error, Result};
use crate::text;

/// From the project's folder; later ones win.
pub const FILES: [&str; 4] = [
    "_bmad/config.toml",
    "_bmad/config.user.toml",
    "_bmad/custom/config.toml",
    "_bmad/custom/config.user.toml",
];

#[derive(Debug, Default)]
pub struct Config {
    /// In the order first met.
    agents: Vec<(String, Table)>,
    pub language: Option<String>,
    /// Those of `[core]` and `[modules.bmm]`.
    settings: Table,
    /// The files that were read.
    pub files: Vec<&'static str>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct File {
    core: Table,
    modules: BTreeMap<String, Value>,
    /// The spans give back the file's order.
    agents: BTreeMap<Spanned<String>, Value>,
}

pub(super) fn parse<T: serde::de::DeserializeOwned>(name: &str, source: &str) -> Result<T> {
    toml::from_str(source).map_err(|fault| {
        let at = fault.span().map_or(0, |span| span.start);
        let line = source.bytes().take(at).filter(|b| *b == b'\n').count() + 1;
        Error::new(format!("Line {line} of {name} is not valid: {}", fault.message()))
            .hint("Mend that line, or name another roster with --manifest.")
    })
}

impl Config {
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key)?.as_str()
    }
    /// Lays the file called `name` over those read so far, field by field.
    pub fn merge(&mut self, name: &str, source: &str) -> Result<()> {
        let file: File = parse(name, source)?;
        let method = file.modules.get("bmm").and_then(Value::as_table);
        self.settings
            .extend(file.core.clone().into_iter().chain(method.cloned().unwrap_or_default()));
        let language = file.core.get("communication_language");
        if let Some(language) = language.map(prose).filter(|words| !words.trim().is_empty()) {
            self.language = Some(text::shorten(&text::one_line(&language), 100));
        }
        let mut tables: Vec<_> = file.agents.into_iter().collect();
        tables.sort_by_key(|(id, _)| id.span().start);
        let earlier: BTreeMap<String, usize> =
            (self.agents.iter().enumerate()).map(|(at, (id, _))| (id.clone(), at)).collect();
        for (id, value) in tables {
            match (earlier.get(id.get_ref()), value) {
                (Some(at), Value::Table(fields)) => self.agents[*at].1.extend(fields),
                (None, Value::Table(fields)) => self.agents.push((id.into_inner(), fields)),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let mut manifest = Manifest::default();
        for (id, fields) in &self.agents {
            let field = |key: &str| fields.get(key).map(prose).unwrap_or_default();
            let place = format!("[agents.{}] in _bmad", text::shorten(id, 60));
            manifest.add(&place, |column| match column {
                "name" => id.clone(),
                "displayName" => field("name"),
                "identity" => field("description"),
                "communicationStyle" => field("communication_style"),
                "blindSpot" => field("blind_spot"),
                other => field(other),
            })?;
        }
        Ok(manifest)
    }
}

pub(super) fn prose(value: &Value) -> String {
    match value {
        Value::String(words) => words.clone(),
        Value::Array(items) => items.iter().map(|item| format!("- {}\n", prose(item))).collect(),
        other => other.to_string(),
    }
}

/// A path as BMAD's files write it, after a placeholder and with either kind of slash.
pub fn from_project_root(written: &str) -> String {
    let path = written.replace('\\', "/");
    path.strip_prefix("{project-root}/").unwrap_or(&path).replace("{project-root}", ".")
}
