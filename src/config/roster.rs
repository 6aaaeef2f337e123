//! Loading the roster: the five places agents can come from, in order, and the stakeholders.

use std::path::{Path, PathBuf};

use super::knowledge::{BUILT_IN, Knowledge};

use super::stakeholders;
use crate::error::{Error, Result};
use crate::roster::manifest::{self, Listed, Manifest};
use crate::roster::{Guest, Roster, bmad, persona};
use crate::store::Project;
use crate::store::files::{self, MIB};
use crate::{text, yaml};

const MANIFEST_LIMIT: u64 = 4 * MIB;
const AGENT_FILE_LIMIT: u64 = MIB;
const GAIA_MANIFESTS: [&str; 3] = [
    "knowledge/agent-manifest.csv",
    "plugins/gaia/knowledge/agent-manifest.csv",
    "_gaia/_config/agent-manifest.csv",
];
const BMAD_MANIFESTS: [&str; 3] = [
    "_bmad/_config/agent-manifest.csv",
    ".bmad/_cfg/agent-manifest.csv",
    "bmad/_cfg/agent-manifest.csv",
];

pub(super) fn load(project: &Project, manifest: Option<&Path>) -> Result<Roster> {
    let mut search = Search { project, warnings: Vec::new(), language: None };
    let (source, mut agents) = search.agents(manifest)?;
    if manifest.is_none() {
        search.warnings.extend(super::bmad::party(&project.root)?.join(&mut agents)?);
    }
    let discovery = stakeholders::discover(project);
    Ok(Roster {
        warnings: [search.warnings, discovery.warnings].concat(),
        language: search.language,
        ..Roster::new(source, agents, discovery.stakeholders)
    })
}

/// The cast that comes with the program.
pub(super) fn built_in() -> Result<Vec<Guest>> {
    let source = Knowledge::text("agent-manifest.csv").unwrap_or_default();
    let agents = manifest::parse(BUILT_IN, &source)?.agents.into_iter();
    let complete = |Listed { mut guest, .. }: Listed| {
        let file = Knowledge::text(&format!("agents/{}.md", guest.id));
        persona::complete(&mut guest, &file.unwrap_or_default()).map_err(Error::new)?;
        Ok(guest)
    };
    agents.map(complete).collect()
}

struct Search<'a> {
    project: &'a Project,
    warnings: Vec<String>,
    language: Option<String>,
}

/// A source's name, and its agents.
type Found = (String, Vec<Guest>);

impl Search<'_> {
    fn agents(&mut self, named: Option<&Path>) -> Result<Found> {
        let root = &self.project.root;
        let present = |names: [&str; 3]| -> Vec<PathBuf> {
            let paths = names.iter().map(|name| root.join(name));
            paths.filter(|path| files::is_present(path)).collect()
        };
        let mut first = present(GAIA_MANIFESTS);
        first.splice(..0, named.map(|path| self.project.locate(path)));
        if let Some(found) = self.first_manifest(&first)? {
            return Ok(found);
        }
        if let Some(found) = self.bmad_config()? {
            return Ok(found);
        }
        match self.first_manifest(&present(BMAD_MANIFESTS))? {
            Some(found) => {
                self.language =
                    self.language.take().or_else(|| older_language(&root.join(&found.0)));
                Ok(found)
            }
            None => {
                if ["_bmad", ".bmad", "bmad/_cfg"].iter().any(|folder| root.join(folder).is_dir()) {
                    self.warnings.push(format!(
                        "This project's BMAD install lists no agents, so the built-in ones are used\nThey were looked for in the [agents] tables of {}, and in {}. Run BMAD's installer again, or name a file with --manifest.",
                        bmad::FILES.join(", "),
                        BMAD_MANIFESTS.join(", ")
                    ));
                }
                Ok((BUILT_IN.to_owned(), built_in()?))
            }
        }
    }

    fn first_manifest(&mut self, paths: &[PathBuf]) -> Result<Option<Found>> {
        for path in paths {
            let name = self.project.relative(path);
            let source = files::read_text(path, "manifest", MANIFEST_LIMIT)?;
            let agents = self.complete(manifest::parse(&name, &source)?, path);
            if !agents.is_empty() {
                return Ok(Some((name, agents)));
            }
            let warning = format!("The manifest {name} lists no agents, so it is not used");
            self.warnings.push(warning);
        }
        Ok(None)
    }

    fn bmad_config(&mut self) -> Result<Option<Found>> {
        let config = super::bmad::config(&self.project.root)?;
        let path = self.project.root.join(bmad::FILES[0]);
        let agents = self.complete(config.manifest()?, &path);
        self.language = config.language;
        Ok((!agents.is_empty()).then(|| (config.files.join(", "), agents)))
    }

    /// The manifest's agents, each with what their own file adds.
    fn complete(&mut self, manifest: Manifest, path: &Path) -> Vec<Guest> {
        self.warnings.extend(manifest.warnings);
        let mut agents = Vec::new();
        for mut listed in manifest.agents {
            if let Some(file) = self.agent_file(&listed, path) {
                let read =
                    files::read_text(&file, "agent file", AGENT_FILE_LIMIT).and_then(|source| {
                        persona::complete(&mut listed.guest, &source).map_err(|fault| {
                            let name = self.project.relative(&file);
                            Error::new(format!(
                                "The `backend` of {name} is not used: invalid YAML frontmatter"
                            ))
                            .hint(fault)
                        })
                    });
                self.warnings.extend(read.err().map(|fault| fault.to_string()));
            }
            agents.push(listed.guest);
        }
        agents
    }

    fn agent_file(&self, listed: &Listed, manifest: &Path) -> Option<PathBuf> {
        let root: &Path = &self.project.root;
        let folders: Vec<_> = manifest.ancestors().skip(1).take(2).collect();
        let named = bmad::from_project_root(&listed.path);
        // A manifest comes with a clone, so it gets no say over files elsewhere on the machine.
        let home = match folders.last() {
            Some(folder) if !manifest.starts_with(root) => folder,
            _ => root,
        };
        (folders.iter())
            .map(|folder| folder.join(format!("agents/{}.md", listed.guest.id)))
            .chain([root.join(&named)])
            .filter_map(|path| path.canonicalize().ok())
            .find(|path| path.is_file() && (path.starts_with(root) || path.starts_with(home)))
    }
}

/// The language of a BMAD install that has a CSV manifest, from the `core/config.yaml` beside it.
fn older_language(manifest: &Path) -> Option<String> {
    let path = manifest.parent()?.with_file_name("core").join("config.yaml");
    let source = files::read_text(&path, "BMAD configuration", AGENT_FILE_LIMIT).ok()?;
    let language = yaml::parse(&source).ok()?.get("communication_language")?.prose();
    (!language.is_empty()).then(|| text::shorten(&language, 100))
}
