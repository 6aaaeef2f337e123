//! `cmd:`

use super::*;

fn hold(sandbox: &Sandbox, script: &str, rounds: &str, more: &[&str]) -> Outcome {
    let backend = sandbox.script("speak.sh", script);
    sandbox.run(&party("Lunch $(touch run)", rounds, &[&["--backend", &backend], more].concat()))
}

#[test]
fn a_command_gets_the_prompt_on_stdin_and_its_part_in_the_environment() {
    let sandbox = room(&["Ana"]);
    hold(
        &sandbox,
        "cat > prompt; echo $GAIA_PARTY_SPEAKER $GAIA_PARTY_TASK $GAIA_PARTY_ROUND",
        "2",
        &[],
    )
    .exits(0);
    assert_eq!(turns(&sandbox), ["Ana: Ana turn 1", "Ana: Ana turn 2"]);
    assert_has(&sandbox.read("prompt"), "voice-of-Ana");
    assert_has(&sandbox.read("prompt"), "Lunch $(touch run)");
    assert!(!sandbox.project.join("run").exists());
}

#[test]
fn a_command_runs_without_a_shell() {
    let sandbox = room(&["Ana"]);
    sandbox.run(&party("Lunch", "1", &["--backend", "cmd:echo 'Two  words' $HOME; date"])).exits(0);
    assert_eq!(turns(&sandbox), ["Ana: Two  words $HOME; date"]);
}

#[test]
fn a_command_that_fails_costs_one_turn() {
    let cases = [
        ("echo HTTP 401 >&2; exit 22", "exited with status 22: HTTP 401"),
        ("echo Halfway through; exit 1", "exited with status 1"),
        ("echo Halfway through; kill -KILL $$", "Killed by signal 9"),
        ("printf ' \\033[0m\\n'", "empty"),
        ("yes Halfway through", "1 MiB"),
        ("yes >&2", "256 MiB"),
    ];
    each(cases, |(fault, cause)| {
        let sandbox = room(&["Ana", "Ben"]);
        let script =
            format!("if [ $GAIA_PARTY_SPEAKER = Ana ]; then {fault}; else echo I agree.; fi");
        assert_skipped(&hold(&sandbox, &script, "1", &[]).exits(0), "Ana", cause);
        assert_eq!(turns(&sandbox), ["Ben: I agree."]);
        assert_lacks(&stored(&sandbox), "Halfway");
    });
}

#[test]
fn a_missing_command_is_named_before_anyone_speaks() {
    let outcome = room(&["Ana"])
        .run(&party("Lunch", "1", &["--backend", "cmd:TOKEN=hunter2 speak"]))
        .exits(1);
    assert_has(&outcome.stderr, "Cannot find a program 'TOKEN='");
    assert_lacks(&outcome.stderr, "hunter2");
}

#[test]
fn a_prompt_of_600_kb_arrives_whole_at_a_command_that_fills_its_pipes_first() {
    let sandbox = room(&["Ana"]);
    let document = large_document(&sandbox);
    let script = "head -c 300000 /dev/zero >&2; head -c 300000 /dev/zero; cat > prompt; echo Read.";
    hold(&sandbox, script, "1", &["--context", "minutes.md"]).exits(0);
    assert!(holds_whole(&sandbox.read("prompt"), &document));
    assert_eq!(turns(&sandbox), ["Ana: Read."]);
}

#[test]
fn a_key_that_a_command_prints_is_hidden() {
    let sandbox = room(&["Ana", "Ben"]);
    let script = "echo Mine is $MY_TOKEN; echo Bad $MY_TOKEN >&2; [ $GAIA_PARTY_SPEAKER = Ben ]";
    let backend = sandbox.script("speak.sh", script);
    let mut command = sandbox.command(&party("Lunch", "1", &["--backend", &backend]));
    let outcome = Outcome::of(command.env("MY_TOKEN", http::KEY)).exits(0);
    assert_skipped(&outcome, "Ana", "Bad [key]");
    assert_eq!(turns(&sandbox), ["Ben: Mine is [key]"]);
    assert_nowhere(&sandbox, &outcome, http::KEY);
}

#[test]
fn teammates_fall_back_to_fresh_contexts_with_one_token_on_stderr() {
    let sandbox = room(&["Ana", "Ben"]);
    let outcome =
        hold(&sandbox, "echo $GAIA_PARTY_SPEAKER in $GAIA_PARTY_ROUND", "2", &["--teammates"])
            .exits(0);
    let tokens: Vec<&str> = outcome.stderr.lines().filter(|line| line.contains("MODE_B")).collect();
    assert_eq!((tokens, turns(&sandbox).len()), (vec!["MODE_B_FALLBACK"], 4));
    assert_has(&stored(&sandbox), r#""dispatch":"fallback""#);
}
