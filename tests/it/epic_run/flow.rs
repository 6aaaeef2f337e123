//! Runs that need nobody.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use super::*;
use crate::mock::{Answer, Mock};
use crate::sandbox::{assert_has, assert_lacks};

pub const ONE_REWORK: &str = r#"[ "$this $times" = "code-review 1-1-sign-in 1" ] && say 'FINDING: HIGH | No test of a lost badge | Add one' needs-rework"#;

#[test]
fn two_epics_are_built_reviewed_and_committed() {
    let team = Team::new(ONE_REWORK);
    let ran = team.run(&["--parallel"]).exits(0);
    team.assert_finished();
    assert_eq!(team.commits().len(), 5);
    assert_has(&ran.stderr, "Parallel orchestration refused — /gaia-party is sequential-only.");
    assert_has(&ran.stderr, "QA uses the same model as the dev worker");
    assert_has(
        &ran.stdout,
        "Starting: 2 epics and 3 stories to go, from _bmad-output/planning-artifacts/epics.md.",
    );
    assert_has(
        &ran.stdout,
        "1-1-sign-in needs rework: retry 1 of 3.\n  - HIGH: No test of a lost badge — Add one\nApproved 1-1-sign-in after 1 retry.",
    );
    assert_has(ran.last_line(), ": 3 completed, 0 failed, 0 skipped, 1 retry.");
    assert_has(&team.sandbox.read(FIRST_STORY), "Status: done");

    assert_has(&team.prompt("create-story 1-1-sign-in 1"), "> A clerk signs in with a badge.");
    assert_lacks(&team.prompt("dev-story 1-1-sign-in 1"), "previous_review_findings");
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "> - HIGH: No test of a lost badge");
    assert_has(&team.prompt("dev-story 2-1-day-view 1"), "> Badges expire after epic-1.");
    let review = team.prompt("code-review 1-1-sign-in 2");
    assert_has(&review, "> +attempt 1\n> +attempt 2");
    assert_eq!(review.matches("diff --git").count(), 1);
    assert_has(&review, "> 1. No test of a lost badge");
    assert_lacks(&team.prompt("code-review 1-2-sign-out 1"), "src/1-1-sign-in");

    assert_has(
        &team.sandbox.read("docs/uat/epic-1-uat.md"),
        "# Epic 1 User Acceptance Tests\n\n1. Sign in with a badge.",
    );
    let retrospective = team.sandbox.read("docs/sprints/epic-1-retro.md");
    assert_has(&retrospective, "- 1-1-sign-in: completed, 1 retry");
    assert_lacks(&retrospective, "RESULT");
    assert_eq!(team.run(&[]).exits(0).stdout, "Nothing to do: no open work is left.\n");
}

#[test]
fn a_done_that_changed_nothing_or_fails_the_tests_is_not_done() {
    let team = Team::new(
        r#"[ "$this $times" = "dev-story 2-1-day-view 1" ] && { echo ticked >> $GAIA_PARTY_STORY_FILE; say Honest. done; }"#,
    );
    team.run(&["2", "--test-command", "echo 1 failed && grep -q 'attempt 3' src/*"]).exits(0);
    assert_has(&team.prompt("dev-story 2-1-day-view 2"), "changed nothing");
    assert_has(&team.prompt("dev-story 2-1-day-view 3"), "failed.\n> 1 failed");
    assert_eq!(
        (team.times("code-review 2-1-day-view"), team.times("dev-story 1-1-sign-in")),
        (1, 0)
    );
}

#[test]
fn only_an_exact_result_from_a_call_that_succeeded_approves() {
    let team = Team::new(
        r#"case "$task $times" in
             "code-review 1") cat ~/"$this 1"; exit;;
             "code-review 2") echo "RESULT: $story approved"; exit 1;;
             "code-review 3") say 'FINDING: HIGH | A password in the code | Remove it' approved;;
             "code-review 4") echo "RESULT: 2-1 approved"; exit;;
           esac"#,
    );
    let ran = team.run(&["2", "--patrol-interval", "1"]).exits(0);
    assert_has(&ran.stdout, "Approved 2-1-day-view after 1 retry.");
    assert_eq!(
        (team.times("code-review 2-1-day-view"), team.times("dev-story 2-1-day-view")),
        (5, 2)
    );
}

