//! Saved rooms: a guest list, a scene and settings under one name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Workspace;
use super::catalogue::{self, Catalogue};
use super::knowledge::BUILT_IN;
use super::roster;
use super::settings::entries::{self, Entry, Layer, Origin, VERSION};
use super::settings::keys;
use crate::error::{Context, Error, Result};
use crate::roster::{Guest, Invitation, Invited, Roster, bmad_party, suggest};
use crate::store::{Project, files};
use crate::text;
use crate::yaml::{self, Node};

const ROOMS: Catalogue = Catalogue { noun: "room" };
const LIST_LIMIT: usize = 1_000;
const FIELDS: [&str; 9] = [
    "description",
    "scene",
    "memory",
    "guests",
    "all",
    "modules",
    "stakeholders",
    "tags",
    "settings",
];
/// What shapes a discussion. Back ends belong to a person's machine, so they are not saved unasked.
const SAVED_SETTINGS: [&str; 6] =
    ["agenda", "language", "rounds", "teammates", "vote", "max_tokens"];

#[derive(Debug, Clone)]
pub struct Room {
    /// Its file's name, without the extension.
    pub name: String,
    /// Its file, or `built-in`.
    pub source: String,
    pub description: String,
    pub scene: String,
    /// Whether its parties remember its earlier ones.
    pub memory: bool,
    pub invitation: Invitation,
    /// About unknown keys in its file.
    pub warnings: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Debug, Clone, Default)]
pub struct NewRoom {
    pub name: String,
    pub description: String,
    /// Where this is empty, the scene in force is saved.
    pub scene: String,
    pub guests: Vec<Guest>,
    pub memory: bool,
    /// Whether the project's room of this name may be overwritten.
    pub replace: bool,
}

/// Every room by name, and what is wrong with any that cannot be read.
pub fn list(project: &Project) -> (Vec<Room>, Vec<String>) {
    let (mut rooms, mut warnings) = ROOMS.list(project, |name, path| load(project, name, path));
    match bmad_groups(project) {
        Ok(groups) => {
            rooms.retain(|room| groups.iter().all(|group| group.name != room.name));
            rooms.extend(groups);
            rooms.sort_by(|one, other| one.name.cmp(&other.name));
        }
        Err(fault) => warnings.push(fault.to_string()),
    }
    (rooms, warnings)
}

pub fn find(project: &Project, name: &str) -> Result<Room> {
    let mut groups = bmad_groups(project)?;
    if let Some(at) = groups.iter().position(|group| group.name == text::slug(name)) {
        return Ok(groups.swap_remove(at));
    }
    match ROOMS.find(project, name, groups.iter().map(|group| group.name.as_str())) {
        Ok((name, path @ Some(_))) => load(project, &name, path.as_deref()),
        // A group also goes by its title, which wins only over a built-in room.
        found => {
            match groups.iter().position(|group| text::slug(&group.description) == text::slug(name))
            {
                Some(at) => Ok(groups.swap_remove(at)),
                None => found.and_then(|(name, _)| load(project, &name, None)),
            }
        }
    }
}

/// The team's groups in BMAD's party mode, apart from those for whose name the project has a room.
fn bmad_groups(project: &Project) -> Result<Vec<Room>> {
    let groups = super::bmad::party(&project.root)?.groups;
    let own = if groups.is_empty() {
        BTreeMap::new()
    } else {
        catalogue::files_in(&ROOMS.project_folder(project))?
    };
    let named = groups.iter().map(|group| {
        (text::slug(if group.id.is_empty() { &group.name } else { &group.id }), group)
    });
    let room = |(name, group): (String, &bmad_party::Group)| {
        let fields = serde_json::json!({"description": group.name, "memory": group.memory, "guests": group.members, "scene": Some(&group.scene).filter(|scene| !scene.trim().is_empty())});
        parse(
            &name,
            group.file,
            &serde_yaml::to_string(&fields).context("Cannot read the group")?,
            true,
        )
    };
    named.filter(|(name, _)| !name.is_empty() && !own.contains_key(name)).map(room).collect()
}

