//! Paperclip's issues and their runs, as far as we read them, and text that is safe in one.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::scratch::OrderId;
use crate::call::Failure;
use crate::epic::supervisor::inert;
use crate::epic::worker::WorkOrder;
use crate::text;

const OPEN: &str = "backlog,todo,in_progress,in_review,blocked";
const TEXT_CHARS: usize = 20_000;
/// Paperclip stalls on a word of some thousand characters.
const WORD_CHARS: usize = 300;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub id: String,
    /// What people call it: `GAI-7`.
    pub identifier: String,
    pub title: String,
    pub status: String,
    pub company_id: String,
    pub assignee_agent_id: Option<String>,
    pub created_by_agent_id: Option<String>,
    #[serde(default)]
    pub assignee_adapter_overrides: Value,
}

impl Issue {
    /// The title of a task's issue, by which a later process finds it again.
    pub fn title_of(order: &WorkOrder) -> String {
        let part = if order.part > 1 { format!(", part {}", order.part) } else { String::new() };
        format!(
            "{} {} (task {}{part})",
            order.kind.name(),
            text::shorten(&order.story.key, 150),
            order.task
        )
    }

    /// The number of the task in its title.
    pub fn task(&self) -> Option<u32> {
        self.title.rsplit_once(" (task ")?.1.split([',', ')']).next()?.parse().ok()
    }

    /// The order that it has sent to a worker on another machine, until that has answered.
    pub fn order(&self) -> Option<OrderId> {
        self.assignee_adapter_overrides["adapterConfig"]["url"]
            .as_str()?
            .rsplit('/')
            .next()?
            .parse()
            .ok()
    }
}

/// One waking of an issue's agent.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentRun {
    pub run_id: String,
    pub status: String,
}

impl AgentRun {
    pub fn is_live(&self) -> bool {
        ["queued", "running"].contains(&self.status.as_str())
    }

    pub fn has_succeeded(&self) -> bool {
        self.status == "succeeded"
    }
}

impl Server {
    pub(super) async fn issue(&self, id: &str) -> Result<Issue, Failure> {
        self.get(&format!("/issues/{id}")).await
    }

    pub(super) async fn change(&self, issue: &str, fields: Value) -> Result<(), Failure> {
        self.patch(&format!("/issues/{issue}"), fields).await
    }

    /// The sub-issues of a run that we gave to an agent, and have not closed.
    pub(super) async fn open_children(&self, parent: &str) -> Result<Vec<Issue>, Failure> {
        let company = self.issue(parent).await?.company_id;
        let mut children: Vec<Issue> = self
            .get(&format!("/companies/{company}/issues?parentId={parent}&status={OPEN}"))
            .await?;
        children.retain(|child| child.created_by_agent_id.is_none() && child.task().is_some());
        Ok(children)
    }

    /// Closing an issue ends its agent's process, and takes back the rights that it lent.
    pub(super) async fn close_tasks(&self, tasks: &[Issue]) -> Result<(), Failure> {
        for task in tasks {
            let has_succeeded =
                self.runs(&task.id).await?.first().is_some_and(AgentRun::has_succeeded);
            // A worker on another machine is only woken by its run.
            let is_remote = self.issue(&task.id).await?.order().is_some();
            let status = if has_succeeded && !is_remote { "done" } else { "cancelled" };
            self.change(&task.id, json!({"status": status, "assigneeAdapterOverrides": null}))
                .await?;
            self.stop_runs(&task.id).await?;
        }
        Ok(())
    }

    /// The oldest comes first. That is the one which our assignment started.
    pub(super) async fn runs(&self, issue: &str) -> Result<Vec<AgentRun>, Failure> {
        let newest_first: Vec<AgentRun> = self.get(&format!("/issues/{issue}/runs")).await?;
        Ok(newest_first.into_iter().rev().collect())
    }

    /// Cancels the runs of an issue that have not ended, or are yet to begin.
    pub(super) async fn stop_runs(&self, issue: &str) -> Result<(), Failure> {
        for run in self.runs(issue).await? {
            if run.is_live() || run.status == "scheduled_retry" {
                self.post(&format!("/heartbeat-runs/{}/cancel", run.run_id), json!({})).await?;
            }
        }
        Ok(())
    }
}

/// Words of ours or a model's, for a comment or a description. They link to nothing and wake nobody.
pub fn as_text(words: &str) -> String {
    let (mut broken, mut length) = (String::new(), 0);
    for c in text::shorten(words, TEXT_CHARS).chars() {
        length = if c.is_whitespace() { 0 } else { length + 1 };
        broken.extend((length > 0 && length % WORD_CHARS == 0).then_some(' '));
        broken.push(c);
    }
    inert::as_markdown(&broken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_stays_text_on_the_board() {
        assert_eq!(
            as_text("1-1 needs rework.\n  - [@Dev](agent://1) <b> in C:\\new\n  - 2. # ![x](y)"),
            "1-1 needs rework.\n- \\[@Dev\\](agent://1) \\<b\\> in C:&#92;new\n- 2\\. \\# !\\[x\\](y)"
        );
        let long = as_text(&"x".repeat(300_000));
        assert!(
            long.len() < 21_000 && long.split(' ').all(|word| word.chars().count() <= WORD_CHARS)
        );
    }
}
