//! A transcript in the form that it is shared in.

use super::{files, transcripts};
use crate::error::{Error, Result};
use crate::transcript::Transcript;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Markdown, as a party saves it
    #[value(alias = "markdown")]
    Md,
    /// One page that needs no other file, and prints well
    #[value(alias = "htm")]
    Html,
    /// For scripts
    Json,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

pub fn render(transcript: &Transcript, format: Format) -> Result<String> {
    match format {
        Format::Md => Ok(transcript.to_markdown()),
        Format::Html => transcript.to_html(),
        Format::Json => transcript.to_json(),
    }
}

/// Writes `target`, in place of an earlier export or an empty file but of nothing else.
pub fn save(transcript: &Transcript, format: Format, source: &Path, target: &Path) -> Result<()> {
    if let Ok(existing) = target.canonicalize() {
        let refusal: Option<&str> = if source.canonicalize().is_ok_and(|path| path == existing) {
            Some("is the transcript being exported")
        } else if !existing.is_file() {
            Some("is not a file")
        } else if transcripts::numbers(&existing).is_some() {
            Some("is another party's transcript")
        } else {
            (!is_export(&existing)).then_some("exists, and is not an earlier export")
        };
        if let Some(refusal) = refusal {
            return Err(Error::new(format!("{} {refusal}", target.display()))
                .hint("Give the export a file name of its own."));
        }
    }
    files::replace(target, render(transcript, format)?.as_bytes())
}

fn is_export(path: &Path) -> bool {
    // A page is several times the size of its transcript.
    files::read_text(path, "export", 8 * transcripts::LIMIT).is_ok_and(|text| {
        text.is_empty()
            || text.starts_with("# Party Mode — ")
            || text.contains(r#"<meta name="generator" content="gaia-party">"#)
            || (text.starts_with('{') && text.contains(r#""action_items":"#))
    })
}
