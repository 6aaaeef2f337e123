//! A journal: JSON Lines, a header and then one event a line, with one locked writer.
//!
//! A line counts once it has its line end, so a last line torn by a crash is as if never written.

use super::files::{self, MIB};
use crate::error::{Context, Error, Result};
use chrono::{Local, SecondsFormat};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const KIND: &str = "journal";
const LIMIT: u64 = 256 * MIB;

/// What a journal is of. Its first line says so.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct Stamped<'a, E> {
    at: String,
    #[serde(flatten)]
    event: &'a E,
}

#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    /// Bytes of whole lines in the file.
    written: u64,
    /// Lines that could not be written yet. They go first the next time.
    backlog: Vec<u8>,
}

impl Journal {
    /// Takes the journal at `path`, making it if need be, and hands over its events in order.
    /// `None` while another process has it.
    pub fn open<E: DeserializeOwned>(
        path: &Path,
        format: Format,
        each: impl FnMut(E),
    ) -> Result<Option<Self>> {
        let cannot = |cause: io::Error| {
            Error::new(format!(
                "Cannot open the journal {}: {cause}",
                path.display()
            ))
            .hint("Make that folder writable, or point XDG_STATE_HOME at one that is.")
        };
        let mut options: OpenOptions = OpenOptions::new();
        options.write(true).create(true).truncate(false);
        // It holds what was said and attached, which is nobody else's business.
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .map_err(cannot)?;
        let file: File = options.open(path).map_err(cannot)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(cannot(cause)),
            Ok(()) => {}
        }
        let written: u64 = read(path, format, each)?;
        file.set_len(written).map_err(cannot)?;
        let mut journal: Self = Self {
            path: path.to_owned(),
            file,
            written,
            backlog: Vec::new(),
        };
        if written == 0 {
            journal.stage(&Header {
                format: format.name.to_owned(),
                version: format.version,
            })?;
        }
        Ok(Some(journal))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes an event, which must be a JSON object. If that fails, it is kept for the next write.
    pub fn append(&mut self, event: &impl Serialize) -> Result<()> {
        let at: String = Local::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        self.stage(&Stamped { at, event })?;
        let written: io::Result<()> = (self.file.seek(SeekFrom::Start(self.written)))
            .and_then(|_| self.file.write_all(&self.backlog));
        written.context(format_args!(
            "Cannot write the journal {}",
            self.path.display()
        ))?;
        self.written += std::mem::take(&mut self.backlog).len() as u64;
        Ok(())
    }

    /// Returns once what was appended would survive a power cut.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().context(format_args!(
            "Cannot write the journal {}",
            self.path.display()
        ))
    }

    fn stage(&mut self, line: &impl Serialize) -> Result<()> {
        self.backlog
            .extend(serde_json::to_vec(line).context("Cannot write the journal")?);
        self.backlog.push(b'\n');
        Ok(())
    }
}

/// Hands over a journal's events without taking it, and returns the length of its whole lines.
pub fn read<E: DeserializeOwned>(path: &Path, format: Format, each: impl FnMut(E)) -> Result<u64> {
    fold(&files::read_bytes(path, KIND, LIMIT)?, format, each).map_err(|error| Error {
        message: format!("The journal {} {}", path.display(), error.message),
        ..error
    })
}

pub fn fold<E: DeserializeOwned>(
    bytes: &[u8],
    format: Format,
    mut each: impl FnMut(E),
) -> Result<u64> {
    let whole: usize = bytes
        .iter()
        .rposition(|byte| *byte == b'\n')
        .map_or(0, |at| at + 1);
    let lines = bytes[..whole].split(|byte| *byte == b'\n').zip(1_usize..);
    for (line, number) in lines.filter(|(line, _)| !line.trim_ascii().is_empty()) {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::new(format!("is damaged at line {number}: {cause}"))
                .hint("Keep a copy, and delete that line and those after it to go on from the one before.")
        };
        if number > 1 {
            each(serde_json::from_slice(line).map_err(|cause| damaged(&cause))?);
            continue;
        }
        let header: Header = serde_json::from_slice(line).map_err(|cause| damaged(&cause))?;
        if header.format != format.name {
            return Err(damaged(&format_args!(
                "it is not a {} journal",
                format.name
            )));
        }
        if header.version > format.version {
            return Err(Error::new("was written by a newer gaia-party")
                .hint("Upgrade gaia-party to open it."));
        }
    }
    Ok(whole as u64)
}

/// Whether a living process has the journal.
pub fn is_held(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    const FORMAT: Format = Format {
        name: "test",
        version: 2,
    };

    fn numbers(bytes: &[u8]) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        fold(bytes, FORMAT, |event: Value| {
            numbers.push(event["n"].as_u64().unwrap())
        })?;
        Ok(numbers)
    }

    fn take(path: &Path) -> Option<Journal> {
        Journal::open(path, FORMAT, |_: Value| {}).unwrap()
    }

    #[test]
    fn a_journal_cut_at_any_byte_keeps_its_whole_lines_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("whole");
        let mut journal = take(&path).unwrap();
        for n in 0..3 {
            journal
                .append(&json!({ "n": n, "text": "林\n美" }))
                .unwrap();
        }
        let whole = fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            let path = folder.path().join(cut.to_string());
            fs::write(&path, &whole[..cut]).unwrap();
            take(&path).unwrap().append(&json!({ "n": 9 })).unwrap();
            let lines = whole[..cut].iter().filter(|byte| **byte == b'\n').count() as u64;
            let expected: Vec<u64> = (0..lines.saturating_sub(1)).chain([9]).collect();
            assert_eq!(numbers(&fs::read(&path).unwrap()).unwrap(), expected);
        }
    }

    #[test]
    fn there_is_one_writer() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let _first = take(&path).unwrap();
        assert!(take(&path).is_none() && is_held(&path));
    }

    #[test]
    fn what_the_disk_refused_is_written_with_the_next_event() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut journal = take(&path).unwrap();
        let writable = std::mem::replace(&mut journal.file, File::open(&path).unwrap());
        assert!(journal.append(&json!({ "n": 1 })).is_err());
        journal.file = writable;
        journal.append(&json!({ "n": 2 })).unwrap();
        assert_eq!(numbers(&fs::read(&path).unwrap()).unwrap(), [1, 2]);
    }

    #[test]
    fn damage_and_a_newer_version_are_named() {
        for (bytes, message) in [
            (
                "{\"format\":\"test\",\"version\":1}\n{\"n\":1}\n{\"n\n{\"n\":3}\n",
                "damaged at line 3",
            ),
            (
                "{\"format\":\"other\",\"version\":1}\n",
                "not a test journal",
            ),
            ("{\"format\":\"test\",\"version\":3}\n", "newer gaia-party"),
        ] {
            assert!(
                numbers(bytes.as_bytes())
                    .unwrap_err()
                    .message
                    .contains(message)
            );
        }
    }

    #[test]
    fn a_journal_over_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(LIMIT + 1).unwrap();
        assert!(
            read(file.path(), FORMAT, |_: Value| {})
                .unwrap_err()
                .message
                .contains("over the limit of 256 MiB")
        );
    }
}
