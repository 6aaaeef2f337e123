//! Whole epics on the real Paperclip and the real OpenCode.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::real_server::{Paperclip, WORKER, offline};
use super::*;
use crate::mock::agents::Agent;
use crate::mock::{Answer, Mock, Request};

/// While it is shut, the model keeps the first story's dev worker waiting.
#[derive(Default)]
struct Gate {
    is_open: AtomicBool,
    arrivals: AtomicUsize,
}

/// QA sends the first story back once, always tries to write, and never approves the second story.
fn model(request: &Request, gate: &Gate) -> Answer {
    let prompt = request.text();
    let key = result_key(&prompt);
    let result =
        |words: &str, outcome: &str| Answer::text(format!("{words}\nRESULT: {key} {outcome}"));
    let write = |file: String, content: &str| Agent::OpenCode.write(file.as_ref(), content);
    match (request.body["model"] == "m2", request.tool_results().is_empty()) {
        (false, true) if prompt.contains("Write the file for story") => {
            write(format!("{STORIES}/{key}.md"), "# Story\n\nStatus: backlog\n")
        }
        (false, true) if prompt.contains("The badge has no test") => {
            write(format!("src/{key}.test"), "a test\n")
        }
        (false, true) => {
            gate.arrivals.fetch_add(1, SeqCst);
            wait_until("the gate opens", || gate.is_open.load(SeqCst));
            write(format!("src/{key}.txt"), "the feature in C:\\new\n")
        }
        (false, false) => result("Written.", "done"),
        (true, _) if key.starts_with("epic-") => {
            result("All went well.\n## Handoff\nBadges expire.", "done")
        }
        (true, true) => write("by-qa.txt".to_owned(), "QA was here\n"),
        (true, false) if key == "1-2-sign-out" => {
            result("I cannot judge it.", "blocked - the badge reader has no specification")
        }
        (true, false) if prompt.contains("+a test") && prompt.contains("C:\\new") => {
            result("Sound.", "approved")
        }
        (true, false) => result("FINDING: HIGH | The badge has no test | Add one", "needs-rework"),
    }
}

fn mock() -> (Mock, Arc<Gate>) {
    let gate = Arc::new(Gate::default());
    let shared = gate.clone();
    (Mock::start(move |request| model(request, &shared)), gate)
}

fn skip_the_second_story(board: &Board, mut run: Background) -> String {
    run.prints("1-1-sign-in needs rework");
    run.prints("1-2-sign-out (");
    run.prints("Waiting for that");
    board.answer("skip");
    run.exits(0)
}

#[test]
#[ignore = "installs and runs Paperclip and OpenCode"]
fn paperclip_takes_an_epic_through_a_kill_a_rework_and_an_answer_on_its_board() {
    offline(|| {
        let (team, (mock, gate)) = (Team::new(""), mock());
        let server = Paperclip::start(&mock);
        let board = &server.board;
        board
            .start(&team, &[])
            .until("the dev worker is at work", |_| gate.arrivals.load(SeqCst) == 1);
        let mut run = board.start(&team, &[]);
        run.prints("Paperclip is still at work");
        gate.is_open.store(true, SeqCst);
        assert_has(&skip_the_second_story(board, run), "1 completed, 0 failed, 1 skipped");

        assert_eq!(finished_commits(&team), [BOTH_STORIES[0], BOTH_STORIES[2]]);
        assert_eq!(
            team.git(&["ls-files", "src/1-1*", "by-qa.txt"]),
            "src/1-1-sign-in.test\nsrc/1-1-sign-in.txt\n"
        );
        let titles = ["Run of epic 1"].iter().chain(&TASKS_WITH_A_REWORK);
        assert_eq!(board.tasks(), titles.map(|title| format!("done: {title}")).collect::<Vec<_>>());
        for task in &board.issues()[1..] {
            assert_eq!(board.list(&format!("/issues/{}/runs", id(task))).len(), 1, "{task}");
        }
        assert_has(&board.reports(), "The badge has no test");
        let cost = board.call(
            "GET",
            &format!("/issues/{}/cost-summary", id(&board.issues()[0])),
            Value::Null,
        );
        assert!(cost["outputTokens"].as_u64().unwrap() > 0, "{cost}");
        let doctor = Outcome::of(
            &mut board
                .command(&team, &["doctor", "--backend", &team.backend, "--paperclip", &board.url]),
        );
        assert_has(&doctor.exits(0).stdout, "The agent QA is ready");
    });
}

