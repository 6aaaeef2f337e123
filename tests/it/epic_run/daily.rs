//! A run beside a team's daily work: part of the board, a budget, a worktree, and a review in CI.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn one_story_or_a_number_of_them_leaves_the_rest_for_later() {
    let team = Team::new("");
    team.run(&["--max-stories", "1"]).exits(0);
    assert_eq!(team.commits(), ["feat: complete story 1-1-sign-in"]);
    team.run(&["--story", "1.2"]).exits(0);
    assert_eq!(team.commits()[1..], ["feat: complete story 1-2-sign-out"]);
    assert_has(&team.run(&["--story", "1.2"]).exits(0).stdout, "Nothing to do");
    team.run(&["--story", "9.9"]).exits(2);
    team.run(&[]).exits(0);
    team.assert_finished();
}

#[test]
fn the_number_of_stories_holds_across_an_interruption() {
    let team = Team::new(
        r#"[ "$this $times" = "dev-story 1-2-sign-out 1" ] && say Stuck. 'blocked - no badge'"#,
    );
    team.run(&["--max-stories", "2"]).exits(3);
    team.resolve("retry");
    team.run(&[]).exits(0);
    assert_eq!(team.commits().last().unwrap(), "docs: close epic 1");
}

#[test]
fn a_run_stops_at_its_tokens_until_it_is_allowed_more() {
    let team = Team::new("");
    let stopped =
        Outcome::of(team.sandbox.command(&team.args(&[])).env("GAIA_PARTY_EPIC_MAX_TOKENS", "100"))
            .exits(3);
    assert_has(&stopped.stdout, "epic.max_tokens is 100");
    team.run(&["--max-tokens", "100"]).exits(3);
    assert_eq!(team.calls().len(), 1);
    team.resolve("retry");
    team.run(&[]).exits(3);
    assert_eq!(team.calls().len(), 2);
    team.run(&["--max-tokens", "1000000"]).exits(0);
    team.assert_finished();
}

#[test]
fn a_run_in_a_worktree_leaves_the_checkout_alone() {
    let team = Team::new(
        r#"[ "$this $times" = "dev-story 1-2-sign-out 1" ] && say Stuck. 'blocked - no badge'"#,
    );
    team.sandbox.write("notes.txt", "Mine, and not committed.");
    team.run(&["1", "--worktree", "--dry-run"]).exits(0);
    team.run(&["9", "--worktree"]).exits(2);
    assert_eq!(team.git(&["branch"]).lines().count(), 1);

    team.run(&["1", "--worktree"]).exits(3);
    assert_has(&team.sandbox.run(&["epic", "status"]).stdout, "A run waits for a decision");
    team.resolve("retry");
    assert_has(&team.run(&[]).exits(0).stdout, "git merge gaia-party/run-2");
    assert_eq!(
        (team.commits(), team.git(&["status", "--porcelain"])),
        (vec![], "?? notes.txt\n".to_owned())
    );
    assert_eq!(team.git(&["worktree", "list"]).lines().count(), 1);
    assert_lacks(&team.history(), "Mine");
    team.git(&["merge", "--quiet", "gaia-party/run-2"]);
    assert_eq!(team.commits().last().unwrap(), "docs: close epic 1");
}

#[test]
fn a_worktree_with_files_that_no_commit_holds_is_kept() {
    let team =
        Team::new("[ $task = dev-story ] && echo kept.log > .gitignore && echo x > kept.log");
    assert_has(&team.run(&["--story", "1.1", "--worktree"]).exits(0).stdout, "and is kept");
    assert_eq!(team.git(&["worktree", "list"]).lines().count(), 2);
}

#[test]
fn a_retry_is_told_how_the_last_try_ended_and_what_it_did() {
    for (ending, told) in [("sleep 60", "It timed out."), ("exit 7", "7")] {
        let team = Team::new(&format!(
            r#"[ "$task $times" = "dev-story 1" ] && {{ echo x > half.txt; git add half.txt; git commit -qm 'Half of it'; echo y > loose.txt; {ending}; }}"#
        ));
        team.run(&["--story", "1.1", "--task-timeout", "5"]).exits(0);
        let prompt = team.prompt("dev-story 1-1-sign-in 2");
        assert_has(prompt.lines().find(|line| line.starts_with("Your last try")).unwrap(), told);
        assert_has(&prompt, " Half of it\n");
        assert_has(&prompt, "> half.txt\n> loose.txt");
    }
}

