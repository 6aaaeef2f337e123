//! `--follow`, and rooms that remember.

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fixture};
use crate::scripted::{prompt, speakers, transcript};

const EARLIER: &str = "# Party Mode — Buffet?\n\n**Date:** 2026-01-02\n**Participants:** Mary, Winston, Gone\n\n## Round 1\n\n\
    **Mary:** Some idle talk.\n\n## Summary\n\nDrop the buffet.\n\n### Decisions\n\n- Start in May.\n\n### Dissent\n\n- Tours cannot wait.\n\n\
    ## Action Items\n\n- [x] Mary: Weigh the bins\n- [ ] Winston: Price the menu\n";

#[test]
fn a_follow_up_knows_the_memo_from_the_transcript_alone_and_says_so() {
    let sandbox = Sandbox::new();
    let (backend, file) =
        (speakers(&sandbox, ""), sandbox.write(sandbox.home.join("sent.md"), EARLIER));
    let outcome = sandbox
        .run(&["run", "Which menu?", "--follow", file.to_str().unwrap(), "--backend", &backend])
        .exits(0);
    assert_has(&outcome.stderr, "Gone is not on this project's roster");
    assert_has(&outcome.stdout, "Guests: Mary, Winston\n");
    for (record, mark) in [(outcome.stdout, ""), (transcript(&sandbox), "> ")] {
        let opening = record.split_once("Mary proposes").unwrap().0;
        assert_has(
            opening,
            "Remembered from sent.md, the party of 2026-01-02 on \"Buffet?\": its recommendation, 1 decision, 1 objection and 2 action items (1 done).",
        );
        assert_has(opening, &format!("still open:\n{mark}- Winston: Price the menu\n"));
        assert_lacks(opening, sandbox.home.to_str().unwrap());
    }
    for call in ["turn-1-Mary", "closing-3-Gaia"] {
        let given = prompt(&sandbox, call);
        for part in [
            "> Drop the buffet.",
            "> Start in May.",
            "> Tours cannot wait.",
            "are done:\n> Mary: Weigh the bins",
            "not done yet:\n> Winston: Price",
        ] {
            assert_has(&given, part);
        }
        assert_lacks(&given, "idle talk");
    }
    assert_eq!(sandbox.read(file), EARLIER);
}

#[test]
fn a_party_is_followed_by_its_id_and_gaia_asks_about_the_open_items() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    sandbox.run(&["run", "Buffet?", "--invite", "Winston", "--backend", &backend]).exits(0);
    let id = sandbox.run(&["list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    let follow = [
        "--plain",
        "Next?",
        "--follow",
        &id,
        "--invite",
        "Bob",
        "--rounds",
        "1",
        "--backend",
        &backend,
    ];
    assert_has(
        &sandbox.run_typing(&follow, "It is written.\n").exits(0).stdout,
        "Is there news on the open items?",
    );
    for part in ["> Winston: Write plan1 down", "The facilitator said:\n> It is written."] {
        assert_has(&prompt(&sandbox, "turn-1-Bob"), part);
    }
    assert_has(
        &sandbox.run(&["run", "--follow", "nothing"]).exits(1).stderr,
        "There is no transcript nothing",
    );

    let released = fixture("transcripts/format-1.md");
    let outcome = sandbox
        .run(&[
            "run",
            "--follow",
            released.to_str().unwrap(),
            "--invite",
            "Bob",
            "--backend",
            &backend,
        ])
        .exits(0);
    assert_has(&outcome.stdout, "Gaia reviews the action items that are still open");
}

#[test]
fn only_a_room_with_memory_remembers_and_only_its_own_parties() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    sandbox.run(&["room", "save", "ops", "--invite", "Winston", "--memory"]).exits(0);
    sandbox.write("custom/rooms/ops-2.yaml", "guests: [Winston]\nsettings: {memory: yes}");
    sandbox.write("custom/rooms/plain.yaml", "guests: [Winston]");
    sandbox.write("custom/party.yaml", "memory: true");
    let remembered = |topic: &str, flags: &[&str]| {
        sandbox
            .run(&[&["run", topic, "--rounds", "1", "--backend", &backend], flags].concat())
            .exits(0);
        let given = prompt(&sandbox, "turn-1-Winston");
        given
            .split("Its topic:\n> ")
            .skip(1)
            .map(|rest| rest.lines().next().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(remembered("A", &["--room", "ops-2"]), "");
    assert_eq!(remembered("B", &["--room", "ops"]), "");
    assert_eq!(remembered("C", &["--room", "plain"]), "");
    assert_eq!(remembered("D", &["--room", "plain"]), "");
    assert_eq!(remembered("E", &["--invite", "Winston"]), "");
    assert_eq!(remembered("F", &["--room", "ops", "--fresh"]), "");
    assert_eq!(remembered("G", &["--room", "ops"]), "B F");
    assert_eq!(remembered("H", &["--room", "ops-2"]), "A");
    assert_eq!(remembered("I", &["--room", "ops"]), "B F G");
    // A party further back is remembered only while it has an open item.
    assert_eq!(remembered("J", &["--room", "ops", "--no-save"]), "B F G I");
    assert_eq!(prompt(&sandbox, "turn-1-Winston").matches("It recommended").count(), 3);
    sandbox.run(&["actions", "--done", "2"]).exits(0);
    assert_eq!(remembered("K", &["--room", "ops"]), "F G I");
}

#[test]
fn a_follow_up_whose_input_has_ended_is_held_and_saved() {
    let sandbox = Sandbox::new();
    let backend = crate::scripted::speakers(&sandbox, "");
    let earlier =
        sandbox.run(&["run", "Buffet?", "--invite", "Winston", "--backend", &backend]).exits(0);
    sandbox.run(&["Menu?", "--follow", earlier.last_line(), "--backend", &backend]).exits(0);
    assert_eq!(sandbox.files().len(), 2);
}
