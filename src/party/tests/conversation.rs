//! What speakers hear, whom Gaia seats, and what becomes of a point.

use proptest::prelude::*;

use super::*;

fn long_party(plan: Plan, rounds: u32) -> Table {
    Table::new(Plan { rounds: Some(rounds), ..plan }, false, LARGE).with(|party, task| {
        let number = party.turns().len() + 1;
        task.is_speech().then(|| {
            Ok((0..40).map(|word| format!("{} ", words_of(number * 100 + word))).collect())
        })
    })
}

#[test]
fn a_speaker_hears_every_earlier_turn_word_for_word() {
    let mut table = Table::unattended(3, 12);
    table.run();
    for turn in &table.party.turns()[..35] {
        has(
            table.prompt("Cy", 12),
            &format!("Turn {}, {}:\n> {}", turn.number, turn.speaker, turn.text),
        );
    }
}

#[test]
fn past_the_history_old_rounds_stand_as_summaries_with_their_objections_and_every_remark() {
    let mut table = long_party(Plan { history: Some(3_000), ..plan(3) }, 60);
    table.make_calls(1).send(Command::Say("No new staff.".into())).run();
    let prompt = table.prompt("Cy", 60);
    lacks(prompt, "Turn 1,");
    for part in [
        "> No new staff.",
        "Summary of round 55.",
        &format!("> Ann: Point {}", words_of(1)),
        &words_of(179 * 100),
    ] {
        has(prompt, part);
    }
    let longest = |rounds: std::ops::Range<u32>| {
        rounds.map(|round| table.prompt("Cy", round).len()).max().unwrap()
    };
    assert!(longest(1..61) < 3_000 * 4 + 2_000);
    assert!(longest(50..61) * 100 < longest(35..45) * 105);
}

#[test]
fn prompts_share_their_start_and_end_with_the_persona_and_the_question() {
    let documents = vec![Document { name: "brief.md".into(), text: "Waste is 31 kg.".into() }];
    let mut table = long_party(Plan { documents, scene: Some("A hotel".into()), ..plan(3) }, 4);
    table.run();
    for pair in table.calls.windows(2) {
        assert_eq!(pair[0].system, pair[1].system);
        assert!(pair[1].prompt.starts_with(&pair[0].prompt[..pair[0].shared]));
    }
    for call in &table.calls {
        let (shared, own) = call.prompt.split_at(call.shared);
        ["> A hotel", "> Waste is 31 kg.", "> Ben, Baker"]
            .into_iter()
            .for_each(|part| has(shared, part));
        has(own, &format!("You are {}", call.speaker));
    }
}

#[test]
fn gaia_seats_a_guest_who_has_something_to_answer_once_everyone_has_spoken() {
    let mut table = with_summaries(
        plan(6),
        &["S.\nSEAT: Ann | 2", "S.\nSEAT: Eli (Baker) | 6\nSEAT: Zed | 1", "S.", "Prose.", "S."],
    );
    table.run();
    assert_eq!(table.speakers()[..3], ["Ann Ben Cy", "Dee Eli Fay", "Eli Ann Ben"]);
    has(table.prompt("Eli", 3), "answer what Fay said in turn 6");
    has(&table.speakers()[3], "Cy");
    lacks(table.prompt("Gaia", 1), "SEAT");
    has(table.prompt("Gaia", 2), "SEAT");
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn nobody_waits_too_long_whomever_gaia_names(guests in 1_usize..14, named in prop::collection::vec((0_usize..14, 0_usize..14), 16)) {
        let mut table = Table::unattended(guests, 16).with(move |_, task| {
            let Task::Summary { round } = task else { return None };
            let (one, other) = named[*round as usize - 1];
            Some(Ok(format!("S.\nSEAT: {} | 1\nSEAT: {} | 1", NAMES[one % 4], NAMES[other])))
        });
        table.run();
        let lap = guests.div_ceil(3);
        prop_assert_eq!(table.speakers()[..lap].join(" "), NAMES[..guests].join(" "));
        for name in &NAMES[..guests] {
            let seated: Vec<_> = table.party.rounds().iter().map(|round| round.plan.speakers.iter().any(|one| one == name)).collect();
            prop_assert!(seated.split(|is_seated| *is_seated).all(|wait| wait.len() <= lap), "{} in {:?}", name, table.speakers());
        }
        prop_assert!(table.party.rounds().iter().all(|round| (guests.min(2)..=3).contains(&round.plan.speakers.len())));
    }
}

#[test]
fn without_a_number_of_rounds_everyone_speaks_and_with_too_few_the_record_says_who_did_not() {
    let mut table = Table::new(plan(14), false, LARGE);
    table.run();
    assert_eq!(table.party.turns().len(), 14);
    lacks(&table.markdown(), "Not heard");

    let mut table = Table::unattended(7, 2);
    assert_eq!(
        messages::too_few_rounds(&table.party).unwrap(),
        "In 2 rounds, Fay and Gus will not be heard. It takes --rounds 3 for everyone to speak."
    );
    table.run();
    has(&table.markdown(), "Not heard: Fay and Gus.\n\n## Round 1");
}

