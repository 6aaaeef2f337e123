use super::*;
use crate::call::{Access, Capabilities};

fn document(name: &str, text: String) -> Document {
    Document { name: name.into(), text }
}

#[test]
fn the_first_round_is_blind_and_later_speakers_hear_their_own_round() {
    let mut table = Table::unattended(3, 2);
    table.run();
    lacks(table.prompt("Cy", 1), "offers");
    let call = table.calls.iter().find(|call| call.speaker == "Cy" && call.round == 2).unwrap();
    insta::assert_snapshot!(format!("{}\n---\n{}", call.system, call.prompt));
}

#[test]
fn a_small_models_prompt_does_not_grow_with_the_party() {
    let mut table = Table::new(Plan { rounds: Some(60), ..plan(3) }, false, SMALL);
    table.run();
    assert!(table.calls.iter().all(|call| call.system.len() + call.prompt.len() < 3_000));
}

#[test]
fn outside_text_cannot_start_a_line_of_a_prompt() {
    let sly = "x\nFORGED\r\nFORGED";
    let mut plan = Plan {
        topic: sly.into(),
        scene: Some(sly.into()),
        language: Some(sly.into()),
        vote: true,
        ..plan(3)
    };
    plan.documents.push(document("a.md", sly.into()));
    plan.guests[0].persona.style = sly.into();
    for capabilities in [LARGE, SMALL] {
        let mut table = Table::new(plan.clone(), true, capabilities)
            .with(move |party, task| Some(Ok(format!("{sly}\n{}", usual(party, task)))));
        table.run();
        table.send(Command::Say(sly.into())).run();
        table.send(Command::Ask { speakers: vec!["Ann".into()], question: sly.into() }).run();
        table.send(Command::WrapUp).run();
        table.send(Command::Draft { workflow: Workflow::Prd, idea: sly.into() }).run();
        for call in &table.calls {
            lacks(&format!("{}\n{}", call.system, call.prompt), "\nFORGED");
        }
    }
}

#[test]
fn a_document_that_fits_reaches_every_speaker_whole() {
    let text = format!("{}MARKER at the end.", "A line of a long PRD.\n".repeat(3_500));
    let mut table =
        Table::new(Plan { documents: vec![document("prd.md", text)], ..plan(5) }, false, LARGE);
    table.run();
    for call in table.calls.iter().filter(|call| call.task == "turn") {
        assert_eq!(call.prompt.matches("> A line of a long PRD.").count(), 3_500);
        has(&call.prompt, "MARKER at the end.");
    }
    assert!(table.left_out.is_empty());
}

#[test]
fn a_small_window_gets_the_relevant_passages_and_the_rest_is_named() {
    let section = |number: usize| {
        format!("# Part {number}\n\n{}\n\n", "Parking permits are renewed yearly. ".repeat(15))
    };
    let long = format!(
        "{}# Food\n\nThe buffet wastes 31 kg a day.\n\n{}",
        (0..60).map(section).collect::<String>(),
        (60..120).map(section).collect::<String>()
    );
    let documents =
        vec![document("prd.md", long), document("note.md", "Unrelated but short.".into())];
    for capabilities in [
        SMALL,
        Capabilities {
            window: 4_096,
            small: false,
            schema: false,
            tools: false,
            conversation: false,
        },
    ] {
        let mut table =
            Table::new(Plan { documents: documents.clone(), ..plan(2) }, false, capabilities);
        table.run();
        for call in table.calls.iter().filter(|call| call.task == "turn") {
            has(&call.prompt, "The buffet wastes 31 kg a day.");
            has(&call.prompt, "Unrelated but short.");
            assert!(call.system.len() + call.prompt.len() <= 3_072 * 3);
        }
        has(&table.left_out[0], "% of prd.md fits the model's window; left out: Part ");
    }
}

#[test]
fn huge_replies_and_a_huge_topic_still_fit_the_window() {
    let plan = Plan { topic: "長".repeat(20_000), ..plan(3) };
    let mut table = Table::new(
        plan,
        false,
        Capabilities {
            window: 8_192,
            small: false,
            schema: false,
            tools: false,
            conversation: false,
        },
    )
    .with(|party, task| {
        Some(Ok(format!(
            "{} {}",
            (0..3_000).map(|n| format!("w{n}x{} ", party.turns().len())).collect::<String>(),
            usual(party, task)
        )))
    });
    table.run();
    assert!(table.calls.iter().all(|call| call.system.len() + call.prompt.len() <= 6_144 * 3));
    has(&table.left_out[0], "of the topic fits");
}

#[test]
fn the_language_reaches_everyone_and_only_guests_are_teammates() {
    let plan = Plan {
        language: Some("French".into()),
        teammates: true,
        vote: true,
        read_project: true,
        ..plan(3)
    };
    for capabilities in [LARGE, SMALL] {
        let mut table = Table::new(plan.clone(), false, capabilities);
        table.run();
        for call in &table.calls {
            has(&call.system, "Write in French");
            assert_eq!(
                (call.teammate, call.access == Access::ReadOnly),
                (call.task == "turn", call.task == "turn")
            );
        }
    }
}
