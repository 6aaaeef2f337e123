//! `kickoff`, `diagnose` and `retro`, and the settings that all four story parties share.

use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks, wait_until};

pub const STORY: &str = "docs/stories/1-2-login.md";
pub const BOARD: &str = "docs/sprint-status.yaml";
pub const STORY_TEXT: &str = "# Story 1.2: Sign in\r\n\r\nStatus: review\r\n\r\n## Tasks\r\n\r\n- Change `src/login.py`, not `src/gone.py`.";
pub const BOARD_TEXT: &str = "development_status:\n  epic-1: in-progress\n  1-1-signup: done\n  1-2-login: review # soon\n  1-3-reset: blocked\n";

pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(STORY, STORY_TEXT);
    sandbox.write(BOARD, BOARD_TEXT);
    sandbox.write("docs/epics.md", "## Epic 1: Accounts\n\nPeople can sign in.\n");
    sandbox.write("src/login.py", "pass\n");
    sandbox
}

/// A back end that keeps its calls and prompts in the home folder, and then runs `reply`.
pub fn backend(sandbox: &Sandbox, reply: &str) -> String {
    let keep = r#"echo "$GAIA_PARTY_SPEAKER $GAIA_PARTY_TASK $GAIA_PARTY_STORY" >> ~/calls; tee -a ~/prompts > ~/prompt"#;
    sandbox.script("backend.sh", &format!("{keep}\n{reply}"))
}

pub fn calls(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.home.join("calls")).unwrap_or_default()
}

pub fn run(sandbox: &Sandbox, reply: &str, args: &[&str]) -> Outcome {
    sandbox.run(&[args, &["--backend", &backend(sandbox, reply)]].concat())
}

const TALK: &str = r#"echo "Words of $GAIA_PARTY_SPEAKER.""#;

#[test]
fn a_kickoff_is_added_to_the_story_and_a_second_replaces_it() {
    let sandbox = project();
    let outcome = run(&sandbox, TALK, &["kickoff", STORY]).exits(0);
    assert_eq!(outcome.last_line(), "KICKOFF COMPLETE: 1-2-login");
    assert!(
        calls(&sandbox)
            .starts_with("Winston kickoff 1-2-login\nAmelia kickoff 1-2-login\nMurat kickoff")
    );
    assert!(
        sandbox
            .read(STORY)
            .starts_with(&format!("{STORY_TEXT}\r\n\r\n## Story Kickoff Insights\r\n"))
    );
    assert_lacks(&outcome.stdout, "Words of Winston");

    let again =
        run(&sandbox, "echo Afresh.", &["kickoff", "1.2", "--party-agents", "bob", "-v"]).exits(0);
    assert_has(&again.stdout, "== Risks ==\n\nBob: Afresh.\n");
    assert_eq!(sandbox.read(STORY).matches("## Story Kickoff Insights").count(), 1);
    assert_has(&sandbox.read(STORY), "- **Cast:** Bob\r\n");
    assert_lacks(&sandbox.read(STORY), "Words of");
    assert_lacks(&sandbox.read(sandbox.home.join("prompts")), "## Story Kickoff Insights");
    assert_eq!(sandbox.read(BOARD), BOARD_TEXT);
}

#[test]
fn a_kickoff_can_go_to_a_file_of_its_own_or_to_none() {
    let sandbox = project();
    sandbox.write("custom/party.yaml", "party:\n  kickoff:\n    output: none\n");
    let files = sandbox.files();
    assert_has(&run(&sandbox, TALK, &["kickoff", STORY]).exits(0).stdout, "### Testing Approach");
    assert_eq!(sandbox.files(), files);

    let settings = "party:\n  kickoff: {output: separate, agents: [Mary, Bob]}\n  settings: {output_format: yaml}\n";
    sandbox.write("custom/party.yaml", settings);
    run(&sandbox, TALK, &["kickoff", STORY]).exits(0);
    assert_has(&sandbox.read("docs/stories/1-2-login-kickoff.md"), "cast:\n- Mary\n- Bob\n");
    assert_eq!(sandbox.read(STORY), STORY_TEXT);
}

#[test]
fn analyses_accumulate_and_read_the_message() {
    let sandbox = project();
    sandbox.write("test.log", "\x1b[31mTypeError\x1b[0m in login");
    let reply = "echo 'A typo.'; echo 'RECOMMENDATION: Retry'";
    for _ in 0..2 {
        let args = ["diagnose", STORY, "--phase", "review", "--message-file", "test.log"];
        assert_eq!(
            run(&sandbox, reply, &args).exits(0).last_line(),
            "ANALYSIS COMPLETE: 1-2-login - Retry"
        );
    }
    assert_eq!(sandbox.read(STORY).matches("## Failure Analysis Record").count(), 2);
    assert_has(&sandbox.read(sandbox.home.join("prompt")), "> TypeError in login");
    assert!(
        calls(&sandbox)
            .starts_with("Winston diagnose 1-2-login\nAmelia diagnose 1-2-login\nBob diagnose")
    );
    assert_eq!(
        run(&sandbox, TALK, &["diagnose", STORY]).last_line(),
        "ANALYSIS COMPLETE: 1-2-login - Escalate"
    );
}

