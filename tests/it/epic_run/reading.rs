//! Reviewers read all of a story's change, and what they find is kept and checked.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn a_weakened_criterion_is_shown_though_git_ignores_the_story() {
    let team = Team::new(
        "[ $task = dev-story ] && sed -i 's/It works/It mostly works/' $GAIA_PARTY_STORY_FILE",
    );
    team.sandbox.write(".gitignore", "_bmad-output/implementation-artifacts/*.md\n");
    team.commit();
    team.run(&["1"]).exits(0);
    assert_has(
        &team.prompt("code-review 1-1-sign-in 1"),
        "> -1. It works.\n> +1. It mostly works.",
    );
}

#[test]
fn utf_16_is_read_and_an_image_is_named_to_qa_and_in_the_record() {
    let team = Team::new(
        r"[ $task = dev-story ] && { printf '\377\376r\000m\000' > wipe.ps1; printf '\211PNG\000\377' > logo.png; }",
    );
    team.run(&["1"]).exits(0);
    let prompt = team.prompt("code-review 1-1-sign-in 1");
    assert_has(&prompt, "> +rm");
    for text in [prompt, team.sandbox.read(FIRST_STORY)] {
        assert_has(&text, "Not read, as it is not text: logo.png.");
    }
}

#[test]
fn a_change_elsewhere_in_the_repository_is_reviewed_and_committed() {
    let team = Team::new("[ $task = dev-story ] && echo $story >> ../shared.txt");
    fs::create_dir(team.sandbox.project.join("web")).unwrap();
    team.git(&["mv", "_bmad-output", "web"]);
    team.commit();
    team.sandbox.write("mine.txt", "OTHER WORK\n");
    team.run(&["-C", "web"]).exits(0);
    assert_has(&team.prompt("code-review 1-1-sign-in 1"), "+++ b/shared.txt");
    assert_lacks(&team.prompts(), "OTHER WORK");
    assert_eq!(team.git(&["status", "--porcelain"]), "?? mine.txt\n");
}

#[test]
fn work_in_a_submodule_is_reviewed_and_then_waits_for_its_own_commit() {
    let team = Team::new(r#"[ "$this" = "dev-story 1-1-sign-in" ] && echo INSIDE >> lib/a.txt"#);
    let commit_in_lib = || {
        team.git(&[
            "-C",
            "lib",
            "-c",
            "user.name=T",
            "-c",
            "user.email=t@example.com",
            "commit",
            "-am",
            "Lib",
        ])
    };
    team.git(&["init", "lib"]);
    team.sandbox.write("lib/a.txt", "one\n");
    team.git(&["-C", "lib", "add", "."]);
    commit_in_lib();
    team.git(&["submodule", "add", "./lib"]);
    team.commit();
    assert_has(&team.run(&[]).exits(3).stdout, "its work in the submodule lib is not committed");
    assert_has(&team.prompt("code-review 1-1-sign-in 1"), "> +INSIDE");
    commit_in_lib();
    team.resolve("retry");
    team.run(&[]).exits(0);
    team.assert_finished();
}

#[test]
fn a_repository_that_a_scaffolder_made_goes_back() {
    let team = Team::new(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && { git init -q app; echo INSIDE > app/a.txt; [ $times = 2 ] && rm -rf app/.git; }"#,
    );
    team.run(&[]).exits(0);
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "app is a git repository of its own");
    assert_eq!(team.git(&["show", "HEAD:app/a.txt"]), "INSIDE\n");
}

#[test]
fn an_approvals_findings_reach_the_story_and_the_retrospective() {
    let team = Team::new(
        r#"[ $task = code-review ] && say 'FINDING: LOW | OKAPI is a poor name | Rename it' approved"#,
    );
    team.run(&["1"]).exits(0);
    assert_has(&team.git(&["show", &format!("HEAD:{FIRST_STORY}")]), "- LOW: OKAPI is a poor name");
    assert_has(&team.prompt("retrospective epic-1 1"), "OKAPI");
}

#[test]
fn only_what_a_later_review_calls_fixed_is_recorded_so() {
    let team = Team::new(
        r#"case "$this $times" in
        "code-review 1-1-sign-in 1") say 'FINDING: HIGH | No lock | Add one\nFINDING: HIGH | No log | Add one' needs-rework;;
        "code-review 1-1-sign-in 2") say 'FIXED: 1\nNOT FIXED: 2' approved;;
        "code-review 1-1-sign-in 3") say 'FIXED: 2' approved;; esac"#,
    );
    team.run(&["1"]).exits(0);
    assert_has(&team.prompt("dev-story 1-1-sign-in 3"), "No log");
    let story = team.sandbox.read(FIRST_STORY);
    assert_has(&story, "### Fixes Applied\n\n- HIGH: No log — Add one\n\n");
    assert_has(&story, "not confirmed as fixed: HIGH: No lock");
}

#[test]
fn a_story_or_a_template_that_links_out_of_the_project_is_refused() {
    for link in [FIRST_STORY, BOARD, "custom/tasks/uat.md"] {
        let team = Team::new("");
        let outside = team.sandbox.write(team.sandbox.home.join("private"), "PRIVATE\n");
        fs::remove_file(team.sandbox.write(link, "")).unwrap();
        std::os::unix::fs::symlink(&outside, team.sandbox.project.join(link)).unwrap();
        team.commit();
        assert_has(&team.run(&[]).exits(1).stderr, "is a link that leads out of the project");
        assert_eq!((team.calls().len(), team.sandbox.read(outside).as_str()), (0, "PRIVATE\n"));
    }
}

#[test]
fn a_template_that_loops_is_refused() {
    for template in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% set n = namespace(s='xx') %}{% for a in range(64) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
        "{{ 'x' * 2000000 }}",
    ] {
        let team = Team::new("");
        team.sandbox.write("custom/tasks/uat.md", template);
        team.commit();
        let refused = team.run(&["--dry-run"]).exits(1).stderr;
        assert_has(&refused, "custom/tasks/uat.md");
        assert_has(&refused, "the limit of 1 ");
    }
}

#[test]
fn a_page_of_the_docs_is_no_story_and_a_tag_is_no_branch() {
    let team = Team::new(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && git tag "$(git branch --show-current)""#,
    );
    team.sandbox.write("docs/1.2-migration-guide.md", "# Migrating\n");
    team.commit();
    team.run(&[]).exits(0);
    assert_eq!(team.sandbox.read("docs/1.2-migration-guide.md"), "# Migrating\n");
    team.assert_finished();
}

#[test]
fn a_story_with_bare_carriage_returns_is_read_and_keeps_them() {
    let team = Team::new("");
    team.sandbox
        .write(FIRST_STORY, "# Sign in\r\rStatus: backlog\r\r## Criteria\r\r1. It works.\r");
    team.commit();
    team.run(&["--story", "1.1"]).exits(0);
    assert_eq!(
        team.sandbox.read(FIRST_STORY),
        "# Sign in\r\rStatus: done\r\r## Criteria\r\r1. It works.\r"
    );
}

#[test]
fn stories_stay_together_when_the_folder_that_the_board_names_appears_during_a_run() {
    let team = Team::new("[ $task = uat ] && mkdir -p later");
    let board = team.sandbox.read(BOARD);
    team.sandbox.write(BOARD, format!("story_location: {{project-root}}/later\n{board}"));
    team.commit();
    team.run(&[]).exits(0);
    assert_has(&team.sandbox.read(format!("{STORIES}/2-1-day-view.md")), "Status: done");
}
