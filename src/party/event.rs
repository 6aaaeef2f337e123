//! What happens in a party: the lines of its journal, and of `run --json`.
//!
//! An event holds what was made of a reply as well as the reply, so that a journal folds to the
//! same party however a later version reads replies.

use serde::{Deserialize, Serialize};

use super::agenda::Phase;
use super::ledger::Change;
use super::rounds::Seating;
use super::workshop::{Answer, Score};
use super::{
    Action, Closing, Conditions, Document, Draft, Plan, Point, RoundPlan, Routing, Task, messages,
};
use crate::call::{Failure, Reply};
use crate::party::Question;
use crate::roster::Guest;
use crate::text;
use crate::transcript::Section;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started(Box<Plan>),
    /// A session has its back end ready: at the start, and at each resume.
    TakenUp(Conditions),
    /// The facilitator has resumed the party on other back ends.
    Rerouted(Routing),
    RoundStarted {
        round: u32,
        #[serde(flatten)]
        plan: RoundPlan,
    },
    /// A round of a story party.
    QuestionsPut {
        round: u32,
        title: String,
        questions: Vec<Question>,
    },
    /// The body of a stakeholder's file, read as they first speak.
    BodyRead {
        speaker: String,
        body: String,
    },
    Turn {
        round: u32,
        /// From 1, through the whole party.
        number: usize,
        speaker: String,
        /// What the room hears. `reply` has all of it.
        text: String,
        /// What is amiss with it, where something is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        copy: bool,
        task: Task,
        reply: Reply,
    },
    /// A reply that was not the speaker's own, or was far too long. They are asked once more.
    SetAside {
        task: Task,
        reason: String,
        reply: Reply,
        /// Whether it is kept after all if the second asking fails.
        #[serde(default)]
        is_usable: bool,
    },
    Failed {
        task: Task,
        failure: Failure,
        /// Whether nothing can succeed until the user acts.
        #[serde(default)]
        halts: bool,
    },
    /// A person has nothing to say, or casts no vote.
    Passed {
        task: Task,
    },
    /// A piece of a summary, a closing or a draft.
    Part {
        task: Task,
        text: String,
        reply: Reply,
    },
    Summary {
        round: u32,
        text: String,
        /// New to the ledger. `None` where the moderator gave no list.
        points: Option<Vec<Point>>,
        /// All that a version 1 journal has in place of `changes`: the objections that were given up.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        settled: Vec<usize>,
        #[serde(default)]
        changes: Vec<Change>,
        /// Whom Gaia wants to seat in the next round.
        #[serde(default)]
        seats: Vec<Seating>,
        /// Gaia's question for the next round.
        #[serde(default)]
        question: Option<String>,
        /// Whether the round added nothing new.
        #[serde(default)]
        stale: bool,
        /// Whether the speakers converged too easily.
        #[serde(default)]
        agreed: bool,
        /// `None` where the summary was made of parts.
        reply: Option<Reply>,
    },
    CheckIn {
        round: u32,
        message: String,
    },
    /// An unattended party cannot go on.
    Stopped {
        message: String,
    },
    Said {
        text: String,
    },
    Asked {
        speaker: String,
        /// Those who answer after `speaker`, in order.
        #[serde(default)]
        others: Vec<String>,
        question: String,
    },
    Paused,
    Continued,
    Retried {
        tasks: Vec<Task>,
    },
    /// The last turn is taken back, to be spoken again.
    TakenBack {
        turn: usize,
    },
    TopicChanged {
        topic: String,
    },
    Joined {
        guest: Box<Guest>,
    },
    Dismissed {
        label: String,
    },
    Attached {
        document: Document,
    },
    VoteOpened {
        /// Numbers in the ledger. With fewer than two, nobody votes.
        ideas: Vec<usize>,
        /// The facilitator's own options, which are new to the ledger.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        options: Vec<Point>,
        /// The workshop's phase that this vote is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        phase: Option<usize>,
    },
    Ballot {
        speaker: String,
        /// Numbers in the ledger, the best first.
        ranking: Vec<usize>,
        reply: Reply,
    },
    VoteClosed,
    PhaseStarted {
        /// From 0. A technique's phases follow those of the agenda.
        phase: usize,
        title: String,
        /// It stands in the record for a phase that has no rounds.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    PhaseAnswered {
        phase: usize,
        #[serde(flatten)]
        answer: Answer,
        reply: Reply,
    },
    PhaseEnded {
        phase: usize,
    },
    TechniqueStarted {
        name: String,
        phases: Vec<Phase>,
    },
    /// These turns need no summary. The points are the items of those that are lists.
    Listed {
        turns: Vec<usize>,
        points: Vec<Point>,
        changes: Vec<Change>,
        stale: bool,
    },
    Scored {
        task: Task,
        scores: Vec<Score>,
        reply: Reply,
    },
    WrappingUp {
        /// Whether the limit on tokens is the reason.
        #[serde(default)]
        out_of_tokens: bool,
    },
    Closed {
        #[serde(flatten)]
        closing: Closing,
        /// From turns that no summary had covered.
        #[serde(default)]
        points: Vec<Point>,
        #[serde(default)]
        changes: Vec<Change>,
        reply: Option<Reply>,
    },
    ActionsChanged {
        actions: Vec<Action>,
    },
    MemoEdited {
        takeaways: String,
        sections: Vec<Section>,
    },
    /// The facilitator wants the memo written again.
    MemoAsked {
        instruction: String,
    },
    DraftAsked {
        task: Task,
    },
    Drafted {
        #[serde(flatten)]
        draft: Draft,
        reply: Option<Reply>,
    },
    Saved {
        path: String,
        /// Tells whether the file has since been edited by hand.
        digest: u64,
    },
    Ended,
}

impl Event {
    /// The `>` line that this event leaves in the transcript.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Turn { note, .. } | Self::PhaseStarted { note, .. } => note.clone(),
            Self::Failed { task, failure, .. } => (task.is_speech()
                || matches!(task, Task::Summary { .. } | Task::Phase { .. }))
            .then(|| messages::failed(task, failure)),
            Self::Passed { task } => Some(match task {
                Task::Vote { speaker } => format!("{speaker} cast no vote"),
                Task::Score { speaker, .. } => {
                    format!("{speaker} passed on the rest of their scores")
                }
                _ => format!("{} passed", task.speaker()),
            }),
            Self::TopicChanged { topic } => {
                Some(format!("{}{}", messages::TOPIC_CHANGED, text::one_line(topic)))
            }
            Self::Joined { guest } => Some(format!("{} joins the party", guest.label)),
            Self::Dismissed { label } => Some(format!("{label} leaves the party")),
            Self::Attached { document } => Some(format!("Attached: {}", document.name)),
            Self::WrappingUp { out_of_tokens: true } => {
                Some("The limit on tokens is reached, so the party wraps up".to_owned())
            }
            _ => None,
        }
    }

    /// What the facilitator should know of this event, beyond what the transcript keeps.
    pub fn remark(&self) -> Option<String> {
        match self {
            Self::SetAside { task, reason, .. } => {
                Some(format!("{}'s reply {reason}, so Gaia asks once more", task.speaker()))
            }
            Self::Summary { round, points: None, .. } => Some(format!(
                "The summary listed no points, so the ledger has nothing from round {round}"
            )),
            Self::VoteOpened { ideas, .. } if ideas.len() < 2 => {
                Some("No vote: the ledger holds fewer than two ideas".to_owned())
            }
            Self::Closed { closing, .. } if closing.actions.is_empty() => {
                Some("No action items: the closing listed none".to_owned())
            }
            _ => None,
        }
    }
}
