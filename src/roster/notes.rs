//! Interview notes: who said what, and whether a quotation is really there.

use crate::text;

/// The labels of the lines in which someone else puts a question.
const ASKERS: [&str; 7] =
    ["q", "question", "interviewer", "me", "moderator", "facilitator", "researcher"];
const ANSWERS: [&str; 2] = ["a", "answer"];
/// A shorter run of letters could be anyone's.
const LEAST_QUOTED_BYTES: usize = 15;
/// The most words in a line that only says whose interview follows.
const TITLE_WORDS: usize = 12;

/// Whether the words have this name in them: all of it, or its first or last part.
fn has_name(words: &str, name: &str) -> bool {
    let (words, name) = (format!("-{}-", text::slug(words)), text::slug(name));
    let is_numbered = name.ends_with(|c: char| c.is_ascii_digit());
    let parts = [name.split('-').next(), name.rsplit('-').next()]
        .into_iter()
        .flatten()
        .filter(|part| !is_numbered && part.len() > 2);
    parts.chain([name.as_str()]).any(|part| words.contains(&format!("-{part}-")))
}

/// The lines that stand under a person's heading or label, without the questions. It is `None` where
/// the notes are not laid out by that name. `everyone` has the names of the other people too.
pub fn said_by(notes: &str, name: &str, everyone: &[&str]) -> Option<String> {
    if !text::letters(notes).contains(&text::letters(name)) {
        return None;
    }
    // Two people may share a first name, and then only the whole name tells them apart.
    let is_another =
        |words: &str| everyone.iter().any(|other| *other != name && has_name(words, other));
    let is_theirs = |words: &str| {
        has_name(words, name)
            && (!is_another(words) || text::letters(words).contains(&text::letters(name)))
    };
    let (mut said, mut is_inside, mut has_label) = (None::<String>, false, false);
    // The line that opened their part. One that starts in the same way opens someone else's.
    let mut opener = "";
    for line in notes.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let labelled = text::reply::labelled(line)
            .filter(|(label, _)| !line.starts_with('#') && label.split(' ').count() <= 6);
        let is_title = line.starts_with('#')
            || (line.split_whitespace().count() <= TITLE_WORDS
                && !line.ends_with(['.', '!', '?', '"', '”', ','])
                && !line.starts_with("- "));
        let words = match labelled {
            Some((label, _)) if ASKERS.contains(&label.trim_end_matches(char::is_numeric)) => {
                continue;
            }
            Some((label, words)) if ANSWERS.contains(&label.trim_end_matches(char::is_numeric)) => {
                words
            }
            Some((label, words)) if is_theirs(&label) => {
                (is_inside, has_label) = (true, true);
                words
            }
            Some((label, _))
                if is_another(&label)
                    || (has_label
                        && label
                            .split('(')
                            .next()
                            .unwrap_or_default()
                            .split_whitespace()
                            .count()
                            <= 3) =>
            {
                is_inside = false;
                continue;
            }
            _ if is_title && is_theirs(line) => {
                (is_inside, opener) = (true, line);
                ""
            }
            _ if is_title && (is_another(line) || ends_part(opener, line)) => {
                is_inside = false;
                continue;
            }
            _ => line,
        };
        if is_inside {
            *said.get_or_insert_default() += &format!("{}\n", words.trim());
        }
    }
    said
}

fn ends_part(opener: &str, title: &str) -> bool {
    let level = |line: &str| line.len() - line.trim_start_matches('#').len();
    match level(opener) {
        0 => opener.split(' ').next() == title.split(' ').next(),
        own => (1..=own).contains(&level(title)),
    }
}

/// The whole sentences of `source` that hold the `claimed` words, so that a quotation is in the
/// source's own spelling and cannot have lost a "not". Case, spacing and punctuation do not matter.
pub fn quotation(source: &str, claimed: &str) -> Option<String> {
    let wanted =
        Some(text::letters(claimed)).filter(|wanted| wanted.len() >= LEAST_QUOTED_BYTES)?;
    // A line that starts with a small letter goes on from the one before.
    let unwrapped: String = source
        .lines()
        .map(|line| line.trim().trim_start_matches('#'))
        .flat_map(|line| [if line.starts_with(char::is_lowercase) { " " } else { "\n" }, line])
        .collect();
    let sentences: Vec<_> =
        text::sentences(&unwrapped).map(|sentence| (sentence, text::letters(sentence))).collect();
    let start =
        sentences.iter().map(|(_, letters)| letters.as_str()).collect::<String>().find(&wanted)?;
    let mut end = 0;
    let holding = sentences.iter().filter(|(_, letters)| {
        end += letters.len();
        end > start && end - letters.len() < start + wanted.len()
    });
    let quoted: Vec<_> =
        holding.map(|(sentence, _)| sentence.trim_start_matches(['-', '*', '>', ' '])).collect();
    Some(text::one_line(&quoted.join(" ")).trim_matches(['"', '“', '”']).to_owned())
}
