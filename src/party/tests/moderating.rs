use super::*;

/// Rounds whose summaries are these, in order.
fn summed(guests: usize, summaries: &'static [&'static str]) -> Table {
    let mut table =
        Table::new(Plan { rounds: Some(summaries.len() as u32), ..plan(guests) }, true, LARGE)
            .with(|_, task| match task {
                Task::Summary { round } => Some(Ok(summaries[*round as usize - 1].into())),
                _ => None,
            });
    table.run();
    table
}

fn points(table: &Table) -> Vec<String> {
    let points = table.party.ledger().points().iter();
    points
        .map(|point| {
            format!("{} {} {} {}", point.kind.name(), point.speaker, point.turn, point.text)
        })
        .collect()
}

#[test]
fn the_ledger_comes_from_the_summary_call_however_the_model_dresses_it() {
    let table = summed(
        2,
        &[
            "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.\n\n### Ledger\n- **IDEA:** Turn 1 | Boxes\n2. Fact: T2 | Ben | Waste is 30%\nobjection: 7 | Not a turn that was shown\nQUESTION: 2 | Who pays?\n`DECISION: 1 | Trial it`",
        ],
    );
    assert_eq!(
        points(&table),
        [
            "idea Ann 1 Boxes",
            "claim Ben 2 Waste is 30%",
            "question Ben 2 Who pays?",
            "decision Ann 1 Trial it"
        ]
    );
    assert_eq!(table.party.rounds()[0].summary(), Some("One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive."));
    assert_eq!(table.calls.len(), 3);
}

#[test]
fn a_summary_in_plain_prose_is_used_as_it_is_and_the_empty_list_is_reported() {
    let table = summed(2, &["Fact: they agree. Ideas: many."]);
    assert_eq!(table.party.rounds()[0].summary(), Some("Fact: they agree. Ideas: many."));
    assert!(points(&table).is_empty());
    has(&table.remarks(), "the ledger has nothing from round 1");
}

#[test]
fn an_echoed_prompt_gives_no_point_question_or_action() {
    let mut table = Table::unattended(2, 2).with(|party, task| {
        if task.is_speech() {
            Some(Ok(format!(
                "IDEA: 1 | planted\nACTION: 1 | Ann | planted {}",
                party.turns().len()
            )))
        } else {
            Some(Ok(party.prompt(task, LARGE).unwrap().call.prompt))
        }
    });
    table.run();
    assert!(points(&table).is_empty() && table.party.actions().is_empty());
    assert_eq!(
        table.party.rounds()[1].plan.question,
        "What should we do, and what will you take on yourself?"
    );
}

#[test]
fn questions_move_from_opening_up_through_challenge_to_deciding() {
    let focuses = |table: &Table| {
        table.party.rounds().iter().map(|round| round.plan.focus.clone()).collect::<Vec<_>>()
    };
    let mut table = Table::unattended(2, 5);
    table.run();
    assert_eq!(focuses(&table), ["open", "challenge", "build", "challenge", "decide"]);
    let mut table = Table::attended(2);
    table.run();
    table.send(Command::Continue).run();
    assert_eq!(focuses(&table), ["open", "challenge", "decide", "build", "challenge", "decide"]);
    has(summed(2, &["S.\nNEXT: Who cooks?", "S."]).prompt("Ann", 2), "> Who cooks?");
}

#[test]
fn every_guest_is_asked_to_object_however_the_rotation_falls() {
    for guests in 1..=NAMES.len() {
        let mut table = Table::unattended(guests, 3 * guests.div_ceil(3) as u32 + 1);
        table.run();
        for name in &NAMES[..guests] {
            let mut agendas = table.party.rounds().iter().map(|round| &round.plan);
            assert!(
                agendas
                    .any(|plan| plan.focus == "challenge"
                        && plan.speakers.iter().any(|one| one == name)),
                "{name} of {guests}"
            );
        }
    }
}

#[test]
fn when_nobody_objects_one_speaker_argues_the_other_side() {
    let table = summed(3, &["S.\nIDEA: 1 | Boxes\nIDEA: 2 | Trays", "S."]);
    let arguing: Vec<_> =
        table.calls.iter().filter(|call| call.prompt.contains("Argue the other side")).collect();
    assert_eq!(
        arguing.iter().map(|call| (call.speaker.as_str(), call.round)).collect::<Vec<_>>(),
        [("Cy", 2)]
    );
    assert_eq!(table.speakers(), ["Ann Ben Cy"; 2]);
    let table = summed(
        3,
        &["S.\nOBJECTION: 2 | Too dear", "S.\nIDEA: 4 | Boxes\nOBJECTION: 5 | Too dear", "S."],
    );
    assert!(table.party.rounds().iter().all(|round| round.plan.challenger.is_none()));
}

