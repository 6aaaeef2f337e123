//! Fitting styled text into columns, counted as the terminal counts them.

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

/// One grapheme with its style and columns.
type Glyph<'a> = (&'a str, Style, usize);

pub fn width(text: &str) -> usize {
    text.graphemes(true).map(columns).sum()
}

pub fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(|span| width(&span.content)).sum()
}

fn columns(grapheme: &str) -> usize {
    if grapheme.contains(char::is_control) { 0 } else { grapheme.cell_width().into() }
}

fn glyphs<'a>(spans: &'a [Span]) -> impl Iterator<Item = Glyph<'a>> {
    spans.iter().flat_map(|span| {
        span.content
            .graphemes(true)
            .map(|grapheme| if grapheme == "\t" { " " } else { grapheme })
            .map(|grapheme| (grapheme, span.style, columns(grapheme)))
    })
}

fn join(glyphs: &[Glyph]) -> Line<'static> {
    glyphs
        .chunk_by(|a, b| a.1 == b.1)
        .map(|run| Span::styled(run.iter().map(|glyph| glyph.0).collect::<String>(), run[0].1))
        .collect()
}

/// Lines of at most `width` columns. They break at spaces and after wide characters, since
/// Chinese and Japanese have no spaces; a longer word is cut. `\n` always breaks.
pub fn wrap(spans: &[Span], width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    let mut used = 0;
    let mut last_break = 0;
    let mut spilled = false;
    for glyph @ (grapheme, _, size) in glyphs(spans) {
        if grapheme == "\n" {
            lines.push(join(&line));
            line.clear();
            (used, last_break, spilled) = (0, 0, false);
            continue;
        }
        if grapheme == " " && (spilled || used + size > width) {
            (last_break, spilled) = (line.len(), true);
            continue;
        }
        while used + size > width && !line.is_empty() {
            let rest = line.split_off(match last_break {
                0 => line.len(),
                at => at,
            });
            lines.push(join(&line));
            line = rest;
            (used, last_break) = (line.iter().map(|glyph| glyph.2).sum(), 0);
        }
        line.push(glyph);
        used += size;
        spilled = false;
        if grapheme == " " || size > 1 {
            last_break = line.len();
        }
    }
    lines.push(join(&line));
    lines
}

/// [`wrap`] for text in one style.
pub fn styled(text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    wrap(&[Span::styled(crate::text::clean(text), style)], width)
}

/// [`wrap`], with `lead` before the first line and the others indented to match.
pub fn hang(lead: Span<'static>, spans: &[Span], width: usize) -> Vec<Line<'static>> {
    let indent = self::width(&lead.content);
    let mut lines = wrap(spans, width.saturating_sub(indent));
    for (number, line) in lines.iter_mut().enumerate() {
        line.spans.insert(
            0,
            match number {
                0 => lead.clone(),
                _ => Span::raw(" ".repeat(indent)),
            },
        );
    }
    lines
}

/// One line of at most `width` columns, ending in `…` where it was cut.
pub fn clip(spans: &[Span], width: usize) -> Line<'static> {
    let mut kept: Vec<Glyph> = Vec::new();
    let mut used: usize = 0;
    for glyph in glyphs(spans) {
        if used + glyph.2 > width {
            while used >= width
                && let Some(dropped) = kept.pop()
            {
                used -= dropped.2;
            }
            kept.extend((width > 0).then_some(("…", glyph.1, 1)));
            break;
        }
        used += glyph.2;
        kept.push(glyph);
    }
    join(&kept)
}

/// Exactly `columns` wide.
pub fn pad(text: &str, columns: usize) -> String {
    let text = clip(&[Span::raw(text)], columns).to_string();
    let gap = " ".repeat(columns.saturating_sub(width(&text)));
    text + &gap
}

/// `left` and `right` at the two ends of one line. It is `left` that gives way.
pub fn spread(left: &[Span], right: &[Span], width: usize) -> Line<'static> {
    let right = clip(right, width);
    let room = width - width_of(&right.spans);
    let mut line = clip(left, room.saturating_sub(usize::from(room < width)));
    line.push_span(" ".repeat(room - width_of(&line.spans)));
    line.extend(right.spans);
    line
}

/// The line with `style` on every occurrence of `sought`, which is in lower case.
pub fn highlight(line: &Line, sought: &str, style: Style) -> Line<'static> {
    let mut glyphs: Vec<_> = glyphs(&line.spans).collect();
    let folded: Vec<_> = glyphs.iter().map(|glyph| glyph.0.to_lowercase()).collect();
    let sought: Vec<_> = sought.graphemes(true).collect();
    for (start, window) in folded.windows(sought.len().max(1)).enumerate() {
        if window == sought {
            glyphs[start..start + sought.len()].iter_mut().for_each(|glyph| glyph.1 = style);
        }
    }
    join(&glyphs)
}
