//! Cutting a long text into parts for a prompt, with nothing lost.

use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};

/// The lines that a prompt marks as quoted. A model may take any of these characters for a line end.
pub fn quoted_lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = ['\r', '\u{85}', '\u{2028}', '\u{2029}'];
    // Looking for one character at a time is far quicker, and nearly every text has none of them.
    let pieces = if ends.iter().any(|end| text.contains(*end)) { usize::MAX } else { 1 };
    text.lines().flat_map(move |line| line.splitn(pieces, ends))
}

/// The bytes of a text as a prompt quotes it, with `> ` before each line.
pub fn quoted_size(text: &str) -> usize {
    text.len() + 2 * quoted_lines(text).count()
}

struct Quoted;

impl ChunkSizer for Quoted {
    fn size(&self, chunk: &str) -> usize {
        quoted_size(chunk)
    }
}

/// Parts of at most `budget` quoted bytes that join up to `text`. They are cut between paragraphs
/// where possible, and else between lines, sentences or words.
pub fn split(text: &str, budget: usize) -> Vec<&str> {
    let config = ChunkConfig::new(budget.max(1)).with_sizer(Quoted).with_trim(false);
    TextSplitter::new(config).chunks(text).collect()
}

/// The pieces of `text` that each start with a line which begins with `mark`, and what is before them.
pub fn sections<'a>(text: &'a str, mark: &str) -> impl Iterator<Item = &'a str> {
    let starts =
        text.match_indices(mark).map(|(at, _)| at).filter(|at| text[..*at].ends_with('\n'));
    let mut from = 0;
    starts.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut from, end)..end])
}

/// As much of the start of `text` as fits.
pub fn start(text: &str, budget: usize) -> &str {
    let near = &text[..text.floor_char_boundary(budget)];
    match split(near, budget).first() {
        // A heading before one long paragraph is a part by itself, and would be all that is kept.
        Some(part) if part.len() < near.len() / 2 => {
            let marks = quoted_size(near) - near.len();
            let fitting = &near[..near.floor_char_boundary(budget.saturating_sub(marks))];
            let end = fitting.rfind(char::is_whitespace).filter(|at| *at > fitting.len() / 2);
            &near[..end.unwrap_or(fitting.len()).max(part.len())]
        }
        part => part.copied().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_text_reaches_into_a_long_paragraph() {
        for word in ["word ", "早餐"] {
            let text = format!("Notes:\n\n{}", word.repeat(200));
            assert!((180..=200).contains(&quoted_size(start(&text, 200))), "{word}");
        }
    }
}
