//! The two ways in which Gaia works. One is chosen when a party is taken up, by what her model can do.

pub mod extractive;
mod json;
mod lines;
mod stepwise;
mod structured;

use super::ledger::{ChangeKind, POINT_LENGTH};
use super::prompts::Fit;
use super::rounds::Seating;
use super::{Event, Party, Point, PointKind, Task, Turn};
use crate::call::{Call, Failure, Reply};
use crate::error::Result;
use crate::text;

pub use lines::{numbers_in, unmarked};
pub use structured::visible;

pub(super) trait Moderator {
    /// The next call for one of Gaia's tasks, or the event that ends it once no call is left.
    fn next_step(&self, party: &Party, task: &Task) -> super::Step;

    fn write_prompt(
        &self,
        party: &Party,
        task: &Task,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()>;

    /// `said` is the reply without the model's thoughts and preamble.
    fn read(&self, party: &Party, task: &Task, said: &str, reply: Reply) -> Result<Event, Failure>;
}

impl Party {
    pub(super) fn moderator(&self) -> &'static dyn Moderator {
        if self.conditions.small_moderator { &stepwise::Stepwise } else { &structured::Structured }
    }
}

/// What Gaia has reported of a round or of the whole party, before any of it is checked.
#[derive(Debug, Default)]
pub struct Report {
    pub prose: String,
    /// It is `None` where she gave no list at all.
    pub points: Option<Vec<Point>>,
    pub changes: Vec<ClaimedChange>,
    pub seats: Vec<Seating>,
    pub question: Option<String>,
    /// Each has the ledger's numbers of the objections that it covers, and its words.
    pub dissent: Vec<(Vec<usize>, String)>,
    pub checks: Vec<String>,
    pub actions: Vec<ClaimedAction>,
}

#[derive(Debug)]
pub struct ClaimedChange {
    pub change: ChangeKind,
    pub point: usize,
    /// A turn's number, or 0 for the facilitator. For a merge it is the other point's number.
    pub by: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ClaimedAction {
    /// The turns that it cites.
    pub turns: Vec<usize>,
    pub owner: String,
    pub text: String,
}

/// A point of this turn's, which the ledger has not numbered yet.
pub fn point(kind: PointKind, turn: &Turn, said: &str) -> Point {
    Point {
        number: 0,
        kind,
        speaker: turn.speaker.clone(),
        round: turn.round,
        turn: turn.number,
        text: one_line(said),
        source: None,
    }
}

fn one_line(said: &str) -> String {
    text::shorten(&text::one_line(said), POINT_LENGTH)
}
