use super::*;
use crate::call::{Capabilities, FailureKind};

fn closed(closing: &'static str) -> Table {
    let mut table =
        Table::unattended(2, 2).with(move |party, task| match (task, party.turns().len()) {
            (Task::Closing, _) => Some(Ok(closing.into())),
            (Task::Turn { .. }, 0) => Some(Ok("I will weigh the breakfast waste.".into())),
            (Task::Turn { .. }, 3) => Some(Ok("我会调查客人的早餐习惯。".into())),
            _ => None,
        });
    table.run();
    table
}

fn actions(table: &Table) -> Vec<(Option<&str>, &str, Option<usize>)> {
    table
        .party
        .actions()
        .iter()
        .map(|action| (action.owner.as_deref(), action.text.as_str(), action.turn))
        .collect()
}

#[test]
fn an_action_item_keeps_its_owner_only_if_a_turn_of_theirs_bears_it_out() {
    let table = closed(
        "- Less waste\nACTION: 1 | Ann | Weigh the leftovers\nACTION: 2 | ann | Report breakfast waste\nACTION: 1 | Ben | Weigh the waste\n\
         ACTION: 1 | Ann | Buy a yacht\nACTION: 1 | Zed | Weigh breakfast\nACTION: 4 | Ben | 调查早餐习惯",
    );
    assert_eq!(
        actions(&table),
        [
            (Some("Ann"), "Weigh the leftovers", Some(1)),
            (Some("Ann"), "Report breakfast waste", Some(1)),
            (None, "Weigh the waste", None),
            (None, "Buy a yacht", None),
            (None, "Weigh breakfast", None),
            (Some("Ben"), "调查早餐习惯", Some(4)),
        ]
    );
    has(&table.markdown(), "- [ ] Unassigned: Buy a yacht");
}

#[test]
fn an_ordinary_list_under_a_heading_is_read_too() {
    let table = closed(
        "## Takeaways\n- Less waste\n\n**Action items:**\n- [ ] **Ann:** Weigh the waste\n\nThanks, all.",
    );
    assert_eq!(actions(&table), [(Some("Ann"), "Weigh the waste", Some(1))]);
    assert_eq!(table.party.takeaways(), "- Less waste\n\n\nThanks, all.");
}

#[test]
fn a_closing_in_plain_prose_has_no_items_and_says_so() {
    let table = closed("It went well.");
    has(&table.markdown(), "## Summary\n\nIt went well.");
    has(&table.markdown(), "## Action Items\n\nNone.");
    has(&table.remarks(), "No action items");
}

#[test]
fn a_failed_closing_is_recorded_keeps_the_dissent_and_can_be_retried() {
    let mut table = Table::unattended(2, 1)
        .with(|_, task| (*task == Task::Closing).then_some(Err(FailureKind::Timeout)));
    assert_eq!(table.run(), Waiting::Closed);
    has(&table.markdown(), "> The closing failed\n> It broke");
    has(&table.markdown(), "### Dissent");
    let mut table = table.with(|_, _| None);
    table.send(Command::Retry).run();
    assert_eq!(table.party.takeaways(), "- Takeaway");
}

#[test]
fn round_one_is_not_forgotten_in_round_thirty() {
    let mut table = Table::new(
        Plan { rounds: Some(30), ..plan(3) },
        false,
        Capabilities {
            window: 8_192,
            small: false,
            schema: false,
            tools: false,
            conversation: false,
        },
    );
    table.run();
    has(table.prompt("Ann", 30), &words_of(1));
    has(table.prompt("Gaia", 30), &format!("from turn 1. Objection: Point {}", words_of(1)));
    has(&table.markdown(), &format!("### Dissent\n\n- Point {} (Ann, round 1)", words_of(1)));
}

#[test]
fn the_facilitator_edits_reassigns_drops_and_adds_items() {
    let mut table = closed("ACTION: 1 | Ann | Weigh it\nACTION: 1 | Ann | Buy a yacht");
    table
        .send(Command::EditAction { index: 0, text: "Weigh\nit daily".into() })
        .send(Command::Reassign { index: 0, owner: Some("Ben".into()) })
        .send(Command::DropAction(1))
        .send(Command::AddAction { owner: None, text: "Ask the chef".into() });
    assert_eq!(
        actions(&table),
        [(Some("Ben"), "Weigh it daily", Some(1)), (None, "Ask the chef", None)]
    );
    assert!(table.party.decide(&Command::DropAction(2)).is_err());
}

#[test]
fn a_draft_is_made_from_the_discussion() {
    for (capabilities, start) in [
        (LARGE, "# PRD — Boxes\n\nSome prose."),
        (SMALL, "# PRD — Boxes\n\n## Problem\n\nSome prose.\n\n## Goals"),
    ] {
        let mut table = Table::new(Plan { rounds: Some(1), ..plan(2) }, false, capabilities);
        table.run();
        assert_eq!(
            table.send(Command::Draft { workflow: Workflow::Prd, idea: "Boxes".into() }).run(),
            Waiting::Closed
        );
        has(&table.party.draft().unwrap().text, start);
        has(&table.calls.last().unwrap().prompt, &words_of(2));
    }
}
