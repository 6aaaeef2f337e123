use super::*;
use crate::call::FailureKind;

fn ask(speaker: &str, question: &str) -> Command {
    Command::Ask { speakers: vec![speaker.into()], question: question.into() }
}

#[test]
fn a_question_gets_one_answer_and_then_the_round_goes_on_in_order() {
    let mut table = Table::attended(3);
    assert_eq!(table.make_calls(1).send(ask("Cy", "Why?")).run(), Waiting::Answered("Cy".into()));
    assert_eq!(table.calls.len(), 2);
    has(table.prompt("Cy", 1), "The facilitator asks you:\n> Why?");
    table.send(Command::Continue).run();
    assert_eq!(table.speakers()[..2], ["Ann Cy Ben Cy", "Ann Ben Cy"]);
    has(&table.markdown(), "**Facilitator:** @Cy Why?\n\n**Cy:** Cy offers");
}

#[test]
fn a_guest_who_is_asked_to_elaborate_hears_their_own_last_turn() {
    let mut table = Table::attended(9);
    table.run();
    table.send(ask("Ann", "")).run();
    has(table.prompt("Ann", 3), &format!("Turn 1, Ann:\n> Ann offers {}", words_of(1)));
    has(table.prompt("Ann", 3), "elaborate");
}

#[test]
fn a_remark_reaches_everyone_who_speaks_after_it() {
    let mut table = Table::attended(3);
    table.make_calls(2).send(Command::Say("Think of cost".into())).run();
    for (speaker, round) in [("Cy", 1), ("Gaia", 1), ("Ann", 2), ("Cy", 2)] {
        has(table.prompt(speaker, round), "> Think of cost");
    }
    has(table.prompt("Ann", 3), "Think of cost");
    table.send(Command::Say("And staff".into())).make_calls(1);
    has(table.prompt("Ann", 4), "> And staff");
}

#[test]
fn a_new_topic_starts_blind_and_those_who_were_cut_off_speak_first() {
    let mut table = Table::attended(5);
    table.make_calls(1).send(Command::ChangeTopic("Parking".into())).run();
    assert_eq!(table.speakers()[..3], ["Ann", "Ben Cy", "Dee Eli"]);
    has(table.prompt("Gaia", 1), "Keep the buffet?");
    has(table.prompt("Cy", 2), "> Parking");
    lacks(table.prompt("Cy", 2), "Ben offers");
    lacks(table.prompt("Cy", 2), "On record");
    has(&table.markdown(), "## Round 2\n\n> Topic changed to: Parking");
    assert_eq!(table.party.round(), 4);
}

#[test]
fn guests_come_and_go_between_turns() {
    let mut table = Table::attended(3);
    table
        .make_calls(1)
        .send(Command::Dismiss("Ben".into()))
        .send(Command::Invite(vec![guest("Ann"), guest("Zoë")]))
        .run();
    assert_eq!(table.speakers(), ["Ann Cy", "Ann Cy Zoë", "Ann Cy Zoë"]);
    has(&table.markdown(), "**Participants:** Ann, Ben, Cy, Zoë");
    has(&table.markdown(), "> Ben leaves the party\n\n> Zoë joins the party");
    assert!(table.party.decide(&ask("Ben", "Hello?")).is_err());
    assert!(Table::attended(1).party.decide(&Command::Dismiss("Ann".into())).is_err());
}

#[test]
fn a_retried_turn_takes_its_own_place() {
    let mut table = Table::attended(3).with(|party, task| {
        (is_turn_of(task, "Ann") && party.turns().is_empty()).then_some(Err(FailureKind::Crashed))
    });
    table.make_calls(2).send(Command::Retry).run();
    assert_eq!(table.speakers()[0], "Ann Ben Cy");
}

#[test]
fn with_nothing_failed_the_last_turn_is_spoken_again() {
    let mut table = Table::attended(2);
    assert_eq!(
        table.make_calls(1).send(Command::Pause).send(Command::Retry).run(),
        Waiting::Paused
    );
    assert_eq!(table.speakers(), ["Ann"]);
    lacks(&table.markdown(), &words_of(1));
    has(&table.markdown(), &words_of(2));
}

#[test]
fn a_skipped_turn_is_no_failure() {
    let mut table = Table::attended(1);
    table.step();
    table.send(Command::Skip).run();
    assert_eq!(table.speakers(), ["", "Ann", "Ann"]);
    has(&table.markdown(), "> The facilitator skipped Ann's turn");
}

#[test]
fn wrapping_up_in_mid_round_sums_up_what_was_said() {
    let mut table = Table::attended(3);
    assert!(table.party.decide(&Command::WrapUp).is_err());
    assert_eq!(table.make_calls(1).send(Command::WrapUp).run(), Waiting::Closed);
    assert_eq!(
        table.calls.iter().map(|call| call.task.as_str()).collect::<Vec<_>>(),
        ["turn", "summary", "closing"]
    );
}

#[test]
fn a_follow_up_is_one_to_one_with_the_discussion_as_context() {
    let mut table = Table::unattended(2, 1);
    table.run();
    table.send(ask("Ann", "A secret?")).run();
    assert_eq!(table.send(ask("Ben", "And you?")).run(), Waiting::Closed);
    for part in ["> - Takeaway", "> Summary of round 1.", "one to one"] {
        has(table.prompt("Ben", 1), part);
    }
    lacks(table.prompt("Ben", 1), "A secret?");
    table.send(ask("Ann", "More?")).run();
    has(table.prompt("Ann", 1), "A secret?");
    assert_eq!(table.party.transcript().follow_up.len(), 6);
    assert!(table.party.decide(&Command::Say("Hello".into())).is_err());
}

#[test]
fn a_closed_party_can_be_opened_again() {
    let mut table = Table::attended(2);
    table.run();
    table.send(Command::WrapUp).run();
    table.send(Command::Continue).run();
    assert_eq!((table.party.round(), table.party.closing()), (6, None));
}

#[test]
fn typed_text_is_cleaned_and_bounded() {
    assert_eq!(checked(" a\x1b[31mb\r\n", "topic").unwrap(), "ab");
    has(&checked(" ", "topic").unwrap_err().message(), "empty");
    has(&checked(&"x".repeat(20_001), "topic").unwrap_err().to_string(), "--context");
}
