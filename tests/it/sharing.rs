//! `export`, `actions` and `replay`, on saved transcripts.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fixture};

const FOLDER: &str = ".gaia/artifacts/creative-artifacts";
const NAME: &str = "party-mode-2026-03-14.md";

fn transcript() -> String {
    fs::read_to_string(fixture("transcripts/format-1.md")).unwrap()
}

fn saved(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(saved(NAME), transcript());
    sandbox
}

fn later_party(actions: &str) -> String {
    format!(
        "# Party Mode — Tea\n\n**Date:** 2026-04-01\n**Participants:** Mary\n\n## Action Items\n\n{actions}\n"
    )
}

fn listed(sandbox: &Sandbox, args: &[&str]) -> Vec<u64> {
    let rows = sandbox.run(&[&["actions", "--json"], args].concat()).exits(0).json();
    let rows = rows.as_array().unwrap();
    rows.iter().map(|row| row["number"].as_u64().unwrap()).collect()
}

#[test]
fn replay_and_export_print_a_party_found_by_its_name() {
    let sandbox = project();
    assert_eq!(sandbox.run(&["replay", NAME]).exits(0).stdout, transcript());
    assert_eq!(sandbox.run(&["export", NAME]).exits(0).stdout, transcript());
    assert_eq!(sandbox.files(), [saved(NAME)]);
}

#[test]
fn with_no_name_the_latest_party_is_meant() {
    let none = Sandbox::new().run(&["replay"]).exits(1);
    assert_has(&none.stderr, "no saved party");
    let sandbox = project();
    sandbox.write(saved("party-mode-2026-04-01.md"), later_party("- [ ] Brew"));
    for command in ["replay", "export"] {
        assert_has(&sandbox.run(&[command]).exits(0).stdout, "Mode — Tea");
        let named = sandbox.run(&[command, "party-mode-2026-03-14"]).exits(0);
        assert_eq!(named.stdout, transcript());
        let missing = sandbox.run(&[command, "tea.md"]).exits(1);
        assert_has(&missing.stderr, "`gaia-party list`");
    }
}

#[test]
fn json_keeps_its_shape() {
    let json = project().run(&["export", NAME, "--format", "json"]).exits(0).stdout;
    assert_eq!(json, fs::read_to_string(fixture("transcripts/format-1.json")).unwrap());
}

#[test]
fn the_output_names_the_format_and_minutes_leave_the_rounds_out() {
    let sandbox = project();
    for name in ["out/m.HTML", "out/m.md", "out/m.json"] {
        let outcome = sandbox.run(&["export", NAME, "--minutes", "-o", name]).exits(0);
        assert_eq!(outcome.last_line(), name);
        assert_has(&sandbox.read(name), "Ask the insurer");
        assert_lacks(&sandbox.read(name), "door locks");
    }
    assert!(sandbox.read("out/m.HTML").starts_with("<!DOCTYPE html>"));
    let refused = sandbox.run(&["export", NAME, "-o", "m.pdf"]).exits(2);
    assert_has(&refused.stderr, "--format");
}

#[test]
fn an_export_replaces_an_export_and_never_a_transcript() {
    let sandbox = project();
    let other = saved("party-mode-2026-03-14-2.md");
    sandbox.write(&other, transcript());
    for target in [saved(NAME), other] {
        sandbox.run(&["export", NAME, "--minutes", "-o", &target]).exits(1);
        assert_eq!(sandbox.read(&target), transcript());
    }
    sandbox.run(&["export", NAME, "--minutes", "-o", "a.md"]).exits(0);
    sandbox.run(&["export", NAME, "-o", "a.md"]).exits(0);
    assert_eq!(sandbox.read("a.md"), transcript());
    for name in ["README.md", "index.html", "package.json"] {
        sandbox.write(name, "{mine}");
        sandbox.run(&["export", "-o", name]).exits(1);
        assert_eq!(sandbox.read(name), "{mine}");
        sandbox.write(name, "");
        sandbox.run(&["export", "-o", name]).exits(0);
        sandbox.run(&["export", "-o", name]).exits(0);
    }
}

