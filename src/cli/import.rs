//! `gaia-party stakeholder import`

use std::path::PathBuf;

use super::{Global, ask, cast, output, proposals};
use crate::error::{Error, Exit, Result};
use crate::party::Document;
use crate::roster::{spreadsheet, survey};
use crate::store::office::{self, TEXT_LIMIT, Target};
use crate::store::{documents, files};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A CSV or Excel file with a row for each person, or interview notes in any document format
    file: PathBuf,
    /// Have a model read a spreadsheet as a survey's answers
    #[arg(long)]
    notes: bool,
    /// Write personas from notes without asking
    #[arg(long)]
    yes: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    let path = workspace.project.locate(&args.file);
    workspace.project.confine(&path)?;
    let name = text::one_line(&path.file_name().unwrap_or_default().to_string_lossy());
    let is_csv = path.extension().is_some_and(|extension| {
        ["csv", "tsv"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    let sheets = if office::is_spreadsheet(&path) {
        Some(office::convert(&name, &path, Target::Csv)?.texts)
    } else {
        is_csv
            .then(|| files::read_text(&path, "spreadsheet", TEXT_LIMIT))
            .transpose()?
            .map(|sheet| vec![sheet])
    };
    let mut warnings = Vec::new();
    let notes = match sheets {
        Some(sheets) if args.notes => survey::as_notes(&name, &sheets, &mut warnings)?,
        Some(sheets) => {
            let imported = spreadsheet::stakeholders(&name, &sheets)?;
            imported.warnings.iter().for_each(output::warn);
            if imported.stakeholders.is_empty() {
                return Err(Error::new(format!("{name} has no row with a name and a role"))
                    .hint("Put each person in a row below the header."));
            }
            return proposals::write(&workspace, &imported.stakeholders);
        }
        None => documents::read(&name, &path, &mut warnings)?,
    };
    warnings.iter().for_each(output::warn);
    let notes = Document { name, text: workspace.project.secrets().mask(&notes) };
    let proposed = cast::propose(&mut workspace, async |caster| caster.for_notes(&notes).await)?;
    proposals::settle(&workspace, proposed, !args.yes && ask::attended())
}
