//! A place to type. A paste is only ever text: its line ends never send anything.

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::Span;
use ratatui::widgets::Widget;
use tui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

use super::wrap;
use crate::party::LONGEST_TEXT;
use crate::text;
use crate::tui::theme;

pub struct Field {
    area: TextArea<'static>,
    takes_lines: bool,
    pub placeholder: String,
    /// Why the last paste was not taken.
    refusal: Option<String>,
    cursor: Option<Position>,
}

impl Field {
    /// A field of one line, which scrolls sideways.
    pub fn line(placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(theme::PLAIN);
        // The terminal's own cursor is used, since input methods put their window beside it.
        area.set_cursor_style(theme::PLAIN);
        Self {
            area,
            takes_lines: false,
            placeholder: placeholder.to_owned(),
            refusal: None,
            cursor: None,
        }
    }

    /// A field that wraps, and keeps the line ends of a paste.
    pub fn paragraph(placeholder: &str) -> Self {
        let mut field = Self::line(placeholder);
        field.area.set_wrap_mode(WrapMode::WordOrGlyph);
        field.takes_lines = true;
        field
    }

    #[must_use]
    pub fn holding(mut self, words: &str) -> Self {
        self.set(words);
        self
    }

    /// Puts the cursor before its first word.
    #[must_use]
    pub fn at_its_start(mut self) -> Self {
        self.area.move_cursor(CursorMove::Jump(0, 0));
        self
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    pub fn set(&mut self, words: &str) {
        self.area.clear();
        self.insert(words);
        self.area.move_cursor(CursorMove::End);
    }

    pub fn takes_lines(&self) -> bool {
        self.takes_lines
    }

    pub fn has_many_lines(&self) -> bool {
        self.area.lines().len() > 1
    }

    /// Takes a key or a paste, and says whether the text changed.
    pub fn edit(&mut self, event: &Event) -> bool {
        self.refusal = None;
        match event {
            Event::Paste(words)
                if words.chars().count() + self.text().chars().count() > LONGEST_TEXT =>
            {
                self.refusal = Some(format!(
                    "Not pasted: over {LONGEST_TEXT} characters. Attach it as a document."
                ));
                false
            }
            Event::Paste(words) => self.insert(words),
            Event::Key(key) => match crate::tui::keys::name(*key).as_str() {
                // As in a shell; the textarea would undo.
                "Ctrl-U" => self.area.delete_line_by_head(),
                "Ctrl-J" | "Shift-Enter" | "Alt-Enter" if self.takes_lines => self.insert("\n"),
                "Ctrl-J" | "Ctrl-M" | "Tab" | "Shift-Tab" => false,
                _ if key.code == KeyCode::Enter => false,
                _ => self.area.input(*key),
            },
            _ => false,
        }
    }

    fn insert(&mut self, words: &str) -> bool {
        let words = text::clean(words);
        if self.takes_lines {
            self.area.insert_str(words)
        } else {
            self.area.insert_str(words.trim_matches('\n').replace(['\n', '\t'], " "))
        }
    }

    /// The rows it needs, up to `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        if !self.takes_lines {
            return 1;
        }
        // One more character, for the cursor.
        let rows = wrap::styled(&(self.text() + "_"), theme::PLAIN, width.into()).len();
        u16::try_from(rows).unwrap_or(most).min(most)
    }

    /// Where the cursor was when the field was last drawn.
    pub fn cursor(&self) -> Option<Position> {
        self.cursor
    }

    /// [`Self::draw`], after a mark that invites typing.
    pub fn draw_prompted(&mut self, area: Rect, buffer: &mut Buffer) {
        let [prompt, field] =
            Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
        Span::styled("»", theme::ACCENT).render(prompt, buffer);
        self.draw(field, buffer);
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.cursor = None;
        if area.is_empty() {
            return;
        }
        // The textarea stays scrolled after its box has grown; from the top it finds the cursor.
        if self.takes_lines && self.area.scroll_offset().0 > 0 {
            let DataCursor(row, column) = self.area.cursor();
            let small = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
            self.area.scroll((-i16::MAX, 0));
            self.area.move_cursor(CursorMove::Jump(small(row), small(column)));
        }
        self.area.render(area, buffer);
        let overlay = match &self.refusal {
            Some(refusal) => Some(Span::styled(refusal, theme::BAD)),
            None if self.is_empty() => Some(Span::styled(&self.placeholder, theme::QUIET)),
            None => None,
        };
        if let Some(overlay) = overlay {
            wrap::spread(&[overlay], &[], area.width.into()).render(area, buffer);
        }
        let (top, left) = self.area.scroll_offset();
        let cursor = self.area.screen_cursor();
        let within = |at: usize, scrolled: u16, size: u16| {
            u16::try_from(at.saturating_sub(scrolled.into()))
                .map_or(size - 1, |at| at.min(size - 1))
        };
        self.cursor = Some(Position::new(
            area.x + within(cursor.col, left, area.width),
            area.y + within(cursor.row, top, area.height),
        ));
    }
}
