//! A project with no files: a board, a worktree of numbered edits, commits, and a clock.

use crate::epic::supervisor::*;
use crate::epic::{Board, Status};
use crate::error::Result;

pub const TWO_EPICS: &str = "development_status:
  epic-1: backlog
  1-1-a: backlog
  1-2-b: backlog
  epic-1-retrospective: optional
  epic-2: backlog
  2-1-c: backlog
  epic-2-retrospective: optional
";

pub struct World {
    pub board: String,
    pub request: RunRequest,
    pub policy: Policy,
    pub missing: Option<String>,
    pub now: Millis,
    pub supervisor: Supervisor,
    pub journal: Vec<Event>,
    /// Changes that no commit holds yet.
    pub uncommitted: usize,
    /// Each with the effect that made it, which is how the real one knows that it has been made.
    pub commits: Vec<(u32, String)>,
    pub story_files: Vec<String>,
    pub skipped: Vec<String>,
    pub writings: Vec<Writing>,
    pub statuses: Vec<(String, Status)>,
    /// Every task that a worker was given, as `dev-story 1-1-a`.
    pub worked: Vec<String>,
}

impl Found for World {
    fn depends_on(&self, _: &str) -> crate::error::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn story(&self, key: &str) -> Result<Option<StoryFile>> {
        let (is_written, is_skipped) = (
            self.story_files.iter().any(|file| file == key),
            self.skipped.iter().any(|story| story == key),
        );
        Ok((is_written || is_skipped).then_some(StoryFile {
            approved_but_for: None,
            status: Status::Done,
            is_skipped,
            is_written,
        }))
    }

    fn has_retrospective(&self, epic: &str) -> bool {
        self.writings.iter().any(|writing| {
            matches!(writing, Writing::Document { epic: of, document: Document::Retrospective, .. } if of == epic)
        })
    }
}

pub fn done() -> Outcome {
    Outcome::Done(String::new())
}

pub fn rework() -> Outcome {
    Outcome::Rework(vec!["HIGH: no tests".to_owned()])
}

pub fn setback(kind: Setback) -> Outcome {
    Outcome::Setback(kind, "down".to_owned())
}

impl World {
    pub fn new(board: &str) -> Self {
        Self {
            board: board.to_owned(),
            request: RunRequest::default(),
            policy: Policy {
                max_retries: 3,
                task_timeout: 30 * MINUTE,
                patrol_interval: 15 * MINUTE,
                review: true,
                commit: true,
                ..Policy::default()
            },
            missing: None,
            now: 1_000_000,
            supervisor: Supervisor::default(),
            journal: Vec::new(),
            uncommitted: 0,
            commits: Vec::new(),
            story_files: Vec::new(),
            skipped: Vec::new(),
            writings: Vec::new(),
            statuses: Vec::new(),
            worked: Vec::new(),
        }
    }

    pub fn plan(&self) -> Result<Plan> {
        let request =
            RunRequest { on_failure: Some(self.policy.on_failure), ..self.request.clone() };
        Plan::of(&Board::parse(&self.board)?, &request, self)
    }

    pub fn status(&self, story: &str) -> Status {
        Board::parse(&self.board).unwrap().story(story).unwrap().1.status()
    }

    pub fn record(&mut self, events: &[Event]) {
        events.iter().for_each(|event| self.supervisor.apply(event));
        self.journal.extend_from_slice(events);
    }

    pub fn tell(&mut self, input: Input) {
        self.record(&self.supervisor.decide(input, self.now));
    }

    pub fn clock(&self) -> Input {
        Input::Clock { dirty: self.uncommitted > 0 }
    }

    /// A new process, which knows only the journal and the files.
    pub fn reload(&mut self) -> Input {
        self.supervisor = Supervisor::default();
        self.journal.iter().for_each(|event| self.supervisor.apply(event));
        let start = Start {
            request: self.request.clone(),
            policy: self.policy,
            plan: self.plan().unwrap(),
            layout: "epics.md".to_owned(),
            missing: self.missing.clone(),
            branch: None,
        };
        Input::Start { start: Box::new(start), dirty: self.uncommitted > 0 }
    }

    pub fn start(&mut self) {
        let start = self.reload();
        self.tell(start);
    }

    pub fn set(&mut self, key: &str, status: Status) {
        let changed = Board::set_status(&self.board, key, status).unwrap();
        if changed != self.board {
            self.statuses.push((key.to_owned(), status));
            self.uncommitted += 1;
        }
        self.board = changed;
    }

