//! The parts of a worker's reply that are meant for people.

use crate::text;

/// A reply whose last line is a result, without that line.
pub fn body(reply: &str) -> &str {
    reply
        .trim()
        .rsplit_once('\n')
        .map_or("", |(body, _)| body.trim())
}

/// Without a title, since the supervisor gives each document its own.
pub fn untitled(text: &str) -> &str {
    match text.strip_prefix("# ") {
        Some(titled) => titled.split_once('\n').map_or("", |(_, rest)| rest.trim()),
        None => text,
    }
}

/// A retrospective, and what stands under its `Handoff` heading, one level up.
pub fn split_handoff(text: &str) -> (&str, Option<String>) {
    let mut start: usize = 0;
    for line in text.split_inclusive('\n') {
        let name: String = text::slug(line).replace("hand-off", "handoff");
        if line.starts_with('#')
            && name
                .trim_start_matches(|c: char| !c.is_alphabetic())
                .starts_with("handoff")
        {
            let below: String =
                format!("\n{}", &text[start + line.len()..]).replace("\n### ", "\n## ");
            let handoff: Option<String> =
                Some(below.trim().to_owned()).filter(|words| !words.is_empty());
            return (text[..start].trim(), handoff);
        }
        start += line.len();
    }
    (text, None)
}

/// The first paragraph that is not a heading.
pub fn opening(text: &str) -> String {
    let is_words = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let lines: Vec<&str> = text
        .lines()
        .skip_while(|line| !is_words(line))
        .take_while(is_words)
        .collect();
    text::one_line(&lines.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retrospective_comes_apart() {
        let reply = "# Retro\n\nIt went\nwell.\n\n## 4. **Hand-off** notes\n### Key Decisions\nUTC.\n\nRESULT: epic-1 done\n";
        let (retrospective, handoff) = split_handoff(body(reply));
        assert_eq!(untitled(retrospective), "It went\nwell.");
        assert_eq!(opening(retrospective), "It went well.");
        assert_eq!(handoff.unwrap(), "## Key Decisions\nUTC.");
        assert_eq!(split_handoff("Short.\n## Handoff é"), ("Short.", None));
        assert_eq!(body("RESULT: epic-1 done"), "");
    }
}
