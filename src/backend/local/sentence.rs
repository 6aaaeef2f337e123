//! Where a reply can stop without breaking off.

/// Words whose full stop does not end a sentence.
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "vs", "mr", "mrs", "ms", "dr", "approx"];
const CLOSERS: [char; 9] = ['"', '\'', '”', '’', ')', ']', '*', '_', '」'];

/// The length of `text` up to the end of its last whole sentence or line. A full stop counts
/// only once white space follows, since `3.` may go on as `3.5`.
pub fn last_end(text: &str) -> Option<usize> {
    text.char_indices().rev().find_map(|(at, next)| {
        let before = &text[..at];
        let line = before.rsplit('\n').next().unwrap_or(before);
        let bare = line.trim_end_matches(CLOSERS);
        let ends = match bare.chars().next_back()? {
            '。' | '！' | '？' => !CLOSERS.contains(&next),
            '!' | '?' | '…' => next.is_whitespace(),
            '.' => next.is_whitespace() && is_full_stop(&bare[..bare.len() - 1]),
            // An item of a list needs no stop, but a heading promises more.
            last => next == '\n' && last.is_alphanumeric() && !line.starts_with(['#', '*']),
        };
        ends.then_some(at)
    })
}

fn is_full_stop(line_before: &str) -> bool {
    let word = line_before.rsplit([' ', '(']).next().unwrap_or(line_before);
    // A number alone on its line counts off an item of a list.
    line_before.contains(char::is_alphabetic)
        && !ABBREVIATIONS
            .iter()
            .any(|short| word.eq_ignore_ascii_case(short))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_after_its_last_whole_sentence() {
        for (text, kept) in [
            ("One. Two! Thr", Some("One. Two!")),
            ("She said \"no.\" Then", Some("She said \"no.\"")),
            ("Yes. It costs 3.", Some("Yes.")),
            ("Yes. It costs 3.5 or so, e.g. for Dr. Li", Some("Yes.")),
            (
                "Plan:\n1. Hire staff.\n2. Tra",
                Some("Plan:\n1. Hire staff."),
            ),
            ("- towels\n- sheets\n- pil", Some("- towels\n- sheets")),
            ("Fine.\n\n## Risks\nThese are:\n1. ", Some("Fine.")),
            ("好。不", Some("好。")),
            ("never ending", None),
            ("", None),
        ] {
            assert_eq!(last_end(text).map(|end| &text[..end]), kept, "{text}");
        }
    }
}
