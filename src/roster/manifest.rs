//! An agent manifest: a CSV file, read by header name.

use std::collections::HashSet;

use csv::{Position, ReaderBuilder, StringRecord};
use unicode_segmentation::UnicodeSegmentation;

use super::guest::NAME_LIMIT;
use super::{Guest, Kind, Persona, persona};
use crate::error::{Error, Result};
use crate::{text, yaml};

const AGENT_LIMIT: usize = 1_000;
/// How far down the header may be, under a title or notes.
const HEADER_ROWS: usize = 30;
const COLUMN_LIMIT: usize = 200;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    pub agents: Vec<Listed>,
    pub warnings: Vec<String>,
    ids: HashSet<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Listed {
    pub guest: Guest,
    /// The agent's own file, from the project's folder; empty where none is named.
    pub path: String,
}

impl Manifest {
    /// Adds the agent whose fields `field` gives by column name; `place` is where they stand.
    pub(super) fn add(&mut self, place: &str, field: impl Fn(&str) -> String) -> Result<()> {
        let line = |name: &str| text::one_line(&field(name));
        let either = |first: &str, second: &str| {
            (Some(line(first)).filter(|value| !value.is_empty())).unwrap_or_else(|| line(second))
        };
        let (id, name) = (line("name"), either("displayName", "name"));
        let folded = text::fold(&id);
        if id.starts_with('_') || ["orchestrator", "bmad-master"].contains(&folded.as_str()) {
            return Ok(());
        }
        let fault = if id.is_empty() {
            Some("its `name` (the id) is empty".to_owned())
        } else if id.chars().count().max(name.chars().count()) > NAME_LIMIT {
            Some(format!("its name is over {NAME_LIMIT} characters"))
        } else {
            (!self.ids.insert(folded)).then(|| format!("the id '{id}' is listed already"))
        };
        if let Some(fault) = fault {
            self.warnings.push(format!("Skipping {place}: {fault}"));
        } else {
            let module = text::shorten(&line("module"), NAME_LIMIT);
            let mut guest = Guest::new(&id, &name, &line("title"), Kind::Agent { module });
            guest.icon = icon(&line("icon"));
            guest.persona = Persona {
                background: persona::part(&either("identity", "role")),
                style: persona::part(&field("communicationStyle")),
                convictions: persona::convictions(&field("principles")),
                blind_spot: persona::part(&field("blindSpot")),
            };
            let path = line("path");
            self.agents.push(Listed { guest, path });
        }
        self.check_size(place)
    }

    fn check_size(&self, place: &str) -> Result<()> {
        if self.agents.len().max(self.warnings.len()) > AGENT_LIMIT {
            return Err(Error::new(format!(
                "The roster passes the limit of {AGENT_LIMIT} agents at {place}"
            ))
            .hint("Check that it is the right file, or remove some agents."));
        }
        Ok(())
    }
}

/// The first symbol of an `icon` field.
pub(super) fn icon(field: &str) -> Option<String> {
    let first = field.graphemes(true).next();
    first.filter(|icon| icon.len() <= 64).map(str::to_owned)
}

/// Reads the manifest called `file`.
pub fn parse(file: &str, source: &str) -> Result<Manifest> {
    let source = text::clean(source);
    let mut manifest = Manifest::default();
    if source.trim().is_empty() {
        return Ok(manifest);
    }
    let header = Header::find(&source).ok_or_else(|| {
        Error::new(format!(
            "The manifest {file} has no header with the columns `name` and `displayName`"
        ))
        .hint("Its first row should read: name,displayName,title,module")
    })?;
    for column in ["title", "module"] {
        if header.position(column).is_none() {
            let warning = format!("The manifest {file} has no `{column}` column");
            manifest.warnings.push(warning);
        }
    }
    let source = close_up(&source, header.delimiter);
    for row in rows(&source, header.delimiter).skip(header.row + 1) {
        let place = format!("line {} of {file}", line_of(&row, &source));
        let filled = row.iter().filter(|cell| !cell.trim().is_empty()).count();
        let comment =
            row.get(0).is_some_and(|cell| cell.starts_with('#') || cell.starts_with("```"));
        if filled == 0 || comment || keys(&row) == header.columns {
            continue;
        }
        if let Some(fault) = header.misfit(&row, filled) {
            manifest.warnings.push(format!("Skipping {place}: {fault}"));
        } else {
            let listed = manifest.agents.len();
            manifest.add(&place, |column| {
                html_escape::decode_html_entities(header.cell(&row, column)).into_owned()
            })?;
            if manifest.agents.len() > listed && header.position("module") >= Some(row.len()) {
                manifest.warnings.push(format!(
                    "The agent on {place} has no module: the row is short of values"
                ));
            }
        }
        manifest.check_size(&place)?;
    }
    Ok(manifest)
}

struct Header {
    delimiter: u8,
    /// Rows above it.
    row: usize,
    /// As [`yaml::key`] spells them.
    columns: Vec<String>,
}

impl Header {
    /// Spreadsheets choose the separator by locale; the right one is that which yields our columns.
    fn find(source: &str) -> Option<Self> {
        b",;\t|".iter().find_map(|&delimiter| {
            (rows(&close_up(source, delimiter), delimiter).take(HEADER_ROWS).enumerate())
                .map(|(row, record)| Self { delimiter, row, columns: keys(&record) })
                .find(|header| {
                    header.position("name").and(header.position("displayName")).is_some()
                })
        })
    }

    fn position(&self, column: &str) -> Option<usize> {
        let wanted = yaml::key(column);
        self.columns.iter().position(|name| *name == wanted)
    }

    fn cell<'a>(&self, row: &'a StringRecord, column: &str) -> &'a str {
        let cell = self.position(column).and_then(|at| row.get(at));
        cell.unwrap_or_default().trim()
    }

    /// Why this row's values cannot be trusted to lie under their columns.
    fn misfit(&self, row: &StringRecord, filled: usize) -> Option<String> {
        let spills = |cell: &str| {
            let delimiter = char::from(self.delimiter);
            (cell.lines().skip(1))
                .any(|line| line.matches(delimiter).count() + 2 > self.columns.len())
        };
        // Prose may well run over several lines, commas and all, in a row that is whole.
        let one_line = ["name", "displayName", "title", "icon", "module", "path"];
        let swallowed = one_line.iter().any(|name| spills(self.cell(row, name)))
            || (row.len() < self.columns.len() && row.iter().any(spills));
        let mut beyond = row.iter().skip(self.columns.len());
        if swallowed {
            Some(
                "a quotation mark is not closed, and what follows is read as part of this row"
                    .to_owned(),
            )
        } else if beyond.any(|cell| !cell.trim().is_empty()) {
            Some(format!(
                "it has {} values for {} columns\nPut quotation marks round a value that holds a separator.",
                row.len(),
                self.columns.len()
            ))
        } else if filled == 1 {
            Some("it holds one value, and an agent needs an id and a name".to_owned())
        } else {
            None
        }
    }
}

fn rows(source: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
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
fn line_of(row: &StringRecord, source: &str) -> u64 {
    let start = row.position().map_or(0, Position::byte) as usize;
    let blank = source.bytes().skip(start).take_while(|byte| *byte == b'\n');
    row.position().map_or(1, Position::line) + blank.count() as u64
}

/// Drops the spaces that people type before a value, which would hide its opening quotation mark.
fn close_up(source: &str, delimiter: u8) -> String {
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
