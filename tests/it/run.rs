//! `gaia-party run`

use std::fs::File;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks, wait_until};
use crate::scripted::{journals, prompt, speakers, transcript};

fn run(sandbox: &Sandbox, first: &str, more: &[&str]) -> Outcome {
    let backend = speakers(sandbox, first);
    sandbox.run(
        &[&["run", "Keep the buffet?", "--invite", "Winston,Mary", "--backend", &backend], more]
            .concat(),
    )
}

#[test]
fn a_party_writes_one_file_and_prints_its_path_last() {
    let sandbox = Sandbox::new();
    let outcome = run(&sandbox, "", &[]).exits(0);
    let text = transcript(&sandbox);
    let date = text.lines().find_map(|line| line.strip_prefix("**Date:** ")).unwrap();
    let file = format!(".gaia/artifacts/creative-artifacts/party-mode-{date}.md");
    assert_eq!(sandbox.files(), [file.as_str()]);
    assert_eq!(Path::new(outcome.last_line()), sandbox.project.join(&file));
    insta::assert_snapshot!(outcome.stdout.replace(outcome.last_line(), "PATH"));
    assert_eq!(outcome.stderr.matches("fresh context").count(), 1);
    assert_has(&outcome.stderr, "Thank you, Winston and Mary.");
    assert_has(&text, "## Round 3\n\n**Winston:** Winston proposes plan3.");
    assert_has(&text, "## Action Items\n\n- [ ] Winston: Write plan1 down\n\n## Ledger\n");
    assert_ne!(run(&sandbox, "", &[]).exits(0).last_line(), outcome.last_line());
    assert_eq!((sandbox.read(&file), sandbox.files().len()), (text, 2));
}

#[test]
fn the_date_is_the_local_one() {
    let dates = ["AAA-14", "BBB+12"].map(|zone| {
        let sandbox = Sandbox::new();
        let backend = speakers(&sandbox, "");
        Outcome::of(
            sandbox
                .command(&["run", "T", "--invite", "Bob", "--rounds", "1", "--backend", &backend])
                .env("TZ", zone),
        )
        .exits(0);
        sandbox.files().remove(0)
    });
    assert!(dates[0] > dates[1], "{dates:?}");
}

#[test]
fn a_crashed_hung_empty_or_cut_off_participant_costs_that_turn_only() {
    let sandbox = Sandbox::new();
    let first = r#"case $who$round in
        Mary1) echo "Half a reply. And"; exit 3 ;; Mary2) sleep 600 ;; Mary3) exit 0 ;; Mary4) echo "Half a reply."; kill -9 $$ ;; esac"#;
    let outcome = run(&sandbox, first, &["--rounds", "4", "--timeout", "5"]).exits(0);
    let (text, m8) = (transcript(&sandbox), "Participant Mary failed this round — skipping\n");
    assert_eq!((text.matches(m8).count(), outcome.stderr.matches(m8).count()), (4, 4));
    assert_eq!(text.matches("**Winston:**").count(), 4);
    assert_lacks(&text, "Half a reply");
    assert_has(&outcome.stdout, "Mary: Half a reply.\n[The words above are withdrawn.]");
}

#[test]
fn two_rounds_with_no_speaker_stop_the_run_which_saves_and_can_go_on() {
    let sandbox = Sandbox::new();
    let outcome = run(
        &sandbox,
        "[ $round = 1 ] || { echo 'No more credit' >&2; exit 1; }",
        &["--rounds", "5"],
    )
    .exits(1);
    assert_has(&outcome.stderr, "No more credit");
    assert_has(&sandbox.read(outcome.last_line()), "plan1");
    assert_lacks(&transcript(&sandbox), "## Round 4");
    speakers(&sandbox, "");
    sandbox.run(&["resume"]).exits(0);
    assert_has(&transcript(&sandbox), "Mary proposes plan5.");
}

#[test]
fn a_back_end_that_is_not_there_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run(&["run", "T", "--all", "--backend", "cmd:no-such-program"]).exits(1);
    assert_has(&outcome.stderr, "no-such-program");
    assert!(sandbox.files().is_empty() && journals(&sandbox).is_empty());
}

