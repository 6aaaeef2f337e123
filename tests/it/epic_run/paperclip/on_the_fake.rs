//! Agents on OpenCode, questions and faults.

use super::fake::{AGENT_KEY, Fake, KEY};
use super::*;
use crate::pty::Pty;

const ASKS: [&str; 2] = ["--max-retries", "0"];

#[test]
fn a_run_is_an_issue_each_task_is_a_child_and_a_second_run_reuses_the_agents() {
    let team = Team::new(
        r#"[ "$this $times" = "code-review 1-1-sign-in 1" ] && say 'See this.\nFINDING: HIGH | C:\\new has token=badge [x](http://evil.test) | Fix it' needs-rework"#,
    );
    let fake = Fake::start(&team);
    fake.state().loses_an_answer = true;
    let ran = fake
        .board
        .run(&team, &["--test-command", "! env | grep -e PAPERCLIP -e WORKER_TOKEN"])
        .exits(0);
    assert_has(&ran.stderr, &format!("{}/GAI/issues/GAI-1", fake.board.url));
    assert_eq!(finished_commits(&team), BOTH_STORIES);
    let tasks = TASKS_WITH_A_REWORK;
    assert_eq!(team.calls(), tasks);
    let done: Vec<_> =
        ["Run of epic 1"].iter().chain(&tasks).map(|title| format!("done: {title}")).collect();
    assert_eq!(fake.board.tasks(), done);
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "C:\\new has token=badge");
    assert_has(&fake.board.reports(), "C:&#92;new has token=badge \\[x\\]");

    let runs = fake.state().all("runs").clone();
    for run in &runs {
        let may_edit =
            text(&run["config"]["env"]["OPENCODE_CONFIG_CONTENT"]).contains(r#""edit":"#);
        let is_dev = text(&run["title"]).contains("-story ");
        assert_eq!(
            (may_edit, text(&run["config"]["model"])),
            (is_dev, if is_dev { "mock/m1" } else { "mock/m2" })
        );
    }
    assert!(fake.board.issues().iter().all(|issue| issue["assigneeAdapterOverrides"].is_null()));
    assert_lacks(&fake.board.agent("Dev")["adapterConfig"].to_string(), r#"\"allow\""#);
    assert_lacks(&team.sandbox.read(team.journal()), KEY);
    assert!(!team.sandbox.project.join(".git/gaia-party-prompts").exists());

    let args = [
        &[
            "epic",
            "run",
            "--paperclip",
            &fake.board.url,
            "--party-kickoff",
            "--backend",
            &team.backend,
        ][..],
        &ON_OPENCODE,
    ]
    .concat();
    Outcome::of(&mut fake.board.command(&team, &args)).exits(0);
    team.assert_finished();
    assert_eq!(fake.board.of_company("agents").len(), 3);
    assert!(fake.board.tasks().contains(&"done: kickoff party 2-1-day-view".to_owned()));
    assert_eq!(fake.state().all("costs").len(), 1);
}

#[test]
fn the_preflight_refuses_and_writes_nothing() {
    let team = Team::new("");
    let fake = Fake::start(&team);
    let board = |url: &str, key: &str| Board { url: url.to_owned(), key: key.to_owned() };
    let nobody = format!(
        "http://{}",
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    );
    let here = &fake.board.url;
    for (board, flags, cause) in [
        (board(&nobody, KEY), &[][..], "Cannot reach Paperclip"),
        (board(&nobody, KEY), &["--worktree"], "Cannot reach Paperclip"),
        (board(here, "wrong"), &[], "refused the key"),
        (board(here, AGENT_KEY), &[], "refused the key"),
        (board(here, ""), &[], "needs a key"),
        (
            board(here, KEY),
            &["--dev-backend", "claude"],
            "Paperclip cannot run the dev back end claude",
        ),
    ] {
        let refused = board.run(&team, flags).exits(1);
        assert_has(&refused.stderr, cause);
        assert_has(&refused.stderr, "Paperclip");
    }
    assert_eq!(team.git(&["status", "--porcelain"]), "");
    assert_eq!(team.git(&["branch"]).lines().count(), 1);
    assert!(!team.sandbox.home.join(".local").exists());
    assert!(fake.board.list("/companies").is_empty());

    team.sandbox.write("custom/party.yaml", format!("epic:\n  paperclip: {here}\n"));
    team.commit();
    let unasked =
        Outcome::of(&mut fake.board.command(&team, &[&["epic", "run"][..], &ON_OPENCODE].concat()));
    assert_has(&unasked.stderr, "gaia-party trust");
    assert!(fake.board.list("/companies").is_empty());
}

#[test]
fn only_a_person_s_answer_counts_and_the_run_goes_on_with_it() {
    let team = Team::new(decisions::NEVER_GOOD);
    let fake = Fake::start(&team);
    let run = fake.board.start(&team, &ASKS);
    let answer = json!({"answers": [{"questionId": "choice", "optionIds": ["stop"]}]});
    Board { url: fake.board.url.clone(), key: AGENT_KEY.to_owned() }.call(
        "POST",
        &fake.board.question(),
        answer,
    );
    let words = json!({"answers": [{"questionId": "choice", "optionIds": [], "otherText": "Leave the badge out"}]});
    fake.board.call("POST", &fake.board.question(), words);
    fake.board.answer("skip");
    assert_has(&run.exits(0), "A person has answered on Paperclip's board: skip.");
    assert_has(&team.prompt("create-story 1-1-sign-in 2"), "Leave the badge out");
    assert_eq!(finished_commits(&team), BOTH_STORIES[1..]);
}

#[test]
fn the_first_answer_wins_and_the_other_place_is_closed() {
    let team = Team::new(decisions::NEVER_GOOD);
    let fake = Fake::start(&team);
    let resolve =
        |choice| Outcome::of(&mut fake.board.command(&team, &["epic", "resolve", choice]));
    let mut run = fake.board.start(&team, &ASKS);
    run.prints("Waiting for that");
    assert_eq!(fake.board.tasks()[0], "in_review: Run of epic 1");
    resolve("retry").exits(0);
    assert_eq!(fake.board.of_run("interactions")[0]["status"], "cancelled");

    run.until("it asks again", |printed| printed.matches("Waiting for that").count() == 2);
    run.signal(libc::SIGINT);
    run.exits(3);
    fake.board.answer("skip");
    assert_has(&resolve("stop").exits(1).stdout, "skip. The first answer stands.");
    assert_has(&fake.board.run(&team, &[]).exits(0).stdout, "1 skipped");
}

#[test]
fn an_answer_on_the_board_takes_the_question_off_the_screen() {
    let team = Team::new(decisions::NEVER_GOOD);
    let fake = Fake::start(&team);
    let args = [&["epic", "run", "--paperclip", &fake.board.url][..], &ON_OPENCODE, &ASKS].concat();
    let mut terminal = Pty::start_with(&team.sandbox, &args, &[("PAPERCLIP_API_KEY", KEY)]);
    terminal.sees("What now for 1-1-sign-in?");
    fake.board.answer("skip");
    terminal.exits(0);
    terminal.sees("1 skipped");
}

#[test]
fn where_nobody_signs_in_the_question_is_a_notice() {
    let team = Team::new(decisions::NEVER_GOOD);
    let mut fake = Fake::start(&team);
    (fake.state().is_authenticated, fake.board.key) = (false, String::new());
    fake.board.run(&team, &ASKS).exits(3);
    assert!(fake.board.of_run("interactions").is_empty());
    assert_has(&fake.board.reports(), "gaia-party epic resolve CHOICE");
    let forged = json!({"idempotencyKey": "question-1-1"});
    fake.board.call(
        "POST",
        &format!("/issues/{}/interactions", id(&fake.board.issues()[0])),
        forged,
    );
    fake.board.answer("skip");
    fake.board.run(&team, &[]).exits(3);
    team.resolve("skip");
    fake.board.run(&team, &[]).exits(0);
}

#[test]
fn a_task_outlives_our_kill_and_is_not_made_twice() {
    let team = Team::new(&format!(
        "{} && sed -i 's/sign-out: \"backlog\"/sign-out: \"done\"/' {BOARD}",
        holding("dev-story 1-1-sign-in")
    ));
    let fake = Fake::start(&team);
    fake.board.start(&team, &[]).until("the task runs", |_| team.is_held());
    let mut again = fake.board.start(&team, &[]);
    again.prints("Paperclip is still at work on GAI-3");
    team.let_go();
    assert_has(&again.exits(0), "the supervisor sets statuses");
    assert_eq!(team.times("dev-story 1-1-sign-in"), 1);
    assert_eq!(fake.board.tasks().len(), 9);
    assert_eq!(finished_commits(&team), BOTH_STORIES);
}

#[test]
fn ctrl_c_cancels_the_running_issue_and_the_next_run_goes_on() {
    let team = Team::new(&holding("dev-story 1-1-sign-in"));
    let fake = Fake::start(&team);
    let mut run = fake.board.start(&team, &[]);
    run.until("the task runs", |_| team.is_held());
    run.signal(libc::SIGINT);
    run.exits(130);
    assert_eq!(fake.board.tasks()[2], "cancelled: dev-story 1-1-sign-in");
    team.let_go();
    Outcome::of(&mut fake.board.command(&team, &["epic", "run"])).exits(0);
    assert_eq!(fake.board.tasks()[3], "done: dev-story 1-1-sign-in");
    assert_eq!(finished_commits(&team), BOTH_STORIES);
}

#[test]
fn a_restart_or_a_crash_in_mid_task_costs_no_retry() {
    let crash = r#"[ "$this $times" = "dev-story 1-2-sign-out 1" ] && exit 1"#;
    let team = Team::new(&format!("{}\n{crash}", holding("dev-story 1-1-sign-in")));
    let fake = Fake::start(&team);
    let mut run = fake.board.start(&team, &ASKS);
    run.until("the task runs", |_| team.is_held());
    fake.state().is_down = true;
    fake.state().lose_runs();
    run.prints("The task waits.");
    team.let_go();
    fake.state().is_down = false;
    assert_has(&run.exits(0), "Paperclip was restarted during GAI-3");
    assert_eq!(finished_commits(&team), BOTH_STORIES);
    assert!(fake.state().all("runs").iter().all(|run| run["status"] != "scheduled_retry"));
}

#[test]
fn an_agent_past_its_budget_makes_the_run_ask_and_doctor_says_so() {
    let team = Team::new(&holding("dev-story 1-1-sign-in"));
    let fake = Fake::start(&team);
    let doctor = || {
        Outcome::of(&mut fake.board.command(
            &team,
            &["doctor", "--backend", &team.backend, "--paperclip", &fake.board.url],
        ))
    };
    assert_has(&doctor().exits(0).stdout, "The first run will create the company");
    let mut run = fake.board.start(&team, &[]);
    run.until("the task runs", |_| team.is_held());
    let qa = format!("/agents/{}", id(&fake.board.agent("QA")));
    fake.board.call("PATCH", &qa, json!({"status": "paused", "pauseReason": "budget"}));
    team.let_go();
    run.prints("Waiting for that");
    assert_has(&run.printed(), "agent QA has used up its budget");
    assert_has(&doctor().exits(1).stdout, "agent QA has used up its budget");
    fake.board.call("PATCH", &qa, json!({"status": "idle"}));
    fake.board.answer("retry");
    run.exits(0);
    assert_eq!((finished_commits(&team).len(), team.times("dev-story 1-1-sign-in")), (3, 1));
}
