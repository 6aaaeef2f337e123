//! What the path in `local:PATH` leads to.

use std::fs;
use std::path::{Path, PathBuf};

use super::catalogue;
use crate::error::{Error, Result};

pub enum Source {
    Gguf(PathBuf),
    /// A folder as Transformers saves it.
    Safetensors(PathBuf),
}

impl Source {
    pub fn find(model: &str) -> Result<Self> {
        // A shell leaves the tilde in `local:~/model.gguf` alone.
        let path = match model.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => PathBuf::from(model),
        };
        // Links stay unresolved: in Hugging Face's own cache they lead to files without names.
        let path = std::path::absolute(&path).unwrap_or(path);
        if path.is_file() {
            return Ok(match path.parent() {
                Some(folder) if ends_in(&path, "safetensors") => {
                    Self::Safetensors(folder.to_owned())
                }
                _ => Self::Gguf(path),
            });
        }
        if !files(&path, "safetensors").is_empty() {
            // `..` is no name for a model.
            return Ok(Self::Safetensors(path.canonicalize().unwrap_or(path)));
        }
        match files(&path, "gguf").as_slice() {
            [only] => Ok(Self::Gguf(only.clone())),
            [first, ..] => Err(
                Error::new(format!("The folder {model} holds several models")).hint(format!(
                    "Name one, such as --backend local:{}.",
                    first.display()
                )),
            ),
            [] => Err(Error::new(format!(
                "There is no embedded model, GGUF file or folder of safetensors called {model}"
            ))
            .hint(format!(
                "Choose one of {}, or give a path.",
                catalogue::names()
            ))),
        }
    }

    pub fn path(&self) -> &Path {
        let (Self::Gguf(path) | Self::Safetensors(path)) = self;
        path
    }
}

/// The files of a folder that have this ending, sorted.
pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        // macOS leaves a `._NAME` beside each file that it copies to another system's disk.
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| ends_in(path, ending) && path.is_file())
        .collect();
    files.sort();
    files
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
