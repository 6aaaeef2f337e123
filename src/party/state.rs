//! What a party knows, and the views that its clients read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::conclude::SetAside;
use super::rotation::Seat;
use super::rounds::Seating;
use super::vote::{Tally, Vote};
use super::workshop::Workshop;
use super::{Action, Closing, Conditions, Ledger, Plan, RoundPlan, Task, Workflow};
use crate::call::{Failure, FailureKind, Usage};
use crate::party::{Cue, Question};
use crate::roster::Guest;

#[derive(Debug, Clone, Default)]
pub struct Party {
    pub(super) plan: Plan,
    pub(super) conditions: Conditions,
    pub(super) seats: Vec<Seat>,
    pub(super) topic: String,
    /// The last round before the present topic.
    pub(super) topic_after: u32,
    pub(super) rounds: Vec<Round>,
    /// Lines that belong at the head of the next round.
    pub(super) early: Vec<Line>,
    pub(super) follow_up: Vec<Line>,
    pub(super) turns: Vec<Turn>,
    pub(super) ledger: Ledger,
    /// Why the party's own back end cannot be used, until the party goes on.
    pub(super) halted: Option<Failure>,
    pub(super) vote: Option<Vote>,
    /// The results of the votes before the latest.
    pub(super) earlier_tallies: Vec<Tally>,
    pub(super) workshop: Workshop,
    pub(super) wrapping_up: bool,
    pub(super) closing: Option<Closing>,
    pub(super) draft: Option<Draft>,
    pub(super) spent: Vec<(String, Usage)>,
    /// The name of the back end that each speaker last spoke through.
    pub(super) backends: BTreeMap<String, String>,
    pub(super) saved: Option<(String, u64)>,
    pub(super) ended: bool,

    /// The party's own course.
    pub(super) course: VecDeque<Task>,
    /// What the facilitator asked for. It goes first, and goes on while the course is held.
    pub(super) asides: VecDeque<Task>,
    pub(super) hold: Option<Waiting>,
    /// The finished parts of the task in hand.
    pub(super) parts: Vec<(Task, Result<String, Failure>)>,
    /// Failures that can still be retried.
    pub(super) failures: Vec<(Task, Failure)>,
    pub(super) set_aside: Option<SetAside>,
    /// What the facilitator wants of a memo that is being written again.
    pub(super) memo_instruction: Option<String>,
    /// Whether the action items are the facilitator's now, so that a new memo leaves them alone.
    pub(super) has_edited_actions: bool,
    pub(super) checked_in: u32,
    /// Rounds up to this one are not held against an unattended party.
    pub(super) forgiven: u32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Round {
    pub number: u32,
    pub topic: String,
    pub plan: RoundPlan,
    /// Those of a story party's round.
    pub questions: Vec<Question>,
    pub lines: Vec<Line>,
    /// Whether it added nothing new.
    pub stale: bool,
    pub(super) agreed: bool,
    pub(super) next_question: Option<String>,
    pub(super) next_seats: Vec<Seating>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Line {
    /// A number for [`Party::turn`].
    Turn(usize),
    Said(String),
    Asked {
        speakers: Vec<String>,
        question: String,
    },
    Note(String),
    Failed {
        task: Task,
        message: String,
        failure: Failure,
    },
    Summary(String),
}

#[derive(Debug, Clone)]
pub struct Turn {
    /// From 1, through the whole party.
    pub number: usize,
    pub round: u32,
    pub speaker: String,
    pub text: String,
    pub task: Task,
    pub(super) status: Status,
    /// Each of the next few replies is compared with these, so they are worked out only once.
    trigrams: OnceLock<Vec<u64>>,
}

impl Turn {
    pub(super) fn new(number: usize, round: u32, task: Task, text: String, status: Status) -> Self {
        Self {
            number,
            round,
            speaker: task.speaker().to_owned(),
            text,
            task,
            status,
            trigrams: OnceLock::new(),
        }
    }

    pub(super) fn trigrams(&self) -> &[u64] {
        self.trigrams.get_or_init(|| super::words::trigrams(&self.text))
    }
}

/// Where a turn stands with the record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Fresh,
    /// A summary has covered it.
    Summed,
    /// It repeats an earlier turn, so nothing may rest on it.
    Copy,
    /// It was said one to one, or taken back.
    Apart,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub workflow: Workflow,
    pub idea: String,
    /// Markdown.
    pub text: String,
}

/// Why a party is at rest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Waiting {
    /// Gaia's words. The choices: continue, change topic, ask a guest, vote, wrap up.
    CheckIn(String),
    Paused,
    /// These guests have answered the facilitator.
    Answered(String),
    /// It is a real person's turn.
    Person(Cue),
    /// An unattended party could not go on, for this reason.
    Stopped(String),
    /// The closing is given, or has failed.
    Closed,
    /// A story party has answered all the questions put so far.
    Questions,
    Ended,
}

impl Party {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn topic(&self) -> &str {
        &self.topic
    }

    /// The latest round's number; 0 before the first.
    pub fn round(&self) -> u32 {
        self.rounds.last().map_or(0, |round| round.number)
    }

    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// Lines that will head the next round, such as a change of topic.
    pub fn early(&self) -> &[Line] {
        &self.early
    }

