//! What happens before the first call.

use super::*;
use crate::sandbox::assert_has;

#[test]
fn all_that_is_missing_is_listed_at_once() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&["epic", "run", "--dev-backend", "ollama:m"]).exits(1);
    for lack in [
        "no PRD",
        "no architecture",
        "no epic source",
        "no board",
        "not in a git repository",
        "ollama:m cannot edit files",
    ] {
        assert_has(&refused.stderr, lack);
    }
    assert!(sandbox.files().is_empty());
}

#[test]
fn a_dirty_worktree_a_broken_template_and_a_wrong_name_stop_it_before_any_call() {
    let team = Team::new("");
    assert_has(&team.run(&["9"]).exits(2).stderr, "The board has no epic 9");
    assert_has(&team.run(&["--start-from", "1-10"]).exits(2).stderr, "The board has no story 1-10");
    assert_has(&team.run(&["--party-review", "--party-agents", "Nobody"]).stderr, "Nobody");
    team.sandbox.write("custom/tasks/uat.md", "{{ epci }}");
    let refused = team.run(&[]).exits(1);
    assert_has(&refused.stderr, "not clean, with 1 uncommitted change: custom/");
    assert_has(&refused.stderr, "Cannot fill in the template custom/tasks/uat.md");
    assert!(team.calls().is_empty());
}

#[test]
fn a_project_s_test_command_needs_consent() {
    let team = Team::new("");
    team.sandbox.write("custom/party.yaml", "epic:\n  test_command: touch ~/tested\n");
    team.commit();
    assert_has(&team.run(&["2"]).exits(1).stderr, "gaia-party trust");
    assert!(team.calls().is_empty());
    team.sandbox.run(&["trust", "--yes"]).exits(0);
    team.run(&["2"]).exits(0);
    assert!(team.sandbox.home.join("tested").exists());
}

#[test]
fn a_dry_run_prints_the_plan_and_changes_no_byte() {
    let team = Team::new("");
    team.edit_board("2-1-day-view: backlog", "2-1-day-view: parked");
    team.commit();
    // Git would refresh its index for a file that is newer and yet the same.
    team.edit_board("parked", "parked");
    let everything = || -> Vec<_> {
        let walk = walkdir::WalkDir::new(team.sandbox.home.parent().unwrap()).sort_by_file_name();
        walk.into_iter()
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (fs::read(&path).ok(), path))
            .collect()
    };
    let before = everything();
    assert_eq!(
        team.run(&["--dry-run", "--party-all"]).exits(0).stdout,
        "\
Dry run: 1 epic and 2 stories, from _bmad-output/planning-artifacts/epics.md. Roughly 50 min.

Epic 1
  1-1-sign-in: create-story, kickoff party, dev-story, check, code-review party, commit
  1-2-sign-out: create-story, kickoff party, dev-story, check, code-review party, commit
  to close it: uat, retro party, commit

Dev worker: cmd
QA engineer: cmd
Tests: none; give --test-command
Kickoff party, on cmd: Winston, Amelia, Murat
Code review party, on cmd: Winston, Murat, Amelia
Failure analysis party, on cmd: Winston, Amelia, Bob
Retrospective party, on cmd: Mary, Bob, Winston, Amelia
Left alone: 2-1-day-view (parked)
"
    );
    assert!(everything() == before);
}
