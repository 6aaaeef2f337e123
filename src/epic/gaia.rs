//! What GAIA keeps about a story beside its status: the title, the frontmatter by which GAIA knows a
//! story's file, and the stories that it depends on.

use std::collections::HashMap;

use super::{header, id, review_gate};
use crate::roster::frontmatter;
use crate::yaml::{self, Node};

/// A story's entry on a GAIA board.
#[derive(Debug, Clone, Default)]
pub struct Listed {
    pub title: String,
    pub depends_on: Vec<String>,
}

/// The board's entries by key. Real boards are often not strict YAML, so each field is read by itself.
pub fn listed(board: &str) -> HashMap<String, Listed> {
    let entry = |item: String| {
        let field = |name: &str| header(&item, name).unwrap_or_default().to_owned();
        (
            field("key"),
            Listed {
                title: field("title"),
                depends_on: dependencies_in(&item).unwrap_or_default(),
            },
        )
    };
    items(board).into_iter().map(in_lines).map(entry).collect()
}

/// The items of the `stories:` list, with their fields at the margin.
fn items(board: &str) -> Vec<String> {
    let is_head =
        |line: &str| line.split_once(':').is_some_and(|(name, _)| yaml::key(name) == "stories");
    let lines = board.split(['\n', '\r']).skip_while(|line| !is_head(line)).skip(1);
    let (mut items, mut margin, mut depth) = (Vec::<String>::new(), None, 0);
    for line in lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
    {
        let indent = line.len() - line.trim_start().len();
        match (line.trim_start().strip_prefix('-'), *margin.get_or_insert(indent), items.last_mut())
        {
            (Some(first), margin, _) if indent == margin => {
                depth = if first.trim().is_empty() {
                    indent + 2
                } else {
                    line.len() - first.trim_start().len()
                };
                items.push(format!("{}\n", first.trim_start()));
            }
            (_, margin, Some(item)) if indent > margin => {
                *item += &format!("{}\n", line.get(depth.min(indent)..).unwrap_or(line))
            }
            _ => break,
        }
    }
    items
}

/// An item written as `{key: A, title: B}`, with a line for each field.
fn in_lines(item: String) -> String {
    match item.starts_with('{').then(|| yaml::parse(&item)) {
        Some(Ok(Node::Table(fields))) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}\n", value.items_as_typed().join(", ")))
            .collect(),
        _ => item,
    }
}

/// The epic as a story's key spells it: `E1` for `E1-S2`.
pub fn epic_of(key: &str) -> &str {
    key.split(['-', '.']).next().unwrap_or(key)
}

/// Whether a file is a story to GAIA, and not one of the reports that start with the story's key.
pub fn is_story(text: &str) -> bool {
    frontmatter::split(text)
        .matter
        .is_some_and(|matter| header(&matter, "template") == Some("story"))
}

/// The `depends_on` of a story's frontmatter. Its lines are read by themselves, so that a fault in
/// another field does not hide them.
pub fn depends_on(story: &str) -> Option<Vec<String>> {
    dependencies_in(&frontmatter::split(story).matter?)
}

fn dependencies_in(fields: &str) -> Option<Vec<String>> {
    let mut lines = fields.lines().map(|line| line.split(" #").next().unwrap_or_default());
    let first = lines
        .find_map(|line| line.split_once(':').filter(|(name, _)| yaml::key(name) == "dependson"))?
        .1;
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']']));
    Some([first].into_iter().chain(more).flat_map(keys_in).collect())
}

/// The `Depends on:` line under the story's heading in the plans.
pub fn planned_dependencies(plans: &str, key: &str) -> Vec<String> {
    let names_it = |line: &str| {
        line.starts_with('#')
            && keys_in(line).first().is_some_and(|first| id::story(first) == id::story(key))
    };
    let mut section = plans
        .lines()
        .skip_while(|line| !names_it(line))
        .skip(1)
        .take_while(|line| !line.starts_with('#'));
    let named = section.find_map(|line| {
        line.split_once(':').filter(|(label, _)| crate::text::slug(label) == "depends-on")
    });
    named.map(|(_, keys)| keys_in(keys)).unwrap_or_default()
}

/// The words that are a story's key, such as `E1-S2` or `1.2`.
fn keys_in(words: &str) -> Vec<String> {
    let words = words
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '.'))
        .map(|word| word.trim_matches(['-', '.']));
    let is_key = |word: &&str| {
        word.split_once(['-', '.']).is_some_and(|(epic, rest)| {
            match rest.strip_prefix(['S', 's']) {
                Some(number) => number.starts_with(|c: char| c.is_ascii_digit()),
                None => {
                    [epic, rest].iter().all(|part| part.starts_with(|c: char| c.is_ascii_digit()))
                }
            }
        })
    };
    words.filter(is_key).map(str::to_owned).collect()
}

/// A newly written story, with the fields that its frontmatter lacks and an unreviewed gate.
pub fn completed(story: &str, key: &str, listed: &Listed) -> String {
    let end = crate::text::line_end(story);
    let opening = format!("---{end}");
    let matter = frontmatter::split(story).matter.filter(|_| story.starts_with(&opening));
    let quoted = |words: &str| serde_json::Value::from(words).to_string();
    let fields = [
        ("template", "'story'".to_owned()),
        ("key", quoted(key)),
        ("title", quoted(if listed.title.is_empty() { key } else { &listed.title })),
        ("epic", quoted(epic_of(key))),
        ("status", "backlog".to_owned()),
        ("depends_on", serde_json::Value::from(listed.depends_on.clone()).to_string()),
    ];
    let has = |name: &str| {
        matter
            .iter()
            .flat_map(|matter| matter.lines())
            .any(|line| line.starts_with(&format!("{name}:")))
    };
    let lacking: String = fields
        .iter()
        .filter(|(name, _)| !has(name))
        .map(|(name, value)| format!("{name}: {value}{end}"))
        .collect();
    review_gate::unverified(&match matter {
        Some(_) => format!("{opening}{lacking}{}", &story[opening.len()..]),
        None => format!("{opening}{lacking}{opening}{end}{story}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_that_is_not_strict_yaml_still_gives_its_titles_and_dependencies() {
        let board = listed(
            "note: a: b\nstories:\n  - key: E1-S1\n    title: In: out\n    depends_on:\n      - E1-S2\n  - {key: E1-S2, depends_on: [E1-S3]}\nlater:\n  - key: E1-S1\n",
        );
        assert_eq!(
            (board["E1-S1"].title.as_str(), &board["E1-S1"].depends_on[..]),
            ("In: out", &["E1-S2".to_owned()][..])
        );
        assert_eq!(board["E1-S2"].depends_on, ["E1-S3"]);
    }

    #[test]
    fn dependencies_are_read_however_they_are_listed() {
        for written in [
            "[\"E1-S1\", E1-S2] # not E9-S9",
            "E1-S1, E1-S2",
            "\n  - E1-S1\n  - 'E1-S2'",
            "[\n  E1-S1,\n  E1-S2\n]",
        ] {
            let story = format!("---\ntitle: a: b\ndepends_on: {written}\nblocks: [E1-S3]\n---\n")
                .replace('\n', "\r\n");
            assert_eq!(depends_on(&story).unwrap(), ["E1-S1", "E1-S2"], "{written}");
        }
        let plans = "### Story E1-S1: A\n- **Depends on:** None\n### Story E1-S10: B\n- **Depends on:** [E1-S1] (see ADR-12)\n";
        assert_eq!(planned_dependencies(plans, "E1-S1"), [""; 0]);
        assert_eq!(planned_dependencies(plans, "E1-S10"), ["E1-S1"]);
    }
}
