//! Whole runs with crashes, hangs, outages and duplicates at random points. The rules are
//! checked from outside, on the board, the commits and the journal.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use super::world::*;
use crate::epic::supervisor::*;
use crate::epic::{Board, Status};

const RUNS: u64 = 1000;

struct Simulation {
    world: World,
    random: Rng,
    /// Stories whose latest change has passed the last gate that the policy has.
    passed: HashSet<String>,
    aborted: HashSet<String>,
    /// Inputs that may come again.
    sent: Vec<Input>,
}

fn random_world(random: &mut Rng) -> World {
    let mut board = "development_status:\n".to_owned();
    let mut story_files = Vec::new();
    for epic in 1..=random.u32(1..=3) {
        board += &format!("  epic-{epic}: backlog\n");
        for story in 1..=random.u32(1..=3) {
            let status =
                ["backlog", "backlog", "drafted", "in-progress", "review", "done", "parked"]
                    [random.usize(..7)];
            board += &format!("  {epic}-{story}: {status}\n");
            story_files.extend((status != "backlog").then(|| format!("{epic}-{story}")));
        }
        board += &format!("  epic-{epic}-retrospective: optional\n");
    }
    let mut world = World::new(&board);
    world.story_files = story_files;
    world.policy.max_retries = random.u32(..4);
    world.policy.review = random.u8(..8) > 0;
    world.policy.on_failure = [OnFailure::Escalate, OnFailure::Continue][random.usize(..2)];
    let mut party = || random.bool();
    world.policy.parties =
        Parties { kickoff: party(), review: party(), failure: party(), retro: party() };
    world
}

impl Simulation {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    /// The process may die with any number of the events on disk, or write one twice.
    fn tell(&mut self, input: Input) {
        if matches!(input, Input::Finished { .. } | Input::Did { .. }) {
            self.sent.push(input.clone());
        }
        let mut events = self.world.supervisor.decide(input, self.world.now);
        let crashes = self.one_in(25);
        if crashes {
            events.truncate(self.random.usize(..=events.len()));
        }
        if !events.is_empty() && self.one_in(10) {
            let at = self.random.usize(..events.len());
            events.insert(at, events[at].clone());
        }
        self.world.record(&events);
        if crashes {
            self.sent.clear();
            let start = self.world.reload();
            self.tell(start);
        }
    }

    /// The first and the third rule.
    fn check_order(&self, held: &Assignment) {
        let board = Board::parse(&self.world.board).unwrap();
        let earlier = board.epics.iter().take_while(|epic| epic.id != held.key.epic);
        for epic in
            earlier.filter(|epic| epic.stories.iter().any(|story| story.written != "parked"))
        {
            assert!(
                self.world.has_retrospective(&epic.id),
                "{} came before epic {}'s retrospective",
                held.key,
                epic.id
            );
        }
        let before = board.stories().take_while(|(epic, story)| {
            epic.id <= held.key.epic && Some(&story.key) != held.key.story.as_ref()
        });
        for (epic, story) in before {
            assert!(
                !story.status().is_open() || self.aborted.contains(&epic.id),
                "{} came before {} ended",
                held.key,
                story.key
            );
        }
    }

    /// Whether the story in hand was committed just before a crash.
    fn is_committed(&self) -> bool {
        self.world.status(self.world.supervisor.job().unwrap().story.as_ref().unwrap())
            == Status::Done
    }

    fn outcome(&mut self, kind: Kind) -> Outcome {
        match (self.random.u32(..30), kind) {
            (0..9, Kind::CodeReview) | (0..3, Kind::Check) => rework(),
            (0..2, Kind::Commit) if !self.is_committed() => rework(),
            (2..5, Kind::Commit) if !self.is_committed() => {
                Outcome::Changed(vec!["saved.rs".to_owned()])
            }
            (_, Kind::Check | Kind::Commit) => done(),
            (9 | 10, _) => Outcome::Blocked("stuck".to_owned()),
            (11..14, _) => setback(Setback::Outage),
            (14..16, _) => setback(Setback::Fault),
            (16, _) => setback(Setback::Missing),
            _ => done(),
        }
    }