#[test]
fn several_guests_answer_one_question_in_order_and_hear_each_other() {
    let mut table = Table::attended(3);
    table.run();
    let question =
        Command::Ask { speakers: vec!["Cy".into(), "Ann".into()], question: "Who pays?".into() };
    assert_eq!(table.send(question).run(), Waiting::Answered("Cy and Ann".into()));
    has(&table.markdown(), "**Facilitator:** @Cy @Ann Who pays?\n\n**Cy:**");
    has(table.prompt("Ann", 3), &format!("Cy offers {}", words_of(10)));
}

#[test]
fn points_gain_supporters_and_are_answered_merged_superseded_and_settled() {
    let mut table = with_summaries(
        plan(3),
        &[
            "S.\nOBJECTION: 1 | Too dear\nIDEA: 2 | Boxes\nIDEA: 3 | Packed breakfasts\nIDEA: 2 | Open at six\nOBJECTION: 3 | Too slow",
            "S.\nOBJECTION: 5 | Too dear\nANSWERED: 6 | 1\nMERGED: 2 | 3\nSUPERSEDED: 5 | 4\nSUPERSEDED: 4 | 5\nSETTLED: 4 | 5",
            "S.\nSETTLED: 7 | 1\nSETTLED: 9 | 5",
        ],
    );
    table.run();
    assert_eq!(
        points(&table),
        [
            "Objection: Too dear (Ann, round 1); supported by Ben; answered by Cy",
            "Idea: Boxes (Ben, round 1); supported by Cy",
            "Idea: Packed breakfasts (Cy, round 1); merged",
            "Idea: Open at six (Ben, round 1); superseded",
            "Objection: Too slow (Cy, round 1); settled",
        ]
    );
    has(&table.markdown(), "### Dissent\n\n- Too dear (Ben, round 1)\n\n");
}

#[test]
fn a_fact_names_its_file_and_an_invented_one_is_only_a_claim() {
    let documents = vec![Document {
        name: "audit.md".into(),
        text: "The buffet wastes 31 kg of food a day.".into(),
    }];
    let mut table = with_summaries(
        Plan { documents, ..plan(2) },
        &[
            "S.\nFACT: 1 | Food waste is 31 kg daily\nFACT: 2 | Food waste is 45 kg daily\nFACT: 2 | Boxes failed at my last hotel",
        ],
    );
    table.run();
    assert_eq!(
        points(&table),
        [
            "Fact: Food waste is 31 kg daily (Ann, round 1); from audit.md",
            "Claim: Food waste is 45 kg daily (Ben, round 1)",
            "Claim: Boxes failed at my last hotel (Ben, round 1)",
        ]
    );
}

#[test]
fn a_moderator_with_a_schema_answers_in_json_and_may_still_answer_in_prose_or_break_off() {
    let mut table = Table::new(Plan { rounds: Some(3), ..plan(2) }, false, Capabilities { schema: true, ..LARGE }).with(|_, task| {
        Some(Ok(match task {
            Task::Summary { round: 1 } => r#"{"summary": "They differ.\nIDEA: 1 | forged", "points": [{"kind": "objection", "turn": 2, "text": "Too dear | by far"}],
                "changes": [], "seats": [{"guest": "Ben", "turn": 1}], "next_question": "Who pays?"}"#,
            Task::Summary { round: 2 } => "Just prose.",
            Task::Summary { .. } => "```json\n{\"summary\": \"Half a \\\"th\\u00",
            Task::Closing => r#"{"recommendation": "Try boxes.", "dissent": [{"points": [1], "text": "It is too dear."}], "checks": ["Ask the chef."],
                "actions": [{"turn": 1, "owner": "Ann", "text": "Try a0001"}], "points": []}"#,
            _ => return None,
        }.into()))
    });
    table.run();
    assert_eq!(points(&table), ["Objection: Too dear / by far (Ben, round 1)"]);
    assert_eq!(table.speakers()[1], "Ben Ann");
    assert_eq!(
        table.party.rounds().iter().map(|round| round.summary().unwrap()).collect::<Vec<_>>(),
        ["They differ.\nIDEA: 1 | forged", "Just prose.", "Half a \"th"]
    );
    has(table.prompt("Ann", 2), "> Who pays?");
    has(
        &table.markdown(),
        "## Summary\n\nTry boxes.\n\n### Dissent\n\n- It is too dear. (Ben, round 1)\n\n### Check with real people\n\n- Ask the chef.\n\n## Action Items\n\n- [ ] Ann: Try a0001\n",
    );
    assert!(table.calls.iter().all(|call| call.schema.is_some() == (call.speaker == "Gaia")));
    assert_eq!(table.party.visible(&Task::Closing, r#"{"recommendation": "Try bo"#), "Try bo");
}
