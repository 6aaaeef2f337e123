//! Runs that need a person.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

pub const NEVER_GOOD: &str = r#"[ "$this" = "code-review 1-1-sign-in" ] && say 'FINDING: HIGH | Any badge opens the door | Check it' needs-rework"#;

fn waiting() -> Team {
    let team = Team::new(NEVER_GOOD);
    team.run(&["--max-retries", "1"]).exits(3);
    team
}

#[test]
fn the_retry_limit_asks_with_the_findings_and_the_four_choices_until_it_is_answered() {
    let team = Team::new(NEVER_GOOD);
    for _ in 0..2 {
        let ran = team.run(&[]).exits(3);
        assert_has(
            &ran.stdout,
            "1-1-sign-in still needs rework after 3 retries.\n  - HIGH: Any badge opens the door — Check it",
        );
        for choice in ["skip", "rewrite", "abort-epic", "stop"] {
            assert_has(&ran.stdout, &format!("\n  {choice} "));
        }
        assert_eq!((team.times("dev-story 1-1-sign-in"), team.calls().len()), (4, 9));
    }
    assert_has(&team.run(&["2"]).exits(1).stderr, "An unfinished run is in epic 1");
}

#[test]
fn approval_on_the_third_retry_is_success() {
    let team = Team::new(&format!("[ $times -lt 4 ] && {NEVER_GOOD}"));
    assert_has(&team.run(&[]).exits(0).stdout, "Approved 1-1-sign-in after 3 retries.");
    team.assert_finished();
}

#[test]
fn skip_keeps_the_work_and_a_bare_run_goes_on_with_the_same_flags() {
    let team = waiting();
    team.sandbox.run(&["epic", "resolve", "skip"]).exits(0);
    assert_has(
        team.sandbox.run(&["epic", "run"]).exits(0).last_line(),
        "2 completed, 0 failed, 1 skipped",
    );
    assert_has(&team.sandbox.read(BOARD), "epic-1: in-progress\n  1-1-sign-in: blocked   # first");
    assert_has(
        &team.git(&["log", "--", "src/1-1-sign-in.txt"]),
        "> HIGH: Any badge opens the door",
    );
    assert_lacks(&team.prompt("code-review 1-2-sign-out 1"), "src/1-1-sign-in");
}

#[test]
fn rewrite_gives_the_findings_and_the_note_to_the_story_s_writer() {
    let team = waiting();
    team.behave("");
    team.sandbox.run(&["epic", "resolve", "rewrite", "--note", "Badges only."]).exits(0);
    team.run(&[]).exits(0);
    let prompt = team.prompt("create-story 1-1-sign-in 2");
    assert_has(&prompt, "Any badge opens the door");
    assert_has(&prompt, "Badges only.");
    team.assert_finished();
}

#[test]
fn abort_epic_goes_on_to_the_next_after_a_retrospective() {
    let team = waiting();
    let before = team.calls().len();
    team.sandbox.run(&["epic", "resolve", "abort-epic"]).exits(0);
    team.run(&[]).exits(0);
    assert_eq!(
        team.calls()[before..before + 2],
        ["retrospective epic-1", "create-story 2-1-day-view"]
    );
}

#[test]
fn stop_ends_the_run_and_a_later_one_takes_the_story_up_with_its_whole_diff() {
    let team = waiting();
    let before = team.calls().len();
    team.sandbox.run(&["epic", "resolve", "stop"]).exits(0);
    assert_has(team.run(&[]).exits(0).last_line(), "Run stopped");
    assert_eq!(team.calls().len(), before);
    assert_has(
        &team.sandbox.run(&["epic", "resolve", "skip"]).exits(1).stderr,
        "No run is waiting",
    );
    team.behave("");
    team.run(&[]).exits(0);
    assert_has(&team.prompt("code-review 1-1-sign-in 3"), "> +attempt 1\n> +attempt 2");
    team.assert_finished();
}

#[test]
fn status_tells_of_a_run_that_waits() {
    let team = waiting();
    let status = || team.sandbox.run(&["epic", "status"]).exits(0).stdout;
    assert_has(&status(), "A run waits for a decision: 1-1-sign-in still");
    team.sandbox.run(&["epic", "resolve", "skip"]).exits(0);
    assert_has(&status(), "A run has its answer, skip.");
    team.run(&[]).exits(0);
    assert_lacks(&status(), "A run");
}

