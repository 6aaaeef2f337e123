//! What the party says in its own voice. The wording of the refusal and of the failure is fixed.

use super::{Party, Task};
use crate::call::{Failure, FailureKind};
use crate::party::{rotation, words};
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
        Task::Score { cell: None, .. } => format!("{speaker} gave no scores"),
        Task::Score { .. } => format!("One of {speaker}'s scores is missing"),
        Task::Phase { .. } => "Gaia's part of this phase failed".to_owned(),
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
        "Every turn has a fresh context: each guest is given the discussion so far."
    }
}

pub fn thanks(party: &Party) -> String {
    let labels: Vec<_> = party.participants().map(|guest| guest.label.as_str()).collect();
    format!("Thank you, {}. The party is closed.", text::listed(&labels, "and"))
}

/// Says who will not be heard, where the rounds that were asked for are too few for the guests.
pub fn too_few_rounds(party: &Party) -> Option<String> {
    let (rounds, guests) = (party.plan().rounds?, party.plan().guests.len());
    let needed = rotation::rounds_for(guests);
    let unheard: Vec<_> = party
        .guests()
        .skip(rotation::heard_after(guests, rounds))
        .map(|guest| guest.label.as_str())
        .collect();
    (rounds < needed).then(|| {
        format!(
            "In {}, {} will not be heard. It takes --rounds {needed} for everyone to speak.",
            text::count(rounds as usize, "round"),
            text::listed(&unheard, "and")
        )
    })
}

/// A question as the facilitator typed it, with the names of those who were asked.
pub fn asked(speakers: &[String], question: &str) -> String {
    let is_named_in_it = question.split('@').skip(1).any(|after| {
        after.starts_with("all")
            || speakers
                .iter()
                .any(|label| words::names(after.split(' ').next().unwrap_or_default(), label))
    });
    if is_named_in_it {
        question.to_owned()
    } else {
        format!("@{} {question}", speakers.join(" @"))
    }
}
