//! The closing memo: its length, its dissent, corrected figures, and the facilitator's changes.

use super::*;
use crate::party::memo::word_count;

fn memo(table: &Table) -> String {
    table
        .markdown()
        .split_once("\n## Summary\n")
        .unwrap()
        .1
        .split("\n## Ledger\n")
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn a_memo_stays_under_450_words_and_what_is_left_out_is_in_the_appendix() {
    let closing: String = (0..50)
        .map(|point| format!("- Takeaway {point} {}.\n", "goes on and on ".repeat(5)))
        .collect();
    let mut table = Table::unattended(6, 80)
        .with(move |_, task| (*task == Task::Closing).then(|| Ok(closing.clone())));
    table.run();
    assert!(word_count(&memo(&table)) < 450, "{}", memo(&table));
    has(&memo(&table), "more objections, from Ann, Dee.");
    has(&memo(&table), "- Takeaway 0 ");
    has(table.markdown().split_once("\n## Ledger\n").unwrap().1, "- Takeaway 49 ");
    has(&table.calls.last().unwrap().prompt, "Your last memo was far too long");
    assert_eq!(
        crate::transcript::Transcript::parse(&table.markdown()).unwrap(),
        table.party.transcript()
    );
}

#[test]
fn an_objection_stands_in_the_memo_whatever_the_closing_makes_of_it() {
    let mut table = Table::unattended(2, 1).with(|_, task| match task {
        Task::Summary { .. } => Some(Ok("S.\nOBJECTION: 1 | Boxes cost more\nOBJECTION: 2 | Trays cost more too\nOBJECTION: 2 | The franchise forbids it".into())),
        Task::Closing => Some(Ok("Go ahead.\nDISSENT: 1, 2, 3 | Both options cost more.".into())),
        _ => None,
    });
    table.run();
    has(
        &memo(&table),
        "### Dissent\n\n- Both options cost more. (Ann and Ben, round 1)\n- The franchise forbids it (Ben, round 1)\n",
    );
}

#[test]
fn the_memo_gives_the_figure_that_the_facilitator_corrected() {
    for remark in [
        "Correction: the budget is 12,000, not 20,000.",
        "Sorry, the budget is 12k.",
        "The budget was cut from €20.000 to €12.000.",
    ] {
        let topic = "Keep the buffet? The budget is 20,000.".to_owned();
        let mut table =
            Table::new(Plan { topic, rounds: Some(2), ..plan(2) }, false, LARGE).with(|_, task| {
                match task {
                    Task::Summary { round: 1 } => {
                        Some(Ok("S.\nDECISION: 1 | Spend all 20,000 on boxes".into()))
                    }
                    Task::Summary { .. } => Some(Ok("Only prose.".into())),
                    Task::Closing => Some(Ok("Try boxes. They fit our 20,000.".into())),
                    _ => None,
                }
            });
        table.make_calls(3).send(Command::Say(remark.into())).run();
        has(&memo(&table), "Try boxes.\n\n### Given by the facilitator\n\n- ");
        has(&memo(&table), "12");
        lacks(&memo(&table), "20,000");
        has(&points(&table)[0], "; superseded");
        has(
            &table.calls.last().unwrap().prompt,
            "used a figure that the facilitator has corrected",
        );
    }
}

#[test]
fn another_figure_is_no_correction() {
    for remark in
        ["The training budget is 5,000.", "We now have 3 vans.", "Is the budget not 12,000?"]
    {
        let mut table =
            Table::new(Plan { topic: "The budget is 20,000.".into(), ..plan(2) }, false, LARGE);
        table.make_calls(1).send(Command::Say(remark.into()));
        assert!(table.party.corrections().is_empty(), "{remark}");
    }
}

#[test]
fn the_facilitator_edits_the_memo_or_asks_for_it_again() {
    let mut table = Table::unattended(2, 1);
    assert!(table.party.decide(&Command::EditMemo("Early".into())).is_err());
    table.run();
    table
        .send(Command::EditMemo("Wait a year.\n\n### Dissent\n\n- Mine".into()))
        .send(Command::DropAction(0));
    assert_eq!(
        memo(&table),
        "\nWait a year.\n\n### Dissent\n\n- Mine\n\n## Action Items\n\nNone.\n"
    );

    let mut table = table.with(|_, _| Some(Err(FailureKind::Crashed)));
    assert_eq!(
        table.send(Command::RewriteMemo("Lead with the cost".into())).run(),
        Waiting::Closed
    );
    has(&memo(&table), "Wait a year.");
    let mut table = table.with(|_, _| None);
    table.send(Command::Retry).run();
    has(&table.calls.last().unwrap().prompt, "> Lead with the cost");
    assert_eq!((table.party.takeaways().as_str(), table.party.actions()), ("- Takeaway", &[][..]));
}

#[test]
fn the_record_says_that_the_guests_are_personas_with_the_model_and_the_documents() {
    let documents = vec![Document { name: "brief.md".into(), text: "Text".into() }];
    let mut table = Table::new(Plan { documents, ..plan(2) }, false, LARGE);
    table.run();
    has(
        &table.markdown(),
        "\n\n> The guests are AI personas, not real people. Model: cmd. Documents: brief.md.\n\n## Round 1",
    );
}
