//! Agendas whose phases are held in sequence, and what each of them ends with.

use super::*;
use crate::party::agenda::{Agenda, Method};
use crate::transcript::Transcript;

const ROSES: &str =
    "phases:\n- {title: Roses, ask: What works?, blind: true}\n- {title: Thorns, ask: What hurts?}";
const BUILT_IN: [(&str, &str, &[&str]); 6] = [
    (
        "brainstorm",
        include_str!("../../../knowledge/agendas/brainstorm.yaml"),
        &["Shortlist", "Ideas"],
    ),
    (
        "decide",
        include_str!("../../../knowledge/agendas/decide.yaml"),
        &["What the room knows", "Decision table", "What would change it"],
    ),
    ("pre-mortem", include_str!("../../../knowledge/agendas/pre-mortem.yaml"), &["Risks"]),
    (
        "six-hats",
        include_str!("../../../knowledge/agendas/six-hats.yaml"),
        &[
            "White hat: facts",
            "Red hat: feelings",
            "Black hat: risks",
            "Yellow hat: benefits",
            "Green hat: new ideas",
            "Blue hat: next steps",
        ],
    ),
    (
        "focus-group",
        include_str!("../../../knowledge/agendas/focus-group.yaml"),
        &["Themes", "Questions for real people"],
    ),
    (
        "consensus",
        include_str!("../../../knowledge/agendas/consensus.yaml"),
        &["Statement", "Support", "Minority report"],
    ),
];

pub fn workshop(agenda: &str, guests: usize) -> Plan {
    let source =
        BUILT_IN.iter().find(|(name, ..)| *name == agenda).map_or(agenda, |(_, source, _)| source);
    Plan {
        agenda: Agenda { name: "mine".into(), ..serde_yaml::from_str(source).unwrap() },
        ..plan(guests)
    }
}

/// Guests and a moderator who follow every format. Ben scores against the others, and says no.
pub fn willing(party: &Party, task: &Task) -> Option<Result<String, FailureKind>> {
    let number = party.turns().len() + 1;
    let method = |index: usize| party.workshop.phase(index).unwrap().method();
    let is_ben = task.speaker() == "Ben";
    Some(Ok(match task {
        Task::Turn { .. } => match method(party.rounds().last()?.plan.phase?) {
            Method::Support => {
                format!("{}, for {}.", if is_ben { "No" } else { "Yes" }, words_of(number))
            }
            Method::Mitigations => format!("I will try {}.", words_of(number)),
            list if list.is_list() => format!(
                "Here they are:\n1. {}\n2. **{}**",
                words_of(number * 10 + 1),
                words_of(number * 10 + 2)
            ),
            _ => return None,
        },
        Task::Phase { index } => match method(*index) {
            Method::Cluster => {
                "GROUP: Trays | 1, 2\n**GROUP:** Boxes | 2, 3, 999\nMISSING: the weather".into()
            }
            Method::Options => "1. Keep it\n2. Drop it\n3. keep it.".into(),
            Method::Criteria => "- Cost\n- Taste".into(),
            _ => format!("Gaia's text of phase {index}."),
        },
        Task::Score { cell: Some((option, _)), .. } => {
            format!("My score is {}.", if is_ben { 2 + option } else { 4 - option })
        }
        Task::Score { .. } if is_ben => "| Keep it | 2 | 1 |\n| Drop it | 4/5 | 5/5 |".into(),
        Task::Score { .. } => "SCORE: 1 | 5, 4\nSCORE: 2 | 1, 4\nSCORE: 3 | 5, 5".into(),
        _ => return None,
    }))
}

fn held(plan: Plan, capabilities: Capabilities) -> Table {
    let mut table = Table::new(plan, false, capabilities).with(willing);
    assert_eq!(table.run(), Waiting::Closed);
    table
}

fn section(table: &Table, title: &str) -> String {
    let transcript = Transcript::parse(&table.markdown()).unwrap();
    transcript
        .sections
        .into_iter()
        .find(|section| section.title == title)
        .map(|section| section.body)
        .unwrap_or_default()
}

