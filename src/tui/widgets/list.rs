//! A list with a cursor, and fuzzy search over one.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::wrap;
use crate::tui::keys::{Key, key, minor};
use crate::tui::theme;
use crate::tui::widgets::Scroll;

#[derive(Debug, Default)]
pub struct List {
    pub at: usize,
    top: usize,
    height: usize,
}

impl List {
    pub fn keys() -> [Key<Scroll>; 4] {
        [
            key("↑", "move", Scroll::Up),
            key("↓", "move", Scroll::Down),
            minor("PgUp", "move a page", Scroll::PageUp),
            minor("PgDn", "move a page", Scroll::PageDown),
        ]
    }

    pub fn go(&mut self, scroll: Scroll, count: usize) {
        let to = self.at.saturating_add_signed(scroll.lines(self.height));
        self.at = to.min(count.saturating_sub(1));
    }

    /// Draws the rows in view; `row` is given a row's index and the columns it has.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        (count, focused): (usize, bool),
        row: impl Fn(usize, usize) -> Line<'static>,
    ) {
        self.height = area.height.into();
        self.at = self.at.min(count.saturating_sub(1));
        self.top = self
            .top
            .min(self.at)
            .min(count.saturating_sub(self.height))
            .max((self.at + 1).saturating_sub(self.height));
        let width = usize::from(area.width).saturating_sub(4);
        for (index, place) in (self.top..count).zip(area.rows()) {
            let here = index == self.at;
            let mut line = wrap::spread(&row(index, width).spans, &[], width);
            if here && focused {
                line = Line::from(Span::styled(line.to_string(), theme::CHOSEN));
            }
            let pointer = if here { "▸ " } else { "  " };
            let style = if focused { theme::TITLE } else { theme::QUIET };
            line.spans.insert(0, Span::styled(pointer, style));
            if index == self.top && index > 0 {
                line.push_span(Span::styled(" ↑", theme::QUIET));
            } else if index + 1 == self.top + self.height && index + 1 < count {
                line.push_span(Span::styled(" ↓", theme::QUIET));
            }
            line.render(place, buffer);
        }
    }
}

/// The indexes of the candidates that match, the best first; all of them for an empty query.
pub fn fuzzy(query: &str, candidates: impl Iterator<Item = String>) -> Vec<usize> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut config = Config::DEFAULT;
    config.prefer_prefix = true;
    let mut matcher = Matcher::new(config);
    let mut scratch = Vec::new();
    let mut scored: Vec<_> = candidates
        .enumerate()
        .filter_map(|(index, candidate)| {
            let score = pattern.score(Utf32Str::new(&candidate, &mut scratch), &mut matcher)?;
            Some((Reverse(score), index))
        })
        .collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, index)| index).collect()
}
