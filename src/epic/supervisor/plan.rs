//! What a run will take on: the board's open work, less what the flags leave out.

use serde::{Deserialize, Serialize};

use super::{Kind, MINUTE, Millis, OnFailure, Policy, RunRequest};
use crate::epic::{Board, Entry, Status};
use crate::error::{Error, Result};

/// For the estimate in the first report, which is a guess and says so.
pub const STORY_TIME: Millis = 20 * MINUTE;
const CLOSING_TIME: Millis = 10 * MINUTE;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub epics: Vec<PlannedEpic>,
    /// Open on the board, but done by their own files (`--skip-done`).
    pub done_already: Vec<String>,
    /// Stories that are neither open nor done, and epics set aside, each with its status.
    pub left: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedEpic {
    pub id: String,
    pub stories: Vec<PlannedStory>,
    /// Whether a UAT document and a retrospective are due.
    pub closing: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedStory {
    pub key: String,
    pub status: Status,
    pub has_file: bool,
}

/// What the project's files say.
pub trait Found {
    fn story(&self, key: &str) -> Result<Option<StoryFile>>;
    fn has_retrospective(&self, epic: &str) -> bool;
}

#[derive(Debug, Clone, Copy)]
pub struct StoryFile {
    pub status: Status,
    pub is_skipped: bool,
    /// Whether it holds a story, and not only the note of a skip.
    pub is_written: bool,
}

impl Plan {
    pub fn of(board: &Board, request: &RunRequest, found: &impl Found) -> Result<Self> {
        let only = request.epic.as_deref().map(|id| board.epic(id)).transpose()?;
        let first = request.start_from.as_deref().map(|id| board.story(id)).transpose()?;
        if let (Some(only), Some((epic, story))) = (only, first)
            && only.id != epic.id
        {
            return Err(Error::usage(format!("{} is not in epic {}", story.key, only.id))
                .hint("Give --start-from a story of that epic, or leave the epic out."));
        }
        let mut plan = Self::default();
        let epics = (board.epics.iter())
            .skip_while(|epic| first.is_some_and(|(start, _)| start.id != epic.id))
            .filter(|epic| only.is_none_or(|only| only.id == epic.id));
        for epic in epics {
            if epic.is_set_aside() {
                plan.left.push(format!("epic {} ({})", epic.id, epic.written()));
                continue;
            }
            let earlier = |story: &&Entry| {
                first.is_some_and(|(start, first)| start.id == epic.id && first.key != story.key)
            };
            let mut stories = Vec::new();
            for story in epic.stories.iter().skip_while(earlier) {
                match story.status() {
                    Status::Done => {}
                    status
                        if !(status.is_open()
                            || status == Status::Blocked
                                && stops_at(&story.key, request, found)?) =>
                    {
                        plan.left.push(format!("{} ({})", story.key, story.written))
                    }
                    status => match found.story(&story.key)? {
                        Some(file) if file.status == Status::Done && request.skip_done => {
                            plan.done_already.push(story.key.clone())
                        }
                        file => stories.push(PlannedStory {
                            key: story.key.clone(),
                            status,
                            has_file: file.is_some_and(|file| file.is_written),
                        }),
                    },
                }
            }
            let unclosed = epic.entry.is_some()
                && Status::of(&epic.written()) != Status::Done
                && epic.done() > 0;
            let looked_back = match &epic.retrospective {
                Some(entry) => entry.status() == Status::Done,
                None => found.has_retrospective(&epic.id),
            };
            let closing =
                stories.iter().any(|story| story.status.is_open()) || (unclosed && !looked_back);
            if closing || !stories.is_empty() || (unclosed && epic.done() == epic.stories.len()) {
                plan.epics.push(PlannedEpic { id: epic.id.clone(), stories, closing });
            }
        }
        Ok(plan)
    }

    pub fn stories(&self) -> impl Iterator<Item = &PlannedStory> {
        self.epics.iter().flat_map(|epic| &epic.stories)
    }

    pub fn estimate(&self) -> Millis {
        let closings = self.epics.iter().filter(|epic| epic.closing).count();
        self.stories().count() as u64 * STORY_TIME + closings as u64 * CLOSING_TIME
    }
}

/// Whether the run asks about this blocked story, instead of building past it.
pub fn stops_at(key: &str, request: &RunRequest, found: &impl Found) -> Result<bool> {
    Ok(request.on_failure != Some(OnFailure::Continue)
        && !found.story(key)?.is_some_and(|file| file.is_skipped))
}

impl PlannedStory {
    /// Whether work on it started before this run.
    pub fn is_begun(&self) -> bool {
        self.has_file
            && matches!(self.status, Status::InProgress | Status::Review | Status::Blocked)
    }

    pub fn steps(&self, policy: &Policy) -> Vec<Kind> {
        let built = self.is_begun() && self.status == Status::Review;
        due([
            (Kind::CreateStory, !self.has_file),
            (Kind::Kickoff, policy.parties.kickoff && !built),
            (Kind::DevStory, !built),
            (Kind::Check, true),
            (Kind::CodeReview, policy.review),
        ])
    }
}

impl PlannedEpic {
    pub fn steps(&self, policy: &Policy) -> Vec<Kind> {
        due([(Kind::Uat, self.closing), (retrospective(policy), self.closing)])
    }
}

pub fn retrospective(policy: &Policy) -> Kind {
    if policy.parties.retro { Kind::RetroParty } else { Kind::Retrospective }
}

pub fn due<const N: usize>(kinds: [(Kind, bool); N]) -> Vec<Kind> {
    kinds.into_iter().filter_map(|(kind, due)| due.then_some(kind)).collect()
}
