//! `settings`: how values are read, and which one is in force.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};

pub const PROJECT: &str = "custom/party.yaml";

pub fn settings(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run(&[&["settings", "--json"], flags].concat()).exits(0).json()
}

pub fn with_project(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, text);
    sandbox
}

pub fn write_own(sandbox: &Sandbox, text: &str) {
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
    for later in ["max_tokens", "paperclip", "scratch_remote"] {
        written["epic"][later] = Value::Null;
    }
    let read = settings(&sandbox, &[]);
    for (name, value) in written.as_object().unwrap() {
        assert_eq!(read[name], *value, "{name}");
    }
}

#[test]
fn flags_win_over_variables_over_the_project_over_the_user() {
    let sandbox = with_project("timeout: 2\nrounds: 2\nlanguage: French\n");
    write_own(&sandbox, "timeout: 1\nrounds: 1\nlanguage: Welsh\nvote: true\n");
    let mut command = sandbox.command(&["settings", "--timeout", "4"]);
    command.envs([
        ("GAIA_PARTY_TIMEOUT", "3"),
        ("GAIA_PARTY_ROUNDS", "3"),
        ("GAIA_PARTY_LANGUAGE", ""),
        ("GAIA_PARTY_EPIC_MAX_RETRIES", "0"),
    ]);
    let shown =
        Outcome::of(&mut command).exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&shown, "timeout 4 (from the command line)");
    assert_has(&shown, "rounds 3 (from GAIA_PARTY_ROUNDS)");
    assert_has(&shown, "language French (from custom/party.yaml)");
    assert_has(&shown, "vote true (from /");
    assert_has(&shown, "epic.max_retries 0 (from GAIA_PARTY_EPIC_MAX_RETRIES)");
    let refused = Outcome::of(command.env("GAIA_PARTY_VOTE", "maybe")).exits(2);
    assert_has(&refused.stderr, "`vote` in GAIA_PARTY_VOTE must be true or false");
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
        assert_eq!((outcome.json(), outcome.stderr.as_str()), (expected.clone(), ""));
    }
}

#[test]
fn an_unknown_key_warns_with_a_suggestion() {
    let sandbox = with_project(
        "rouns: 5\ntest_command: x\nparty:\n  reviw: {enabled: true}\nopenai_api_key: sk-secret\n",
    );
    let said = sandbox.run(&["settings"]).exits(0).stderr;
    assert_has(&said, "Unknown setting `rouns` in custom/party.yaml\nDid you mean rounds?");
    assert_has(&said, "Did you mean epic.test_command?");
    assert_has(&said, "Did you mean party.review?");
    assert_has(&said, "Keys are read from the environment only");
    assert_lacks(&said, "sk-secret");
    let said = with_project("backends: {Winstn: local}\n").run(&["roster"]).exits(0).stderr;
    assert_has(&said, "is no guest's label or id\nDid you mean Winston?");
}

#[test]
fn a_value_that_cannot_be_meant_is_refused_with_its_place() {
    let (huge, long) = ("#".repeat(256 * 1024 + 1), format!("scene: {}", "x".repeat(10_001)));
    for (text, fault) in [
        (
            "rounds: many",
            "`rounds` in custom/party.yaml must be a whole number from 1 to 1000\nIt is now 'many'",
        ),
        ("max_tokens: 1.500", "must be a whole number"),
        ("timeout: 0", "must be a time from 1 second"),
        ("base_url: localhost:8000", "starts with http://"),
        ("party: {kickoff: {output: file}}", "must be one of story, separate, none"),
        ("party: {review: true}", "`party.review` in custom/party.yaml must be a table"),
        ("backends: claude", "a table of `guest: back end` lines"),
        ("rounds: 1\nrounds: 2", "`rounds` is given twice"),
        ("vote: true\nrounds: [1\n", "line 2"),
        ("version: 2", "this program reads version 1"),
        (&huge, "over the limit of 256 KiB"),
        (&long, "at most 10000 characters"),
    ] {
        assert_has(&with_project(text).run(&["settings"]).exits(1).stderr, fault);
    }
}

#[test]
fn an_address_is_not_passed_on_to_another_kind_of_back_end() {
    let sandbox = with_project("backend: claude\n");
    write_own(&sandbox, "backend: openai:m\nbase_url: http://127.0.0.1:1/v1\n");
    assert_eq!(settings(&sandbox, &[])["base_url"], "http://127.0.0.1:1/v1");
    assert_eq!(settings(&sandbox, &["--backend", "openai:n"])["base_url"], "http://127.0.0.1:1/v1");
    assert_eq!(settings(&sandbox, &["--backend", "anthropic:n"])["base_url"], Value::Null);
}
