use super::*;

const ODD: &str = include_str!("../../../tests/fixtures/boards/odd-ids.yaml");
const LIST: &str = include_str!("../../../tests/fixtures/boards/gaia-list.yaml");

fn outline(text: &str) -> Vec<(String, String, Status)> {
    let board = Board::parse(text).unwrap();
    board
        .stories()
        .map(|(epic, story)| (epic.id.clone(), story.key.clone(), story.status()))
        .collect()
}

#[test]
fn an_id_selects_its_story_and_no_longer_one() {
    let board = Board::parse(
        "development_status:\n  epic-11: backlog\n  11-1-a: backlog\n  epic-1: backlog\n  1-10-b: backlog\n  1-1-c: backlog\n",
    )
    .unwrap();
    for asked in ["1-1", "1.1", "E1-S1", "1-1-c", "story-1.1", "1-1-renamed"] {
        assert_eq!(board.story(asked).unwrap().1.key, "1-1-c", "{asked}");
    }
    assert!(board.story("1").is_err() && board.story("1-2").is_err());
    let odd = Board::parse(ODD).unwrap();
    for (asked, key) in [
        ("11.1", "11-1-7-day-view"),
        ("2.5.1", "2.5-1-cleanup"),
        ("3a-1", "3a-1-search"),
        ("3a-plus.1", "3a-plus-1-facets"),
        ("4.1", "e4-s1-roles"),
    ] {
        assert_eq!(odd.story(asked).unwrap().1.key, key);
    }
}

#[test]
fn an_id_that_two_stories_share_is_refused() {
    let board = Board::parse("development_status:\n epic-1: backlog\n 1-1-a: done\n 1-1-b: done\n")
        .unwrap();
    assert_eq!(board.story("1.1").unwrap_err().message(), "1.1 could be 1-1-a or 1-1-b");
    assert_eq!(board.story("1-1-b").unwrap().1.line, 4);
}

#[test]
fn a_board_reads_the_same_however_it_was_typed() {
    let clean = outline("development_status:\n  epic-1: backlog\n  1-1-a: done\n  1-2-b: review\n");
    for typed in [
        "---\nDevelopment Status:\r\tEpic-1: backlog\r\t1-1-a : DONE\r\t1-2-b:review\r".replace("---\n", ""),
        "development_status: # all\n  1-1-a: 'done'\n      \"1-2-b\": review # x: y\n  epic-1:\nnotes:\n  1-3-c: done\n".into(),
        "development_status:\n  epic-1:\n    1-1-a:\n      done\n    1-2-b:\n      title: B\n      status: review\n...\n".into(),
        "development_status:\n- epic-1: backlog\n- 1-1-a: {by: \"a, b\", status: done}\n- 1-2-b: review".into(),
        "```yaml\nstories:\n- {key: 1-1-a, status: Done.}\n- {key: 1-2-b, status: review}\n```\n".into(),
        "stories:\n- {key: 1-1-a, status: done}\n-\n  gates:\n    status: done\n    - x\n  status: review\n  key: 1-2-b\n".into(),
    ] {
        assert_eq!(outline(&typed), clean, "{typed}");
    }
}

#[test]
fn what_could_be_misread_is_refused_by_its_line() {
    for (text, message) in [
        (
            "development_status:\n  1-1: done\n  1-1: review\n",
            "lines 2 and 3 both give the status of 1-1",
        ),
        (
            "development_status:\n  epic-1: done\n1-1: review\n",
            "line 3 is not indented under `development_status:`",
        ),
        (
            "development_status:\n  epic-1: done\nEpic two\n  2-1: review\n",
            "line 3 is not indented under `development_status:`",
        ),
        ("development_status:\n  1-1 done\n", "line 2 is not `key: status`"),
        ("development_status:\n  1-1: *done\n", "line 2 has a status that is not a plain word"),
        (
            "development_status: {1-1: done}\n",
            "line 1 has a value on the line of `development_status:`",
        ),
        (
            "development_status:\ndevelopment_status:\n",
            "line 2 starts a second `development_status:`",
        ),
        (
            "stories:\n\t- key: E1-S1\n    status: done\n",
            "line 2 starts a story that is indented with both tabs and spaces",
        ),
        ("stories:\n  - key: E1-S1\n", "line 2 starts a story with no `status`"),
        (
            "stories:\n  - key: E1-S1\n    status: done\n    key: E1-S2\n",
            "line 4 repeats a field of its story",
        ),
    ] {
        assert_eq!(Board::parse(text).unwrap_err().message(), message);
    }
}

