//! What a small model is asked, and what is kept of its answers.

use super::*;

const OVEN: &str = "Our only oven is full until nine.";

/// Ann, who knows about the oven, says these in turn.
fn saying(turns: &'static [&'static str]) -> Table {
    let mut plan = Plan { rounds: Some(turns.len() as u32), ..plan(1) };
    plan.guests[0].persona.convictions =
        vec![OVEN.into(), "I train every apprentice myself.".into()];
    let mut table = Table::new(plan, false, SMALL).with(|party, task| match task {
        Task::Turn { .. } => Some(Ok(turns[party.turns().len()].into())),
        _ => None,
    });
    table.run();
    table
}

fn ledger(table: &Table) -> Vec<String> {
    let points = table.party.ledger().points().iter();
    points.map(|point| format!("{}: {}", point.kind.name(), point.text)).collect()
}

#[test]
fn the_ledger_quotes_what_a_speaker_knows_and_answers_without_the_openings() {
    let table = saying(&[
        "My point is this:\nour only oven is full until nine. That limits daily output badly.\n\n\
         My idea is to keep the buffet. Bake trays of rolls overnight.",
        "One point matters here: I train every apprentice myself.\n\n\
         The risk I see is that, at night, nobody watches the dough. \
         Another risk is that flour prices double. In my work, ovens break every winter.",
        "Who else would pay for extra shifts?",
    ]);
    assert_eq!(
        ledger(&table),
        [
            &format!("fact: {OVEN}"),
            "idea: Bake trays of rolls overnight.",
            "objection: At night, nobody watches the dough.",
            "objection: Flour prices double."
        ]
    );
    // Neither the objection nor the question is something to do.
    has(&table.calls.last().unwrap().prompt, "> Bake trays of rolls overnight.\n");
}

#[test]
fn a_back_end_that_ignores_openings_gives_the_same_points() {
    let table = saying(&["Our only oven is full until nine. We could bake rolls overnight."]);
    assert_eq!(ledger(&table), [&format!("fact: {OVEN}"), "idea: We could bake rolls overnight."]);
}

#[test]
fn each_conviction_is_stated_once_and_no_opening_holds_any_of_it() {
    let mut table = Table::new(Plan { rounds: Some(3), ..plan(1) }, false, SMALL);
    table.run();
    has(table.prompt("Ann", 1), "What you care about: Ann distrusts buffets");
    has(table.prompt("Ann", 2), "What you care about: Ann believes in yeast");
    let asked = table.calls.iter().flat_map(|call| &call.sentences);
    let stated = asked.filter(|sentence| sentence.prompt.starts_with("Your point:"));
    assert_eq!(stated.count(), 2);
    let [point, answer, ..] = &table.calls[0].sentences[..] else { panic!("too few sentences") };
    has(&point.prompt, "Ann distrusts buffets");
    lacks(&point.prompt, "What do you propose?");
    has(&answer.prompt, "What do you propose?");
    lacks(&answer.prompt, "Your point");
    has(&table.calls[2].system, "> Gist of turn 1.");
    for call in table.calls.iter().filter(|call| call.task == "turn") {
        assert!(call.sentences.len() >= 3);
        let given: String =
            (call.sentences.iter()).map(|sentence| sentence.opening.as_str()).collect();
        assert_eq!(words::shared(&words::stems("Ann Baker buffet yeast"), &given), 0);
    }
}

#[test]
fn a_party_in_another_language_gets_no_english_openings() {
    let language = Some("Español".into());
    let mut table = Table::new(Plan { language, ..plan(2) }, false, SMALL);
    table.run();
    has(table.prompt("Ann", 1), "What you care about: Ann distrusts buffets");
    for call in &table.calls {
        assert!(call.opening.is_none() && call.sentences.is_empty());
    }
}

#[test]
fn a_guest_who_has_only_objected_gets_no_action_item() {
    let mut table = Table::new(Plan { rounds: Some(3), ..plan(4) }, false, SMALL);
    table.run();
    let owners: Vec<_> =
        table.party.actions().iter().map(|action| action.owner.as_deref()).collect();
    assert_eq!(owners, [Some("Ann"), Some("Ben")]);
}

#[test]
fn a_ballot_that_recites_its_choice_counts_for_that_idea_alone() {
    let mut table = Table::new(Plan { rounds: Some(1), vote: true, ..plan(3) }, false, SMALL);
    table.run();
    let ballot: Vec<_> = table.party.ballot("Ann").iter().map(|idea| idea.number).collect();
    for reply in [
        "The best idea is number 2: Hire 1 more baker for the early shift, so that the rolls are warm.",
        "2. Hire 1 more baker now",
        "The best idea is number 2.",
    ] {
        assert_eq!(table.party.ranking("Ann", reply), [ballot[1]], "{reply}");
    }
    assert_eq!(table.party.ranking("Ann", "2, 1 is how I rank them"), [ballot[1], ballot[0]]);
}
