//! Turning a task into a call that fits its back end. The wording is in `assets/prompts/`.
//!
//! Every prompt of a discussion starts alike: the rules, the topic, the scene, the documents and the
//! history. Who speaks and what they are asked come last, so a back end can reuse all the rest.
//! Whatever came from a user or a model is quoted, and every part has a bound.

mod ballot;
mod fit;
mod guest;
mod history;
mod passages;

use serde_json::{Value, json};

use super::{Party, Task};
use crate::call::{Access, Call, Capabilities};
use crate::error::{Error, Result};
use crate::text;

pub use fit::{Fit, within};
pub use passages::excerpts;

/// The most guests who are named in a prompt.
const GUESTS_NAMED: usize = 60;

#[derive(Debug, Clone)]
pub struct Prompt {
    pub call: Call,
    /// What did not fit the back end's window, in words for the facilitator.
    pub left_out: Vec<String>,
}

/// How much of the discussion a speaker is given. The facilitator's words are always there.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Hearing {
    #[default]
    Everything,
    /// All but the rounds of a blind phase that is still under way.
    Guest,
    Nothing,
}

/// What differs between the shared starts of two prompts.
#[derive(Default)]
pub struct Frame {
    pub topic: String,
    pub hearing: Hearing,
    /// The words by which further passages of a long document are chosen for this one call.
    pub about: String,
}

impl Party {
    pub fn prompt(&self, task: &Task, capabilities: Capabilities) -> Result<Prompt> {
        let mut fit = Fit::new(capabilities, &self.plan);
        let speaks = matches!(task, Task::Turn { .. } | Task::Answer { .. });
        let mut call = Call {
            speaker: task.speaker().to_owned(),
            task: self.name_of(task).to_owned(),
            round: self.round(),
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
            Task::Turn { .. } | Task::Answer { .. } => {
                self.turn_prompt(task, &mut call, &mut fit)?
            }
            Task::Question { index, .. } => self.question_prompt(*index, &mut call, &mut fit)?,
            Task::Vote { speaker } => self.vote_prompt(speaker, &mut call, &mut fit)?,
            Task::Score { speaker, cell } => {
                self.score_prompt(speaker, *cell, &mut call, &mut fit)?
            }
            _ => self.moderator().write_prompt(self, task, &mut call, &mut fit)?,
        }
        Ok(Prompt { call, left_out: fit.left_out })
    }

    /// Writes the shared start, and after it the template `name` with these values.
    pub(super) fn framed(
        &self,
        frame: &Frame,
        name: &str,
        mut values: Value,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        call.system = fit.render("rules", json!({ "language": self.language() }))?;
        let history = self.history(frame.hearing, fit);
        let guests = self
            .participants()
            .take(GUESTS_NAMED)
            .map(|guest| [guest.label.as_str(), &guest.title].join(", "));
        let guests = within(
            &guests
                .map(|line| line.trim_end_matches(", ").to_owned())
                .collect::<Vec<_>>()
                .join("\n"),
            fit.share(16),
        );
        let mut shared = json!({
            "topic": fit.clip("the topic", &frame.topic, 8),
            "scene": self.plan.scene.as_deref().map(|scene| fit.clip("the scene", scene, 12)),
            "guests": guests,
            "documents": [],
            "memories": self.memories(fit),
            "history": history.entries,
        });
        (values["objections"], values["passages"]) = (json!(history.objections), json!([]));
        values["documents"] = json!(!self.plan.documents.is_empty());
        values["remembers"] = json!(!self.plan.memories.is_empty());
        values["table"] = json!(
            self.on_the_table()
                .into_iter()
                .map(|(heading, words)| (heading, within(&words, fit.share(16))))
                .collect::<Vec<_>>()
        );
        if !self.plan.documents.is_empty() {
            let used = call.system.len()
                + fit.render("shared", &shared)?.len()
                + fit.render(name, &values)?.len();
            let selection = passages::select(
                &self.plan.documents,
                &format!("{} {guests}", frame.topic),
                &frame.about,
                fit.for_documents(used),
            );
            fit.left_out.extend(selection.left_out);
            (shared["documents"], values["passages"]) =
                (json!(selection.shared), json!(selection.own));
        }
        let start = fit.render("shared", shared)?.trim_end().to_owned() + "\n";
        call.shared = start.len();
        call.prompt = format!("{start}\n{}", fit.render(name, values)?.trim());
        Ok(())
    }

    /// Each earlier party under its heading. The parts share the room, and what a short one does not
    /// need goes to the longer ones.
    fn memories(&self, fit: &mut Fit) -> Vec<(String, Vec<(&'static str, String)>)> {
        let mut memories: Vec<_> =
            self.plan.memories.iter().map(|memory| (memory.heading(), memory.parts())).collect();
        let parts = memories.iter_mut().flat_map(|(_, parts)| parts).map(|(_, lines)| lines);
        if fit::share_out(parts.collect(), fit.share(6)) {
            fit.left_out
                .push("Only a part of what is remembered fits the model's window".to_owned());
        }
        memories
    }

    /// `GAIA_PARTY_TASK`.
    fn name_of(&self, task: &Task) -> &'static str {
        match task {
            Task::Turn { .. } | Task::Answer { .. } | Task::Question { .. } => "turn",
            Task::Summary { .. } | Task::Gist { .. } => "summary",
            Task::Vote { .. } => "vote",
            Task::Score { .. } => "score",
            Task::Phase { index } => {
                self.workshop.phase(*index).map_or("answer", |phase| phase.method().name())
            }
            Task::Closing | Task::Takeaway | Task::Action { .. } => "closing",
            Task::Draft { .. } | Task::Section { .. } => "draft",
        }
    }

    pub(super) fn language(&self) -> Option<String> {
        self.plan.language.as_deref().map(text::one_line)
    }

    pub(super) fn is_in_english(&self) -> bool {
        self.plan.language.as_deref().is_none_or(|language| text::fold(language).starts_with("en"))
    }
}

/// Only a journal that was edited by hand can ask for what the party does not have.
pub fn missing() -> Error {
    Error::new("The journal asks for a call that this party cannot make")
}
