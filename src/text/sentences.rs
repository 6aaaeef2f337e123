//! Where sentences end, in a whole text and in one that is still being written.

/// Words whose full stop does not end a sentence.
const ABBREVIATIONS: [&str; 10] =
    ["e.g", "i.e", "vs", "mr", "mrs", "ms", "dr", "prof", "st", "approx"];
const CLOSERS: [char; 9] = ['"', '\'', '”', '’', ')', ']', '*', '_', '」'];

/// The sentences of a whole text. An item of a list is one, even without a full stop.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let cuts = ends(text).chain([text.len()]);
    cuts.map(move |end| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|sentence| !sentence.is_empty())
}

/// An unfinished text up to the end of its last whole sentence. A full stop counts only once white
/// space follows it, since `3.` may go on as `3.5`.
pub fn whole_sentences(text: &str) -> Option<&str> {
    ends(text).next_back().map(|end| &text[..end])
}

fn ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices()
        .filter(|(at, next)| !CLOSERS.contains(next) && is_end(&text[..*at], *next))
        .map(|(at, _)| at)
}

fn is_end(before: &str, next: char) -> bool {
    let bare = before.trim_end_matches(CLOSERS);
    match bare.chars().next_back() {
        Some('。' | '！' | '？' | '।' | '؟') => true,
        Some('!' | '?' | '…') => next.is_whitespace(),
        Some('.') => next.is_whitespace() && is_full_stop(&bare[..bare.len() - 1]),
        // A heading promises more, so it is no sentence.
        Some(last) if next == '\n' && last.is_alphanumeric() => {
            let line = before.rsplit('\n').next().unwrap_or(before);
            !line.starts_with('#') && !line.starts_with("**")
        }
        _ => false,
    }
}

fn is_full_stop(before: &str) -> bool {
    let word = before.rsplit([' ', '\n', '(']).next().unwrap_or(before);
    let lead = before[..before.len() - word.len()].trim_end_matches(' ');
    let counts_an_item =
        word.chars().all(|c| c.is_ascii_digit()) && (lead.is_empty() || lead.ends_with('\n'));
    !counts_an_item && !ABBREVIATIONS.iter().any(|short| word.eq_ignore_ascii_case(short))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_text_is_cut_after_its_last_whole_sentence() {
        for (text, kept) in [
            ("One. Two! Thr", Some("One. Two!")),
            ("She said \"no.\" Then", Some("She said \"no.\"")),
            ("Yes. It costs 3.", Some("Yes.")),
            ("Yes. It costs 3.5 or so, e.g. for Dr. Li", Some("Yes.")),
            ("Plan:\n1. Hire staff.\n2. Tra", Some("Plan:\n1. Hire staff.")),
            ("- towels\n- sheets\n- pil", Some("- towels\n- sheets")),
            ("Fine.\n\n## Risks\nThese are:\n1. ", Some("Fine.")),
            ("好。不", Some("好。")),
            ("never ending", None),
            ("", None),
        ] {
            assert_eq!(whole_sentences(text), kept, "{text}");
        }
    }

    #[test]
    fn a_whole_text_falls_into_sentences() {
        let found: Vec<_> =
            sentences("Ask Dr. Li. It costs 40. Do this:\n1. Wait.\n\n好。Done").collect();
        assert_eq!(found, ["Ask Dr. Li.", "It costs 40.", "Do this:\n1. Wait.", "好。", "Done"]);
    }
}
