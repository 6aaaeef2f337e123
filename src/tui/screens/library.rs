//! This project's parties, searched by anything that was said in them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::store::library::{Library, Listing, State};
use crate::text;
use crate::transcript::Transcript;
use crate::tui::keys::{Key, key};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;
use crate::tui::widgets::{Field, List, Scroll, header, markdown, paint, panel, wrap};

pub struct Browser {
    library: Library,
    search: Field,
    shown: Vec<usize>,
    /// The words that `shown` was searched for.
    sought: String,
    list: List,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    ClearSearch,
    Leave(Outcome),
}

/// What to do with [`Browser::lit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Replay,
    GoOn,
    Follow,
    Back,
}

impl Browser {
    pub fn new(library: Library) -> Self {
        Self {
            shown: (0..library.parties.len()).collect(),
            library,
            search: Field::line("Type to search topics, names and all that was said"),
            sought: String::new(),
            list: List::default(),
        }
    }

    pub fn lit(&self) -> Option<&Listing> {
        self.library.parties.get(*self.shown.get(self.list.at)?)
    }
}

fn preview(party: &Transcript, width: usize) -> Vec<Line<'static>> {
    let open = party.action_items.iter().filter(|item| !item.done).count();
    let about = format!(
        "{} · {} · {}",
        text::count(party.rounds.len(), "round"),
        text::count(open, "open action"),
        party.participants.join(", ")
    );
    let mut lines = vec![
        wrap::clip(&[Span::styled(text::one_line(&about), theme::QUIET)], width),
        Line::default(),
    ];
    lines.extend(markdown::render(&text::shorten(&party.summary, 4000), width));
    lines
}

impl View for Browser {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let about = format!("{} of {}", self.shown.len(), self.library.parties.len());
        let area = header("Past parties", &[Span::styled(about, theme::QUIET)], area, buffer);
        let warnings: Vec<_> = (self.library.warnings.iter().take(2))
            .map(|warning| {
                wrap::clip(
                    &[Span::styled(format!(" ! {}", text::one_line(warning)), theme::WARNING)],
                    area.width.into(),
                )
            })
            .collect();
        let [top, bottom, foot] = Layout::vertical([
            Constraint::Fill(1),
            Constraint::Fill(1),
            Constraint::Length(warnings.len() as u16),
        ])
        .areas(area);
        paint(&warnings, foot, buffer);
        let [search, list] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)])
            .areas(panel("", true, top, buffer));
        self.search.draw_prompted(search, buffer);
        self.list.draw(list, buffer, (self.shown.len(), true), |index, width| {
            let party = &self.library.parties[self.shown[index]];
            let left = [
                Span::styled(
                    format!("{}  ", wrap::pad(&text::one_line(&party.transcript.date), 10)),
                    theme::QUIET,
                ),
                Span::raw(text::one_line(&party.transcript.topic)),
            ];
            let state = if party.state == State::Finished { "" } else { party.state.name() };
            wrap::spread(&left, &[Span::styled(state, theme::WARNING)], width)
        });
        let Some(party) = self.lit() else {
            let words = if self.library.parties.is_empty() {
                "\nThis project has had no party yet."
            } else {
                "\nNo party mentions that."
            };
            return paint(&wrap::styled(words, theme::QUIET, list.width.into()), list, buffer);
        };
        let inner = panel(&party.transcript.topic, false, bottom, buffer);
        paint(&preview(&party.transcript, inner.width.into()), inner, buffer);
    }
}

impl Screen for Browser {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        let (replay, go_on) = (Action::Leave(Outcome::Replay), Action::Leave(Outcome::GoOn));
        let mut keys = match self.lit().map(|party| party.state) {
            Some(State::Unfinished) => {
                vec![key("Enter Ctrl-R", "resume", go_on), key("Ctrl-P", "replay", replay)]
            }
            Some(State::Finished) => vec![
                key("Enter Ctrl-P", "replay", replay),
                key("Ctrl-F", "follow it up", Action::Leave(Outcome::Follow)),
                key("Ctrl-R", "continue the party", go_on),
            ],
            Some(State::Running) => vec![key("Enter Ctrl-P", "replay", replay)],
            None => Vec::new(),
        };
        keys.extend(List::keys().map(|key| key.map(Action::Move)));
        keys.push(if self.search.is_empty() {
            key("Esc", "back", Action::Leave(Outcome::Back))
        } else {
            key("Esc", "clear", Action::ClearSearch)
        });
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        match action {
            Action::Move(scroll) => self.list.go(scroll, self.shown.len()),
            Action::ClearSearch => {
                self.search.set("");
                self.edited();
            }
            Action::Leave(outcome) => return Some(outcome),
        }
        None
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.search)
    }

    fn edited(&mut self) {
        let words = self.search.text();
        // One more letter can only narrow the search, so the rest need not be read again.
        if !words.starts_with(&self.sought) {
            self.shown = (0..self.library.parties.len()).collect();
        }
        self.shown.retain(|index| self.library.parties[*index].transcript.mentions(&words));
        (self.sought, self.list.at) = (words, 0);
    }
}