#[test]
fn a_phase_takes_the_rounds_that_it_needs_and_a_blind_one_is_heard_only_once_it_is_over() {
    for (capabilities, history) in [(LARGE, None), (LARGE, Some(100)), (SMALL, None)] {
        let table = held(Plan { history, ..workshop(ROSES, 7) }, capabilities);
        assert_eq!(table.speakers(), ["Ann Ben Cy", "Dee Eli", "Fay Gus"].repeat(2));
        for call in table.calls.iter().filter(|call| call.task == "turn" && call.round <= 3) {
            ["offers", "Summary of round", "Point", "Gist"]
                .into_iter()
                .for_each(|heard| lacks(&format!("{}{}", call.prompt, call.avoid), heard));
        }
        has(table.prompt("Ann", 4), &words_of(7));
        has(&table.markdown(), "## Round 1\n\n> Roses: What works?\n\n**Ann:**");
        has(&table.markdown(), "## Round 5\n\n**Dee:**");
        has(&section(&table, "Thorns"), &words_of(14));
    }
}

#[test]
fn a_guest_who_is_asked_something_in_a_blind_phase_stays_blind() {
    let mut table = Table::new(workshop(ROSES, 6), true, LARGE);
    table
        .make_calls(4)
        .send(Command::Ask { speakers: vec!["Fay".into()], question: "Ready?".into() })
        .run();
    has(table.prompt("Fay", 1), "> Ready?");
    lacks(table.prompt("Fay", 1), "offers");
}

#[test]
fn every_built_in_agenda_survives_a_failed_turn_and_resumes_from_any_event() {
    for ((name, _, titles), capabilities) in
        BUILT_IN.into_iter().flat_map(|agenda| [(agenda, LARGE), (agenda, SMALL)])
    {
        let speak = |party: &Party, task: &Task| {
            if party.round() == 1 && is_turn_of(task, "Ann") {
                Some(Err(FailureKind::Crashed))
            } else {
                willing(party, task)
            }
        };
        let mut whole = Table::new(workshop(name, 4), false, capabilities).with(speak);
        assert_eq!(whole.run(), Waiting::Closed);
        has(&whole.markdown(), "> Participant Ann failed this round");
        let found: Vec<_> = whole
            .party
            .memo_sections()
            .into_iter()
            .map(|section| section.title)
            .take(titles.len())
            .collect();
        assert_eq!(found, titles, "{name}");
        whole
            .party
            .plan()
            .agenda
            .phases
            .iter()
            .for_each(|phase| has(&whole.markdown(), &format!("\n> {}", phase.title)));
        if !capabilities.small {
            assert_eq!(whole.calls.len(), whole.party.plan().agenda.calls(4), "{name}");
        }
        for cut in (2..whole.events.len()).step_by(3) {
            let mut resumed = Table::blank(capabilities).with(speak);
            for event in &whole.events[..cut] {
                resumed
                    .record(serde_json::from_str(&serde_json::to_string(event).unwrap()).unwrap());
            }
            resumed.run();
            assert_eq!(resumed.markdown(), whole.markdown(), "{name} at {cut}");
        }
    }
}

#[test]
fn every_built_in_agenda_ends_with_one_guest_and_with_a_moderator_who_fails_or_only_chats() {
    for (name, ..) in BUILT_IN {
        held(workshop(name, 1), LARGE);
        for outcome in [Err(FailureKind::Crashed), Ok("Nice weather.".to_owned())] {
            let mut table = Table::new(workshop(name, 3), false, LARGE)
                .with(move |_, task| (!task.is_speech()).then(|| outcome.clone()));
            assert_eq!(table.run(), Waiting::Closed, "{name}");
            has(&table.markdown(), &words_of(3));
        }
    }
}

#[test]
fn a_round_in_which_nobody_could_speak_is_held_again() {
    let mut table = Table::new(workshop(ROSES, 2), false, LARGE)
        .with(|party, _| (party.round() <= 2).then_some(Err(FailureKind::Outage)));
    assert!(matches!(table.run(), Waiting::Stopped(_)));
    table.record(Event::TakenUp(Conditions::new(false, LARGE)));
    assert_eq!(table.run(), Waiting::Closed);
    assert_eq!(
        table.party.rounds().iter().map(|round| round.plan.focus.as_str()).collect::<Vec<_>>(),
        ["Roses", "Roses", "Roses", "Thorns"]
    );
}

#[test]
fn a_phase_can_be_for_named_guests_or_for_a_few() {
    let table = held(
        workshop(
            "phases:\n- {title: A, ask: B, speakers: 'dee, Ben'}\n- {title: C, ask: D, speakers: '2'}\n- {title: E, ask: F, speakers: baker}",
            4,
        ),
        LARGE,
    );
    assert_eq!(table.speakers(), ["Dee Ben", "Ann Cy", "Ann Ben", "Cy Dee"]);
}

