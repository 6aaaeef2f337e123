//! The project's folder, and the user's own folders beside it.

use crate::error::{Context, Error, Result};
use crate::text;
use etcetera::BaseStrategy;
use std::path::{Path, PathBuf};

const APP: &str = "gaia-party";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Absolute, with links resolved, so that it identifies the project.
    pub root: PathBuf,
    /// The user's settings.
    pub config: PathBuf,
    /// Journals and consents.
    pub state: PathBuf,
    /// Downloaded models.
    pub cache: PathBuf,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let root: PathBuf = folder
            .canonicalize()
            .ok()
            .filter(|root| root.is_dir())
            .ok_or_else(|| {
                Error::usage(format!("There is no folder {}", folder.display()))
                    .hint("Give --project a folder that exists.")
            })?;
        let base = etcetera::choose_base_strategy()
            .context("Cannot find your home folder")
            .map_err(|error| error.hint("Set HOME, and run the command again."))?;
        Ok(Self {
            root,
            config: base.config_dir().join(APP),
            state: base
                .state_dir()
                .unwrap_or_else(|| base.data_dir())
                .join(APP),
            cache: base.cache_dir().join(APP),
        })
    }

    /// This project's folder in the user's state directory.
    pub fn own_state(&self) -> PathBuf {
        let name: String = text::slug(&self.root.file_name().unwrap_or_default().to_string_lossy());
        let digest: u64 = text::digest(self.root.as_os_str().as_encoded_bytes());
        let name: &str = &name[..name.floor_char_boundary(64)];
        self.state.join(format!("projects/{name}-{digest:016x}"))
    }

    /// Where transcripts and drafts are saved.
    pub fn artifacts(&self) -> PathBuf {
        self.root.join(".gaia/artifacts/creative-artifacts")
    }

    /// A path that the user typed: from the project's folder, or else from the current one.
    pub fn locate(&self, typed: &Path) -> PathBuf {
        let inside: PathBuf = self.root.join(typed);
        (inside.canonicalize().or_else(|_| typed.canonicalize())).unwrap_or(inside)
    }

    /// A path as the user is shown it: relative where it lies inside the project.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .unwrap_or(path)
            .display()
            .to_string()
    }
}
