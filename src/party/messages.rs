//! What the party says in its own voice. The wording of the refusal and of the failure is fixed.

use super::{Party, Task};
use crate::call::{Failure, FailureKind};
use crate::text;

pub const PARALLEL_REFUSED: &str =
    "Parallel orchestration refused — /gaia-party is sequential-only.";

pub(super) const TOPIC_CHANGED: &str = "Topic changed to: ";

/// The message for a call that failed, with its cause and remedy on the lines below.
pub fn failed(task: &Task, failure: &Failure) -> String {
    let speaker = task.speaker();
    if failure.kind == FailureKind::Cancelled && task.is_speech() {
        return format!("The facilitator skipped {speaker}'s turn");
    }
    let headline = match task {
        Task::Turn { .. } | Task::Answer { .. } | Task::Question { .. } => {
            format!("Participant {speaker} failed this round — skipping")
        }
        Task::Summary { round } => format!("The summary of round {round} failed"),
        Task::Vote { .. } => format!("{speaker} cast no vote"),
        Task::Closing => "The closing failed".to_owned(),
        Task::Draft { .. } => "The draft failed".to_owned(),
        Task::Gist { .. } => "One turn is missing from the summary".to_owned(),
        Task::Takeaway => "The takeaways failed".to_owned(),
        Task::Action { owner } => format!("No action item was found for {owner}"),
        Task::Section { .. } => "One section is missing from the draft".to_owned(),
    };
    format!("{headline}\n{failure}")
}

/// Said once, at the start.
pub fn contexts(teammates: bool) -> &'static str {
    if teammates {
        "Each guest keeps one conversation for the whole party."
    } else {
        "Every turn has a fresh context: guests know only what Gaia passes on."
    }
}

pub fn thanks(party: &Party) -> String {
    let labels: Vec<_> = party.participants().map(|guest| guest.label.as_str()).collect();
    format!("Thank you, {}. The party is closed.", text::listed(&labels, "and"))
}
