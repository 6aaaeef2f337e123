//! A transcript in the form that it is shared in.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Project, files, transcripts};
use crate::error::{Context, Error, Result};
use crate::text;
use crate::transcript::Transcript;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// Markdown, as a party saves it
    #[value(alias = "markdown")]
    Md,
    /// One page that needs no other file, and prints well
    #[value(alias = "htm")]
    Html,
    /// For scripts
    Json,
    /// The ideas and the action items, for a spreadsheet
    Csv,
    /// For Word: the memo first, with real headings and tables
    #[value(alias = "word")]
    Docx,
}

impl ExportFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

/// The export as text. A Word file has none.
pub fn render(transcript: &Transcript, format: ExportFormat) -> Result<String> {
    match format {
        ExportFormat::Md => Ok(transcript.to_markdown()),
        ExportFormat::Html => transcript.to_html(),
        ExportFormat::Json => transcript.to_json(),
        ExportFormat::Csv => transcript.to_csv(),
        ExportFormat::Docx => Err(Error::usage("A Word file cannot be printed")
            .hint("Name a file for it, as in -o memo.docx.")),
    }
}

/// Writes `target`. It replaces an empty file, or an earlier export that nobody has edited.
pub fn save(
    project: &Project,
    transcript: &Transcript,
    format: ExportFormat,
    source: &Path,
    target: &Path,
) -> Result<()> {
    let export = match format {
        ExportFormat::Docx => {
            let mut bytes = std::io::Cursor::new(Vec::new());
            transcript.to_word().build().pack(&mut bytes).context("Cannot write the Word file")?;
            bytes.into_inner()
        }
        // Without a byte order mark, Excel does not read a CSV file as UTF-8.
        ExportFormat::Csv => format!("\u{feff}{}", render(transcript, format)?).into_bytes(),
        _ => render(transcript, format)?.into_bytes(),
    };
    if let Ok(existing) = target.canonicalize() {
        // A page is several times the size of its transcript.
        let is_unedited = || {
            files::read_bytes(&existing, "export", 8 * transcripts::LIMIT).is_ok_and(|bytes| {
                bytes.is_empty()
                    || bytes == export
                    || fs::read_to_string(receipt(project, &existing)).ok() == Some(digest(&bytes))
            })
        };
        let refusal = if source.canonicalize().is_ok_and(|path| path == existing) {
            Some("is the transcript being exported")
        } else if !existing.is_file() {
            Some("is not a file")
        } else {
            (!is_unedited()).then_some("exists, and is not an unedited earlier export")
        };
        if let Some(refusal) = refusal {
            return Err(Error::new(format!("{} {refusal}", target.display()))
                .hint("Give the export a file name of its own, or delete that file first."));
        }
    }
    files::replace(target, &export)?;
    if let Ok(written) = target.canonicalize() {
        // Without its receipt, this export is merely not replaced by the next.
        let _ = files::replace(&receipt(project, &written), digest(&export).as_bytes());
    }
    Ok(())
}

/// Where the digest of the last export to `target` is kept. An export in Markdown looks just like a
/// party's own transcript, so the file itself cannot say what it is.
fn receipt(project: &Project, target: &Path) -> PathBuf {
    project.state.join("exports").join(digest(target.as_os_str().as_encoded_bytes()))
}

fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", text::digest(bytes))
}