#[test]
fn gaia_checks_in_between_phases_and_a_workshop_that_is_opened_again_is_a_discussion() {
    let mut table = Table::new(workshop(ROSES, 10), true, LARGE);
    assert_eq!(
        table.run(),
        Waiting::CheckIn("The next phase is Thorns. How shall we go on?".into())
    );
    assert_eq!(table.party.round(), 4);
    assert!(table.party.decide(&Command::ChangeTopic("Lunch".into())).is_err());
    assert_eq!(table.send(Command::Continue).run(), Waiting::Closed);
    assert!(matches!(table.send(Command::Continue).run(), Waiting::CheckIn(_)));
    assert!(
        table.party.rounds()[8..]
            .iter()
            .all(|round| ["build", "challenge", "decide"].contains(&round.plan.focus.as_str()))
    );
}

#[test]
fn a_brainstorm_gives_each_list_its_own_direction_and_keeps_every_idea() {
    let table = held(workshop("brainstorm", 3), LARGE);
    has(table.prompt("Ann", 1), "> people and partners");
    has(table.prompt("Ben", 1), "> prices, money and rewards");
    has(table.prompt("Ann", 2), "> the weather");
    has(table.prompt("Cy", 2), &words_of(11));
    lacks(table.prompt("Cy", 2), &words_of(41));
    let ideas = Transcript::parse(&table.markdown()).unwrap().ideas();
    let placed: Vec<_> = ideas
        .iter()
        .map(|idea| {
            format!(
                "{} {} {}",
                &idea.text[..5],
                idea.speaker.as_ref().unwrap(),
                idea.cluster.as_ref().unwrap()
            )
        })
        .collect();
    assert_eq!(
        placed[..4],
        [
            "a0011 Ann Trays",
            "a0012 Ann Trays",
            "a0021 Ben Boxes",
            "a0022 Ben Prices, money and rewards"
        ]
    );
    assert_eq!(ideas.len(), 18);
    assert!(section(&table, "Shortlist").starts_with("- █"));
    assert!(table.calls.iter().all(|call| call.task != "summary"));
}

#[test]
fn a_list_is_read_however_it_is_marked() {
    for reply in [
        "Sure:\n\n1) Trays\n2) Boxes",
        "- Trays\n  - with lids\n- **Boxes**",
        "**1. Trays**\n**2. Boxes**",
        "１．Trays\n２．Boxes",
        "* Cheap:\n  * Trays\n  * Boxes",
        "## Ideas\nTrays\nBoxes",
        "• \"Trays\"\n• Boxes",
    ] {
        let mut table =
            Table::new(workshop("phases: [{title: A, ask: B, step: ideas}]", 1), false, LARGE)
                .with(|_, task| task.is_speech().then(|| Ok(reply.into())));
        table.run();
        assert_eq!(
            points(&table),
            ["Idea: Trays (Ann, round 1)", "Idea: Boxes (Ann, round 1)"],
            "{reply}"
        );
    }
}

#[test]
fn a_decision_has_its_table_its_choice_its_dissent_and_the_criterion_that_it_hangs_on() {
    let table = held(workshop("decide", 3), LARGE);
    assert_eq!(
        section(&table, "Decision table"),
        "| Option | Cost | Taste | Mean |\n|---|---|---|---|\n| Keep it | 4.0 | 3.0 | 3.5 |\n| Drop it | 2.0 | 4.3 | 3.2 |\n\n**The choice:** Keep it\n\n\
        - Each score is a mean of blind scores from 1 to 5, given by Ann, Ben and Cy. The criteria weigh the same.\n\
        - Ben dissents, and scored this higher: Drop it.\n- Without the criterion \"Cost\", this would lead: Drop it."
    );
    lacks(table.prompt("Cy", 1), "Keep it");
    has(table.prompt("Ann", 3), "The scores favour:\n> Keep it");
    assert!(
        table
            .calls
            .iter()
            .filter(|call| call.task == "score")
            .all(|call| !call.prompt.contains("favour"))
    );
    let decision = Transcript::parse(&held(workshop("decide", 3), SMALL).markdown())
        .unwrap()
        .decision()
        .unwrap();
    assert_eq!(
        (decision.choice.as_deref(), decision.options[1].scores.as_slice()),
        (Some("Keep it"), &[Some(3.0); 2][..])
    );
}

