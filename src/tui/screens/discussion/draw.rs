//! How the discussion looks.

use std::time::Duration;

use indicatif::DecimalBytes;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::{Discussion, side};
use crate::backend::Progress;
use crate::party::{Cue, Waiting};
use crate::text;
use crate::tui::screen::View;
use crate::tui::theme;
use crate::tui::widgets::{bar, header, paint, panel, rows, wrap};

/// From this width on, the side panel is shown unasked.
const WIDE: u16 = 100;
/// Longer lines are hard to read.
const MEASURE: u16 = 110;
/// The beat of the spinner, while a call is under way.
pub const BEAT: Duration = Duration::from_millis(250);
const SPINNER: [&str; 4] = ["◐", "◓", "◑", "◒"];
const COMPLETIONS_SHOWN: usize = 8;
const NEXT_SHOWN: usize = 3;

impl View for Discussion {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.side_shown = self.side_wanted.unwrap_or(area.width >= WIDE);
        let area = header(&self.topic, &self.meter(area.width >= WIDE), area, buffer);
        let width = area.width.saturating_sub(4);
        let mut news = self.news(width.into());
        news.truncate((area.height / 2).into());
        news.extend(self.choices.lines(width.into(), self.input.is_empty()));
        let typing = self.input.height(width.saturating_sub(2), (area.height / 4).max(1));
        let [top, desk] = Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(rows(news.len()) + typing + 2),
        ])
        .areas(area);

        let side: u16 = if self.side_shown {
            (area.width * 3 / 10).max(30).max(area.width.saturating_sub(MEASURE).min(70))
        } else {
            0
        };
        let [page, side] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)])
            .spacing(u16::from(self.side_shown))
            .areas(top);
        self.page.view.draw(page, buffer);
        if self.side_shown {
            let speaker = self.calling.as_ref().map(|task| task.speaker());
            self.side.draw(&self.page.view.cast, speaker, side, buffer);
        }

        let inner = panel("", self.waiting.is_some(), desk, buffer);
        let edge = Rect { height: 1, ..desk }.inner(Margin::new(1, 0));
        // Not padded, so that the border shows after it.
        let status = wrap::clip(&self.status(), edge.width.into());
        let over = Rect { width: rows(wrap::width_of(&status.spans)), ..edge }.intersection(desk);
        Clear.render(over, buffer);
        status.render(over, buffer);
        let [above, line] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(typing)]).areas(inner);
        paint(&news, above, buffer);
        self.input.draw_prompted(line, buffer);
        self.draw_completions(top, buffer);
    }
}

impl Discussion {
    fn meter(&self, wide: bool) -> [Span<'static>; 2] {
        let mut about = format!(" · {}", side::tokens(&self.side.total));
        about.extend(self.limit.map(|limit| format!(" of {}", side::figure(limit))));
        about += " tokens";
        about.extend(self.side.total.cost.map(|cost| format!(" · ${cost:.2}")));
        about.extend(wide.then(|| format!(" · {}", text::shorten(&self.backend, 24))));
        [Span::styled(self.place.clone(), theme::TITLE), Span::styled(about, theme::QUIET)]
    }

