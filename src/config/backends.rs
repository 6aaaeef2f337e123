//! The back ends as the settings describe them.

use std::time::Duration;

use super::Workspace;
use crate::backend::{Backends, Options, Spec};
use crate::error::Result;
use crate::roster::Guest;

impl Workspace {
    /// The back end of a guest or, with none, of Gaia: their own, or else the party's.
    pub fn speakers_backend(&self, speaker: Option<&Guest>) -> Result<Spec> {
        self.own_backend(speaker)?.map_or_else(|| self.default_backend(), Ok)
    }

    /// The chosen back end, or else the embedded model.
    pub fn default_backend(&self) -> Result<Spec> {
        (self.settings.backend.as_deref()).map_or_else(|| Ok(Spec::default()), str::parse)
    }

    /// A speaker's own back end, if they have one. With no guest, the speaker is Gaia.
    pub fn own_backend(&self, guest: Option<&Guest>) -> Result<Option<Spec>> {
        let name = match guest {
            Some(guest) => self.backend_of(guest)?,
            None => self.settings.moderator_backend.clone(),
        };
        name.map(|name| name.parse()).transpose()
    }

    pub fn backends(&self) -> Result<Backends> {
        Ok(Backends::new(Options {
            project: self.project.root.clone(),
            cache: self.project.cache.clone(),
            default: self.default_backend()?,
            base_url: self.settings.base_url.clone(),
            timeout: self.settings.timeout.map(Duration::from_secs),
            window: self.settings.window,
            small_model: self.settings.small_model,
            secrets: self.project.secrets(),
            is_party: false,
        }))
    }
}
