//! The four parties in a run.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn party_all_holds_each_party_at_its_place() {
    let team = Team::new(
        r#"[ "$this" = "code-review 1-1-sign-in" ] && ! grep -q 'attempt 2' src/1-1-sign-in.txt && say 'FINDING: HIGH | No test of a lost badge | Add one' needs-rework
           [ "$this" = "code-review 1-1-sign-in" ] && say 'FIXED: 1' approved
        [ "$this" = "dev-story 1-2-sign-out" ] && say Stuck. 'blocked - no clock'
           [ $task = dev-story ] && cp $GAIA_PARTY_STORY_FILE ~/seen-$story
           [ $task = diagnose ] && { printf "$GAIA_PARTY_SPEAKER blames the clock, $times times.\nRECOMMENDATION: Skip\n"; exit; }"#,
    );
    let first = team.run(&["--party-all"]).exits(3);
    assert_has(&first.stdout, "KICKOFF COMPLETE: 1-1-sign-in\nPARTY REVIEW FAILED: 1-1-sign-in");
    assert_has(&first.stdout, "PARTY REVIEW PASSED WITH FIXES: 1-1-sign-in - Fixed 1 issues");
    assert_has(&first.stdout, "  - no clock\n  The failure party advises: Skip");
    assert_has(
        &team.sandbox.read(team.sandbox.home.join("seen-1-1-sign-in")),
        "## Story Kickoff Insights",
    );
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "No test of a lost badge");
    let story = team.sandbox.read(FIRST_STORY);
    assert_eq!(
        (
            story.matches("## Story Kickoff Insights").count(),
            story.matches("## Code Review Record").count()
        ),
        (1, 2)
    );
    assert_has(
        &team.sandbox.read(format!("{STORIES}/1-2-sign-out.md")),
        "## Failure Analysis Record",
    );

    team.sandbox.run(&["epic", "resolve", "skip"]).exits(0);
    assert_has(&team.run(&[]).exits(0).stdout, "RETRO COMPLETE: Epic 1");
    let retrospective = team.sandbox.read("docs/sprints/epic-1-retro.md");
    assert_has(&retrospective, "Mary");
    assert_lacks(&retrospective, "says QA");
    assert_has(&team.prompt("dev-story 2-1-day-view 1"), "Patterns Established");
    assert_eq!(team.git(&["status", "--porcelain"]), "");
}

#[test]
fn settings_call_a_party_whose_own_files_are_neither_a_change_nor_reviewed() {
    let team = Team::new("");
    team.sandbox.write("custom/party.yaml", "party:\n  kickoff:\n    enabled: true\n    output: separate\n  settings:\n    log_discussions: true\n");
    team.commit();
    team.run(&["2", "--party-agents", "Bob,Mary"]).exits(0);
    assert_has(&team.sandbox.read(format!("{STORIES}/2-1-day-view-kickoff.md")), "Bob");
    assert_has(&team.prompt("dev-story 2-1-day-view 1"), "2-1-day-view-kickoff.md");
    assert_eq!(team.prompt("code-review 2-1-day-view 1").matches("diff --git").count(), 1);
}

#[test]
fn a_kickoff_or_a_retrospective_party_that_fails_only_warns() {
    let team = Team::new(r#"case $GAIA_PARTY_SPEAKER in Dev|QA) ;; *) exit 1;; esac"#);
    let ran = team.run(&["--party-kickoff", "--party-retro"]).exits(0);
    assert_has(&ran.stderr, "kickoff 1-1-sign-in could not be held");
    assert_has(&team.sandbox.read("docs/sprints/epic-1-retro.md"), "says QA");
    team.assert_finished();
}
