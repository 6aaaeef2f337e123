//! The program is really killed, and run again.

use std::process::{Child, Stdio};

use super::*;
use crate::sandbox::{assert_has, wait_until};

/// Stops for good where `~/trap` says, so that the kill comes at a known place.
pub const TRAP: &str = r#"[ "$(cat ~/trap 2>/dev/null)" = "$this" ] && { rm ~/trap; echo "$this" >> ~/trapped; exec sleep 600; }; true"#;
const PARTIES: [&str; 3] = ["--party-all", "--party-agents", "Winston,Amelia"];

fn start(team: &Team, flags: &[&str]) -> Child {
    team.sandbox
        .command(&team.args(flags))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

pub fn start_until(team: &Team, flags: &[&str], place: &str) -> Child {
    team.sandbox.write(team.sandbox.home.join("trap"), place);
    let mut child = start(team, flags);
    wait_until(place, || {
        assert_eq!(child.try_wait().unwrap(), None, "the run ended before {place}");
        fs::read_to_string(team.sandbox.home.join("trapped"))
            .is_ok_and(|places| places.contains(place))
    });
    child
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

pub fn interrupt(mut child: Child) {
    // SAFETY: the process is our own child.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

fn assert_each_record_once(team: &Team) {
    for story in ["1-1-sign-in", "1-2-sign-out", "2-1-day-view"] {
        let text = team.sandbox.read(format!("{STORIES}/{story}.md"));
        for record in ["## Story Kickoff Insights", "## Code Review Record"] {
            assert_eq!(text.matches(record).count(), 1, "{text}");
        }
    }
    for file in [
        "uat/epic-1-uat",
        "sprints/epic-1-retro",
        "handoffs/epic-1-handoff",
        "uat/epic-2-uat",
        "sprints/epic-2-retro",
    ] {
        let text = team.sandbox.read(format!("docs/{file}.md"));
        assert_eq!(text.lines().filter(|line| line.starts_with("# ")).count(), 1, "{text}");
    }
}

#[test]
fn a_kill_in_each_phase_loses_nothing_and_repeats_no_record() {
    let team =
        Team::new(&format!("[ $task = dev-story ] && echo $times >> half-$story.txt\n{TRAP}"));
    team.hook(
        "pre-commit",
        &format!("this=none; grep -q 'sign-in: done' {BOARD} && this=pre-commit\n{TRAP}"),
    );
    team.hook("post-commit", &format!("this=post-commit\n{TRAP}"));
    let tests = format!("this=check; {TRAP}");
    let flags = [&PARTIES[..], &["--test-command", &tests]].concat();
    for place in [
        "create-story 1-1-sign-in",
        "kickoff 1-1-sign-in",
        "dev-story 1-1-sign-in",
        "check",
        "code-review 1-1-sign-in",
        "pre-commit",
        "post-commit",
        "uat epic-1",
        "retrospective epic-1",
        "handoff epic-1",
        "dev-story 2-1-day-view",
    ] {
        kill(start_until(&team, &flags, place));
        if place == "post-commit" {
            // With something to commit, the story's commit could be made a second time.
            team.edit_board("development_status:", "# meanwhile\ndevelopment_status:");
        }
    }
    assert_has(&team.run(&flags).exits(0).stderr, "Patrol: a task left uncommitted changes");
    team.edit_board("# meanwhile\n", "");
    team.commit();
    team.assert_finished();
    assert_each_record_once(&team);
    assert_eq!(team.git(&["show", "HEAD:half-1-1-sign-in.txt"]), "1\n2\n");
}

#[test]
fn a_kill_in_a_failure_analysis_or_in_qa_s_own_tasks_repeats_no_record() {
    let team = Team::new(&format!("{TRAP}\n{}", decisions::NEVER_GOOD));
    let flags = ["1", "--party-failure", "--max-retries", "0", "--on-failure", "continue"];
    for place in ["code-review 1-1-sign-in", "diagnose 1-1-sign-in", "retrospective epic-1"] {
        kill(start_until(&team, &flags, place));
    }
    assert_has(team.run(&[]).exits(1).last_line(), "1 completed, 1 failed");
    for (file, record) in [
        (FIRST_STORY, "## Failure Analysis Record"),
        ("docs/sprints/epic-1-retro.md", "It went smoothly"),
    ] {
        assert_eq!(team.sandbox.read(file).matches(record).count(), 1);
    }
    assert_eq!(team.git(&["status", "--porcelain"]), "");
}

#[test]
fn kills_at_random_moments_end_in_the_same_project() {
    let team = Team::new("");
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let child = start(&team, &PARTIES);
        std::thread::sleep(std::time::Duration::from_millis(random.u64(20..250)));
        kill(child);
    }
    team.run(&PARTIES).exits(0);
    team.assert_finished();
    assert_each_record_once(&team);
}

#[test]
fn a_record_that_was_written_just_before_a_crash_is_not_written_again() {
    let team = Team::new(TRAP);
    for (next, written) in [
        ("create-story 1-2-sign-out", "Code Review Record"),
        ("retrospective epic-1", r#""document":"uat""#),
    ] {
        kill(start_until(&team, &PARTIES, next));
        let journal = team.sandbox.read(team.journal());
        let result = journal.rfind(written).unwrap();
        let cut = result + journal[result..].find('\n').unwrap();
        // The line after the result is torn, and all that followed is lost.
        team.sandbox.write(team.journal(), &journal[..cut + 10]);
    }
    team.run(&PARTIES).exits(0);
    assert_each_record_once(&team);
}

#[test]
fn a_second_run_is_refused_while_the_first_lives_and_a_signal_leaves_it_resumable() {
    let team = Team::new(TRAP);
    let first = start_until(&team, &[], "dev-story 1-1-sign-in");
    assert_has(&team.run(&[]).exits(1).stderr, "Another epic run is at work");
    assert_has(
        &team.sandbox.run(&["epic", "resolve", "stop"]).exits(1).stderr,
        "Another epic run is at work",
    );
    interrupt(first);
    assert_has(
        &team.sandbox.run(&["epic", "resolve", "skip"]).exits(1).stderr,
        "has asked nothing",
    );
    assert_has(&team.run(&[]).exits(0).stdout, "Going on: 2 epics and 3 stories to go");
    team.assert_finished();
}