/// Writes `custom/rooms/{slug}.yaml`, with the discussion's settings that were chosen for this run.
pub fn save(workspace: &Workspace, new: &NewRoom) -> Result<PathBuf> {
    let slug = text::slug(&text::shorten(&new.name, 60));
    if slug.is_empty() {
        return Err(
            Error::usage("The room's name is missing").hint("Give a name such as weekly-ops.")
        );
    }
    // A real person is seated for one party.
    let personas: Vec<_> = new
        .guests
        .iter()
        .filter(|guest| !guest.is_person())
        .map(|guest| guest.label.as_str())
        .collect();
    if personas.is_empty() {
        return Err(
            Error::usage("A room needs at least one guest").hint("Invite someone, then save.")
        );
    }
    let mut file = serde_yaml::Mapping::new();
    file.insert("version".into(), VERSION.into());
    let scene = match new.scene.trim() {
        "" => workspace.settings.scene.as_deref().unwrap_or_default(),
        scene => scene,
    };
    for (field, value) in [("description", new.description.trim()), ("scene", scene)] {
        if !value.is_empty() {
            file.insert(field.into(), text::clean(value).into());
        }
    }
    if new.memory {
        file.insert("memory".into(), true.into());
    }
    file.insert("guests".into(), personas.into_iter().collect());
    let settings: serde_yaml::Mapping = (SAVED_SETTINGS.iter())
        .filter_map(|name| workspace.in_force.get(*name))
        .filter(|entry| matches!(entry.origin.layer, Layer::Flag | Layer::Room))
        .map(|entry| (entry.name().into(), unquoted(&entry.value.prose())))
        .collect();
    if !settings.is_empty() {
        file.insert("settings".into(), settings.into());
    }
    let source = serde_yaml::to_string(&file).context("Cannot write the room")?;
    parse(&slug, "the new room", &source, true)?;

    let folder = ROOMS.project_folder(&workspace.project);
    let existing = catalogue::files_in(&folder)?.remove(&slug);
    if let Some(path) = &existing
        && !new.replace
    {
        return Err(Error::new(format!("{} already exists", workspace.project.relative(path)))
            .hint("Choose another name, or overwrite it with `gaia-party room save --replace`."));
    }
    let path = existing.unwrap_or_else(|| folder.join(format!("{slug}.yaml")));
    let write = if new.replace { files::replace } else { files::create };
    write(&path, source.as_bytes())?;
    Ok(path)
}

/// A number or a switch as a person would write it, without quotation marks.
fn unquoted(value: &str) -> serde_yaml::Value {
    (value.parse::<u64>().map(Into::into))
        .or_else(|_| value.parse::<bool>().map(Into::into))
        .unwrap_or_else(|_| value.into())
}

impl Room {
    /// The settings it asks for beside its scene, by name, as typed.
    pub fn settings(&self) -> BTreeMap<String, String> {
        (self.entries.iter())
            .filter(|entry| entry.key.name != "scene")
            .map(|entry| (entry.name(), entry.value.prose()))
            .collect()
    }
}

impl Workspace {
    /// Takes on the room's scene and settings, and gives its guests. One who has left the roster
    /// costs a warning, not the party.
    pub fn enter_room(&mut self, room: &Room, roster: &Roster) -> Result<Invited> {
        let mut invited = Invited { guests: Vec::new(), warnings: room.warnings.clone() };
        // A built-in room works on any roster: it brings along whoever the project lacks.
        let cast = if room.source == BUILT_IN { roster::built_in()? } else { Vec::new() };
        for name in &room.invitation.names {
            let coded = roster
                .agents
                .iter()
                .find(|agent| room.source.ends_with(".toml") && bmad_party::has_code(agent, name));
            let one = Invitation {
                names: vec![coded.map_or(name, |agent| &agent.label).clone()],
                ..Invitation::default()
            };
            let spare = cast.iter().find(|guest| guest.name == *name);
            let here = |guest: &Guest| text::fold(&guest.name) == text::fold(name);
            match roster.select(&one) {
                _ if spare.is_some() && !roster.guests().any(here) => invited.add(spare),
                Ok(found) => invited.join(found),
                Err(fault) => (invited.warnings)
                    .push(format!("The room {} is a guest short: {fault}", room.name)),
            }
        }
        invited.join(roster.select(&Invitation { names: Vec::new(), ..room.invitation.clone() })?);
        self.set_room(Some(room))?;
        Ok(invited)
    }

