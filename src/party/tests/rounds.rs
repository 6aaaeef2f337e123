use proptest::prelude::*;

use super::*;
use crate::call::{Failure, FailureKind};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rotation_is_fair_and_in_invitation_order(guests in 1_usize..70, rounds in 1_usize..60) {
        let mut turns = vec![0_u32; guests];
        for round in 1..=rounds {
            let speakers = rotation::speakers(&turns);
            prop_assert!((guests.min(2)..=3).contains(&speakers.len()));
            prop_assert!(speakers.windows(2).all(|pair| pair[0] + 1 == pair[1]));
            for place in speakers {
                turns[place] += 1;
                prop_assert!(turns.iter().max().unwrap() - turns.iter().min().unwrap() <= 1);
            }
            prop_assert_eq!(turns.contains(&0), round < guests.div_ceil(3));
        }
    }

    #[test]
    fn rotation_stays_fair_whoever_is_left(mut turns in prop::collection::vec(4_u32..6, 2..12)) {
        let speakers = rotation::speakers(&turns);
        prop_assert!((2..=3).contains(&speakers.len()) && speakers.is_sorted());
        speakers.into_iter().for_each(|place| turns[place] += 1);
        prop_assert!(turns.iter().max().unwrap() - turns.iter().min().unwrap() <= 1);
    }
}

#[test]
fn a_whole_party_makes_this_transcript() {
    let mut table = Table::unattended(4, 2);
    assert_eq!(table.run(), Waiting::Closed);
    let order: Vec<_> = table
        .calls
        .iter()
        .map(|call| format!("{} {} {}", call.round, call.speaker, call.task))
        .collect();
    assert_eq!(
        order,
        [
            "1 Ann turn",
            "1 Ben turn",
            "1 Gaia summary",
            "2 Cy turn",
            "2 Dee turn",
            "2 Gaia summary",
            "2 Gaia closing"
        ]
    );
    insta::assert_snapshot!(table.markdown());
}

#[test]
fn gaia_checks_in_after_three_rounds_or_the_fourth_that_completes_the_rotation() {
    for (guests, every) in [(1, 3), (3, 3), (5, 3), (9, 3), (10, 4), (12, 4), (13, 3)] {
        let mut table = Table::attended(guests);
        for check_in in 1..=2 {
            assert!(matches!(table.run(), Waiting::CheckIn(_)));
            assert_eq!(table.party.round(), every * check_in, "{guests} guests");
            table.send(Command::Continue);
        }
    }
}

#[test]
fn an_attended_party_also_checks_in_at_the_rounds_asked_for() {
    let mut table = Table::new(Plan { rounds: Some(2), ..plan(2) }, true, LARGE);
    assert!(matches!(table.run(), Waiting::CheckIn(_)));
    assert_eq!(table.party.round(), 2);
}

#[test]
fn a_failed_turn_costs_that_turn_only() {
    use crate::call::FailureKind::*;
    for kind in [Crashed, Timeout, Empty, Truncated, Outage] {
        let mut table = Table::unattended(3, 1)
            .with(move |_, task| is_turn_of(task, "Ben").then_some(Err(kind)));
        assert_eq!(table.run(), Waiting::Closed);
        assert_eq!(table.speakers(), ["Ann Cy"]);
        has(
            &table.markdown(),
            "> Participant Ben failed this round — skipping\n> It broke\n\n**Cy:**",
        );
    }
}

#[test]
fn a_round_with_no_speaker_checks_in_at_once_and_can_be_retried() {
    let mut table = Table::attended(2).with(|_, _| Some(Err(FailureKind::Crashed)));
    let lost = Waiting::CheckIn("Nobody could speak in round 1.\nIt broke".into());
    assert_eq!(table.run(), lost);
    assert_eq!(table.send(Command::Retry).run(), lost);
    assert_eq!(table.calls.len(), 4);
    let mut table = table.with(|_, _| None);
    table.send(Command::Retry).run();
    assert_eq!(table.speakers(), ["Ann Ben"; 3]);
    assert_eq!(table.party.rounds()[0].summary(), Some("Summary of round 1."));
}

