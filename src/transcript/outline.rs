//! The lines that give a transcript its structure. Writer and reader share these tests, so
//! they cannot disagree about what a heading or a speaker is.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub const FACILITATOR: &str = "Facilitator";
pub const MODERATOR_SUMMARY: &str = "Moderator summary";
pub const UNASSIGNED: &str = "Unassigned";

/// The Markdown of replies: CommonMark, with the additions that models use.
pub fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(
        text,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    )
}

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Without its line end.
    pub text: &'a str,
    /// Its offset in the file.
    pub start: usize,
    /// Within a code block, where nothing is structure.
    pub fenced: bool,
}

impl<'a> Line<'a> {
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        if self.fenced { None } else { heading(self.text) }
    }

    pub fn lead_in(&self) -> Option<(&'a str, &'a str)> {
        if self.fenced { None } else { lead_in(self.text) }
    }
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut depth: usize = 0;
    let mut fences = Vec::new();
    let has_fences = text.contains("```") || text.contains("~~~");
    for (event, range) in parser(if has_fences { text } else { "" }).into_offset_iter() {
        match event {
            Event::Start(Tag::Item | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth = depth.saturating_sub(1),
            // A fence left open by a hand edit would hide the rest of the party.
            Event::Start(Tag::CodeBlock(_)) if depth == 0 && is_closed(&text[range.clone()]) => {
                fences.push(range);
            }
            _ => {}
        }
    }
    let mut next = 0;
    text.split_inclusive('\n')
        .map(|whole| {
            let start = next;
            next += whole.len();
            let fence = fences.partition_point(|range| range.end <= start);
            Line {
                text: whole.trim_end_matches(['\n', '\r']),
                start,
                fenced: fences.get(fence).is_some_and(|range| range.start < next),
            }
        })
        .collect()
}

/// Whether a code block ends with the fence that opened it.
pub fn is_closed(block: &str) -> bool {
    let Some((first, rest)) = block.trim().split_once('\n') else {
        return false;
    };
    let last = rest.rsplit('\n').next().unwrap_or(rest).trim();
    ['`', '~'].iter().any(|mark| {
        let length = first.len() - first.trim_start_matches(*mark).len();
        length >= 3 && last.len() >= length && last.chars().all(|c| c == *mark)
    })
}

/// What people draw between two parts.
pub fn is_divider(line: &str) -> bool {
    line.starts_with("---") && line.trim_end().chars().all(|c| c == '-')
}

/// The level and words of `## words`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let words = line.trim_start_matches('#');
    let level = line.len() - words.len();
    (level > 0 && (words.is_empty() || words.starts_with(char::is_whitespace)))
        .then(|| (level, words.trim()))
}

/// The label, still escaped, and the rest of `**label:** rest` or `**label**: rest`.
pub fn lead_in(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = split_unescaped(line.strip_prefix("**")?, '*')?;
    let rest = rest.strip_prefix('*')?;
    let (label, rest) = match label.strip_suffix(':') {
        Some(label) => (label, rest),
        None => (label, rest.strip_prefix(':')?),
    };
    (!matches!(label.trim(), "" | "\\")).then(|| (label.trim(), rest))
}

/// Splits at the first `separator` that no backslash protects.
pub fn split_unescaped(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut protected = false;
    text.split_once(|c: char| {
        let found = c == separator && !protected;
        protected = c == '\\' && !protected;
        found
    })
}