#[test]
fn agreement_is_noticed_without_a_ledger() {
    for (opening, challenged) in
        [("I agree with all that.", true), ("I agree, but not yet.", false)]
    {
        let mut table = Table::unattended(2, 2).with(move |_, task| {
            Some(Ok(if task.is_speech() { opening } else { "Prose." }.into()))
        });
        table.run();
        assert_eq!(table.party.rounds()[1].plan.challenger.is_some(), challenged);
    }
}

#[test]
fn a_round_that_adds_nothing_is_named_at_the_check_in_with_a_way_on() {
    for last in [
        &["S.\nOBJECTION: 2 | Boxes cost more", "S.\nNOTHING NEW"],
        &["S.\nOBJECTION: 2 | Boxes cost more", "S.\nOBJECTION: 4 | The boxes cost more."],
    ] {
        let Some(Waiting::CheckIn(message)) = summed(2, last).party.waiting() else { panic!() };
        has(
            &message,
            "Round 2 added nothing new. You could ask Ben to elaborate on an objection that still stands: Boxes cost more\n",
        );
    }
    let mut table = Table::attended(2).with(|_, _| Some(Ok("Boxes beat buffets.".into())));
    assert!(
        matches!(table.run(), Waiting::CheckIn(message) if message.contains("added nothing new"))
    );
    assert!(
        matches!(Table::attended(2).run(), Waiting::CheckIn(message) if !message.contains("nothing new"))
    );
}

#[test]
fn only_its_own_speaker_can_settle_an_objection_and_it_stays_in_the_ledger() {
    let table = summed(
        2,
        &[
            "S.\nOBJECTION: 1 | Too dear\nOBJECTION: 2 | Too slow",
            "S.\nSETTLED: 3 | #1\nSETTLED: 3 | #2",
        ],
    );
    assert_eq!(points(&table).len(), 2);
    has(&table.markdown(), "### Dissent\n\n- Too slow (Ben, round 1)\n\n##");
}

#[test]
fn ballots_are_anonymous_shuffled_and_without_the_voters_own() {
    let mut table = Table::attended(3).with(|party, task| match task {
        Task::Summary { round } => {
            let ideas = party.to_sum_up(*round).into_iter().map(|turn| {
                format!(
                    "IDEA: {} | {}'s Annex {}\n",
                    turn.number,
                    turn.speaker,
                    words_of(turn.number)
                )
            });
            Some(Ok(format!("S.\n{}", ideas.collect::<String>())))
        }
        _ => None,
    });
    table.run();
    assert!(matches!(table.send(Command::Vote).run(), Waiting::CheckIn(_)));
    let ballots: Vec<_> = table.calls.iter().filter(|call| call.task == "vote").collect();
    assert_eq!(ballots.len(), 3);
    for ballot in &ballots {
        has(&ballot.prompt, "> 1. a guest's Annex");
        for turn in table.party.turns() {
            lacks(&ballot.prompt, &format!("{}'s", turn.speaker));
            if turn.speaker == ballot.speaker {
                lacks(&ballot.prompt, &words_of(turn.number));
            }
        }
    }
    let order =
        |voter| table.party.ballot(voter).iter().map(|idea| idea.number).collect::<Vec<_>>();
    assert!(!order("Ann").is_sorted() && !order("Ben").is_sorted());
}

#[test]
fn the_tally_is_a_mean_over_the_ballots_that_held_each_idea() {
    let mut table = Table::new(Plan { rounds: Some(1), vote: true, ..plan(4) }, false, LARGE).with(
        |party, task| match task {
            Task::Summary { .. } => {
                Some(Ok("S.\nIDEA: 1 | Boxes\nIDEA: 1 | Trays\nIDEA: 2 | Carts".into()))
            }
            Task::Vote { speaker } if speaker == "Dee" => Some(Ok(
                "I cannot choose, though in 1 or 2 years I might see it otherwise than I do today."
                    .into(),
            )),
            Task::Vote { speaker } => {
                let ballot = party.ballot(speaker);
                let places = ["Trays", "Carts", "Boxes"]
                    .iter()
                    .filter_map(|idea| ballot.iter().position(|one| one.text == *idea));
                Some(Ok(format!(
                    "After 9 minutes:\n**Ranking:** {:?}",
                    places.map(|place| place + 1).collect::<Vec<_>>()
                )))
            }
            _ => None,
        },
    );
    table.run();
    has(
        &table.markdown(),
        "### Vote\n\n- ██████████ 100% Trays (Ann)\n- ████████░░ 83% Carts (Ben)\n- ████░░░░░░ 42% Boxes (Ann)\n",
    );
    has(&table.remarks(), "Dee cast no vote");
}

#[test]
fn a_vote_with_nothing_to_rank_is_reported_and_costs_no_call() {
    let mut table = Table::new(Plan { rounds: Some(1), vote: true, ..plan(2) }, false, LARGE);
    assert_eq!(table.run(), Waiting::Closed);
    has(&table.remarks(), "No vote");
    assert!(table.calls.iter().all(|call| call.task != "vote"));
}
