//! A project's company on Paperclip, and its three agents.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, opencode, worker_token};
use crate::backend::Spec;
use crate::call::{Failure, FailureKind, Usage};
use crate::error::{Error, Result};

/// The name, Paperclip's role and the title of each agent.
const SUPERVISOR: [&str; 3] = ["Supervisor", "pm", "Runs the epics, and holds the story parties"];
const DEV: [&str; 3] = ["Dev", "engineer", "Writes each story and its code"];
const QA: [&str; 3] = ["QA", "qa", "Reviews each story, and cannot write"];

pub struct Company {
    pub(super) server: Server,
    pub(super) id: String,
    /// What starts the name of each of its issues: `GAI`.
    pub(super) prefix: String,
    pub(super) supervisor: String,
    pub(super) dev: Member,
    pub(super) qa: Member,
}

pub(super) struct Member {
    pub agent: String,
    pub backend: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    id: String,
    name: String,
    status: String,
    issue_prefix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Agent {
    id: String,
    name: String,
    status: String,
    pause_reason: Option<String>,
}

impl Agent {
    fn readiness(&self) -> Result<(), Failure> {
        let (state, remedy) = match (self.status.as_str(), self.pause_reason.as_deref()) {
            ("paused", Some("budget")) => ("has used up its budget", "Raise the budget"),
            ("paused", _) => ("is paused", "Resume it"),
            ("pending_approval", _) => ("waits for approval", "Approve it"),
            ("terminated", _) => {
                ("was terminated", "Start the run again to replace it, or hire another")
            }
            _ => return Ok(()),
        };
        Err(Failure::new(FailureKind::Setup, format!("Paperclip's agent {} {state}.", self.name))
            .remedy(format!("{remedy} on Paperclip's board.")))
    }
}

fn company_name(project: &str) -> String {
    format!("gaia-party: {project}")
}

async fn find(server: &Server, project: &str) -> Result<Option<Listed>, Failure> {
    let companies: Vec<Listed> = server.get("/companies").await?;
    Ok(companies
        .into_iter()
        .find(|one| one.name == company_name(project) && one.status != "archived"))
}

async fn agents(server: &Server, company: &str) -> Result<Vec<Agent>, Failure> {
    let agents: Vec<Agent> = server.get(&format!("/companies/{company}/agents")).await?;
    Ok(agents.into_iter().filter(|agent| agent.status != "terminated").collect())
}

/// Each of our agents in words, or what keeps it from working. It changes nothing.
pub async fn agent_states(
    server: &Server,
    project: &str,
) -> Result<Vec<Result<String, Failure>>, Failure> {
    let Some(company) = find(server, project).await? else {
        let name = company_name(project);
        return Ok(vec![Ok(format!(
            "The first run will create the company \"{name}\" and its agents"
        ))]);
    };
    let agents = agents(server, &company.id).await?;
    let state = |[name, ..]: [&str; 3]| match agents.iter().find(|agent| agent.name == name) {
        Some(agent) => agent.readiness().map(|()| format!("The agent {name} is ready")),
        None => Ok(format!("The next run will create the agent {name}")),
    };
    Ok([SUPERVISOR, DEV, QA].map(state).into())
}

/// What keeps Paperclip from running these two back ends.
pub fn check_roles(dev: &Spec, qa: &Spec, scratch_remote: Option<&str>) -> Vec<Error> {
    let mut lacks = Vec::new();
    for (role, spec) in [("dev", dev), ("qa", qa)] {
        if spec.worker().is_none()
            && !spec.opencode_model().is_some_and(|model| model.contains('/'))
        {
            lacks.push(Error::new(format!("Paperclip cannot run the {role} back end {}", spec.name())).hint(format!(
                "Give --{role}-backend opencode:PROVIDER/MODEL. For any other back end, start `gaia-party epic worker` and give worker:URL."
            )));
        }
    }
    if dev.worker().or(qa.worker()).is_some() {
        lacks.extend(worker_token().err());
        lacks.extend(scratch_remote.is_none().then(|| {
            Error::new("A worker on another machine gets its tasks through a git remote, and none is named")
                .hint("Give --scratch-remote NAME. The run pushes only its scratch branches there.")
        }));
    }
    lacks
}

/// An agent's own settings let it touch nothing. Each of our issues lends it the rights of its task,
/// so an issue or a comment from anyone else cannot set it to work on the project.
fn adapter(backend: &Spec) -> Result<(&'static str, Value)> {
    Ok(match backend.worker() {
        Some(url) => (
            "http",
            json!({"url": url, "headers": {"Authorization": format!("Bearer {}", worker_token()?)}}),
        ),
        None => {
            ("opencode_local", opencode::at_rest(backend.opencode_model().unwrap_or("none/none")))
        }
    })
}

impl Company {
    /// Finds or creates the company and its agents, and puts each agent on its back end.
    pub async fn set_up(server: Server, project: &str, dev: &Spec, qa: &Spec) -> Result<Self> {
        let company = match find(&server, project).await? {
            Some(company) => company,
            None => server.create("/companies", json!({"name": company_name(project)})).await?,
        };
        let known = agents(&server, &company.id).await?;
        let hire = async |[name, role, title]: [&str; 3], backend: &Spec, boss: Option<&str>| {
            let (kind, config) = adapter(backend)?;
            let id = match known.iter().find(|agent| agent.name == name) {
                Some(agent) => agent.id.clone(),
                None => {
                    let agent = json!({
                        "name": name, "role": role, "title": title, "reportsTo": boss,
                        "adapterType": kind,
                        "adapterConfig": {"model": config["model"], "url": config["url"]},
                        "permissions": {"canCreateAgents": false, "canCreateSkills": false},
                    });
                    server
                        .create::<Agent>(&format!("/companies/{}/agents", company.id), agent)
                        .await?
                        .id
                }
            };
            // Only a change can drop the instructions that Paperclip gives to a new agent. The
            // supervisor is code, and is never woken.
            let heartbeat =
                json!({"enabled": false, "maxConcurrentRuns": 1, "wakeOnDemand": boss.is_some()});
            let settings = json!({
                "adapterType": kind, "adapterConfig": config, "replaceAdapterConfig": true,
                "runtimeConfig": {"heartbeat": heartbeat},
            });
            server.patch(&format!("/agents/{id}"), settings).await?;
            Ok::<_, Error>(id)
        };
        let on_opencode = [qa, dev].into_iter().find(|spec| spec.worker().is_none());
        let supervisor = hire(SUPERVISOR, on_opencode.unwrap_or(&Spec::default()), None).await?;
        let dev = Member { agent: hire(DEV, dev, Some(&supervisor)).await?, backend: dev.clone() };
        let qa = Member { agent: hire(QA, qa, Some(&supervisor)).await?, backend: qa.clone() };
        Ok(Self { id: company.id, prefix: company.issue_prefix, supervisor, dev, qa, server })
    }

    pub(super) async fn require_ready(&self, agent: &str) -> Result<(), Failure> {
        self.server.get::<Agent>(&format!("/agents/{agent}")).await?.readiness()
    }

    /// Books what was spent outside Paperclip's sight, unless the issue has its cost already.
    pub(super) async fn book(
        &self,
        issue: &str,
        agent: &str,
        backend: &str,
        usage: Usage,
    ) -> Result<(), Failure> {
        let booked: Value = self.server.get(&format!("/issues/{issue}/cost-summary")).await?;
        if usage.total() == 0 || booked["inputTokens"].as_u64().unwrap_or(0) > 0 {
            return Ok(());
        }
        let (provider, model) = backend.split_once(':').unwrap_or((backend, backend));
        let event = json!({
            "agentId": agent, "issueId": issue, "provider": provider, "model": model,
            "inputTokens": usage.input.saturating_sub(usage.cached),
            "cachedInputTokens": usage.cached, "outputTokens": usage.output,
            "costCents": (usage.cost.unwrap_or(0.0) * 100.0).round() as u64,
            "occurredAt": chrono::Utc::now(),
        });
        self.server.post(&format!("/companies/{}/cost-events", self.id), event).await
    }
}
