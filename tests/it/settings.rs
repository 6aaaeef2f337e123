//! `settings`, `trust` and `room`: what is in force, and what a project may not do unasked.

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};
use serde_json::{Value, json};
use std::fs;

const PROJECT: &str = "custom/party.yaml";

fn settings(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox
        .run(&[&["settings", "--json"], flags].concat())
        .exits(0)
        .json()
}

fn with_project(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, text);
    sandbox
}

fn write_own(sandbox: &Sandbox, text: &str) {
    sandbox.write(sandbox.home.join(".config/gaia-party/config.yaml"), text);
}

#[test]
fn the_story_parties_have_their_defaults() {
    assert_eq!(
        settings(&Sandbox::new(), &[])["party"],
        json!({
            "kickoff": {"enabled": false, "agents": [], "timeout": 300, "output": "story"},
            "review": {"enabled": false, "agents": [], "timeout": 600, "consensus_required": false},
            "failure_analysis": {"enabled": false, "agents": [], "auto_trigger": true},
            "retrospective": {"enabled": false, "agents": [], "generate_handoff": true,
                "retro_output": "docs/sprints", "handoff_output": "docs/handoffs"},
            "settings": {"max_agents": 4, "output_format": "markdown", "log_discussions": false,
                "tts_enabled": false, "speak_command": null},
        })
    );
}

#[test]
fn every_setting_of_version_one_is_read() {
    let sandbox = Sandbox::from_fixture("settings-v1");
    assert_eq!(sandbox.run(&["trust", "--yes"]).exits(0).stderr, "");
    let mut written: Value = serde_yaml::from_str(&sandbox.read(PROJECT)).unwrap();
    written.as_object_mut().unwrap().remove("version");
    assert_eq!(settings(&sandbox, &[]), written);
}

#[test]
fn flags_win_over_variables_over_the_project_over_the_user() {
    let sandbox = with_project("timeout: 2\nrounds: 2\nlanguage: French\n");
    write_own(
        &sandbox,
        "timeout: 1\nrounds: 1\nlanguage: Welsh\nvote: true\n",
    );
    let mut command = sandbox.command(&["settings", "--timeout", "4"]);
    command.envs([
        ("GAIA_PARTY_TIMEOUT", "3"),
        ("GAIA_PARTY_ROUNDS", "3"),
        ("GAIA_PARTY_LANGUAGE", ""),
        ("GAIA_PARTY_EPIC_MAX_RETRIES", "0"),
    ]);
    let shown = Outcome::of(&mut command)
        .exits(0)
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert_has(&shown, "timeout 4 (from the command line)");
    assert_has(&shown, "rounds 3 (from GAIA_PARTY_ROUNDS)");
    assert_has(&shown, "language French (from custom/party.yaml)");
    assert_has(&shown, "vote true (from /");
    assert_has(
        &shown,
        "epic.max_retries 0 (from GAIA_PARTY_EPIC_MAX_RETRIES)",
    );
    let refused = Outcome::of(command.env("GAIA_PARTY_VOTE", "maybe")).exits(2);
    assert_has(
        &refused.stderr,
        "`vote` in GAIA_PARTY_VOTE must be true or false",
    );
}

#[test]
fn settings_as_people_type_them_read_like_clean_ones() {
    let clean = "vote: true\ntimeout: 120\nmax_tokens: 50000\nscene: 'Monday: rain'\nparty:\n  review:\n    agents: [Bob, Mary]\n";
    let expected = settings(&with_project(clean), &[]);
    for typed in [
        "\u{feff}---\r\nVote: Yes\r\ntimeout: 2 min\r\nmax-tokens: 50,000\r\nscene: Monday: rain\r\nparty:\r\n\treview:\r\n\t\tagents: Bob, Mary\r\n",
        "```yaml\nvote: \"ON\"\ntimeout: 120s\nmaxTokens: 50k\nscene: Monday: rain\nparty.review.agents:\n- Bob\n- Mary\nlanguage:\nepic:\n```\n",
    ] {
        let outcome = with_project(typed).run(&["settings", "--json"]).exits(0);
        assert_eq!(
            (outcome.json(), outcome.stderr.as_str()),
            (expected.clone(), "")
        );
    }
}

