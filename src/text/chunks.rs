//! Cutting a long text into parts for a prompt, with nothing lost.

use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};

/// The bytes of a text as a prompt quotes it, with `> ` before each line.
pub fn quoted_size(text: &str) -> usize {
    text.len() + 2 * text.lines().count()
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
    split(near, budget).first().copied().unwrap_or_default()
}
