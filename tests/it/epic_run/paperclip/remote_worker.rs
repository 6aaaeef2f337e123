//! `epic worker`, with a clone of its own.

use super::fake::Fake;
use super::*;

/// A bare repository that is the team's remote `scratch`, and the worker's clone of the project.
pub fn second_clone(team: &Team) -> (String, String) {
    let [bare, clone] =
        ["scratch.git", "clone"].map(|name| team.sandbox.home.join(name).display().to_string());
    team.git(&["init", "--quiet", "--bare", &bare]);
    team.git(&["remote", "add", "scratch", &bare]);
    team.git(&["clone", "--quiet", ".", &clone]);
    (bare, clone)
}

struct Remote {
    fake: Fake,
    bare: String,
    clone: String,
    address: String,
}

impl Remote {
    fn new(team: &Team) -> Self {
        let (bare, clone) = second_clone(team);
        Self { fake: Fake::start(team), bare, clone, address: "127.0.0.1:0".to_owned() }
    }

    fn command(&self, team: &Team) -> Command {
        let args = [
            "-C",
            &self.clone,
            "epic",
            "worker",
            "--backend",
            &team.backend,
            "--scratch-remote",
            &self.bare,
            "--listen",
            &self.address,
        ];
        self.fake.board.command(team, &args)
    }

    fn start_worker(&mut self, team: &Team) -> Background {
        let mut worker = Background::start(self.command(team));
        worker
            .until("it listens", |printed| printed.contains("http://") && printed.ends_with('\n'));
        self.address =
            worker.printed().split("http://").nth(1).unwrap().lines().next().unwrap().to_owned();
        worker
    }

    fn start_run(&self, team: &Team) -> Background {
        let worker = format!("worker:http://{}", self.address);
        self.fake.board.start(
            team,
            &["--dev-backend", &worker, "--qa-backend", &worker, "--scratch-remote", "scratch"],
        )
    }
}

#[test]
fn work_travels_on_scratch_branches_and_nothing_else_is_pushed() {
    let team = Team::new(
        r#"pwd >> ~/places; [ $task = code-review ] && touch by-qa; [ "$this" = "dev-story 1-2-sign-out" ] && rm old.txt"#,
    );
    team.sandbox.write("old.txt", "old\n");
    team.sandbox.write("history.txt", "only in the history\n");
    team.commit();
    team.git(&["rm", "--quiet", "history.txt"]);
    team.commit();
    team.git(&["tag", "--annotate", "--message", "v1", "v1"]);
    team.git(&["config", "push.followTags", "true"]);
    team.sandbox.write(".env", "PASSWORD=stays-on-this-machine\n");
    let mut remote = Remote::new(&team);
    let _worker = remote.start_worker(&team);
    remote.start_run(&team).exits(0);

    assert_eq!(team.commits(), BOTH_STORIES);
    assert_eq!(
        team.git(&["ls-files", "src", "old.txt", "by-qa"]),
        "src/1-1-sign-in.txt\nsrc/1-2-sign-out.txt\n"
    );
    assert!(
        team.sandbox
            .read(team.sandbox.home.join("places"))
            .lines()
            .all(|place| place == remote.clone)
    );
    assert_eq!(team.git(&["ls-remote", "scratch"]), "");
    assert_eq!(team.git(&["branch", "--all"]).lines().count(), 1);
    let everything = team.sandbox.home.join("objects");
    let dump = format!(
        "git -C {} cat-file --batch-all-objects --batch | tr -cd '[:print:]' > {}",
        remote.bare,
        everything.display()
    );
    Outcome::of(Command::new("sh").args(["-c", &dump])).exits(0);
    let pushed = team.sandbox.read(everything);
    assert_has(&pushed, "attempt 1");
    ["only in the history", "stays-on-this-machine", "By the team"]
        .iter()
        .for_each(|private| assert_lacks(&pushed, private));
    assert!(remote.fake.board.tasks().iter().all(|task| task.starts_with("done: ")));
    assert_eq!(remote.fake.state().all("costs").len(), 8);
}

#[test]
fn a_worker_does_nothing_for_a_stranger_and_keeps_out_of_a_used_checkout() {
    let team = Team::new("");
    let mut remote = Remote::new(&team);
    assert_has(
        &Outcome::of(remote.command(&team).env("GAIA_PARTY_WORKER_TOKEN", "short")).exits(1).stderr,
        "at least 32 characters",
    );
    let mine = team.sandbox.write(format!("{}/mine.txt", remote.clone), "my work\n");
    assert_has(
        &Outcome::of(&mut remote.command(&team)).exits(1).stderr,
        "uncommitted changes: mine.txt",
    );
    fs::remove_file(mine).unwrap();

    let _worker = remote.start_worker(&team);
    let order = format!("http://{}/abc-{}", remote.address, "1".repeat(40));
    for (proof, status) in [
        (String::new(), 401),
        (format!("Authorization: Bearer {TOKEN}x\r\n"), 401),
        (format!("Authorization: Bearer {TOKEN}\r\n"), 202),
    ] {
        assert_eq!(http("POST", &order, &proof, &Value::Null).unwrap().0, status);
    }
    let worker = format!("worker:http://{}", remote.address);
    let mut command = remote
        .fake
        .board
        .epic_run(&team, &["--dev-backend", &worker, "--scratch-remote", "scratch"]);
    command.env("GAIA_PARTY_WORKER_TOKEN", "another secret of the right length".replace(' ', "-"));
    Background::start(command).prints("with the same token");
    assert!(team.calls().is_empty());
}

#[test]
fn a_task_survives_a_kill_on_either_side_and_ctrl_c_ends_it() {
    let team = Team::new(&holding("dev-story 1-1-sign-in"));
    let mut remote = Remote::new(&team);
    let mut worker = remote.start_worker(&team);
    let mut run = remote.start_run(&team);
    run.until("the task runs", |_| team.is_held());
    run.signal(libc::SIGINT);
    run.exits(130);
    worker.prints("The run has cancelled it.");

    remote.start_run(&team).until("it runs again", |_| team.times("dev-story 1-1-sign-in") == 2);
    drop(worker);
    let _worker = remote.start_worker(&team);
    let mut run = remote.start_run(&team);
    run.until("the worker takes it up", |_| team.times("dev-story 1-1-sign-in") == 3);
    team.let_go();
    run.exits(0);
    assert_eq!(
        remote.fake.board.tasks()[2..5],
        [
            "cancelled: dev-story 1-1-sign-in",
            "done: dev-story 1-1-sign-in",
            "done: code-review 1-1-sign-in"
        ]
    );
    assert_eq!(finished_commits(&team), BOTH_STORIES);
}
