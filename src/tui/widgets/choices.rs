//! A row of choices with one lit, which leaves the page above it in view.

use ratatui::text::{Line, Span};

use super::wrap;
use crate::tui::theme;

pub struct Choices<T> {
    choices: Vec<(T, &'static str)>,
    at: usize,
}

impl<T: Copy + PartialEq> Choices<T> {
    pub fn new() -> Self {
        Self { choices: Vec::new(), at: 0 }
    }

    /// Other choices start again from the first.
    pub fn offer(&mut self, choices: Vec<(T, &'static str)>) {
        if choices != self.choices {
            *self = Self { choices, at: 0 };
        }
    }

    pub fn lit(&self) -> Option<T> {
        self.choices.get(self.at).map(|(value, _)| *value)
    }

    pub fn light(&mut self, wanted: T) {
        let mut values = self.choices.iter().map(|(value, _)| *value);
        self.at = values.position(|value| value == wanted).unwrap_or(self.at);
    }

    pub fn step(&mut self, forward: bool) {
        let count = self.choices.len().max(1);
        self.at = (self.at + if forward { 1 } else { count - 1 }) % count;
    }

    pub fn lines(&self, width: usize, focused: bool) -> Vec<Line<'static>> {
        let mut lines: Vec<Line> = Vec::new();
        for (index, (_, label)) in self.choices.iter().enumerate() {
            let chip: Span = match focused {
                true if index == self.at => Span::styled(format!("▸ {label} "), theme::CHOSEN),
                true => Span::styled(format!("  {label} "), theme::STRONG),
                false => Span::styled(format!("  {label} "), theme::QUIET),
            };
            match lines.last_mut() {
                Some(line) if wrap::width_of(&line.spans) + chip.width() <= width => {
                    line.push_span(chip);
                }
                _ => lines.push(chip.into()),
            }
        }
        lines
    }
}
