//! YAML as people type it, read into plain text, lists and tables at a bounded cost.

mod repair;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::text::{self, COMMAS};
use repair::repair;

/// Bytes that a document may take up once its aliases are expanded.
const EXPANDED_LIMIT: usize = 1024 * 1024;
/// Keys and values in a document, likewise.
const NODE_LIMIT: usize = 5_000;
/// The parser's time grows with the square of the brackets left open.
const BRACKET_LIMIT: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Node {
    Empty,
    /// Any scalar: what it means is for the key to say.
    Text(String),
    List(Vec<Node>),
    /// In the file's order, with keys as written.
    Table(Vec<(String, Node)>),
}

impl Node {
    /// The value of `wanted`, however the table spells that [`key`].
    pub fn get(&self, wanted: &str) -> Option<&Node> {
        let Self::Table(entries) = self else {
            return None;
        };
        let entry = entries.iter().find(|(name, _)| key(name) == key(wanted));
        entry.map(|(_, value)| value)
    }

    /// The value as running text on one line, whatever its shape.
    pub fn prose(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(words) => unquoted(words),
            Self::List(items) => {
                let parts: Vec<_> = items.iter().map(Self::prose).collect();
                parts.join(", ")
            }
            // `- Rule one: be on time` is a sentence to the person who typed it.
            Self::Table(entries) => {
                let parts: Vec<_> = (entries.iter())
                    .map(|(name, value)| format!("{name}: {}", value.prose()))
                    .collect();
                text::one_line(&parts.join(", "))
            }
        }
    }

    /// A list's items, or the parts of one text between commas or semicolons.
    pub fn items(&self) -> Vec<String> {
        let mut items: Vec<_> = match self {
            Self::List(items) => items.iter().map(Self::prose).collect(),
            other => (other.prose().split(COMMAS))
                .flat_map(|part| part.split(';'))
                .map(unquoted)
                .collect(),
        };
        items.retain(|item| !item.is_empty());
        items
    }

    /// A list's items or the one text, each exactly as typed.
    pub fn items_as_typed(&self) -> Vec<&str> {
        match self {
            Self::Text(words) => vec![words],
            Self::List(items) => items.iter().flat_map(Self::items_as_typed).collect(),
            Self::Empty | Self::Table(_) => Vec::new(),
        }
    }
}

/// On one line, without the curly quotation marks that a word processor makes of YAML's own.
fn unquoted(words: &str) -> String {
    let line = text::one_line(words);
    let inner = [('“', '”'), ('‘', '’'), ('„', '“')].into_iter().find_map(|(open, close)| {
        let inner = line.strip_prefix(open)?.strip_suffix(close)?;
        (!inner.contains(open)).then_some(inner)
    });
    inner.unwrap_or(&line).to_owned()
}

/// The form in which keys and column names are compared: `Base-URL` is `base_url`.
pub fn key(name: &str) -> String {
    text::fold(name).replace([' ', '_', '-'], "")
}

/// `value` as it is written after a key, on one line.
pub fn scalar(value: &str) -> String {
    match serde_yaml::to_string(value) {
        Ok(written) if written.lines().count() == 1 => written.trim_end().to_owned(),
        // JSON's strings are YAML too, and stay on one line.
        _ => serde_json::Value::from(value).to_string(),
    }
}

/// Reads one document. The error says what is wrong, and on which line.
pub fn parse(source: &str) -> Result<Node, String> {
    let mut depth: usize = 0;
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > BRACKET_LIMIT {
            return Err(format!("brackets nest past the limit of {BRACKET_LIMIT}"));
        }
    }
    // Text pasted from a page or a document has no-break spaces where plain ones were meant.
    let source = source.replace(['\u{a0}', '\u{202f}'], " ");
    let source = repair::shield_hashes(&source);
    match strict(&source) {
        Ok(Node::Text(_)) | Err(_) => mended(&source),
        read => read,
    }
}

/// Where tabs and spaces both indent, the meaning depends on how wide a tab is, so the usual widths
/// must not disagree.
fn mended(source: &str) -> Result<Node, String> {
    let indent = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let indents: Vec<_> = source
        .lines()
        .map(|line| if line.trim().is_empty() { String::new() } else { indent(line) })
        .collect();
    let tabbed = indents.iter().position(|indent| indent.contains('\t'));
    let (Some(tabbed), true) = (tabbed, indents.iter().any(|indent| indent.contains(' '))) else {
        return strict(&repair(source, 2));
    };
    let mut readings: Vec<_> =
        [2, 4, 8].into_iter().filter_map(|width| strict(&repair(source, width)).ok()).collect();
    readings.dedup();
    match <[Node; 1]>::try_from(readings) {
        Ok([only]) => Ok(only),
        Err(_) => Err(format!(
            "line {} is indented with a tab, and other lines with spaces; use spaces on it too",
            tabbed + 1
        )),
    }
}

fn strict(source: &str) -> Result<Node, String> {
    let read = |pass: &Pass| {
        Reader { pass }
            .deserialize(serde_yaml::Deserializer::from_str(source))
            .map_err(|fault| text::shorten(&fault.to_string(), 300))
    };
    let first = Pass::default();
    let node = read(&first)?;
    if first.numbers.borrow().is_empty() {
        return Ok(node);
    }
    // The tag `1.10` is not the number 1.1, so whatever looked like a number is read again as text.
    read(&Pass { numbers: first.numbers, ..Pass::default() })
}

/// One reading of a document.
#[derive(Default)]
struct Pass {
    bytes: Cell<usize>,
    nodes: Cell<usize>,
    /// Which nodes, counted in order, the parser takes for numbers or switches.
    numbers: RefCell<HashSet<usize>>,
}

/// Builds nodes, and stops once they take up too much.
#[derive(Clone, Copy)]
struct Reader<'a> {
    pass: &'a Pass,
}

impl Reader<'_> {
    fn number<E>(self, value: impl ToString) -> Result<Node, E> {
        self.pass.numbers.borrow_mut().insert(self.pass.nodes.get());
        Ok(Node::Text(value.to_string()))
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, source: D) -> Result<Node, D::Error> {
        self.pass.nodes.update(|nodes| nodes + 1);
        if self.pass.nodes.get() > NODE_LIMIT {
            return Err(de::Error::custom(format!(
                "with any aliases expanded, it is over the limit of {NODE_LIMIT} values"
            )));
        }
        if self.pass.numbers.borrow().contains(&self.pass.nodes.get()) {
            return source.deserialize_str(self);
        }
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or a table (put a value that starts with ! in quotes)")
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::Empty)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::Empty)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.number(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.number(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.number(value)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        self.number(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.number(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node, E> {
        self.pass.bytes.update(|bytes| bytes + value.len());
        if self.pass.bytes.get() > EXPANDED_LIMIT {
            return Err(E::custom("with its aliases expanded, it is over the limit of 1 MiB"));
        }
        Ok(Node::Text(value.replace(repair::SHIELDED_HASH, "#")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        let mut seen = HashSet::new();
        while let Some((name, value)) = source.next_entry_seed(self, self)? {
            match (name.prose(), value) {
                (name, Node::Table(shared)) if name == "<<" => merged.extend(shared),
                (name, value) if seen.insert(key(&name)) => entries.push((name, value)),
                (name, _) => return Err(de::Error::custom(format!("`{name}` is given twice"))),
            }
        }
        entries.extend(merged.into_iter().filter(|(name, _)| seen.insert(key(name))));
        Ok(Node::Table(entries))
    }
}
