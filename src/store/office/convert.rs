//! What the converting child does with a file's bytes.

use std::io::Cursor;

use anydoc::model::{Block, CellSlot, Table, inlines_to_plain_text};
use anydoc::{ConvertError, Format};
use pdf_inspector::PdfError;
use zip::ZipArchive;

use super::{Converted, Fault, TEXT_LIMIT, Target, UNPACKED_LIMIT, slides};
use crate::party::page_mark;

pub(super) fn convert(
    bytes: Vec<u8>,
    named: Option<Format>,
    target: Target,
) -> Result<Converted, Fault> {
    if unpacked_size(&bytes) > UNPACKED_LIMIT {
        return Err(Fault::UnpacksTooLarge);
    }
    let whole = |texts: Vec<String>| Converted { texts, ..Converted::default() };
    let converted = match (Format::from_bytes(&bytes).or(named), target) {
        (Some(Format::Pdf), _) => pages(&bytes)?,
        (format, Target::Csv) => {
            let tables =
                anydoc::to_document(&bytes, format)?.blocks.into_iter().filter_map(|block| {
                    match block {
                        Block::Table(table) => Some(as_csv(&table)),
                        _ => None,
                    }
                });
            whole(tables.collect())
        }
        (Some(Format::Pptx), _) => {
            let divided = slides::with_dividers(&bytes).unwrap_or(bytes);
            whole(vec![slides::numbered(&anydoc::to_markdown_bytes(&divided, Format::Pptx)?)])
        }
        (format, _) => whole(vec![anydoc::to_markdown_bytes(&bytes, format)?]),
    };
    if converted.texts.iter().map(String::len).sum::<usize>() as u64 > TEXT_LIMIT {
        return Err(Fault::TooMuchText);
    }
    Ok(converted)
}

/// What an archive says of itself. One that lies meets the converter's own limits.
fn unpacked_size(bytes: &[u8]) -> u64 {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return 0 };
    (0..archive.len())
        .filter_map(|index| Some(archive.by_index_raw(index).ok()?.size()))
        .fold(0, u64::saturating_add)
}

fn pages(bytes: &[u8]) -> Result<Converted, Fault> {
    let pages = pdf_inspector::extract_pages_markdown_mem(bytes, None)?.pages;
    if pages.is_empty() {
        return Err(Fault::Damaged("it has no page".to_owned()));
    }
    let (unread, read): (Vec<_>, Vec<_>) =
        pages.iter().partition(|page| page.needs_ocr || page.markdown.trim().is_empty());
    if read.is_empty() {
        return Err(Fault::Scanned);
    }
    let marked = read.iter().map(|page| page_mark("Page", page.page as usize + 1, &page.markdown));
    Ok(Converted {
        texts: vec![marked.collect()],
        unread_pages: unread.iter().map(|page| page.page + 1).collect(),
    })
}

fn as_csv(table: &Table) -> String {
    let words = |slot: &CellSlot| match slot {
        CellSlot::Origin(cell) => {
            let paragraphs = cell.blocks.iter().filter_map(|block| match block {
                Block::Paragraph(inlines) => Some(inlines_to_plain_text(inlines)),
                _ => None,
            });
            paragraphs.collect::<Vec<_>>().join("\n")
        }
        CellSlot::Covered { .. } => String::new(),
    };
    // A cell that is merged downwards holds for each of its rows.
    let cell = |(column, slot): (usize, &CellSlot)| match slot {
        CellSlot::Covered { origin_row, origin_col } if *origin_col == column => {
            words(&table.grid[*origin_row][column])
        }
        slot => words(slot),
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in &table.grid {
        // Writing rows of any length to memory cannot fail.
        let _ = writer.write_record(row.iter().enumerate().map(cell));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

impl From<ConvertError> for Fault {
    fn from(error: ConvertError) -> Self {
        match error {
            ConvertError::Encrypted => Self::Encrypted,
            ConvertError::ResourceLimit { .. } => Self::UnpacksTooLarge,
            other => Self::Damaged(other.to_string()),
        }
    }
}

impl From<PdfError> for Fault {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Encrypted => Self::Encrypted,
            other => Self::Damaged(other.to_string()),
        }
    }
}
