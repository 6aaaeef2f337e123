//! `gaia-party export`

use std::path::PathBuf;

use super::{Global, output};
use crate::error::{Error, Exit, Result};
use crate::store::export::{self, ExportFormat};
use crate::store::{library, transcripts};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A saved transcript [default: this project's latest]
    file: Option<PathBuf>,
    /// The form to write [default: by the extension of --output, or md]
    #[arg(long, ignore_case = true)]
    format: Option<ExportFormat>,
    /// Write this file instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave the rounds out: only the summary and the action items
    #[arg(long)]
    minutes: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let format = match (args.format, &args.output) {
        (Some(format), _) => format,
        (None, None) => ExportFormat::Md,
        (None, Some(target)) => ExportFormat::of(target).ok_or_else(|| {
            Error::usage(format!("Cannot tell a format from {}", target.display()))
                .hint("End the name in .md, .html, .docx, .json or .csv, or add --format.")
        })?,
    };
    let project = global.project()?;
    let source = library::locate(&project, args.file.as_deref())?;
    let mut transcript = transcripts::read(&source)?;
    transcript.warnings.iter().for_each(output::warn);
    if args.minutes {
        transcript = transcript.minutes();
    }
    match &args.output {
        None => output::write(export::render(&transcript, format)?)?,
        Some(target) => {
            export::save(&project, &transcript, format, &source, target)?;
            output::line(target.display())?;
        }
    }
    Ok(Exit::Done)
}