#[test]
fn an_unattended_party_stops_after_two_lost_rounds_running_and_not_before() {
    let losing = |lost: [u32; 2]| {
        Table::unattended(2, 5).with(move |party, _| {
            lost.contains(&party.round()).then_some(Err(FailureKind::Crashed))
        })
    };
    assert_eq!(losing([1, 3]).run(), Waiting::Closed);
    let mut table = losing([2, 3]);
    assert_eq!(
        table.run(),
        Waiting::Stopped("The party stopped: nobody could speak.\nIt broke".into())
    );
    assert_eq!(table.party.round(), 3);
    table.record(Event::TakenUp(Conditions::new(false, LARGE)));
    assert_eq!(table.run(), Waiting::Closed);
    assert!(matches!(
        Table::unattended(2, 1).with(|_, _| Some(Err(FailureKind::Empty))).run(),
        Waiting::Stopped(_)
    ));
}

#[test]
fn a_bad_key_stops_at_once_and_the_turn_keeps_its_place() {
    let mut table = Table::unattended(3, 1).with(|_, _| Some(Err(FailureKind::Setup)));
    assert!(matches!(table.run(), Waiting::Stopped(message) if message.contains("It broke")));
    assert_eq!(table.calls.len(), 1);
    let mut table = table.with(|_, _| None);
    table.record(Event::TakenUp(Conditions::new(false, LARGE)));
    table.run();
    assert_eq!(table.speakers(), ["Ann Ben Cy"]);
}

#[test]
fn one_guests_own_bad_key_does_not_stop_the_others() {
    let mut table = Table::unattended(2, 1);
    table.step();
    let (task, outcome) =
        (Task::Turn { speaker: "Ann".into() }, Err(Failure::new(FailureKind::Setup, "No key")));
    table.record(table.party.conclude(Finished { task, outcome, own_backend: true }));
    assert_eq!(table.run(), Waiting::Closed);
    assert_eq!(table.speakers(), ["Ben"]);
}

#[test]
fn a_failed_summary_is_recorded_costs_no_turn_and_can_be_retried() {
    let mut table = Table::attended(2)
        .with(|_, task| (*task == Task::Summary { round: 3 }).then_some(Err(FailureKind::Timeout)));
    table.run();
    assert_eq!(table.speakers(), ["Ann Ben"; 3]);
    has(&table.markdown(), "> The summary of round 3 failed\n> It broke");
    let mut table = table.with(|_, _| None);
    assert!(matches!(table.send(Command::Retry).run(), Waiting::CheckIn(_)));
    assert_eq!(table.party.rounds()[2].summary(), Some("Summary of round 3."));
}

#[test]
fn the_next_summary_covers_the_turns_of_one_that_failed() {
    let mut table = Table::unattended(2, 2)
        .with(|_, task| (*task == Task::Summary { round: 1 }).then_some(Err(FailureKind::Crashed)));
    table.run();
    assert_eq!(
        table.party.ledger().points().iter().map(|point| point.round).collect::<Vec<_>>(),
        [1, 1, 2, 2]
    );
}

#[test]
fn the_limit_on_tokens_wraps_up_with_one_more_call() {
    let mut table = Table::new(Plan { max_tokens: Some(450), vote: true, ..plan(3) }, true, LARGE);
    assert_eq!(table.run(), Waiting::Closed);
    assert_eq!(table.speakers(), ["Ann Ben Cy", "Ann"]);
    let spent: Vec<_> = table
        .party
        .spent()
        .iter()
        .map(|(speaker, usage)| (speaker.as_str(), usage.total()))
        .collect();
    assert_eq!(spent, [("Ann", 200), ("Ben", 100), ("Cy", 100), ("Gaia", 200)]);
    has(&table.markdown(), "> The limit on tokens is reached");
}

#[test]
fn a_stakeholders_body_is_read_once_as_they_first_speak() {
    let mut plan = plan(4);
    plan.guests[3].kind = Kind::Stakeholder { tags: vec![], file: "dee.md".into() };
    let mut table = Table::new(Plan { rounds: Some(4), ..plan }, false, LARGE);
    let reads = |table: &Table| {
        table.events.iter().filter(|event| matches!(event, Event::BodyRead { .. })).count()
    };
    assert_eq!(reads(table.make_calls(4)), 0);
    has(&table.make_calls(1).calls[4].prompt, "> Body of Dee");
    table.run();
    assert_eq!(reads(&table), 1);
}
