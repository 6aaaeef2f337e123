//! The parent issue of a run: its reports as comments, and its tasks as children.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use serde_json::{Value, json};

use super::issues::{Issue, as_text};
use super::{Company, Questions};
use crate::call::{Failure, FailureKind, Usage};
use crate::epic::supervisor::{Assignment, Listing, Report, Supervisor};

const NOTICE: &str = "\n\nAnswer in the project's folder with `gaia-party epic resolve CHOICE`. Nobody signs in to this Paperclip, so an answer here could be an agent's, and does not count.";

pub struct RunIssue {
    pub(super) company: Company,
    listing: OnceCell<Listing>,
    /// The comments that wait for the server, in order.
    unposted: RefCell<VecDeque<Value>>,
    /// The open issues that a worker on another machine has answered, each with the reply.
    pub(super) answered: RefCell<Vec<(String, String)>>,
}

impl RunIssue {
    /// It has the issue that the run's journal names, if that is this company's.
    pub fn new(company: Company, run: &Supervisor) -> Self {
        let listed = run.listing().filter(|listing| listing.company == company.id).cloned();
        let listing = listed.map(OnceCell::from).unwrap_or_default();
        Self { company, listing, unposted: RefCell::default(), answered: RefCell::default() }
    }

    /// Empty until the run has an issue.
    pub(super) fn id(&self) -> &str {
        self.listing.get().map_or("", |listing| &listing.issue)
    }

    /// Gives a run that has begun its issue. Returns what to journal, and the issue's page.
    pub async fn open(&self, run: &Supervisor) -> Result<(Listing, String), Failure> {
        let Company { server, id: company, prefix, .. } = &self.company;
        let issue: Issue = if self.listing.get().is_some() {
            server.issue(self.id()).await?
        } else {
            let epics: Vec<_> =
                run.start().plan.epics.iter().map(|epic| epic.id.as_str()).collect();
            let noun = if epics.len() == 1 { "epic" } else { "epics" };
            let new = json!({
                "title": crate::text::shorten(&format!("Run of {noun} {}", epics.join(", ")), 200),
                "description": "gaia-party supervises this run. Its reports and questions appear here, and each task of an agent's is a sub-issue.",
                // An issue of a person's wakes nobody.
                "assigneeUserId": server.user, "status": "in_progress",
                "idempotencyKey": format!("gaia-party:{}", run.begun().unwrap_or_default()),
                "allowDuplicate": true,
            });
            server.create(&format!("/companies/{company}/issues"), new).await?
        };
        let listing =
            Listing { server: server.url.clone(), company: company.clone(), issue: issue.id };
        self.listing.get_or_init(|| listing.clone());
        Ok((listing, format!("{}/{prefix}/issues/{}", server.url, issue.identifier)))
    }

    pub fn questions(&self) -> Questions {
        Questions::new(self.company.server.clone(), self.id())
    }

    /// Keeps a report for [`Self::post_reports`].
    pub fn report(&self, report: &Report) {
        let mut body = as_text(&report.to_string());
        if matches!(report, Report::Escalation(_)) && !self.company.server.is_authenticated {
            body += NOTICE;
        }
        // The id makes it safe to post again when an answer was lost.
        let id = uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid();
        self.unposted
            .borrow_mut()
            .push_back(json!({"body": body, "clientRequestId": id.to_string()}));
    }

    /// What an outage holds up is posted by a later call.
    pub async fn post_reports(&self) -> Result<(), Failure> {
        let next = || self.listing.get().and(self.unposted.borrow().front().cloned());
        while let Some(comment) = next() {
            let posted =
                self.company.server.post(&format!("/issues/{}/comments", self.id()), comment).await;
            if !posted.as_ref().is_err_and(|failure| failure.kind == FailureKind::Outage) {
                self.unposted.borrow_mut().pop_front();
            }
            posted?;
        }
        Ok(())
    }

    /// Shows whether the run works, asks or has ended.
    pub async fn show(&self, run: &Supervisor) -> Result<(), Failure> {
        if self.listing.get().is_none() {
            return Ok(());
        }
        self.post_reports().await?;
        self.questions().show(run).await
    }

    /// Records a story party, which was held on our own machine, with its cost.
    pub async fn record_party(
        &self,
        held: &Assignment,
        backend: &str,
        usage: Usage,
    ) -> Result<(), Failure> {
        let agent = &self.company.supervisor;
        let party = json!({
            "title": format!("{} party {} (task {})", held.key.kind.name(), held.key.subject(), held.task),
            "assigneeAgentId": agent, "status": "done",
        });
        let issue = self.add_child(&held.ticket.to_string(), party).await?;
        self.company.book(&issue.id, agent, backend, usage).await
    }

    /// A second call with the same `key` gives the first one's issue.
    pub(super) async fn add_child(&self, key: &str, mut issue: Value) -> Result<Issue, Failure> {
        issue["parentId"] = self.id().into();
        issue["idempotencyKey"] = format!("{}:{key}", self.id()).into();
        issue["allowDuplicate"] = true.into();
        self.company.server.create(&format!("/companies/{}/issues", self.company.id), issue).await
    }

    pub(super) async fn close_tasks(&self) -> Result<(), Failure> {
        let server = &self.company.server;
        for (issue, reply) in self.answered.take() {
            // A comment would wake the agent again.
            let done = json!({"status": "done", "description": as_text(&reply), "assigneeAdapterOverrides": null});
            server.change(&issue, done).await?;
        }
        server.close_tasks(&self.open_tasks().await?).await
    }

    /// The tasks that we gave to our agents, and have not closed.
    pub(super) async fn open_tasks(&self) -> Result<Vec<Issue>, Failure> {
        match self.listing.get() {
            Some(listing) => self.company.server.open_children(&listing.issue).await,
            None => Ok(Vec::new()),
        }
    }
}