#[test]
fn an_unknown_key_warns_with_a_suggestion() {
    let sandbox = with_project(
        "rouns: 5\ntest_command: x\nparty:\n  reviw: {enabled: true}\nopenai_api_key: sk-secret\n",
    );
    let said = sandbox.run(&["settings"]).exits(0).stderr;
    assert_has(
        &said,
        "Unknown setting `rouns` in custom/party.yaml\nDid you mean rounds?",
    );
    assert_has(&said, "Did you mean epic.test_command?");
    assert_has(&said, "Did you mean party.review?");
    assert_has(&said, "Keys are read from the environment only");
    assert_lacks(&said, "sk-secret");
    let said = with_project("backends: {Winstn: local}\n")
        .run(&["roster"])
        .exits(0)
        .stderr;
    assert_has(&said, "is no guest's label or id\nDid you mean Winston?");
}

#[test]
fn a_value_that_cannot_be_meant_is_refused_with_its_place() {
    let (huge, long) = (
        "#".repeat(256 * 1024 + 1),
        format!("scene: {}", "x".repeat(10_001)),
    );
    for (text, fault) in [
        (
            "rounds: many",
            "`rounds` in custom/party.yaml must be a whole number from 1 to 1000\nIt is now 'many'",
        ),
        ("max_tokens: 1.500", "must be a whole number"),
        ("timeout: 0", "must be a time from 1 second"),
        ("base_url: localhost:8000", "starts with http://"),
        (
            "party: {kickoff: {output: file}}",
            "must be one of story, separate, none",
        ),
        (
            "party: {review: true}",
            "`party.review` in custom/party.yaml must be a table",
        ),
        ("backends: claude", "a table of `guest: back end` lines"),
        ("rounds: 1\nrounds: 2", "`rounds` is given twice"),
        ("vote: true\nrounds: [1\n", "line 2"),
        ("version: 2", "this program reads version 1"),
        (&huge, "over the limit of 256 KiB"),
        (&long, "at most 10000 characters"),
    ] {
        assert_has(
            &with_project(text).run(&["settings"]).exits(1).stderr,
            fault,
        );
    }
}

#[test]
fn an_address_is_not_passed_on_to_another_kind_of_back_end() {
    let sandbox = with_project("backend: claude\n");
    write_own(
        &sandbox,
        "backend: openai:m\nbase_url: http://127.0.0.1:1/v1\n",
    );
    assert_eq!(settings(&sandbox, &[])["base_url"], "http://127.0.0.1:1/v1");
    assert_eq!(
        settings(&sandbox, &["--backend", "openai:n"])["base_url"],
        "http://127.0.0.1:1/v1"
    );
    assert_eq!(
        settings(&sandbox, &["--backend", "anthropic:n"])["base_url"],
        Value::Null
    );
}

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
    let outcome = sandbox
        .run(&["settings", "--json", "--backend", "local"])
        .exits(0);
    assert_eq!(outcome.stderr, "");
    assert_eq!(
        (
            &outcome.json()["max_tokens"],
            &outcome.json()["epic"]["test_command"]
        ),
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
    assert_has(
        &asked.stdout,
        "custom/party.yaml: backend = cmd:one (runs a command)",
    );
    assert_eq!(sandbox.files(), [PROJECT]);

    sandbox.write(PROJECT, "# A note\nrounds: 9\nbackend: cmd:one\n");
    assert_eq!(backend(&[]), "cmd:one");
    sandbox.write("copy/custom/party.yaml", "backend: cmd:one\n");
    assert_eq!(backend(&["-C", "copy"]), Value::Null);
    sandbox.write(PROJECT, "backend: cmd:one two\n");
    assert_eq!(backend(&[]), Value::Null);
    sandbox.write(PROJECT, "backend: cmd:one\n");
    assert_has(
        &sandbox.run(&["trust", "--revoke"]).exits(0).stdout,
        "Took back 1 consent.",
    );
    assert_eq!(backend(&[]), Value::Null);
}

#[test]
fn a_record_of_consent_counts_only_when_it_is_whole_and_ours() {
    let sandbox = with_project("backend: cmd:one\n");
    sandbox.run(&["trust", "--yes"]).exits(0);
    let folder = sandbox.home.join(".local/state/gaia-party/consents");
    let path = fs::read_dir(folder)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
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
    sandbox.write(
        "custom/rooms/a.yaml",
        "guests: A\nsettings: {backend: claude}\n",
    );
    sandbox.write(
        "custom/stakeholders/s.md",
        "---\nname: S\nrole: R\nbackend: cmd:s\n---\n",
    );
    sandbox.write(
        "knowledge/agent-manifest.csv",
        "name,displayName,title,module\na,A,T,dev\n",
    );
    sandbox.write("knowledge/agents/a.md", "---\nbackend: cmd:a\n---\n");
    sandbox.write(
        sandbox.home.join(".config/gaia-party/rooms/mine.yaml"),
        "guests: A\nbackend: cmd:mine\n",
    );
    let listed = sandbox.run(&["trust", "--yes"]).exits(0).stdout;
    assert_has(
        &listed,
        r"epic.test_command = rm x\r\u{1b}[2Kmake\u{202e} (",
    );
    assert_has(&listed, "custom/rooms/a.yaml: backend = claude (");
    assert_has(&listed, "custom/stakeholders/s.md: backend = cmd:s (");
    assert_has(&listed, "agents/a.md: backend = cmd:a (");
    assert_lacks(&listed, "mine");
    assert_has(
        &sandbox.run(&["trust"]).exits(0).stdout,
        "Nothing in this project is waiting",
    );
}