#[test]
fn what_cannot_start_says_why_before_any_call() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    let m6 = "Cannot start party: no agents or stakeholders selected. Select at least one participant.\n";
    for (args, code, message) in [
        (&["run", "T"][..], 1, m6),
        (&["run", "T", "--tag", "spa"], 1, "Tag 'spa' matches no stakeholders"),
        (&["run", " ", "--all"], 2, "The topic is empty"),
        (&["run", "T", "--all", "--rounds", "0"], 2, "--rounds"),
        (&["run", "T", "--all", "--context", "missing.md"], 1, "missing.md"),
        (&["--all", "run", "T"], 2, "Put the command first"),
        (&["run", "Shall", "we"], 2, "in quotation marks"),
        (&["lsit"], 2, "Did you mean list?"),
    ] {
        assert_has(
            &sandbox.run(&[args, &["--backend", &backend]].concat()).exits(code).stderr,
            message,
        );
    }
    assert!(!sandbox.home.join("prompts").exists());
}

#[test]
fn a_party_saved_elsewhere_still_has_its_actions_listed() {
    let sandbox = Sandbox::new();
    run(&sandbox, "", &["-o", "notes/monday"]).exits(0);
    let actions = sandbox.run(&["actions", "--json"]).exits(0).json();
    assert_eq!(actions[0]["file"], "notes/monday");
    assert_eq!(sandbox.run(&["replay"]).stdout, sandbox.read("notes/monday"));
}

#[test]
fn parallel_is_refused_and_no_two_calls_overlap() {
    let sandbox = Sandbox::new();
    let first = r#"mkdir "$HOME/busy" || exit 1; sleep 0.05; rmdir "$HOME/busy""#;
    let outcome = run(&sandbox, first, &["--parallel", "--no-save"]).exits(0);
    assert!(
        outcome
            .stderr
            .starts_with("Parallel orchestration refused — /gaia-party is sequential-only.\n")
    );
    assert_lacks(&outcome.stderr, "failed");
    assert!(sandbox.files().is_empty());
}

#[test]
fn every_finished_turn_is_on_disk_before_the_next_begins() {
    let sandbox = Sandbox::new();
    let first = r#"[ $task != turn ] || { echo "Seen $(cat "$HOME"/.local/state/gaia-party/*/*/*/*.jsonl | grep -c '"event":"turn"')."; exit; }"#;
    run(&sandbox, first, &["--rounds", "2"]).exits(0);
    let seen: Vec<_> = transcript(&sandbox)
        .lines()
        .filter_map(|line| Some(line.split_once("Seen ")?.1.to_owned()))
        .collect();
    assert_eq!(seen, ["0.", "1.", "2.", "3."]);
}

#[test]
fn a_reply_is_printed_while_it_is_still_coming() {
    let sandbox = Sandbox::new();
    let backend =
        speakers(&sandbox, r#"echo "So far."; until [ -e "$HOME/go" ]; do sleep 0.02; done"#);
    let out = sandbox.home.join("out");
    let mut command =
        sandbox.command(&["run", "T", "--invite", "Bob", "--rounds", "1", "--backend", &backend]);
    let mut child = command
        .stdout(File::create(&out).unwrap())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the first words are printed", || sandbox.read(&out).contains("Bob: So far."));
    sandbox.write(sandbox.home.join("go"), "");
    assert!(child.wait().unwrap().success());
}

#[test]
fn json_is_one_event_a_line() {
    let sandbox = Sandbox::new();
    let outcome = run(
        &sandbox,
        "[ $who$round$task != Mary2turn ] || exit 1",
        &["--rounds", "2", "--vote", "--json"],
    )
    .exits(0);
    let events: Vec<Value> =
        outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let names: Vec<_> = events.iter().map(|event| event["event"].as_str().unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "started round_started turn turn summary round_started turn failed summary wrapping_up vote_opened ballot ballot vote_closed closed saved"
    );
    assert_eq!(
        (&events[2]["speaker"], &events[2]["text"], &events[2]["round"]),
        (&"Winston".into(), &"Winston proposes plan1.".into(), &1.into())
    );
    assert_eq!(events[7]["speaker"], "Mary");
    assert_eq!(events[13]["tally"][0]["percent"], 100);
    assert_has(&sandbox.read(events[15]["path"].as_str().unwrap()), "### Vote");
}

#[test]
fn a_marker_in_an_attached_document_reaches_every_speaker() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "docs/prd.md",
        format!("{}The password is swordfish.\n", "Guests like eggs.\n".repeat(4_000)),
    );
    run(&sandbox, "", &["--module", "testing", "--context", "docs/*.md", "--language", "Polish"])
        .exits(0);
    for name in ["turn-1-Murat", "turn-2-Winston", "turn-2-Mary"] {
        assert_has(&prompt(&sandbox, name), "The password is swordfish.");
        assert_has(&prompt(&sandbox, name), "Write in Polish,");
    }
    sandbox.write("custom/party.yaml", "window: 4096\n");
    assert_has(
        &run(&sandbox, "", &["--context", "docs/prd.md"]).exits(0).stderr,
        "% of docs/prd.md fits the model's window",
    );
}

