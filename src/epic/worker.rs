//! Whoever does one task of the dev worker's or of QA's, in a fresh context.

use async_trait::async_trait;

use super::supervisor::{Kind, Role};
use crate::backend::{Backends, Progress, Spec};
use crate::call::{Access, Call, Capabilities, Failure, Reply, Story};
use crate::config::Workspace;
use crate::error::Result;

pub struct WorkOrder {
    pub kind: Kind,
    pub story: Story,
    pub prompt: String,
    /// The commands that the dev worker may run while it builds a story.
    pub commands: Vec<String>,
    pub timeout_seconds: u64,
}

#[async_trait(?Send)]
pub trait Worker {
    /// Gets ready to work in this role, and spends nothing.
    async fn prepare(
        &mut self,
        role: Role,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Capabilities, Failure>;

    /// Dropping the future ends the task.
    async fn work(
        &mut self,
        order: &WorkOrder,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Failure>;

    async fn close(&mut self);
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
    pub fn speaker(&self) -> &'static str {
        if self.kind.edits_files() { "Dev" } else { "QA" }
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
        let (spec, access) = match order.kind {
            Kind::CreateStory => (&self.dev, Access::Coding { commands: Vec::new() }),
            Kind::DevStory => (&self.dev, Access::Coding { commands: order.commands.clone() }),
            _ => (&self.qa, Access::ReadOnly),
        };
        let call = Call {
            speaker: order.speaker().to_owned(),
            task: order.kind.name().to_owned(),
            prompt: order.prompt.clone(),
            precise: true,
            access,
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
