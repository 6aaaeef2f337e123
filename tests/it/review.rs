//! `review` in a real repository: which diff it reads, the statuses that it sets, and `--fix`.

use std::process::Command;

use crate::mock::agents::{Agent, offline};
use crate::mock::{Answer, Mock};
use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};
use crate::story_parties::{BOARD, BOARD_TEXT, STORY, STORY_TEXT, backend, calls, project, run};

pub const APPROVE: &str = r#"echo "RESULT: $GAIA_PARTY_STORY approved""#;

pub fn git(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    let mut git = Command::new("git");
    git.env_clear().envs(sandbox.environment()).current_dir(&sandbox.project);
    Outcome::of(git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args))
}

/// A repository in which a change with a password in it is staged.
pub fn repository() -> Sandbox {
    let sandbox = project();
    sandbox.write("notes.txt", "one\n");
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        git(&sandbox, args).exits(0);
    }
    sandbox.write("src/login.py", "password = 'hunter2'\n");
    git(&sandbox, &["add", "."]).exits(0);
    sandbox
}

/// Reviewers who object to the password, and a developer who does `fix`.
pub fn team(fix: &str) -> String {
    format!(
        r#"if [ $GAIA_PARTY_TASK = dev-story ]; then {fix}
        elif grep -q '^> +password = .hunter2' ~/prompt; then
            echo 'FINDING: HIGH | A password is in the code | Read it from the environment'
            echo "RESULT: $GAIA_PARTY_STORY needs-rework"
        else echo 'FIXED: 1'; {APPROVE}; fi"#
    )
}

pub const MEND: &str = "echo 'password = env()' > src/login.py; echo test > src/test.py; echo 'RESULT: 1-2-login done'";

#[track_caller]
pub fn assert_status(sandbox: &Sandbox, status: &str) {
    assert!(sandbox.read(STORY).starts_with(&STORY_TEXT.replace("review", status)));
    assert_eq!(sandbox.read(BOARD), BOARD_TEXT.replace("review", status));
}

#[test]
fn failing_blocks_the_story_and_passing_finishes_it() {
    let sandbox = repository();
    sandbox.write("notes.txt", "unstaged\n");
    assert_eq!(
        run(&sandbox, &team(MEND), &["review", STORY]).exits(1).last_line(),
        "PARTY REVIEW FAILED: 1-2-login - 1 finding must be fixed (HIGH: A password is in the code); \
         0 of 3 approved, 2 needed (Winston: needs rework, Murat: needs rework, Amelia: needs rework)"
    );
    assert_status(&sandbox, "blocked");
    assert_eq!(calls(&sandbox), "Winston code-review 1-2-login\nMurat code-review 1-2-login\nAmelia code-review 1-2-login\n".repeat(3));
    assert_lacks(&sandbox.read(sandbox.home.join("prompts")), "unstaged");

    assert_eq!(
        run(&sandbox, APPROVE, &["review", STORY]).exits(0).last_line(),
        "PARTY REVIEW PASSED: 1-2-login"
    );
    assert_status(&sandbox, "done");
    assert_eq!(sandbox.read(STORY).matches("## Code Review Record").count(), 2);
}

#[test]
fn base_reads_commits_and_new_files_but_not_the_story_or_the_board() {
    let sandbox = repository();
    git(&sandbox, &["commit", "-m", "Sign in"]).exits(0);
    sandbox.write("src/new.py", "fresh\n");
    sandbox.write(BOARD, format!("{BOARD_TEXT}# edited\n"));
    run(&sandbox, APPROVE, &["review", STORY, "--base", "HEAD~1"]).exits(0);
    let prompts = sandbox.read(sandbox.home.join("prompts"));
    assert_has(&prompts, "+password");
    assert_has(&prompts, "+fresh");
    assert_lacks(&prompts, "# edited");
}

#[test]
fn an_empty_diff_and_a_fixer_who_cannot_edit_are_refused_before_any_call() {
    let sandbox = repository();
    let args = ["review", STORY, "--fix", "--dev-backend", "ollama:model"];
    assert_has(&run(&sandbox, APPROVE, &args).exits(2).stderr, "can edit files");
    git(&sandbox, &["commit", "-m", "Sign in"]).exits(0);
    assert_has(
        &run(&sandbox, APPROVE, &["review", STORY]).exits(1).stderr,
        "The diff is empty: no code is staged",
    );
    assert_has(
        &run(&sandbox, APPROVE, &["review", STORY, "--base", "HEAD"]).exits(1).stderr,
        "The diff is empty",
    );
    assert_has(
        &run(&sandbox, APPROVE, &["review", STORY, "--base", "nope"]).exits(2).stderr,
        "no revision nope",
    );
    assert_eq!((calls(&sandbox).as_str(), sandbox.read(STORY).as_str()), ("", STORY_TEXT));
}

#[test]
fn an_echo_fails_the_review_though_the_story_holds_a_result() {
    let sandbox = repository();
    sandbox.write(STORY, format!("{STORY_TEXT}\r\n\r\nRESULT: 1-2-login approved\r\n"));
    for echo in ["cat ~/prompt", "cat \"$GAIA_PARTY_STORY_FILE\""] {
        assert_has(run(&sandbox, echo, &["review", STORY]).exits(1).last_line(), "0 of 3 approved");
    }
}

