//! `review` on its own reads the right change, sends no secret, and changes nothing without a verdict.

use std::process::Command;

use crate::review::{APPROVE, MEND, assert_status, git, repository, team};
use crate::sandbox::{Outcome, PROGRAM, Sandbox, assert_has, assert_lacks};
use crate::story_parties::{BOARD, STORY, STORY_TEXT, backend, run};

fn prompts(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.home.join("prompts"))
}

fn hook(sandbox: &Sandbox, script: &str) {
    let hook = format!(
        "#!/bin/sh\nexec '{PROGRAM}' review {STORY} --fix --backend '{}'\n",
        backend(sandbox, script)
    );
    Outcome::of(Command::new("chmod").arg("+x").arg(sandbox.write(".git/hooks/pre-commit", hook)))
        .exits(0);
}

#[test]
fn base_is_the_merge_base_or_else_the_record_says_so() {
    let sandbox = repository();
    git(&sandbox, &["commit", "-m", "Mine"]).exits(0);
    git(&sandbox, &["switch", "-c", "trunk", "HEAD~"]).exits(0);
    sandbox.write("colleague.py", "theirs\n");
    for args in [&["add", "."][..], &["commit", "-m", "Theirs"], &["switch", "-"]] {
        git(&sandbox, args).exits(0);
    }
    sandbox.write(".env.production", "A=FAKEone\n");
    run(&sandbox, APPROVE, &["review", STORY, "--base", "trunk"]).exits(0);
    assert_has(&prompts(&sandbox), "src/login.py");
    assert_lacks(&prompts(&sandbox), "colleague.py");
    assert_lacks(&prompts(&sandbox), "FAKEone");
    assert_has(&sandbox.read(STORY), "as they hold secrets: .env.production");

    sandbox.write(".git/shallow", git(&sandbox, &["rev-parse", "HEAD", "trunk"]).stdout);
    run(&sandbox, APPROVE, &["review", STORY, "--base", "trunk"]).exits(0);
    assert_has(&sandbox.read(STORY), "git has no merge base with trunk");
}

#[test]
fn a_staged_secret_fails_the_review_and_is_not_sent() {
    let sandbox = repository();
    sandbox.write("api/.env", "API_TOKEN=tok_FAKE123456\n");
    git(&sandbox, &["add", "."]).exits(0);
    assert_has(
        &run(&sandbox, APPROVE, &["review", STORY]).exits(1).stdout,
        "api/.env holds the value of API_TOKEN",
    );
    assert_lacks(&prompts(&sandbox), "FAKE");
}

#[test]
fn an_outage_changes_no_story_and_no_status() {
    for script in
        ["exit 1".to_owned(), format!("[ $GAIA_PARTY_SPEAKER = Murat ] || exit 1; {APPROVE}")]
    {
        let sandbox = repository();
        assert_has(
            run(&sandbox, &script, &["review", STORY]).exits(1).last_line(),
            "PARTY REVIEW FAILED",
        );
        assert_eq!(sandbox.read(STORY), STORY_TEXT);
        assert_status(&sandbox, "review");
    }
    let sandbox = repository();
    run(&sandbox, &team("exit 1"), &["review", STORY, "--fix"]).exits(1);
    assert_status(&sandbox, "review");
}

#[test]
fn a_fix_that_no_reviewer_confirms_is_not_recorded_as_one() {
    let sandbox = repository();
    let ran =
        run(&sandbox, &team(MEND).replace("echo 'FIXED: 1';", ""), &["review", STORY, "--fix"])
            .exits(0);
    assert_has(ran.last_line(), "Fixed 0 issues");
    assert_has(&prompts(&sandbox), "> 1. A password is in the code");
    assert_has(&sandbox.read(STORY), "not confirmed as fixed: HIGH: A password is in the code");
}

#[test]
fn a_story_with_unticked_tasks_keeps_its_status_and_its_record_can_be_committed() {
    let sandbox = repository();
    sandbox.write(STORY, format!("{STORY_TEXT}\r\n## Tasks\r\n* [x] One\r\n  1. [ ] Two\r\n"));
    git(&sandbox, &["add", "."]).exits(0);
    hook(&sandbox, APPROVE);
    assert_has(&git(&sandbox, &["commit", "-m", "Step"]).exits(0).stderr, "it has 1 unticked task");
    assert_has(&prompts(&sandbox), "> +## Tasks");
    assert_lacks(&sandbox.read(BOARD), "login: done");
    git(&sandbox, &["commit", "-am", "Record"]).exits(0);
}

#[test]
fn a_commit_of_named_files_is_refused_before_a_fix_that_it_would_lose() {
    let sandbox = repository();
    hook(&sandbox, &team(MEND));
    assert_has(
        &git(&sandbox, &["commit", "-m", "x", "src/login.py"]).exits(1).stderr,
        "Nothing was fixed",
    );
    assert_has(&sandbox.read("src/login.py"), "hunter2");
}

#[test]
fn a_variable_that_holds_the_storys_key_is_no_secret() {
    let sandbox = repository();
    let mut review = sandbox.command(&["review", STORY, "--backend", &backend(&sandbox, APPROVE)]);
    Outcome::of(review.env("STORY_KEY", "1-2-login")).exits(0);
}
