//! Whoever does one task of the dev worker's or of QA's, in a fresh context.

use std::path::PathBuf;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::supervisor::{Kind, Role};
use crate::backend::{Backends, Progress, Spec};
use crate::call::{Access, Call, Capabilities, Failure, Reply, Story};
use crate::config::Workspace;
use crate::error::Result;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkOrder {
    pub kind: Kind,
    /// The task's number in its run, which a new try at it keeps.
    pub task: u32,
    /// From 1. A long change is reviewed in several parts.
    pub part: u32,
    pub story: Story,
    pub prompt: String,
    /// The commands that the dev worker may run while it builds a story.
    pub commands: Vec<String>,
    pub timeout_seconds: u64,
    /// Other people's uncommitted files, which must not leave this machine.
    #[serde(skip)]
    pub bystanders: Vec<PathBuf>,
}

#[async_trait(?Send)]
pub trait Worker {
    /// Gets ready to work in this role, and spends nothing.
    async fn prepare(
        &mut self,
        role: Role,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Capabilities, Failure>;

    /// Dropping the future ends the task, or else [`Self::release`] does.
    async fn work(
        &mut self,
        order: &WorkOrder,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Failure>;

    /// Waits for a task that an earlier process left running.
    async fn catch_up(&mut self, _report: &mut dyn FnMut(Progress)) {}

    /// Ends what still runs, and lets go of the replies, which the journal now has.
    async fn release(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    async fn close(&mut self) {}
}

/// Does each task in a child process on this machine.
pub struct LocalWorker {
    backends: Backends,
    dev: Spec,
    qa: Spec,
}

impl LocalWorker {
    pub fn new(workspace: &Workspace, dev: Spec, qa: Spec) -> Result<Self> {
        Ok(Self { backends: workspace.backends()?, dev, qa })
    }
}

impl WorkOrder {
    pub fn is_for_dev(&self) -> bool {
        matches!(self.kind, Kind::CreateStory | Kind::DevStory)
    }

    pub fn speaker(&self) -> &'static str {
        if self.is_for_dev() { "Dev" } else { "QA" }
    }

    pub fn access(&self) -> Access {
        match self.kind {
            Kind::CreateStory => Access::Coding { commands: Vec::new() },
            Kind::DevStory => Access::Coding { commands: self.commands.clone() },
            _ => Access::ReadOnly,
        }
    }
}

#[async_trait(?Send)]
impl Worker for LocalWorker {
    async fn prepare(
        &mut self,
        role: Role,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Capabilities, Failure> {
        self.backends.prepare(if role == Role::Dev { &self.dev } else { &self.qa }, report).await
    }

    async fn work(
        &mut self,
        order: &WorkOrder,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Failure> {
        let spec = if order.is_for_dev() { &self.dev } else { &self.qa };
        let call = Call {
            speaker: order.speaker().to_owned(),
            task: order.kind.name().to_owned(),
            prompt: order.prompt.clone(),
            precise: true,
            access: order.access(),
            story: Some(order.story.clone()),
            timeout: Some(order.timeout_seconds),
            ..Call::default()
        };
        self.backends.call(spec, &call, report).await
    }

    async fn close(&mut self) {
        self.backends.close().await;
    }
}
