//! The two ways in which Gaia works. One is chosen when a party is taken up, by what her model can do.

use super::{Party, Task};

pub(super) trait Moderator {
    /// The calls that make up one of Gaia's tasks, or `None` where it is a single call.
    fn parts(&self, party: &Party, task: &Task) -> Option<Vec<Task>>;
}

/// Gaia answers in a format, with one call for a task.
struct Structured;

/// Gaia is asked one short question a call, and the program puts her answers together.
struct Stepwise;

impl Party {
    pub(super) fn moderator(&self) -> &'static dyn Moderator {
        if self.conditions.small_moderator { &Stepwise } else { &Structured }
    }
}

impl Moderator for Structured {
    fn parts(&self, _: &Party, _: &Task) -> Option<Vec<Task>> {
        None
    }
}

impl Moderator for Stepwise {
    fn parts(&self, party: &Party, task: &Task) -> Option<Vec<Task>> {
        Some(match task {
            Task::Summary { round } => party
                .to_sum_up(*round)
                .iter()
                .map(|turn| Task::Gist { turn: turn.number })
                .collect(),
            Task::Closing => {
                let owners = party
                    .participants()
                    .filter(|guest| party.latest_proposal(&guest.label).is_some());
                let actions = owners.map(|guest| Task::Action { owner: guest.label.clone() });
                [Task::Takeaway].into_iter().chain(actions).collect()
            }
            Task::Draft { workflow, .. } => {
                (0..workflow.sections().len()).map(|index| Task::Section { index }).collect()
            }
            _ => return None,
        })
    }
}