#[test]
fn a_long_stakeholder_file_is_warned_of_once_and_still_speaks() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "custom/stakeholders/rosa.md",
        format!("---\nname: Rosa\nrole: Porter\n---\n{}", "Knows the lifts.\n".repeat(120)),
    );
    let outcome = run(&sandbox, "", &["--stakeholders"]).exits(0);
    let m4 =
        "Stakeholder file rosa.md exceeds 100 lines — consider trimming for optimal context usage.";
    assert_eq!(outcome.stderr.matches(m4).count(), 1);
    assert_has(&prompt(&sandbox, "turn-3-Rosa"), "> Knows the lifts.");
}

#[test]
fn each_guest_and_the_moderator_can_have_a_back_end_of_their_own() {
    let sandbox = Sandbox::new();
    let settings =
        "moderator_backend: cmd:echo Moderated.\nbackends:\n  Mary: cmd:echo Elsewhere.\n";
    sandbox.write("custom/party.yaml", settings);
    assert_has(&run(&sandbox, "", &[]).exits(1).stderr, "consent");
    sandbox.run(&["trust", "--yes"]).exits(0);
    run(&sandbox, "", &["--rounds", "1"]).exits(0);
    assert_has(
        &transcript(&sandbox),
        "**Winston:** Winston proposes plan1.\n\n**Mary:** Elsewhere.\n\n**Moderator summary:** Moderated.",
    );
}

#[test]
fn the_limit_on_tokens_wraps_up_and_saves() {
    let sandbox = Sandbox::new();
    run(&sandbox, "", &["--max-tokens", "10", "--rounds", "9"]).exits(0);
    let text = transcript(&sandbox);
    assert_has(
        &text,
        "**Winston:** Winston proposes plan1.\n\n> The limit on tokens is reached, so the party wraps up\n\n## Summary\n\n- Plans",
    );
}

#[test]
fn a_failed_save_keeps_the_party_and_offers_another_path() {
    let sandbox = Sandbox::new();
    sandbox.write(".gaia", "A file where the folder should be.");
    assert_has(&run(&sandbox, "", &[]).exits(1).stderr, "--output PATH");
    speakers(&sandbox, "exit 1");
    sandbox.run(&["resume", "--output", "kept.md"]).exits(0);
    assert_has(&sandbox.read("kept.md"), "- [ ] Winston: Write plan1 down");
}

#[test]
fn a_reply_cannot_colour_the_terminal_or_pose_as_a_round() {
    let sandbox = Sandbox::new();
    let outcome =
        run(&sandbox, r"printf '\033[31mRed\033]0;title\007\n## Round 9\n'", &["--rounds", "1"])
            .exits(0);
    assert_lacks(&outcome.stdout, "\x1b");
    assert_lacks(&outcome.stdout, "\n## Round 9");
    let exported =
        sandbox.run(&["export", outcome.last_line(), "--format", "json"]).exits(0).json();
    assert_eq!(exported["rounds"].as_array().unwrap().len(), 1);
    assert_eq!(
        exported["rounds"][0]["turns"][0]["text"],
        "Red\n## Round 9\nWinston proposes plan1."
    );
}

#[test]
fn gaia_is_held_to_a_schema_over_http_and_asked_without_one_where_that_is_refused() {
    use crate::mock::{Answer, Mock, Request};
    let has_schema = |request: &Request| {
        request.text().contains("next_question\n") || request.text().contains("recommendation\n")
    };
    let party = |backend: &str, mock: &Mock| {
        let sandbox = Sandbox::new();
        sandbox
            .run(&[
                "run",
                "Lunch",
                "--invite",
                "Mary",
                "--rounds",
                "2",
                "--backend",
                backend,
                "--base-url",
                &mock.url(),
            ])
            .exits(0);
        assert_has(&transcript(&sandbox), "**Moderator summary:** In short.");
        mock.requests().iter().map(has_schema).collect::<Vec<_>>()
    };
    let answer = |request: &Request| {
        Answer::text(if request.prompt().contains("You are Gaia") {
            r#"{"summary": "In short."}"#
        } else {
            "Soup."
        })
    };
    for backend in ["openai:m", "anthropic:m", "gemini:m", "ollama:m"] {
        assert_eq!(
            party(backend, &Mock::start(answer)),
            [false, true, false, true, true],
            "{backend}"
        );
    }
    let refusing = Mock::start(move |request| {
        if has_schema(request) {
            Answer::error(400, "Unknown field response_format")
        } else {
            answer(request)
        }
    });
    assert_eq!(party("openai:m", &refusing), [false, true, false, false, false, false]);
}
