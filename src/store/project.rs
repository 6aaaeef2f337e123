//! The project's folder, and the user's own folders beside it.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::files;
use crate::error::{Context, Error, Result};
use crate::secrets::{self, Secrets};

const APP: &str = "gaia-party";
/// What makes a folder a project: our own files, or GAIA's or BMAD's.
const SIGNS: [&str; 13] = [
    "custom/party.yaml",
    "custom/party.yml",
    "custom/stakeholders",
    "custom/rooms",
    "custom/tasks",
    "custom/agendas",
    ".gaia",
    "_gaia",
    "_bmad",
    "_bmad-output",
    ".bmad",
    "bmad/_cfg",
    "bmad/bmm",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Absolute, with links resolved, so that it identifies the project.
    pub root: PathBuf,
    /// Where a path that the user types starts: the current folder, or the one given with `-C`.
    pub typed_in: PathBuf,
    /// The user's settings.
    pub config: PathBuf,
    /// Journals and consents.
    pub state: PathBuf,
    /// Downloaded models.
    pub cache: PathBuf,
}

impl Project {
    /// The name of its folder.
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
    /// The project in the folder `given`, or else the nearest one at or above the current folder.
    pub fn open(given: Option<&Path>) -> Result<Self> {
        let folder = given.unwrap_or(Path::new("."));
        let typed_in =
            folder.canonicalize().ok().filter(|root| root.is_dir()).ok_or_else(|| {
                Error::usage(format!("There is no folder {}", folder.display()))
                    .hint("Give --project a folder that exists.")
            })?;
        let base = etcetera::choose_base_strategy()
            .context("Cannot find your home folder")
            .map_err(|error| error.hint("Set HOME, and run the command again."))?;
        let home = base.home_dir().canonicalize().unwrap_or_default();
        let here = Self {
            root: typed_in.clone(),
            typed_in,
            config: base.config_dir().join(APP),
            state: base.state_dir().unwrap_or_else(|| base.data_dir()).join(APP),
            cache: base.cache_dir().join(APP),
        };
        let at = |root: &Path| Self { root: root.to_owned(), ..here.clone() };
        let has_signs =
            |folder: &Path| SIGNS.iter().any(|sign| files::is_present(&folder.join(sign)));
        // A project whose parties were all saved elsewhere, or not yet, has no sign but those parties.
        let has_parties = |folder: &Path| {
            std::fs::read_dir(at(folder).state_folder().join("parties"))
                .is_ok_and(|mut journals| journals.next().is_some())
        };
        let found = || {
            nearest(&here.root, &home, has_signs)
                .or_else(|| nearest(&here.root, &home, has_parties))
        };
        Ok(at(given.is_none().then(found).flatten().unwrap_or(&here.root)))
    }

    /// Where transcripts and drafts are saved.
    pub fn artifacts(&self) -> PathBuf {
        self.root.join(".gaia/artifacts/creative-artifacts")
    }

    /// A path that the user typed: from where they typed it, else from the project's folder or the
    /// current one. A link at its end stays a link, so that [`Self::confine`] can tell.
    pub fn locate(&self, typed: &Path) -> PathBuf {
        let places = [self.typed_in.join(typed), self.root.join(typed), typed.to_owned()];
        let found = places.iter().find(|path| path.exists()).unwrap_or(&places[0]);
        match found.canonicalize() {
            Ok(real) if real.starts_with(&self.root) || self.confine(found).is_ok() => real,
            _ => found.components().collect(),
        }
    }

    /// Refuses a path of the project that a link takes out of it. A link comes with a clone, and
    /// could lead to anything on this machine.
    pub fn confine(&self, path: &Path) -> Result<()> {
        let existing = path.ancestors().find(|path| path.symlink_metadata().is_ok());
        let is_named_inside = path.starts_with(&self.root) && !path.iter().any(|part| part == "..");
        let stays =
            |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&self.root));
        if is_named_inside && !existing.is_some_and(stays) {
            let message = format!(
                "{} is a link that leads out of the project, or nowhere",
                self.relative(path)
            );
            return Err(Error::new(message).hint("Put a copy of the file in its place."));
        }
        Ok(())
    }

    /// The secrets in the environment, and in the `.env` files of the project's folder and of its
    /// repository's top.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for (name, value) in std::env::vars_os() {
            secrets.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        for (name, value) in super::withheld::all() {
            secrets.add_key(name, &value);
        }
        let top = self.root.ancestors().find(|folder| folder.join(".git").exists());
        for folder in
            [Some(self.root.as_path()), top.filter(|top| *top != self.root)].into_iter().flatten()
        {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                if secrets::is_dotenv(&entry.file_name().to_string_lossy()) {
                    secrets.add_dotenv(
                        &files::read_text(&entry.path(), "file", files::MIB).unwrap_or_default(),
                    );
                }
            }
        }
        secrets
    }

    /// A project whose own folders and the user's all lie under `folder`.
    #[cfg(test)]
    pub fn for_test(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap();
        Self {
            config: folder.join(".home/config"),
            state: folder.join(".home/state"),
            cache: folder.join(".home/cache"),
            typed_in: folder.clone(),
            root: folder,
        }
    }

    /// A path as the user is shown it: relative where it lies inside the project.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }
}

/// The search stops at the repository's top, and below the home folder.
fn nearest<'a>(
    start: &'a Path,
    home: &Path,
    is_project: impl Fn(&Path) -> bool,
) -> Option<&'a Path> {
    for folder in start.ancestors().take_while(|folder| *folder != home) {
        if is_project(folder) {
            return Some(folder);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}
