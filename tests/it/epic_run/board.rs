//! The board survives its workers, and the run heeds what people say on it.

use super::crashes::{TRAP, interrupt, kill, start_until};
use super::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn a_board_that_a_worker_damaged_is_put_back_also_after_a_kill() {
    for damage in [
        format!("echo Notes > {BOARD}"),
        format!("rm {BOARD}"),
        format!("sed -i s/backlog/done/ {BOARD}"),
    ] {
        let twist = format!(r#"[ "$this $times" = "dev-story 1-1-sign-in 1" ] && {damage}"#);
        let team = Team::new(&twist);
        assert_has(&team.run(&[]).exits(0).stderr, "during a task");
        team.assert_finished();

        let team = Team::new(&format!("{twist}\n{TRAP}"));
        kill(start_until(&team, &[], "dev-story 1-1-sign-in"));
        assert_has(&team.run(&[]).exits(0).stderr, "during a task");
        team.assert_finished();
    }
}

#[test]
fn a_story_that_is_taken_out_stays_out() {
    for (key, built) in [("1-2-sign-out", "1-1-sign-in"), ("1-1-sign-in", "1-2-sign-out")] {
        let team = Team::new(&format!(
            r#"[ "$this" = "dev-story 1-1-sign-in" ] && sed -i 's/{key}: .*/{key}: deferred/' {BOARD}"#
        ));
        team.run(&["1"]).exits(0);
        assert_has(&team.sandbox.read(BOARD), &format!("{key}: deferred"));
        assert_eq!(
            (
                team.times(&format!("code-review {key}")),
                team.times(&format!("code-review {built}"))
            ),
            (0, 1)
        );
    }
}

#[test]
fn what_a_person_sets_after_an_interruption_stands() {
    let team = Team::new(TRAP);
    interrupt(start_until(&team, &["1"], "dev-story 1-1-sign-in"));
    team.edit_board(r#"sign-out: "backlog""#, "sign-out: done");
    team.edit_board("sign-in: in-progress", "sign-in: cancelled");
    team.run(&[]).exits(0);
    assert_has(&team.sandbox.read(BOARD), "sign-in: cancelled");
    assert_eq!((team.times("dev-story 1-1-sign-in"), team.times("dev-story 1-2-sign-out")), (1, 0));
}

#[test]
fn a_story_that_a_person_has_finished_after_an_interruption_is_not_built_again() {
    let team = Team::new(TRAP);
    interrupt(start_until(&team, &["1"], "dev-story 1-1-sign-in"));
    team.edit_board("sign-in: in-progress", "sign-in: done");
    team.commit();
    team.run(&[]).exits(0);
    assert_has(&team.sandbox.read(BOARD), "sign-in: done");
    assert_eq!((team.times("dev-story 1-1-sign-in"), team.times("dev-story 1-2-sign-out")), (1, 1));
}

fn with_a_blocked_story() -> Team {
    let team = Team::new("");
    team.edit_board("sign-in: backlog", "sign-in: blocked");
    team.commit();
    team
}

#[test]
fn the_run_asks_about_a_blocked_story_until_it_is_skipped() {
    let team = with_a_blocked_story();
    assert_has(&team.run(&[]).exits(3).stdout, "1-1-sign-in is blocked and was not skipped");
    assert_eq!(team.calls().len(), 0);
    team.resolve("skip");
    team.run(&["1"]).exits(0);
    assert_has(
        &team.git(&["show", &format!("HEAD:{FIRST_STORY}")]),
        "The team chose to skip this story",
    );

    // Another clone has no journal.
    fs::remove_dir_all(team.sandbox.home.join(".local")).unwrap();
    team.run(&[]).exits(0);
    team.edit_board("sign-in: blocked", "sign-in: ready-for-dev");
    team.commit();
    team.run(&[]).exits(0);
    assert_eq!(team.times("create-story 1-1-sign-in"), 1);
    assert_lacks(&team.sandbox.read(FIRST_STORY), "skip");
}

#[test]
fn a_blocked_story_can_be_retried_or_reopened_or_passed_by_flag() {
    let team = with_a_blocked_story();
    team.run(&[]).exits(3);
    team.resolve("retry");
    team.run(&[]).exits(0);
    team.assert_finished();

    let team = with_a_blocked_story();
    team.run(&[]).exits(3);
    team.edit_board("sign-in: blocked", "sign-in: backlog");
    team.run(&[]).exits(0);
    team.assert_finished();

    let team = with_a_blocked_story();
    team.run(&["--on-failure", "continue"]).exits(0);
    assert_eq!(team.times("dev-story 1-1-sign-in"), 0);
}

#[test]
fn retry_takes_up_a_worker_whose_trouble_was_mended_elsewhere() {
    let team = Team::new(
        "[ $task = dev-story ] && { echo built > $story.txt; [ -e ~/up ] && say Built. done; say No. 'blocked - the database is down'; }",
    );
    team.run(&[]).exits(3);
    team.sandbox.write(team.sandbox.home.join("up"), "");
    team.resolve("retry");
    assert_has(&team.run(&[]).exits(0).stdout, "0 retries");
    team.assert_finished();
}

#[test]
fn a_damaged_journal_leaves_the_run_its_flags() {
    let team = Team::new(TRAP);
    kill(start_until(&team, &["1", "--skip-review"], "create-story 1-2-sign-out"));
    let journal = team.sandbox.read(team.journal()).replacen(r#""event":"readied""#, "", 1);
    team.sandbox.write(team.journal(), &journal);
    assert_has(&team.run(&[]).exits(0).stderr, "is damaged, and is kept as it is");
    assert_eq!(
        (
            team.times("dev-story 1-1-sign-in"),
            team.times("dev-story 1-2-sign-out"),
            team.times("code-review 1-2-sign-out")
        ),
        (1, 1, 0)
    );
    assert_eq!(team.sandbox.read(team.journal()), journal);
}

#[test]
fn a_later_epic_that_is_set_aside_gets_no_documents_and_no_commit() {
    let team = Team::new(&format!(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && sed -i 's/epic-2: .*/epic-2: deferred/' {BOARD}"#
    ));
    team.run(&[]).exits(0);
    assert_eq!(team.commits().last().unwrap(), "docs: close epic 1");
    assert_lacks(&team.calls().join("\n"), "epic-2");
}

#[test]
fn a_later_epic_with_finished_work_is_closed_though_its_last_story_is_taken_out() {
    let team = Team::new(&format!(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && sed -i 's/2-1-day-view: .*/2-1-day-view: cancelled/' {BOARD}"#
    ));
    team.edit_board("  2-1-day-view:", "  2-0-set-up: done\n  2-1-day-view:");
    team.commit();
    team.run(&[]).exits(0);
    assert_eq!(team.commits().last().unwrap(), "docs: close epic 2");
}
