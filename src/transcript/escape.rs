//! How anyone's words go into the Markdown file and come back unchanged, without ever
//! becoming a part of its structure.
//!
//! Ordinary Markdown is written as it is. What would pose as structure is disarmed in place, and
//! the result is then checked with a real parser; the rare text that fails is fenced off whole.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::outline::{self, Line};

const VERBATIM: &str = "verbatim";
const STAKEHOLDER: &str = "[Stakeholder] ";

/// Where a text stands, which decides what it could be mistaken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Among turns and notes.
    Round,
    /// Among `###` sections.
    Summary,
}

impl Place {
    /// The deepest heading that is structure here.
    fn depth(self) -> usize {
        match self {
            Self::Round => 2,
            Self::Summary => 3,
        }
    }

    fn claims(self, line: &str) -> bool {
        outline::heading(line).is_some_and(|(level, _)| level <= self.depth())
            || (self == Self::Round && (line.starts_with('>') || outline::lead_in(line).is_some()))
    }
}

/// `text` as it is written in `place`; `frame` adds the label or the quotation marks.
pub fn block(text: &str, place: Place, frame: impl Fn(&str) -> String) -> String {
    let disarmed = rewrite(text, place, Way::In);
    let framed = frame(&disarmed);
    if unblock(&disarmed, place) == text && stays_put(&framed, place) {
        return framed;
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    // Indented, so that not even a search by lines takes any of it for structure.
    let lines: String = text
        .split('\n')
        .map(|line| match line {
            "" => "\n".to_owned(),
            _ => format!("  {line}\n"),
        })
        .collect();
    frame(&format!("  {fence}{VERBATIM}\n{lines}  {fence}"))
}

/// The inverse of [`block`], for a text without its frame.
pub fn unblock(written: &str, place: Place) -> String {
    let written = written.trim();
    let rest = written.trim_start_matches('`');
    let fence = &written[..written.len() - rest.len()];
    let fenced = rest
        .strip_prefix(VERBATIM)
        .and_then(|rest| rest.strip_prefix('\n'))
        .and_then(|rest| rest.strip_suffix(fence))
        .filter(|lines| !lines.contains(fence));
    match fenced {
        Some(lines) => lines
            .trim_end()
            .split('\n')
            .map(|line| line.strip_prefix("  ").unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n"),
        None => rewrite(written, place, Way::Out),
    }
}

/// Whether neither a viewer nor our reader finds structure in `framed` beyond its own frame,
/// and whatever follows it is left alone.
fn stays_put(framed: &str, place: Place) -> bool {
    let probe = format!("{framed}\n\n# end");
    let parser = outline::parser(&probe);
    if parser.reference_definitions().iter().next().is_some() {
        return false;
    }
    let first_structure = parser.into_offset_iter().find_map(|(event, range)| {
        let found = match event {
            event if is_live(&event) => true,
            Event::Start(Tag::Heading { level, .. }) => level as usize <= place.depth(),
            _ => false,
        };
        found.then_some(range.start)
    });
    let is_note = place == Place::Round && framed.starts_with('>');
    let claimed = |line: &Line| !line.fenced && place.claims(line.text);
    first_structure == Some(framed.len() + 2)
        && !framed.lines().next_back().is_some_and(outline::is_divider)
        && (is_note
            || !outline::lines(framed).iter().skip(usize::from(place == Place::Round)).any(claimed))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    In,
    Out,
}

/// Disarms a text, or restores it. Code is left as it is both ways.
fn rewrite(text: &str, place: Place, way: Way) -> String {
    let code = code_in(text);
    let is_code = |at: usize| {
        let next = code.partition_point(|range| range.end <= at);
        code.get(next).is_some_and(|range| range.contains(&at))
    };
    let mut lines = Vec::new();
    let mut start = 0;
    let mut after_text = false;
    for line in text.split('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let mut written = tags(line, way, |at| !is_code(start + at));
        if indent < 4 && !is_code(start + indent) {
            let is_last = start + line.len() == text.len();
            let opened = opening(&written[indent..], place, way, after_text || is_last);
            written.replace_range(indent.., &opened);
        }
        lines.push(written);
        start += line.len() + 1;
        after_text = !line.trim().is_empty();
    }
    lines.join("\n")
}

/// Code blocks, code spans and `<https://…>` links, in order.
fn code_in(text: &str) -> Vec<Range<usize>> {
    let mut depth: usize = 0;
    let mut ranges = Vec::new();
    for (event, range) in outline::parser(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Item | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth = depth.saturating_sub(1),
            Event::Start(Tag::CodeBlock(kind))
                if depth > 0 || kind.is_indented() || outline::is_closed(&text[range.clone()]) =>
            {
                ranges.push(range);
            }
            Event::Code(_)
            | Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. })
                if !is_live(&event) =>
            {
                ranges.push(range)
            }
            _ => {}
        }
    }
    ranges
}

