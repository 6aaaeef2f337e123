//! Finding agendas: those that are built in, the user's and the project's.

mod parse;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::Workspace;
use super::catalogue::Catalogue;
use super::knowledge::BUILT_IN;
use super::settings::entries::FILE_LIMIT;
use crate::error::Result;
use crate::party::agenda::Agenda;
use crate::roster::Guest;
use crate::store::{Project, files};

const AGENDAS: Catalogue = Catalogue { noun: "agenda" };

#[derive(Debug, Clone)]
pub struct AgendaFile {
    pub agenda: Agenda,
    /// Its path, or `built-in`.
    pub source: String,
    pub text: String,
}

/// Every agenda by name, and what is wrong with any that cannot be read.
pub fn list(project: &Project, guests: &[&Guest]) -> (Vec<AgendaFile>, Vec<String>) {
    AGENDAS.list(project, |name, path| load(project, name, path, guests))
}

/// The agenda of this name. Whoever it names as a speaker must be among `guests`.
pub fn find(project: &Project, name: &str, guests: &[&Guest]) -> Result<AgendaFile> {
    let (name, path) = AGENDAS.find(project, name, [])?;
    load(project, &name, path.as_deref(), guests)
}

impl Workspace {
    /// The agenda that the settings name, or else the open discussion.
    pub fn agenda<'a>(&self, guests: impl IntoIterator<Item = &'a Guest>) -> Result<Agenda> {
        match &self.settings.agenda {
            Some(name) => {
                Ok(find(&self.project, name, &guests.into_iter().collect::<Vec<_>>())?.agenda)
            }
            None => Ok(Agenda::default()),
        }
    }
}

fn load(
    project: &Project,
    name: &str,
    path: Option<&Path>,
    guests: &[&Guest],
) -> Result<AgendaFile> {
    let (source, text) = match path {
        Some(path) => {
            project.confine(path)?;
            (project.relative(path), files::read_text(path, "agenda", FILE_LIMIT)?)
        }
        None => (BUILT_IN.to_owned(), AGENDAS.built_in(name)),
    };
    Ok(AgendaFile { agenda: parse::agenda(name, &source, &text, guests)?, source, text })
}
