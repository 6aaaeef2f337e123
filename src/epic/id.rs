//! Epic and story ids: how a key is taken apart, and when two spellings mean one story.

/// The form in which keys and ids are compared.
pub fn normal(key: &str) -> String {
    key.trim()
        .to_lowercase()
        .replace(|c: char| c.is_whitespace() || matches!(c, '_' | '‐'..='—'), "-")
}

/// `8` for `8`, `08`, `E8`, `epic-8` and `Epic 8`.
pub fn epic(id: &str) -> String {
    let id = normal(id);
    number(id.strip_prefix("epic-").unwrap_or(&id), 'e').to_owned()
}

/// Drops the letter that marks a number as an epic's or a story's, and leading zeros.
fn number(id: &str, letter: char) -> &str {
    let mut id = id.strip_prefix(letter).filter(|rest| starts_with_digit(rest)).unwrap_or(id);
    while let Some(rest) = id.strip_prefix('0').filter(|rest| starts_with_digit(rest)) {
        id = rest;
    }
    id
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The words of a line, in which a key such as `E1-S2` or `1.2` is one.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '.'));
    words.map(|word| word.trim_matches(['-', '.'])).filter(|word| !word.is_empty())
}

/// The words that are a story's key.
pub fn keys_in(line: &str) -> Vec<String> {
    let is_key = |word: &&str| {
        word.split_once(['-', '.']).is_some_and(|(epic, rest)| {
            match rest.strip_prefix(['S', 's']) {
                Some(number) => starts_with_digit(number),
                None => starts_with_digit(epic) && starts_with_digit(rest),
            }
        })
    };
    words(line).filter(is_key).map(str::to_owned).collect()
}

/// A story's key or file name without what varies between tools: `8-2-swap` for `E8-S2-swap`.
pub fn story(key: &str) -> String {
    let key = normal(key);
    let spec = key.strip_prefix("spec-").filter(|rest| starts_with_digit(number(rest, 'e')));
    let key = key.strip_prefix("story-").or(spec).unwrap_or(&key);
    number(key, 'e').to_owned()
}

/// Every way to cut a [`story`] key into an epic's id and the rest, the longest id first.
pub fn cuts(key: &str) -> impl Iterator<Item = (&str, &str)> {
    key.rmatch_indices(['-', '.'])
        .map(|(at, _)| (&key[..at], &key[at + 1..]))
        // `2.5-1` is a story of epic 2.5, declared or not, and not story 5 of epic 2.
        .filter(|(epic, rest)| {
            key.as_bytes()[epic.len()] == b'-'
                || rest.split('-').nth(1).is_none_or(|word| word.parse::<u32>().is_err())
        })
}

/// What follows `epic` in `key`, starting with the story's number: `2-swap` for `E8-S2-swap`.
pub fn within(epic_id: &str, key: &str) -> Option<String> {
    let key = story(key);
    let id = epic(epic_id);
    let (_, rest) = cuts(&key).find(|(start, _)| *start == id)?;
    Some(number(rest, 's').to_owned())
}

/// The story's number in what [`within`] gives: `1` for `1-7-day-view`, `1.2` for `1.2-fix`.
pub fn story_number(rest: &str) -> &str {
    let end = rest
        .match_indices(['-', '.'])
        .find(|(at, mark)| *mark == "-" || !starts_with_digit(&rest[at + 1..]))
        .map_or(rest.len(), |(at, _)| at);
    &rest[..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_story_number_ends_at_the_title() {
        for (epic, key, number) in [
            ("1", "1-10-audit", "10"),
            ("4", "4-6a-flow", "6a"),
            ("1", "e1-s1-roles", "1"),
            ("E8", "E8-S2", "2"),
            ("2.5", "2.5-1-cleanup", "1"),
            ("1a-plus", "1a-plus-1-facets", "1"),
            ("15", "15-R1-rework", "r1"),
            ("11", "11-1-7-day-view", "1"),
            ("1", "story-1.2", "2"),
            ("1", "1.2.sign-out", "2"),
            ("1", "01-02-sign-out", "2"),
        ] {
            assert_eq!(story_number(&within(epic, key).unwrap()), number, "{key}");
        }
        assert_eq!(within("1", "11-1-day"), None);
        assert_eq!(within("2", "2.5-1-cleanup"), None);
    }
}