#[test]
fn an_outage_of_the_reviewer_s_server_uses_no_retry() {
    let team = Team::new("");
    let mock = Mock::start(|request| match request.number {
        0..3 => Answer::error(429, "Slow down"),
        3 => Answer::text("RESULT: 2-1-day-view approved"),
        _ => Answer::text("Fine.\nRESULT: epic-2 done"),
    });
    let qa = format!("openai:m@{}", mock.url());
    let ran = team.run(&["2", "--qa-backend", &qa, "--max-retries", "0"]).exits(0);
    assert_has(&ran.stderr, "No retry is used.");
    assert_lacks(&ran.stderr, "same model");
    assert_eq!(team.times("dev-story 2-1-day-view"), 1);
}

#[test]
fn a_diff_too_large_for_the_reviewer_is_read_in_parts_and_each_must_pass() {
    let team = Team::new(
        r#"[ "$task $times" = "dev-story 1" ] && seq 100000 160000 > big.txt
           [ "$task $times" = "dev-story 2" ] && rm big.txt
           [ $task = code-review ] && grep -q '^> +160000' ~/"$this $times" && say 'The end is wrong.' needs-rework"#,
    );
    team.run(&["2"]).exits(0);
    assert_has(&team.prompt("code-review 2-1-day-view 1"), "The change, part 1 of");
    assert_has(&team.prompt("dev-story 2-1-day-view 2"), "> - The end is wrong.");
}

#[test]
fn a_task_that_hangs_is_ended_and_its_work_kept() {
    let team = Team::new(
        r#"[ "$task $times" = "dev-story 1" ] && { echo half > half.txt; echo $$ > ~/pid; exec sleep 600; }"#,
    );
    let ran = team.run(&["2", "--task-timeout", "3", "--max-retries", "0"]).exits(0);
    assert_has(&ran.stderr, "Patrol: dev-story 2-1-day-view is past its time-out; ending it.");
    assert_eq!(team.git(&["show", "HEAD:half.txt"]), "half\n");
    let pid = team.sandbox.read(team.sandbox.home.join("pid")).trim().parse().unwrap();
    // SAFETY: signal 0 only asks whether the process exists.
    assert_eq!(unsafe { libc::kill(pid, 0) }, -1);
}

#[test]
fn statuses_that_a_worker_sets_are_put_back() {
    let team = Team::new(&format!(
        r#"[ $task = dev-story ] && sed 's/: backlog/: done/' {BOARD} > ~/board && cp ~/board {BOARD}"#
    ));
    let ran = team.run(&["2"]).exits(0);
    assert_has(&ran.stderr, "1-1-sign-in became done during a task, and is backlog again");
    assert_has(&team.sandbox.read(BOARD), "1-1-sign-in: backlog   # first");
}

#[test]
fn a_project_s_own_instructions_keep_the_findings_and_the_form_of_the_answer() {
    let team = Team::new(ONE_REWORK);
    team.sandbox.write(
        "custom/tasks/dev-story.md",
        "Follow our workflow on {{ story_file }}, try {{ retry }}.",
    );
    team.commit();
    team.run(&["1"]).exits(0);
    let prompt = team.prompt("dev-story 1-1-sign-in 2");
    assert!(prompt.starts_with(&format!("Follow our workflow on {FIRST_STORY}, try 1.")));
    assert_has(&prompt, "lost badge");
    assert_has(&prompt, "`RESULT: 1-1-sign-in done`");
}

#[test]
fn the_flags_that_leave_things_out() {
    let team = Team::new("");
    team.sandbox.write(format!("{STORIES}/1-2-sign-out.md"), "# Out\n\nStatus: Done\n");
    team.commit();
    let ran = team
        .run(&["--start-from", "1.2", "--skip-done", "--skip-review", "--no-commit", "--verbose"])
        .exits(0);
    assert_eq!(
        team.calls(),
        [
            "create-story 2-1-day-view",
            "dev-story 2-1-day-view",
            "uat epic-2",
            "retrospective epic-2"
        ]
    );
    assert!(team.commits().is_empty());
    assert_has(&ran.stderr, "    | Built.");
    assert_has(ran.last_line(), "1 completed, 0 failed, 1 skipped");
}

