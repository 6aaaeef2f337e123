//! What a finished call means: the one event that records it.

use super::{Draft, Event, GAIA, Party, Task, Workflow, cleanup, moderator};
use crate::call::{Failure, FailureKind, Reply};
use crate::roster::Guest;
use crate::text;
use crate::transcript::MODERATOR_SUMMARY;

/// How far back a copy is looked for.
const RECENT_TURNS: usize = 9;

#[derive(Debug, Clone)]
pub struct Finished {
    pub task: Task,
    pub outcome: Result<Reply, Failure>,
    /// Whether the speaker has a back end of their own, whose troubles need not stop the rest.
    pub own_backend: bool,
}

/// A reply that has been asked for once more.
#[derive(Debug, Clone)]
pub(super) struct SetAside {
    pub task: Task,
    pub reason: String,
    /// The reply, if it is still better than none.
    pub usable: Option<Reply>,
}

impl Party {
    pub fn conclude(&self, Finished { task, outcome, own_backend }: Finished) -> Event {
        let read = |reply: Reply| {
            let usage = reply.usage;
            self.read(&task, reply).map_err(|failure| Failure { usage, ..failure })
        };
        let first = self.set_aside_for(&task).and_then(|earlier| earlier.usable.as_ref());
        let concluded = outcome.and_then(read).or_else(|failure| match first {
            // Asking again must not cost a reply that was merely too long.
            Some(first) if failure.kind != FailureKind::Cancelled => {
                read(Reply { usage: failure.usage, ..first.clone() })
            }
            _ => Err(failure),
        });
        concluded.unwrap_or_else(|failure| Event::Failed {
            halts: failure.kind == FailureKind::Setup && !own_backend,
            task,
            failure,
        })
    }

    pub(super) fn set_aside_for(&self, task: &Task) -> Option<&SetAside> {
        self.set_aside.as_ref().filter(|earlier| earlier.task == *task)
    }

    /// What can be shown of a reply that is still coming in.
    pub fn visible(&self, task: &Task, streamed: &str) -> String {
        let said = self.unwrapped(task, streamed);
        match task {
            Task::Turn { speaker } | Task::Answer { speaker, .. } => {
                cleanup::own_part(said, &self.others(speaker)).0.to_owned()
            }
            Task::Summary { .. } | Task::Closing => moderator::visible(said),
            // A ballot is secret.
            Task::Vote { .. } | Task::Score { .. } => String::new(),
            _ => said.to_owned(),
        }
    }

    fn unwrapped<'a>(&self, task: &Task, reply: &'a str) -> &'a str {
        match self.guest(task.speaker()) {
            Some(guest) => text::reply::unwrapped(reply, &[&guest.label, &guest.name]),
            None => text::reply::unwrapped(reply, &[GAIA, MODERATOR_SUMMARY]),
        }
    }

    fn read(&self, task: &Task, reply: Reply) -> Result<Event, Failure> {
        let said = self.unwrapped(task, &reply.text).to_owned();
        if said.is_empty() {
            return Err(Failure::new(
                FailureKind::Empty,
                "The reply held only the model's own notes",
            ));
        }
        match task {
            Task::Turn { .. } | Task::Answer { .. } => {
                self.speech(task, cleanup::unquoted(&said), reply)
            }
            Task::Question { .. } => Ok(self.turn_event(task, &said, None, false, reply)),
            Task::Vote { speaker } => match self.ranking(speaker, &said) {
                ranking if ranking.is_empty() => {
                    Err(Failure::new(FailureKind::Rejected, "The reply held no ranking"))
                }
                ranking => Ok(Event::Ballot { speaker: speaker.clone(), ranking, reply }),
            },
            Task::Score { cell, .. } => self.read_scores(task, *cell, &said, reply),
            Task::Phase { index } => self.read_answer(*index, &said, reply),
            _ => self.moderator().read(self, task, &said, reply),
        }
    }

    fn speech(&self, task: &Task, said: &str, reply: Reply) -> Result<Event, Failure> {
        let (speaker, others) = (task.speaker(), self.others(task.speaker()));
        let (own, played) = cleanup::own_part(said, &others);
        let is_second = self.set_aside_for(task).is_some();
        let set_aside = |reason: String, is_usable: bool, reply: Reply| {
            Ok(Event::SetAside { task: task.clone(), reason, reply, is_usable })
        };

        let role = if own.is_empty() {
            played.clone()
        } else {
            self.guest(speaker).and_then(|guest| cleanup::role_taken(own, guest, &others))
        };
        let fault = role
            .map(|other| format!("spoke as {other}"))
            .or_else(|| cleanup::is_echo(own).then(|| "repeated its instructions".to_owned()));
        match fault {
            Some(fault) if is_second => {
                return Err(Failure::new(
                    FailureKind::Rejected,
                    format!("The reply {fault}, although it was asked for twice"),
                ));
            }
            Some(fault) => return set_aside(fault, false, reply),
            None => {}
        }
        if let Some(original) = cleanup::original(own, self.counted().rev().take(RECENT_TURNS)) {
            let reason =
                format!("repeats what {} said in round {}", original.speaker, original.round);
            if !is_second && !self.seat(speaker).is_some_and(|seat| seat.copies) {
                return set_aside(reason, false, reply);
            }
            let note =
                format!("{speaker}'s reply {reason}, and is not counted as a view of its own");
            return Ok(self.turn_event(task, own, Some(note), true, reply));
        }
        if !is_second && cleanup::is_far_too_long(own) {
            return set_aside("was far too long".to_owned(), true, reply);
        }
        let note =
            played.map(|other| format!("Words that {speaker} wrote for {other} are left out"));
        Ok(self.turn_event(task, own, note, false, reply))
    }

    fn others(&self, speaker: &str) -> Vec<&Guest> {
        self.guests().filter(|guest| guest.label != speaker).collect()
    }

    pub(super) fn turn_event(
        &self,
        task: &Task,
        text: &str,
        note: Option<String>,
        copy: bool,
        reply: Reply,
    ) -> Event {
        let (round, number, speaker) =
            (self.round(), self.turns.len() + 1, task.speaker().to_owned());
        Event::Turn {
            round,
            number,
            speaker,
            task: task.clone(),
            text: text.to_owned(),
            note,
            copy,
            reply,
        }
    }
}

pub(super) fn drafted(workflow: Workflow, idea: &str, body: String, reply: Option<Reply>) -> Event {
    let text = if body.starts_with("# ") {
        format!("{body}\n")
    } else {
        format!("# {} — {}\n\n{body}\n", workflow.title(), text::one_line(idea))
    };
    Event::Drafted { draft: Draft { workflow, idea: idea.to_owned(), text }, reply }
}
