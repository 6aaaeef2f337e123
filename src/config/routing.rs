//! Keeping a resumed party on the back ends that it began with, whatever the settings say now.

use std::collections::BTreeMap;

use super::settings::entries::{Entry, Layer, Origin};
use super::settings::keys::{self, BY_GUEST};
use super::workspace::OF_THE_BACKEND;
use super::{Workspace, rooms};
use crate::backend::{self, Spec};
use crate::error::{Error, Result};
use crate::party::{GAIA, Party, Routing};
use crate::secrets::{self, MASK};
use crate::yaml::Node;

/// The settings that say who gets the party's words.
const DESTINATIONS: [&str; 4] = ["backend", "base_url", "moderator_backend", BY_GUEST];
/// These are kept only where no file would give them again, so that a file can still mend them.
const TUNING: [&str; 3] = ["timeout", "window", "small_model"];
const NAME_ANOTHER: &str = "or name a back end with --backend";

impl Workspace {
    pub fn routing(&self) -> Routing {
        let secrets = self.project.secrets();
        let mut routing = Routing::default();
        routing.settings.insert("backend".to_owned(), Spec::default().name());
        for (name, entry) in &self.in_force {
            let is_kept = DESTINATIONS.contains(&entry.key.name)
                || (TUNING.contains(&entry.key.name) && entry.origin.layer >= Layer::Room);
            if let (true, Node::Text(value)) = (is_kept, &entry.value) {
                routing.settings.insert(name.clone(), secrets::storable(value, &secrets));
                if entry.origin.foreign {
                    routing.from_project.insert(name.clone(), entry.origin.place.clone());
                }
            }
        }
        for name in backend::address_variables() {
            if let Ok(value) = std::env::var(name) {
                routing.variables.insert(name.to_owned(), secrets::storable(&value, &secrets));
            }
        }
        routing
    }

    /// Puts the party's own back ends into force. Only a flag wins over them: a variable may be
    /// set in every shell.
    pub fn route_like(&mut self, party: &Party) -> Result<()> {
        let flagged: BTreeMap<_, _> = (self.entries.iter())
            .filter(|entry| entry.origin.layer == Layer::Flag)
            .map(|entry| (entry.name(), entry.value.prose()))
            .collect();
        let is_named = flagged.contains_key("backend");
        let Some(routing) = &party.plan().routing else {
            return if is_named { Ok(()) } else { self.route_like_version_1(party) };
        };
        let is_replaced = is_named && flagged.get("backend") != routing.settings.get("backend");
        let is_open =
            |name: &str| is_replaced && (name == "backend" || OF_THE_BACKEND.contains(&name));
        let mut stored = Vec::new();
        for (name, value) in &routing.settings {
            if flagged.contains_key(name) || is_open(name) {
                continue;
            }
            let (key, guest) = name.split_once('.').unwrap_or((name, ""));
            let Some(key) = keys::find(key) else { continue };
            let file = routing.from_project.get(name);
            let origin = Origin {
                layer: Layer::Variable,
                place: file.map_or("the party's journal", String::as_str).to_owned(),
                foreign: file.is_some(),
            };
            stored.push(if value.contains(MASK) {
                self.unmasked(name, value)?
            } else {
                Entry::new(key, guest, Node::Text(value.clone()), &origin)?
            });
        }
        self.entries.retain(|entry| {
            entry.origin.layer == Layer::Flag
                || is_open(entry.key.name)
                || !DESTINATIONS.contains(&entry.key.name)
        });
        self.add(stored)?;

        let now = self.routing().variables;
        for speaker in party.guests().map(Some).chain([None]) {
            let own = self.own_backend(speaker).ok().flatten();
            if own.is_none() && (is_named || self.settings.base_url.is_some()) {
                continue;
            }
            let variable = own.map_or_else(|| self.default_backend(), Ok)?.address_variable();
            if let Some(name) =
                variable.filter(|name| now.get(*name) != routing.variables.get(*name))
            {
                let before = routing
                    .variables
                    .get(name)
                    .map_or("not set".to_owned(), |value| format!("set to {value}"));
                return Err(Error::new(format!(
                    "The party began with {name} {before}, and would now go to another address"
                ))
                .hint(format!("Put the variable back as it was, {NAME_ANOTHER}.")));
            }
        }
        Ok(())
    }

    /// The entry of a settings file, a variable or a room of which `stored` is the storable part.
    fn unmasked(&self, name: &str, stored: &str) -> Result<Entry> {
        let (secrets, rooms) = (self.project.secrets(), rooms::list(&self.project).0);
        let mut entries = self.entries.iter().chain(rooms.iter().flat_map(|room| &room.entries));
        let is_it = |entry: &&Entry| {
            entry.name() == name
                && matches!(&entry.value, Node::Text(value) if secrets::storable(value, &secrets) == stored)
        };
        entries.find(is_it).cloned().ok_or_else(|| {
            let how = match name {
                "base_url" => {
                    format!("Give the whole address again with --base-url, {NAME_ANOTHER}.")
                }
                "backend" => "Give it again with --backend.".to_owned(),
                _ => format!("Set `{name}` again, as it was."),
            };
            Error::new(format!(
                "A part of this party's `{name}` was not stored, since it may be a key: {stored}"
            ))
            .hint(how)
        })
    }

    /// A version 1 journal has only the flags, so a room's back end or a changed setting shows in
    /// nothing but the name of the back end that each reply came from.
    fn route_like_version_1(&mut self, party: &Party) -> Result<()> {
        for (name, value) in &party.plan().flags {
            if self.in_force.get(name).is_none_or(|entry| entry.origin.layer != Layer::Flag) {
                self.set(name, value)?;
            }
        }
        for speaker in party.guests().map(Some).chain([None]) {
            let now = self.speakers_backend(speaker)?.name();
            if let Some(before) = party
                .backend_of(speaker.map_or(GAIA, |guest| &guest.label))
                .filter(|before| *before != now)
            {
                return Err(Error::new(format!("The party was held on {before}, and the settings now give {now}"))
                    .hint("Name the back end to go on with, with --backend and, if it needs one, --base-url."));
            }
        }
        Ok(())
    }
}
