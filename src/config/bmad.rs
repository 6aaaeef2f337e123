//! Reading BMAD's layered TOML files from a project.

use std::path::Path;

use crate::error::Result;
use crate::roster::bmad::{self, Config};
use crate::roster::bmad_party::{self, Party};
use crate::store::files::{self, MIB};

const LIMIT: u64 = 4 * MIB;

pub fn config(root: &Path) -> Result<Config> {
    let mut config = Config::default();
    for (name, source) in layers(root, &bmad::FILES)? {
        config.merge(name, &source)?;
        config.files.push(name);
    }
    Ok(config)
}

pub fn party(root: &Path) -> Result<Party> {
    let mut party = Party::default();
    for (name, source) in layers(root, &bmad_party::FILES)? {
        party.merge(name, &source)?;
    }
    if !party.groups.is_empty() {
        for (name, source) in layers(root, &bmad_party::INSTALLED)? {
            party.add_named_members(name, &source)?;
        }
    }
    Ok(party)
}

/// The files among `names` that the project has, each with its text.
fn layers(root: &Path, names: &[&'static str]) -> Result<Vec<(&'static str, String)>> {
    let present = names.iter().filter(|name| files::is_present(&root.join(name)));
    present
        .map(|name| Ok((*name, files::read_text(&root.join(name), "BMAD configuration", LIMIT)?)))
        .collect()
}
