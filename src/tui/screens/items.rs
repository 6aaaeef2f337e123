//! The action items, to be put right before they are saved.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::party::{Action as Item, Party};
use crate::text;
use crate::transcript::UNASSIGNED;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;
use crate::tui::widgets::{List, Scroll, paint, popup, popup_width, rows, wrap};

const DETAIL_ROWS: usize = 5;

#[derive(Default)]
pub struct Items {
    /// Each with a word on the turn that it rests on.
    items: Vec<(Item, String)>,
    list: List,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    Leave(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Edit(usize),
    Reassign(usize),
    Drop(usize),
    Add,
    ShowTurn(usize),
    Close,
}

impl Items {
    pub fn refresh(&mut self, party: &Party) {
        let source = |item: &Item| match item.turn.and_then(|number| party.turn(number)) {
            Some(turn) => {
                format!("It rests on what {} said in round {}.", turn.speaker, turn.round)
            }
            None => "It rests on no turn.".to_owned(),
        };
        self.items = party.actions().iter().map(|item| (item.clone(), source(item))).collect();
        self.list.at = self.list.at.min(self.items.len().saturating_sub(1));
    }
}

fn owner(item: &Item) -> &str {
    item.owner.as_deref().unwrap_or(UNASSIGNED)
}

impl View for Items {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let width = popup_width(area);
        let Some((lit, source)) = self.items.get(self.list.at) else {
            let inner = popup("Action items", 1, area, buffer);
            return paint(&["There are none. Press a to add one.".into()], inner, buffer);
        };
        let mut detail = wrap::styled(&format!("\n{}", lit.text), theme::PLAIN, width);
        detail.truncate(DETAIL_ROWS - 1);
        detail.push(wrap::clip(&[Span::styled(text::one_line(source), theme::QUIET)], width));
        let [list, below] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(rows(DETAIL_ROWS))])
                .areas(popup("Action items", self.items.len() + DETAIL_ROWS, area, buffer));
        paint(&detail, below, buffer);
        let owners = self.items.iter().map(|(item, _)| wrap::width(owner(item)) + 2);
        let column = owners.max().unwrap_or_default().min(width / 3);
        self.list.draw(list, buffer, (self.items.len(), true), |index, _| {
            let (item, _) = &self.items[index];
            let style = if item.owner.is_some() { theme::STRONG } else { theme::WARNING };
            Line::from(vec![
                Span::styled(format!("{}. ", index + 1), theme::QUIET),
                Span::styled(wrap::pad(owner(item), column), style),
                Span::raw(text::one_line(&item.text)),
            ])
        });
    }
}

impl Screen for Items {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        let at = self.list.at;
        let mut keys = Vec::new();
        if let Some((item, _)) = self.items.get(at) {
            keys.extend(item.turn.map(|turn| key("Enter", "its turn", Outcome::ShowTurn(turn))));
            keys.extend([
                key("e", "edit", Outcome::Edit(at)),
                key("r", "reassign", Outcome::Reassign(at)),
                key("d Delete", "drop", Outcome::Drop(at)),
            ]);
        }
        keys.extend([key("a", "add", Outcome::Add), key("Esc", "back", Outcome::Close)]);
        let keys = keys.into_iter().map(|key| key.map(Action::Leave));
        keys.chain(List::keys().map(|key| key.map(Action::Move))).collect()
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        match action {
            Action::Move(scroll) => self.list.go(scroll, self.items.len()),
            Action::Leave(outcome) => return Some(outcome),
        }
        None
    }
}
