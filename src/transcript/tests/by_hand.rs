//! Transcripts as people leave them after an editor.

use super::*;

#[test]
fn the_way_a_file_is_saved_or_typed_changes_nothing() {
    let edits: [&[(&str, &str)]; 17] = [
        &[("\n", "\r\n")],
        &[("\n", "\r")],
        &[("# Party", "---\ntags: [hotel]\n---\n\nFor Monday\n\n# Party")],
        &[("# Party Mode —", "# party mode -")],
        &[("# Party Mode —", "# 🎉 Party Mode:")],
        &[("# Party Mode — ", "# ")],
        &[("**Date:**", "- Date:"), ("**Participants:**", "- PARTICIPANTS:")],
        &[(", [Stakeholder]", ",\n[Stakeholder]")],
        &[(":** ", "**: ")],
        &[("## Round ", "## ROUND #")],
        &[("## Action Items", "## ✅ Action items:")],
        &[("## Action Items", "### Action Items")],
        &[("\n\n**", "\n**")],
        &[("\n\n## ", "\n\n\n\n## ")],
        &[("\n\n#", "\n\n---\n\n#")],
        &[("\n\n**", "\n\n---\n\n**")],
        &[("- [ ]", "* []"), ("- [x]", "1. [X]")],
    ];
    for edit in edits {
        let file = edit.iter().fold(FORMAT_1.to_owned(), |file, (from, to)| file.replace(from, to));
        assert_ne!(file, FORMAT_1);
        assert_eq!(Transcript::parse(&file), Ok(fixture()), "{edit:?}");
    }
}

fn with_actions(list: &str) -> String {
    party_with("Green.").to_markdown().replace("None.", list)
}

#[test]
fn action_items_are_read_as_people_keep_them() {
    let list = "\
- [X] Ada: Buy tea
- [✓] **Theo:** Boil
  the water
  - from the tap
- ~~Ada: Find cups~~
- Meet at 10:30, see https://example.com
- [ ] Decide what we do about the biscuits: soon
  - [x] Theo: Count them";
    assert_eq!(
        Transcript::parse(&with_actions(list)).unwrap().action_items,
        [
            item(Some("Ada"), "Buy tea", true),
            item(Some("Theo"), "Boil the water - from the tap", true),
            item(Some("Ada"), "Find cups", true),
            item(None, "Meet at 10:30, see https://example.com", false),
            item(None, "Decide what we do about the biscuits: soon", false),
            item(Some("Theo"), "Count them", true),
        ]
    );
}

#[test]
fn ticking_changes_the_box_and_no_other_byte() {
    let file = with_actions("- [] Ada: One\n* Theo: Two\n- [X] Three").replace('\n', "\r\n");
    let tick = |index| Transcript::tick(&file, index).unwrap();
    assert_eq!(tick(0), file.replace("[] Ada", "[x] Ada"));
    assert_eq!(tick(1), file.replace("* Theo: Two", "* [x] Theo: Two"));
    assert_eq!(tick(2), file);
    assert!(Transcript::tick(&file, 3).is_err());
}

#[test]
fn what_was_added_by_hand_is_kept() {
    let file = party_with("Green.")
        .to_markdown()
        .replace("## Round 1", "## Round 1: Leaves\n\nWe began late.")
        .replace("Green.", "Green.\n\n> as Lu Yu wrote\n\nAnd hot.")
        + "\n## My notes\n\nCall the shop.\n";
    let party = Transcript::parse(&file).unwrap();
    assert_eq!(
        party.rounds[0].entries,
        [
            Entry::Note("Leaves".into()),
            Entry::Note("We began late.".into()),
            turn("Ada", "Green.\n\n> as Lu Yu wrote\n\nAnd hot."),
            turn("Theo", "Milk first."),
        ]
    );
    assert_eq!(party.sections[0].body, "Call the shop.");
}

#[test]
fn a_fence_left_open_hides_nothing() {
    let file = with_actions("- [ ] Ada: Buy tea").replace("Green.", "Green.\n\n```sh\nbrew");
    let party = Transcript::parse(&file).unwrap();
    assert_eq!(party.rounds[0].entries[1], turn("Theo", "Milk first."));
    assert_eq!(party.action_items.len(), 1);
}

#[test]
fn escape_codes_in_a_file_do_not_come_out_of_it() {
    let file = FORMAT_1
        .replace("Mary", "Ma\x1b[2Jry")
        .replace("## ", "\x1b[1m## ")
        .replace("phones", "pho\x1b]0;title\x07nes");
    assert_eq!(Transcript::parse(&file), Ok(fixture()));
}

#[test]
fn a_space_before_an_escaped_colon_is_no_part_of_the_name() {
    let party = Transcript::parse("# Party Mode\n## Round 1\n**Mary \\:** Yes.").unwrap();
    assert_eq!(party.rounds[0].entries, [turn("Mary", "Yes.")]);
}

#[test]
fn turns_without_a_round_heading_are_kept() {
    let file = "# Party Mode Transcript: Ovens\n\n**Date:** 2026-02-03\n**Participants:** Odile\n**Mode:** quick\n\n---\n\n**Sam:** Sundays?\n\n🥖 **Odile**: By four.\n";
    let party = Transcript::parse(file).unwrap();
    let turn = |speaker: &str, text: &str| Entry::Turn {
        speaker: speaker.to_owned(),
        text: text.to_owned(),
    };
    assert_eq!(party.topic, "Ovens");
    assert_eq!(party.rounds[0].entries, [turn("Sam", "Sundays?"), turn("Odile", "By four.")]);
}

#[test]
fn no_image_and_no_script_link_is_live_in_the_markdown() {
    let words = "![a](https://a.test/p.png) [b](JavaScript:x()) <javascript:x()> [c](javascript&#58;x) [ok](https://a.test)";
    let party = Transcript {
        topic: words.to_owned(),
        summary: format!("{words}\n\n![r]\n\n[r]: https://a.test/p.png"),
        ..Transcript::default()
    };
    let markdown = party.to_markdown();
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&markdown));
    assert!(
        !html.contains("<img")
            && !html.to_lowercase().contains("href=\"javascript")
            && html.contains(">ok</a>"),
        "{html}"
    );
    assert_eq!(Transcript::parse(&markdown).unwrap(), party);
}

#[test]
fn a_transcript_of_nothing_but_marks_is_refused() {
    let file = format!("# Party Mode — T\n\n## Round 1\n\n**A:** {}", "[`".repeat(2_100_000));
    assert!(Transcript::parse(&file).unwrap_err().message().contains("limit of 4 million"));
}

#[test]
fn a_tick_may_be_an_emoji_or_a_stroke() {
    let file = with_actions(
        "- [✔\u{fe0f}] Ada: One\n- [ ] Ada: ~~One~~\n- [/] Ada: One\n- Ada: ~~Two~~ One ~~Three~~",
    );
    let items = Transcript::parse(&file).unwrap().action_items;
    assert_eq!(items.iter().map(|item| item.done).collect::<Vec<_>>(), [true, true, false, false]);
    assert!(
        items[..3].iter().all(|item| item.owner.as_deref() == Some("Ada") && item.action == "One")
    );
}

#[test]
fn the_ledger_is_an_appendix_in_any_case() {
    let file = with_actions("None.\n\n## LEDGER\n\n- Idea: Soup (Ada, round 1)");
    assert_eq!(Transcript::parse(&file).unwrap().memo_and_appendices().1.len(), 1);
}
