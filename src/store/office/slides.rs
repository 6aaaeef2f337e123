//! Slide numbers for a presentation. The converter runs the slides together, so it is given a copy
//! with a divider slide before each one, and the dividers then become the numbers.

use std::io::{self, Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::party::page_mark;

const DIVIDER: &str = "GaiaPartySlideDivider";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// It is `None` for an archive that cannot be copied, of which the converter then says what is wrong.
pub(super) fn with_dividers(presentation: &[u8]) -> Option<Vec<u8>> {
    let listing = format!(r#"<p:sldId r:id="{DIVIDER}"/><p:sldId "#);
    let relationship = format!(
        r#"<Relationship Id="{DIVIDER}" Type="{SCHEMAS}/officeDocument/2006/relationships/slide" Target="{DIVIDER}.xml"/></Relationships>"#
    );
    let slide = format!(
        r#"<p:sld xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main"><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>{DIVIDER}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"#
    );
    let mut archive = ZipArchive::new(Cursor::new(presentation)).ok()?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let mut written = vec![(format!("ppt/{DIVIDER}.xml"), slide)];
    for index in 0..archive.len() {
        let part = archive.by_index(index).ok()?;
        let (old, new) = match part.name() {
            "ppt/presentation.xml" => ("<p:sldId ", &listing),
            "ppt/_rels/presentation.xml.rels" => ("</Relationships>", &relationship),
            _ => {
                copy.raw_copy_file(part).ok()?;
                continue;
            }
        };
        written.push((part.name().to_owned(), io::read_to_string(part).ok()?.replace(old, new)));
    }
    for (name, xml) in written {
        copy.start_file(name, SimpleFileOptions::default()).ok()?;
        copy.write_all(xml.as_bytes()).ok()?;
    }
    Some(copy.finish().ok()?.into_inner())
}

pub(super) fn numbered(markdown: &str) -> String {
    let slides = markdown.split(DIVIDER).enumerate().filter(|(_, slide)| !slide.trim().is_empty());
    slides
        .map(
            |(number, slide)| {
                if number == 0 { slide.to_owned() } else { page_mark("Slide", number, slide) }
            },
        )
        .collect()
}