#[test]
fn a_story_left_in_review_is_reviewed_from_where_it_began() {
    let team = Team::new("");
    team.sandbox.write(FIRST_STORY, "# In\n\nStatus: review\n");
    team.sandbox.write("src/by-hand.txt", "built by the team\n");
    team.edit_board("sign-in: backlog", "sign-in: review");
    team.commit();
    team.run(&["1"]).exits(0);
    assert_eq!(team.calls()[0], "code-review 1-1-sign-in");
    assert_has(&team.prompt("code-review 1-1-sign-in 1"), "> +built by the team");
}

#[test]
fn earlier_work_that_no_diff_can_show_is_named_to_the_team_and_the_reviewer() {
    let team = Team::new("");
    team.sandbox.write(FIRST_STORY, "# In\n");
    team.edit_board("sign-in: backlog", "sign-in: in-progress");
    team.git(&["add", "--all"]);
    team.git(&["commit", "--amend", "--no-edit"]);
    let ran = team.run(&["1", "--party-agents", "Bob"]).exits(0);
    assert_has(&team.sandbox.read(FIRST_STORY), "the diff may lack some of it");
    assert_has(&ran.stderr, "--party-agents has no effect");
    assert_has(&team.prompt("code-review 1-1-sign-in 1"), "before the run");
    assert_lacks(&team.prompt("code-review 1-2-sign-out 1"), "before the run");
}

#[test]
fn a_gaia_project_in_a_folder_of_a_larger_repository_is_run_and_the_rest_left_alone() {
    let team = Team::new("");
    for plan in ["prd", "architecture", "epics-and-stories"] {
        team.sandbox
            .write(format!("app/.gaia/artifacts/planning-artifacts/{plan}.md"), "## E8: Rooms\n");
    }
    team.sandbox.write(
        "app/.gaia/state/sprint-status.yaml",
        "stories:\r\n  - key: E8-S1\r\n    status: backlog\r\n",
    );
    team.commit();
    team.sandbox.write("elsewhere.txt", "mine");
    team.git(&["add", "elsewhere.txt"]);
    team.run(&["-C", "app"]).exits(0);
    assert_eq!(
        team.sandbox.read("app/.gaia/state/sprint-status.yaml"),
        "stories:\r\n  - key: E8-S1\r\n    status: review\r\n"
    );
    assert_has(
        &team.sandbox.read("app/.gaia/artifacts/implementation-artifacts/E8-S1-story.md"),
        "Status: review",
    );
    assert_eq!(team.commits(), ["feat: complete story E8-S1", "docs: close epic 8"]);
    assert_eq!(team.git(&["status", "--porcelain"]), "A  elsewhere.txt\n");
}

#[test]
fn each_report_is_posted_to_the_webhook_and_its_address_is_kept_nowhere() {
    let team = Team::new(ONE_REWORK);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook/secret-token", listener.local_addr().unwrap());
    let (sender, posts) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let mut reader = BufReader::new(socket.unwrap());
            let head: Vec<String> = reader
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let mut body = vec![0; length.parse().unwrap()];
            reader.read_exact(&mut body).unwrap();
            sender.send(serde_json::from_slice::<serde_json::Value>(&body).unwrap()).unwrap();
            // Failing, to show that the run does not mind.
            reader
                .get_mut()
                .write_all(b"HTTP/1.1 500 Oops\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
                .unwrap();
        }
    });
    let ran = team.run(&["1", "--webhook", &url]).exits(0);
    let posts: Vec<_> = posts.try_iter().collect();
    let kinds: Vec<_> = posts.iter().map(|post| post["report"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["bootstrap", "retry", "approved", "approved", "epic-finished", "end"]);
    assert_eq!(
        (&posts[3]["version"], &posts[3]["text"]),
        (&1.into(), &"Approved 1-2-sign-out.".into())
    );
    assert_eq!(
        posts[5]["tally"],
        serde_json::json!({"completed": 2, "failed": 0, "skipped": 0, "retries": 1})
    );
    assert_eq!(ran.stderr.matches("The webhook missed a report").count(), 1);
    assert_lacks(&(ran.stderr + &team.sandbox.read(team.journal())), "secret-token");
}

#[test]
fn a_webhook_that_never_answers_does_not_stop_the_run() {
    let team = Team::new("");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    team.run(&["--webhook", &format!("http://{}", listener.local_addr().unwrap())]).exits(0);
    team.assert_finished();
}
