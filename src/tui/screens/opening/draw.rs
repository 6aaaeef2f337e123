//! How the opening looks.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::rows::{Mode, Row};
use super::{CREATE_COMMAND, Opening, WAYS, Way};
use crate::text;
use crate::tui::screen::View;
use crate::tui::theme::{self, Look};
use crate::tui::widgets::{header, paint, panel, rows, wrap};

const WAYS_WIDTH: u16 = 25;
/// From this width on, the preview has a column of its own.
const WIDE: u16 = 96;
const WARNINGS_SHOWN: usize = 2;

impl View for Opening {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let mut about = Vec::new();
        about.extend(self.room.as_ref().map(|room| format!("room {room}")));
        about.extend(
            self.agenda.as_ref().map(|agenda| format!("agenda {}", text::one_line(agenda))),
        );
        about.extend(self.backend.as_ref().map(|name| format!("voices: {name}")));
        let about = Span::styled(about.join(" · "), theme::QUIET);
        let area = header("Who is coming to the party?", &[about], area, buffer);
        let notices = self.notices(area.width.into());
        let [body, foot] =
            Layout::vertical([Constraint::Min(6), Constraint::Length(rows(notices.len()))])
                .areas(area);
        paint(&notices, foot, buffer);

        // A narrow window has room for one side at a time.
        let left: u16 = match (area.width < 60, self.in_list) {
            (true, true) => 0,
            (true, false) => area.width,
            (false, _) => WAYS_WIDTH,
        };
        let [left, right] =
            Layout::horizontal([Constraint::Length(left), Constraint::Fill(1)]).areas(body);
        let [ways, invited] =
            Layout::vertical([Constraint::Length(rows(WAYS.len() + 2)), Constraint::Fill(1)])
                .areas(left);
        let ways = panel("Invite", !self.in_list, ways, buffer);
        let ways = Rect { width: ways.width + u16::from(!ways.is_empty()), ..ways };
        self.ways.draw(ways, buffer, (WAYS.len(), !self.in_list), |index, _| match WAYS[index] {
            (Way::Invite(_), label) => Line::from(label),
            (Way::Door(..), label) => Line::from(Span::styled(format!("{label}…"), theme::QUIET)),
        });
        self.draw_invited(invited, buffer);
        match WAYS[self.ways.at] {
            (Way::Invite(mode), _) => self.draw_list(mode, right, buffer),
            (Way::Door(_, about), label) => {
                self.search.draw(Rect::ZERO, buffer);
                let inner = panel(label, false, right, buffer);
                paint(&wrap::styled(about, theme::PLAIN, inner.width.into()), inner, buffer);
            }
        }
    }
}

impl Opening {
    fn draw_invited(&self, area: Rect, buffer: &mut Buffer) {
        let count = self.invited.guests.len();
        let inner = panel(&format!("Invited: {count}"), false, area, buffer);
        let (width, height) = (inner.width.into(), inner.height.into());
        // The latest are the ones to see.
        let hidden = if count > height { count + 1 - height } else { 0 };
        let mut lines = Vec::new();
        if count == 0 {
            lines.push(Span::styled("Nobody yet", theme::QUIET).into());
        } else if hidden > 0 {
            lines.push(Span::styled(format!("{hidden} more, and"), theme::QUIET).into());
        }
        let seated = self.invited.guests.iter().enumerate().skip(hidden);
        lines.extend(
            seated.map(|(seat, guest)| wrap::clip(&[Look::of_guest(guest, seat).badge()], width)),
        );
        paint(&lines, inner, buffer);
    }