#[test]
fn a_file_that_is_no_transcript_gets_a_message_that_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "# Notes\n\nBuy tea.\n");
    sandbox.write("photo.png", b"\x89PNG\r\n\x1a\n\0\0");
    let huge = fs::File::create(sandbox.project.join("huge.md")).unwrap();
    huge.set_len(1 << 30).unwrap();
    for command in ["export", "replay"] {
        for (file, message) in [
            ("notes.md", "notes.md: This is not a party transcript"),
            ("photo.png", "is not text"),
            ("huge.md", "over the limit of 32 MiB"),
            ("missing.md", "There is no transcript missing.md"),
        ] {
            let outcome = sandbox.run(&[command, file]).exits(1);
            assert_has(&outcome.stderr, message);
            assert_eq!(outcome.stdout, "");
        }
    }
}

#[test]
fn actions_span_the_parties_and_respect_boxes_ticked_by_hand() {
    let sandbox = project();
    let list = "- [X] Mary: Buy tea\n- [ ] Mary and Winston: Boil water\n- [ ] [Stakeholder] Winston: Pour";
    sandbox.write(saved("party-mode-2026-04-01.md"), later_party(list));
    assert_eq!(listed(&sandbox, &[]), [1, 3, 4, 6, 7]);
    assert_eq!(listed(&sandbox, &["--owner", "winston"]), [1, 6]);
    assert_eq!(listed(&sandbox, &["--owner", "Mary", "--all"]), [2, 5, 6]);
    assert_eq!(listed(&sandbox, &["--owner", "unassigned"]), [4]);
    assert_eq!(
        sandbox.run(&["actions", "--json", "--owner", "élodie"]).json(),
        json!([{
            "number": 3, "owner": "Élodie Marchand", "done": false,
            "action": "Time twenty rooms from \"clean\" to \"inspected\"",
            "topic": "Should guests check in from their phones?",
            "date": "2026-03-14", "file": saved(NAME),
        }])
    );
    let text = sandbox.run(&["actions"]).exits(0).stdout;
    assert_has(&text, "2026-04-01  Tea\n");
    assert_has(&text, "  6 [ ] Mary and Winston: Boil water\n");
}

#[test]
fn drafts_and_exports_are_passed_over_and_a_broken_transcript_is_named() {
    let sandbox = project();
    sandbox.write(saved("prd-draft.md"), "# PRD\n\n- [ ] Mary: not an action\n");
    sandbox.write(saved("party-mode-2026-03-15.md"), "emptied by mistake");
    sandbox.run(&["export", NAME, "--minutes", "-o", &saved("minutes.md")]).exits(0);
    assert_eq!(listed(&sandbox, &[]), [1, 3, 4]);
    let warnings = sandbox.run(&["actions", "--json"]).stderr;
    assert_eq!(warnings.lines().count(), 1);
    assert_has(&warnings, "party-mode-2026-03-15.md: This is not a party transcript");
}

#[test]
fn ticking_keeps_the_encoding_and_every_other_byte() {
    let sandbox = Sandbox::new();
    let as_notepad_saves = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let path = sandbox.write(saved(NAME), as_notepad_saves(&transcript()));
    let refused = sandbox.run(&["actions", "--done", "1,9"]).exits(1);
    assert_has(&refused.stderr, "There is no action item 9");
    sandbox.run(&["actions", "--done", "3,4"]).exits(0);
    let ticked = transcript().replace("[ ] Élodie", "[x] Élodie").replace("[ ] Un", "[x] Un");
    assert_eq!(fs::read(path).unwrap(), as_notepad_saves(&ticked));
}

#[test]
fn a_project_without_parties_has_no_actions() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["actions"]).exits(0).stdout, "no saved party yet");
    assert_eq!(sandbox.run(&["actions", "--json"]).json(), json!([]));
}
