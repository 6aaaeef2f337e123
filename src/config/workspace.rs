//! A project with its settings merged: what every command starts from.
//!
//! A value that came with the project and needs consent is held back until it has it, so code
//! that forgets to ask can at worst miss a setting.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Settings;
use super::consent::{ConsentRequest, Consents};
use super::settings::entries::{self, Entry, Layer, Origin};
use super::settings::{keys, write};
use crate::config::rooms::Room;
use crate::error::{Error, Result};
use crate::roster::{self, Roster};
use crate::store::{Project, files};
use crate::yaml::Node;

const PROJECT_FILE: &str = "custom/party.yaml";
const USER_FILE: &str = "config.yaml";
/// The origin of a back end picked while the program runs.
const CHOICE: &str = "your choice";
/// What is said of one back end, and would be wrong for another.
pub(super) const OF_THE_BACKEND: [&str; 3] = ["base_url", "window", "small_model"];

#[derive(Debug, Clone)]
pub struct Workspace {
    pub project: Project,
    pub settings: Settings,
    /// About the settings; the roster has its own.
    pub warnings: Vec<String>,
    /// The room whose scene and settings are in force.
    pub room: Option<Room>,
    manifest: Option<PathBuf>,
    /// Everything given, weakest first.
    pub(super) entries: Vec<Entry>,
    /// What is in force, by name.
    pub(super) in_force: BTreeMap<String, Entry>,
    /// What would be in force, with consent.
    pub(super) withheld: Vec<ConsentRequest>,
    pub(super) consents: Consents,
}

impl Workspace {
    /// Reads the user's and the project's settings, and the variables that `variable` looks up.
    pub fn open(
        project: Project,
        manifest: Option<PathBuf>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let mut workspace = Self {
            consents: Consents::load(&project),
            project,
            settings: Settings::default(),
            room: None,
            warnings: Vec::new(),
            manifest,
            entries: Vec::new(),
            in_force: BTreeMap::new(),
            withheld: Vec::new(),
        };
        let (user, own) =
            (workspace.user_file(), as_spelt(workspace.project.root.join(PROJECT_FILE)));
        let mut given = workspace.read(&user, Layer::User)?;
        given.extend(workspace.read(&own, Layer::Project)?);
        given.extend(entries::from_variables(variable)?);
        workspace.add(given)?;
        Ok(workspace)
    }

    /// A workspace with its project and the user's folders all under `folder`.
    #[cfg(test)]
    pub fn for_test(folder: &Path) -> Self {
        Self::open(Project::for_test(folder), None, |_| None).unwrap()
    }

    /// Reads the roster as it is on disk now.
    pub fn roster(&self) -> Result<Roster> {
        let mut roster = super::roster::load(&self.project, self.manifest.as_deref())?;
        // The user's own table serves many projects, so its strangers are no mistake.
        for entry in self.entries.iter().filter(|entry| entry.origin.layer != Layer::User) {
            let named = |guest| super::consent::is_named(guest, &entry.guest);
            if !entry.guest.is_empty() && !roster.guests().any(named) {
                let advice = match roster::find(roster.guests(), &entry.guest) {
                    Ok(guest) => format!("Did you mean {}?", guest.label),
                    Err(fault) => fault.hint.unwrap_or_default(),
                };
                let (name, place) = (entry.name(), &entry.origin.place);
                let warning = format!("`{name}` in {place} is no guest's label or id\n{advice}");
                roster.warnings.push(warning);
            }
        }
        Ok(roster)
    }

    /// Sets what a flag says, over every other source. `name` is as in a file: `epic.webhook`.
    pub fn set(&mut self, name: &str, value: impl ToString) -> Result<()> {
        self.add(vec![flag_entry(name, value.to_string(), "the command line")?])
    }

