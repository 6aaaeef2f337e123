//! What a small model is asked, and what is kept of its answers.

use super::*;

const TURNS: [&str; 4] = [
    "I like the thought of it. However, our only oven is already full until nine.",
    "We could bake the rolls overnight on spare trays. Flour went up 12% at the mill last spring.",
    "Ben, I appreciate your idea, but I worry that nobody watches rolls on trays overnight.",
    "Ann, \"I understand your concerns about stale rolls and empty trays. I propose a short trial with ten regular customers.\"",
];

fn party() -> Table {
    let mut plan = Plan { rounds: Some(2), ..plan(2) };
    plan.guests[0].persona.convictions = vec!["Our only oven is full until nine.".into()];
    let mut table = Table::new(plan, false, SMALL).with(|party, task| match task {
        Task::Turn { .. } => Some(Ok(TURNS[party.turns().len()].into())),
        Task::Gist { turn: 3 } => Some(Err(FailureKind::Crashed)),
        Task::Action { .. } => Some(Ok("I will run a trial with ten customers. And more.".into())),
        _ => None,
    });
    table.run();
    table
}

#[test]
fn a_guest_is_handed_one_turn_to_answer_and_is_given_no_words_of_their_own() {
    let table = party();
    lacks(table.prompt("Ben", 1), "oven");
    has(table.prompt("Ann", 2), &format!("Ben has just said: \"{}\"", TURNS[1]));
    has(table.prompt("Ben", 2), "Ann has just said: \"I worry that nobody watches");
    has(table.prompt("Ben", 2), "Ann said: \"I like the thought of it. Our only oven");
    assert!(
        table
            .calls
            .iter()
            .filter(|call| call.task == "turn")
            .all(|call| call.opening.is_none() && !call.prompt.contains("\n>"))
    );
}

#[test]
fn the_ledger_quotes_the_guests_without_their_courtesies() {
    assert_eq!(
        points(&party()),
        [
            "Objection: Our only oven is already full until nine. (Ann, round 1)",
            "Claim: Flour went up 12% at the mill last spring. (Ben, round 1)",
            "Idea: We could bake the rolls overnight on spare trays. (Ben, round 1)",
            "Objection: I worry that nobody watches rolls on trays overnight. (Ann, round 2)",
            "Idea: I propose a short trial with ten regular customers. (Ben, round 2)",
        ]
    );
}

#[test]
fn gaia_is_asked_one_thing_a_call_and_a_part_that_fails_costs_only_itself() {
    let table = party();
    assert_eq!(
        table.party.rounds().iter().map(|round| round.summary().unwrap()).collect::<Vec<_>>(),
        ["Gist of turn 1. Gist of turn 2.", "Gist of turn 4."]
    );
    // Ann has only objected, so she has nothing to take on.
    assert_eq!(
        table.party.actions(),
        [Action {
            owner: Some("Ben".into()),
            text: "Run a trial with ten customers.".into(),
            turn: Some(4)
        }]
    );
    has(&table.markdown(), "- Ben claimed this, and nothing bears it out yet: Flour went up 12%");
}

#[test]
fn a_promise_is_an_action_item_in_its_own_words_and_assent_is_no_dissent() {
    let said = [
        "You raise a valid concern about warm rolls going stale. This week I'll personally count my spare trays and racks.",
        "Ann is right about the risk of stale rolls on long routes. I will not bake overnight rolls without paid helpers.",
    ];
    let mut table = Table::new(Plan { rounds: Some(1), ..plan(2) }, false, SMALL)
        .with(move |party, task| task.is_speech().then(|| Ok(said[party.turns().len()].into())));
    table.run();
    assert_eq!(table.party.ledger().dissent().count(), 0);
    has(&table.markdown(), "- [ ] Ann: Count the spare trays and racks.\n");
    lacks(&table.markdown(), "Ben: Not bake");
}

#[test]
fn the_recommendation_is_written_from_where_each_guest_ended() {
    let mut table =
        Table::new(Plan { rounds: Some(2), ..plan(2) }, false, SMALL).with(|party, task| {
            let Task::Gist { turn } = task else { return None };
            Some(Ok(format!("{} holds view {turn}.", party.turn(*turn)?.speaker)))
        });
    table.run();
    let closing = table.calls.iter().find(|call| call.task == "closing").unwrap();
    has(&closing.prompt, "Where each person ended:\n- Ann holds view 3.\n- Ben holds view 4.\n\n");
}

#[test]
fn a_new_figure_for_the_same_thing_is_a_correction_without_any_word_that_says_so() {
    for (remark, corrects) in [
        ("We have 12,000 to spend, and no more.", true),
        ("We can also spend 12,000.", false),
        ("We spend 12,000 on linen.", false),
        ("It is 12,000.", false),
    ] {
        let mut table = Table::new(
            Plan { scene: Some("We can spend 20,000 on this.".into()), ..plan(2) },
            true,
            SMALL,
        );
        table.send(Command::Say(remark.into()));
        assert_eq!(
            table.party.corrections().iter().any(|one| one.outdates("It costs 20,000.")),
            corrects,
            "{remark}"
        );
    }
}

#[test]
fn a_party_in_another_language_gets_no_english_openings() {
    let mut table = Table::new(Plan { language: Some("Español".into()), ..plan(2) }, false, SMALL);
    table.run();
    assert!(table.calls.iter().all(|call| call.opening.is_none()));
    assert!(table.party.ledger().dissent().count() > 0);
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
    for reply in ["2, 1 is how I rank them", "**Ranking:**\n\n2, 1"] {
        assert_eq!(table.party.ranking("Ann", reply), [ballot[1], ballot[0]]);
    }
}

#[test]
fn a_plan_is_a_promise_and_the_facilitators_figure_is_nobodys_claim() {
    let said = [
        "The price of 14 euros covers coffee, juice and warm rolls. This week I plan to phone three rival bakeries about prices.",
        "What you're missing is that stale rolls could hurt loyal morning customers.",
    ];
    let plan = Plan { rounds: Some(1), topic: "Is 14 euros right?".into(), ..plan(2) };
    let mut table = Table::new(plan, false, SMALL)
        .with(move |party, task| task.is_speech().then(|| Ok(said[party.turns().len()].into())));
    table.run();
    lacks(&table.markdown(), "Claim:");
    has(&table.markdown(), "- [ ] Ann: Phone three rival bakeries about prices.\n");
    has(&table.markdown(), "- Stale rolls could hurt loyal morning customers. (Ben, round 1)");
}
