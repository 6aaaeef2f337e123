//! Finds a board's keys and statuses, and where each status stands in the text.
//!
//! A YAML parser would refuse headers that real boards have, and could not say which bytes
//! to change. This reads the two shapes that boards take, and refuses any other by its line.

use std::ops::Range;

use super::board::Entry;
use super::gaia::Listed;
use super::id;
use crate::error::{Error, Result};

const ENTRY_LIMIT: usize = 100_000;
const KEY_LIMIT: usize = 250;

/// A line that is not blank, a comment, or the fence that came with a board pasted from a chat.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    indent: usize,
    has_tab: bool,
    /// The offset of `body` in the text.
    start: usize,
    body: &'a str,
}

/// The entries of a board, in the file's order.
pub enum Scanned {
    /// BMAD's `development_status:`
    Map(Vec<Entry>),
    /// GAIA's `stories:`
    List(Vec<Entry>),
}

pub fn scan(text: &str) -> Result<Scanned> {
    let lines: Vec<_> = lines(text).collect();
    if let Some(marker) =
        lines.iter().find(|line| line.indent == 0 && crate::text::is_merge_marker(line.body))
    {
        return Err(Error::new(format!("line {} is a merge conflict marker", marker.number))
            .hint("Resolve the conflict, and run the command again."));
    }
    if let Some(block) = block(&lines, "development_status")? {
        return map(block).map(Scanned::Map);
    }
    match block(&lines, "stories")? {
        Some(block) => list(block).map(Scanned::List),
        None => Err(Error::new("it has neither a `development_status:` map nor a `stories:` list")
            .hint("Name your sprint-status.yaml with --status-file.")),
    }
}

/// The value of an unindented `name: value` line, strict YAML or not.
pub fn header<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    lines(text)
        .filter(|line| line.indent == 0)
        .filter_map(pair)
        .find(|(key, _)| is_named(key, name))
        .map(|(_, value)| &text[value.scalar(&[])])
        .filter(|value| !value.is_empty())
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let mut next = 0;
    text.split_inclusive(end).enumerate().filter_map(move |(index, whole)| {
        let body = whole.trim_start();
        let margin = &whole[..whole.len() - body.len()];
        next += whole.len();
        (!body.is_empty() && !body.starts_with('#') && !whole.starts_with("```")).then(|| Line {
            number: index + 1,
            indent: margin.chars().count(),
            has_tab: margin.contains('\t'),
            start: next - body.len(),
            body: body.trim_end(),
        })
    })
}

fn is_named(key: &str, name: &str) -> bool {
    key.len() == name.len() && key.replace(['-', ' '], "_").eq_ignore_ascii_case(name)
}

fn is_item(line: &Line) -> bool {
    line.body == "-" || line.body.starts_with("- ") || line.body.starts_with("-\t")
}

fn refuse(line: usize, fault: impl std::fmt::Display, hint: &str) -> Error {
    Error::new(format!("line {line} {fault}")).hint(hint)
}

/// The lines under the top-level key `name`.
fn block<'a, 'b>(lines: &'b [Line<'a>], name: &str) -> Result<Option<&'b [Line<'a>]>> {
    let margin = lines.iter().map(|line| line.indent).min().unwrap_or(0);
    let mut heads = lines.iter().enumerate().filter_map(|(at, line)| {
        let (key, value) = pair(*line)?;
        (line.indent == margin && is_named(key, name)).then_some((at, value))
    });
    let Some((at, value)) = heads.next() else {
        return Ok(None);
    };
    if let Some((_, again)) = heads.next() {
        return Err(refuse(
            again.number,
            format!("starts a second `{name}:`"),
            "Join the two into one.",
        ));
    }
    if !matches!(value.text(&[]), "" | "{}" | "[]") {
        return Err(refuse(
            value.number,
            format!("has a value on the line of `{name}:`"),
            "Write each entry on a line of its own, indented below it.",
        ));
    }
    let rest = &lines[at + 1..];
    let length = rest.iter().take_while(|line| line.indent > margin || is_item(line)).count();
    // An entry that lost its indent ends the block, and would hide all that follow it.
    let stray = rest.get(length).filter(|line| {
        pair(**line).map_or(!matches!(line.body, "---" | "..."), |(key, value)| {
            let status = value.text(&[]);
            let has_children = rest.get(length + 1).is_some_and(|next| next.indent > margin);
            (has_children
                && !status.is_empty()
                && !status.starts_with(['|', '>', '[', '{'])
                && pair(rest[length + 1]).is_some())
                || (key.contains(|c: char| c.is_ascii_digit())
                    && super::Status::of(status) != super::Status::Other)
        })
    });
    match stray {
        Some(line) => Err(refuse(
            line.number,
            format!("is not indented under `{name}:`"),
            "Indent it like the lines above it, or start it with # if it is a note.",
        )),
        None => Ok(Some(&rest[..length])),
    }
}

