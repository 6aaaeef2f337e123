//! `epic run --paperclip`, against a fake on loopback and against the real server.

mod fake;
mod on_the_fake;
mod on_the_real_server;
mod real_server;
mod remote_worker;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use super::*;
use crate::sandbox::{assert_has, assert_lacks, wait_until};

const ON_OPENCODE: [&str; 4] =
    ["--dev-backend", "opencode:mock/m1", "--qa-backend", "opencode:mock/m2"];
const TOKEN: &str = "0123456789abcdef0123456789abcdef-worker";

/// One call. It gives the status, the headers and the body, or `None` if nobody listens.
fn http(method: &str, url: &str, headers: &str, body: &Value) -> Option<(u16, String, Value)> {
    let (host, path) = url.strip_prefix("http://")?.split_once('/')?;
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let (mut socket, mut response) = (TcpStream::connect(host).ok()?, String::new());
    let request = format!(
        "{method} /{path} HTTP/1.0\r\nHost: {host}\r\nOrigin: http://{host}\r\n{headers}\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    socket.write_all(request.as_bytes()).ok()?;
    socket.read_to_string(&mut response).ok()?;
    let (head, body) = response.split_once("\r\n\r\n")?;
    Some((
        head.split(' ').nth(1)?.parse().ok()?,
        head.to_owned(),
        serde_json::from_str(body).unwrap_or_default(),
    ))
}

/// What a person sees and does on a server, fake or real.
struct Board {
    url: String,
    key: String,
}

impl Board {
    #[track_caller]
    fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let key = if self.key.is_empty() {
            String::new()
        } else {
            format!("Authorization: Bearer {}\r\n", self.key)
        };
        let (status, _, body) =
            http(method, &format!("{}/api{path}", self.url), &key, &body).unwrap();
        assert!(status < 300, "{method} {path}: {status} {body}");
        body
    }

    fn list(&self, path: &str) -> Vec<Value> {
        self.call("GET", path, Value::Null).as_array().unwrap().clone()
    }

    fn of_company(&self, what: &str) -> Vec<Value> {
        let companies = self.list("/companies");
        assert!(companies.len() <= 1);
        companies
            .iter()
            .flat_map(|company| self.list(&format!("/companies/{}/{what}", id(company))))
            .collect()
    }

    /// The oldest first, so a run comes before its tasks.
    fn issues(&self) -> Vec<Value> {
        let mut issues = self.of_company("issues");
        issues.sort_by_key(|issue| issue["issueNumber"].as_u64());
        issues
    }

    /// Each as `status: title`, without the task's number.
    fn tasks(&self) -> Vec<String> {
        let line = |issue: &Value| {
            format!(
                "{}: {}",
                text(&issue["status"]),
                text(&issue["title"]).split(" (task").next().unwrap()
            )
        };
        self.issues().iter().map(line).collect()
    }

    fn agent(&self, name: &str) -> Value {
        self.of_company("agents").into_iter().find(|agent| agent["name"] == name).unwrap()
    }

    fn of_run(&self, what: &str) -> Vec<Value> {
        self.issues()
            .first()
            .map(|run| self.list(&format!("/issues/{}/{what}", id(run))))
            .unwrap_or_default()
    }

    fn reports(&self) -> String {
        self.of_run("comments")
            .iter()
            .map(|comment| format!("{}\n", text(&comment["body"])))
            .collect()
    }

    /// Waits for an open question, and gives the path at which it is answered.
    fn question(&self) -> String {
        let mut open = None;
        wait_until("the run asks", || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            open = self.of_run("interactions").into_iter().find(|one| one["status"] == "pending");
            open.is_some()
        });
        format!("/issues/{}/interactions/{}/respond", id(&self.issues()[0]), id(&open.unwrap()))
    }

    fn answer(&self, choice: &str) {
        self.call(
            "POST",
            &self.question(),
            json!({"answers": [{"questionId": "choice", "optionIds": [choice]}]}),
        );
    }

    fn command(&self, team: &Team, args: &[&str]) -> Command {
        let mut command = team.sandbox.command(args);
        command.env("PAPERCLIP_API_KEY", &self.key).env("GAIA_PARTY_WORKER_TOKEN", TOKEN);
        command
    }

    /// `epic run 1` with both agents on OpenCode, unless the flags name back ends.
    fn epic_run(&self, team: &Team, flags: &[&str]) -> Command {
        let backends = if flags.contains(&"--dev-backend") { &[][..] } else { &ON_OPENCODE };
        self.command(
            team,
            &[&["epic", "run", "1", "--paperclip", &self.url], backends, flags].concat(),
        )
    }

    fn run(&self, team: &Team, flags: &[&str]) -> Outcome {
        Outcome::of(&mut self.epic_run(team, flags))
    }

    fn start(&self, team: &Team, flags: &[&str]) -> Background {
        Background::start(self.epic_run(team, flags))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn id(value: &Value) -> &str {
    text(&value["id"])
}

/// A process that ends with the test, and what it has printed.
struct Background {
    child: Child,
    log: tempfile::NamedTempFile,
}

impl Background {
    fn start(mut command: Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let file = || log.as_file().try_clone().unwrap();
        Self { child: command.stdout(file()).stderr(file()).spawn().unwrap(), log }
    }

    fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut happened: impl FnMut(&str) -> bool) {
        wait_until(what, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let is_so = happened(&self.printed());
            assert!(is_so || !has_ended, "it ended before {what}");
            is_so
        });
    }

    #[track_caller]
    fn prints(&mut self, words: &str) {
        self.until(words, |printed| printed.contains(words));
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the process is our own child.
        unsafe { libc::kill(self.child.id().cast_signed(), signal) };
    }

    #[track_caller]
    fn exits(mut self, code: i32) -> String {
        wait_until("it exits", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(code));
        self.printed()
    }
}

/// `kill -9`
impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("It printed:\n{}", self.printed());
        }
    }
}

const BOTH_STORIES: [&str; 3] =
    ["feat: complete story 1-1-sign-in", "feat: complete story 1-2-sign-out", "docs: close epic 1"];

/// The tasks of the first epic, when QA sends its first story back once.
const TASKS_WITH_A_REWORK: [&str; 10] = [
    "create-story 1-1-sign-in",
    "dev-story 1-1-sign-in",
    "code-review 1-1-sign-in",
    "dev-story 1-1-sign-in",
    "code-review 1-1-sign-in",
    "create-story 1-2-sign-out",
    "dev-story 1-2-sign-out",
    "code-review 1-2-sign-out",
    "uat epic-1",
    "retrospective epic-1",
];

fn finished_commits(team: &Team) -> Vec<String> {
    assert_eq!(team.git(&["status", "--porcelain"]), "");
    team.commits().into_iter().filter(|subject| !subject.starts_with("chore(wip)")).collect()
}

/// Shell for a worker's script: `$1` waits until the test writes `~/go`.
fn holding(task: &str) -> String {
    format!(
        r#"[ "$this" = "{task}" ] && {{ touch ~/held; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done; }}"#
    )
}

impl Team {
    fn is_held(&self) -> bool {
        self.sandbox.home.join("held").exists()
    }

    fn let_go(&self) {
        self.sandbox.write(self.sandbox.home.join("go"), "");
    }
}
