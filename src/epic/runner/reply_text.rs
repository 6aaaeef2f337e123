//! The parts of a worker's reply that are meant for people.

use std::cmp::Reverse;

use crate::{text, transcript};

/// A reply that ends with a result, without that line.
pub fn body(reply: &str) -> String {
    let mut lines: Vec<_> = reply.trim().lines().collect();
    let result = (lines.iter()).rposition(|line| !["", "```"].contains(&line.trim()));
    if let Some(at) = result {
        lines.remove(at);
        // The block may have held nothing else.
        if at < lines.len() && at > 0 && lines[at - 1].starts_with("```") {
            lines.truncate(at - 1);
        }
    }
    lines.join("\n").trim().to_owned()
}

/// The document in a reply: without a word of introduction, a code block around it, or a title,
/// since the supervisor gives each document its own.
pub fn document(reply: &str) -> String {
    let body = body(reply);
    let mut lines: Vec<_> = body.lines().collect();
    let is_markup = |line: &&str| line.starts_with('#') || line.starts_with("```");
    let is_brief = |before: &[&str]| {
        before.iter().filter(|line| !["", "---"].contains(&line.trim())).count() <= 1
    };
    if let Some(at) = lines.iter().position(is_markup)
        && ["```markdown", "```md"].contains(&lines[at].trim_end())
        && is_brief(&lines[..at])
        && let Some(close) = lines.iter().rposition(|line| line.trim_end() == "```")
    {
        lines.remove(close);
        lines.drain(..=at);
    }
    if let Some(at) = lines.iter().position(is_markup)
        && lines[at].starts_with("# ")
        && (at == 0
            || is_brief(&lines[..at]) && names(lines[at], &["retrospective", "uat", "acceptance"]))
    {
        lines.drain(..=at);
    }
    unruled(&lines.join("\n")).to_owned()
}

fn names(heading: &str, words: &[&str]) -> bool {
    let slug = text::slug(heading).replace("hand-off", "handoff");
    slug.split('-').any(|word| words.contains(&word))
}

/// Without the rule that set it off from what followed.
fn unruled(text: &str) -> &str {
    text.trim().trim_end_matches("\n---").trim()
}

/// A retrospective, and what stands under its `Handoff` heading, with its parts at level 2.
pub fn split_handoff(text: &str) -> (&str, Option<String>) {
    // A point of the retrospective may be about a handoff too: it is lower, or else earlier.
    let headings =
        transcript::lines(text).into_iter().filter_map(|line| Some((line, line.heading()?.0)));
    let heading = headings
        .filter(|(line, _)| names(line.text, &["handoff"]))
        .max_by_key(|(_, level)| Reverse(*level));
    let Some((transcript::Line { text: line, start, .. }, level)) = heading else {
        return (text, None);
    };
    let mut below = text[start + line.len()..].to_owned();
    if level > 1 {
        below = below.replace("\n### ", "\n## ");
    }
    let handoff = Some(below.trim().to_owned()).filter(|words| !words.is_empty());
    (unruled(&text[..start]), handoff)
}

/// The first paragraph that is not a heading.
pub fn opening(text: &str) -> String {
    let is_words = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let lines: Vec<_> =
        text.lines().skip_while(|line| !is_words(line)).take_while(is_words).collect();
    text::one_line(&lines.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retrospective_comes_apart() {
        let reply = "# Retro\n\nIt went\nwell.\n\n## 4. **Hand-off** notes\n### Key Decisions\nUTC.\n\nRESULT: epic-1 done\n";
        let text = document(reply);
        let (retrospective, handoff) = split_handoff(&text);
        assert_eq!(retrospective, "It went\nwell.");
        assert_eq!(opening(retrospective), "It went well.");
        assert_eq!(handoff.unwrap(), "## Key Decisions\nUTC.");
        assert_eq!(split_handoff("Short.\n## Handoff é"), ("Short.", None));
        assert_eq!(body("RESULT: epic-1 done"), "");
        let code = "```sh\n# run the handoff tests\nmake\n```";
        assert_eq!(
            split_handoff(&format!("Short.\n## Handoff\n{code}")),
            ("Short.", Some(code.to_owned()))
        );
    }

    #[test]
    fn a_handoff_is_found_under_the_headings_that_models_give_it() {
        let retrospective = "## To improve\n### Handoff to QA was slow\nYes.";
        for heading in
            ["## Epic 2 Handoff\n###", "# Developer Handoff\n##", "## 🤝 Handoff to Epic 3\n###"]
        {
            assert_eq!(
                split_handoff(&format!("{retrospective}\n\n---\n\n{heading} Key Decisions")),
                (retrospective, Some("## Key Decisions".to_owned()))
            );
        }
    }

    #[test]
    fn a_document_comes_out_of_its_wrapping() {
        let (text, result) = ("Run:\n```sh\n# first\nls\n```\nSee a list.", "RESULT: epic-1 done");
        for reply in [
            format!("{text}\n\n---\n\n{result}"),
            format!("{text}\n\n```\n{result}\n```"),
            format!("Here it is.\n\n---\n\n# Epic 1 UAT\n{text}\n{result}"),
            format!("Here it is:\n\n```markdown\n# Tests\n{text}\n```\n\n{result}"),
            format!("```md\n{text}\n{result}\n```"),
        ] {
            assert_eq!(document(&reply), text, "{reply}");
        }
        let summed = "It went well.\n# What Went Well\nAll.";
        assert_eq!(document(&format!("{summed}\n{result}")), summed);
    }
}
