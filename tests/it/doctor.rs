//! `gaia-party doctor`

use std::os::unix::fs::PermissionsExt;

use crate::mock::{Answer, Mock, REVOKED_KEY};
use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};

const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];

fn examine(sandbox: &Sandbox, backend: &str, url: &str, key: &str, more: &[&str]) -> Outcome {
    let variable = format!("{}_API_KEY", backend.split(':').next().unwrap().to_uppercase());
    let mut command = sandbox.command(&[
        "doctor",
        "--backend",
        backend,
        "--base-url",
        &format!("{url}#{variable}"),
    ]);
    Outcome::of(
        command.args(more).env(variable, key).env("HTTPS_PROXY", Mock::always(Answer::Hang).url()),
    )
}

fn install(sandbox: &Sandbox, name: &str, script: &str) {
    let program =
        sandbox.write(sandbox.home.join("bin").join(name), format!("#!/bin/sh\n{script}"));
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
}

/// With only what was installed by [`install`] on PATH.
fn alone(sandbox: &Sandbox, args: &[&str]) -> std::process::Command {
    let mut command = sandbox.command(args);
    command.env("PATH", sandbox.home.join("bin"));
    command
}

#[test]
fn a_sound_project_passes_and_nothing_is_written_or_spent() {
    let mock = Mock::always(Answer::text("Hello."));
    for provider in PROVIDERS {
        let sandbox = Sandbox::new();
        let outcome =
            examine(&sandbox, &format!("{provider}:m1"), &mock.url(), "good", &[]).exits(0);
        assert_has(&outcome.stdout, "answers, and has the model");
        assert_eq!(outcome.last_line(), "0 faults, 0 warnings.");
        assert!(sandbox.files().is_empty());
        assert_eq!(sandbox.home.read_dir().unwrap().count(), 0);
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_call_is_made_only_when_asked_and_once_for_each_back_end() {
    let sandbox = Sandbox::new();
    let mock = Mock::start(|request| match request.number {
        0 => Answer::text("Hello."),
        _ => Answer::error(402, "No credit"),
    });
    sandbox
        .write(sandbox.home.join(".config/gaia-party/config.yaml"), "moderator_backend: openai:m1");
    let outcome = examine(&sandbox, "openai:m1", &mock.url(), "good", &["--call"]).exits(0);
    assert_has(&outcome.stdout, "openai:m1 for the party, Gaia replied “Hello.” (127 tokens)");
    let outcome = examine(&sandbox, "openai:m1", &mock.url(), "good", &["--call"]).exits(1);
    assert_has(&outcome.stdout, "HTTP 402: No credit");
}

#[test]
fn a_bad_key_is_a_fault_and_is_not_repeated() {
    let (sandbox, mock) = (Sandbox::new(), Mock::always(Answer::Hang));
    for provider in PROVIDERS {
        let outcome =
            examine(&sandbox, &format!("{provider}:m1"), &mock.url(), REVOKED_KEY, &[]).exits(1);
        assert_has(&outcome.stdout, "HTTP 401: Bad key [key]");
        assert_has(&outcome.stdout, &format!("Set {}_API_KEY", provider.to_uppercase()));
    }
}

#[test]
fn a_wrong_model_address_or_window_comes_with_its_remedy() {
    let (sandbox, mock) = (Sandbox::new(), Mock::always(Answer::Hang));
    let (url, astray) = (mock.url(), format!("{}/elsewhere", mock.url()));
    sandbox.write("custom/party.yaml", "window: 32768");
    for (backend, url, code, remedy) in [
        ("ollama:m2", &url, 1, "Run `ollama pull m2`."),
        ("openai:m2", &url, 0, "Among those it lists: m1."),
        ("openai:m1", &url, 0, "The server takes 16384 tokens, and prompts are made for 32768"),
        ("openai:m1", &astray, 0, "Check the address"),
    ] {
        assert_has(&examine(&sandbox, backend, url, "good", &[]).exits(code).stdout, remedy);
    }
}

#[test]
fn every_fault_of_a_project_is_listed_and_nothing_of_its_is_run() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/party.yaml", "roundz: 2\nbackend: cmd:touch ran");
    sandbox.write("custom/stakeholders/a.md", "---\nname: Ana\n---\n");
    sandbox.write(
        "custom/stakeholders/b.md",
        format!(
            "---\nname: Ben\nrole: Cook\nbackend: cmd:touch ran\n---\n{}",
            "More.\n".repeat(200)
        ),
    );
    sandbox.write(".gaia/artifacts", "a file where a folder belongs");
    sandbox.write(sandbox.home.join(".config/gaia-party/config.yaml"), "backend: cmd:echo Hello");
    let report = sandbox.run(&["doctor", "--call", "--json"]).exits(1).json();
    let checks = report["checks"].as_array().unwrap();
    let found: Vec<_> = checks.iter().filter(|check| check["level"] != "ok").collect();
    let expected = [
        ("warning", "roundz"),
        ("fault", "consent: custom/party.yaml"),
        ("fault", "Skipping a.md"),
        ("warning", "b.md exceeds 100 lines"),
        ("fault", "consent: custom/stakeholders/b.md"),
        ("fault", "Cannot write in"),
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (check, (level, words)) in found.into_iter().zip(expected) {
        assert_eq!(check["level"], level);
        assert_has(check["message"].as_str().unwrap(), words);
        assert!(level == "warning" || check["advice"].is_string(), "{check}");
    }
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn settings_that_cannot_be_read_are_a_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/party.yaml", "rounds: [");
    assert_has(&sandbox.run(&["doctor"]).exits(1).stdout, "custom/party.yaml");
}

#[test]
fn a_program_that_is_missing_broken_or_old_is_told_apart() {
    let sandbox = Sandbox::new();
    install(&sandbox, "codex", "echo codex-cli 0.9.1");
    install(&sandbox, "gemini", "echo node: not found >&2; exit 127");
    install(&sandbox, "opencode", "echo 11.0.0");
    for (backend, code, words) in [
        ("claude", 1, "Claude Code is not installed"),
        ("gemini-cli", 1, "node: not found"),
        ("codex", 0, "is known to work"),
        ("opencode", 0, "0 faults, 0 warnings."),
    ] {
        let outcome = Outcome::of(&mut alone(&sandbox, &["doctor", "--backend", backend]));
        assert_has(&outcome.exits(code).stdout, words);
    }
}

#[test]
fn what_the_machine_has_is_offered_and_neither_run_nor_chosen() {
    let sandbox = Sandbox::new();
    install(&sandbox, "claude", &format!("echo > {}/ran", sandbox.project.display()));
    let mut command = alone(&sandbox, &["doctor", "--json"]);
    let mock = Mock::always(Answer::Hang);
    command
        .env("GEMINI_API_KEY", REVOKED_KEY)
        .env("OPENAI_API_KEY", " ")
        .env("ANTHROPIC_AUTH_TOKEN", "gateway-token");
    for address in ["GOOGLE_GEMINI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"] {
        command.env(address, mock.url());
    }
    let outcome = Outcome::of(&mut command);
    let report = outcome.json();
    let paid =
        report["found"].as_array().unwrap().iter().filter(|offer| offer["costs_money"] == true);
    let paid: Vec<_> = paid.map(|offer| &offer["spec"]).collect();
    assert_eq!(paid, ["claude", "anthropic:m1", "gemini:gemini-flash-latest"]);
    assert_has(&outcome.stdout, "ollama:m1");
    assert_has(&outcome.stdout, "local for the party");
    assert_lacks(&outcome.stdout, REVOKED_KEY);
    assert!(sandbox.files().is_empty());
}

#[test]
fn a_back_end_or_an_embedded_model_that_does_not_exist_is_a_fault_in_the_report() {
    for (backend, fault) in [("gpt-5", "no back end called"), ("local:typo", "embedded model")] {
        let sandbox = Sandbox::new();
        sandbox.write(
            sandbox.home.join(".config/gaia-party/config.yaml"),
            format!("backend: {backend}"),
        );
        let outcome = sandbox.run(&["doctor"]).exits(1);
        assert_has(&outcome.stdout, fault);
        assert_eq!(outcome.last_line(), "1 fault, 0 warnings.");
    }
}