#[test]
fn on_another_branch_a_run_can_be_stopped_but_commits_nothing() {
    let team = waiting();
    team.git(&["switch", "--quiet", "--create", "other"]);
    assert_has(&team.run(&[]).exits(1).stderr, "An unfinished run is on another branch");
    team.sandbox.run(&["epic", "resolve", "stop"]).exits(0);
    assert_has(team.run(&["2"]).exits(0).last_line(), "Run stopped");
    assert!(team.commits().is_empty());
    assert_has(&team.git(&["status", "--porcelain"]), "?? src/");
}

#[test]
fn a_run_does_not_go_on_in_the_midst_of_a_conflict() {
    let team = waiting();
    team.commit();
    for words in ["one", "two"] {
        team.sandbox.write("src/1-1-sign-in.txt", words);
        team.commit();
    }
    let mut revert = Command::new("git");
    revert
        .args(["revert", "HEAD~1"])
        .env_clear()
        .envs(team.sandbox.environment())
        .current_dir(&team.sandbox.project);
    Outcome::of(&mut revert).exits(1);
    assert_has(&team.run(&[]).exits(1).stderr, "unresolved conflicts");
    assert_has(&team.git(&["status", "--porcelain"]), "UU src/");
}

#[test]
fn continue_marks_a_blocked_worker_s_story_and_exits_1() {
    let team = Team::new(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && say Stuck. 'blocked - no badge reader'"#,
    );
    let ran = team.run(&["--on-failure", "continue"]).exits(1);
    assert_has(&ran.stdout, "dev-story 1-1-sign-in is blocked.\n  - no badge reader");
    assert_has(ran.last_line(), "2 completed, 1 failed");
    assert_has(&team.sandbox.read(FIRST_STORY), "Status: blocked");
}

#[test]
fn a_missing_back_end_is_escalated_before_any_work_and_mending_it_is_an_answer() {
    let team = Team::new("");
    let ran = team.run(&["--qa-backend", "cmd:./no-such-reviewer"]).exits(3);
    assert_has(&ran.stdout, "The QA back end cmd: Cannot find a program './no-such-reviewer'");
    assert!(team.calls().is_empty() && team.git(&["status", "--porcelain"]).is_empty());
    team.run(&["--qa-backend", &team.backend]).exits(0);
    team.assert_finished();
}

#[test]
fn a_commit_that_git_cannot_make_is_reported_and_made_later() {
    let team =
        Team::new(r#"[ "$this" = "dev-story 1-1-sign-in" ] && git config commit.gpgsign true"#);
    team.git(&["config", "gpg.program", "false"]);
    let ran = team.run(&[]).exits(1);
    assert_has(&ran.stderr, "git refused the commit: ");
    assert_has(&team.sandbox.read(team.journal()), r#""report":"error""#);
    assert_has(&team.sandbox.read(BOARD), "1-1-sign-in: review");
    team.git(&["config", "commit.gpgsign", "false"]);
    team.run(&[]).exits(0);
    team.assert_finished();
    assert_eq!(team.times("dev-story 1-1-sign-in"), 1);
}

#[test]
fn a_git_with_no_identity_is_warned_of_at_once() {
    let team = Team::new("");
    team.git(&["config", "--unset", "user.email"]);
    team.git(&["config", "user.useConfigOnly", "true"]);
    let ran = team.run(&[]).exits(1);
    assert_has(&ran.stderr, "git does not know who you are");
    assert_has(&ran.stderr, "git refused the commit");
}

#[test]
fn a_journal_of_each_version_is_taken_up() {
    for version in [1, 2] {
        let (team, fixture) =
            (waiting(), crate::sandbox::fixture(&format!("journals/epic-run-v{version}.jsonl")));
        fs::copy(fixture, team.journal()).unwrap();
        assert_has(&team.run(&[]).exits(3).stdout, "1-1-sign-in still needs rework after 1 retry.");
        team.sandbox.run(&["epic", "resolve", "skip"]).exits(0);
        assert_has(team.run(&[]).exits(0).last_line(), "2 completed, 0 failed, 1 skipped, 1 retry");
    }
}

#[test]
fn a_worker_that_gives_no_reason_for_being_blocked_is_quoted() {
    let team = Team::new("[ $task = dev-story ] && say 'No badge reader.' blocked");
    assert_has(&team.run(&[]).exits(3).stdout, "- No badge reader.");
}
