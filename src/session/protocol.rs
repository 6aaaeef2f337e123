//! What a session tells its clients. Each update is whole, so a client needs nothing else to show it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::backend::Progress;
use crate::call::Capabilities;
use crate::party::{Command, Event, GAIA, Party, Task, Waiting, messages};
use crate::text;
use crate::transcript::{RECOMMENDATION, Section, UNASSIGNED};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Began {
        topic: String,
        guests: Vec<String>,
    },
    Round {
        title: String,
        question: String,
    },
    /// A call has begun, or begun again. Any provisional words are withdrawn.
    Calling {
        speaker: String,
    },
    /// All of a guest's reply so far. It is provisional until it is [`Self::Said`].
    Words {
        speaker: String,
        text: String,
    },
    Said {
        speaker: String,
        text: String,
    },
    /// A call has given nothing that is kept, and any provisional words are withdrawn.
    Failed(String),
    /// A line that the transcript keeps, such as a change of topic.
    Note(String),
    /// Something for the facilitator to read, which the transcript does not keep.
    Notice(String),
    Progress(Progress),
    Voted(Section),
    Closed(Vec<Section>),
    ActionsChanged(Section),
    Drafted(String),
    Saved(PathBuf),
    /// A line of `run --json`.
    Event(Value),
    /// Nothing more happens until a command is submitted.
    Waiting {
        reason: Waiting,
        choices: Vec<Choice>,
    },
}

/// What a facilitator can ask for without typing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Continue,
    /// Goes on with a back end that could not be used.
    TryAgain,
    Pause,
    Skip,
    Retry,
    Pass,
    Topic,
    Ask,
    FollowUp,
    Vote,
    WrapUp,
    Ledger,
    Tokens,
    Save,
    Memo,
    Items,
    Workflow,
    Backend,
    Leave,
    Finish,
}

/// A session as it stands.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub party: Arc<Party>,
    /// It grows with each event, so a client can tell whether the party has changed.
    pub revision: u64,
    /// What the least able of the prepared back ends can do. It is `None` until the party's is ready.
    pub capabilities: Option<Capabilities>,
    pub calling: Option<Task>,
    /// What may be shown of the reply so far.
    pub streamed: String,
    /// Commands that take effect when the call under way is over.
    pub queued: Vec<Command>,
}

/// The choices of a party that is at rest.
pub fn choices(party: &Party) -> Vec<Choice> {
    use Choice::*;
    let usual: &[Choice] = match party.waiting() {
        None | Some(Waiting::Questions) => return Vec::new(),
        Some(Waiting::Person(_)) => &[Pass],
        Some(_) if party.halted().is_some() => &[TryAgain, Backend, Leave],
        Some(_) if party.is_closed() => &[Save, Items, Memo, FollowUp, Workflow, Finish],
        Some(_) => &[Continue, Topic, Ask, Vote, WrapUp],
    };
    let applies = |choice: &Choice| *choice != Topic || !party.follows_agenda();
    usual
        .iter()
        .copied()
        .filter(applies)
        .chain((!party.failures().is_empty()).then_some(Retry))
        .collect()
}

/// What clients are told of an event that `party` has just applied.
pub fn updates(party: &Party, id: &str, event: &Event) -> Vec<Update> {
    let said = |speaker: &str, text: &str| Update::Said {
        speaker: speaker.to_owned(),
        text: text.to_owned(),
    };
    let shown = match event {
        Event::Started(plan) => {
            Some(Update::Began { topic: plan.topic.clone(), guests: labels(party) })
        }
        Event::RoundStarted { .. } => party.rounds().last().map(|round| Update::Round {
            title: party.title_of(round),
            question: round.plan.asked(),
        }),
        Event::QuestionsPut { title, .. } => {
            Some(Update::Round { title: title.clone(), question: String::new() })
        }
        Event::Turn { speaker, text, .. } => Some(said(speaker, text)),
        Event::Summary { text, .. } => Some(said(GAIA, text)),
        Event::Failed { task, failure, .. } => {
            Some(Update::Failed(messages::failed(task, failure)))
        }
        Event::VoteClosed => Some(Update::Voted(tally(party))),
        Event::PhaseAnswered { answer, .. } => Some(said(GAIA, &answer.text)),
        Event::PhaseEnded { phase } => party.result_of_scoring(*phase).map(Update::Voted),
        Event::Closed { .. } | Event::MemoEdited { .. } => Some(Update::Closed(closing(party))),
        Event::ActionsChanged { .. } => Some(Update::ActionsChanged(action_items(party))),
        Event::Drafted { draft, .. } => Some(Update::Drafted(draft.text.clone())),
        _ => None,
    };
    let mut updates: Vec<_> =
        documented(party, id, event).map(Update::Event).into_iter().chain(shown).collect();
    if matches!(event, Event::Started(_)) {
        updates.extend(party.review_of_memories().into_iter().map(Update::Note));
    }
    if !matches!(event, Event::Failed { .. }) {
        updates.extend(
            event.note().map(Update::Note).into_iter().chain(event.remark().map(Update::Notice)),
        );
    }
    updates
}

/// The memo as it is shown.
pub fn closing(party: &Party) -> Vec<Section> {
    let recommendation = Section { title: RECOMMENDATION.to_owned(), body: party.takeaways() };
    [recommendation].into_iter().chain(party.memo_sections()).chain([action_items(party)]).collect()
}

pub fn action_items(party: &Party) -> Section {
    let items = (1..).zip(party.actions()).map(|(number, item)| {
        format!("{number}. {}: {}", item.owner.as_deref().unwrap_or(UNASSIGNED), item.text)
    });
    let body = items.collect::<Vec<_>>().join("\n");
    Section {
        title: "Action items".to_owned(),
        body: if body.is_empty() { "None.".to_owned() } else { body },
    }
}

fn tally(party: &Party) -> Section {
    match party.tally() {
        Some(tally) => Section {
            title: format!("The vote, from {}", text::count(tally.voters, "ballot")),
            body: tally.bars().join("\n"),
        },
        None => Section { title: "Vote".to_owned(), body: "Nobody voted.".to_owned() },
    }
}

fn labels(party: &Party) -> Vec<String> {
    party.guests().map(|guest| guest.label.clone()).collect()
}

/// The event as `docs/parties.md` describes it, or `None` for one that is only there for a resume.
fn documented(party: &Party, id: &str, event: &Event) -> Option<Value> {
    let mut line = match event {
        Event::TakenUp(_)
        | Event::Rerouted(_)
        | Event::BodyRead { .. }
        | Event::Part { .. }
        | Event::QuestionsPut { .. }
        | Event::PhaseEnded { .. }
        | Event::Ended => return None,
        Event::Started(plan) => {
            json!({"event": "started", "id": id, "topic": plan.topic, "date": plan.date, "participants": labels(party), "remembered": plan.memories})
        }
        Event::Saved { path, .. } => json!({"event": "saved", "path": path}),
        _ => serde_json::to_value(event).ok()?,
    };
    match event {
        Event::Failed { task, failure, .. } => {
            (line["speaker"], line["round"], line["message"]) = (
                json!(task.speaker()),
                json!(party.round()),
                json!(messages::failed(task, failure)),
            );
        }
        Event::VoteClosed => {
            let standings = party.tally().into_iter().flat_map(|tally| tally.standings);
            line["tally"] =
                standings.map(|one| json!({ "percent": one.percent, "idea": one.idea })).collect();
        }
        _ => {}
    }
    Some(line)
}
