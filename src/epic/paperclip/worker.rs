//! The worker that gives each task to an agent on Paperclip, as an issue of its own.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::company::Member;
use super::issues::{AgentRun, Issue, as_text};
use super::outage::{Outages, Pace};
use super::scratch::{Branch, OrderId, ScratchRemote};
use super::{RunIssue, Server, opencode};
use crate::backend::delegated::Log;
use crate::backend::{PROGRAM, Progress};
use crate::call::{Capabilities, Failure, FailureKind, Reply};
use crate::config::Workspace;
use crate::epic::git::Git;
use crate::epic::supervisor::Role;
use crate::epic::worker::{WorkOrder, Worker};
use crate::error::{Context, Result};
use crate::store::{Project, files};
use crate::text;

/// All that Paperclip says of a run whose process was ended by a signal.
const KILLED: &str = "Adapter failed";
/// How long a server may go on answering once it has begun to shut down.
const SHUTDOWN_SECONDS: u32 = 20;

pub struct PaperclipWorker {
    run: Rc<RunIssue>,
    project: Project,
    /// A description would not do for a prompt, since Paperclip changes the backslashes in it.
    prompts: PathBuf,
    scratch: Option<ScratchRemote>,
}

/// How an agent's run has ended.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RunEnding {
    error: Option<String>,
    error_code: Option<String>,
}

impl PaperclipWorker {
    pub fn new(run: Rc<RunIssue>, workspace: &Workspace, git: &Git) -> Result<Self> {
        let project = workspace.project.clone();
        let has_remote =
            [&run.company.dev, &run.company.qa].iter().any(|one| one.backend.worker().is_some());
        let remote = workspace.settings.epic.scratch_remote.as_ref().filter(|_| has_remote);
        Ok(Self {
            scratch: remote.map(|name| ScratchRemote::new(git.clone(), name, project.secrets())),
            prompts: git.own_file("gaia-party-prompts")?,
            project,
            run,
        })
    }

    fn server(&self) -> &Server {
        &self.run.company.server
    }

    fn scratch(&self) -> Result<&ScratchRemote, Failure> {
        self.scratch
            .as_ref()
            .ok_or_else(|| Failure::new(FailureKind::Setup, "No scratch remote is named."))
    }

    /// What starts the id of each of this run's orders.
    fn order_prefix(&self) -> String {
        self.run.id().chars().filter(char::is_ascii_hexdigit).take(12).collect()
    }

    /// The task's issue: the one that an earlier process has left open, or a new one.
    async fn assign(
        &self,
        order: &WorkOrder,
        member: &Member,
        outages: &Outages<'_>,
    ) -> Result<Issue, Failure> {
        let title = Issue::title_of(order);
        let mut open = outages.outlast(async || self.run.open_tasks().await).await?;
        let is_its_own = |issue: &Issue| {
            issue.title == title && issue.assignee_agent_id.as_ref() == Some(&member.agent)
        };
        if let Some(left) = open.iter().find(|issue| is_its_own(issue)) {
            return outages.outlast(async || self.server().issue(&left.id).await).await;
        }
        open.retain(|issue| issue.task() != Some(order.task) || issue.title == title);
        outages.outlast(async || self.server().close_tasks(&open).await).await?;
        outages.outlast(async || self.run.company.require_ready(&member.agent).await).await?;

        let secrets = self.project.secrets();
        let commands = order.commands.iter().map(|command| secrets.mask(command)).collect();
        let order = WorkOrder { prompt: secrets.mask(&order.prompt), commands, ..order.clone() };
        let lent = match member.backend.worker() {
            Some(url) => json!({"url": format!("{url}/{}", self.send(&order, outages).await?)}),
            None => {
                let file = self.prompts.join(format!("{}-{}.md", order.task, order.part));
                files::replace(&file, order.prompt.as_bytes())?;
                let model = member.backend.opencode_model().unwrap_or_default();
                opencode::for_task(model, &self.project.root, &file, &order.access())
            }
        };
        let new = json!({
            "title": title, "description": as_text(&format!("The file is {}.", order.story.file)),
            "assigneeAgentId": member.agent, "assigneeAdapterOverrides": {"adapterConfig": lent},
            // Without these two, Paperclip wakes the agent again when it leaves the issue open.
            "status": "in_progress",
            "executionPolicy": {"monitor": {"nextCheckAt": chrono::Utc::now() + chrono::Days::new(365)}},
        });
        let key = fastrand::u64(..).to_string();
        outages.outlast(async || self.run.add_child(&key, new.clone()).await).await
    }

