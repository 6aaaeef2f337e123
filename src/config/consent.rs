//! The user's consent to what a project's files ask for.
//!
//! It is given to one value of one setting in one folder, and kept outside the project. Anything
//! that cannot be shown to have it does not have it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::entries::Entry;
use super::settings::keys;
use super::{Settings, Workspace, scripts};
use crate::error::{Context, Error, Result};
use crate::roster::Guest;
use crate::store::Project;
use crate::store::files::{self, MIB};
use crate::text;
use crate::yaml::Node;

const VERSION: u32 = 1;

/// One thing that a project asks to be allowed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConsentRequest {
    /// The file that asks.
    pub place: String,
    pub setting: String,
    /// In full, with anything invisible spelt out.
    pub value: String,
    /// What it would do: `runs a command`.
    pub effect: &'static str,
    /// The project's scripts that it runs, each with the digest of its contents.
    pub scripts: Vec<(String, String)>,
}

impl ConsentRequest {
    /// What `entry` needs consent for, given the user's `own` settings.
    pub(super) fn for_entry(entry: &Entry, own: &Settings, root: &Path) -> Option<Self> {
        let effect = entry.key.risk(&entry.value, own)?;
        entry.origin.foreign.then(|| Self {
            place: entry.origin.place.clone(),
            setting: entry.name(),
            value: spelt_out(&entry.value),
            effect,
            scripts: entry
                .value
                .items_as_typed()
                .iter()
                .flat_map(|value| scripts_of(value, root))
                .collect(),
        })
    }

    fn for_guest(guest: &Guest, root: &Path) -> Option<Self> {
        let backend = guest.backend.as_ref()?;
        Some(Self {
            place: (guest.file()).map_or_else(|| format!("agents/{}.md", guest.id), str::to_owned),
            setting: "backend".to_owned(),
            value: spelt_out(&Node::Text(backend.clone())),
            effect: keys::backend_risk(backend)?,
            scripts: scripts_of(backend, root),
        })
    }

    fn subject(&self) -> String {
        format!("{}: {}", self.place, self.setting)
    }

    /// What the record keeps, and what must stay the same for the consent to hold.
    fn terms(&self) -> String {
        let scripts = self.scripts.iter().map(|(name, digest)| format!("\n{name} {digest}"));
        format!("{}{}", self.value, scripts.collect::<String>())
    }
}

impl fmt::Display for ConsentRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = text::one_line(&self.subject());
        write!(f, "{subject} = {} ({}", self.value, self.effect)?;
        for (name, _) in &self.scripts {
            write!(f, "; {} as it is now", text::one_line(name))?;
        }
        f.write_str(")")
    }
}

fn scripts_of(value: &str, root: &Path) -> Vec<(String, String)> {
    let command = value.split_once(':').filter(|(provider, _)| keys::provider(provider) == "cmd");
    scripts::named_in(command.map_or(value, |(_, command)| command), root)
}

/// What the user reads must be what would run: no line end or escape code may hide a part of it.
fn spelt_out(value: &Node) -> String {
    match value {
        Node::Text(words) => (words.trim().chars())
            .map(|c| match c {
                '"' | '\'' => c.to_string(),
                _ => c.escape_debug().to_string(),
            })
            .collect(),
        other => format!("{:?}", other.items()),
    }
}

/// What has been allowed in one project.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Consents {
    version: u32,
    project: String,
    /// The value allowed for each file's setting.
    allowed: BTreeMap<String, String>,
}

impl Consents {
    /// A record that is missing, damaged, newer or another folder's allows nothing.
    pub(super) fn load(project: &Project) -> Self {
        let none = Self {
            version: VERSION,
            project: project.root.display().to_string(),
            allowed: BTreeMap::new(),
        };
        (files::read_bytes(&Self::path(project), "consent record", 16 * MIB).ok())
            .and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok())
            .filter(|kept| kept.version == none.version && kept.project == none.project)
            .unwrap_or(none)
    }

    pub(super) fn covers(&self, request: &ConsentRequest) -> bool {
        self.allowed.get(&request.subject()) == Some(&request.terms())
    }

    fn save(&self, project: &Project) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).context("Cannot record your consent")?;
        files::replace(&Self::path(project), &json)
    }

    fn path(project: &Project) -> PathBuf {
        // A collision is harmless, since the record names its project.
        let hash = text::digest(project.root.as_os_str().as_encoded_bytes());
        project.state.join(format!("consents/{hash:016x}.json"))
    }
}

/// Whether a key of the `backends` table, folded, means this guest. A stakeholder's file is
/// usually named after them, and their bare name may be an agent's.
pub(super) fn is_named(guest: &Guest, key: &str) -> bool {
    let id = text::fold(&guest.id);
    text::fold(&guest.label) == key || (id == key && id != text::fold(&guest.name))
}

impl Workspace {
    /// What the project's settings, the room and these guests ask for that is not allowed yet.
    pub fn pending_consent(&self, guests: &[Guest]) -> Vec<ConsentRequest> {
        let own = (guests.iter())
            .filter(|guest| self.assigned_backend(guest).is_none())
            .filter_map(|guest| ConsentRequest::for_guest(guest, &self.project.root))
            .filter(|request| !self.consents.covers(request));
        self.withheld.iter().cloned().chain(own).collect()
    }

    /// Records the user's consent to exactly what they were shown, and puts it into force.
    pub fn grant(&mut self, requests: &[ConsentRequest]) -> Result<()> {
        let mut consents = Consents::load(&self.project);
        let granted = requests.iter().map(|request| (request.subject(), request.terms()));
        consents.allowed.extend(granted);
        consents.save(&self.project)?;
        self.consents = consents;
        self.add(Vec::new())
    }

    /// Takes back every consent given in this project, and says how many there were.
    pub fn revoke_consent(&mut self) -> Result<usize> {
        let count = std::mem::take(&mut self.consents.allowed).len();
        self.consents.save(&self.project)?;
        self.add(Vec::new())?;
        Ok(count)
    }

    /// Refuses to go on while anything is pending.
    pub fn require_consent(&self, guests: &[Guest]) -> Result<()> {
        refuse(&self.pending_consent(guests))
    }

    /// The back end that this guest has for their own, if any: by the settings, else by their file.
    pub fn backend_of(&self, guest: &Guest) -> Result<Option<String>> {
        if let Some(assigned) = self.assigned_backend(guest) {
            return Ok(Some(assigned.clone()));
        }
        let request = ConsentRequest::for_guest(guest, &self.project.root);
        refuse(request.filter(|request| !self.consents.covers(request)).as_slice())?;
        Ok(guest.backend.clone())
    }

    fn assigned_backend(&self, guest: &Guest) -> Option<&String> {
        let mut table = self.settings.backends.iter();
        table.find_map(|(key, backend)| is_named(guest, key).then_some(backend))
    }
}

fn refuse(pending: &[ConsentRequest]) -> Result<()> {
    if pending.is_empty() {
        return Ok(());
    }
    let list: String = pending.iter().map(|request| format!("\n  {request}")).collect();
    Err(Error::new(format!("This project's files need your consent first:{list}"))
        .hint("Nothing was run. If you trust them, allow them with `gaia-party trust`."))
}