    /// One-to-one talk after the closing.
    pub fn follow_up(&self) -> &[Line] {
        &self.follow_up
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn turn(&self, number: usize) -> Option<&Turn> {
        self.turns.get(number.checked_sub(1)?)
    }

    /// Those in the room now, in invitation order.
    pub fn guests(&self) -> impl Iterator<Item = &Guest> {
        self.present().map(|seat| &seat.guest)
    }

    /// Everyone who has been in the room.
    pub fn participants(&self) -> impl Iterator<Item = &Guest> {
        self.seats.iter().map(|seat| &seat.guest)
    }

    pub fn guest(&self, label: &str) -> Option<&Guest> {
        self.seat(label).map(|seat| &seat.guest)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn closing(&self) -> Option<&Closing> {
        self.closing.as_ref()
    }

    pub fn actions(&self) -> &[Action] {
        self.closing.as_ref().map_or(&[], |closing| &closing.actions)
    }

    /// The latest draft.
    pub fn draft(&self) -> Option<&Draft> {
        self.draft.as_ref()
    }

    /// By speaker, Gaia included, in the order in which they first spent.
    pub fn spent(&self) -> &[(String, Usage)] {
        &self.spent
    }

    pub fn total_spent(&self) -> Usage {
        let mut total = Usage::default();
        for (_, usage) in &self.spent {
            total += *usage;
        }
        total
    }

    /// The name of the back end that this speaker last spoke through.
    pub fn backend_of(&self, speaker: &str) -> Option<&str> {
        self.backends.get(speaker).map(String::as_str)
    }

    /// Where the transcript was last saved, and the digest of what was written.
    pub fn saved(&self) -> Option<(&str, u64)> {
        self.saved.as_ref().map(|(path, digest)| (path.as_str(), *digest))
    }

    pub fn is_finished(&self) -> bool {
        self.ended || (self.closing.is_some() && self.saved.is_some())
    }

    /// Failures that [`Command::Retry`](super::Command::Retry) would try again.
    pub fn failures(&self) -> &[(Task, Failure)] {
        &self.failures
    }

    pub fn halted(&self) -> Option<&Failure> {
        self.halted.as_ref()
    }

    /// Whether this failure's message is among the latest lines.
    pub fn has_noted(&self, failed: &str) -> bool {
        let lines = self
            .rounds
            .iter()
            .rev()
            .take(2)
            .flat_map(|round| &round.lines)
            .chain(&self.early)
            .chain(&self.follow_up);
        lines
            .into_iter()
            .any(|line| matches!(line, Line::Failed { message, .. } if message == failed))
    }

    /// The guest with whom the facilitator is talking one to one, after the closing.
    pub fn followed_up(&self) -> Option<&str> {
        self.closing.as_ref()?;
        self.follow_up.iter().rev().find_map(|line| match line {
            Line::Asked { speakers, .. } => speakers.last().map(String::as_str),
            _ => None,
        })
    }

    pub(super) fn closing_failure(&self) -> Option<&Failure> {
        let mut failures = self.failures.iter();
        failures.find(|(task, _)| *task == Task::Closing).map(|(_, failure)| failure)
    }

    pub fn is_closed(&self) -> bool {
        self.closing.is_some() || self.closing_failure().is_some()
    }

    /// All that the facilitator has said in the room, in order.
    pub(super) fn remarks(&self) -> Vec<&str> {
        let lines = self.rounds.iter().flat_map(|round| &round.lines).chain(&self.early);
        let remarks = lines.filter_map(|line| match line {
            Line::Said(words) | Line::Asked { question: words, .. } => Some(words.as_str()),
            _ => None,
        });
        remarks.collect()
    }

    pub(super) fn present(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| seat.present)
    }

    pub(super) fn seat(&self, label: &str) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.guest.label == label)
    }

    /// The turns on which the record may rest.
    pub(super) fn counted(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        let turns = self.turns.iter();
        turns.filter(|turn| matches!(turn.status, Status::Fresh | Status::Summed))
    }

    pub(super) fn turns_in<'a>(
        &'a self,
        lines: &'a [Line],
    ) -> impl DoubleEndedIterator<Item = &'a Turn> {
        lines.iter().filter_map(|line| match line {
            Line::Turn(number) => self.turn(*number),
            _ => None,
        })
    }

    /// What the summary of `round` is to cover: its turns, and the last few that no summary has.
    pub(super) fn to_sum_up(&self, round: u32) -> Vec<&Turn> {
        const MOST: usize = 9;
        let recent = self.turns.iter().rev().filter(|turn| turn.round <= round).take(MOST);
        let mut turns: Vec<_> = recent
            .filter(|turn| match turn.status {
                Status::Fresh => true,
                Status::Copy => turn.round == round,
                Status::Summed | Status::Apart => false,
            })
            .collect();
        turns.reverse();
        turns
    }
}

impl Line {
    /// What the facilitator said to the room, if that is what this is.
    pub(super) fn said(&self) -> Option<&str> {
        match self {
            Self::Said(words) => Some(words),
            _ => None,
        }
    }
}

impl Round {
    pub fn summary(&self) -> Option<&str> {
        self.lines.iter().rev().find_map(|line| match line {
            Line::Summary(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub(super) fn has_turn(&self) -> bool {
        self.lines.iter().any(|line| matches!(line, Line::Turn(_)))
    }

    /// The last failure, where speakers failed and none spoke.
    pub(super) fn lost(&self) -> Option<&Failure> {
        if self.has_turn() {
            return None;
        }
        self.lines.iter().rev().find_map(|line| match line {
            Line::Failed { failure, .. } if failure.kind != FailureKind::Cancelled => Some(failure),
            _ => None,
        })
    }
}