#[test]
fn a_retro_writes_its_record_and_a_handoff_that_lists_only_real_files() {
    let sandbox = project();
    assert_eq!(run(&sandbox, TALK, &["retro", "1"]).exits(0).last_line(), "RETRO COMPLETE: Epic 1");
    assert!(calls(&sandbox).starts_with("Mary retrospective epic-1\nBob retrospective"));
    let retro = sandbox.read("docs/sprints/epic-1-retro.md");
    assert_has(&retro, "- **Stories completed:** 1\n- **Stories failed:** 1\n");
    assert_has(&retro, "No story file was found for 1-1-signup, 1-3-reset.");
    assert_has(&retro, "- [ ] Bob: Words of Bob.");
    assert_has(
        &sandbox.read("docs/handoffs/epic-1-handoff.md"),
        "## Files to Reference\n\n- `src/login.py`\n- `docs/stories/1-2-login.md`\n\n",
    );
    assert_has(&sandbox.read(sandbox.home.join("prompt")), "> People can sign in.");
}

#[test]
fn a_retro_follows_its_settings() {
    let sandbox = project();
    let settings = "party:\n  retrospective: {generate_handoff: false, retro_output: notes}\n  settings: {max_agents: 2, output_format: json}\n";
    sandbox.write("custom/party.yaml", settings);
    assert_eq!(
        run(&sandbox, TALK, &["retro", "epic-1"]).exits(0).stdout.matches("Wrote").count(),
        1
    );
    assert_has(
        &sandbox.read("notes/epic-1-retro.md"),
        "\"cast\": [\n    \"Mary\",\n    \"Bob\"\n  ]",
    );
    assert_lacks(&calls(&sandbox), "handoff");
}

#[test]
fn a_discussion_is_logged_as_a_transcript_and_spoken_reply_by_reply() {
    let sandbox = project();
    let voice =
        sandbox.write(sandbox.home.join("voice.sh"), "cat >> ~/spoken; echo ' |' >> ~/spoken");
    let settings = |command: &str| {
        let settings = format!(
            "party:\n  settings:\n    log_discussions: true\n    tts_enabled: true\n    speak_command: {command}\n"
        );
        sandbox.write("custom/party.yaml", settings);
    };
    settings(&format!("sh {}", voice.display()));
    assert_has(&run(&sandbox, TALK, &["kickoff", STORY]).exits(1).stderr, "trust");
    assert_eq!(calls(&sandbox), "");
    sandbox.run(&["trust", "--yes"]).exits(0);
    run(&sandbox, TALK, &["kickoff", STORY]).exits(0);
    let spoken = sandbox.read(sandbox.home.join("spoken"));
    assert!(
        spoken.starts_with("Words of Winston. |\nWords of Amelia. |\n")
            && spoken.lines().count() == 7
    );
    let log =
        sandbox.files().into_iter().find(|file| file.starts_with(".gaia/party-logs/")).unwrap();
    let log = sandbox.run(&["export", &log, "--format", "json"]).exits(0).json();
    assert_eq!(log["rounds"][3]["turns"][2]["text"], "Words of Murat.");
    assert_eq!(log["action_items"], serde_json::json!([]));

    settings("no-such-voice");
    sandbox.run(&["trust", "--yes"]).exits(0);
    let outcome = run(&sandbox, TALK, &["kickoff", STORY]).exits(0);
    assert_eq!(outcome.stderr.matches("speak_command failed").count(), 1);
}

#[test]
fn a_guest_who_hangs_costs_a_turn_and_a_party_with_no_reply_writes_nothing() {
    let sandbox = project();
    let outcome = run(&sandbox, "echo 'Out of credit' >&2; exit 3", &["kickoff", STORY]).exits(1);
    assert_has(
        &outcome.stderr,
        "The party could not be held: The command exited with status 3: Out of credit",
    );
    assert_eq!((outcome.stdout.as_str(), sandbox.read(STORY).as_str()), ("", STORY_TEXT));

    sandbox.write("custom/party.yaml", "party:\n  kickoff: {timeout: 1}\n");
    let outcome = run(&sandbox, "sleep 600", &["kickoff", STORY, "--party-agents", "Bob"]).exits(1);
    assert_has(&outcome.stderr, "Participant Bob failed this round — skipping");
}

