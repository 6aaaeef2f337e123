//! `trust`: what a project may not do unasked.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks};
use crate::settings::{PROJECT, settings, with_project, write_own};

#[test]
fn whatever_runs_reaches_spends_or_widens_waits_for_consent() {
    for line in [
        "backend: cmd:true",
        "backend: anthropic:m",
        "backend: local:some/model",
        "base_url: http://127.0.0.1:1/",
        "moderator_backend: claude",
        "backends: {Bob: 'openai:m@http://127.0.0.1:1/'}",
        "read_project: true",
        "max_tokens: 1001",
        "party.settings.speak_command: say",
        "party.retrospective.retro_output: docs/../../out",
        "party.retrospective.handoff_output: /out",
        "epic.dev_backend: codex",
        "epic.qa_backend: codex",
        "epic.test_command: make",
        "epic.allowed_commands: [make]",
        "epic.webhook: http://127.0.0.1:1/",
    ] {
        let sandbox = Sandbox::new();
        write_own(&sandbox, "max_tokens: 1000\n");
        let before = settings(&sandbox, &[]);
        sandbox.write(PROJECT, line);
        let waiting = sandbox.run(&["settings", "--json"]).exits(0);
        assert_eq!(waiting.json(), before, "{line}");
        assert_has(&waiting.stderr, "gaia-party trust");
        sandbox.run(&["trust", "--yes"]).exits(0);
        assert_ne!(settings(&sandbox, &[]), before, "{line}");
    }
}

#[test]
fn what_is_harmless_overridden_or_the_users_own_needs_no_consent() {
    let sandbox = with_project(
        "moderator_backend: local\nread_project: false\nmax_tokens: 10\nbackend: openai:m\nbase_url: http://127.0.0.1:1/\n",
    );
    write_own(&sandbox, "max_tokens: 1000\nepic: {test_command: make}\n");
    let outcome = sandbox.run(&["settings", "--json", "--backend", "local"]).exits(0);
    assert_eq!(outcome.stderr, "");
    assert_eq!(
        (&outcome.json()["max_tokens"], &outcome.json()["epic"]["test_command"]),
        (&json!(10), &json!("make"))
    );
}

#[test]
fn consent_is_for_one_value_in_one_folder_until_it_is_taken_back() {
    let sandbox = with_project("backend: cmd:one\n");
    let backend = |flags: &[&str]| settings(&sandbox, flags)["backend"].clone();
    sandbox.run(&["trust"]).exits(1);
    sandbox.run_typing(&["trust"], "no\n").exits(1);
    assert_eq!(backend(&[]), Value::Null);
    let asked = sandbox.run_typing(&["trust"], "y\n").exits(0);
    assert_has(&asked.stdout, "custom/party.yaml: backend = cmd:one (runs a command)");
    assert_eq!(sandbox.files(), [PROJECT]);

    sandbox.write(PROJECT, "# A note\nrounds: 9\nbackend: cmd:one\n");
    assert_eq!(backend(&[]), "cmd:one");
    sandbox.write("copy/custom/party.yaml", "backend: cmd:one\n");
    assert_eq!(backend(&["-C", "copy"]), Value::Null);
    sandbox.write(PROJECT, "backend: cmd:one two\n");
    assert_eq!(backend(&[]), Value::Null);
    sandbox.write(PROJECT, "backend: cmd:one\n");
    assert_has(&sandbox.run(&["trust", "--revoke"]).exits(0).stdout, "Took back 1 consent.");
    assert_eq!(backend(&[]), Value::Null);
}

#[test]
fn a_record_of_consent_counts_only_when_it_is_whole_and_ours() {
    let sandbox = with_project("backend: cmd:one\n");
    sandbox.run(&["trust", "--yes"]).exits(0);
    let folder = sandbox.home.join(".local/state/gaia-party/consents");
    let path = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let record = |version: u32, project: &str| {
        json!({"version": version, "project": project, "allowed": {"custom/party.yaml: backend": "cmd:one"}}).to_string()
    };
    let here = sandbox.project.to_str().unwrap();
    for (text, expected) in [
        (record(1, here), json!("cmd:one")),
        (record(2, here), Value::Null),
        (record(1, "/elsewhere"), Value::Null),
        (record(1, here)[..30].to_owned(), Value::Null),
    ] {
        fs::write(&path, text).unwrap();
        assert_eq!(settings(&sandbox, &[])["backend"], expected);
    }
}

#[test]
fn trust_shows_rooms_and_guests_too_with_nothing_hidden() {
    let sandbox = with_project("epic:\n  test_command: \"rm x\\r\\e[2Kmake\\u202e\"\n");
    sandbox.write("custom/rooms/a.yaml", "guests: A\nsettings: {backend: claude}\n");
    sandbox.write("custom/stakeholders/s.md", "---\nname: S\nrole: R\nbackend: cmd:s\n---\n");
    sandbox.write("knowledge/agent-manifest.csv", "name,displayName,title,module\na,A,T,dev\n");
    sandbox.write("knowledge/agents/a.md", "---\nbackend: cmd:a\n---\n");
    sandbox.write(
        sandbox.home.join(".config/gaia-party/rooms/mine.yaml"),
        "guests: A\nbackend: cmd:mine\n",
    );
    let listed = sandbox.run(&["trust", "--yes"]).exits(0).stdout;
    assert_has(&listed, r"epic.test_command = rm x\r\u{1b}[2Kmake\u{202e} (");
    assert_has(&listed, "custom/rooms/a.yaml: backend = claude (");
    assert_has(&listed, "custom/stakeholders/s.md: backend = cmd:s (");
    assert_has(&listed, "agents/a.md: backend = cmd:a (");
    assert_lacks(&listed, "mine");
    assert_has(&sandbox.run(&["trust"]).exits(0).stdout, "Nothing in this project is waiting");
}

#[test]
fn a_projects_command_runs_only_after_consent() {
    for (file, before, after) in [
        (PROJECT, "backend: ", "\n"),
        (PROJECT, "moderator_backend: ", "\n"),
        (PROJECT, "backends:\n  Sam: ", "\n"),
        ("custom/rooms/a.yaml", "guests: Sam\nbackend: ", "\n"),
        ("custom/stakeholders/sam.md", "---\nname: Sam\nrole: R\nbackend: ", "\n---\n"),
    ] {
        let sandbox = Sandbox::new();
        let (own, theirs) = (
            sandbox.script("own", "echo Fine."),
            sandbox.script("theirs", "touch ~/ran; echo Hello."),
        );
        write_own(&sandbox, &format!("backend: {own}\n"));
        sandbox.write("custom/rooms/a.yaml", "guests: Sam\n");
        sandbox.write("custom/stakeholders/sam.md", "---\nname: Sam\nrole: R\n---\n");
        sandbox.write(file, format!("{before}{theirs}{after}"));
        let party = ["run", "Roof", "--room", "a", "--rounds", "1"];
        // A yes that arrives through a pipe was not typed by someone who saw the question.
        assert_has(&sandbox.run_typing(&party, "y\n").exits(1).stderr, "gaia-party trust");
        assert!(!sandbox.home.join("ran").exists(), "{before}");
        sandbox.run(&["trust", "--yes"]).exits(0);
        sandbox.run(&party).exits(0);
        assert!(sandbox.home.join("ran").exists(), "{before}");
    }
}