#[test]
fn every_given_option_stands_in_the_table_even_if_nobody_scored_it() {
    let options = ["A | B \\", "<b>C</b>", "D"].map(String::from).to_vec();
    for (reply, choice) in [
        ("SCORE: 2 | 4\nSCORE: 3 | 9", Some("<b>C</b>")),
        ("SCORE: 1 | 4\nSCORE: 2 | 4", None),
        ("No idea.", None),
    ] {
        let plan = Plan {
            options: options.clone(),
            criteria: vec!["Cost".into()],
            ..workshop("decide", 2)
        };
        let mut table = Table::new(plan, false, LARGE)
            .with(|_, task| matches!(task, Task::Score { .. }).then(|| Ok(reply.into())));
        table.run();
        let decision = Transcript::parse(&table.markdown()).unwrap().decision().unwrap();
        assert_eq!(
            decision.options.iter().map(|option| option.name.clone()).collect::<Vec<_>>(),
            options
        );
        assert_eq!((decision.choice.as_deref(), decision.options[2].mean), (choice, None));
        assert!(table.calls.iter().all(|call| call.task != "options" && call.task != "criteria"));
    }
}

#[test]
fn a_pre_mortems_worst_risks_each_get_an_owner_a_sign_and_a_mitigation() {
    let mut table = Table::new(workshop("pre-mortem", 2), false, LARGE).with(|party, task| {
        if *task == Task::Closing { Some(Ok("Go on.".into())) } else { willing(party, task) }
    });
    table.run();
    let risks = section(&table, "Risks");
    let rows: Vec<Vec<_>> = risks
        .lines()
        .filter(|line| line.starts_with("| a"))
        .map(|row| row.split(" | ").collect())
        .collect();
    assert_eq!(
        rows.iter().map(|row| (row[1], row[4])).collect::<Vec<_>>(),
        [("100%", "Ann |"), ("100%", "Ben |"), ("50%", "Ann |")]
    );
    assert!(
        rows.iter().all(|row| row[2].starts_with(&row[4][..3]) && row[3].starts_with("I will try")),
        "{risks}"
    );
    has(&risks, "These risks have no owner yet:\n\n- a004");
    assert_eq!(
        table
            .party
            .actions()
            .iter()
            .map(|action| action.owner.as_deref().unwrap())
            .collect::<Vec<_>>(),
        ["Ann", "Ben", "Ann"]
    );
}

#[test]
fn a_consensus_counts_only_a_clear_yes_and_reports_the_minority_in_its_own_words() {
    let mut table = Table::new(workshop("consensus", 3), false, LARGE).with(|party, task| {
        if party.round() == 3 && is_turn_of(task, "Cy") {
            Some(Ok("Nobody knows, yes?".into()))
        } else {
            willing(party, task)
        }
    });
    table.run();
    has(table.prompt("Ann", 2), "The statement:\n> Gaia's text of phase 1.");
    assert_eq!(section(&table, "Statement"), "Gaia's text of phase 3.");
    assert_eq!(
        section(&table, "Support"),
        "- For: 1 of 3 (Ann)\n- Against: 1 of 3 (Ben)\n- No clear answer: 1 of 3 (Cy)"
    );
    assert_eq!(
        section(&table, "Minority report"),
        format!("- No, for {}. (Ben)\n- Nobody knows, yes? (Cy)", words_of(8))
    );
}

#[test]
fn a_small_model_cannot_recommend_what_the_room_has_not_chosen() {
    for (name, guests, opening) in [
        ("consensus", 1, "Adopt the statement below."),
        ("consensus", 2, "The guests did not agree"),
        ("consensus", 3, "2 of 3 guests can live with"),
        (
            "decide",
            2,
            "The scores do not decide it. These options tie at 3.0 out of 5: Keep it; Drop it.",
        ),
        (
            "decide",
            3,
            "The scores favour this option: Keep it. Its mean is 3.3 out of 5, against 3.0",
        ),
        ("pre-mortem", 3, "Before you go ahead"),
    ] {
        let takeaways = held(workshop(name, guests), SMALL).party.takeaways();
        assert!(takeaways.starts_with(opening) && !takeaways.contains("Some prose"), "{takeaways}");
    }
}
