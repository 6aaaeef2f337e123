//! YAML files that are found by name, as rooms and agendas are. The project's win over the user's,
//! and the user's over those that are built in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::knowledge::Knowledge;
use crate::error::{Context, Error, Result};
use crate::roster::suggest;
use crate::store::{Project, files};
use crate::text;

pub struct Catalogue {
    /// What one of its files is. Their folders have this name in the plural.
    pub noun: &'static str,
}

impl Catalogue {
    pub fn project_folder(&self, project: &Project) -> PathBuf {
        project.root.join(format!("custom/{}s", self.noun))
    }

    fn folders(&self, project: &Project) -> [PathBuf; 2] {
        [project.config.join(format!("{}s", self.noun)), self.project_folder(project)]
    }

    pub fn built_in(&self, name: &str) -> String {
        Knowledge::text(&format!("{}s/{name}.yaml", self.noun)).unwrap_or_default()
    }

    /// Each name's file, or `None` for one that is built in.
    fn places(&self, project: &Project) -> Result<BTreeMap<String, Option<PathBuf>>> {
        let prefix = format!("{}s/", self.noun);
        let names = Knowledge::iter()
            .filter_map(|file| Some(file.strip_prefix(&prefix)?.strip_suffix(".yaml")?.to_owned()));
        let mut places: BTreeMap<_, _> =
            names.filter(|name| !name.contains('/')).map(|name| (name, None)).collect();
        for folder in self.folders(project) {
            places.extend(files_in(&folder)?.into_iter().map(|(name, path)| (name, Some(path))));
        }
        Ok(places)
    }

    /// The name as it is listed, and its file. `others` are names from elsewhere, for a suggestion.
    pub fn find<'a>(
        &self,
        project: &Project,
        typed: &str,
        others: impl IntoIterator<Item = &'a str>,
    ) -> Result<(String, Option<PathBuf>)> {
        let mut places = self.places(project)?;
        places
            .remove_entry(
                &name_of(Path::new(typed))
                    .filter(|_| !typed.contains('/'))
                    .unwrap_or_else(|| text::slug(typed)),
            )
            .ok_or_else(|| {
                let mut names: Vec<_> = places.keys().map(String::as_str).collect();
                for other in others {
                    names.push(other);
                }
                let all = format!("The {}s are: {}", self.noun, names.join(", "));
                Error::new(format!("There is no {} called '{typed}'", self.noun))
                    .hint(suggest(typed, names).unwrap_or(all))
            })
    }

    /// All that `load` can read, by name, and a warning for each file that is passed over.
    pub fn list<T>(
        &self,
        project: &Project,
        load: impl Fn(&str, Option<&Path>) -> Result<T>,
    ) -> (Vec<T>, Vec<String>) {
        let (mut found, mut warnings) = (Vec::new(), Vec::new());
        let places = self.places(project).unwrap_or_else(|fault| {
            warnings.push(fault.to_string());
            BTreeMap::new()
        });
        for entry in self.folders(project).iter().flat_map(fs::read_dir).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name_of(&entry.path()).is_none()
                && !name.starts_with('.')
                && !name.starts_with("readme")
            {
                warnings.push(format!(
                    "Skipping {}: every {} is a file whose name ends in .yaml",
                    project.relative(&entry.path()),
                    self.noun
                ));
            }
        }
        for (name, path) in places {
            match load(&name, path.as_deref()) {
                Ok(one) => found.push(one),
                Err(fault) => warnings.push(format!("Skipping the {} {name}: {fault}", self.noun)),
            }
        }
        (found, warnings)
    }
}

/// A folder that cannot be read is an error, since another file of the same name would be used.
pub fn files_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    if !files::is_present(folder) {
        return Ok(BTreeMap::new());
    }
    let entries = fs::read_dir(folder).context(format_args!("Cannot read {}", folder.display()))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths.into_iter().filter_map(|path| Some((name_of(&path)?, path))).collect())
}

fn name_of(path: &Path) -> Option<String> {
    let (stem, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
    let is_yaml =
        !stem.starts_with('.') && ["yaml", "yml"].contains(&text::fold(extension).as_str());
    is_yaml.then(|| text::slug(stem))
}
