//! What a screen is, and what all screens share: the footer, the help, and the way from a key
//! to an action. Nothing here touches the terminal, so tests drive it as it is.

use crossterm::event::{Event, KeyEventKind};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::keys::{self, Key};
use super::theme;
use super::widgets::{Field, Pager, wrap};

/// Below this nothing useful fits.
const LEAST_WIDTH: u16 = 40;
const LEAST_HEIGHT: u16 = 12;

/// Something that can be drawn, if only behind a popup.
pub trait View {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer);
}

pub trait Screen: View {
    type Action: Copy;
    /// What the screen hands back to whoever showed it.
    type Outcome;

    /// The keys that work now, the most useful first.
    fn keys(&self) -> Vec<Key<Self::Action>>;

    fn act(&mut self, action: Self::Action) -> Option<Self::Outcome>;

    /// The field that gets pastes, and the keys that the table does not claim.
    fn field(&mut self) -> Option<&mut Field> {
        None
    }

    /// Called when the text in that field has changed.
    fn edited(&mut self) {}

    /// What can be typed, for the help: rows of words and what they do.
    fn commands(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// The footer, and the help when it is open.
pub struct Chrome {
    help: Option<Pager>,
    colour: bool,
}

impl Chrome {
    pub fn new(colour: bool) -> Self {
        Self { help: None, colour }
    }

    pub fn draw<S: Screen>(
        &mut self,
        frame: &mut Frame,
        behind: Option<&mut dyn View>,
        screen: &mut S,
    ) {
        let area = frame.area();
        let buffer = frame.buffer_mut();
        if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
            Paragraph::new(format!("Make the window at least {LEAST_WIDTH} by {LEAST_HEIGHT}."))
                .wrap(Wrap { trim: true })
                .render(area, buffer);
            return;
        }
        let [body, foot] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
        if let Some(behind) = behind {
            behind.draw(body, buffer);
            theme::fade(buffer);
        }
        screen.draw(body, buffer);
        let footer = match &mut self.help {
            Some(help) => {
                theme::fade(buffer);
                help.draw(body, buffer);
                keys::footer(&help.keys(), "?", area.width.into())
            }
            None => keys::footer(&screen.keys(), help_key(screen), area.width.into()),
        };
        footer.render(foot, buffer);
        if !self.colour {
            theme::bleach(buffer);
        }
        if let Some(cursor) = screen.field().and_then(|field| field.cursor())
            && self.help.is_none()
        {
            frame.set_cursor_position(cursor);
        }
    }

    pub fn feed<S: Screen>(&mut self, screen: &mut S, event: &Event) -> Option<S::Outcome> {
        let name = match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return None,
            Event::Key(key) => Some(keys::name(*key)),
            _ => None,
        };
        let name = name.as_deref().unwrap_or_default();
        if let Some(help) = &mut self.help {
            if matches!(name, "?" | "F1") || route(help, name, event).is_some() {
                self.help = None;
            }
            return None;
        }
        if name == "F1" || name == help_key(screen) {
            self.help = Some(help_for(screen));
            return None;
        }
        route(screen, name, event)
    }
}

fn route<S: Screen>(screen: &mut S, name: &str, event: &Event) -> Option<S::Outcome> {
    if let Some(key) = screen.keys().iter().find(|key| key.answers_to(name)) {
        return screen.act(key.action);
    }
    if screen.field().is_some_and(|field| field.edit(event)) {
        screen.edited();
    }
    None
}

/// In the middle of a sentence a question mark is a question mark.
fn help_key(screen: &mut impl Screen) -> &'static str {
    match screen.field() {
        Some(field) if !field.is_empty() => "F1",
        _ => "?",
    }
}

pub fn help_for(screen: &mut impl Screen) -> Pager {
    let mut rows = keys::table(&screen.keys());
    if screen.field().is_some_and(|field| field.takes_lines()) {
        rows.push(("Ctrl-J Shift-Enter".to_owned(), "a new line".to_owned()));
    }
    rows.push(("? F1".to_owned(), "this help".to_owned()));
    rows.push(("Ctrl-C".to_owned(), "quit; a party under way can be resumed".to_owned()));
    let commands = screen.commands();
    if !commands.is_empty() {
        rows.push(Default::default());
        rows.extend(commands);
    }
    let column = rows.iter().map(|(names, _)| wrap::width(names) + 2).max().unwrap_or_default();
    Pager::new("Help", move |width| {
        rows.iter()
            .flat_map(|(names, does)| {
                wrap::hang(
                    Span::styled(wrap::pad(names, column.min(width / 2)), theme::TITLE),
                    &[Span::raw(does.clone())],
                    width,
                )
            })
            .collect()
    })
}
