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

/// The board's entries by key.
pub fn listed(board: &str) -> HashMap<String, Listed> {
    let board = yaml::parse(board).unwrap_or(Node::Empty);
    let Some(Node::List(stories)) = board.get("stories") else { return HashMap::new() };
    let field = |story: &Node, name: &str| story.get(name).map(Node::prose).unwrap_or_default();
    let entry = |story: &Node| {
        (
            field(story, "key"),
            Listed {
                title: field(story, "title"),
                depends_on: keys_in(&field(story, "depends_on")),
            },
        )
    };
    stories.iter().map(entry).collect()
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
    let matter = frontmatter::split(story).matter?;
    let mut lines = matter.lines().map(|line| line.split(" #").next().unwrap_or_default());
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
    let end = if story.contains("\r\n") { "\r\n" } else { "\n" };
    let opening = format!("---{end}");
    let matter = frontmatter::split(story).matter.filter(|_| story.starts_with(&opening));
    let quoted = |words: &str| serde_json::Value::from(words).to_string();
    let fields = [
        ("template", "'story'".to_owned()),
        ("key", quoted(key)),
        ("title", quoted(if listed.title.is_empty() { key } else { &listed.title })),
        ("epic", quoted(key.split(['-', '.']).next().unwrap_or(key))),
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