#[test]
fn an_interrupted_party_writes_nothing() {
    let sandbox = project();
    let backend = backend(&sandbox, "sleep 600");
    let mut party = sandbox
        .command(&["kickoff", STORY, "--backend", &backend])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the first call", || !calls(&sandbox).is_empty());
    Command::new("sh").args(["-c", &format!("kill -INT {}", party.id())]).status().unwrap();
    assert_eq!(party.wait().unwrap().code(), Some(130));
    assert_eq!(sandbox.read(STORY), STORY_TEXT);
}

#[test]
fn bad_input_is_named_before_any_call() {
    let sandbox = project();
    sandbox.write("empty.md", "\n");
    sandbox.write("broken.yaml", "development_status:\n<<<<<<< HEAD\n");
    let huge = std::fs::File::create(sandbox.project.join("huge.md")).unwrap();
    huge.set_len(1 << 30).unwrap();
    for (args, cause) in [
        (&["kickoff", "docs/9-9-none.md"][..], "9-9-none.md: No such file"),
        (&["kickoff", "9.9"], "is the story 9.9"),
        (&["diagnose", "empty.md"], "The story empty.md is empty"),
        (&["kickoff", "huge.md"], "over the limit of 8 MiB"),
        (&["diagnose", STORY, "--message-file", "huge.md"], "over the limit of 8 MiB"),
        (&["kickoff", STORY, "--party-agents", "Winston,Zebedee"], "Zebedee"),
        (&["retro", "1", "--party-agents", "Mary,Bob,Winston,Amelia,Murat"], "max_agents is 4"),
        (&["retro", "7"], "epic 7"),
        (&["retro", "1", "--status-file", "broken.yaml"], "ine 2"),
        (&["review", STORY, "--status-file", "broken.yaml"], "ine 2"),
        (&["review", STORY], "not in a git repository"),
    ] {
        let outcome = run(&sandbox, TALK, args);
        assert_ne!(outcome.code, 0);
        assert_has(&outcome.stderr, cause);
    }
    assert_eq!((calls(&sandbox).as_str(), sandbox.read(STORY).as_str()), ("", STORY_TEXT));
}

#[test]
fn an_interrupted_story_party_goes_on_when_its_command_is_run_again() {
    for (args, calls_in_all) in [
        (&["kickoff", STORY][..], 7),
        (&["diagnose", STORY, "-m", "Boom"], 8),
        (&["retro", "1"], 16),
    ] {
        let sandbox = project();
        // The fifth call hangs, until the mark is there.
        let reply = format!("[ $(wc -l < ~/calls) = 5 ] && [ ! -e ~/go ] && sleep 100\n{TALK}");
        let backend = backend(&sandbox, &reply);
        let mut child =
            sandbox.command(&[args, &["--backend", &backend, "-q"]].concat()).spawn().unwrap();
        crate::sandbox::wait_until("the fifth call has begun", || {
            calls(&sandbox).lines().count() == 5
        });
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(sandbox.run(&["list", "--json"]).json(), serde_json::json!([]));
        assert_has(&sandbox.run(&["resume"]).exits(1).stderr, "no unfinished party");

        sandbox.write(sandbox.home.join("go"), "");
        assert_has(
            &run(&sandbox, &reply, args).exits(0).stderr,
            "goes on from its last finished turn",
        );
        assert_eq!(calls(&sandbox).lines().count(), calls_in_all + 1, "{args:?}");
        assert!(crate::scripted::journals(&sandbox).is_empty());
    }
}

#[test]
fn an_interrupted_story_party_starts_afresh_once_its_story_has_changed() {
    let sandbox = project();
    let reply = format!("[ $(wc -l < ~/calls) = 3 ] && sleep 100\n{TALK}");
    let mut child = sandbox
        .command(&["kickoff", STORY, "-q", "--backend", &backend(&sandbox, &reply)])
        .spawn()
        .unwrap();
    crate::sandbox::wait_until("the third call has begun", || calls(&sandbox).lines().count() == 3);
    child.kill().unwrap();
    child.wait().unwrap();

    sandbox.write(STORY, format!("{STORY_TEXT}\r\n- Lock the account."));
    run(&sandbox, &reply, &["kickoff", STORY]).exits(0);
    assert_eq!(calls(&sandbox).lines().count(), 3 + 7);
    assert!(crate::scripted::journals(&sandbox).is_empty());
}

#[test]
fn a_password_in_the_message_stays_out_of_the_story() {
    let sandbox = project();
    run(&sandbox, TALK, &["diagnose", STORY, "-m", "Cannot reach postgres://app:FAKEword@db"])
        .exits(0);
    assert_has(&sandbox.read(STORY), "Cannot reach postgres");
    assert_lacks(&sandbox.read(STORY), "FAKE");
}
