//! How the dashboard is drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{CHOICE_KEYS, Dashboard};
use crate::epic::supervisor::{Choice, Kind, Step, duration};
use crate::epic::{Entry, Epic, Status};
use crate::text::{self, count};
use crate::tui::screen::View;
use crate::tui::theme;
use crate::tui::widgets::{bar, header, paint, panel, rows, wrap};

/// Below this the board gives its room to the output.
const WIDTH_FOR_BOARD: u16 = 70;

impl View for Dashboard {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let title = format!("Epic run · {}", self.project);
        let body = header(&title, &[Span::styled(self.meter(), theme::QUIET)], area, buffer);
        let foot = self.foot(body.width.into());
        let [main, bottom] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(rows(foot.len()))])
                .areas(body);
        let side: u16 = if area.width < WIDTH_FOR_BOARD { 0 } else { (area.width / 3).min(44) };
        let [board, feed] =
            Layout::horizontal([Constraint::Length(side), Constraint::Fill(1)]).areas(main);
        self.draw_board(board, buffer);
        let inner = panel("Work", false, feed, buffer);
        self.feed.draw(inner, buffer);
        paint(&foot, bottom, buffer);
    }
}

impl Dashboard {
    fn meter(&self) -> String {
        let spent = self.supervisor.spent();
        let about = if spent.estimated { "~" } else { "" };
        let mut parts = vec![
            duration(self.now.saturating_sub(self.opened)),
            count(self.supervisor.tally(None).retries as usize, "retry"),
            format!("{about}{} tokens", indicatif::HumanCount(spent.total())),
        ];
        parts.extend(spent.cost.map(|cost| format!("${cost:.2}")));
        parts.join(" · ")
    }

    /// The active epic is open, and the others are a line each. The list keeps the active story in view.
    fn draw_board(&self, area: Rect, buffer: &mut Buffer) {
        let inner = panel("Board", false, area, buffer);
        let width: usize = inner.width.into();
        let current = self.supervisor.job().and_then(|job| job.story.as_deref());
        let (mut lines, mut focus): (Vec<Line>, usize) = Default::default();
        for epic in self.board.epics.iter().filter(|epic| self.epics.contains(&epic.id)) {
            let is_active = self.supervisor.active_epic() == Some(&epic.id);
            lines.push(epic_line(epic, is_active, width));
            for story in if is_active { &epic.stories[..] } else { &[] } {
                if current.is_none_or(|current| current == story.key) {
                    focus = lines.len();
                }
                lines.push(story_line(story, current == Some(&story.key), width));
            }
        }
        let height: usize = inner.height.into();
        let top = focus.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
        paint(&lines[top..], inner, buffer);
    }

    /// What is going on now, or the choices.
    fn foot(&self, width: usize) -> Vec<Line<'static>> {
        let line = |lead: String, style: Style, rest: String| {
            wrap::clip(
                &[
                    Span::styled(text::clean(&lead), style),
                    Span::styled(text::clean(&rest), theme::QUIET),
                ],
                width,
            )
        };
        match self.supervisor.next() {
            Step::Ask(question) => {
                let of_story = self.supervisor.job().is_some_and(|job| job.story.is_some());
                let hint =
                    if question.may_pass() { "  or mend it, leave, and run again" } else { "" };
                let choices = CHOICE_KEYS.iter().zip(Choice::ALL).map(|(key, choice)| {
                    line(
                        format!(" {key} {:<11}", choice.name()),
                        theme::TITLE,
                        choice.effect(&question, of_story).to_owned(),
                    )
                });
                [line(
                    format!("? What now for {}?", question.subject),
                    theme::WARNING,
                    hint.to_owned(),
                )]
                .into_iter()
                .chain(choices)
                .collect()
            }
            _ if self.leaving => vec![line(
                "? End the running task and leave?".to_owned(),
                theme::WARNING,
                " `epic run` goes on from here.".to_owned(),
            )],
            Step::Work { assignment, .. } => {
                let mut facts =
                    vec![String::new(), duration(self.now.saturating_sub(assignment.since))];
                let used = self.supervisor.job().map_or(0, |job| job.retries_used());
                if used > 0
                    && assignment.key.story.is_some()
                    && assignment.key.kind != Kind::Diagnose
                {
                    facts.push(format!("retry {used} of {}", self.supervisor.policy().max_retries));
                }
                facts.extend(
                    Some(text::one_line(&self.activity)).filter(|activity| !activity.is_empty()),
                );
                vec![line(format!("▸ {}", assignment.key), theme::TITLE, facts.join(" · "))]
            }
            Step::Wait { until } if until > self.now => {
                vec![line(
                    "· Waiting".to_owned(),
                    theme::WARNING,
                    format!(" {} to try again", duration(until - self.now)),
                )]
            }
            _ => vec![line("▸ Supervisor".to_owned(), theme::TITLE, " at work".to_owned())],
        }
    }
}

fn epic_line(epic: &Epic, is_active: bool, width: usize) -> Line<'static> {
    let (done, all) = (epic.done(), epic.stories.len());
    let name = Span::styled(
        format!("Epic {} ", text::one_line(&epic.id)),
        if is_active { theme::TITLE } else { theme::STRONG },
    );
    let mut right: Vec<_> = bar(done as u64, all as u64, width / 3, theme::GOOD).into();
    right.push(Span::raw(format!(" {:>5}", format!("{done}/{all}"))));
    wrap::spread(&[name], &right, width)
}

fn story_line(story: &Entry, is_current: bool, width: usize) -> Line<'static> {
    let (mark, style) = match story.status() {
        Status::Done => ('✓', theme::GOOD),
        Status::Blocked => ('✗', theme::BAD),
        _ if is_current => ('▸', theme::TITLE),
        Status::Other => ('-', theme::QUIET),
        _ => ('·', theme::PLAIN),
    };
    wrap::clip(&[Span::styled(format!("{mark} {}", text::one_line(&story.key)), style)], width)
}
