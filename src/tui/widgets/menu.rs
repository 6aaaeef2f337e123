//! A popup that asks for one choice. A long one is narrowed by typing.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::{Field, List, Scroll, fuzzy, paint, popup, popup_width, wrap};
use crate::text;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;

/// From this many choices on there is a search field.
const SEARCHABLE: usize = 9;

pub struct Menu<T> {
    title: String,
    intro: String,
    choices: Vec<Choice<T>>,
    search: Field,
    shown: Vec<usize>,
    list: List,
}

struct Choice<T> {
    value: T,
    label: String,
    detail: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    Choose,
    Cancel,
}

impl<T> Menu<T> {
    pub fn new(title: &str, intro: &str) -> Self {
        Self {
            title: title.to_owned(),
            intro: intro.to_owned(),
            choices: Vec::new(),
            search: Field::line("Type to search"),
            shown: Vec::new(),
            list: List::default(),
        }
    }

    #[must_use]
    pub fn choice(mut self, value: T, label: &str, detail: &str) -> Self {
        self.shown.push(self.choices.len());
        self.choices.push(Choice {
            value,
            label: text::one_line(label),
            detail: text::one_line(detail),
        });
        self
    }

    fn is_searchable(&self) -> bool {
        self.choices.len() >= SEARCHABLE
    }
}

impl<T> View for Menu<T> {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let width = popup_width(area);
        let intro = super::intro(&self.intro, width);
        let labels = self.choices.iter().map(|choice| wrap::width(&choice.label));
        let column = (labels.max().unwrap_or_default() + 2).min(width * 2 / 3);
        // A detail that its row cannot hold is also given whole, below the list.
        let overflow = |choice: &Choice<T>| {
            if wrap::width(&choice.detail) + column + 4 > width {
                wrap::styled(&format!("\n{}", choice.detail), theme::QUIET, width)
            } else {
                Vec::new()
            }
        };
        let below = self.choices.iter().map(|choice| overflow(choice).len());
        let below = below.max().unwrap_or_default().min(5);
        let search = usize::from(self.is_searchable());
        let wanted = intro.len() + search + self.choices.len() + below;
        let [top, field, rows, bottom] = Layout::vertical([
            Constraint::Max(super::rows(intro.len())),
            Constraint::Length(super::rows(search)),
            Constraint::Min(super::rows(self.choices.len().min(3))),
            Constraint::Max(super::rows(below)),
        ])
        .areas(popup(&self.title, wanted, area, buffer));
        paint(&intro, top, buffer);
        self.search.draw(field, buffer);
        let size = (self.shown.len(), true);
        self.list.draw(rows, buffer, size, |index, _| {
            let choice = &self.choices[self.shown[index]];
            Line::from(vec![
                Span::raw(wrap::pad(&choice.label, column)),
                Span::styled(choice.detail.clone(), theme::QUIET),
            ])
        });
        if let Some(index) = self.shown.get(self.list.at) {
            paint(&overflow(&self.choices[*index]), bottom, buffer);
        }
    }
}

impl<T: Clone> Screen for Menu<T> {
    type Action = Action;
    type Outcome = Option<T>;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = vec![key("Enter", "choose", Action::Choose)];
        keys.extend(List::keys().map(|key| key.map(Action::Move)));
        keys.push(key("Esc", "back", Action::Cancel));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Option<T>> {
        match action {
            Action::Move(scroll) => {
                self.list.go(scroll, self.shown.len());
                None
            }
            Action::Choose => {
                let index = self.shown.get(self.list.at)?;
                Some(Some(self.choices[*index].value.clone()))
            }
            Action::Cancel => Some(None),
        }
    }

    fn field(&mut self) -> Option<&mut Field> {
        self.is_searchable().then_some(&mut self.search)
    }

    fn edited(&mut self) {
        let words = |choice: &Choice<T>| format!("{} {}", choice.label, choice.detail);
        self.shown = fuzzy(&self.search.text(), self.choices.iter().map(words));
        self.list.at = 0;
    }
}
