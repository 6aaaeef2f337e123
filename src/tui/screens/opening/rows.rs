//! What the opening lists in each mode, and the preview of each row.

use ratatui::text::{Line, Span};

use crate::config::rooms::Room;
use crate::roster::{Guest, Invitation, Roster};
use crate::text;
use crate::tui::theme::{self, Look};
use crate::tui::widgets::wrap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Agents,
    Modules,
    Specific,
    Stakeholders,
    Tags,
    Rooms,
}

/// One thing to tick: a guest, a group of them, or a room.
#[derive(Clone)]
pub struct Row {
    pub label: String,
    pub guests: Vec<Guest>,
    pub room: Option<Room>,
    /// The place in the roster of a row that is one guest.
    seat: Option<usize>,
}

impl Mode {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Agents => "Agents",
            Self::Modules => "Modules",
            Self::Specific => "Everyone",
            Self::Stakeholders => "Stakeholders",
            Self::Tags => "Tags",
            Self::Rooms => "Rooms",
        }
    }

    pub fn rows(self, roster: &Roster, rooms: &[Room]) -> Vec<Row> {
        let covered =
            |invitation: &Invitation| roster.select(invitation).unwrap_or_default().guests;
        let group = |name: &str, invitation: Invitation| {
            let guests = covered(&invitation);
            let label = format!("{name} — {}", text::count(guests.len(), "guest"));
            Row { label, guests, room: None, seat: None }
        };
        let singles = |wanted: fn(&Guest) -> bool| {
            let seated = roster.guests().enumerate().filter(|(_, guest)| wanted(guest));
            let row = |(seat, guest): (usize, &Guest)| Row {
                label: guest.listing(),
                guests: vec![guest.clone()],
                room: None,
                seat: Some(seat),
            };
            seated.map(row).collect()
        };
        match self {
            Self::Agents => singles(|guest| !guest.is_stakeholder()),
            Self::Specific => singles(|_| true),
            Self::Stakeholders => singles(Guest::is_stakeholder),
            Self::Modules => (roster.modules().into_iter())
                .map(|module| {
                    group(
                        module,
                        Invitation { modules: vec![module.to_owned()], ..Invitation::default() },
                    )
                })
                .collect(),
            Self::Tags => (roster.tags().into_iter())
                .map(|tag| {
                    group(tag, Invitation { tags: vec![tag.to_owned()], ..Invitation::default() })
                })
                .collect(),
            Self::Rooms => (rooms.iter())
                .map(|room| Row {
                    label: match room.description.as_str() {
                        "" => room.name.clone(),
                        description => format!("{} — {description}", room.name),
                    },
                    guests: covered(&room.invitation),
                    room: Some(room.clone()),
                    seat: None,
                })
                .collect(),
        }
    }
}

impl Row {
    /// What a search looks through.
    pub fn words(&self) -> String {
        match (self.seat, self.guests.first()) {
            (Some(_), Some(guest)) => {
                format!("{} {} {} {}", guest.name, self.label, guest.id, guest.tags().join(" "))
            }
            _ => self.label.clone(),
        }
    }

    pub fn spans(&self) -> Vec<Span<'static>> {
        let label = text::one_line(&self.label);
        let (name, rest) = label.split_at(label.find(" — ").unwrap_or(label.len()));
        let mut spans =
            vec![Span::raw(name.to_owned()), Span::styled(rest.to_owned(), theme::QUIET)];
        if let (Some(seat), Some(guest)) = (self.seat, self.guests.first()) {
            let look = Look::of_guest(guest, seat);
            spans.insert(0, Span::styled(format!("{} ", look.icon), look.style));
        }
        spans
    }

    pub fn title(&self) -> String {
        match (self.seat, self.guests.first()) {
            (Some(_), Some(guest)) => guest.label.clone(),
            _ => self.label.split(" — ").next().unwrap_or_default().to_owned(),
        }
    }

    /// With `airy`, a blank line parts the facts.
    pub fn preview(&self, width: usize, airy: bool) -> Vec<Line<'static>> {
        let facts = match (self.seat, self.guests.first()) {
            (Some(_), Some(guest)) => vec![
                ("Knows", guest.persona.background.clone()),
                ("Talks", guest.persona.style.clone()),
                ("Holds", guest.persona.convictions.join(" ")),
                ("Misses", guest.persona.blind_spot.clone()),
                ("Tags", guest.tags().join(", ")),
            ],
            _ => {
                let labels: Vec<_> = self.guests.iter().map(|guest| guest.label.as_str()).collect();
                let scene = self.room.as_ref().map(|room| room.scene.clone()).unwrap_or_default();
                vec![("Guests", labels.join(", ")), ("Scene", scene)]
            }
        };
        let mut lines = Vec::new();
        for (name, words) in facts.into_iter().filter(|(_, words)| !words.is_empty()) {
            if airy && !lines.is_empty() {
                lines.push(Line::default());
            }
            let name = Span::styled(wrap::pad(name, 8), theme::ACCENT);
            let words = Span::raw(text::one_line(&words));
            if airy {
                lines.extend(wrap::hang(name, &[words], width))
            } else {
                lines.push(wrap::clip(&[name, words], width))
            }
        }
        lines
    }
}