    fn draw_list(&mut self, mode: Mode, area: Rect, buffer: &mut Buffer) {
        let wide = area.width >= WIDE;
        let [list, preview] = if wide {
            Layout::horizontal([Constraint::Fill(1); 2]).areas(area)
        } else {
            Layout::vertical([Constraint::Min(7), Constraint::Length((area.height / 3).max(6))])
                .areas(area)
        };
        let [search, list] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)])
            .areas(panel(mode.heading(), self.in_list, list, buffer));
        self.search.draw_prompted(search, buffer);
        let ticks: Vec<_> = self.shown.iter().map(|row| self.tick(&self.rows[*row])).collect();
        self.list.draw(list, buffer, (self.shown.len(), self.in_list), |index, _| {
            let spans = self.rows[self.shown[index]].spans();
            [ticks[index].clone()].into_iter().chain(spans).collect()
        });
        if self.shown.is_empty() {
            paint(
                &wrap::styled(&self.instead_of_rows(mode), theme::QUIET, list.width.into()),
                list,
                buffer,
            );
        }
        let title = self.lit().map(Row::title).unwrap_or_default();
        let inner = panel(&title, false, preview, buffer);
        if let Some(row) = self.lit() {
            let (width, height) = (inner.width.into(), inner.height.into());
            let whole = row.preview(width, true);
            let lines = if whole.len() <= height { whole } else { row.preview(width, false) };
            paint(&lines, inner, buffer);
        }
    }

    fn tick(&self, row: &Row) -> Span<'static> {
        let invited = row.guests.iter().filter(|guest| self.is_invited(guest)).count();
        match &row.room {
            Some(room) if self.room.as_ref() == Some(&room.name) => {
                Span::styled("[✓] ", theme::GOOD)
            }
            None if invited == row.guests.len() => Span::styled("[✓] ", theme::GOOD),
            None if invited > 0 => Span::styled("[-] ", theme::GOOD),
            _ => Span::styled("[ ] ", theme::QUIET),
        }
    }

    fn instead_of_rows(&self, mode: Mode) -> String {
        let tags = self.roster.tags();
        match self.typed_request() {
            _ if self.asks_for_stakeholder() => {
                format!("\n{CREATE_COMMAND}\nEnter describes a new stakeholder.")
            }
            Some(_) if tags.is_empty() => "\nEnter invites them.".to_owned(),
            Some(_) => format!("\nEnter invites them.\nThe tags are: {}", tags.join(", ")),
            None if !self.search.is_empty() => "\nNothing matches.".to_owned(),
            None => format!("\nThis project has no {} yet.", mode.heading().to_lowercase()),
        }
    }

    /// The lines under the panels.
    fn notices(&self, width: usize) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        if let Some(topic) = &self.unfinished {
            let left =
                [Span::styled(" Unfinished: ", theme::TITLE), Span::raw(text::one_line(topic))];
            let right = [Span::styled("Ctrl-R", theme::TITLE), Span::raw(" resumes it ")];
            lines.push(wrap::spread(&left, &right, width));
        }
        if self.roster.stakeholders.is_empty() {
            let left = [Span::raw(" This project has no stakeholders yet.")];
            let right =
                [Span::styled("Ctrl-G", theme::TITLE), Span::raw(" casts some from your topic ")];
            lines.push(wrap::spread(&left, &right, width));
        }
        for (number, warning) in self.warnings.iter().enumerate().take(WARNINGS_SHOWN) {
            let first = text::one_line(warning.lines().next().unwrap_or_default());
            let more = match (number, self.warnings.len()) {
                (0, 1) => "F2 more ".to_owned(),
                (0, count) => format!("F2 all {count} "),
                _ => String::new(),
            };
            let warning = Span::styled(format!(" ! {first}"), theme::WARNING);
            lines.push(wrap::spread(&[warning], &[Span::styled(more, theme::TITLE)], width));
        }
        let last = match (&self.remark, self.roster.tip()) {
            (Some(remark), _) => remark.lines(" ", width),
            (None, Some(tip)) => {
                wrap::hang(Span::raw(" "), &[Span::styled(text::clean(tip), theme::QUIET)], width)
            }
            (None, None) => Vec::new(),
        };
        lines.extend(last.into_iter().take(4));
        lines
    }
}
