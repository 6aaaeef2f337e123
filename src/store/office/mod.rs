//! PDF, Word, PowerPoint and Excel files as text. The converters run in a child process, so one that
//! crashes or hangs costs only that file.

mod convert;
mod slides;

use std::path::Path;
use std::time::Duration;

use anydoc::Format;
use serde::{Deserialize, Serialize};

use super::files::{self, MIB};
use crate::backend::confined::{self, Allowance};
use crate::error::{Error, Exit, Result};
use crate::{backend, text};

const FILE_LIMIT: u64 = 64 * MIB;
const UNPACKED_LIMIT: u64 = 128 * MIB;
/// The bytes of text that one document may have, whatever its format.
pub const TEXT_LIMIT: u64 = 4 * MIB;
const ALLOWANCE: Allowance =
    Allowance { memory_bytes: 1024 * MIB, processor_seconds: 60, clock: Duration::from_secs(30) };

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// One text for the whole document.
    Markdown,
    /// One text for each sheet or table.
    Csv,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Converted {
    pub texts: Vec<String>,
    /// The pages of a PDF that gave no text, from 1.
    pub unread_pages: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Fault {
    Scanned,
    Encrypted,
    Damaged(String),
    UnpacksTooLarge,
    TooMuchText,
}

/// The converter's name for a file's format, by its extension. Text files, CSV among them, have none.
fn format_of(path: &Path) -> Option<Format> {
    Format::from_path(path).filter(|format| *format != Format::Csv)
}

pub fn is_office_file(path: &Path) -> bool {
    format_of(path).is_some()
}

pub fn is_spreadsheet(path: &Path) -> bool {
    matches!(format_of(path), Some(Format::Excel | Format::Ods))
}

/// `name` is how the user knows the file.
pub fn convert(name: &str, path: &Path, target: Target) -> Result<Converted> {
    let bytes = files::read_bytes(path, "document", FILE_LIMIT)?;
    let mut command = backend::this_program("__convert").into_std();
    command.arg(if target == Target::Csv { "csv" } else { "markdown" }).arg("--").arg(path);
    let (cause, advice) = match confined::run::<Result<Converted, Fault>>(command, bytes, ALLOWANCE)? {
        Some(Ok(converted)) => return Ok(converted),
        Some(Err(Fault::Scanned)) => (
            "has no text, and may be a scan".to_owned(),
            "Run it through text recognition (OCR), or attach the file that it was made from.",
        ),
        Some(Err(Fault::Encrypted)) => ("is encrypted".to_owned(), "Save a copy without the password, and use that."),
        Some(Err(Fault::Damaged(detail))) => (
            format!("is damaged, or is not what its name says ({})", text::shorten(&text::one_line(&detail), 200)),
            "Open it in the program that made it, and save it again.",
        ),
        Some(Err(Fault::UnpacksTooLarge)) => (
            format!("unpacks past the limit of {} MiB", UNPACKED_LIMIT / MIB),
            "Save only the part that you need, or export it as PDF.",
        ),
        Some(Err(Fault::TooMuchText)) => (
            format!("has text over the limit of {} MiB", TEXT_LIMIT / MIB),
            "Save only the part that you need.",
        ),
        None => (
            "could not be converted: the converter crashed, or passed the limit of 30 seconds or 1 GiB".to_owned(),
            "Save it again, or export it as plain text.",
        ),
    };
    Err(Error::new(format!("The document {name} {cause}")).hint(advice))
}

/// The child's side. The file's bytes come on stdin, and `path` only tells their format.
pub fn serve(target: Target, path: &Path) -> Result<Exit> {
    confined::serve(|bytes| Ok(convert::convert(bytes, format_of(path), target)))
}