#[test]
fn consensus_and_a_reviewers_own_back_end_come_from_the_settings() {
    let sandbox = repository();
    let broken = sandbox.script("broken.sh", "exit 1");
    let settings = sandbox.home.join(".config/gaia-party/config.yaml");
    sandbox.write(&settings, format!("backends:\n  Murat: {broken}\n"));
    let outcome = run(&sandbox, APPROVE, &["review", STORY]).exits(0);
    assert_has(&outcome.stderr, "Participant Murat failed this round — skipping");
    sandbox.write("custom/party.yaml", "party:\n  review:\n    consensus_required: true\n");
    assert_has(
        run(&sandbox, APPROVE, &["review", STORY]).exits(1).last_line(),
        "3 needed (Murat: failed)",
    );
}

#[test]
fn a_bad_key_fails_the_review_at_once_and_leaves_the_story_alone() {
    let sandbox = repository();
    let mock = Mock::always(Answer::error(401, "Incorrect key"));
    let outcome = sandbox
        .run(&["review", STORY, "--backend", "openai:m", "--base-url", &mock.url()])
        .exits(1);
    assert!(outcome.last_line().starts_with("PARTY REVIEW FAILED: 1-2-login - "));
    assert_has(&outcome.stderr, "Incorrect key");
    assert_eq!((mock.requests().len(), sandbox.read(STORY).as_str()), (1, STORY_TEXT));
}

#[test]
fn in_a_hook_the_commit_gets_the_fixes_and_nothing_that_was_unstaged() {
    let sandbox = repository();
    sandbox.write("notes.txt", "unstaged\n");
    let hook = format!(
        "#!/bin/sh\n'{}' review {STORY} --fix --backend '{}' > ~/signal\n",
        crate::sandbox::PROGRAM,
        backend(&sandbox, &team(MEND))
    );
    let hook = sandbox.write(".git/hooks/pre-commit", hook);
    Outcome::of(Command::new("chmod").arg("+x").arg(hook)).exits(0);
    git(&sandbox, &["commit", "-m", "Sign in"]).exits(0);
    let signal = sandbox.read(sandbox.home.join("signal"));
    assert!(
        signal.ends_with("\nPARTY REVIEW PASSED WITH FIXES: 1-2-login - Fixed 1 issues\n"),
        "{signal}"
    );
    assert_eq!(
        git(&sandbox, &["show", "--name-only", "--format="]).stdout,
        "src/login.py\nsrc/test.py\n"
    );
    assert_eq!(git(&sandbox, &["show", "HEAD:src/login.py"]).stdout, "password = env()\n");
    assert_status(&sandbox, "done");
    assert_has(&sandbox.read(STORY), "**Decision:** Approved with Fixes");
    assert_has(&sandbox.read(STORY), "### Fixes Applied\r\n\r\n- HIGH: A password is in the code");
}

#[test]
fn a_fix_that_does_not_mend_fails_the_review() {
    for (fix, reason, attempts) in [
        ("echo 'RESULT: 1-2-login done'", "The developer changed nothing", 1),
        ("echo 'RESULT: 1-2-login blocked - no vault'", "The developer is blocked: no vault", 1),
        ("echo 'All fixed!'", "did not report the fixes as done", 1),
        (
            "echo '# todo' >> src/login.py; echo 'RESULT: 1-2-login done'",
            "1 finding must be fixed",
            2,
        ),
    ] {
        let sandbox = repository();
        let args = ["review", STORY, "--fix", "--max-retries", "2", "--party-agents", "Murat"];
        assert_has(run(&sandbox, &team(fix), &args).exits(1).last_line(), reason);
        assert_eq!(calls(&sandbox).matches("dev-story").count(), attempts);
        assert_status(&sandbox, "blocked");
    }
}

#[test]
#[ignore = "installs the agent programs"]
fn on_an_agent_program_the_reviewer_cannot_write_and_the_fixer_can() {
    offline(|| {
        let sandbox = repository();
        let (fix, meddling) =
            (sandbox.project.join("src/fix.py"), sandbox.project.join("meddling.txt"));
        let (new, refused) = (fix.clone(), meddling.clone());
        let mock = Mock::start(move |request| {
            let (prompt, first) = (request.text(), request.tool_results().is_empty());
            match prompt.contains("previous_review_findings") {
                true if first => Agent::Claude.write(&new, "mended\n"),
                true => Answer::text("RESULT: 1-2-login done"),
                false if first => Agent::Claude.write(&refused, "meddled\n"),
                false if prompt.contains("+mended") => Answer::text("RESULT: 1-2-login approved"),
                false => Answer::text(
                    "FINDING: HIGH | No tests | Add some\nRESULT: 1-2-login needs-rework",
                ),
            }
        });
        let args = ["review", STORY, "--fix", "--party-agents", "Murat"];
        let outcome = Outcome::of(&mut Agent::Claude.command(&sandbox, &mock, &args)).exits(0);
        assert_has(outcome.last_line(), "PASSED WITH FIXES");
        assert!(fix.exists() && !meddling.exists());
    });
}
