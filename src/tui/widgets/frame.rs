//! The furniture of a screen: its header, boxes, rules and bars.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

use super::wrap;
use crate::text;
use crate::tui::theme;

const POPUP_WIDTH: u16 = 76;

/// A count of lines or columns, as a layout takes it.
pub fn rows(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}

/// Draws as many of the lines as fit.
pub fn paint(lines: &[Line], area: Rect, buffer: &mut Buffer) {
    for (line, row) in lines.iter().zip(area.rows()) {
        line.render(row, buffer);
    }
}

/// Draws the top line, and returns the rest of the area, inside its margins.
pub fn header(title: &str, right: &[Span], area: Rect, buffer: &mut Buffer) -> Rect {
    let left = [
        Span::styled(" ✦ Gaia ", theme::CHOSEN),
        Span::styled(format!(" {}", text::one_line(title)), theme::STRONG),
    ];
    let area = area.inner(Margin::new(1, 0));
    wrap::spread(&left, right, area.width.into()).render(area, buffer);
    Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area }
}

/// Draws a box, and returns its inside.
pub fn panel(title: &str, focused: bool, area: Rect, buffer: &mut Buffer) -> Rect {
    let (edge, name) = if focused {
        (theme::ACCENT, theme::TITLE)
    } else {
        (theme::QUIET, theme::STRONG.not_dim())
    };
    let mut block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(edge)
        .padding(Padding::horizontal(1));
    if !title.is_empty() {
        let title = Span::styled(format!(" {} ", text::one_line(title)), name);
        block = block.title(wrap::clip(&[title], area.width.saturating_sub(2).into()));
    }
    let inner = block.inner(area);
    block.render(area, buffer);
    inner
}

/// The columns inside a popup.
pub fn popup_width(area: Rect) -> usize {
    area.width.min(POPUP_WIDTH).saturating_sub(4).into()
}

/// Draws a box for `lines` lines in the middle of the area, and returns its inside.
pub fn popup(title: &str, lines: usize, area: Rect, buffer: &mut Buffer) -> Rect {
    let airy: bool = lines + 6 <= area.height.into();
    let place = area.centered(
        Constraint::Length(POPUP_WIDTH),
        Constraint::Length(rows(lines + if airy { 4 } else { 2 }).min(area.height)),
    );
    // A column more on each side, or half of a wide character could cover the border.
    Clear.render(place.outer(Margin::new(2, 0)).intersection(area), buffer);
    panel(title, true, place, buffer).inner(Margin::new(0, airy.into()))
}

/// The words at the top of a popup, if it has any, with a blank line after them.
pub fn intro(words: &str, width: usize) -> Vec<Line<'static>> {
    match words {
        "" => Vec::new(),
        _ => [wrap::styled(words, theme::PLAIN, width), vec![Line::default()]].concat(),
    }
}

/// `── Round 2 ─────`
pub fn rule(title: &str, width: usize) -> Line<'static> {
    let mut line = wrap::clip(
        &[
            Span::styled("── ", theme::QUIET),
            Span::styled(format!("{} ", text::one_line(title)), theme::TITLE),
        ],
        width,
    );
    let rest = width.saturating_sub(wrap::width_of(&line.spans));
    line.push_span(Span::styled("─".repeat(rest), theme::QUIET));
    line
}

/// `part` of `whole` as a bar, `width` columns wide. Anything above nothing shows.
pub fn bar(part: u64, whole: u64, width: usize, style: Style) -> [Span<'static>; 2] {
    let share = u128::from(part.min(whole)) * width as u128;
    let filled = share.div_ceil(whole.max(1).into()) as usize;
    [
        Span::styled("━".repeat(filled), style),
        Span::styled("·".repeat(width - filled), theme::QUIET),
    ]
}
