//! What a run will take on: the board's open work, less what the flags leave out.

use std::collections::{HashSet, VecDeque};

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
    /// The stories that are not done and will not be run, and the epics set aside, each with the reason.
    pub left: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedEpic {
    pub id: String,
    pub stories: Vec<PlannedStory>,
    /// Whether a UAT document and a retrospective are due.
    pub closing: bool,
    /// Whether the run was asked for only some of its stories, and so leaves it open.
    #[serde(default)]
    pub is_partial: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedStory {
    pub key: String,
    pub status: Status,
    pub has_file: bool,
    /// The stories earlier in the plan that must be approved before it starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
}

/// What the project's files say.
pub trait Found {
    fn story(&self, key: &str) -> Result<Option<StoryFile>>;
    fn has_retrospective(&self, epic: &str) -> bool;
    fn depends_on(&self, key: &str) -> Result<Vec<String>>;
}

#[derive(Debug, Clone)]
pub struct StoryFile {
    /// The other reviews that GAIA wants of it, once its code review has passed.
    pub approved_but_for: Option<Vec<String>>,
    pub status: Status,
    pub is_skipped: bool,
    /// Whether it holds a story, and not only the note of a skip.
    pub is_written: bool,
}

impl Plan {
    pub fn of(board: &Board, request: &RunRequest, found: &impl Found) -> Result<Self> {
        let only = request.epic.as_deref().map(|id| board.epic(id)).transpose()?;
        let first = request
            .story
            .as_deref()
            .or(request.start_from.as_deref())
            .map(|id| board.story(id))
            .transpose()?;
        if let (Some(only), Some((epic, story))) = (only, first)
            && only.id != epic.id
        {
            return Err(Error::usage(format!("{} is not in epic {}", story.key, only.id))
                .hint("Name a story of that epic, or leave the epic out."));
        }
        let single = first.filter(|_| request.story.is_some());
        let only = only.or(single.map(|(epic, _)| epic));
        let (mut plan, mut planned) = (Self::default(), HashSet::new());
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
            let mut stories = VecDeque::new();
            let most = if single.is_some() { 1 } else { epic.stories.len() };
            for story in epic.stories.iter().skip_while(earlier).take(most) {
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
                        Some(StoryFile { approved_but_for: Some(open), .. })
                            if status == Status::Review =>
                        {
                            let open = if open.is_empty() {
                                "nothing".to_owned()
                            } else {
                                open.join(", ")
                            };
                            plan.left.push(format!("{} (approved; still open: {open})", story.key))
                        }
                        file => stories.push_back(PlannedStory {
                            depends_on: unmet(&story.key, board, request, found)?,
                            key: story.key.clone(),
                            status,
                            has_file: file.is_some_and(|file| file.is_written),
                        }),
                    },
                }
            }
            let stories = plan.in_order(stories, &mut planned);
            if single.is_some() {
                plan.epics.extend((!stories.is_empty()).then(|| PlannedEpic {
                    id: epic.id.clone(),
                    stories,
                    closing: false,
                    is_partial: true,
                }));
                continue;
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
                plan.epics.push(PlannedEpic {
                    id: epic.id.clone(),
                    stories,
                    closing,
                    is_partial: false,
                });
            }
        }
        request.max_stories.into_iter().for_each(|most| plan.cut_to(most));
        Ok(plan)
    }

    /// The stories in the board's order, except that each comes after those that it depends on. One
    /// that depends on a story outside the plan is left.
    fn in_order(
        &mut self,
        mut waiting: VecDeque<PlannedStory>,
        planned: &mut HashSet<String>,
    ) -> Vec<PlannedStory> {
        let mut ordered = Vec::new();
        while let Some(story) = waiting
            .iter()
            .position(|story| story.depends_on.iter().all(|key| planned.contains(key)))
            .and_then(|at| waiting.remove(at))
        {
            planned.insert(story.key.clone());
            ordered.push(story);
        }
        for mut story in waiting {
            story.depends_on.retain(|key| !planned.contains(key));
            self.left.push(story.waiting());
        }
        ordered
    }

    fn cut_to(&mut self, mut most: usize) {
        self.epics.retain_mut(|epic| {
            let has_room = most > 0;
            if epic.stories.len() > most {
                epic.stories.truncate(most);
                (epic.closing, epic.is_partial) = (false, true);
            }
            most -= epic.stories.len();
            has_room
        });
    }

    pub fn stories(&self) -> impl Iterator<Item = &PlannedStory> {
        self.epics.iter().flat_map(|epic| &epic.stories)
    }

    pub fn estimate(&self) -> Millis {
        let closings = self.epics.iter().filter(|epic| epic.closing).count();
        self.stories().count() as u64 * STORY_TIME + closings as u64 * CLOSING_TIME
    }
}

/// The stories that this one depends on, and that are neither done nor approved.
fn unmet(
    key: &str,
    board: &Board,
    request: &RunRequest,
    found: &impl Found,
) -> Result<Vec<String>> {
    let mut unmet = Vec::new();
    for named in found.depends_on(key)? {
        // GAIA's board lists one sprint, so an earlier story has only its file.
        let entry = board.story(&named).ok().map(|(_, entry)| entry);
        let key = entry.map_or(named, |entry| entry.key.clone());
        let file = found.story(&key)?;
        let in_file = file.as_ref().map(|file| file.status);
        let is_met = match entry.map(Entry::status).or(in_file) {
            Some(Status::Done) => true,
            Some(Status::Review) if file.is_some_and(|file| file.approved_but_for.is_some()) => {
                true
            }
            _ => request.skip_done && in_file == Some(Status::Done),
        };
        unmet.extend((!is_met).then_some(key));
    }
    Ok(unmet)
}

/// Whether the run asks about this blocked story, instead of building past it.
pub fn stops_at(key: &str, request: &RunRequest, found: &impl Found) -> Result<bool> {
    Ok(request.on_failure != Some(OnFailure::Continue)
        && !found.story(key)?.is_some_and(|file| file.is_skipped))
}

impl PlannedStory {
    /// The story's key, with the reason that it is not run.
    pub fn waiting(&self) -> String {
        format!("{} (waits for {})", self.key, self.depends_on.join(", "))
    }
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