    /// Pushes the project's files, with no history, and the task as their commit's message.
    async fn send(&self, order: &WorkOrder, outages: &Outages<'_>) -> Result<OrderId, Failure> {
        let scratch = self.scratch()?;
        // Two tries at one task are two orders.
        let message = json!({"order": order, "try": fastrand::u64(..)}).to_string();
        let commit = scratch.git.loose_commit(
            &scratch.git.snapshot_without(&order.bystanders)?,
            None,
            &message,
        )?;
        let id = OrderId { run: self.order_prefix(), commit };
        outages.outlast(async || scratch.push(&id.commit, &id, Branch::Order).await).await?;
        Ok(id)
    }

    /// Waits for the agent's run to succeed, and passes on its log.
    async fn follow(
        &self,
        issue: &Issue,
        member: &Member,
        log: &mut Log<'_>,
        outages: &Outages<'_>,
    ) -> Result<AgentRun, Failure> {
        let (mut pace, mut offset) = (Pace::default(), 0);
        loop {
            let look = async || {
                let run = self.server().runs(&issue.id).await?.into_iter().next();
                match &run {
                    Some(run) if run.status != "queued" => {
                        self.server().read_log(&run.run_id, &mut offset, log).await?
                    }
                    _ => self.require_wanted(issue, member).await?,
                }
                Ok(run)
            };
            let run = outages.outlast(look).await?;
            match (run, log.failure()) {
                (Some(run), None) if run.has_succeeded() => return Ok(run),
                (Some(run), failure) if !run.is_live() || log.is_hopeless => {
                    let explain =
                        async || self.explain(issue, member, &run, failure.clone(), outages).await;
                    return Err(outages.outlast(explain).await?);
                }
                _ => pace.wait().await,
            }
        }
    }

    /// Fails if someone has paused the agent or cancelled the issue.
    async fn require_wanted(&self, issue: &Issue, member: &Member) -> Result<(), Failure> {
        self.run.company.require_ready(&member.agent).await?;
        if self.server().issue(&issue.id).await?.status == "cancelled" {
            return Err(cancelled(issue));
        }
        Ok(())
    }

    /// Why a run gave no reply. `told` is what OpenCode itself has said of that.
    async fn explain(
        &self,
        issue: &Issue,
        member: &Member,
        run: &AgentRun,
        told: Option<Failure>,
        outages: &Outages<'_>,
    ) -> Result<Failure, Failure> {
        self.require_wanted(issue, member).await?;
        let ending: RunEnding =
            self.server().get(&format!("/heartbeat-runs/{}", run.run_id)).await?;
        let error = text::shorten(
            &text::one_line(&ending.error.unwrap_or_else(|| run.status.clone())),
            600,
        );
        let was_restarted = outages.have_happened()
            || run.status == "interrupted"
            || ending.error_code.is_some_and(|code| code == "process_lost");
        // A server that is shutting down ends its runs first, and must not be given the next try.
        if told.is_none() && !was_restarted && error == KILLED {
            for _ in 0..SHUTDOWN_SECONDS {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
                self.require_wanted(issue, member).await?;
            }
        }
        let failed = |kind: FailureKind| {
            Failure::new(kind, format!("Paperclip's run of {} failed: {error}", issue.identifier))
        };
        Ok(match told {
            Some(told) => told,
            None if was_restarted => Failure::new(FailureKind::Outage, format!("Paperclip was restarted during {}.", issue.identifier)),
            None if run.status == "cancelled" => cancelled(issue),
            None if member.backend.worker().is_some() => failed(FailureKind::Setup).remedy(
                "Check that `gaia-party epic worker` runs there with the same token, and that the server's PAPERCLIP_HTTP_ADAPTER_PRIVATE_ENDPOINT_ALLOWLIST has its address.",
            ),
            None if error.contains("not found") => failed(FailureKind::Setup).remedy("Install OpenCode 1 where Paperclip's server finds it."),
            None => failed(FailureKind::Crashed),
        })
    }