    /// [`Self::set`] for each of these flags that was given.
    pub fn set_given(
        &mut self,
        flags: impl IntoIterator<Item = (&'static str, Option<String>)>,
    ) -> Result<()> {
        flags
            .into_iter()
            .try_for_each(|(name, flag)| flag.map_or(Ok(()), |value| self.set(name, value)))
    }

    /// Uses this back end now, and writes it to the user's settings for next time. The address
    /// of an earlier choice goes with that choice; every other byte of the file stays as it is.
    pub fn save_backend(&mut self, backend: &str, base_url: Option<&str>) -> Result<()> {
        let remembered =
            |entry: &Entry| entry.origin.layer == Layer::User || entry.origin.place == CHOICE;
        let chosen_before =
            (self.entries.iter()).any(|entry| entry.key.name == "backend" && remembered(entry));
        let mut chosen = vec![("backend", Some(backend))];
        if chosen_before || base_url.is_some() {
            chosen.push(("base_url", base_url));
        }
        let new = (chosen.iter())
            .filter_map(|(name, value)| Some(flag_entry(name, (*value)?.to_owned(), CHOICE)))
            .collect::<Result<Vec<Entry>>>()?;
        self.entries.retain(|entry| {
            !remembered(entry) || chosen.iter().all(|(name, _)| *name != entry.key.name)
        });
        // What a flag said of the back end that is being replaced does not hold for the new one.
        if self.settings.backend.is_some() {
            self.entries.retain(|entry| {
                entry.origin.layer != Layer::Flag || !OF_THE_BACKEND.contains(&entry.key.name)
            });
        }
        self.add(new)?;

        let path = self.user_file();
        let edit = |source: &str| {
            (chosen.iter())
                .try_fold(source.to_owned(), |source, (name, value)| {
                    write::with_setting(&source, name, *value)
                })
                .ok_or_else(|| {
                    Error::new(format!("Cannot add to {} without harming it", path.display()))
                        .hint(format!("Set `backend: {backend}` there yourself."))
                })
        };
        if path.exists() {
            files::edit(&path, "settings file", entries::FILE_LIMIT, edit)
        } else {
            files::create(&path, edit("")?.as_bytes())
        }
    }

    /// Keeps the settings, and works in another checkout of the project. Consent to a script is
    /// looked at again, since that checkout's may differ.
    pub fn move_to(&mut self, project: Project) -> Result<()> {
        self.project = project;
        self.add(Vec::new())
    }

    pub fn user_file(&self) -> PathBuf {
        as_spelt(self.project.config.join(USER_FILE))
    }

    /// The file, variable or flag that set `name`; `None` for a default.
    pub fn origin_of(&self, name: &str) -> Option<&str> {
        self.in_force.get(name).map(|entry| entry.origin.place.as_str())
    }

    fn read(&mut self, path: &Path, layer: Layer) -> Result<Vec<Entry>> {
        if !files::is_present(path) {
            return Ok(Vec::new());
        }
        let twin = path.with_extension("yml");
        if twin != path && twin.exists() {
            let (twin, used) = (self.project.relative(&twin), self.project.relative(path));
            self.warnings.push(format!(
                "Skipping {twin}: {used} is used instead\nMove its settings into that file."
            ));
        }
        let origin =
            Origin { layer, place: self.project.relative(path), foreign: layer == Layer::Project };
        let table = entries::table(&origin.place, &entries::read(path)?)?;
        entries::collect(table, "", &origin, &mut self.warnings)
    }

    /// Replaces any earlier room, with its settings.
    pub(super) fn set_room(&mut self, room: Option<&Room>) -> Result<()> {
        self.entries.retain(|entry| entry.origin.layer != Layer::Room);
        self.room = room.cloned();
        self.add(room.map(|room| room.entries.clone()).unwrap_or_default())
    }

    /// Adds entries, and works the settings out afresh.
    pub(super) fn add(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.entries.extend(entries);
        self.entries.sort_by_key(|entry| entry.origin.layer);
        let mut settings = Settings::default();
        let mut own = Settings::default();
        let mut withheld = BTreeMap::new();
        let mut in_force = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| !self.outdated(entry)) {
            withheld.remove(&entry.name());
            if let Some(request) = self.unanswered(entry, &own) {
                withheld.insert(entry.name(), request);
                continue;
            }
            entry.store(&mut settings)?;
            if !entry.origin.foreign {
                entry.store(&mut own)?;
            }
            in_force.insert(entry.name(), entry.clone());
        }
        (self.settings, self.in_force) = (settings, in_force);
        self.withheld = withheld.into_values().collect();
        Ok(())
    }

    /// Whether `entry` describes a back end that a stronger source has swapped for another kind.
    /// The address of a local server must not receive a key meant for `--backend anthropic:…`.
    fn outdated(&self, entry: &Entry) -> bool {
        if !OF_THE_BACKEND.contains(&entry.key.name) {
            return false;
        }
        let layer = entry.origin.layer;
        let backends = || self.entries.iter().filter(|other| other.key.name == "backend");
        let beside = backends().rfind(|other| other.origin.layer == layer);
        let stronger = backends().rfind(|other| {
            other.origin.layer > layer && self.unanswered(other, &self.settings).is_none()
        });
        let provider = |backend: &Entry| keys::provider(&backend.value.prose());
        beside.zip(stronger).is_some_and(|(old, new)| provider(old) != provider(new))
    }

    /// The consent that `entry` still lacks, given the user's `own` settings.
    fn unanswered(&self, entry: &Entry, own: &Settings) -> Option<ConsentRequest> {
        ConsentRequest::for_entry(entry, own, &self.project.root)
            .filter(|request| !self.consents.covers(request))
    }
}

/// A value that the user gave just now, in `place`.
fn flag_entry(name: &str, value: String, place: &str) -> Result<Entry> {
    let key = keys::find(name).ok_or_else(|| Error::usage(format!("Unknown setting `{name}`")))?;
    let origin = Origin { layer: Layer::Flag, place: place.to_owned(), foreign: false };
    Entry::new(key, "", Node::Text(value), &origin)
}

/// A `.yaml` file, or its `.yml` twin where only that exists.
fn as_spelt(path: PathBuf) -> PathBuf {
    let twin = path.with_extension("yml");
    if files::is_present(&twin) && !files::is_present(path.as_path()) { twin } else { path }
}

#[cfg(test)]
mod tests;
