//! Colours and icons. Only the terminal's own palette is used, so that light and dark themes
//! both read, and whatever a colour says is also said by a word or a shape.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;
use unicode_width::UnicodeWidthChar;

use crate::party::GAIA;
use crate::roster::Guest;
use crate::text;
use crate::transcript::FACILITATOR;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const QUIET: Style = Style::new().add_modifier(Modifier::DIM);
pub const ACCENT: Style = Style::new().fg(Color::Magenta);
pub const TITLE: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const CHOSEN: Style = TITLE.add_modifier(Modifier::REVERSED);
pub const CODE: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const WARNING: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const FOUND: Style = WARNING.add_modifier(Modifier::REVERSED);

/// Magenta is Gaia's. Seven shapes against six colours keep 42 guests apart.
const COLOURS: [Color; 6] = [
    Color::Cyan,
    Color::Green,
    Color::Yellow,
    Color::LightBlue,
    Color::LightRed,
    Color::LightMagenta,
];
const SHAPES: [char; 7] = ['●', '◆', '▲', '■', '★', '▼', '◉'];

/// How one speaker is drawn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Look {
    pub label: String,
    pub title: String,
    /// Two columns wide.
    pub icon: String,
    pub style: Style,
}

impl Look {
    pub fn gaia() -> Self {
        Self::of_host(GAIA, "✦ ", ACCENT)
    }

    pub fn facilitator() -> Self {
        Self::of_host(FACILITATOR, "» ", PLAIN)
    }

    fn of_host(label: &str, icon: &str, style: Style) -> Self {
        Self { label: label.to_owned(), title: String::new(), icon: icon.to_owned(), style }
    }

    /// The look of the speaker at `seat`, where no more than the name is known.
    fn of_name(label: &str, seat: usize) -> Self {
        Self {
            label: text::one_line(label),
            title: String::new(),
            icon: format!("{} ", SHAPES[seat % SHAPES.len()]),
            style: Style::new().fg(COLOURS[seat % COLOURS.len()]),
        }
    }

    pub fn of_guest(guest: &Guest, seat: usize) -> Self {
        let plain = Self::of_name(&guest.label, seat);
        Self {
            title: text::one_line(&guest.title),
            icon: guest.icon.as_deref().and_then(steady_icon).unwrap_or_else(|| plain.icon.clone()),
            ..plain
        }
    }

    /// The icon and the name.
    pub fn badge(&self) -> Span<'static> {
        Span::styled(
            format!("{} {}", self.icon, self.label),
            self.style.add_modifier(Modifier::BOLD),
        )
    }
}

/// Terminals disagree on the width of an emoji made of several code points, and one wrong
/// guess shifts the rest of the row. Its first code point alone is safe everywhere.
fn steady_icon(icon: &str) -> Option<String> {
    let first = icon.trim().chars().next().filter(|first| !first.is_ascii())?;
    match first.width()? {
        1 => Some(format!("{first} ")),
        2 => Some(first.into()),
        _ => None,
    }
}

/// The speakers of one party. Each keeps the look of the seat they first took.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cast(Vec<Look>);

impl Cast {
    pub fn seat_guest(&mut self, guest: &Guest) {
        if self.find(&guest.label).is_none() {
            self.0.push(Look::of_guest(guest, self.0.len()));
        }
    }

    pub fn seat_name(&mut self, label: &str) {
        if self.find(label).is_none() {
            self.0.push(Look::of_name(label, self.0.len()));
        }
    }

    pub fn look(&self, label: &str) -> Look {
        match self.find(label) {
            Some(look) => look.clone(),
            None if label == GAIA => Look::gaia(),
            None if label == FACILITATOR => Look::facilitator(),
            None => Look::of_name(label, self.0.len()),
        }
    }

    fn find(&self, label: &str) -> Option<&Look> {
        self.0.iter().find(|look| look.label == label)
    }
}

pub fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Takes the colours out of a drawn frame, and leaves bold, dim and reverse.
pub fn bleach(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}

/// Greys a drawn frame, so that a popup stands out from it.
pub fn fade(buffer: &mut Buffer) {
    bleach(buffer);
    for cell in &mut buffer.content {
        cell.modifier = Modifier::DIM;
    }
}
