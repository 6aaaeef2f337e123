//! Rows of CSV as people and spreadsheets save it, whatever its separator.

use csv::{Position, ReaderBuilder, StringRecord};

use crate::yaml;

/// Spreadsheets choose the separator by locale.
pub const DELIMITERS: &[u8] = b",;\t|";
/// How far down the header may be, under a title or notes.
const HEADER_ROWS: usize = 30;
const COLUMN_LIMIT: usize = 200;

pub struct Header {
    pub delimiter: u8,
    /// Rows above it.
    pub row: usize,
    /// As [`yaml::key`] spells them.
    pub columns: Vec<String>,
}

impl Header {
    /// The right separator is the one that yields a row which `is_header` accepts.
    pub fn find(source: &str, is_header: impl Fn(&Self) -> bool) -> Option<Self> {
        DELIMITERS
            .iter()
            .find_map(|&delimiter| Self::candidates(source, delimiter).into_iter().find(&is_header))
    }

    /// Each of the first rows, taken as the header.
    pub fn candidates(source: &str, delimiter: u8) -> Vec<Self> {
        let source = close_up(source, delimiter);
        let first = rows(&source, delimiter).take(HEADER_ROWS).enumerate();
        first.map(|(row, record)| Self { delimiter, row, columns: keys(&record) }).collect()
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        let wanted = yaml::key(column);
        self.columns.iter().position(|name| *name == wanted)
    }

    pub fn cell<'a>(&self, row: &'a StringRecord, column: &str) -> &'a str {
        self.position(column).and_then(|at| row.get(at)).unwrap_or_default().trim()
    }

    /// Whether a row is one to pass over: empty, a comment, or the header again.
    pub fn passes_over(&self, row: &StringRecord) -> bool {
        // `#101` is a number, and under `Tags`, `#ops` is a tag.
        let is_tagged = self.columns.first().is_some_and(|name| name.starts_with("tag"));
        let is_comment = |cell: &str| {
            cell.starts_with("```")
                || cell
                    .strip_prefix('#')
                    .is_some_and(|rest| !is_tagged && !rest.starts_with(char::is_numeric))
        };
        row.get(0).is_some_and(is_comment)
            || row.iter().all(|cell| cell.trim().is_empty())
            || keys(row) == self.columns
    }

    /// Why this row's values cannot be trusted to lie under their columns. The cells under `one_line`
    /// never run over several lines, though prose may, commas and all, in a row that is whole.
    pub fn misfit(&self, row: &StringRecord, one_line: &[&str]) -> Option<String> {
        let spills = |cell: &str| {
            cell.lines().skip(1).any(|line| {
                line.matches(char::from(self.delimiter)).count() + 2 > self.columns.len()
            })
        };
        if one_line.iter().any(|name| spills(self.cell(row, name)))
            || (row.len() < self.columns.len() && row.iter().any(spills))
        {
            return Some(
                "a quotation mark is not closed, and what follows is read as part of this row"
                    .to_owned(),
            );
        }
        row.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty()).then(|| {
            format!("it has {} values for {} columns\nPut quotation marks round a value that holds a separator.", row.len(), self.columns.len())
        })
    }
}

pub fn rows(source: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(source.as_bytes())
        .into_records()
        // Valid text in rows of any length leaves the reader nothing to refuse.
        .flatten()
}

fn keys(row: &StringRecord) -> Vec<String> {
    let key = |cell: &str| yaml::key(cell.trim_matches(['"', ' ', '#']));
    row.iter().take(COLUMN_LIMIT).map(key).collect()
}

/// The reader counts a row from the blank lines before it.
pub fn line_of(row: &StringRecord, source: &str) -> u64 {
    let start = row.position().map_or(0, Position::byte) as usize;
    let blank = source.bytes().skip(start).take_while(|byte| *byte == b'\n');
    row.position().map_or(1, Position::line) + blank.count() as u64
}

/// Drops the spaces that people type before a value, which would hide its opening quotation mark.
pub fn close_up(source: &str, delimiter: u8) -> String {
    let (mut quoted, mut at_start, mut just_closed) = (false, true, false);
    let keep = |c: &char| {
        if at_start && *c == ' ' {
            return false;
        }
        let toggles = *c == '"' && (quoted || at_start || just_closed);
        just_closed = toggles && quoted;
        quoted ^= toggles;
        at_start = !quoted && (*c == char::from(delimiter) || *c == '\n');
        true
    };
    source.chars().filter(keep).collect()
}