    fn work(&mut self, held: &Assignment, until: Millis) -> Input {
        if self.one_in(12) {
            self.world.now = until;
            return self.world.clock();
        }
        if self.one_in(30) {
            let task = self.world.supervisor.last_task + 1;
            self.world.record(&[
                Event::Added { task, key: held.key.clone(), after: None },
                Event::Readied { task },
            ]);
        }
        let outcome = self.outcome(held.key.kind);
        let passed = self.passed.clone();
        if !held.is_duplicate {
            self.check_order(held);
            let gate = if self.world.policy.review { Kind::CodeReview } else { Kind::Check };
            if held.key.kind == gate && outcome == done() {
                self.passed.insert(held.key.subject());
            } else if held.key.kind == Kind::DevStory || matches!(outcome, Outcome::Changed(_)) {
                self.passed.remove(&held.key.subject());
            }
        }
        // A crash may lose this outcome, and then the story has still passed as far as the run knows.
        if matches!(outcome, Outcome::Changed(_)) {
            self.passed = passed;
        }
        self.world.work(held, outcome)
    }

    fn run(&mut self) {
        let start = self.world.reload();
        self.tell(start);
        for _ in 0..5000 {
            self.world.now += self.random.u64(..SECOND);
            if !self.sent.is_empty() && self.one_in(10) {
                let again = self.sent[self.random.usize(..self.sent.len())].clone();
                assert_eq!(self.world.supervisor.decide(again, self.world.now), []);
            }
            let input = match self.world.supervisor.next() {
                Step::Effect(number, effect) => self.world.perform(number, effect),
                Step::Work { assignment, until } => self.work(&assignment, until),
                Step::Wait { until } => {
                    self.world.now = self.world.now.max(until);
                    self.world.clock()
                }
                Step::Ask(question) if question.may_pass() && self.random.bool() => {
                    self.world.reload()
                }
                Step::Ask(_) => {
                    let goes_on = [Choice::Retry, Choice::Skip, Choice::Rewrite, Choice::AbortEpic];
                    let choice = if self.one_in(16) {
                        Choice::Stop
                    } else {
                        goes_on[self.random.usize(..4)]
                    };
                    if choice == Choice::AbortEpic {
                        self.aborted.extend(self.world.supervisor.active_epic().map(str::to_owned));
                    }
                    Input::Answer { choice, note: None }
                }
                Step::Over => return,
            };
            self.tell(input);
        }
        panic!("the run does not end");
    }

    fn audit(&self, before: &Board) {
        let world = &self.world;
        let mut journal = world.journal.clone();
        journal.dedup();
        let (mut holder, mut answered) = (None, HashSet::new());
        for event in &journal {
            match event {
                Event::Assigned { task, .. } => {
                    assert_eq!(holder.replace(*task), None, "two tasks are held at once")
                }
                Event::Cancelled { task } if holder == Some(*task) => holder = None,
                Event::Started { .. } => holder = None,
                Event::Finished { key, finish, .. } => {
                    holder = None;
                    let is_answer =
                        !matches!(finish.outcome, Outcome::Setback(..) | Outcome::Duplicate);
                    assert!(!is_answer || answered.insert(key.clone()), "{key} was done twice");
                }
                _ => {}
            }
        }
        assert_eq!(world.uncommitted, 0, "work was left out of the commits");
        for (epic, story) in before.stories() {
            let subject = format!("feat: complete story {}", story.key);
            let commits = world.subjects().iter().filter(|made| **made == subject).count();
            let (was, is) = (story.status(), world.status(&story.key));
            assert_eq!(
                commits,
                usize::from(was.is_open() && is == Status::Done),
                "commits of {}",
                story.key
            );
            assert!(
                commits == 0 || self.passed.contains(&story.key),
                "{} was not approved",
                story.key
            );
            assert!(was.is_open() || is == was);
            assert!(
                !is.is_open() || world.supervisor.stopped || self.aborted.contains(&epic.id),
                "{} was forgotten",
                story.key
            );
        }
        for epic in &before.epics {
            let of_it = |writing: &&Writing| matches!(writing, Writing::Document { epic: of, .. } if *of == epic.id);
            assert!(
                world.writings.iter().filter(of_it).count() <= 1,
                "two retrospectives of epic {}",
                epic.id
            );
        }
    }
}

#[test]
fn a_thousand_troubled_runs_keep_the_rules_and_the_work() {
    let mut repairs = BTreeSet::new();
    for seed in 0..RUNS {
        let mut random = Rng::with_seed(seed);
        let world = random_world(&mut random);
        let before = Board::parse(&world.board).unwrap();
        let mut simulation = Simulation {
            world,
            random,
            passed: HashSet::new(),
            aborted: HashSet::new(),
            sent: Vec::new(),
        };
        // Shown only when the test fails, where the last one is the seed to look at.
        println!("seed {seed}");
        simulation.run();
        simulation.audit(&before);
        repairs.extend(
            simulation
                .world
                .repairs()
                .iter()
                .map(|repair| repair.rsplit(';').next().unwrap().to_owned()),
        );
    }
    assert_eq!(repairs.len(), 6, "the troubles must call for every repair: {repairs:?}");
}
