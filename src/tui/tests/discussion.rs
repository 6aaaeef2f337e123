use std::time::Duration;

use insta::assert_snapshot;
use ratatui::style::Color;

use super::harness::Harness;
use super::roster;
use crate::backend::Progress;
use crate::call::{Failure, FailureKind, Reply, Usage};
use crate::party::{Command, Conditions, Event, Finished, Party, Plan, Step, Task};
use crate::session::{Choice, Snapshot, Update, protocol, steering};
use crate::tui::screens::discussion::{Discussion, Outcome, popups};
use crate::tui::screens::items::{self, Items};

/// What each turn says, and what the ledger makes of it.
const TURNS: [(&str, &str); 9] = [
    ("Count the **waste** before changing anything.", "IDEA"),
    ("Cooking to order needs a second chef.", "OBJECTION"),
    ("Smaller trays, refilled more often.", "IDEA"),
    ("We threw away 40 kg of bread in March.", "FACT"),
    ("Who tells the tour operators?", "QUESTION"),
    ("Let people order eggs from their phones.", "IDEA"),
    ("Weigh the bins every morning for two weeks.", "DECISION"),
    ("Coach parties arrive all together at seven.", "OBJECTION"),
    ("Sell leftover pastries in the afternoon.", "IDEA"),
];

/// A real party, played by scripted speakers, on the screen.
struct Room {
    party: Party,
    revision: u64,
    is_ready: bool,
    harness: Harness<Discussion>,
}

impl Room {
    fn unprepared() -> Self {
        let mut room = Self {
            party: Party::default(),
            revision: 0,
            is_ready: false,
            harness: Harness::new(Discussion::new("claude".into())),
        };
        room.record(Event::Started(Box::new(Plan {
            topic: "Keep the buffet?".into(),
            guests: roster().agents,
            ..Plan::default()
        })));
        room
    }

    fn new() -> Self {
        let mut room = Self::unprepared();
        room.record(Event::TakenUp(Conditions { attended: true, small_moderator: false }));
        room
    }

    fn hear(&mut self, update: Update) {
        self.harness.screen.hear(&update, &self.party);
    }

    fn record(&mut self, event: Event) {
        self.party.apply(&event);
        for update in protocol::updates(&self.party, "id", &event) {
            self.hear(update);
        }
        self.revision += 1;
        self.is_ready |= matches!(event, Event::TakenUp(_));
        self.show(None, "", &[]);
    }

    fn show(&mut self, calling: Option<&Task>, streamed: &str, queued: &[Command]) {
        self.harness.screen.refresh(Snapshot {
            party: self.party.clone().into(),
            revision: self.revision,
            capabilities: self.is_ready.then(Default::default),
            calling: calling.cloned(),
            streamed: streamed.to_owned(),
            queued: queued.to_vec(),
        });
    }

    fn send(&mut self, command: Command) -> &mut Self {
        for event in self.party.decide(&command).unwrap() {
            self.record(event);
        }
        self
    }

    fn next_call(&mut self) -> Option<Task> {
        loop {
            match self.party.next() {
                Step::Record(event) => self.record(*event),
                Step::Call(task) => return Some(task),
                _ => return None,
            }
        }
    }

    fn answer(&mut self, task: Task, outcome: Result<String, Failure>) {
        let usage =
            Usage { input: 400, output: 30 * self.party.turns().len() as u64, ..Usage::default() };
        let outcome = outcome.map(|text| Reply { text, usage, ..Reply::default() });
        self.record(self.party.conclude(Finished { task, outcome, own_backend: false }));
    }