fn room(sandbox: &Sandbox, name: &str) -> Value {
    sandbox
        .run(&["room", "show", name, "--json"])
        .exits(0)
        .json()
}

#[test]
fn the_built_in_rooms_fill_up_on_any_roster() {
    for sandbox in [Sandbox::new(), Sandbox::from_fixture("hotel")] {
        let listed = sandbox.run(&["room", "--json"]).exits(0).json();
        assert_eq!(listed["rooms"].as_array().unwrap().len(), 3);
        for name in ["design-review", "idea-storm", "Pre Mortem"] {
            let room = room(&sandbox, name);
            assert_eq!(
                (room["guests"].as_array().unwrap().len(), &room["warnings"]),
                (6, &json!([]))
            );
            assert_ne!(room["scene"], "");
        }
    }
    assert_has(
        &Sandbox::new()
            .run(&["roster", "--room", "premortum"])
            .exits(1)
            .stderr,
        "Did you mean pre-mortem?",
    );
}

#[test]
fn a_saved_room_comes_back_and_is_never_overwritten_unasked() {
    let sandbox = Sandbox::from_fixture("hotel");
    let save = [
        "room",
        "save",
        "Weekly Ops",
        "--invite",
        "qa,[S] theo",
        "--tag",
        "finance",
        "--scene",
        "Monday: rain",
        "--rounds",
        "5",
        "--vote",
    ];
    assert_eq!(
        sandbox.run(&save).exits(0).stdout,
        "custom/rooms/weekly-ops.yaml\n"
    );
    let saved = fs::read_to_string(crate::sandbox::fixture(
        "settings-v1/custom/rooms/weekly-ops.yaml",
    ))
    .unwrap();
    assert_eq!(sandbox.read("custom/rooms/weekly-ops.yaml"), saved);
    let shown = room(&sandbox, "weekly-ops");
    assert_eq!(
        shown["guests"],
        json!(["Quinn (qa)", "[Stakeholder] theo", "Ольга"])
    );
    assert_eq!(
        (&shown["scene"], &shown["settings"]),
        (
            &json!("Monday: rain"),
            &json!({"rounds": "5", "vote": "true"})
        )
    );

    let again = [
        "room",
        "save",
        "weekly-ops",
        "--room",
        "weekly-ops",
        "--module",
        "dev",
    ];
    assert_has(&sandbox.run(&again).exits(1).stderr, "--replace");
    assert_eq!(sandbox.read("custom/rooms/weekly-ops.yaml"), saved);
    sandbox.run(&[&again[..], &["--replace"]].concat()).exits(0);
    let grown = room(&sandbox, "weekly-ops");
    assert_eq!(
        (&grown["guests"][3], &grown["scene"], &grown["settings"]),
        (&json!("Dr. Okafor"), &shown["scene"], &shown["settings"])
    );
}

#[test]
fn a_rooms_faults_cost_no_more_than_they_must() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "custom/rooms/idea-storm.yml",
        "guests: [Bob, Gone]\nmodules: testing\nsceen: x\n",
    );
    sandbox.write("custom/rooms/newer.yaml", "version: 2\n");
    let own = sandbox
        .run(&["room", "show", "idea-storm", "--json"])
        .exits(0);
    assert_eq!(
        own.json()["guests"],
        json!(["Bob", "Murat", "Fern", "Anselm"])
    );
    assert_has(&own.stderr, "a guest short: Nobody is called 'Gone'");
    assert_has(&own.stderr, "Did you mean scene?");
    sandbox.write(
        "custom/rooms/crowd.yaml",
        format!("guests: {}", "Bob, ".repeat(1001)),
    );
    let listed = sandbox.run(&["room", "list"]).exits(0);
    assert_has(
        &listed.stderr,
        "`guests` in custom/rooms/crowd.yaml must be a list of at most 1000",
    );
    assert_has(&listed.stdout, "(custom/rooms/idea-storm.yml)");
    assert_has(
        &listed.stderr,
        "Skipping the room newer: custom/rooms/newer.yaml has version '2'",
    );
}
