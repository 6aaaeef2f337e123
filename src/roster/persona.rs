//! An agent's persona summary, picked out of the agent's file or the manifest's prose.

use super::{Guest, frontmatter};
use crate::text;
use crate::yaml::{self, Node};

/// Characters of each part of a persona: it is a summary, whatever the file holds.
const PART_LIMIT: usize = 2_000;
const CONVICTION_LIMIT: usize = 24;
/// The labels of each part in an agent's file, as keys, the surest first.
const STYLE: &[&str] = &["communicationstyle"];
const PRINCIPLES: &[&str] = &["guidingprinciples", "coreprinciples", "principles"];
const BLIND_SPOT: &[&str] = &["blindspot"];
const BACKGROUND: &[&str] = &["background"];

/// Fills in what the manifest left blank from the text of the agent's own file. The error says
/// why a back end that the file names could not be read; the rest is filled in even then.
pub fn complete(agent: &mut Guest, file: &str) -> Result<(), String> {
    let parts = frontmatter::split(file);
    // The body alone carries a voice, so frontmatter written for another tool does no harm.
    let fields = parts.fields().unwrap_or(Node::Empty);
    let field = |name: &str| fields.get(name).map(Node::prose).unwrap_or_default();
    let lines: Vec<_> =
        (parts.body.lines()).filter(|line| !line.trim_start().starts_with('!')).collect();
    let body = lines.join("\n");
    let part = |labels: &[&str], tag: &str| {
        let found = labels.iter().find_map(|label| labelled(&lines, label));
        found.or_else(|| tagged(&body, tag)).unwrap_or_default()
    };

    let persona = &mut agent.persona;
    let style = part(STYLE, "communication_style");
    fill(&mut persona.style, &style);
    fill(&mut persona.blind_spot, &part(BLIND_SPOT, "blind_spot"));
    fill(&mut persona.background, &part(BACKGROUND, "identity"));
    fill(&mut persona.background, &field("description"));
    if persona.convictions.is_empty() {
        persona.convictions = convictions(&part(PRINCIPLES, "principles"));
    }
    agent.backend = backend(&fields);
    match &parts.matter {
        Some(matter) if matter.contains("backend:") => parts.fields().map(drop),
        _ => Ok(()),
    }
}

/// The `backend` of a guest's frontmatter, as typed: a command's spaces matter.
pub(super) fn backend(fields: &Node) -> Option<String> {
    let backend = match fields.get("backend")? {
        Node::Text(typed) => typed.trim().to_owned(),
        other => other.prose(),
    };
    (!backend.is_empty()).then_some(backend)
}

/// One part of a persona: on one line, and of bounded length.
pub(super) fn part(prose: &str) -> String {
    text::shorten(&text::one_line(prose), PART_LIMIT)
}

/// Principles one by one, whether they came as a list, between semicolons or as a paragraph.
pub(super) fn convictions(prose: &str) -> Vec<String> {
    let prose = text::clean(&text::shorten(prose.trim(), 4 * PART_LIMIT));
    let items = match bullet(&prose) {
        // A list that an installer has flattened into one cell.
        Some(flat) if !prose.contains('\n') => flat.split(" - ").map(str::to_owned).collect(),
        Some(_) => list_items(&prose),
        None => prose.split("; ").flat_map(sentences).collect(),
    };
    (items.iter())
        .map(|item| part(item))
        .filter(|item| !item.is_empty())
        .take(CONVICTION_LIMIT)
        .collect()
}

pub(super) fn sentences(prose: &str) -> Vec<String> {
    text::sentences(&text::one_line(prose)).map(str::to_owned).collect()
}

fn fill(blank: &mut String, prose: &str) {
    if blank.is_empty() {
        let items = list_items(prose);
        *blank = part(&items.join(" "));
    }
}

/// The text of a list item.
fn bullet(line: &str) -> Option<&str> {
    let (mark, rest) = line.trim_start().split_once(' ')?;
    let numbered = (mark.strip_suffix(['.', ')'])).is_some_and(|n| n.parse::<u8>().is_ok());
    (numbered || ["-", "*", "+", "•"].contains(&mark)).then(|| rest.trim_start())
}

/// Each item with the lines it was wrapped over.
fn list_items(list: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in list.lines() {
        match (bullet(line), items.last_mut()) {
            (None, Some(item)) => item.push_str(&format!(" {line}")),
            (item, _) => items.push(item.unwrap_or(line).to_owned()),
        }
    }
    items
}

/// The label of a `**Label:** text` line or a heading, as a key, and the text after it.
fn label(line: &str) -> Option<(String, &str)> {
    let line = bullet(line).unwrap_or(line).trim();
    if line.starts_with('#') {
        return Some((yaml::key(line.trim_matches(['#', '*', ':', ' '])), ""));
    }
    let (name, rest) = line.strip_prefix("**")?.split_once("**")?;
    (name.ends_with(':') || rest.starts_with(':') || rest.is_empty()).then(|| {
        let name = yaml::key(name.trim_end_matches(':'));
        (name, rest.trim_start_matches(':').trim())
    })
}

/// The first paragraph or list that follows the label `wanted`.
fn labelled(lines: &[&str], wanted: &str) -> Option<String> {
    lines.iter().enumerate().find_map(|(at, line)| {
        let (_, first) = label(line).filter(|(name, _)| name == wanted)?;
        Some(passage(line, first, &lines[at + 1..])).filter(|found| !found.is_empty())
    })
}

/// `first`, which follows the label on the line `head`, and the lines `below` that go on with it.
fn passage(head: &str, first: &str, below: &[&str]) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let ours = [STYLE, PRINCIPLES, BLIND_SPOT, BACKGROUND].concat();
    let mut found = Vec::from_iter(Some(first).filter(|first| !first.is_empty()));
    let mut after_gap = false;
    for line in below {
        if line.trim().is_empty() {
            after_gap = !found.is_empty();
            continue;
        }
        let item = bullet(line).is_some();
        let same_list = item && found.first().is_none_or(|first| bullet(first).is_some());
        let sibling = item && bullet(head).is_some() && indent(line) <= indent(head);
        // A principle may start with bold words of its own.
        let next_label =
            label(line).is_some_and(|(name, _)| !same_list || ours.contains(&name.as_str()));
        if sibling || next_label || line.starts_with("---") || (after_gap && !same_list) {
            break;
        }
        found.push(line);
        after_gap = false;
    }
    found.join("\n")
}

/// The text within `<tag>…</tag>`, as BMAD's agent files have it.
fn tagged(body: &str, tag: &str) -> Option<String> {
    let (_, rest) = body.split_once(&format!("<{tag}>"))?;
    let (inner, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(html_escape::decode_html_entities(inner).into_owned())
}