    /// Plays this many calls, or until the party waits.
    fn play(&mut self, calls: usize) -> &mut Self {
        for _ in 0..calls {
            let Some(task) = self.next_call() else { break };
            let spoken = self.party.turns().len();
            let text = match task {
                Task::Summary { .. } => (spoken.saturating_sub(3)..spoken).fold("Cost against comfort.\n".to_owned(), |reply, turn| {
                    let (words, kind) = TURNS[turn % TURNS.len()];
                    format!("{reply}\n{kind}: {} | {}", turn + 1, words.replace('*', ""))
                }),
                Task::Vote { .. } => "RANKING: 1, 2, 3".to_owned(),
                Task::Closing => "- Measure first.\n\nACTION: 1 | Mary | Count the waste\nACTION: 2 | Winston | Phone the mayor".to_owned(),
                _ => TURNS[spoken % TURNS.len()].0.to_owned(),
            };
            self.answer(task, Ok(text));
        }
        self
    }

    fn speaking(calls: usize, streamed: &str) -> (Self, Task) {
        let mut room = Self::new();
        let task = room.play(calls).next_call().unwrap();
        room.show(Some(&task), streamed, &[]);
        (room, task)
    }

    fn write(&mut self, words: &str) {
        self.harness.write(words);
        let completions =
            steering::complete(&self.harness.screen.input.text(), &self.party, &roster());
        self.harness.screen.suggest(completions);
    }
}

fn chose(choice: Choice) -> Option<Outcome> {
    Some(Outcome::Chose(choice))
}

#[test]
fn a_reply_streams_under_its_speaker() {
    let (mut room, _) = Room::speaking(5, "Two things:\n\n- the *kitchen*\n- 朝食の時間 🙂 and");
    assert_snapshot!("speaking", room.harness.picture());
    assert_eq!(room.harness.press("Esc"), chose(Choice::Skip));
    assert_eq!(room.harness.press("Ctrl-P"), chose(Choice::Pause));
    room.harness.press("Ctrl-L");
    assert_snapshot!("speaking_with_the_ledger", room.harness.picture());
    room.harness.survives_any_size();
}

#[test]
fn each_speaker_has_a_colour_of_the_terminals_own() {
    let mut room = Room::new();
    room.play(4).harness.resize(80, 40);
    let cells = &room.harness.frame(None).content;
    let mut bars: Vec<_> =
        cells.iter().filter(|cell| cell.symbol() == "▎").map(|cell| cell.fg).collect();
    bars.dedup();
    assert_eq!(bars, [Color::Cyan, Color::Green, Color::Yellow, Color::Magenta]);
    assert!(cells.iter().all(|cell| cell.bg == Color::Reset));
}

#[test]
fn a_long_reply_keeps_its_speaker_in_view_and_is_wrapped_again_on_a_resize() {
    let (mut room, _) = Room::speaking(0, &format!("{}the very end", "word ".repeat(400)));
    for width in [80, 50] {
        room.harness.resize(width, 24);
        room.harness.shows("Mary  Business Analyst");
        room.harness.shows("very end");
    }
}

#[test]
fn scrolling_up_stops_the_following_and_end_resumes_it() {
    let (mut room, task) = Room::speaking(9, "Early");
    room.harness.press("PgUp");
    let before = room.harness.picture();
    room.show(Some(&task), "Early, and then\n\nmuch later", &[]);
    assert_eq!(room.harness.picture(), before);
    room.harness.press("End");
    room.harness.shows("much later");
}

#[test]
fn words_typed_during_a_turn_wait_in_view() {
    let (mut room, task) = Room::speaking(0, "Well");
    room.write("And lunch?");
    assert_eq!(room.harness.press("Enter"), Some(Outcome::Typed("And lunch?".into())));
    room.harness.screen.input.set("");
    room.show(Some(&task), "Well", &[Command::Say("And lunch?".into()), Command::Pause]);
    room.harness.shows("▎  And lunch?");
    room.harness.shows("then: your words, pause");
}

