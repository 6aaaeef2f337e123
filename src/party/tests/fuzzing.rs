//! Whatever a model replies, the party ends and its transcript reads back.

use super::*;
use crate::fuzz::Fuzzer;
use crate::text;
use crate::transcript::Transcript;

#[test]
fn fuzz_replies() {
    let fuzzer = Fuzzer {
        samples: &[
            "RANKING: 2, 1\nIDEA: 1 | Bake at night\n- **OBJECTION:** 2 | Ann's oven is small\nSETTLED: 4 | 2\nNEXT: Who pays?",
            "<think>Hm.</think>\n**Ann:** Dr. Ben is right. 1. Ask.\n\nBen: I agree.\n\nAction items:\n- [ ] Ann: Ask Ben\nACTION: 1 | Ben | Ask",
        ],
        words: &[
            "Ann",
            "Ben: ",
            "Gaia: ",
            "FACT: 1 | ",
            "NOTHING NEW",
            "<|im_end|>",
            "</think>",
            " will ",
            "## Round 2",
        ],
        cases: 60,
    };
    fuzzer.run(|reply| {
        // As a back end hands it over.
        let reply = text::clean(reply).trim().to_owned();
        let mut heard = false;
        for capabilities in [LARGE, SMALL] {
            let reply = reply.clone();
            let plan = Plan { vote: true, rounds: Some(2), ..plan(2) };
            let mut table = Table::new(plan, false, capabilities).with(move |party, task| {
                drop(party.visible(task, &reply[..reply.floor_char_boundary(reply.len() / 2)]));
                Some(Ok(reply.clone()))
            });
            table.run();
            let read = Transcript::parse(&table.markdown()).unwrap();
            assert_eq!(read.rounds.len(), table.party.rounds().len());
            assert_eq!(read.action_items.len(), table.party.actions().len());
            for turn in table.party.turns() {
                assert!(table.events.iter().any(|event| matches!(
                    event,
                    Event::Turn { reply, .. } if reply.text.contains(&turn.text)
                )));
                heard = true;
            }
        }
        heard
    });
}

#[test]
fn a_party_goes_on_from_the_highest_round_number() {
    let earlier = format!("# Party Mode\n## Round {}\n**Ann:** Yes.", u32::MAX);
    let plan = Plan { earlier: serde_json::from_value(earlier.into()).ok(), ..plan(2) };
    let mut table = Table::new(plan, true, LARGE);
    table.send(Command::Continue).make_calls(4);
    has(&table.markdown(), "Ben offers");
}
