//! A story's commit is the tree that was tested and reviewed, on the run's own branch.

use super::crashes::{TRAP, interrupt, kill, start_until};
use super::*;
use crate::sandbox::{assert_has, assert_lacks};

const FIRST_REVIEW: &str = r#"[ "$this $times" = "code-review 1-1-sign-in 1" ]"#;

#[test]
fn a_file_saved_during_the_review_is_tested_and_reviewed_at_no_retry() {
    let team = Team::new(&format!("{FIRST_REVIEW} && echo late > late.txt"));
    let ran = team.run(&["--max-retries", "0", "--test-command", "ls >> ~/tested"]).exits(0);
    assert_has(&ran.stderr, "is checked again: late.txt");
    assert_has(&ran.stdout, "Approved 1-1-sign-in.");
    assert_has(&team.prompt("code-review 1-1-sign-in 2"), "+late");
    assert_has(&team.sandbox.read(team.sandbox.home.join("tested")), "late.txt");
    team.assert_finished();
}

#[test]
fn a_criterion_added_during_the_review_is_reviewed_too() {
    let team =
        Team::new(&format!("{FIRST_REVIEW} && echo '2. It beeps.' >> $GAIA_PARTY_STORY_FILE"));
    team.run(&["1"]).exits(0);
    assert_has(&team.prompt("code-review 1-1-sign-in 2"), "+2. It beeps.");
}

#[test]
fn files_that_never_stand_still_make_the_run_ask() {
    let team = Team::new("[ $task = code-review ] && echo $times > ticking.txt");
    assert_has(&team.run(&[]).exits(3).stdout, "keep changing after the tests of 1-1-sign-in");
    assert_eq!(team.commits(), [""; 0]);
}

#[test]
fn the_tests_own_output_does_not_hold_a_story_up() {
    let team = Team::new("");
    team.run(&["--test-command", "date +%N > report.txt"]).exits(0);
    assert_eq!(team.times("code-review 1-1-sign-in"), 1);
    team.assert_finished();
}

#[test]
fn what_a_person_changed_while_the_run_was_stopped_is_asked_about() {
    for (place, stop) in
        [("dev-story 1-1-sign-in", interrupt as fn(_)), ("code-review 1-1-sign-in", kill)]
    {
        let team = Team::new(&format!("[ $task = dev-story ] && echo half > half.txt\n{TRAP}"));
        stop(start_until(&team, &[], place));
        team.sandbox.write("diary.txt", "MY DIARY\n");
        let asked = team.run(&[]).exits(3).stdout;
        assert_has(
            &asked,
            "Do they belong to 1-1-sign-in? If not, commit, stash or move them.\n  - diary.txt\n",
        );
        assert_lacks(&asked, "half.txt");
        assert_lacks(&(team.history() + &team.prompts()), "MY DIARY");
        fs::remove_file(team.sandbox.project.join("diary.txt")).unwrap();
        team.run(&[]).exits(0);
        team.assert_finished();
    }
}

#[test]
fn retry_takes_a_persons_files_into_the_story_and_stop_leaves_them_out() {
    for (choice, is_committed) in [("retry", true), ("stop", false)] {
        let team = Team::new(TRAP);
        interrupt(start_until(&team, &[], "code-review 1-1-sign-in"));
        team.sandbox.write("help.txt", "BY HAND\n");
        team.run(&[]).exits(3);
        team.resolve(choice);
        team.run(&[]).exits(0);
        assert_eq!(team.history().contains("BY HAND"), is_committed);
        assert_eq!(team.prompts().contains("BY HAND"), is_committed);
    }
}

#[test]
fn a_fix_that_a_person_committed_meanwhile_is_tested_before_the_story_is_done() {
    let team = Team::new(TRAP);
    let flags = ["--max-retries", "0", "--test-command", "! test -e broken"];
    interrupt(start_until(&team, &flags, "code-review 1-1-sign-in"));
    team.sandbox.write("broken", "");
    team.commit();
    assert_has(&team.run(&[]).exits(3).stdout, "The test command");
    assert_lacks(&team.sandbox.read(BOARD), "done");
}

#[test]
fn a_hooks_refusal_goes_back_to_the_dev_worker() {
    let team = Team::new(
        r#"[ "$this $times" = "dev-story 1-1-sign-in 2" ] && grep sign-in: _bmad*/*/*.yaml > ~/status"#,
    );
    team.hook(
        "pre-commit",
        "grep -q 'attempt 2' src/1-1-sign-in.txt || { echo 'lint: too short'; exit 1; }",
    );
    team.run(&[]).exits(0);
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "lint: too short");
    assert_has(&team.sandbox.read(team.sandbox.home.join("status")), "in-progress");
    team.assert_finished();
}

#[test]
fn what_a_formatting_hook_changed_is_reviewed_before_it_is_committed() {
    for ending in ["exit 1", "git add src"] {
        let team = Team::new("");
        team.hook(
            "pre-commit",
            &format!("grep -q attempt src/* || exit 0; sed -i s/attempt/TRY/ src/*; {ending}"),
        );
        team.run(&["--max-retries", "0"]).exits(0);
        assert_has(&team.prompt("code-review 1-1-sign-in 2"), "+TRY 1");
        assert_lacks(&team.history(), "attempt");
        team.assert_finished();
    }
}

#[test]
fn a_hook_that_refuses_the_message_costs_no_retry() {
    let team = Team::new("");
    let hook = team.hook("commit-msg", "echo 'Name a ticket'; exit 1");
    assert_has(&team.run(&[]).exits(3).stdout, "Name a ticket");
    fs::remove_file(hook).unwrap();
    team.resolve("retry");
    team.run(&[]).exits(0);
    assert_eq!(team.times("dev-story 1-1-sign-in"), 1);
    team.assert_finished();
}

#[test]
fn a_skip_goes_on_though_a_hook_refuses_its_work() {
    let team = Team::new(r#"[ "$this" = "dev-story 1-2-sign-out" ] && rm src/1-1-sign-in.txt"#);
    team.hook("pre-commit", "! test -e src/1-1-sign-in.txt");
    team.run(&["1", "--max-retries", "0"]).exits(3);
    team.resolve("skip");
    assert_has(&team.run(&[]).exits(0).stderr, "The work stays in the worktree");
    assert_eq!(team.commits(), ["feat: complete story 1-2-sign-out", "docs: close epic 1"]);
}

#[test]
fn nothing_is_committed_on_another_branch_or_on_none() {
    let team = Team::new(&format!("{FIRST_REVIEW} && git switch -qc other"));
    assert_has(&team.run(&[]).exits(1).stderr, "The worktree is now on other");
    assert_eq!(team.commits(), [""; 0]);
    team.git(&["switch", "-"]);
    team.run(&[]).exits(0);
    team.assert_finished();

    let team = Team::new("");
    team.git(&["switch", "--detach"]);
    assert_has(&team.run(&[]).exits(1).stderr, "HEAD is detached");
    team.run(&["--no-commit"]).exits(0);
}

#[test]
fn a_models_words_do_nothing_in_a_commit_message() {
    let team = Team::new(
        r#"[ $task = code-review ] && say 'Fixes #7 [ci skip]\n\nCo-authored-by: X <x@example.test>' needs-rework"#,
    );
    team.run(&["1", "--max-retries", "0", "--on-failure", "continue"]).exits(1);
    let log = team.git(&["log", "--grep=blocked", "-1", "--format=%B|%(trailers:keyonly)"]);
    assert_has(&log, "> Fixes no. 7 (ci skip) Co-authored by X");
    assert!(log.trim().ends_with("|Gaia-Party"), "{log}");
}