#[test]
fn commands_and_names_complete() {
    let (mut room, _) = Room::speaking(0, "Well");
    room.write("/invite ");
    assert_snapshot!("completion", room.harness.picture());
    room.harness.survives_any_size();
    assert_eq!(room.harness.press("Enter"), Some(Outcome::Typed("/invite 田中".into())));
    for (typed, line, sent) in [
        ("@am", "@Amelia ", false),
        ("/wr", "/wrap", true),
        ("/top", "/topic ", false),
        ("/sav", "/save ", true),
    ] {
        room.harness.screen.input.set("");
        room.write(typed);
        assert_eq!(room.harness.press("Enter").is_some(), sent, "{typed}");
        assert_eq!(room.harness.screen.input.text(), line);
    }
}

#[test]
fn a_download_states_its_size() {
    let mut room = Room::unprepared();
    room.hear(Update::Progress(Progress::Notice("A small model is for trying things out.".into())));
    room.hear(Update::Progress(Progress::Download {
        name: "smollm2-360m".into(),
        done: 96_000_000,
        total: 386_000_000,
    }));
    room.show(None, "", &[]);
    assert_snapshot!("download", room.harness.picture());
}

#[test]
fn the_wait_before_a_retry_counts_down() {
    let (mut room, _) = Room::speaking(0, "");
    room.hear(Update::Progress(Progress::Retrying {
        attempt: 2,
        of: 4,
        wait_seconds: 20,
        cause: "Rate limited".into(),
    }));
    room.harness.screen.elapsed = Duration::from_secs(6);
    room.harness.shows("Trying again in 14s (2 of 4): Rate limited");
    room.hear(Update::Progress(Progress::Text("So".into())));
    room.harness.hides("Trying again");
}

#[test]
fn a_check_in_offers_the_four_choices_and_the_vote() {
    let mut room = Room::new();
    room.play(99);
    assert_snapshot!("check_in", room.harness.picture());
    assert!(!room.harness.screen.is_busy());
    for choice in [Choice::Topic, Choice::Ask, Choice::Vote, Choice::WrapUp, Choice::Continue] {
        assert_eq!(room.harness.press("→ Enter"), chose(choice));
    }
    room.send(Command::Vote).play(99).harness.resize(130, 40);
    assert_snapshot!("vote_wide", room.harness.picture());
    assert_snapshot!("ledger", Harness::new(popups::whole_ledger(&room.party)).picture());
    assert_snapshot!("tokens", Harness::new(popups::bill(&room.party)).picture());
    room.harness.survives_any_size();
}

#[test]
fn a_lost_round_checks_in_with_the_cause() {
    let mut room = Room::new();
    while let Some(task) = room.next_call() {
        room.answer(task, Err(Failure::new(FailureKind::Timeout, "No reply in 60 seconds")));
    }
    assert_snapshot!("lost_round", room.harness.picture());
    assert_eq!(room.harness.press("← Enter"), chose(Choice::Retry));
}

#[test]
fn a_turn_that_is_taken_back_leaves_the_page_and_a_notice_keeps_its_place() {
    let mut room = Room::new();
    room.play(4).hear(Update::Notice("A word to the wise".into()));
    room.play(1).harness.shows("40 kg");
    room.send(Command::Retry).harness.hides("40 kg");
    let picture = room.play(1).harness.picture();
    let places = ["Cost against", "word to the wise", "── Round 2", "tour operators"]
        .map(|words| picture.find(words).unwrap());
    assert!(places.is_sorted(), "{picture}");
}

#[test]
fn the_closing_is_read_from_its_top_and_an_item_leads_to_its_turn() {
    let mut room = Room::new();
    room.play(99).send(Command::WrapUp).play(99);
    assert_snapshot!("closing", room.harness.picture());

    let mut list = Harness::new(Items::default());
    list.screen.refresh(&room.party);
    assert_snapshot!("action_items", list.picture());
    list.survives_any_size();
    assert_eq!(list.press("Enter"), Some(items::Outcome::ShowTurn(1)));
    assert_eq!(list.press("↓ Enter"), None);
    assert_eq!(list.press("r"), Some(items::Outcome::Reassign(1)));

    room.harness.screen.point_at(1);
    room.harness.shows("before changing anything");
    room.harness.press("Esc");
    room.harness.shows("Measure first.");
}