    /// The title of the box: who is speaking and who is next, or why nobody is.
    fn status(&self) -> Vec<Span<'static>> {
        let cast = &self.page.view.cast;
        let spinner =
            SPINNER[(self.elapsed.as_millis() / BEAT.as_millis()) as usize % SPINNER.len()];
        let titled = |words: &str| vec![Span::styled(format!(" {words} "), theme::TITLE)];
        let mut spans = match (&self.calling, &self.waiting) {
            (Some(task), _) => {
                let look = cast.look(task.speaker());
                let seconds = match self.elapsed.as_secs() {
                    0..5 => String::new(),
                    seconds => format!("{seconds}s "),
                };
                vec![
                    Span::styled(format!(" {spinner} {}", look.label), look.style.bold()),
                    Span::raw(format!(" is {} ", task.activity())),
                    Span::styled(seconds, theme::QUIET),
                ]
            }
            _ if self.is_busy() => return titled(&format!("{spinner} Getting ready")),
            (_, Some(Waiting::Person(cue))) => {
                let look = cast.look(&cue.speaker);
                return vec![Span::styled(format!(" {}'s turn ", look.label), look.style.bold())];
            }
            _ if self.closed => return titled("✦ What next?"),
            (_, Some(Waiting::Paused)) => titled("‖ Paused"),
            (_, Some(Waiting::Answered(_))) => titled("✦ Back to you"),
            _ => titled("✦ Gaia checks in"),
        };
        let next: Vec<_> =
            self.upcoming.iter().skip(self.calling.iter().count()).take(NEXT_SHOWN).collect();
        if !self.pending.is_empty() {
            spans.push(Span::styled(
                format!("· then: {} ", self.pending.join(", ")),
                theme::WARNING,
            ));
        } else if !next.is_empty() && !self.closed {
            spans.push(Span::styled("· next", theme::QUIET));
            for (place, label) in next.into_iter().enumerate() {
                spans.push(Span::styled(if place == 0 { " " } else { ", " }, theme::QUIET));
                spans.push(Span::styled(text::one_line(label), cast.look(label).style));
            }
            spans.push(Span::raw(" "));
        }
        spans
    }

    /// What the box says above the choices.
    fn news(&self, width: usize) -> Vec<Line<'static>> {
        let mut lines = match &self.progress {
            Some(Progress::Download { name, done, total }) => {
                let what = Span::raw(format!("Downloading {}, once", text::one_line(name)));
                let size = Span::styled(
                    format!("{} of {}", DecimalBytes(*done), DecimalBytes(*total)),
                    theme::STRONG,
                );
                vec![
                    wrap::spread(&[what], &[size], width),
                    Line::from_iter(bar(*done, *total, width, theme::ACCENT)),
                ]
            }
            Some(Progress::Retrying { attempt, of, wait_seconds, cause }) => {
                let when = match wait_seconds.saturating_sub(self.elapsed.as_secs()) {
                    0 => "now".to_owned(),
                    seconds => format!("in {seconds}s"),
                };
                let words =
                    format!("Trying again {when} ({attempt} of {of}): {}", text::one_line(cause));
                wrap::styled(&text::shorten(&words, width * 2), theme::WARNING, width)
            }
            Some(Progress::Status(status)) => {
                vec![wrap::clip(&[Span::styled(text::one_line(status), theme::QUIET)], width)]
            }
            _ => Vec::new(),
        };
        lines.extend(self.remark.iter().flat_map(|remark| remark.lines("", width)));
        if let Some(
            Waiting::CheckIn(words)
            | Waiting::Stopped(words)
            | Waiting::Person(Cue { instruction: words, .. }),
        ) = &self.waiting
        {
            lines.extend(wrap::styled(words, theme::PLAIN, width));
        }
        lines
    }

    fn draw_completions(&mut self, over: Rect, buffer: &mut Buffer) {
        if self.completions.is_empty() {
            return;
        }
        let height = rows(self.completions.len().min(COMPLETIONS_SHOWN) + 2).min(over.height);
        let place = Rect { y: over.bottom() - height, height, ..over };
        Clear.render(place, buffer);
        let inner = panel("", true, place, buffer);
        let widths = self.completions.iter().map(|one| wrap::width(&one.label) + 2);
        let column = widths.max().unwrap_or_default().min(usize::from(inner.width) / 2);
        self.completion.draw(inner, buffer, (self.completions.len(), true), |index, _| {
            let one = &self.completions[index];
            Line::from(vec![
                Span::raw(wrap::pad(&one.label, column)),
                Span::styled(text::one_line(&one.about), theme::QUIET),
            ])
        });
    }
}
