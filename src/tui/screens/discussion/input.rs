//! The discussion's keys, and the completion of commands and names.

use super::Discussion;
use crate::session::Choice;
use crate::session::steering::{self, Completion};
use crate::tui::keys::{Key, key, minor};
use crate::tui::screen::Screen;
use crate::tui::widgets::{Field, Scroll};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Chose(Choice),
    /// The words stay in the field until they have been accepted.
    Typed(String),
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Choose(Choice),
    Step { forward: bool },
    Send,
    BeginCommand,
    Pick(Scroll),
    Complete { send: bool },
    CloseCompletions,
    Scroll(Scroll),
    ToggleSide,
    BackToClosing,
}

impl Discussion {
    pub fn suggest(&mut self, completions: Vec<Completion>) {
        (self.completions, self.completion.at) = (completions, 0);
    }

    fn complete(&mut self, send: bool) -> Option<Outcome> {
        let Completion { line, label, .. } = self.completions.get(self.completion.at)?.clone();
        // A line that ends in a space wants more, unless the rest is optional: `/save [PATH]`.
        let whole = !line.ends_with(' ') || (line.starts_with('/') && label.ends_with(']'));
        self.input.set(&line);
        self.completions.clear();
        (send && whole).then_some(Outcome::Typed(line))
    }
}

impl Screen for Discussion {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        if !self.completions.is_empty() {
            return vec![
                key("Tab", "complete", Action::Complete { send: false }),
                key("Enter", "choose", Action::Complete { send: true }),
                key("↑ Shift-Tab", "move", Action::Pick(Scroll::Up)),
                key("↓", "move", Action::Pick(Scroll::Down)),
                key("Esc", "close", Action::CloseCompletions),
            ];
        }
        let mut keys = Vec::new();
        if !self.input.is_empty() {
            keys.push(key("Enter", "send", Action::Send));
        } else if let Some(choice) = self.choices.lit() {
            keys.extend([
                key("Enter", "choose", Action::Choose(choice)),
                key("← Shift-Tab", "move", Action::Step { forward: false }),
                key("→ Tab", "move", Action::Step { forward: true }),
            ]);
        }
        if self.closed && self.page.view.is_pointing() {
            keys.push(key("Esc", "back to the closing", Action::BackToClosing));
        }
        if !self.page.view.is_following() {
            keys.push(key("End", "latest", Action::Scroll(Scroll::End)));
        }
        if self.calling.is_some() {
            keys.push(key("Esc", "skip turn", Action::Choose(Choice::Skip)));
        }
        if self.waiting.is_none() && !self.closed {
            keys.push(key("Ctrl-P", "pause", Action::Choose(Choice::Pause)));
        } else if !self.closed {
            keys.push(minor("Ctrl-P", "continue", Action::Choose(Choice::Continue)));
        }
        if self.failed {
            keys.push(key("Ctrl-R", "retry", Action::Choose(Choice::Retry)));
        }
        if self.input.is_empty() {
            keys.push(key("/", "commands", Action::BeginCommand));
            keys.push(minor("Home", "back to the start", Action::Scroll(Scroll::Top)));
        }
        keys.push(key(
            "Ctrl-L",
            if self.side_shown { "hide ledger" } else { "ledger" },
            Action::ToggleSide,
        ));
        // In a text of several lines, the arrows are the cursor's.
        if !self.input.has_many_lines() {
            keys.extend(Scroll::line_keys().map(|key| key.map(Action::Scroll)));
        }
        keys.extend(Scroll::page_keys().map(|key| key.map(Action::Scroll)));
        keys.extend([
            key("Ctrl-O", "whole ledger", Action::Choose(Choice::Ledger)),
            key("Ctrl-T", "tokens", Action::Choose(Choice::Tokens)),
            key("Ctrl-S", "save", Action::Choose(Choice::Save)),
        ]);
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        self.remark = None;
        match action {
            Action::Choose(choice) => return Some(Outcome::Chose(choice)),
            Action::Send => return Some(Outcome::Typed(self.input.text())),
            Action::Complete { send } => return self.complete(send),
            Action::Step { forward } => self.choices.step(forward),
            Action::BeginCommand => self.input.set("/"),
            Action::Pick(scroll) => self.completion.go(scroll, self.completions.len()),
            Action::CloseCompletions => {
                self.completions.clear();
                if ["/", "@"].contains(&self.input.text().as_str()) {
                    self.input.set("");
                }
            }
            Action::Scroll(scroll) => self.page.view.scroll(scroll),
            Action::ToggleSide => self.side_wanted = Some(!self.side_shown),
            Action::BackToClosing => self.page.show_closing(),
        }
        None
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.input)
    }

    fn edited(&mut self) {
        self.remark = None;
    }

    fn commands(&self) -> Vec<(String, String)> {
        steering::HELP.iter().map(|help| (help.usage(), help.about.to_owned())).collect()
    }
}
