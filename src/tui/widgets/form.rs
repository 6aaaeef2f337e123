//! A popup that asks for words. A refused answer stays in its field, under the reason.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::{Field, paint, popup, popup_width, rows, wrap};
use crate::error::Error;
use crate::tui::keys::{Key, key, minor};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;

pub struct Form<const N: usize> {
    title: String,
    intro: String,
    questions: [Question; N],
    at: usize,
    /// What Enter does in the last field.
    verb: &'static str,
    submits_from_any_field: bool,
    is_edited: bool,
    refusal: Option<String>,
}

pub struct Question {
    label: &'static str,
    field: Field,
    required: bool,
}

impl Question {
    pub fn required(label: &'static str, field: Field) -> Self {
        Self { label, field, required: true }
    }

    pub fn optional(label: &'static str, field: Field) -> Self {
        Self { required: false, ..Self::required(label, field) }
    }

    fn answer(&self) -> String {
        self.field.text().trim().to_owned()
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Next,
    Previous,
    Submit,
    Cancel,
}

impl<const N: usize> Form<N> {
    pub fn new(title: &str, intro: &str, verb: &'static str, questions: [Question; N]) -> Self {
        Self {
            title: title.to_owned(),
            intro: intro.to_owned(),
            questions,
            at: 0,
            verb,
            submits_from_any_field: false,
            is_edited: false,
            refusal: None,
        }
    }

    /// Enter submits from any field, since most people need only the first.
    #[must_use]
    pub fn submitting_from_any_field(self) -> Self {
        Self { submits_from_any_field: true, ..self }
    }

    /// Changes what the footer says that Enter does.
    pub fn relabel(&mut self, verb: &'static str) {
        self.verb = verb;
    }

    pub fn answers(&self) -> [String; N] {
        self.questions.each_ref().map(Question::answer)
    }

    /// An interruption, with what was typed into the form, so that it is not lost.
    pub fn handing_back(&self, interruption: Error) -> Error {
        let typed = self.answers().join("\n");
        match typed.trim() {
            typed if self.is_edited && !typed.is_empty() => {
                interruption.hint(format!("Typed and not sent: {typed}"))
            }
            _ => interruption,
        }
    }

    pub fn refuse(&mut self, error: &Error) {
        self.refusal = Some(error.to_string());
    }
}

impl<const N: usize> View for Form<N> {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let width = popup_width(area);
        let intro = super::intro(&self.intro, width);
        let refusal = self.refusal.as_ref().map_or_else(Vec::new, |refusal| {
            wrap::styled(&format!("\n✗ {refusal}"), theme::BAD, width)
        });
        let labels = self.questions.iter().map(|question| question.label.len());
        let column = labels.max().unwrap_or_default() + 4;
        let room = rows(width.saturating_sub(column));
        let most: u16 = match N {
            1 => (area.height / 2).max(6),
            2 => 6,
            _ => 2,
        };
        let heights = self.questions.each_ref().map(|question| question.field.height(room, most));
        let fields: u16 = heights.iter().sum();
        let wanted = intro.len() + usize::from(fields) + refusal.len();
        let [top, middle, bottom] = Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(fields),
            Constraint::Max(rows(refusal.len())),
        ])
        .areas(popup(&self.title, wanted, area, buffer));
        paint(&intro, top, buffer);
        paint(&refusal, bottom, buffer);
        let places: [Rect; N] = Layout::vertical(heights).areas(middle);
        for (index, (question, place)) in self.questions.iter_mut().zip(places).enumerate() {
            let [label, field] =
                Layout::horizontal([Constraint::Fill(1), Constraint::Length(room)]).areas(place);
            let name: Span = if index == self.at {
                Span::styled(format!("▸ {}", question.label), theme::TITLE)
            } else {
                Span::raw(format!("  {}", question.label))
            };
            paint(&[name.into()], label, buffer);
            question.field.draw(field, buffer);
        }
    }
}

impl<const N: usize> Screen for Form<N> {
    type Action = Action;
    type Outcome = Option<[String; N]>;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = vec![if self.submits_from_any_field || self.at + 1 == N {
            key("Enter", self.verb, Action::Submit)
        } else {
            key("Enter", "next", Action::Next)
        }];
        // In a text of several lines, the arrows are the cursor's.
        let has_arrows = !self.questions[self.at].field.has_many_lines();
        if N > 1 {
            keys.extend([
                key(if has_arrows { "↑ Shift-Tab" } else { "Shift-Tab" }, "move", Action::Previous),
                key(if has_arrows { "↓ Tab" } else { "Tab" }, "move", Action::Next),
                minor("Ctrl-S", self.verb, Action::Submit),
            ]);
        }
        keys.push(key("Esc", "back", Action::Cancel));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Self::Outcome> {
        match action {
            Action::Next => self.at = (self.at + 1) % N,
            Action::Previous => self.at = (self.at + N - 1) % N,
            Action::Cancel => return Some(None),
            Action::Submit => {
                let blank = |question: &Question| question.required && question.answer().is_empty();
                let Some(missing) = self.questions.iter().position(blank) else {
                    return Some(Some(self.answers()));
                };
                self.at = missing;
                self.refusal = Some(format!("{} is needed.", self.questions[missing].label));
            }
        }
        None
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.questions[self.at].field)
    }

    fn edited(&mut self) {
        (self.refusal, self.is_edited) = (None, true);
    }
}