    pub fn perform(&mut self, number: u32, effect: Effect) -> Input {
        match effect {
            Effect::SetStatus { story, status } => self.set(&story, status),
            Effect::Skip { story } => {
                self.set(&story, Status::Blocked);
                self.skipped.push(story);
            }
            Effect::OpenEpic { epic } => self.set(&format!("epic-{epic}"), Status::InProgress),
            Effect::CloseEpic { epic, retrospective } => {
                if retrospective {
                    self.set(&format!("epic-{epic}-retrospective"), Status::Done);
                }
                let board = Board::parse(&self.board).unwrap();
                if board.epic(&epic).is_ok_and(|epic| epic.done() == epic.stories.len()) {
                    self.set(&format!("epic-{epic}"), Status::Done);
                }
            }
            Effect::Write(writing) if !self.writings.contains(&writing) => {
                self.writings.push(writing);
                self.uncommitted += 1;
            }
            Effect::Commit { message, .. }
                if self.uncommitted > 0 && self.commits.iter().all(|made| made.0 != number) =>
            {
                self.commits.push((number, message.lines().next().unwrap().to_owned()));
                self.uncommitted = 0;
            }
            _ => {}
        }
        Input::Did { effect: number, made: Some(format!("id-{number}")) }
    }

    /// Does what a worker does to the files, and hands `outcome` back.
    pub fn work(&mut self, held: &Assignment, outcome: Outcome) -> Input {
        let mut finish = Finish::from(outcome);
        if held.is_duplicate {
            finish.outcome = Outcome::Duplicate;
            return Input::Finished { ticket: held.ticket, finish };
        }
        if held.key.kind == Kind::Commit && finish.outcome == done() {
            let story = held.key.subject();
            self.set(&story, Status::Done);
            if self.policy.commit {
                let message = format!("feat: complete story {story}");
                self.perform(u32::MAX - held.task, Effect::Commit { message, work: true });
            }
        } else {
            self.worked.push(held.key.to_string());
        }
        match (held.key.kind, &finish.outcome) {
            (Kind::CreateStory, Outcome::Done(_)) => self.story_files.push(held.key.subject()),
            (Kind::DevStory, _) => self.uncommitted += 1,
            (Kind::Retrospective | Kind::RetroParty, Outcome::Done(_)) => {
                finish.writings.push(Writing::Document {
                    epic: held.key.epic.clone(),
                    document: Document::Retrospective,
                    text: format!("Held under ticket {}", held.ticket),
                })
            }
            _ => {}
        }
        Input::Finished { ticket: held.ticket, finish }
    }

    /// Until the run ends or asks, or `worker` gives `None`, which leaves its task running.
    pub fn run(&mut self, mut worker: impl FnMut(&Assignment) -> Option<Outcome>) -> Step {
        for _ in 0..10_000 {
            let input = match self.supervisor.next() {
                Step::Effect(number, effect) => self.perform(number, effect),
                Step::Work { assignment, until } => match worker(&assignment) {
                    Some(outcome) => self.work(&assignment, outcome),
                    None => return Step::Work { assignment, until },
                },
                Step::Wait { until } => {
                    self.now = self.now.max(until);
                    self.clock()
                }
                last => return last,
            };
            self.tell(input);
        }
        panic!("the run does not end");
    }

    /// [`Self::run`], where each of `tasks` has its outcome once, in order, and all else is done.
    pub fn run_with(&mut self, tasks: &[(&str, Outcome)]) -> Step {
        let mut left = tasks.iter().peekable();
        self.run(|held| {
            Some(
                left.next_if(|(task, _)| *task == held.key.to_string())
                    .map_or_else(done, |(_, outcome)| outcome.clone()),
            )
        })
    }

    pub fn times(&self, task: &str) -> usize {
        self.worked.iter().filter(|worked| *worked == task).count()
    }

    pub fn subjects(&self) -> Vec<&str> {
        self.commits.iter().map(|(_, subject)| subject.as_str()).collect()
    }

    pub fn reports(&self) -> Vec<String> {
        let reports = self.journal.iter().filter_map(|event| match event {
            Event::Reported { report, .. } => Some(report.to_string()),
            _ => None,
        });
        reports.collect()
    }

    pub fn repairs(&self) -> Vec<String> {
        let repairs = self.journal.iter().flat_map(|event| match event {
            Event::Patrolled { repairs, .. } => &repairs[..],
            _ => &[],
        });
        repairs.map(ToString::to_string).collect()
    }
}
