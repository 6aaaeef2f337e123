//! A Paperclip on loopback that has the real one's traps. Its OpenCode is the team's script.

use std::collections::HashMap;
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use super::*;
use crate::mock::{HttpRequest, whole};

pub const KEY: &str = "pcp_board_5f1d2c3b4a5968778695a4b3";
pub const AGENT_KEY: &str = "pcp_agent";

#[derive(Default)]
pub struct State {
    pub is_authenticated: bool,
    pub is_down: bool,
    /// The answer to the next creation of a task is lost on its way.
    pub loses_an_answer: bool,
    /// Every company, agent, issue, run, comment, question and cost, in order, by its kind.
    records: HashMap<&'static str, Vec<Value>>,
    /// The runs that are yet to be started.
    wakings: Vec<String>,
}

pub struct Fake {
    pub board: Board,
    state: Arc<Mutex<State>>,
}

impl Fake {
    pub fn start(team: &Team) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let board = Board {
            url: format!("http://{}", listener.local_addr().unwrap()),
            key: KEY.to_owned(),
        };
        let state = Arc::new(Mutex::new(State { is_authenticated: true, ..State::default() }));
        let (shared, home) = (Arc::downgrade(&state), team.sandbox.home.clone());
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let Some(shared) = shared.upgrade() else { return };
                let Ok(request) = HttpRequest::read(&socket) else { continue };
                let mut state = shared.lock().unwrap();
                if state.is_down {
                    continue;
                }
                let (status, body) = state.serve(&request).map_or_else(
                    |status| (status, json!({"error": "Refused"})),
                    |body| (200, body),
                );
                let is_new_task = request.method == "POST" && request.body["parentId"].is_string();
                if !(is_new_task && std::mem::take(&mut state.loses_an_answer)) {
                    let _ = whole(&mut socket, status, "", &body);
                }
                for run in state.wakings.drain(..) {
                    let (shared, home) = (shared.clone(), home.clone());
                    thread::spawn(move || wake(&shared, &run, &home));
                }
            }
        });
        Self { board, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    pub fn all(&mut self, kind: &'static str) -> &mut Vec<Value> {
        self.records.entry(kind).or_default()
    }

    fn one(&mut self, kind: &'static str, wanted: &str) -> Result<&mut Value, u16> {
        self.all(kind).iter_mut().find(|one| one["id"] == wanted).ok_or(404)
    }

    fn add(&mut self, kind: &'static str, mut record: Value, more: Value) -> Value {
        record["id"] = format!("{:012x}", fastrand::u64(..1 << 48)).into();
        merge(&mut record, &more);
        self.all(kind).push(record.clone());
        record
    }

    fn of_issue(&mut self, kind: &'static str, issue: &str) -> Vec<Value> {
        self.all(kind).iter().filter(|one| one["issueId"] == issue).cloned().collect()
    }

    /// Ends the runs under way, as a restart does.
    pub fn lose_runs(&mut self) {
        for run in self.all("runs").iter_mut().filter(|run| run["status"] == "running") {
            merge(run, &json!({"status": "failed", "error": "Signalled"}));
        }
    }

    fn start_run(&mut self, issue: &Value) {
        let Ok(agent) = self.one("agents", text(&issue["assigneeAgentId"])).cloned() else {
            return;
        };
        let mut config = agent["adapterConfig"].clone();
        merge(&mut config, &issue["assigneeAdapterOverrides"]["adapterConfig"]);
        if agent["status"] == "idle" && agent["runtimeConfig"]["heartbeat"]["wakeOnDemand"] != false
        {
            let run = json!({"issueId": issue["id"], "title": issue["title"], "status": "running", "config": config, "log": ""});
            let run = self.add("runs", run, json!({}));
            self.all("runs").last_mut().unwrap()["runId"] = run["id"].clone();
            self.wakings.push(id(&run).to_owned());
        }
    }

    fn serve(&mut self, request: &HttpRequest) -> Result<Value, u16> {
        let key =
            request.headers.get("authorization").map(|value| value.trim_start_matches("Bearer "));
        let (user, agent) = match key {
            Some(KEY) => (Some("person"), None),
            Some(AGENT_KEY) => (None, Some("agent")),
            None if !self.is_authenticated => (Some("local-board"), None),
            _ => return Err(401),
        };
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let asked = |name: &str| {
            query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        };
        let mut body = request.body.clone();
        for field in ["description", "body"] {
            if let Some(words) = body[field].as_str() {
                assert!(
                    words.split_whitespace().all(|word| word.len() < 4_000),
                    "the server would freeze"
                );
                body[field] = words.replace("\\n", "\n").into();
            }
        }
        Ok(match (request.method.as_str(), &path.split('/').skip(2).collect::<Vec<_>>()[..]) {
            ("GET", ["health"]) => {
                json!({"version": "fake", "deploymentMode": if self.is_authenticated { "authenticated" } else { "local_trusted" }})
            }
            ("GET", ["cli-auth", "me"]) => json!({"userId": user.ok_or(401u16)?}),
            ("GET", ["companies"]) => json!(self.all("companies")),
            ("POST", ["companies"]) => {
                self.add("companies", body, json!({"status": "active", "issuePrefix": "GAI"}))
            }
            ("GET", ["companies", _, "agents"]) => json!(self.all("agents")),
            ("POST", ["companies", _, "agents"]) => {
                self.add("agents", body, json!({"status": "idle"}))
            }
            ("POST", ["companies", _, "cost-events"]) => self.add("costs", body, json!({})),
            ("GET", ["companies", _, "issues"]) => {
                let mut issues = self.all("issues").clone();
                issues
                    .retain(|one| asked("parentId").is_none_or(|parent| one["parentId"] == parent));
                issues.retain(|one| {
                    asked("status").is_none_or(|wanted| wanted.contains(text(&one["status"])))
                });
                json!(issues)
            }
            ("POST", ["companies", company, "issues"]) => {
                let is_same = |one: &&Value| {
                    one["idempotencyKey"] == body["idempotencyKey"]
                        || (body["allowDuplicate"] != true && one["title"] == body["title"])
                };
                if let Some(known) = self.all("issues").iter().find(is_same) {
                    return Ok(known.clone());
                }
                let number = self.all("issues").len() + 1;
                let issue = self.add("issues", body, json!({"companyId": company, "issueNumber": number, "identifier": format!("GAI-{number}")}));
                self.start_run(&issue);
                issue
            }
            ("GET", ["agents", one]) => self.one("agents", one)?.clone(),
            ("PATCH", ["agents", one]) => merge(self.one("agents", one)?, &body),
            ("GET", ["issues", one]) => self.one("issues", one)?.clone(),
            ("PATCH", ["issues", one]) => {
                let runs = self.all("runs").iter_mut();
                for run in runs.filter(|run| {
                    run["issueId"] == *one
                        && run["status"] == "running"
                        && body["status"] == "cancelled"
                }) {
                    run["status"] = "cancelled".into();
                }
                merge(self.one("issues", one)?, &body)
            }
            ("GET", ["issues", one, "runs"]) => {
                self.of_issue("runs", one).into_iter().rev().collect()
            }
            ("GET", ["issues", one, "comments"]) => self.of_issue("comments", one).into(),
            ("POST", ["issues", one, "comments"]) => {
                // A person's comment reopens an agent's issue, and expires a question.
                let issue = self.one("issues", one)?.clone();
                self.start_run(&issue);
                for question in self
                    .all("interactions")
                    .iter_mut()
                    .filter(|one| one["payload"]["supersedeOnUserComment"] != false)
                {
                    question["status"] = "expired".into();
                }
                self.add("comments", body, json!({"issueId": one}))
            }
            ("GET", ["issues", one, "cost-summary"]) => {
                json!({"inputTokens": self.of_issue("costs", one).len()})
            }
            ("GET", ["issues", one, "interactions"]) => self.of_issue("interactions", one).into(),
            ("POST", ["issues", one, "interactions"]) => self.add(
                "interactions",
                body,
                json!({"issueId": one, "status": "pending", "createdByAgentId": agent}),
            ),
            ("POST", ["issues", _, "interactions", one, action]) => {
                let question = Some(self.one("interactions", one)?)
                    .filter(|one| one["status"] == "pending")
                    .ok_or(409u16)?;
                let status = if *action == "respond" { "answered" } else { "cancelled" };
                merge(
                    question,
                    &json!({"status": status, "result": body, "resolvedByUserId": user, "resolvedByAgentId": agent}),
                )
            }
            ("GET", ["heartbeat-runs", one]) => self.one("runs", one)?.clone(),
            ("GET", ["heartbeat-runs", one, "log"]) => {
                json!({"content": text(&self.one("runs", one)?["log"])[asked("offset").unwrap().parse().unwrap()..]})
            }
            ("POST", ["heartbeat-runs", one, "cancel"]) => {
                merge(self.one("runs", one)?, &json!({"status": "cancelled"}))
            }
            _ => return Err(404),
        })
    }
}

