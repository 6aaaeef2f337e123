//! What the path in `local:PATH` leads to.

use std::path::{Path, PathBuf};

use super::catalogue;
use crate::error::{Error, Result};
use crate::inference::convert::{ends_in, files};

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
            [first, ..] => Err(Error::new(format!("The folder {model} holds several models"))
                .hint(format!("Name one, such as --backend local:{}.", first.display()))),
            [] => Err(Error::new(format!(
                "There is no embedded model, GGUF file or folder of safetensors called {model}"
            ))
            .hint(format!("Choose one of {}, or give a path.", catalogue::names()))),
        }
    }

    pub fn path(&self) -> &Path {
        let (Self::Gguf(path) | Self::Safetensors(path)) = self;
        path
    }
}
