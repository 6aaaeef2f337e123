//! Settings as they are given: each with its checked value, and where it came from.

use std::path::Path;

use super::Settings;
use super::keys::{self, BY_GUEST, KEYS, Key};
use crate::error::{Error, Result};
use crate::roster::suggest;
use crate::store::files::{self, KIB};
use crate::text;
use crate::yaml::{self, Node};

pub const FILE_LIMIT: u64 = 256 * KIB;
/// Of settings files and rooms.
pub const VERSION: u32 = 1;

/// Later ones win.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    User,
    Project,
    Room,
    Variable,
    Flag,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub layer: Layer,
    /// A file or a variable, as the user is shown it.
    pub place: String,
    /// Whether it came with the project, and so is not the user's own word.
    pub foreign: bool,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: &'static Key,
    /// Whose back end it is, in the table by guest; otherwise empty.
    pub guest: String,
    pub value: Node,
    pub origin: Origin,
}

impl Entry {
    /// Refuses a value that the setting cannot take.
    pub fn new(key: &'static Key, guest: &str, value: Node, origin: &Origin) -> Result<Self> {
        let entry = Self { key, guest: text::fold(guest), value, origin: origin.clone() };
        entry.store(&mut Settings::default())?;
        Ok(entry)
    }

    pub fn name(&self) -> String {
        match self.guest.as_str() {
            "" => self.key.name.to_owned(),
            guest => format!("{}.{guest}", self.key.name),
        }
    }

    pub fn store(&self, settings: &mut Settings) -> Result<()> {
        (self.key.store)(settings, &self.guest, &self.value).map_err(|wanted| {
            let message = format!("`{}` in {} must be {wanted}", self.name(), self.origin.place);
            let error = match self.origin.layer {
                Layer::Flag | Layer::Variable => Error::usage(message),
                _ => Error::new(message),
            };
            // An address can hold a secret.
            if self.value.prose().contains("://") {
                return error.hint("Change it, or leave it out.");
            }
            let typed = text::shorten(&self.value.prose(), 80);
            error.hint(format!("It is now '{typed}'. Change it, or leave it out."))
        })
    }
}

/// The text of a settings file or a room.
pub fn read(path: &Path) -> Result<String> {
    files::read_text(path, "settings file", FILE_LIMIT)
}

/// The top-level table of the file `place`, without its `version`.
pub fn table(place: &str, source: &str) -> Result<Vec<(String, Node)>> {
    let invalid = |fault: &str| {
        Error::new(format!("{place} is not valid YAML: {fault}"))
            .hint("Write each setting as `name: value`, on a line of its own.")
    };
    let mut table = match yaml::parse(source).map_err(|fault| invalid(&fault))? {
        Node::Table(table) => table,
        Node::Empty => Vec::new(),
        _ => return Err(invalid("it holds no `name: value` line")),
    };
    if let Some(at) = table.iter().position(|(name, _)| yaml::key(name) == "version") {
        let version = text::shorten(&table.remove(at).1.prose(), 20);
        if version.parse::<f64>() != Ok(f64::from(VERSION)) {
            return Err(Error::new(format!(
                "{place} has version '{version}', and this program reads version {VERSION}"
            ))
            .hint("Update gaia-party, or mend the `version` line."));
        }
    }
    Ok(table)
}

/// The entries in a table that lies under `prefix`, with a warning for each unknown key.
pub fn collect(
    table: Vec<(String, Node)>,
    prefix: &str,
    origin: &Origin,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (name, value) in table {
        let name = format!("{prefix}{name}");
        let within = format!("{}.", yaml::key(&name));
        let section = KEYS.iter().any(|key| yaml::key(key.name).starts_with(&within));
        match (keys::find(&name), value) {
            (Some(_), value) if blank(&value) => {}
            (Some(key), Node::Table(guests)) if key.name == BY_GUEST => {
                for (guest, backend) in guests.into_iter().filter(|(_, value)| !blank(value)) {
                    entries.push(Entry::new(key, &guest, backend, origin)?);
                }
            }
            (Some(key), value) => entries.push(Entry::new(key, "", value, origin)?),
            (None, Node::Table(inner)) if section => {
                entries.extend(collect(inner, &format!("{name}."), origin, warnings)?);
            }
            (None, Node::Empty) if section => {}
            (None, _) if section => {
                return Err(Error::new(format!("`{name}` in {} must be a table", origin.place))
                    .hint("Put its settings on the lines below it, indented."));
            }
            (None, _) => warnings.push(unknown(&name, &origin.place)),
        }
    }
    Ok(entries)
}

fn blank(value: &Node) -> bool {
    matches!(value, Node::Empty) || matches!(value, Node::Text(words) if words.trim().is_empty())
}

fn unknown(name: &str, place: &str) -> String {
    let last = |name: &str| yaml::key(name.rsplit('.').next().unwrap_or_default());
    let mut known = Vec::new();
    for key in KEYS {
        known.extend(key.name.match_indices('.').map(|(at, _)| &key.name[..at]));
        known.push(key.name);
    }
    // The right word at the wrong depth is as common as a slip in the word.
    let misplaced: Vec<_> =
        (known.iter().copied()).filter(|other| last(other) == last(name)).collect();
    let advice = if last(name).ends_with("apikey") {
        "Keys are read from the environment only; remove this one from the file.".to_owned()
    } else {
        suggest(name, known)
            .or_else(|| misplaced.first().map(|other| format!("Did you mean {other}?")))
            .unwrap_or_else(|| "It is ignored. `gaia-party settings` lists them all.".to_owned())
    };
    format!("Unknown setting `{}` in {place}\n{advice}", text::shorten(name, 80))
}

/// The entries that `GAIA_PARTY_*` variables give: `epic.webhook` is `GAIA_PARTY_EPIC_WEBHOOK`.
pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for key in KEYS.iter().filter(|key| key.name != BY_GUEST) {
        let place = format!("GAIA_PARTY_{}", key.name.replace('.', "_").to_uppercase());
        if let Some(value) = variable(&place).map(Node::Text).filter(|value| !blank(value)) {
            let origin = Origin { layer: Layer::Variable, place, foreign: false };
            entries.push(Entry::new(key, "", value, &origin)?);
        }
    }
    Ok(entries)
}