fn merge(record: &mut Value, fields: &Value) -> Value {
    fields.as_object().into_iter().flatten().for_each(|(name, value)| record[name] = value.clone());
    record.clone()
}

fn wake(shared: &Mutex<State>, run_id: &str, home: &std::path::Path) {
    let run = || shared.lock().unwrap().one("runs", run_id).unwrap().clone();
    let (config, mut reply) = (run()["config"].clone(), None);
    let has_succeeded = if let Some(url) = config["url"].as_str() {
        let proof = format!("Authorization: {}\r\n", text(&config["headers"]["Authorization"]));
        http("POST", url, &proof, &json!({"runId": run_id}))
            .is_some_and(|(status, ..)| status < 300)
    } else {
        let title = text(&run()["title"]).to_owned();
        let [task, story] = [0, 1].map(|place| title.split(' ').nth(place).unwrap());
        let output = tempfile::NamedTempFile::new().unwrap();
        let mut child = Command::new("sh")
            .arg(home.join("worker.sh"))
            .env_clear()
            .env("HOME", home)
            .envs([
                ("PATH", "/usr/bin:/bin"),
                ("GAIA_PARTY_TASK", task),
                ("GAIA_PARTY_STORY", story),
            ])
            .env("GAIA_PARTY_STORY_FILE", format!("{STORIES}/{story}.md"))
            // OpenCode goes by PWD, and not by `cwd`.
            .current_dir(config["env"]["PWD"].as_str().map_or(home, std::path::Path::new))
            .stdin(
                fs::File::open(text(&config["instructionsFilePath"]))
                    .map_or(Stdio::null(), Stdio::from),
            )
            .stdout(output.reopen().unwrap())
            .spawn()
            .unwrap();
        while child.try_wait().unwrap().is_none() && run()["status"] == "running" {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        let _ = child.kill();
        reply = fs::read_to_string(output.path()).ok();
        child.wait().unwrap().success()
    };
    let mut state = shared.lock().unwrap();
    let run = state.one("runs", run_id).unwrap();
    if run["status"] != "running" {
        return;
    }
    run["status"] = if has_succeeded { "succeeded" } else { "failed" }.into();
    let issue = run["issueId"].clone();
    if let Some(reply) = reply.filter(|_| has_succeeded) {
        let events = [
            json!({"type": "step_start", "part": {}}),
            // The log has holes where anything looked like a key.
            json!({"type": "text", "part": {"text": reply.replace("token=badge", "***REDACTED***")}}),
            json!({"type": "step_finish", "part": {"reason": "stop", "tokens": {"input": 100, "output": 10}}}),
        ];
        run["log"] = events
            .map(|event| {
                format!("{}\n", json!({"stream": "stdout", "chunk": format!("{event}\n")}))
            })
            .concat()
            .into();
        state.add("comments", json!({"issueId": issue, "body": format!("I will look first.\n\n{reply}"), "createdByRunId": run_id}), json!({}));
    }
    // An issue that is left open is run again, unless it has a monitor. So is a failed run.
    let issue = state.one("issues", text(&issue)).unwrap().clone();
    if !has_succeeded {
        let retry = state.add(
            "runs",
            json!({"issueId": issue["id"], "status": "scheduled_retry"}),
            json!({}),
        );
        state.all("runs").last_mut().unwrap()["runId"] = retry["id"].clone();
    } else if issue["executionPolicy"]["monitor"].is_null() {
        state.start_run(&issue);
    }
}
