//! Posts each report as JSON, in order and beside the run, which never waits for it.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::RunUpdate;
use super::run::Updates;
use crate::backend::Progress;
use crate::epic::supervisor::{Millis, Report, inert};

/// For one post, and for those still unsent when the run ends.
const PATIENCE: Duration = Duration::from_secs(10);
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Post {
    version: u32,
    project: String,
    at: Option<chrono::DateTime<chrono::Utc>>,
    /// Chat services show this field as it is.
    text: String,
    #[serde(flatten)]
    report: Report,
}

pub struct Webhook {
    project: String,
    queue: UnboundedSender<Post>,
    poster: JoinHandle<()>,
}

impl Webhook {
    pub fn start(url: String, project: String, updates: Updates) -> Self {
        let (queue, posts) = unbounded_channel();
        Self { project, queue, poster: tokio::spawn(post_all(url, posts, updates)) }
    }

    pub fn send(&self, at: Millis, report: &Report) {
        // The poster outlives the queue.
        let _ = self.queue.send(Post {
            version: VERSION,
            project: self.project.clone(),
            at: chrono::DateTime::from_timestamp_millis(at.cast_signed()),
            text: report.to_string(),
            report: report.clone(),
        });
    }

    pub async fn close(self) {
        drop(self.queue);
        let _ = tokio::time::timeout(PATIENCE, self.poster).await;
    }
}

/// A chat service may put any field into a message.
fn inert(value: Value) -> Value {
    match value {
        Value::String(words) => inert::for_a_chat(&words).into(),
        Value::Array(items) => items.into_iter().map(inert).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, inert(value))).collect()
        }
        other => other,
    }
}

async fn post_all(url: String, mut posts: UnboundedReceiver<Post>, updates: Updates) {
    // Reports go to the address that the user agreed to, and no further.
    let client = reqwest::Client::builder()
        .timeout(PATIENCE)
        .redirect(reqwest::redirect::Policy::none())
        .build();
    let mut was_up = true;
    while let Some(post) = posts.recv().await {
        // The address stays out of every message: it is often a secret.
        let fault = match &client {
            Ok(client) => match client
                .post(&url)
                .json(&inert(serde_json::to_value(&post).unwrap_or_default()))
                .send()
                .await
            {
                Ok(response) if response.status().is_success() => None,
                Ok(response) => Some(format!("it answered {}", response.status())),
                Err(cause) if cause.is_timeout() => Some("it did not answer".to_owned()),
                Err(_) => Some("it cannot be reached".to_owned()),
            },
            Err(cause) => Some(cause.to_string()),
        };
        if let Some(fault) = &fault
            && was_up
        {
            updates.send(RunUpdate::Progress(Progress::Notice(format!(
                "The webhook missed a report: {fault}. The run goes on."
            ))));
        }
        was_up = fault.is_none();
    }
}