/// Rewrites the start of a line. One that already has backslashes gets one more, so that
/// taking one away always gives the original. `no_rule` is where dashes would underline the line
/// above, or pass for a divider that someone drew between two parts.
fn opening(line: &str, place: Place, way: Way, no_rule: bool) -> String {
    // A bold lead-in would look like the next speaker. In italics it is still a lead-in.
    let (from, to) = match way {
        Way::In => ("**", "_"),
        Way::Out => ("_", "**"),
    };
    if place == Place::Round && is_lead_in(line, from) {
        return line.replacen(from, to, 2);
    }
    let bare = line.trim_start_matches('\\');
    let escaped = bare.len() < line.len();
    let is_underline = ['-', '=']
        .iter()
        .any(|mark| bare.starts_with(*mark) && bare.trim_end().chars().all(|c| c == *mark));
    let is_armed = place.claims(bare)
        || (place == Place::Round && is_lead_in(bare, "_"))
        || (is_underline && (no_rule || escaped))
        || (bare.starts_with('[') && bare.contains("]:"))
        || bare.starts_with("```")
        || bare.starts_with("~~~");
    match way {
        Way::In if is_armed => format!("\\{line}"),
        Way::Out if is_armed && escaped => line[1..].to_owned(),
        _ => line.to_owned(),
    }
}

/// `{mark}Risk:{mark}` or `{mark}Risk{mark}:`, with no other emphasis between the marks.
fn is_lead_in(line: &str, mark: &str) -> bool {
    line.strip_prefix(mark).and_then(|rest| rest.split_once(mark)).is_some_and(|(words, rest)| {
        !words.is_empty()
            && !words.contains(['*', '_', '\\'])
            && (words.ends_with(':') || rest.starts_with(':'))
    })
}

/// Whether a viewer would run or fetch something: HTML, an image, or a link such as `javascript:`.
fn is_live(event: &Event) -> bool {
    match event {
        Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
        Event::Start(Tag::Link { dest_url, .. }) => {
            dest_url.split('/').next().is_some_and(|start| start.contains(':'))
                && !is_web_address(dest_url)
        }
        _ => false,
    }
}

pub fn is_web_address(address: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| {
        address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}

/// Rewrites each mark that could open something [live](is_live), where `applies` at its offset. The
/// backslashes before it are doubled, so that the one added is always the one that counts.
fn tags(line: &str, way: Way, applies: impl Fn(usize) -> bool) -> String {
    let mut written = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let (before, after) = (|| line[..at].trim_end_matches('\\'), &line[at + c.len_utf8()..]);
        let opens = match c {
            '<' => {
                after.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            }
            '[' => before().ends_with('!'),
            '(' => {
                before().ends_with(']')
                    && !is_web_address(after)
                    && after
                        .chars()
                        .take(40)
                        .take_while(|c| !")/".contains(*c))
                        .any(|c| ":&".contains(c))
            }
            _ => false,
        };
        if opens && applies(at) {
            let kept = written.trim_end_matches('\\').len();
            let slashes = written.len() - kept;
            written.truncate(kept);
            written.push_str(&"\\".repeat(match way {
                Way::In => slashes * 2 + 1,
                Way::Out => slashes / 2,
            }));
        }
        written.push(c);
    }
    written
}

/// A topic, a title or an action: one line, whose Markdown stays unless it is [live](is_live).
pub fn inline(line: &str) -> String {
    let is_armed = outline::parser(&format!("a {line}")).any(|event| is_live(&event));
    tags(line, Way::In, |_| is_armed || line.contains('\\'))
}

pub fn uninline(written: &str) -> String {
    tags(written.trim(), Way::Out, |_| true)
}

/// A guest's label as plain text; `separators` are what would end it where it stands.
pub fn label(label: &str, separators: &str) -> String {
    let name = label.strip_prefix(STAKEHOLDER).unwrap_or(label);
    let mut written = label[..label.len() - name.len()].to_owned();
    for (at, c) in name.char_indices() {
        let within_word = c == '_'
            && name[..at].ends_with(char::is_alphanumeric)
            && name[at + 1..].starts_with(char::is_alphanumeric);
        if ("\\*_`<[]~".contains(c) && !within_word) || separators.contains(c) {
            written.push('\\');
        }
        written.push(c);
    }
    written
}

pub fn unlabel(written: &str) -> String {
    let mut label = String::new();
    let mut chars = written.trim().chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.peek().is_none_or(char::is_ascii_punctuation) => {
                label.extend(chars.next());
            }
            _ => label.push(c),
        }
    }
    label.trim_end().to_owned()
}