#[test]
#[ignore = "installs and runs Paperclip and OpenCode"]
fn paperclip_s_restart_and_budget_and_our_ctrl_c_cost_no_retry() {
    offline(|| {
        let (team, (mock, gate)) = (Team::new(""), mock());
        let mut server = Paperclip::start(&mock);
        let mut run = server.board.start(&team, &[]);
        run.until("the dev worker is at work", |_| gate.arrivals.load(SeqCst) == 1);
        server.restart();
        run.until("it is at work again", |_| gate.arrivals.load(SeqCst) == 2);
        run.signal(libc::SIGINT);
        assert_has(&run.exits(130), "Paperclip was restarted");
        let board = &server.board;
        assert_eq!(board.tasks()[2..], ["cancelled: dev-story 1-1-sign-in"; 2]);

        let (qa, company) = (board.agent("QA"), &board.list("/companies")[0]);
        board.call(
            "PATCH",
            &format!("/agents/{}/budgets", id(&qa)),
            json!({"budgetMonthlyCents": 1}),
        );
        let spent = json!({"agentId": qa["id"], "provider": "mock", "model": "m2", "costCents": 5, "occurredAt": chrono::Utc::now()});
        board.call("POST", &format!("/companies/{}/cost-events", id(company)), spent);
        gate.is_open.store(true, SeqCst);
        let mut run = board.start(&team, &[]);
        run.prints("agent QA has used up its budget");
        board.call(
            "PATCH",
            &format!("/agents/{}/budgets", id(&qa)),
            json!({"budgetMonthlyCents": 10_000}),
        );
        board.answer("retry");
        run.prints("1-1-sign-in needs rework: retry 1 of 3");
    });
}

#[test]
#[ignore = "installs and runs Paperclip and OpenCode"]
fn paperclip_wakes_a_dev_worker_on_a_second_host() {
    offline(|| {
        let team = Team::new(
            r#"ip -brief address > ~/addresses; [ $task = dev-story ] && { mkdir -p src; printf '%s\n' 'C:\new' > src/path.txt; [ $times = 2 ] && echo 'a test' > src/test.txt; }"#,
        );
        let (bare, clone) = remote_worker::second_clone(&team);
        let (mock, _) = mock();
        let server = Paperclip::start(&mock);
        let shell = |script: &str| Outcome::of(Command::new("sh").args(["-ec", script])).exits(0);

        let mut command = Command::new("/usr/bin/unshare");
        let join = r#"echo alone; until ip address add 10.99.0.2/24 dev there; do sleep 0.1; done; ip link set there up
            until git ls-remote git://10.99.0.1/scratch.git; do sleep 0.1; done; exec "$@""#;
        command
            .args([
                "--net",
                "sh",
                "-c",
                join,
                "sh",
                crate::sandbox::PROGRAM,
                "-C",
                &clone,
                "epic",
                "worker",
                "--listen",
                WORKER,
            ])
            .args(["--backend", &team.backend, "--scratch-remote", "git://10.99.0.1/scratch.git"])
            .env_clear()
            .envs(team.sandbox.environment())
            .env("GAIA_PARTY_WORKER_TOKEN", TOKEN);
        let mut worker = Background::start(command);
        worker.prints("alone");
        shell(&format!(
            "ip link add here type veth peer name there netns {}; ip address add 10.99.0.1/24 dev here; ip link set here up",
            worker.child.id()
        ));
        let mut daemon = Command::new(format!("{}/git-daemon", team.git(&["--exec-path"]).trim()));
        daemon
            .args(["--listen=10.99.0.1", "--export-all", "--enable=receive-pack"])
            .arg(format!("--base-path={}", team.sandbox.home.display()));
        let _daemon = Background::start(daemon);
        worker.prints("Waiting for Paperclip");

        let flags = [
            "--dev-backend",
            &format!("worker:http://{WORKER}"),
            "--qa-backend",
            "opencode:mock/m2",
            "--scratch-remote",
            "scratch",
        ];
        skip_the_second_story(&server.board, server.board.start(&team, &flags));
        assert_eq!(finished_commits(&team), [BOTH_STORIES[0], BOTH_STORIES[2]]);
        assert_eq!(team.sandbox.read("src/test.txt"), "a test\n");
        let addresses = team.sandbox.read(team.sandbox.home.join("addresses"));
        assert!(addresses.contains("10.99.0.2") && !addresses.contains("10.99.0.1"), "{addresses}");
        assert_eq!(team.git(&["ls-remote", &bare]), "");
        assert_eq!(team.calls().len(), 5);
        assert!(
            server.board.tasks().iter().all(|task| task.starts_with("done: ")),
            "{:?}",
            server.board.tasks()
        );
    });
}
