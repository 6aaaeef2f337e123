//! The panel beside the conversation: who has used how many tokens, the vote, and the ledger.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::call::Usage;
use crate::party::{GAIA, Party, Point, PointKind, Tally};
use crate::text;
use crate::tui::theme::{self, Cast};
use crate::tui::widgets::{bar, paint, panel, rows, wrap};

/// More than any panel can show.
const POINTS_KEPT: usize = 40;
const STANDINGS_SHOWN: usize = 3;

#[derive(Default)]
pub struct Side {
    pub total: Usage,
    /// How many points the ledger holds.
    count: usize,
    spent: Vec<(String, Usage)>,
    tally: Option<Tally>,
    /// The newest first, each with how it has ended.
    points: Vec<(Point, Option<&'static str>)>,
}

impl Side {
    pub fn of(party: &Party) -> Self {
        let used = |label: &str| {
            let found = party.spent().iter().find(|(speaker, _)| speaker == label);
            (label.to_owned(), found.map(|(_, usage)| *usage).unwrap_or_default())
        };
        let labels = party.guests().map(|guest| guest.label.as_str()).chain([GAIA]);
        let points = party.ledger().points();
        Self {
            total: party.total_spent(),
            count: points.len(),
            spent: labels.map(used).collect(),
            tally: party.tally(),
            points: (points.iter().rev().take(POINTS_KEPT))
                .map(|point| {
                    (point.clone(), party.ledger().ended(point).map(|ending| ending.name()))
                })
                .collect(),
        }
    }

    pub fn draw(&self, cast: &Cast, speaker: Option<&str>, area: Rect, buffer: &mut Buffer) {
        let width: usize = area.width.saturating_sub(4).into();
        let seats = self.spent.len().min(usize::from(area.height / 3));
        let vote = self.vote(cast, width, area.height);
        let [room, votes, ledger] = Layout::vertical([
            Constraint::Length(rows(seats + 2)),
            Constraint::Length(if vote.is_empty() { 0 } else { rows(vote.len() + 2) }),
            Constraint::Fill(1),
        ])
        .areas(area);

        let at = self
            .spent
            .iter()
            .position(|(label, _)| Some(label.as_str()) == speaker)
            .unwrap_or_default();
        let first = at.saturating_sub(seats / 2).min(self.spent.len() - seats);
        let most = self.spent.iter().map(|(_, usage)| usage.total()).max().unwrap_or_default();
        let meters: Vec<_> = (self.spent[first..].iter().take(seats))
            .map(|(label, usage)| {
                let look = cast.look(label);
                let badge = if Some(label.as_str()) == speaker {
                    look.badge().patch_style(Style::new().reversed())
                } else {
                    look.badge()
                };
                let [used, unused] = bar(usage.total(), most, width / 5, look.style);
                let figure = Span::styled(format!("{:>7}", tokens(usage)), theme::QUIET);
                wrap::spread(&[badge], &[used, unused, figure], width)
            })
            .collect();
        let title = match self.spent.len() {
            all if all > seats => format!("Tokens · {seats} of {all} speakers"),
            _ => "Tokens".to_owned(),
        };
        paint(&meters, panel(&title, false, room, buffer), buffer);
        paint(&vote, panel("Vote", false, votes, buffer), buffer);
        let inner =
            panel(&format!("Ledger · {}", text::count(self.count, "point")), false, ledger, buffer);
        paint(&self.ledger(cast, width, inner.height.into()), inner, buffer);
    }

    fn vote(&self, cast: &Cast, width: usize, height: u16) -> Vec<Line<'static>> {
        let standings = self.tally.iter().flat_map(|tally| &tally.standings);
        standings
            .take(STANDINGS_SHOWN.min(usize::from(height / 12)))
            .flat_map(|standing| {
                let style = cast.look(&standing.idea.speaker).style;
                let [won, lost] = bar(standing.percent.into(), 100, width.saturating_sub(5), style);
                [
                    wrap::clip(&[Span::raw(text::one_line(&standing.idea.text))], width),
                    Line::from(vec![won, lost, Span::raw(format!("{:>4}%", standing.percent))]),
                ]
            })
            .collect()
    }

    /// The newest points that fit, the oldest of them first.
    fn ledger(&self, cast: &Cast, width: usize, height: usize) -> Vec<Line<'static>> {
        if self.points.is_empty() {
            let words = "Ideas, objections and decisions appear here after each round.";
            return wrap::styled(words, theme::QUIET, width);
        }
        let mut lines = Vec::new();
        for (point, ending) in &self.points {
            let (mark, style) = mark(point.kind);
            let kind = Span::styled(
                format!("{mark} {}", ending.unwrap_or(point.kind.name())),
                style.bold(),
            );
            let speaker =
                Span::styled(format!("  {}", point.speaker), cast.look(&point.speaker).style);
            let mut entry = vec![wrap::clip(&[kind, speaker], width)];
            let words = [Span::raw(text::one_line(&point.text))];
            entry.extend(wrap::hang(Span::raw("  "), &words, width));
            // In a low panel, more points matter more than whole ones.
            let most = if height < 16 { 3 } else { 6 };
            if entry.len() > most {
                let cut = format!("{}…", entry[most - 1].to_string().trim_end());
                entry.truncate(most - 1);
                entry.push(wrap::clip(&[Span::raw(cut)], width));
            }
            if !lines.is_empty() && lines.len() + entry.len() > height {
                break;
            }
            lines.splice(..0, entry);
        }
        lines
    }
}

fn mark(kind: PointKind) -> (&'static str, Style) {
    match kind {
        PointKind::Idea => ("+", theme::CODE),
        PointKind::Claim => ("~", theme::QUIET),
        PointKind::Fact => ("=", theme::PLAIN),
        PointKind::Objection | PointKind::Risk => ("!", theme::BAD),
        PointKind::Question => ("?", theme::WARNING),
        PointKind::Decision => ("✓", theme::GOOD),
    }
}

/// `~1.2k`, where the mark says that some were counted from characters.
pub fn tokens(usage: &Usage) -> String {
    let about = if usage.estimated { "~" } else { "" };
    format!("{about}{}", figure(usage.total()))
}

pub fn figure(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        1_000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
    .replace(".0", "")
}
