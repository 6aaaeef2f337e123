//! The machine, played by scripted speakers.

mod closing;
mod conversation;
mod fuzzing;
mod memo;
mod moderating;
mod prompts;
mod replies;
mod resuming;
mod rounds;
mod steering;
mod stepwise;
mod summary_format;
mod techniques;
mod workshops;

use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::call::{Call, Capabilities, Failure, FailureKind, Reply, Usage};
use crate::roster::{Guest, Kind};

const LARGE: Capabilities = Capabilities {
    window: 200_000,
    small: false,
    schema: false,
    tools: false,
    conversation: false,
};
const SMALL: Capabilities =
    Capabilities { window: 4_096, small: true, schema: false, tools: false, conversation: false };
const NAMES: [&str; 14] = [
    "Ann", "Ben", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ida", "Jo", "Kit", "Lou", "Max", "Ned",
];

type Speak = Box<dyn Fn(&Party, &Task) -> Option<Result<String, FailureKind>>>;

struct Table {
    party: Party,
    events: Vec<Event>,
    calls: Vec<Call>,
    left_out: Vec<String>,
    capabilities: Capabilities,
    speak: Speak,
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn guest(name: &str) -> Guest {
    let mut guest =
        Guest::new(&name.to_lowercase(), name, "Baker", Kind::Agent { module: "dev".into() });
    guest.persona.style = format!("{name}ish");
    guest.persona.convictions =
        vec![format!("{name} believes in yeast"), format!("{name} distrusts buffets")];
    guest
}

fn plan(guests: usize) -> Plan {
    Plan {
        topic: "Keep the buffet?".into(),
        guests: NAMES[..guests].iter().map(|name| guest(name)).collect(),
        date: "2026-01-02".into(),
        ..Plan::default()
    }
}

/// Words that no other number gives.
fn words_of(number: usize) -> String {
    ["a", "b", "c"].map(|letter| format!("{letter}{number:04}")).join(" ")
}

/// A room in which every turn is new, and the moderator follows the format.
fn usual(party: &Party, task: &Task) -> String {
    match task {
        Task::Summary { round } => {
            let mut reply = format!("Summary of round {round}.\n");
            for (place, turn) in party.to_sum_up(*round).iter().enumerate() {
                let tag = if place == 0 { "OBJECTION" } else { "IDEA" };
                reply += &format!("{tag}: {} | Point {}\n", turn.number, words_of(turn.number));
            }
            reply
        }
        Task::Closing => {
            format!("- Takeaway\nACTION: 1 | {} | Try {}", party.turns()[0].speaker, words_of(1))
        }
        Task::Vote { .. } => "RANKING: 1, 2, 3".into(),
        Task::Gist { turn } => format!("Gist of turn {turn}. And more."),
        Task::Action { owner } => {
            let turn = party.turns().iter().rfind(|turn| turn.speaker == *owner).unwrap();
            format!("I will try {}.", words_of(turn.number))
        }
        Task::Takeaway | Task::Section { .. } | Task::Draft { .. } => "Some prose.".into(),
        _ => format!("{} offers {}.", task.speaker(), words_of(party.turns().len() + 1)),
    }
}

impl Table {
    fn new(plan: Plan, attended: bool, capabilities: Capabilities) -> Self {
        let mut table = Self::blank(capabilities);
        table.record(Event::Started(Box::new(plan)));
        table.record(Event::TakenUp(Conditions::new(attended, capabilities)));
        table
    }

    fn blank(capabilities: Capabilities) -> Self {
        Self {
            party: Party::default(),
            events: vec![],
            calls: vec![],
            left_out: vec![],
            capabilities,
            speak: Box::new(|_, _| None),
        }
    }

    fn attended(guests: usize) -> Self {
        Self::new(plan(guests), true, LARGE)
    }

    fn unattended(guests: usize, rounds: u32) -> Self {
        Self::new(Plan { rounds: Some(rounds), ..plan(guests) }, false, LARGE)
    }

    /// Replaces the usual reply wherever `speak` gives one.
    fn with(
        mut self,
        speak: impl Fn(&Party, &Task) -> Option<Result<String, FailureKind>> + 'static,
    ) -> Self {
        self.speak = Box::new(speak);
        self
    }

    fn record(&mut self, event: Event) {
        self.party.apply(&event);
        self.events.push(event);
    }

    fn send(&mut self, command: Command) -> &mut Self {
        for event in self.party.decide(&command).unwrap() {
            self.record(event);
        }
        self
    }

    fn step(&mut self) -> Option<Waiting> {
        let event = match self.party.next() {
            Step::Wait(waiting) => return Some(waiting),
            Step::Record(event) => *event,
            Step::ReadBody(speaker) => {
                Event::BodyRead { body: format!("Body of {speaker}"), speaker }
            }
            Step::Call(task) => {
                let prompt = self.party.prompt(&task, self.capabilities).unwrap();
                self.calls.push(prompt.call);
                self.left_out.extend(prompt.left_out);
                let outcome = (self.speak)(&self.party, &task)
                    .unwrap_or_else(|| Ok(usual(&self.party, &task)))
                    .map(|text| Reply {
                        text,
                        usage: Usage { input: 90, output: 10, ..Usage::default() },
                        backend: "cmd".into(),
                        ..Reply::default()
                    })
                    .map_err(|kind| Failure::new(kind, "It broke"));
                self.party.conclude(Finished { task, outcome, own_backend: false })
            }
        };
        self.record(event);
        None
    }

    fn run(&mut self) -> Waiting {
        (0..5_000).find_map(|_| self.step()).expect("the party never came to rest")
    }

    fn make_calls(&mut self, count: usize) -> &mut Self {
        let until = self.calls.len() + count;
        while self.calls.len() < until {
            assert_eq!(self.step(), None);
        }
        self
    }

    fn speakers(&self) -> Vec<String> {
        let spoke = |round: &Round| {
            self.party
                .turns_in(&round.lines)
                .map(|turn| turn.speaker.clone())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.party.rounds().iter().map(spoke).collect()
    }

    fn prompt(&self, speaker: &str, round: u32) -> &str {
        &self
            .calls
            .iter()
            .rfind(|call| call.speaker == speaker && call.round == round)
            .unwrap()
            .prompt
    }

    fn markdown(&self) -> String {
        self.party.transcript().to_markdown()
    }

    fn remarks(&self) -> String {
        self.events
            .iter()
            .filter_map(|event| match event {
                Event::Failed { task, failure, .. } if event.note().is_none() => {
                    Some(messages::failed(task, failure))
                }
                event => event.remark(),
            })
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn points(table: &Table) -> Vec<String> {
    let ledger = table.party.ledger();
    ledger.points().iter().map(|point| ledger.describe(point)).collect()
}

/// A party whose summaries are these, in order.
fn with_summaries(plan: Plan, summaries: &'static [&'static str]) -> Table {
    Table::new(Plan { rounds: Some(summaries.len() as u32), ..plan }, false, LARGE).with(
        |_, task| match task {
            Task::Summary { round } => Some(Ok(summaries[*round as usize - 1].into())),
            _ => None,
        },
    )
}

fn is_turn_of(task: &Task, name: &str) -> bool {
    matches!(task, Task::Turn { speaker } if speaker == name)
}

#[track_caller]
fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}
