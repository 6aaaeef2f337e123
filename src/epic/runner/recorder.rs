//! Writing a run's events down, and then passing them on to the screen, the webhook and Paperclip.

use std::rc::Rc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::store;
use super::webhook::Webhook;
use crate::backend::Progress;
use crate::call::Failure;
use crate::clock;
use crate::config::Workspace;
use crate::epic::Board;
use crate::epic::paperclip::{Company, RunIssue};
use crate::epic::supervisor::{Input, Millis, Remark, Supervisor};
use crate::error::Result;
use crate::store::durable::Durable;

/// What the dashboard and the plain lines are made from.
#[derive(Debug)]
pub enum RunUpdate {
    State(Box<Supervisor>),
    Board(Board),
    Remark(Remark),
    /// The words that follow are another reply, and this guest's.
    Speaker(String),
    /// All of that reply so far, in place of what was shown of it.
    Words(String),
    Progress(Progress),
}

#[derive(Clone)]
pub struct Updates(UnboundedSender<RunUpdate>);

impl Updates {
    pub fn send(&self, update: RunUpdate) {
        // A run needs no audience.
        let _ = self.0.send(update);
    }

    pub fn progress(&self, progress: Progress) {
        self.send(RunUpdate::Progress(progress));
    }

    pub fn warn(&self, words: String) {
        self.send(RunUpdate::Remark(Remark::Warning(words)));
    }
}

/// The supervisor, and all who hear of its events.
pub struct Recorder {
    pub journal: Durable<Supervisor>,
    pub webhook: Option<Webhook>,
    pub paperclip: Option<Rc<RunIssue>>,
    /// Whether the last thing that Paperclip was to show did not reach it.
    is_board_behind: bool,
    pub updates: Updates,
}

pub fn now() -> Millis {
    clock::now().as_millis() as Millis
}

impl Recorder {
    pub fn new(
        workspace: &Workspace,
        company: Option<Company>,
    ) -> Result<(Self, UnboundedReceiver<RunUpdate>)> {
        let (sender, receiver) = unbounded_channel();
        let (updates, journal) = (Updates(sender), store::open(&workspace.project)?);
        let webhook = workspace
            .settings
            .epic
            .webhook
            .clone()
            .map(|url| Webhook::start(url, workspace.project.name(), updates.clone()));
        let paperclip = company.map(|company| Rc::new(RunIssue::new(company, journal.machine())));
        Ok((Self { journal, webhook, paperclip, is_board_behind: false, updates }, receiver))
    }

    pub fn tell(&mut self, input: Input) -> Result<()> {
        let events = self.journal.machine().decide(input, now());
        let mut remarks = Vec::new();
        for (event, place) in events.iter().zip(1..) {
            remarks.extend(self.journal.machine().remarks(event));
            if place == events.len() {
                self.journal.record(event)?
            } else {
                self.journal.note(event)?
            }
        }
        for remark in remarks {
            if let (Remark::Report(report), Some(webhook)) = (&remark, &self.webhook) {
                webhook.send(now(), report);
            }
            if let (Remark::Report(report), Some(issue)) = (&remark, &self.paperclip) {
                issue.report(report);
            }
            self.updates.send(RunUpdate::Remark(remark));
        }
        self.updates.send(RunUpdate::State(Box::new(self.journal.machine().clone())));
        Ok(())
    }

    /// The run goes on without its board, and tells of that once.
    pub fn warn_if_behind(&mut self, outcome: Result<(), Failure>) {
        let was_behind = std::mem::replace(&mut self.is_board_behind, outcome.is_err());
        if let (Err(failure), false) = (outcome, was_behind) {
            self.updates.warn(format!("Paperclip's board is not up to date. {}", failure.cause));
        }
    }

    pub async fn post_reports(&mut self) {
        if let Some(issue) = self.paperclip.clone() {
            self.warn_if_behind(issue.post_reports().await);
        }
    }

    pub async fn show_on_paperclip(&mut self) {
        if let Some(issue) = self.paperclip.clone() {
            let outcome = issue.show(self.journal.machine()).await;
            self.warn_if_behind(outcome);
        }
    }
}
