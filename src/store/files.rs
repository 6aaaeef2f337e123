//! Reading with a limit, and writing without ever leaving half a file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use crate::error::{Context, Error, Result};
use crate::text;

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;

/// The start of a new file's name until it is whole.
const STAGED: &str = ".gaia-party-staged-";

/// The bytes of a regular file of at most `limit` bytes; `kind` is what the user calls it.
pub fn read_bytes(path: &Path, kind: &str, limit: u64) -> Result<Vec<u8>> {
    let cannot = |cause: &dyn std::fmt::Display| {
        Error::new(format!("Cannot read the {kind} {}: {cause}", path.display()))
            .hint("Check the path, and that you may read the file.")
    };
    let about = fs::metadata(path).map_err(|cause| cannot(&cause))?;
    // Opening a pipe would wait for ever.
    if !about.is_file() {
        return Err(cannot(&"it is not a file"));
    }
    let mut bytes: Vec<u8> = Vec::new();
    if about.len() <= limit {
        // It may still be growing.
        File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|cause| cannot(&cause))?;
    }
    if about.len().max(bytes.len() as u64) > limit {
        let size = indicatif::HumanBytes(limit).to_string().replace(".00", "");
        return Err(Error::new(format!(
            "The {kind} {} is over the limit of {size}",
            path.display()
        ))
        .hint("Check that it is the right file, or make it shorter."));
    }
    Ok(bytes)
}

/// [`read_bytes`], decoded. Line ends stay as they are.
pub fn read_text(path: &Path, kind: &str, limit: u64) -> Result<String> {
    Ok(decoded(&read_bytes(path, kind, limit)?, path, kind)?.0)
}

fn decoded(bytes: &[u8], path: &Path, kind: &str) -> Result<(String, &'static Encoding)> {
    text::decode_with_encoding(bytes).filter(|(text, _)| !text.contains('\0')).ok_or_else(|| {
        Error::new(format!(
            "The {kind} {} is not text in an encoding that can be read",
            path.display()
        ))
        .hint("Save it as plain text with the encoding UTF-8; in Excel, as \"CSV UTF-8\".")
    })
}

/// Whether there is something at `path` for a read to take or to fail on. A link that leads
/// nowhere and a folder that cannot be entered count, so that neither passes for an absent file.
pub fn is_present(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Ok(_) => true,
        Err(cause) if cause.kind() == io::ErrorKind::NotADirectory => false,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            path.ancestors().any(|folder| folder.is_symlink() && !folder.exists())
        }
        Err(_) => true,
    }
}

/// The first bytes of a regular file, which are enough to tell what kind it is.
pub fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        // A file that cannot be read fails where it is used, with the cause.
        let _ = File::open(path).and_then(|file| file.take(8 * KIB).read_to_end(&mut bytes));
    }
    bytes
}

/// Refuses a folder in which no file could be made. The folder need not exist yet.
pub fn check_writable(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|path| is_present(path)).unwrap_or(folder);
    // The file has no name, so nothing is left behind.
    let written = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b" "));
    written.context(format_args!("Cannot write in {}", nearest.display()))
}

/// Makes other processes of ours wait with their edits until this is dropped. The lock is on the
/// folder, since an edit replaces the file. Some network file systems give none.
pub fn lock_folder_of(path: &Path) -> Option<File> {
    let folder = File::open(folder_of(&path.canonicalize().ok()?)).ok()?;
    folder.lock().ok()?;
    Some(folder)
}

/// Changes someone's text file, which keeps its encoding and its byte order mark.
pub fn edit(
    path: &Path,
    kind: &str,
    limit: u64,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    let _lock = lock_folder_of(path);
    let before = read_bytes(path, kind, limit)?;
    let (text, encoding) = decoded(&before, path, kind)?;
    let changed = change(&text)?;
    let mark = Encoding::for_bom(&before).map_or(0, |(_, length)| length);
    let mut after = before[..mark].to_vec();
    if encoding == UTF_16LE {
        after.extend(changed.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        after.extend(changed.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        // A character that the encoding lacks becomes a reference such as `&#8594;`, which Markdown shows.
        after.extend(encoding.encode(&changed).0.iter());
    }
    if after == before { Ok(()) } else { replace(path, &after) }
}

/// Writes or replaces a file, making its folder.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder_of(path))?;
        // Through a link, the file it points to is the one meant.
        let mut file =
            AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.to_owned()))?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().context(format_args!("Cannot write {}", path.display()))
}

/// Writes a file that must not exist yet, making its folder.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    let staged =
        stage(folder_of(path), bytes).context(format_args!("Cannot write {}", path.display()))?;
    match staged.persist_noclobber(path) {
        Ok(_) => Ok(()),
        Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => {
            Err(Error::new(format!("{} already exists", path.display()))
                .hint("Choose another name."))
        }
        Err(refused) => Err(refused.error).context(format_args!("Cannot write {}", path.display())),
    }
}

/// Writes `{stem}.md`, or `{stem}-2.md` and so on: the first name that is free, even in a race.
pub fn create_numbered(folder: &Path, stem: &str, bytes: &[u8]) -> Result<PathBuf> {
    let write = || -> io::Result<PathBuf> {
        let mut staged = stage(folder, bytes)?;
        let mut path = folder.join(format!("{stem}.md"));
        for number in 2_u64.. {
            match staged.persist_noclobber(&path) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    staged = taken.file
                }
                Err(refused) => return Err(refused.error),
            }
            path = folder.join(format!("{stem}-{number}.md"));
        }
        Ok(path)
    };
    write().context(format_args!("Cannot write in {}", folder.display()))
}

/// Whether this is a file that a killed process had written and not yet given its name.
pub fn is_left_over(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(STAGED))
}

fn stage(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Made as any file is, so that it gets the user's usual permissions.
    let mut staged =
        tempfile::Builder::new().prefix(STAGED).make_in(folder, |path| File::create_new(path))?;
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
