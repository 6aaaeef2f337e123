//! The stakeholders whom Gaia has proposed, to be edited or dropped before any is written.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::roster::stakeholders::NewStakeholder;
use crate::text;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;
use crate::tui::widgets::{List, Scroll, paint, popup, popup_width, rows, wrap};

pub struct Proposals {
    pub stakeholders: Vec<NewStakeholder>,
    warnings: Vec<String>,
    list: List,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    Remove,
    Leave(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Write,
    Edit(usize),
    Discard,
}

impl Proposals {
    pub fn new(stakeholders: Vec<NewStakeholder>, warnings: Vec<String>) -> Self {
        Self { stakeholders, warnings, list: List::default() }
    }
}

fn details(new: &NewStakeholder, width: usize) -> Vec<Line<'static>> {
    let parts = new.parts().into_iter().flat_map(|(title, words)| {
        wrap::hang(
            Span::styled(wrap::pad(title, 7), theme::ACCENT),
            &[Span::raw(text::one_line(words))],
            width,
        )
    });
    [Line::default()].into_iter().chain(parts).collect()
}

impl View for Proposals {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let (width, count) = (popup_width(area), self.stakeholders.len());
        let mut intro = wrap::styled(
            "These are a model's guesses. Nothing is saved until you press Enter.",
            theme::PLAIN,
            width,
        );
        intro.extend(self.warnings.iter().take(2).map(|warning| {
            wrap::clip(&[Span::styled(text::one_line(warning), theme::WARNING)], width)
        }));
        intro.push(Line::default());
        let tallest =
            self.stakeholders.iter().map(|new| details(new, width).len()).max().unwrap_or(0);
        let [top, list, below] = Layout::vertical([
            Constraint::Length(rows(intro.len())),
            Constraint::Length(rows(count)),
            Constraint::Fill(1),
        ])
        .areas(popup(
            "Gaia proposes these stakeholders",
            intro.len() + count + tallest,
            area,
            buffer,
        ));
        paint(&intro, top, buffer);
        self.list.draw(list, buffer, (count, true), |index, _| {
            let new = &self.stakeholders[index];
            Line::from(vec![
                Span::styled(text::one_line(&new.name), theme::STRONG),
                Span::styled(format!(" — {}", text::one_line(&new.role)), theme::QUIET),
            ])
        });
        if let Some(lit) = self.stakeholders.get(self.list.at) {
            paint(&details(lit, width), below, buffer);
        }
    }
}

impl Screen for Proposals {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = vec![
            key("Enter", "save and invite them", Action::Leave(Outcome::Write)),
            key("e", "edit", Action::Leave(Outcome::Edit(self.list.at))),
            key("d Delete", "drop", Action::Remove),
            key("Esc", "discard all", Action::Leave(Outcome::Discard)),
        ];
        keys.extend(List::keys().map(|key| key.map(Action::Move)));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        match action {
            Action::Move(scroll) => self.list.go(scroll, self.stakeholders.len()),
            Action::Remove => {
                self.stakeholders.remove(self.list.at);
                self.list.at = self.list.at.min(self.stakeholders.len().saturating_sub(1));
            }
            Action::Leave(outcome) => return Some(outcome),
        }
        self.stakeholders.is_empty().then_some(Outcome::Discard)
    }
}