#[test]
fn a_key_that_cannot_sign_is_found_before_any_call() {
    let team = Team::new("");
    team.git(&["config", "commit.gpgsign", "true"]);
    team.git(&["config", "gpg.program", "false"]);
    assert_has(&team.run(&[]).exits(1).stderr, "git cannot sign a commit unattended");
    assert_eq!(team.calls(), [""; 0]);
}

#[test]
fn kickoff_and_diagnose_get_the_architecture_and_each_reviewer_a_focus() {
    let team = Team::new("");
    team.sandbox.write("_bmad-output/planning-artifacts/architecture.md", "All money is cents.");
    team.commit();
    team.run(&["--story", "1.1", "--party-kickoff", "--party-review"]).exits(0);
    team.sandbox.run(&["diagnose", "1.1", "--backend", &team.backend]);
    for task in ["kickoff", "diagnose"] {
        assert_has(&team.prompt(&format!("{task} 1-1-sign-in 1")), "> All money is cents.");
    }
    for (number, focus) in [(1, "the design"), (2, "the tests"), (3, "the code itself")] {
        assert_has(
            &team.prompt(&format!("code-review 1-1-sign-in {number}")),
            &format!("Your focus is {focus}"),
        );
    }
}

#[test]
fn a_branch_with_no_story_is_reviewed_for_ci_in_a_shallow_detached_clone() {
    let team = Team::new(
        r#"grep -q injected ~/"$this $times" && say 'FINDING: HIGH | SQL is injected | Bind it\nFINDING: LOW | A poor name | Rename it' needs-rework"#,
    );
    team.git(&["branch", "-M", "main"]);
    team.git(&["switch", "--quiet", "-c", "work"]);
    team.sandbox.write("src/query.txt", "bound");
    team.commit();
    let review = |more: &[&str]| {
        team.sandbox.run(&[&["review", "--json", "--backend", &team.backend], more].concat())
    };
    let passed = review(&[]).exits(0).json();
    assert_eq!([&passed["verdict"], &passed["base"]], ["approved", "main"]);

    team.sandbox.write("src/query.txt", "injected");
    team.commit();
    let clone = team.sandbox.home.join("job");
    let (origin, clone) =
        (format!("file://{}", team.sandbox.project.display()), clone.to_str().unwrap());
    team.git(&["clone", "--quiet", "--depth", "1", "--no-single-branch", &origin, clone]);
    team.git(&["-C", clone, "checkout", "--quiet", "--detach"]);
    let failed = review(&["-C", clone, "--base", "origin/main"]).exits(1).json();
    assert_eq!(failed["verdict"], "needs-rework");
    assert_eq!(
        failed["findings"],
        serde_json::json!([
            {"severity": "HIGH", "what": "SQL is injected", "recommendation": "Bind it", "must_fix": true},
            {"severity": "LOW", "what": "A poor name", "recommendation": "Rename it", "must_fix": false},
        ])
    );
    assert_has(failed["notes"][0].as_str().unwrap(), "shallow clone");
    assert_eq!(team.git(&["-C", clone, "status", "--porcelain"]), "");
}

#[test]
fn the_record_of_a_kickoff_is_no_uncommitted_work_and_an_edit_beside_it_is() {
    let team = Team::new("");
    let second = format!("{STORIES}/1-2-sign-out.md");
    team.sandbox.write(&second, "# Sign out\n\nStatus: backlog\n");
    team.commit();
    team.sandbox.run(&["kickoff", "1.2", "--backend", &team.backend]).exits(0);
    let held = team.sandbox.read(&second);
    for edited in [held.replace("# Sign out", "# Sign off"), held.replace("badge reader", "door")] {
        team.sandbox.write(&second, edited);
        assert_has(&team.run(&[]).exits(1).stderr, "not clean");
    }
    team.sandbox.write(&second, held);
    team.run(&[]).exits(0);
    team.assert_finished();
    assert_has(&team.sandbox.read(&second), "## Story Kickoff Insights");
}

#[test]
fn a_review_leaves_the_entry_of_another_story_with_the_same_number() {
    let team = Team::new("");
    team.sandbox.write(FIRST_STORY, "# Sign in\n\nStatus: backlog\n");
    team.sandbox.write("docs/stories/1-1-old-login.md", "# Login\n\nStatus: review\n");
    team.commit();
    team.sandbox.write("src/login.py", "pass\n");
    team.git(&["add", "src"]);
    team.sandbox
        .run(&["review", "docs/stories/1-1-old-login.md", "--backend", &team.backend])
        .exits(0);
    assert_has(&team.sandbox.read("docs/stories/1-1-old-login.md"), "Status: done");
    assert_has(&team.sandbox.read(BOARD), "sign-in: backlog");
}
