//! An agent's persona summary, picked out of the agent's file or the manifest's prose.

use super::yaml::{self, Node};
use super::{Guest, Persona, frontmatter};
use crate::text;
use unicode_segmentation::UnicodeSegmentation;

/// Characters of each part of a persona: it is a summary, whatever the file holds.
const PART_LIMIT: usize = 2_000;
const CONVICTION_LIMIT: usize = 24;

/// Fills in what the manifest left blank from the text of the agent's own file.
pub fn complete(agent: &mut Guest, file: &str) {
    let parts: frontmatter::Parts = frontmatter::split(file);
    // The body alone carries a voice, so frontmatter written for another tool does no harm.
    let fields: Node = parts.fields().unwrap_or(Node::Empty);
    let field = |name: &str| fields.get(name).map(Node::prose).unwrap_or_default();
    let lines: Vec<&str> = (parts.body.lines())
        .filter(|line| !line.trim_start().starts_with('!'))
        .collect();
    let body: String = lines.join("\n");
    let part = |labels: &[&str], tag: &str| {
        let found: Option<String> = labelled(&lines, labels).or_else(|| tagged(&body, tag));
        found.unwrap_or_default()
    };

    let persona: &mut Persona = &mut agent.persona;
    let style: String = part(&["communicationstyle"], "communication_style");
    fill(&mut persona.style, &style);
    fill(&mut persona.blind_spot, &part(&["blindspot"], "blind_spot"));
    fill(&mut persona.background, &part(&["background"], "identity"));
    fill(&mut persona.background, &field("description"));
    if persona.convictions.is_empty() {
        let labels: [&str; 3] = ["guidingprinciples", "principles", "coreprinciples"];
        persona.convictions = convictions(&part(&labels, "principles"));
    }
    agent.backend = Some(field("backend")).filter(|backend| !backend.is_empty());
}

/// One part of a persona: on one line, and of bounded length.
pub(super) fn part(prose: &str) -> String {
    text::shorten(&text::one_line(prose), PART_LIMIT)
}

/// Principles one by one, whether they came as a list, between semicolons or as a paragraph.
pub(super) fn convictions(prose: &str) -> Vec<String> {
    let prose: String = text::clean(&text::shorten(prose.trim(), 4 * PART_LIMIT));
    let items: Vec<String> = match bullet(&prose) {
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
    let mut found: Vec<String> = Vec::new();
    for sentence in text::one_line(prose).split_sentence_bounds() {
        let abbreviated = |so_far: &str| {
            let last: Option<&str> = so_far.split_whitespace().next_back();
            last.is_some_and(|word| ["Dr.", "Mr.", "Mrs.", "Ms.", "St.", "vs."].contains(&word))
        };
        match found.last_mut() {
            Some(so_far) if abbreviated(so_far) => so_far.push_str(sentence),
            _ => found.push(sentence.to_owned()),
        }
    }
    found.iter().map(|sentence| part(sentence)).collect()
}

fn fill(blank: &mut String, prose: &str) {
    if blank.is_empty() {
        let items: Vec<String> = list_items(prose);
        *blank = part(&items.join(" "));
    }
}

/// The text of a list item.
fn bullet(line: &str) -> Option<&str> {
    let (mark, rest): (&str, &str) = line.trim_start().split_once(' ')?;
    let numbered: bool = (mark.strip_suffix(['.', ')'])).is_some_and(|n| n.parse::<u8>().is_ok());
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
    let line: &str = bullet(line).unwrap_or(line).trim();
    if line.starts_with('#') {
        return Some((yaml::key(line.trim_matches(['#', '*', ':', ' '])), ""));
    }
    let (name, rest): (&str, &str) = line.strip_prefix("**")?.split_once("**")?;
    (name.ends_with(':') || rest.starts_with(':') || rest.is_empty()).then(|| {
        let name: String = yaml::key(name.trim_end_matches(':'));
        (name, rest.trim_start_matches(':').trim())
    })
}

/// The paragraph or the list that follows one of `labels`.
fn labelled(lines: &[&str], labels: &[&str]) -> Option<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (at, first): (usize, &str) = lines.iter().enumerate().rev().find_map(|(at, line)| {
        let (name, rest) = label(line)?;
        labels.contains(&name.as_str()).then_some((at, rest))
    })?;
    let in_list: bool = bullet(lines[at]).is_some();
    let mut found: String = first.to_owned();
    let mut after_gap: bool = false;
    for line in &lines[at + 1..] {
        let item: bool = bullet(line).is_some();
        if line.trim().is_empty() {
            after_gap = !found.is_empty();
            continue;
        }
        let sibling: bool = item && in_list && indent(line) <= indent(lines[at]);
        let next_label: bool = !item && label(line).is_some();
        let same_list: bool = item && bullet(&found).is_some();
        if sibling || next_label || line.starts_with("---") || (after_gap && !same_list) {
            break;
        }
        if !found.is_empty() {
            found.push('\n');
        }
        found.push_str(line);
        after_gap = false;
    }
    Some(found)
}

/// The text within `<tag>…</tag>`, as BMAD's agent files have it.
fn tagged(body: &str, tag: &str) -> Option<String> {
    let (_, rest): (&str, &str) = body.split_once(&format!("<{tag}>"))?;
    let (inner, _): (&str, &str) = rest.split_once(&format!("</{tag}>"))?;
    Some(html_escape::decode_html_entities(inner).into_owned())
}
