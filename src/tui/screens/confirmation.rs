//! The guest list in speaking order, for a last look.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::party::agenda::Agenda;
use crate::party::rounds_for;
use crate::roster::Guest;
use crate::text;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme::{self, Look};
use crate::tui::widgets::{List, Scroll, paint, popup, popup_width, rows, wrap};

pub struct Confirmation {
    pub guests: Vec<Guest>,
    pub agenda: Agenda,
    list: List,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    Shift(Scroll),
    Remove,
    Leave(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Confirmed,
    Agenda,
    SaveRoom,
    Person,
    Back,
}

impl Confirmation {
    pub fn new(guests: Vec<Guest>) -> Self {
        Self { guests, agenda: Agenda::default(), list: List::default() }
    }
}

impl View for Confirmation {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let count = self.guests.len();
        let pace = match rounds_for(count) {
            1 => String::new(),
            rounds => format!(" It takes {rounds} rounds to hear everyone."),
        };
        let agenda = format!(
            "The agenda is {}, which takes about {} calls.",
            self.agenda.name,
            self.agenda.calls(count)
        );
        let intro = format!(
            "{}, in the order they will speak.{pace}\n{agenda}\n",
            text::count(count, "guest")
        );
        let intro = wrap::styled(&intro, theme::PLAIN, popup_width(area));
        let [top, list] =
            Layout::vertical([Constraint::Length(rows(intro.len())), Constraint::Fill(1)])
                .areas(popup("Is this your party?", intro.len() + count, area, buffer));
        paint(&intro, top, buffer);
        self.list.draw(list, buffer, (count, true), |seat, _| {
            let look = Look::of_guest(&self.guests[seat], seat);
            Line::from(vec![look.badge(), Span::styled(format!("  {}", look.title), theme::QUIET)])
        });
    }
}

impl Screen for Confirmation {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = vec![
            key("Enter y", "yes", Action::Leave(Outcome::Confirmed)),
            key("Esc n", "change", Action::Leave(Outcome::Back)),
            key("a", "agenda", Action::Leave(Outcome::Agenda)),
            key("p", "add a person", Action::Leave(Outcome::Person)),
            key("s", "save room", Action::Leave(Outcome::SaveRoom)),
            key("d Delete", "drop", Action::Remove),
            key("[", "reorder", Action::Shift(Scroll::Up)),
            key("]", "reorder", Action::Shift(Scroll::Down)),
        ];
        keys.extend(List::keys().map(|key| key.map(Action::Move)));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        let at = self.list.at;
        match action {
            Action::Move(scroll) => self.list.go(scroll, self.guests.len()),
            Action::Shift(scroll) => {
                self.list.go(scroll, self.guests.len());
                self.guests.swap(at, self.list.at);
            }
            Action::Remove => {
                self.guests.remove(at);
                self.list.at = at.min(self.guests.len().saturating_sub(1));
            }
            Action::Leave(outcome) => return Some(outcome),
        }
        self.guests.is_empty().then_some(Outcome::Back)
    }
}
