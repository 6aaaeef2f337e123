//! Turning a task into a call that fits its back end. The wording is in `assets/prompts/`.
//!
//! Whatever came from a user or a model is quoted there, and every part has a bound, so that a
//! prompt does not grow with the party.

mod fit;
mod guest;
mod moderator;
mod passages;
mod small;

use serde::Serialize;
use serde_json::json;

use super::{Party, Point, Task};
use crate::call::{Access, Call, Capabilities};
use crate::error::{Error, Result};
use crate::templates;
use fit::Fit;

#[derive(Debug, Clone)]
pub struct Prompt {
    pub call: Call,
    /// What did not fit the back end's window, in words for the facilitator.
    pub left_out: Vec<String>,
}

/// Words in a prompt, and whose they are.
#[derive(Debug, Serialize)]
struct Quote {
    number: usize,
    speaker: String,
    text: String,
}

impl Party {
    pub fn prompt(&self, task: &Task, capabilities: Capabilities) -> Result<Prompt> {
        let mut fit = Fit::new(capabilities);
        let speaks = matches!(task, Task::Turn { .. } | Task::Answer { .. });
        let mut call = Call {
            speaker: task.speaker().to_owned(),
            task: name(task).to_owned(),
            round: self.round(),
            system: self.system(task.speaker(), capabilities, &mut fit)?,
            precise: !speaks,
            teammate: speaks && self.plan.teammates,
            access: if speaks && self.plan.read_project {
                Access::ReadOnly
            } else {
                Access::Discussion
            },
            ..Call::default()
        };
        match task {
            Task::Turn { .. } | Task::Answer { .. } if capabilities.small => {
                self.small_turn(task, capabilities, &mut call, &mut fit)?
            }
            Task::Turn { .. } | Task::Answer { .. } => {
                self.turn_prompt(task, &mut call, &mut fit)?
            }
            Task::Question { index, .. } => self.question_prompt(*index, &mut call, &mut fit)?,
            Task::Vote { speaker } => {
                self.vote_prompt(speaker, capabilities, &mut call, &mut fit)?
            }
            Task::Summary { round } => self.summary_prompt(*round, &mut call, &mut fit)?,
            Task::Closing => self.closing_prompt(&mut call, &mut fit)?,
            Task::Draft { workflow, idea } => {
                self.draft_prompt(*workflow, idea, &mut call, &mut fit)?
            }
            part => self.part_prompt(part, &mut call, &mut fit)?,
        }
        Ok(Prompt { call, left_out: fit.left_out })
    }

    fn system(&self, speaker: &str, capabilities: Capabilities, fit: &mut Fit) -> Result<String> {
        let folder = if capabilities.small { "prompts/small" } else { "prompts" };
        let language = self.plan.language.as_deref().map(crate::text::one_line);
        match self.seat(speaker) {
            Some(seat) => templates::render(
                &format!("{folder}/persona.md"),
                guest::persona(seat, language, capabilities, fit),
            ),
            None => {
                templates::render(&format!("{folder}/gaia.md"), json!({ "language": language }))
            }
        }
    }
}

/// `GAIA_PARTY_TASK`.
fn name(task: &Task) -> &'static str {
    match task {
        Task::Turn { .. } | Task::Answer { .. } | Task::Question { .. } => "turn",
        Task::Summary { .. } | Task::Gist { .. } => "summary",
        Task::Vote { .. } => "vote",
        Task::Closing | Task::Takeaway | Task::Action { .. } => "closing",
        Task::Draft { .. } | Task::Section { .. } => "draft",
    }
}

fn listed(points: &[&Point], line: impl Fn(&Point) -> String) -> String {
    points.iter().map(|point| line(point)).collect::<Vec<_>>().join("\n")
}

/// Only a journal that was edited by hand can ask for what the party does not have.
fn missing() -> Error {
    Error::new("The journal asks for a call that this party cannot make")
}