    /// Waits for a worker on another machine, and makes its changes here.
    async fn receive(
        &self,
        issue: &Issue,
        order: &WorkOrder,
        member: &Member,
        outages: &Outages<'_>,
    ) -> Result<Reply, Failure> {
        let (scratch, mut pace) = (self.scratch()?, Pace::default());
        let id = issue.order().ok_or_else(|| {
            Failure::new(FailureKind::Outage, format!("{} has lost its order.", issue.identifier))
        })?;
        let result = loop {
            if let Some(commit) =
                outages.outlast(async || scratch.find(&id, Branch::Result).await).await?
            {
                break commit;
            }
            outages.outlast(async || self.require_wanted(issue, member).await).await?;
            pace.wait().await;
        };
        outages.outlast(async || scratch.fetch(&id, Branch::Result).await).await?;
        let message = scratch.git.loose_message(&result).unwrap_or_default();
        let outcome: Result<Reply, Failure> =
            serde_json::from_str(&message).context("The worker's result cannot be read")?;
        let (usage, backend) = match &outcome {
            Ok(reply) => (reply.usage, reply.backend.as_str()),
            Err(failure) => (failure.usage, "worker"),
        };
        outages
            .outlast(async || self.run.company.book(&issue.id, &member.agent, backend, usage).await)
            .await?;
        let reply = outcome?;
        if order.is_for_dev() {
            let made = scratch.git.make_changes(&id.commit, &result);
            made.map_err(|error| Failure {
                usage,
                ..error.prefixed("The worker's changes cannot be made here: ").into()
            })?;
        }
        Ok(reply)
    }

    async fn reply(
        &self,
        issue: &Issue,
        order: &WorkOrder,
        member: &Member,
        log: &mut Log<'_>,
        outages: &Outages<'_>,
    ) -> Result<Reply, Failure> {
        let run = self.follow(issue, member, log, outages).await?;
        if member.backend.worker().is_some() {
            let reply = self.receive(issue, order, member, outages).await?;
            log.report(Progress::Text(reply.text.clone()));
            self.run
                .answered
                .borrow_mut()
                .push((issue.id.clone(), self.project.secrets().mask(&reply.text)));
            return Ok(reply);
        }
        // If Paperclip wakes the agent once more, that run has no rights.
        let disarm = async || {
            self.server()
                .change(&issue.id, json!({"assigneeAdapterOverrides": Value::Null}))
                .await?;
            self.server().stop_runs(&issue.id).await?;
            self.server().reply(&issue.id, &run.run_id, log.text()).await
        };
        Ok(Reply {
            text: outages.outlast(disarm).await?,
            usage: log.usage(),
            backend: member.backend.name(),
            ..Reply::default()
        })
    }
}

fn cancelled(issue: &Issue) -> Failure {
    Failure::new(
        FailureKind::Setup,
        format!("Someone has cancelled {} on Paperclip.", issue.identifier),
    )
}

#[async_trait(?Send)]
impl Worker for PaperclipWorker {
    async fn prepare(
        &mut self,
        _role: Role,
        _report: &mut dyn FnMut(Progress),
    ) -> Result<Capabilities, Failure> {
        Ok(PROGRAM)
    }

    async fn work(
        &mut self,
        order: &WorkOrder,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Failure> {
        let company = &self.run.company;
        let member = if order.is_for_dev() { &company.dev } else { &company.qa };
        let report = RefCell::new(report);
        let mut pass_on = |progress: Progress| report.borrow_mut()(progress);
        let tell = |words: String| report.borrow_mut()(Progress::Notice(words));
        let outages = Outages::new(&tell);
        let issue = self.assign(order, member, &outages).await?;
        pass_on(Progress::Status(format!("On Paperclip this is {}.", issue.identifier)));
        let mut log = Log::new(&mut pass_on, self.project.secrets());
        match self.reply(&issue, order, member, &mut log, &outages).await {
            Ok(reply) => Ok(Reply { text: text::clean(&reply.text), ..reply }),
            Err(mut failure) => {
                failure.usage += log.usage();
                failure.cause = self.project.secrets().mask(&text::clean(&failure.cause));
                Err(failure)
            }
        }
    }

    async fn catch_up(&mut self, report: &mut dyn FnMut(Progress)) {
        for issue in self.run.open_tasks().await.unwrap_or_default() {
            let (mut pace, mut is_told) = (Pace::default(), false);
            while self
                .server()
                .runs(&issue.id)
                .await
                .is_ok_and(|runs| runs.first().is_some_and(AgentRun::is_live))
            {
                if !std::mem::replace(&mut is_told, true) {
                    report(Progress::Notice(format!(
                        "Paperclip is still at work on {}.",
                        issue.identifier
                    )));
                }
                pace.wait().await;
            }
        }
    }

    async fn release(&mut self) -> Result<(), Failure> {
        let closed = self.run.close_tasks().await;
        let _ = std::fs::remove_dir_all(&self.prompts);
        if let Some(scratch) = self.scratch.as_ref().filter(|_| !self.order_prefix().is_empty()) {
            scratch.delete(&format!("{}-", self.order_prefix())).await?;
        }
        closed
    }
}
