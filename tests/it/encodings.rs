//! Text as Excel and Notepad save it.

use encoding_rs::{WINDOWS_1251, WINDOWS_1252};

use crate::sandbox::{Sandbox, assert_has};
use crate::scripted::{prompt, speakers};

const WORDS: &str = "Zoé’s Frühstück";

#[test]
fn every_kind_of_file_reads_right_in_windows_1252() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    for (file, text) in [
        ("knowledge/agent-manifest.csv", "name,displayName,title,module\r\nc,Ines,@ 1,biz\r\n"),
        ("custom/stakeholders/rosa.md", "---\r\nname: Rosa\r\nrole: Cook of @ 2\r\n---\r\n@ 3\r\n"),
        ("custom/rooms/ops.yaml", "scene: At @ 4\r\nguests: [Rosa, Ines]\r\n"),
        ("custom/party.yaml", "# @\r\nrounds: 1\r\n"),
        ("notes.txt", "@ 5\r\n"),
    ] {
        sandbox.write(file, WINDOWS_1252.encode(&text.replace('@', WORDS)).0);
    }
    sandbox
        .run(&["run", "Eggs", "--room", "ops", "--context", "notes.txt", "--backend", &backend])
        .exits(0);
    for number in 1..=5 {
        assert_has(&prompt(&sandbox, "turn-1-Rosa"), &format!("{WORDS} {number}"));
    }
}

#[test]
fn a_tick_keeps_the_encoding_and_every_other_byte() {
    let sandbox = Sandbox::new();
    let saved = |mark: &str| {
        let text = format!(
            "# Party Mode — {WORDS}\r\n\r\n**Participants:** Zoé\r\n\r\n## Action Items\r\n\r\n- [{mark}] Zoé: Cost 5 €\r\n"
        );
        WINDOWS_1252.encode(&text).0.into_owned()
    };
    let file =
        sandbox.write(".gaia/artifacts/creative-artifacts/party-mode-2026-01-02.md", saved(" "));
    assert_has(&sandbox.run(&["actions", "--done", "1"]).exits(0).stdout, "[x] Zoé: Cost 5 €");
    assert_eq!(std::fs::read(file).unwrap(), saved("x"));
}

#[test]
fn another_code_page_is_refused_and_not_misread() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", WINDOWS_1251.encode("Завтрак подают с семи до десяти утра.").0);
    let outcome = sandbox.run(&[
        "run",
        "Eggs",
        "--invite",
        "Mary",
        "--context",
        "notes.txt",
        "--backend",
        "cmd:false",
    ]);
    assert_has(&outcome.exits(1).stderr, "Save it as plain text with the encoding UTF-8");
}
