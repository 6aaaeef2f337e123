//! Posts each report as JSON, in order and beside the run, which never waits for it.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::recorder::Updates;
use crate::backend::Progress;
use crate::backend::retry_after;
use crate::epic::supervisor::{Millis, Report, inert};

/// For one post, and for those still unsent when the run ends.
const PATIENCE: Duration = Duration::from_secs(10);
const VERSION: u32 = 1;
/// Tries of a post that the service asks to have slowed down.
const ATTEMPTS: u32 = 3;
/// Discord takes 2,000 characters, and counts an emoji as two.
const DISCORD_CHARS: usize = 1_900;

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

/// The post with what its chat service needs. Each is known by its addresses' paths, which stay the
/// same across its hosts. The post's own fields remain, and the services pass over them.
fn for_the_service(url: &str, mut post: Value) -> Value {
    let path = reqwest::Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default();
    let text = post["text"].as_str().unwrap_or_default().to_owned();
    if path.starts_with("/api/") && path.contains("/webhooks/") && !path.ends_with("/slack") {
        post["content"] = crate::text::shorten(&text, DISCORD_CHARS).into();
        post["allowed_mentions"] = json!({"parse": []});
    } else if (path.contains("/workflows/") && path.ends_with("/invoke"))
        || path.starts_with("/webhookb2/")
    {
        // A run of text in a card is never read as Markdown.
        let line = |line: &str| json!({"type": "RichTextBlock", "spacing": "None", "inlines": [{"type": "TextRun", "text": line}]});
        let card = json!({"type": "AdaptiveCard", "version": "1.4", "body": text.lines().map(line).collect::<Vec<_>>()});
        post["type"] = "message".into();
        post["attachments"] =
            json!([{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}]);
    } else if path.starts_with("/services/") {
        post["text"] = html_escape::encode_text(&text).into();
    }
    post
}

async fn send(
    client: &reqwest::Client,
    url: &str,
    post: &Post,
) -> reqwest::Result<reqwest::Response> {
    let body = for_the_service(url, inert(serde_json::to_value(post).unwrap_or_default()));
    let mut attempt = 1;
    loop {
        let response = client.post(url).json(&body).send().await?;
        if response.status() != reqwest::StatusCode::TOO_MANY_REQUESTS || attempt == ATTEMPTS {
            return Ok(response);
        }
        let asked = retry_after(response.headers());
        tokio::time::sleep(asked.unwrap_or(Duration::from_secs(1)).min(PATIENCE)).await;
        attempt += 1;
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
            Ok(client) => match send(client, &url, &post).await {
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
            updates.progress(Progress::Notice(format!(
                "The webhook missed a report: {fault}. The run goes on."
            )));
        }
        was_up = fault.is_none();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chat_service_gets_the_body_that_it_shows() {
        let text = format!("a < b & c\n{}", "x".repeat(3_000));
        let body = |url: &str| for_the_service(url, json!({"text": text, "report": "end"}));
        assert_eq!(body("https://own.test/hook"), json!({"text": text, "report": "end"}));
        assert!(
            body("https://hooks.slack.com/services/T/B/x")["text"]
                .as_str()
                .unwrap()
                .starts_with("a &lt; b &amp; c\n")
        );
        let discord = body("https://discord.com/api/webhooks/1/x");
        let content = discord["content"].as_str().unwrap();
        assert!(content.starts_with("a < b") && content.chars().count() <= 2_000);
        assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
        for teams in [
            "https://prod-1.westeurope.logic.azure.com/workflows/1/triggers/manual/paths/invoke?sig=x",
            "https://a.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/1/triggers/manual/paths/invoke",
        ] {
            assert_eq!(
                body(teams)["attachments"][0]["content"]["body"][0]["inlines"][0]["text"],
                "a < b & c"
            );
        }
    }
}
