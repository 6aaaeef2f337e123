//! A survey's answers as notes.

use super::sheet::{Sheet, has_names, is_private_heading, name_columns};
use super::table::{self, DELIMITERS, Header};
use crate::error::Result;
use crate::{text, yaml};

/// Each respondent's row is written out under their name or number.
pub fn as_notes(file: &str, sheets: &[String], warnings: &mut Vec<String>) -> Result<String> {
    let (mut notes, mut count) = (String::new(), 0);
    for source in sheets.iter().map(|sheet| text::clean(sheet)) {
        let Some(header) = header(&source) else {
            notes += &source;
            continue;
        };
        let sheet = Sheet::read(file, &source, header)?;
        let mut questions = sheet.others(&name_columns(&sheet.header), warnings);
        questions.retain(|at| yaml::key(&sheet.headings[*at]) != "timestamp");
        for (_, row) in &sheet.rows {
            count += 1;
            let name = Some(sheet.name(row)).filter(|name| !name.is_empty());
            notes += &format!("\n# {}\n", name.unwrap_or(format!("Respondent {count}")));
            let answers = questions
                .iter()
                .filter_map(|at| Some((&sheet.headings[*at], text::one_line(row.get(*at)?))));
            notes.extend(
                answers
                    .filter(|(_, answer)| !answer.is_empty())
                    .map(|(question, answer)| format!("Q: {question}\nA: {answer}\n")),
            );
        }
    }
    Ok(notes)
}

/// A title has one cell, and the header is the first row with more. The right separator is the one that
/// cuts the most rows, and gives the most the header's length. A survey of one question has no such header.
fn header(source: &str) -> Option<Header> {
    let width = |header: &Header| header.columns.iter().filter(|name| !name.is_empty()).count();
    let fitted = |delimiter: &u8| {
        let header =
            Header::candidates(source, *delimiter).into_iter().find(|row| width(row) > 1)?;
        let source = table::close_up(source, *delimiter);
        let below = table::rows(&source, *delimiter).skip(header.row + 1);
        let lengths: Vec<_> =
            below.filter(|row| !header.passes_over(row)).map(|row| row.len()).collect();
        let cut = lengths.iter().filter(|length| **length > 1).count();
        let is_a_table = 2 * cut > lengths.len()
            || has_names(&header)
            || header.columns.iter().any(|name| is_private_heading(name));
        let fitting = lengths.iter().filter(|length| **length == header.columns.len()).count();
        is_a_table.then(|| ((cut, fitting, width(&header)), header))
    };
    DELIMITERS.iter().rev().filter_map(fitted).max_by_key(|(fit, _)| *fit).map(|(_, header)| header)
}
