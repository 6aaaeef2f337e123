//! A journal: JSON Lines, a header and then one event a line, with one locked writer.
//!
//! A line counts once it has its line end, so a last line torn by a crash is as if never written.
//! A journal with a damaged line counts up to the line before it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset, Local, SecondsFormat};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{self, MIB};
use crate::error::{Context, Error, Result};

const KIND: &str = "journal";
const LIMIT: u64 = 256 * MIB;

/// What a journal is of. Its first line says so.
#[derive(Debug, Clone, Copy)]
pub struct JournalFormat {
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

/// How far a journal could be read.
#[derive(Debug)]
pub struct Extent<E> {
    /// Bytes of the lines that count.
    length: u64,
    /// When the last of them was written.
    pub written: Option<DateTime<FixedOffset>>,
    pub damage: Option<Damage<E>>,
}

#[derive(Debug)]
pub struct Damage<E> {
    pub line: usize,
    /// The events that can still be read below that line. They cannot be folded, but they tell
    /// whether the journal had reached its end.
    pub later: Vec<E>,
}

#[derive(Deserialize)]
struct Stamp {
    at: DateTime<FixedOffset>,
}

#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    /// Bytes of whole lines in the file.
    written: u64,
    /// Lines that could not be written yet. They go first the next time.
    backlog: Vec<u8>,
    /// What the user should be told, where the journal was cut at a damaged line.
    pub repair: Option<String>,
}

impl Journal {
    /// Takes the journal at `path`, making it if need be, and hands over its events in order.
    /// `None` while another process has it.
    pub fn open<E: DeserializeOwned>(
        path: &Path,
        format: JournalFormat,
        each: impl FnMut(E),
    ) -> Result<Option<Self>> {
        let cannot = |cause: io::Error| {
            Error::new(format!("Cannot open the journal {}: {cause}", path.display()))
                .hint("Make that folder writable, or point XDG_STATE_HOME at one that is.")
        };
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(false);
        // It holds what was said and attached, which is nobody else's business.
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot)?;
        let file = options.open(path).map_err(cannot)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(cannot(cause)),
            Ok(()) => {}
        }
        let extent = read(path, format, each)?;
        let written = extent.length;
        let mut repair = None;
        if let Some(Damage { line, .. }) = extent.damage {
            let copy = path
                .with_added_extension(format!("damaged-{}", Local::now().format("%Y%m%d%H%M%S")));
            fs::copy(path, &copy).map_err(cannot)?;
            repair = Some(format!(
                "The journal was damaged at line {line}, so it goes on from the line before. A copy is kept as {}",
                copy.display()
            ));
        }
        file.set_len(written).map_err(cannot)?;
        let mut journal =
            Self { path: path.to_owned(), file, written, backlog: Vec::new(), repair };
        if written == 0 {
            journal.stage(&Header { format: format.name.to_owned(), version: format.version })?;
        }
        Ok(Some(journal))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes an event, which must be a JSON object. If that fails, it is kept for the next write.
    pub fn append(&mut self, event: &impl Serialize) -> Result<()> {
        let at = Local::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        self.stage(&Stamped { at, event })?;
        self.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = (self.file.seek(SeekFrom::Start(self.written)))
            .and_then(|_| self.file.write_all(&self.backlog));
        written.context(format_args!("Cannot write the journal {}", self.path.display()))?;
        self.written += std::mem::take(&mut self.backlog).len() as u64;
        Ok(())
    }

    /// Returns once what was appended would survive a power cut.
    pub fn sync(&self) -> Result<()> {
        self.file
            .sync_data()
            .context(format_args!("Cannot write the journal {}", self.path.display()))
    }

    fn stage(&mut self, line: &impl Serialize) -> Result<()> {
        self.backlog.extend(serde_json::to_vec(line).context("Cannot write the journal")?);
        self.backlog.push(b'\n');
        Ok(())
    }
}

/// Hands over a journal's events without taking it.
pub fn read<E: DeserializeOwned>(
    path: &Path,
    format: JournalFormat,
    each: impl FnMut(E),
) -> Result<Extent<E>> {
    fold(&files::read_bytes(path, KIND, LIMIT)?, format, each)
        .map_err(|error| error.prefixed(format_args!("The journal {} ", path.display())))
}

