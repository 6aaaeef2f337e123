//! The moderator's format, as capable models really bend it.

use super::*;

const SAID: [&str; 2] = [
    "Keep breakfast downstairs, and time every room.",
    "Weigh the bins, then pilot a plated menu.",
];

/// One round, a remark, and these replies of the moderator's.
fn minuted(summary: &'static str, closing: &'static str) -> Table {
    let mut table = Table::unattended(2, 1).with(move |party, task| {
        Some(Ok(match task {
            Task::Summary { .. } => summary,
            Task::Closing => closing,
            _ => SAID[party.turns().len()],
        }
        .into()))
    });
    table.make_calls(1).send(Command::Say("The budget must fall.".into()));
    table.run();
    table
}

fn points(table: &Table) -> Vec<String> {
    let points = table.party.ledger().points().iter();
    points.map(|point| format!("{} {} {}", point.kind.name(), point.speaker, point.text)).collect()
}

#[test]
fn a_point_finds_its_turn_however_it_is_cited() {
    for (line, expected) in [
        ("IDEA：２｜定食を試す。", "idea Ben 定食を試す。"),
        ("- **FACT**: Turn 1 (Ann) | Rooms empty.", "claim Ann Rooms empty."),
        ("DECISION: 1, 2 | Pilot a menu.", "decision Ben Pilot a menu."),
        ("OBJECTION: Ann | Too dear.", "objection Ann Too dear."),
        ("DECISION: all | Weigh the bins.", "decision Ben Weigh the bins."),
        ("IDEA: Time every room.", "idea Ann Time every room."),
        ("FACT: facilitator | Spend less.", "fact Facilitator Spend less."),
    ] {
        assert_eq!(points(&minuted(line, "Done.")), [expected], "{line}");
    }
    for line in ["IDEA: 9 | Weigh the bins.", "IDEA: all | Buy a yacht.", "IDEA: 1 | None."] {
        assert_eq!(points(&minuted(line, "Done.")), [""; 0], "{line}");
    }
}

#[test]
fn titles_and_empty_tags_are_no_part_of_the_prose() {
    let table = minuted(
        "**Round 1 summary**\n\nThey agree.\n\nThey differ.\n\nBuild on it.\n\n---\n\n## 台帳\n\n\
         IDEA: 2 | Pilot.\n\nObjections:\nQUESTION: none\nDECISION: None this round.\nSETTLED: (none)\nNEXT:\nWhat now?",
        "Here are the takeaways:\n\n- **Decision:** pilot.\n- **Next:** tell the owner.\n\n**Action items**\n\nACTION: none",
    );
    let round = &table.party.rounds()[0];
    assert_eq!(round.summary(), Some("They agree.\n\nThey differ.\n\nBuild on it."));
    assert_eq!(round.next_question.as_deref(), Some("What now?"));
    assert_eq!(table.party.takeaways(), "- **Decision:** pilot.\n- **Next:** tell the owner.");
    assert_eq!(table.party.actions(), []);
}

#[test]
fn an_owner_is_known_however_the_name_is_dressed() {
    for (line, expected) in [
        ("ACTION：2｜Benさん｜Weigh the bins", &[Some("Ben")][..]),
        ("ACTION: 2 | ベン | Weigh the bins", &[Some("Ben")]),
        ("ACTION: 2 | Ben (Baker) | Weigh the bins", &[Some("Ben")]),
        ("ACTION: 2 | Ann and Ben | Weigh the bins", &[Some("Ben")]),
        ("ACTION: 1, 2 | Ann & Ben | Time the pilot", &[Some("Ann"), Some("Ben")]),
        ("ACTION: 2 | Benedict | Weigh the bins", &[None]),
        ("ACTION: 2 | ベン | Buy a yacht", &[None]),
    ] {
        let table = minuted("Fine.", line);
        let owners = table.party.actions().iter().map(|item| item.owner.as_deref());
        assert_eq!(owners.collect::<Vec<_>>(), expected, "{line}");
    }
}

#[test]
fn the_closing_and_a_draft_know_every_topic_and_an_early_remark() {
    let mut table = Table::attended(2);
    table.make_calls(1).send(Command::Say("No new staff.".into())).run();
    table.send(Command::ChangeTopic("Late check-out?".into())).run();
    table.send(Command::WrapUp).run();
    let draft = Command::Draft { workflow: Workflow::Prd, idea: "Boxes".into() };
    table.send(draft).run();
    for call in &table.calls[table.calls.len() - 2..] {
        has(&call.prompt, "> No new staff.");
        has(&call.prompt, "> Keep the buffet?\n> And then: Late check-out?");
    }
    has(&table.calls.last().unwrap().prompt, &format!("> Ann: Try {}", words_of(1)));
}

#[test]
fn a_point_of_the_facilitators_outlives_the_transcript() {
    let earlier = minuted("FACT: Facilitator | Spend less.", "Done.").markdown();
    has(&earlier, "- Fact: Spend less. (Facilitator, round 1)");
    let plan = Plan { earlier: serde_json::from_value(earlier.into()).ok(), ..plan(2) };
    assert_eq!(points(&Table::new(plan, true, LARGE)), ["fact Facilitator Spend less."]);
}