#[test]
fn limits_are_enforced() {
    let many: String = (0..=100_000).map(|n| format!(" {n}: a\n")).collect();
    let refusal =
        |body: &str| Board::parse(&format!("development_status:\n{body}")).unwrap_err().message();
    assert_eq!(refusal(&many), "line 100002 is past the limit of 100000 entries");
    assert_eq!(
        refusal(&format!(" {}: done", "k".repeat(251))),
        "line 2 has a key over the limit of 250 characters"
    );
}

#[test]
fn an_epic_set_aside_has_no_next_story() {
    let text = "development_status:\n epic-1: deferred\n 1-1: backlog\n epic-2: contexted\n 2-1: drafted\n";
    assert_eq!(Board::parse(text).unwrap().next().unwrap().key, "2-1");
}

#[test]
fn an_empty_status_gets_its_spaces() {
    let set = |line: &str| {
        Board::set_status(&format!("development_status:\n {line}"), "a", Status::Done).unwrap()
    };
    assert_eq!(set("a:\r\n"), "development_status:\n a: done\r\n");
    assert_eq!(set("a: # note"), "development_status:\n a: done # note");
    assert_eq!(set("a: \"\""), "development_status:\n a: \"done\"");
}

#[test]
fn braces_without_a_status_are_refused_since_an_edit_would_break_them() {
    let text = "development_status:\n epic-1: backlog\n 1-1: {owner: Ana, points: 3}\n";
    let error = Board::set_status(text, "1-1", Status::Done).unwrap_err();
    assert_eq!(error.message(), "line 3 has no `status` between its braces");
}

#[test]
fn a_list_between_braces_may_end_in_any_character() {
    let text = "stories:\n - {key: 1-1, by: [Ana, René], status: done}\n";
    assert_eq!(outline(text), [("1".into(), "1-1".into(), Status::Done)]);
}

#[test]
fn a_status_change_alters_no_other_byte() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let (end, listed) = (pick(&["\n", "\r\n"]), pick(&["map", "list"]) == "list");
        let target = pick(&["1-1", "1-10", "11-1", "1-1-é"]);
        let head = if listed { "stories" } else { "development_status" };
        let mut before = format!("# 1-1: review{end}at: {{project-root}}/x{end}{head}:{end}");
        let mut after = before.clone();
        for key in ["11-1", "1-10", "1-1-é", "1-1"] {
            let (quote, gap) = (pick(&["", "'", "\""]), pick(&[" ", "   ", "\t"]));
            let old = pick(&["backlog", "In Progress", "移動済み", "review"]);
            let note = pick(&["", "  ", " # was: backlog", "\t# 1-1: done"]);
            let line = |status: &str| {
                if listed {
                    format!("  - key: {key}{end}    status:{gap}{quote}{status}{quote}{note}{end}")
                } else {
                    format!("  {key}:{gap}{quote}{status}{quote}{note}{end}{end}")
                }
            };
            before += &line(old);
            after += &line(if key == target { "done" } else { old });
        }
        assert_eq!(Board::set_status(&before, target, Status::Done).unwrap(), after);
    }
}

#[test]
fn fuzz_board_edits() {
    const NESTED: &str = "development_status:\n  epic-1:\n    status: backlog\n  1-1: {status: review, by: [a, b]}\n  1-2:\n    drafted\n  '1-3':\n  1-4: \"done\" # x\n";
    let fuzzer = crate::fuzz::Fuzzer {
        samples: &[ODD, LIST, NESTED],
        words: &["epic-", "status:", "key: ", "stories:", "  - ", "-retro", "done", "---", "&a "],
        cases: 500,
    };
    fuzzer.run(|text| {
        let Ok(board) = Board::parse(text) else {
            return false;
        };
        let before = outline(text);
        for (at, (_, story)) in board.stories().enumerate() {
            assert!(board.story(&story.key).is_ok());
            let mut expected = before.clone();
            expected[at].2 = Status::Done;
            let changed = Board::set_status(text, &story.key, Status::Done).unwrap();
            assert_eq!(outline(&changed), expected);
            assert!(changed.starts_with(&text[..story.span.start]));
            assert!(changed.ends_with(&text[story.span.end..]));
        }
        true
    });
}
