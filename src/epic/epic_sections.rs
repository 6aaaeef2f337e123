//! An epic's part of the planning documents.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::id;

/// The sections of `text` about the epic: under its own heading, or one of its stories'.
pub fn sections<'a>(text: &'a str, epic: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut open = None;
    for (start, level, words) in headings(text) {
        let subject = is_about(&words, epic);
        if let Some((from, depth)) = open
            && (level <= depth
                || (subject == Some(false) && id::normal(&words).starts_with("epic-")))
        {
            found.push(text[from..start].trim_end());
            open = None;
        }
        if open.is_none() && subject == Some(true) {
            open = Some((start, level));
        }
    }
    found.extend(open.map(|(from, _)| text[from..].trim_end()));
    found
}

/// Whether a file named `epic-3-search.md` is this epic's. `epic-3-5-x.md` could be epic 3.5's,
/// so a number after the id does not count as a title.
pub fn is_file_of(stem: &str, epic: &str) -> bool {
    let (stem, epic) = (id::epic(stem), id::epic(epic));
    [epic.replace('.', "-"), epic].iter().any(|id| {
        stem.strip_prefix(id.as_str()).is_some_and(|rest| {
            rest.is_empty()
                || rest.strip_prefix('-').is_some_and(|title| !id::starts_with_digit(title))
        })
    })
}

fn headings(text: &str) -> Vec<(usize, HeadingLevel, String)> {
    let mut headings = Vec::new();
    let mut inside = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, headings.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                headings.push((range.start, level, String::new()));
                inside = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => inside = false,
            (Event::Text(words) | Event::Code(words), Some(last)) if inside => {
                last.2.push_str(&words)
            }
            _ => {}
        }
    }
    headings
}

/// For `Epic 3: Search`, `E3 — Search` or `Story 3.1: Index`, whether that is this epic.
fn is_about(heading: &str, epic: &str) -> Option<bool> {
    let heading = heading.to_lowercase();
    let mut words = id::words(&heading);
    let is_number = |word: &str| id::starts_with_digit(&id::epic(word));
    let (is_story, name) = match words.next()? {
        "epic" => (false, words.next()?),
        "story" => (true, words.next()?),
        word if word.starts_with('e') && is_number(word) => (word.contains("-s"), word),
        _ => return None,
    };
    let ours = if is_story {
        id::cuts(&id::story(name)).next().is_some_and(|(of, _)| of == id::epic(epic))
    } else {
        id::epic(name) == id::epic(epic)
    };
    (ours || is_number(name)).then_some(ours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epic_is_gathered_from_all_its_sections() {
        let text = "# Plan\n## Epic List\n### Epic 1: Desk\nbrief\n### Epic 11: Day\nno\n\
                    ## 🚀 Epic 1 — Desk\n```\n## Epic 2\n```\n### Story 1.1\nyes\n## Story 1.2: Out\nalso\n\
                    ## Epic 1.5: Tidy\n### Story 1.5.1\nno\n## E8: Rooms\n### E8-S1\n";
        assert_eq!(
            sections(text, "1"),
            [
                "### Epic 1: Desk\nbrief",
                "## 🚀 Epic 1 — Desk\n```\n## Epic 2\n```\n### Story 1.1\nyes",
                "## Story 1.2: Out\nalso"
            ]
        );
        assert_eq!(sections(text, "8"), ["## E8: Rooms\n### E8-S1"]);
        assert!(sections(text, "2").is_empty());
    }

    #[test]
    fn a_file_belongs_to_the_epic_in_its_name() {
        assert!(is_file_of("Epic-01-desk", "1") && is_file_of("epic-2-5-tidy", "2.5"));
        assert!(!is_file_of("epic-11-day", "1") && !is_file_of("epic-2-5-tidy", "2"));
    }
}
