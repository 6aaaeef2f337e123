use super::*;
use crate::text;

const LONG: &str = "We should replace the buffet with breakfast boxes that guests order the night before, because waste is our largest cost.";

/// Ann's first turn, where she gives this reply every time.
fn heard(reply: &str) -> Table {
    let reply = reply.to_owned();
    let mut table = Table::unattended(2, 1)
        .with(move |_, task| is_turn_of(task, "Ann").then(|| Ok(reply.clone())));
    table.run();
    table
}

#[test]
fn a_reply_a_little_over_its_budget_is_kept_whole() {
    let reply =
        "Thanks.\n\nGood question.\n\nOne objection:\n\n- a\n- b\n\nThe contract runs until 2029.";
    let table = heard(reply);
    assert_eq!(
        (table.party.turns()[0].text.as_str(), table.calls[1].speaker.as_str()),
        (reply, "Ben")
    );
}

#[test]
fn a_reply_far_over_its_budget_is_asked_for_once_more_and_the_one_that_is_kept_is_whole() {
    let long: String = (0..9)
        .map(|paragraph| format!("Paragraph {}.\n\n", words_of(paragraph)))
        .collect::<String>()
        + "The end.";
    for (second, kept) in [
        (Ok("Short.".to_owned()), "Short."),
        (Ok(long.clone()), &long),
        (Err(FailureKind::Crashed), &long),
    ] {
        let first = long.clone();
        let mut table = Table::unattended(1, 1).with(move |party, task| {
            task.is_speech()
                .then(|| if party.set_aside.is_none() { Ok(first.clone()) } else { second.clone() })
        });
        table.run();
        has(&table.calls[1].prompt, "Your last reply was far too long.");
        assert_eq!(table.party.turns()[0].text, kept);
    }
}

#[test]
fn a_reply_that_echoes_the_prompt_or_takes_another_role_is_never_kept() {
    for reply in [
        "Fine. Reply in 2 to 3 short paragraphs of talk, with no headings.",
        "As Ben, I say no.",
        "Well, I am Ben, and I say no.",
        "Ann, I see your point.",
    ] {
        assert_eq!(heard(reply).speakers(), ["Ben"], "{reply}");
    }
    for reply in [
        "As Ben said, I must cut costs.",
        "As a baker, I say no.",
        "Like you and as much as Ben, I want it.",
    ] {
        assert_eq!(heard(reply).party.turns()[0].text, reply);
    }
}

#[test]
fn a_models_scaffolding_is_left_out() {
    for reply in [
        "<think>\nplan\n</think>\n\nMine.",
        "plan\n</think>\nMine.",
        "**Ann:** Mine.",
        "**Ann**: Mine.",
        "🥐 Ann: Mine.",
        "Assistant: Mine.",
        "Sure! Here's my response as Ann:\n\nMine.",
        "```markdown\nMine.\n```",
        "Mine.<|im_end|>\n<|im_start|>user\nMore",
    ] {
        assert_eq!(heard(reply).party.turns()[0].text, "Mine.", "{reply}");
    }
    has(&heard("<think>never finished").markdown(), "Participant Ann failed");
}

#[test]
fn ordinary_words_that_look_like_scaffolding_stay() {
    for reply in [
        "Strip the `</think>` tag and `<|im_end|>` too.",
        "Here is the trouble:\n\nIt costs too much.",
        "Mine.\n\nBen: your figure is wrong.",
        "**Ben:** fair point.\n\n**Gaia:** the sum is wrong.",
        "Who does what:\n- Ben: the menu",
        "A log:\n```\nBen: hello\n```",
        "## Round 9\n\n**Theo:** is not in this room.",
    ] {
        assert_eq!(heard(reply).party.turns()[0].text, reply);
    }
}

#[test]
fn words_written_for_another_guest_are_left_out_and_that_is_said() {
    for other in ["**Ben:** I agree.", "Ben (Baker): I agree.", "**Moderator summary:** I agree."] {
        let table = heard(&format!("Mine.\n\n{other}"));
        assert_eq!(table.party.turns()[0].text, "Mine.");
        has(&table.markdown(), "> Words that Ann wrote for ");
    }
}

#[test]
fn a_reply_that_is_all_anothers_part_is_asked_for_once_more_and_then_fails() {
    let table = heard("Ben: I love it.");
    has(&table.calls[1].prompt, "Your last reply spoke as Ben.");
    assert_eq!(table.speakers(), ["Ben"]);
    has(
        &table.markdown(),
        "> Participant Ann failed this round — skipping\n> The reply spoke as Ben, although it was asked for twice",
    );
    lacks(&table.markdown(), "I love it");
}

#[test]
fn a_copy_is_set_aside_and_the_speaker_asked_again() {
    let mut table = Table::unattended(2, 1).with(|party, task| {
        (task.is_speech() && party.set_aside.is_none()).then(|| Ok(LONG.into()))
    });
    table.run();
    assert_eq!(table.markdown().matches(LONG).count(), 1);
    assert_eq!(table.speakers(), ["Ann Ben"]);
    has(&table.remarks(), "Ben's reply repeats what Ann said in round 1, so Gaia asks once more");
}

#[test]
fn a_second_copy_is_marked_and_kept_off_the_ledger_and_no_more_is_spent_on_it() {
    let mut table = Table::unattended(2, 3).with(|party, task| {
        (is_turn_of(task, "Ben") || party.turns().is_empty()).then(|| Ok(LONG.into()))
    });
    table.run();
    assert_eq!(table.markdown().matches("is not counted as a view of its own").count(), 3);
    assert!(table.party.ledger().points().iter().all(|point| point.speaker == "Ann"));
    assert_eq!(table.calls.iter().filter(|call| call.speaker == "Ben").count(), 4);
}

#[test]
fn what_streams_is_screened_too() {
    let party = Table::attended(2).party;
    let turn = Task::Turn { speaker: "Ann".into() };
    assert_eq!(party.visible(&turn, "<think>hm"), "");
    assert_eq!(party.visible(&turn, "A.\n\nBen: I agree"), "A.");
    assert_eq!(party.visible(&Task::Summary { round: 1 }, "Prose.\nIDEA: 1 | x"), "Prose.");
}

#[test]
fn a_sentence_goes_on_past_a_title_a_colon_and_a_list_number() {
    let text = "Dr. Okafor wants this:\n\n1. Boxes by May 12. Then trays.";
    assert_eq!(
        text::sentences(text).collect::<Vec<_>>(),
        ["Dr. Okafor wants this:\n\n1. Boxes by May 12.", "Then trays."]
    );
}

#[test]
fn talk_of_chat_marks_and_responses_is_kept_whole() {
    for reply in [
        "The token <|im_end|> leaks, so do NOT ship.",
        "We log \"<|eot_id|>\" as text. Stop that.",
        "It fails on this:\n\n```\n<think>\nplan\n</think>\n<|end|>\n```\n\nThat is all.",
        "Here is why response times doubled:\n- the cache is off",
        "Here's the reply rate by month:\n- May: 4%",
    ] {
        assert_eq!(crate::text::reply::unwrapped(reply, &[]), reply);
    }
}
