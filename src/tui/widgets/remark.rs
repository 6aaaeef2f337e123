//! The answer to the facilitator's last move, which is shown until the next.

use ratatui::text::{Line, Span};

use super::wrap;
use crate::text;
use crate::tui::theme;

pub enum Remark {
    Good(String),
    Bad(String),
}

impl Remark {
    pub fn lines(&self, margin: &str, width: usize) -> Vec<Line<'static>> {
        let (mark, words, style) = match self {
            Self::Good(words) => ('✓', words, theme::GOOD),
            Self::Bad(words) => ('!', words, theme::WARNING),
        };
        let mark = Span::styled(format!("{margin}{mark} "), style);
        wrap::hang(mark, &[Span::styled(text::clean(words), style)], width)
    }
}
