//! A GAIA board: its names for stories, their dependencies and the review gate.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

const GAIA_BOARD: &str = ".gaia/state/sprint-status.yaml";
const FOLDER: &str = ".gaia/artifacts/implementation-artifacts";
const OPEN: &str = "QA Tests, Security Review, Test Automation, Test Review, Performance Review";

/// The first story depends on the second, and the third on the first.
fn gaia_team(twist: &str) -> Team {
    let team = Team::new(twist);
    fs::remove_dir_all(team.sandbox.project.join(STORIES)).unwrap();
    let entry = |key: &str, title: &str| {
        format!("  - key: \"{key}\"\n    title: \"{title}\"\n    status: \"backlog\"\n")
    };
    team.sandbox.write(
        GAIA_BOARD,
        format!(
            "stories:\n{}    depends_on: [E1-S2]\n{}{}",
            entry("E1-S1", "Sign in: badges"),
            entry("E1-S2", "Code review"),
            entry("E1-S3", "Out")
        ),
    );
    team.sandbox.write(
        "_bmad-output/planning-artifacts/epics.md",
        "## E1: Desk\n### Story E1-S3: Out\n- **Depends on:** [E1-S1]\n",
    );
    team.commit();
    team
}

fn built(team: &Team) -> Vec<String> {
    team.calls()
        .iter()
        .filter_map(|call| Some(call.strip_prefix("dev-story ")?.to_owned()))
        .collect()
}

#[test]
fn an_approved_story_rests_at_review_and_counts_for_those_that_depend_on_it() {
    let team = gaia_team(
        r#"[ $task = dev-story ] && sed -i s/UNVERIFIED/PASSED/ "$GAIA_PARTY_STORY_FILE""#,
    );
    let first = team.run(&["--max-stories", "2"]).exits(0);
    assert_eq!(built(&team), ["E1-S2", "E1-S1"]);
    assert_has(
        &first.stdout,
        &format!("Approved E1-S2.\n  It rests at `review` until these have passed: {OPEN}."),
    );
    let story = team.sandbox.read(format!("{FOLDER}/E1-S1-sign-in-badges.md"));
    assert!(story.starts_with("---\ntemplate: 'story'\nkey: \"E1-S1\"\ntitle: \"Sign in: badges\"\nepic: \"E1\"\nstatus: review\ndepends_on: [\"E1-S2\"]\n---\n"), "{story}");
    assert_has(&story, "| Code Review | PASSED |");
    assert_eq!(story.matches("UNVERIFIED").count(), 5);
    assert_eq!(team.git(&["status", "--porcelain"]), "");

    team.sandbox.write(format!("{FOLDER}/E1-S1-perf.md"), "A report with a shorter name.");
    team.commit();
    assert_has(&team.sandbox.run(&["epic", "status"]).stdout, "Next: E1-S3");
    assert_has(&team.run(&[]).exits(0).stdout, "E1-S1 (approved; still open: QA Tests");
    assert_eq!((built(&team).len(), team.times("code-review E1-S1")), (3, 1));
    assert_eq!(team.sandbox.read(GAIA_BOARD).matches("status: \"review\"").count(), 3);
    assert_has(&team.run(&[]).exits(0).stdout, "Nothing to do");
}

#[test]
fn a_story_waits_for_one_that_failed() {
    let team = gaia_team(
        r#"[ "$this" = "code-review E1-S1" ] && say 'FINDING: HIGH | No test | Add one' needs-rework"#,
    );
    let ran = team.run(&["--max-retries", "0", "--on-failure", "continue"]).exits(1);
    assert_has(&ran.stdout, "Not run: E1-S3 (waits for E1-S1)");
    assert_has(
        &team.sandbox.read(format!("{FOLDER}/E1-S1-sign-in-badges.md")),
        "| Code Review | FAILED |",
    );
    assert_has(&team.run(&["--story", "E1-S3"]).exits(0).stdout, "E1-S3 (waits for E1-S1)");
    assert_eq!(built(&team), ["E1-S2", "E1-S1"]);
}

#[test]
fn a_story_is_done_once_all_six_reviews_have_passed() {
    let team = gaia_team("");
    team.run(&["--story", "E1-S2"]).exits(0);
    let file = format!("{FOLDER}/E1-S2-code-review.md");
    let review = || {
        team.sandbox.write("src/more.txt", team.calls().len().to_string());
        team.git(&["add", "src"]);
        team.sandbox.run(&["review", "E1-S2", "--json", "--backend", &team.backend]).exits(0).json()
    };
    assert_eq!(review()["open_reviews"].as_array().unwrap().len(), 5);
    assert_lacks(&team.sandbox.read(GAIA_BOARD), "done");
    team.sandbox.write(&file, team.sandbox.read(&file).replace("UNVERIFIED", "PASSED"));
    review();
    assert_has(&team.sandbox.read(&file), "status: done");
    assert_has(&team.sandbox.read(GAIA_BOARD), "status: \"done\"");
}

#[test]
fn the_status_is_shown_though_a_story_cannot_be_read() {
    let team = gaia_team("");
    let status = team.sandbox.run(&["epic", "status", "--json"]).json();
    let key = status["next"].as_str().unwrap();
    team.sandbox.write(
        format!(".gaia/artifacts/implementation-artifacts/{key}.md"),
        [0_u8, 159, 0, 150, 0],
    );
    assert_has(
        &team.sandbox.run(&["epic", "status"]).exits(0).stderr,
        "by the board's order alone",
    );
}
