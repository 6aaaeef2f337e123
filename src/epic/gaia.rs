//! What GAIA keeps about a story beside its status: the title, the frontmatter by which GAIA knows a
//! story's file, and the stories that it depends on.

use super::id::{self, keys_in};
use super::{header, review_gate, story};
use crate::roster::frontmatter;
use crate::yaml;

/// A story's entry on a GAIA board.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listed {
    pub title: String,
    pub depends_on: Vec<String>,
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
    let fields = frontmatter::split(story).matter?;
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

/// A newly written story, with the fields that its frontmatter lacks and an unreviewed gate.
pub fn completed(story: &str, key: &str, listed: &Listed) -> String {
    let end = crate::text::line_end(story);
    let opening = format!("---{end}");
    let matter = frontmatter::split(story).matter.filter(|_| story::body_start(story) > 0);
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
        Some(_) => story.replacen('\n', &format!("\n{lacking}"), 1),
        None => format!("{opening}{lacking}{opening}{end}{story}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_that_is_not_strict_yaml_still_gives_its_titles_and_dependencies() {
        let board = crate::epic::Board::parse(
    "note: a: b\nsummary:\n  stories: 3\nstories:\n  - key: E1-S1\n    title: In: out\n    depends_on:\n      - E1-S2 # not E9-S9\n    status: backlog\n  - {key: E1-S2, depends_on: [E1-S3], status: backlog}\n  - id: E1-S3\n    title: 'User''s page'\n    dependsOn: [E1-S4]\n    status: done\nlater:\n  - key: E1-S1\n",
)
.unwrap();
        let listed: Vec<_> = board
            .stories()
            .map(|(_, story)| (story.listed.title.as_str(), story.listed.depends_on.join(" ")))
            .collect();
        assert_eq!(
            listed,
            [("In: out", "E1-S2".into()), ("", "E1-S3".into()), ("User's page", "E1-S4".into())]
        );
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