impl<'a> Line<'a> {
    fn after(self, bytes: usize) -> Self {
        let body = self.body[bytes..].trim_start();
        let skipped = self.body.len() - body.len();
        Self { indent: self.indent + skipped, start: self.start + skipped, body, ..self }
    }

    /// Where the value that starts this line stands, without its quotes or its comment.
    fn scalar(&self, stops: &[char]) -> Range<usize> {
        if let Some(length) = quoted(self.body) {
            return self.start + 1..self.start + length - 1;
        }
        let end = self
            .body
            .char_indices()
            .find(|(at, c)| {
                stops.contains(c)
                    || (*c == '#' && (*at == 0 || self.body[..*at].ends_with(char::is_whitespace)))
            })
            .map_or(self.body.len(), |(at, _)| at);
        self.start..self.start + self.body[..end].trim_end().len()
    }

    fn text(&self, stops: &[char]) -> &'a str {
        let span = self.scalar(stops);
        &self.body[span.start - self.start..span.end - self.start]
    }
}

/// The length of the quoted string that starts `text`, quotes included.
fn quoted(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let mut letters = text.char_indices().skip(1).peekable();
    while let Some((at, letter)) = letters.next() {
        let is_doubled = letter == '\'' && letters.peek().is_some_and(|(_, next)| *next == '\'');
        match (quote, letter) {
            ('"', '\\') => drop(letters.next()),
            ('\'', _) if is_doubled => drop(letters.next()),
            _ if letter == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// The key of `key: value`, and the line from its value on.
fn pair(line: Line<'_>) -> Option<(&str, Line<'_>)> {
    let quotes = quoted(line.body);
    let from = quotes.unwrap_or(0);
    let colon = from + line.body[from..].find(':')?;
    let key = match quotes {
        Some(length) => &line.body[1..length - 1],
        None => line.body[..colon].trim_end(),
    };
    (!key.is_empty() && !key.contains(" #")).then(|| (key, line.after(colon + 1)))
}

fn map(block: &[Line]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut rest = block;
    while let Some((line, below)) = rest.split_first() {
        let line = if is_item(line) { line.after(1) } else { *line };
        let (key, mut value) = pair(line).ok_or_else(|| {
            refuse(
                line.number,
                "is not `key: status`",
                "Mend it, or start it with # if it is a note.",
            )
        })?;
        rest = below;
        let mut stops: &[char] = &[];
        if value.body.starts_with('{') {
            stops = &[',', '}'];
            value = field(&flow(value), "status").ok_or_else(|| {
                refuse(
                    line.number,
                    "has no `status` between its braces",
                    "Write it as in `1-2-login: {status: backlog}`.",
                )
            })?;
        } else if value.text(&[]).is_empty() {
            // The status may stand on the next line, or be one field among others.
            let depth = below.iter().take_while(|child| child.indent > line.indent).count();
            let children = &below[..depth];
            let status = match children {
                [only] if pair(*only).is_none() => Some(*only),
                _ => field(children, "status"),
            };
            if let Some(status) = status {
                (value, rest) = (status, &below[depth..]);
            }
        }
        push(&mut entries, key, line.number, value, stops, Listed::default())?;
    }
    Ok(entries)
}

fn list(block: &[Line]) -> Result<Vec<Entry>> {
    let margin = block.first().map_or(0, |line| line.indent);
    let mut entries = Vec::new();
    for item in block.chunk_by(|_, next| !(is_item(next) && next.indent <= margin + 1)) {
        let number = item[0].number;
        let hint = "Write each story as `- key: E1-S1`, with `status: backlog` below it.";
        if !is_item(&item[0]) {
            return Err(refuse(number, "is not an item of a list", hint));
        }
        if item.iter().any(|line| line.has_tab != item[0].has_tab) {
            return Err(refuse(
                number,
                "starts a story that is indented with both tabs and spaces",
                "Indent it with spaces only.",
            ));
        }
        let first = item[0].after(1);
        let (fields, stops): (Vec<Line>, &[char]) = if first.body.starts_with('{') {
            (flow(first), &[',', '}'])
        } else {
            let fields = std::iter::once(first).filter(|line| !line.text(&[]).is_empty());
            (fields.chain(item[1..].iter().copied()).collect(), &[])
        };
        if let Some(again) = named(&fields, "key").nth(1).or(named(&fields, "status").nth(1)) {
            return Err(refuse(again.number, "repeats a field of its story", hint));
        }
        let key = field(&fields, "key")
            .or_else(|| field(&fields, "id"))
            .map(|value| value.text(stops))
            .filter(|key| !key.is_empty())
            .ok_or_else(|| refuse(number, "starts a story with no `key`", hint))?;
        let status = field(&fields, "status")
            .ok_or_else(|| refuse(number, "starts a story with no `status`", hint))?;
        push(&mut entries, key, number, status, stops, listed(&fields, stops))?;
    }
    Ok(entries)
}

fn listed(fields: &[Line], stops: &[char]) -> Listed {
    let title = |value: Line| match value.body.chars().next() {
        Some('\'') => value.text(stops).replace("''", "'"),
        Some('"') => value.text(stops).replace("\\\"", "\""),
        _ => value.text(stops).to_owned(),
    };
    let keys = |value: Line| {
        if !stops.is_empty() {
            return id::keys_in(value.text(if value.body.starts_with('[') {
                &[']']
            } else {
                stops
            }));
        }
        let below = fields.iter().skip_while(|line| line.number <= value.number);
        let below = below.take_while(|line| {
            line.indent > fields[0].indent || is_item(line) || line.body.starts_with(']')
        });
        [&value]
            .into_iter()
            .chain(below)
            .flat_map(|line| id::keys_in(line.body.split('#').next().unwrap_or_default()))
            .collect()
    };
    Listed {
        title: field(fields, "title").map(title).unwrap_or_default(),
        depends_on: field(fields, "depends_on")
            .or_else(|| field(fields, "dependson"))
            .map(keys)
            .unwrap_or_default(),
    }
}

/// The fields of `{key: a, status: b}`, as if each were on a line of its own.
fn flow(line: Line<'_>) -> Vec<Line<'_>> {
    let mut fields = Vec::new();
    let mut rest = line.after(1);
    while let Some((_, value)) = pair(rest) {
        fields.push(Line { indent: 0, ..rest });
        let from = quoted(value.body)
            .or_else(|| value.body.strip_prefix('[').and(value.body.find(']')))
            .unwrap_or(0);
        match value.body[from..].find(',') {
            Some(comma) => rest = value.after(from + comma + 1),
            None => break,
        }
    }
    fields
}

/// The values of `name` among the outermost of `fields`; what is nested is another thing's.
fn named<'a>(fields: &[Line<'a>], name: &str) -> impl Iterator<Item = Line<'a>> {
    let margin = fields.first().map_or(0, |line| line.indent);
    fields
        .iter()
        .filter(move |line| line.indent <= margin)
        .filter_map(|line| pair(*line))
        .filter(move |(key, _)| is_named(key, name))
        .map(|(_, value)| value)
}

fn field<'a>(fields: &[Line<'a>], name: &str) -> Option<Line<'a>> {
    named(fields, name).next()
}

fn push(
    entries: &mut Vec<Entry>,
    key: &str,
    line: usize,
    value: Line,
    stops: &[char],
    listed: Listed,
) -> Result<()> {
    if entries.len() == ENTRY_LIMIT {
        return Err(refuse(
            line,
            format!("is past the limit of {ENTRY_LIMIT} entries"),
            "Move finished epics to another file.",
        ));
    }
    if key.chars().nth(KEY_LIMIT).is_some() {
        return Err(refuse(
            line,
            format!("has a key over the limit of {KEY_LIMIT} characters"),
            "Shorten it: a key is also a file's name.",
        ));
    }
    if quoted(value.body).is_none()
        && value.body.starts_with(['|', '>', '&', '*', '!', '"', '\'', '“', '‘'])
    {
        return Err(refuse(
            value.number,
            "has a status that is not a plain word",
            "Write it as in `1-2-login: in-progress`.",
        ));
    }
    entries.push(Entry {
        key: key.to_owned(),
        written: value.text(stops).to_owned(),
        line,
        span: value.scalar(stops),
        listed,
    });
    Ok(())
}
