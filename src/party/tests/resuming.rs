use proptest::prelude::*;

use super::*;
use crate::call::FailureKind;
use crate::transcript::Transcript;

fn commands() -> impl Strategy<Value = Command> {
    let name = || prop::sample::select(&NAMES[..5]).prop_map(str::to_owned);
    prop_oneof![
        prop::sample::select(vec![
            Command::Pause,
            Command::Continue,
            Command::Skip,
            Command::Retry,
            Command::Vote,
            Command::WrapUp
        ]),
        Just(Command::Continue),
        Just(Command::Say("Hm".into())),
        Just(Command::ChangeTopic("Parking".into())),
        Just(Command::Draft { workflow: Workflow::QuickSpec, idea: String::new() }),
        name()
            .prop_map(|speaker| Command::Ask { speakers: vec![speaker], question: String::new() }),
        name().prop_map(|name| Command::Invite(vec![guest(&name)])),
        name().prop_map(Command::Dismiss),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Whatever is typed and whatever fails, the party comes to rest, can be closed, and has a
    /// transcript that its events give again after a trip through JSON.
    #[test]
    fn any_steering_leaves_a_party_that_closes_and_folds(
        steps in prop::collection::vec((0_usize..7, commands()), 0..25),
        failing in 2_usize..9,
        small: bool,
    ) {
        let calls = std::cell::Cell::new(0_usize);
        let mut table = Table::new(plan(4), true, if small { SMALL } else { LARGE }).with(move |_, _| {
            calls.set(calls.get() + 1);
            calls.get().is_multiple_of(failing).then_some(Err(FailureKind::Crashed))
        });
        table.make_calls(1);
        for (wait, command) in steps {
            (0..wait).for_each(|_| drop(table.step()));
            table.party.decide(&command).unwrap_or_default().into_iter().for_each(|event| table.record(event));
        }
        let mut table = table.with(|_, _| None);
        table.run();
        while table.send(Command::Continue).run() == Waiting::Closed {}
        prop_assert_eq!(table.send(Command::WrapUp).run(), Waiting::Closed);
        let mut folded = Party::default();
        for event in &table.events {
            folded.apply(&serde_json::from_str(&serde_json::to_string(event).unwrap()).unwrap());
        }
        prop_assert_eq!(folded.transcript(), table.party.transcript());
    }

    /// A journal that was edited by hand may hold any events in any order.
    #[test]
    fn shuffled_events_never_panic(seed: u64, small: bool) {
        let mut table = Table::new(Plan { vote: true, ..plan(4) }, false, if small { SMALL } else { LARGE });
        table.run();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut party = Party::default();
        party.apply(&table.events[0]);
        for _ in 0..40 {
            party.apply(&table.events[random.usize(1..table.events.len())]);
            if let Step::Call(task) = party.next() {
                drop(party.prompt(&task, table.capabilities));
            }
        }
        prop_assert_eq!(party.transcript().participants.len(), 4);
    }
}

#[test]
fn a_party_cut_after_any_event_resumes_to_the_same_transcript() {
    for capabilities in [LARGE, SMALL] {
        let flaky = |party: &Party, task: &Task| {
            (is_turn_of(task, "Ben") && party.round() == 3).then_some(Err(FailureKind::Crashed))
        };
        let mut whole =
            Table::new(Plan { rounds: Some(4), vote: true, ..plan(5) }, false, capabilities)
                .with(flaky);
        whole.run();
        for cut in 1..=whole.events.len() {
            let mut table = Table::blank(capabilities).with(flaky);
            whole.events[..cut].iter().for_each(|event| table.record(event.clone()));
            table.record(Event::TakenUp(Conditions::new(false, capabilities)));
            table.run();
            assert_eq!(table.markdown(), whole.markdown(), "cut after {cut}");
        }
    }
}

#[test]
fn a_saved_transcript_goes_on_with_its_rounds_summary_and_dissent() {
    let mut first = Table::unattended(2, 2);
    first.run();
    let mut table = Table::new(
        Plan {
            earlier: Some(Earlier::of(&Transcript::parse(&first.markdown()).unwrap())),
            ..plan(2)
        },
        true,
        LARGE,
    );
    assert!(matches!(table.run(), Waiting::CheckIn(_)));
    table.send(Command::Continue).make_calls(1);
    has(table.prompt("Ann", 3), "> Summary of round 2.");
    has(table.prompt("Ann", 3), &format!("> Ann offers {}", words_of(1)));
    assert_eq!(points(&table), points(&first));
    assert_eq!(
        table.party.transcript().rounds[..2],
        Transcript::parse(&first.markdown()).unwrap().rounds
    );
}
