//! The cache in which any model is made ready to load, as one GGUF file. That file takes its
//! name only when it is whole, and one process at a time works in a model's folder.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use super::OnProgress;
use super::catalogue::{self, Catalogue, Named};
use super::hub::{Hub, Trouble};
use super::source::Source;
use crate::backend::wire::Progress;
use crate::error::{Error, Result};
use crate::inference::convert::{self, Converted};
use crate::text;

const WEIGHTS: &str = "model.gguf";

/// Marks that the user has been told what to expect of this model.
const INTRODUCED: &str = "introduced";

pub struct Store {
    /// A folder for each model. A change of their layout takes a new `v`.
    root: PathBuf,
    hub: Hub,
    catalogue: Catalogue,
}

#[derive(Debug)]
pub struct Stored {
    pub name: String,
    pub weights: PathBuf,
    /// Its folder in the cache.
    folder: PathBuf,
}

impl Stored {
    /// Notes that the model has been introduced, and says whether this is the first time. In a cache
    /// that cannot be written to, it always is.
    pub fn introduce(&self) -> bool {
        let mark = self.folder.join(INTRODUCED);
        let new = !mark.exists();
        let _ = fs::create_dir_all(&self.folder).and_then(|()| File::create(mark));
        new
    }

    /// Why `path`, which is of this model, is of no use, and what to do.
    pub fn unusable(&self, path: &Path, why: &Error) -> Error {
        let error = Error::new(format!("Cannot load {}: {}", path.display(), why.message()));
        if path.starts_with(&self.folder) {
            let folder = self.folder.display();
            return error.hint(format!("Delete {folder}, and run the command again."));
        }
        error.hint(
            "Give a whole Llama or Qwen3 model that speaks ChatML. To use any other, serve it \
             with llama-server or Ollama and name that with --backend.",
        )
    }

    fn explain(&self, trouble: impl Into<Trouble>) -> Error {
        trouble.into().explain(&self.name, &self.folder)
    }

    /// Keeps other processes out of the folder until the file is dropped.
    fn lock(&self, report: OnProgress) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let waiting = format!("Waiting for another gaia-party to fetch {}", self.name);
                report(Progress::Status(waiting));
                lock.lock()?;
            }
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
        Ok(lock)
    }

    fn convert(&self, source: &Path, report: OnProgress) -> Result<()> {
        report(Progress::Status(format!("Preparing {} (only this once)", self.name)));
        let converted = Converted::read(source).map_err(|why| self.unusable(source, &why))?;
        let partial = self.weights.with_added_extension("part");
        converted.write(&partial).and_then(|()| fs::rename(&partial, &self.weights)).map_err(
            |cause| {
                // Half a conversion cannot be continued, and the disk may be full.
                let _ = fs::remove_file(&partial);
                self.explain(cause)
            },
        )
    }
}

impl Store {
    pub fn new(cache: &Path, hub: Hub, catalogue: Catalogue) -> Self {
        Self { root: cache.join("models").join("v1"), hub, catalogue }
    }

    /// The model with this name or path, or the default.
    pub fn get(&self, model: Option<&str>, report: OnProgress) -> Result<Stored> {
        let Some(model) = model else {
            return self.default(report);
        };
        match catalogue::find(&self.catalogue, model) {
            Some(named) => self.named(named, report),
            None => self.on_disk(&Source::find(model)?, report),
        }
    }

    fn place(&self, name: &str, folder: &str) -> Stored {
        let folder = self.root.join(folder);
        Stored { name: name.to_owned(), weights: folder.join(WEIGHTS), folder }
    }

    fn default(&self, report: OnProgress) -> Result<Stored> {
        let [default, second, ..] = &self.catalogue;
        let [stored, fallback] = [default.name, second.name].map(|name| self.place(name, name));
        if stored.weights.is_file() {
            return Ok(stored);
        }
        // A refusal may pass, so each launch asks for the default again.
        match self.download(default, &stored, report) {
            Ok(_lock) => Ok(stored),
            Err(Trouble::Refused(status)) if !fallback.weights.is_file() => {
                report(Progress::Notice(format!(
                    "The download of {} was refused ({status}), so {} is used in its place. It is a download of {}.",
                    stored.name, fallback.name, second.size
                )));
                self.named(second, report)
            }
            Err(trouble) if fallback.weights.is_file() => {
                report(Progress::Notice(format!(
                    "{}. {} is used this time.",
                    stored.explain(trouble).message(),
                    fallback.name
                )));
                Ok(fallback)
            }
            Err(trouble) => Err(stored.explain(trouble)),
        }
    }

    fn named(&self, named: &Named, report: OnProgress) -> Result<Stored> {
        let stored = self.place(named.name, named.name);
        if stored.weights.is_file() {
            return Ok(stored);
        }
        let _lock =
            self.download(named, &stored, report).map_err(|trouble| stored.explain(trouble))?;
        if !stored.weights.is_file() {
            stored.convert(&stored.folder, report)?;
            for (file, _) in named.files {
                // Left behind, they only take up room.
                let _ = fs::remove_file(stored.folder.join(file));
            }
        }
        Ok(stored)
    }

    /// Fetches what the folder lacks, and returns its lock.
    fn download(
        &self,
        named: &Named,
        stored: &Stored,
        report: OnProgress,
    ) -> Result<File, Trouble> {
        let lock = stored.lock(report)?;
        if stored.weights.is_file() {
            return Ok(lock);
        }
        let mut is_announced = false;
        for (place, (file, sha256)) in (1..).zip(named.files) {
            let target = if file.ends_with(".gguf") {
                stored.weights.clone()
            } else {
                stored.folder.join(file)
            };
            self.hub.fetch(named, (file, sha256), &target, &mut |progress| {
                if !std::mem::replace(&mut is_announced, true) {
                    report(Progress::Status(format!(
                        "Downloading {} ({}, only this once)",
                        named.name, named.size
                    )));
                }
                // The small files have no bar of their own.
                if place == named.files.len() || !matches!(progress, Progress::Download { .. }) {
                    report(progress);
                }
            })?;
        }
        Ok(lock)
    }

    fn on_disk(&self, source: &Source, report: OnProgress) -> Result<Stored> {
        let path = source.path();
        let name = text::one_line(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut hasher = DefaultHasher::new();
        path.hash(&mut hasher);
        let stored = self.place(&name, &format!("path-{:016x}", hasher.finish()));
        if let Source::Gguf(file) = source {
            return Ok(Stored { weights: file.clone(), ..stored });
        }
        let _lock = stored.lock(report).map_err(|cause| stored.explain(cause))?;
        // A folder that has changed is converted again.
        let stamp: String = convert::files(path, "safetensors")
            .into_iter()
            .chain([convert::CONFIG, convert::TOKENIZER].map(|file| path.join(file)))
            .filter_map(|file| fs::metadata(file).ok())
            .map(|file| format!("{} {:?}\n", file.len(), file.modified().ok()))
            .collect();
        let record = stored.folder.join("source");
        if !stored.weights.is_file() || !fs::read_to_string(&record).is_ok_and(|was| was == stamp) {
            stored.convert(path, report)?;
            fs::write(record, stamp).map_err(|cause| stored.explain(cause))?;
        }
        Ok(stored)
    }
}