pub fn fold<E: DeserializeOwned>(
    bytes: &[u8],
    format: JournalFormat,
    mut each: impl FnMut(E),
) -> Result<Extent<E>> {
    let mut lines =
        bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")).zip(1..);
    let (mut length, mut last, mut damaged) = (0, &bytes[..0], None);
    for (line, number) in lines.by_ref() {
        let is_sound = if number == 1 {
            let header = serde_json::from_slice::<Header>(line)
                .ok()
                .filter(|header| header.format == format.name);
            if header.as_ref().is_some_and(|header| header.version > format.version) {
                return Err(Error::new("was written by a newer gaia-party")
                    .hint("Upgrade gaia-party to open it."));
            }
            header.is_some()
        } else {
            line.trim_ascii().is_empty() || serde_json::from_slice(line).map(&mut each).is_ok()
        };
        if !is_sound {
            damaged = Some(number);
            break;
        }
        (length, last) = (length + line.len() as u64, line);
    }
    Ok(Extent {
        length,
        written: serde_json::from_slice::<Stamp>(last).ok().map(|stamp| stamp.at),
        damage: damaged.map(|line| Damage {
            line,
            later: lines.filter_map(|(line, _)| serde_json::from_slice(line).ok()).collect(),
        }),
    })
}

/// The last `count` events of a journal that no process has, the latest first and each with its time.
/// It is `None` where one of them is long or damaged.
pub fn tail<E: DeserializeOwned>(
    path: &Path,
    count: usize,
) -> Option<Vec<(E, DateTime<FixedOffset>)>> {
    const BYTES: u64 = 2048;
    let file = File::open(path).ok()?;
    file.try_lock_shared().ok()?;
    let length = file.metadata().ok()?.len();
    let mut bytes = vec![0; length.min(BYTES) as usize];
    std::os::unix::fs::FileExt::read_exact_at(&file, &mut bytes, length.saturating_sub(BYTES))
        .ok()?;
    let read = |line: &[u8]| {
        Some((serde_json::from_slice(line).ok()?, serde_json::from_slice::<Stamp>(line).ok()?.at))
    };
    bytes.strip_suffix(b"\n")?.rsplit(|byte| *byte == b'\n').take(count).map(read).collect()
}

/// Deletes a journal, and the copies that were kept of it.
pub fn delete(path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let siblings = path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    for file in siblings.filter(|file| file.file_name().as_encoded_bytes().starts_with(name)) {
        fs::remove_file(file.path())
            .context(format_args!("Cannot delete {}", file.path().display()))?;
    }
    Ok(())
}

/// Whether a living process has the journal.
pub fn is_held(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const FORMAT: JournalFormat = JournalFormat { name: "test", version: 2 };

    fn numbers(bytes: &[u8]) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        fold(bytes, FORMAT, |event: Value| numbers.push(event["n"].as_u64().unwrap()))?;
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
            journal.append(&json!({ "n": n, "text": "林\n美" })).unwrap();
        }
        let whole = fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            let path = folder.path().join(cut.to_string());
            fs::write(&path, &whole[..cut]).unwrap();
            take(&path).unwrap().append(&json!({ "n": 9 })).unwrap();
            let lines = whole[..cut].iter().filter(|byte| **byte == b'\n').count() as u64;
            let expected: Vec<_> = (0..lines.saturating_sub(1)).chain([9]).collect();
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
    fn a_damaged_journal_goes_on_from_its_last_good_line_and_a_copy_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let damaged = "{\"format\":\"test\",\"version\":1}\n{\"n\":1}\n{\"n\n{\"n\":3}\n";
        fs::write(&path, damaged).unwrap();
        let mut journal = take(&path).unwrap();
        journal.append(&json!({ "n": 9 })).unwrap();
        assert_eq!(numbers(&fs::read(&path).unwrap()).unwrap(), [1, 9]);
        let repair = journal.repair.unwrap();
        assert!(repair.contains("damaged at line 3"));
        assert_eq!(fs::read_to_string(repair.rsplit(' ').next().unwrap()).unwrap(), damaged);
        delete(&path).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_newer_version_is_refused() {
        let refused = numbers(b"{\"format\":\"test\",\"version\":3}\n").unwrap_err();
        assert!(refused.message().contains("newer gaia-party"));
    }

    #[test]
    fn a_journal_over_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(LIMIT + 1).unwrap();
        assert!(
            read(file.path(), FORMAT, |_: Value| {})
                .unwrap_err()
                .message()
                .contains("over the limit of 256 MiB")
        );
    }
}