    /// Drops the scene and settings of the room last entered.
    pub fn leave_room(&mut self) -> Result<()> {
        self.set_room(None)
    }
}

fn load(project: &Project, name: &str, path: Option<&Path>) -> Result<Room> {
    let Some(path) = path else {
        return parse(name, BUILT_IN, &ROOMS.built_in(name), false);
    };
    let foreign = path.starts_with(ROOMS.project_folder(project));
    parse(name, &project.relative(path), &entries::read(path)?, foreign)
}

fn parse(name: &str, place: &str, source: &str, foreign: bool) -> Result<Room> {
    let origin = Origin { layer: Layer::Room, place: place.to_owned(), foreign };
    let mut room = Room {
        name: name.to_owned(),
        source: place.to_owned(),
        description: String::new(),
        scene: String::new(),
        memory: false,
        invitation: Invitation::default(),
        warnings: Vec::new(),
        entries: Vec::new(),
    };
    let mut settings = Vec::new();
    let mut fields = entries::table(place, source)?;
    // `memory` belongs to a room alone, and people write it among the settings too.
    let misplaced: Vec<_> = fields
        .iter_mut()
        .flat_map(|(_, value)| match value {
            Node::Table(table) => {
                table.extract_if(.., |(name, _)| yaml::key(name) == "memory").collect()
            }
            _ => Vec::new(),
        })
        .collect();
    for (field, value) in misplaced.into_iter().chain(fields) {
        let wrong = |wanted: String| {
            Error::new(format!("`{field}` in {place} must be {wanted}"))
                .hint("Change it, or leave it out.")
        };
        match (yaml::key(&field).as_str(), value) {
            (_, Node::Empty) => {}
            ("description", value) => room.description = text::shorten(&value.prose(), 300),
            ("guests" | "modules" | "tags", value)
                if value.prose().split([',', ';']).count() > LIST_LIMIT =>
            {
                return Err(wrong(format!("a list of at most {LIST_LIMIT}")));
            }
            ("guests", value) => room.invitation.names = value.items(),
            ("modules", value) => room.invitation.modules = value.items(),
            ("tags", value) => room.invitation.tags = value.items(),
            ("all", value) => {
                room.invitation.all = super::settings::switch(&value).map_err(wrong)?
            }
            ("memory", value) => room.memory = super::settings::switch(&value).map_err(wrong)?,
            ("stakeholders", value) => {
                room.invitation.stakeholders = super::settings::switch(&value).map_err(wrong)?
            }
            ("settings", Node::Table(table)) => settings.extend(table),
            ("settings", _) => return Err(wrong("a table of `name: value` lines".to_owned())),
            // The scene is a setting, and any other may stand beside it too.
            (_, value) if keys::find(&field).is_some() => settings.push((field, value)),
            _ => room.warnings.push(format!(
                "Unknown field `{}` in {place}\n{}",
                text::shorten(&field, 80),
                suggest(&field, FIELDS)
                    .unwrap_or_else(|| format!("A room has: {}", FIELDS.join(", ")))
            )),
        }
    }
    room.entries = entries::collect(settings, "", &origin, &mut room.warnings)?;
    let scene = room.entries.iter().rfind(|entry| entry.key.name == "scene");
    room.scene = scene.map(|entry| entry.value.prose()).unwrap_or_default();
    Ok(room)
}
