//! A popup to read: the help, a warning, a draft.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::{Scroll, markdown, paint, popup, popup_width};
use crate::error::Error;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;

/// Lays text out in a given number of columns.
type Typeset = Box<dyn Fn(usize) -> Vec<Line<'static>>>;

pub struct Pager {
    title: String,
    typeset: Typeset,
    /// The lines, and the width they were set in.
    lines: (usize, Vec<Line<'static>>),
    top: usize,
    height: usize,
    /// The key that accepts, and what it does.
    offer: (&'static str, &'static str),
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Scroll(Scroll),
    Close { accepted: bool },
}

impl Pager {
    pub fn new(title: &str, typeset: impl Fn(usize) -> Vec<Line<'static>> + 'static) -> Self {
        Self {
            title: title.to_owned(),
            typeset: Box::new(typeset),
            lines: Default::default(),
            top: 0,
            height: 0,
            offer: ("Enter", "close"),
        }
    }

    pub fn markdown(title: &str, body: String) -> Self {
        Self::new(title, move |width| markdown::render(&body, width))
    }

    pub fn text(title: &str, words: String) -> Self {
        Self::new(title, move |width| super::wrap::styled(&words, theme::PLAIN, width))
    }

    pub fn error(error: &Error) -> Self {
        Self::text("That did not work", error.to_string())
    }

    #[must_use]
    pub fn offering(self, names: &'static str, does: &'static str) -> Self {
        Self { offer: (names, does), ..self }
    }
}

impl View for Pager {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let width = popup_width(area);
        if self.lines.0 != width {
            self.lines = (width, (self.typeset)(width));
        }
        let lines = &self.lines.1;
        let inner = popup(&self.title, lines.len(), area, buffer);
        self.height = inner.height.into();
        self.top = self.top.min(lines.len().saturating_sub(self.height));
        paint(&lines[self.top..], inner, buffer);
        if self.top + self.height < lines.len() {
            let edge = Rect::new(inner.x, inner.bottom(), inner.width, 1);
            Line::from(Span::styled(" ↓ more ", theme::TITLE)).right_aligned().render(edge, buffer);
        }
    }
}

impl Screen for Pager {
    type Action = Action;
    /// Whether its offer was accepted.
    type Outcome = bool;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = vec![key(self.offer.0, self.offer.1, Action::Close { accepted: true })];
        if self.offer.0 != "Esc" {
            keys.push(key("Esc", "close", Action::Close { accepted: false }));
        }
        let scrolling = Scroll::line_keys().into_iter().chain(Scroll::page_keys());
        keys.extend(scrolling.map(|key| key.map(Action::Scroll)));
        keys
    }

    fn act(&mut self, action: Action) -> Option<bool> {
        match action {
            Action::Close { accepted } => return Some(accepted),
            Action::Scroll(scroll) => {
                self.top = self.top.saturating_add_signed(scroll.lines(self.height));
            }
        }
        None
    }
}
