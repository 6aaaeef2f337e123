//! The process that makes one HTTP request: a [`HttpRequest`] on stdin, [`Frame`]s on stdout.

use std::io::{self, Write};
use std::net::IpAddr;
use std::time::Duration;

use futures_util::{FutureExt, Stream, StreamExt};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, Url};
use serde::{Deserialize, Serialize};

use super::bound::bounded;
use super::speech::Speech;
use super::{Provider, hosted, ollama};
use crate::backend::process::reaper;
use crate::backend::wire::{Frame, Progress};
use crate::backend::{fault, frames};
use crate::call::{Failure, FailureKind, Reply, Usage};
use crate::error::{Context, Exit, Result};
use crate::text;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Text is passed on at this size even while more is waiting.
const BATCH_BYTES: usize = 16 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct HttpRequest {
    /// The process that asks.
    pub parent: u32,
    pub provider: Provider,
    pub model: String,
    pub base: String,
    /// The child reads the key from its own environment.
    pub key_variable: Option<String>,
    pub login: String,
    pub system: String,
    pub history: Vec<Exchange>,
    pub prompt: String,
    pub window: usize,
    /// A limit of our own, at which a reply counts as whole.
    pub length: Option<u32>,
    pub temperature: Option<f64>,
    pub schema: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub prompt: String,
    pub reply: String,
}

/// What every API's stream comes down to.
pub(super) enum StreamEvent {
    Text(String),
    End(Stop, Usage),
    /// The stream ended with no reason given.
    Cut,
    Other,
}

pub(super) enum Stop {
    Finished,
    TokenLimit,
    /// A filter, a refusal or anything else, by the provider's name for it.
    Other(String),
}

pub(super) struct Refusal {
    pub failure: Failure,
    retry_after_seconds: Option<u64>,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { failure, retry_after_seconds: None }
    }
}

pub async fn serve() -> Result<Exit> {
    let line = io::read_to_string(io::stdin()).context("Cannot read the request")?;
    let request: HttpRequest = serde_json::from_str(&line).context("Cannot read the request")?;
    reaper::die_with(request.parent, libc::SIGTERM).context("Nobody waits for the reply")?;
    print(&match ask(&request, line.len()).await {
        Ok(reply) => Frame::Done(reply),
        Err(refusal) => Frame::Failed {
            failure: refusal.failure,
            retry_after_seconds: refusal.retry_after_seconds,
        },
    });
    Ok(Exit::Done)
}

/// `bytes` is the size of the request.
async fn ask(request: &HttpRequest, bytes: usize) -> Result<Reply, Refusal> {
    let client = request.client()?;
    match request.provider {
        Provider::Ollama => {
            let events = bounded(bytes, ollama::open(request, &client)).await??;
            collect(request, bytes, events).await
        }
        // genai sends the request only once its stream is read.
        _ => collect(request, bytes, hosted::open(request, client).await?).await,
    }
}

/// Passes text on as it comes. Deltas that arrive together go in one frame, with no waiting.
async fn collect(
    request: &HttpRequest,
    bytes: usize,
    events: impl Stream<Item = Result<StreamEvent, Refusal>>,
) -> Result<Reply, Refusal> {
    let mut events = std::pin::pin!(events);
    let mut speech = Speech::default();
    let mut printed = 0;
    let mut flush = |said: &str, at_least: usize| {
        if said.len() - printed >= at_least {
            print(&Frame::Progress(Progress::Text(said[printed..].to_owned())));
            printed = said.len();
        }
    };
    let (stop, usage) = loop {
        let mut ready = events.next().now_or_never();
        if ready.is_none() {
            // The connection's task hands over one chunk each time it runs.
            tokio::task::yield_now().await;
            ready = events.next().now_or_never();
        }
        flush(speech.said(), if ready.is_some() { BATCH_BYTES } else { 1 });
        let event = match ready {
            Some(event) => event,
            None => bounded(bytes, events.next()).await?,
        };
        match event.unwrap_or(Ok(StreamEvent::Cut))? {
            StreamEvent::Text(more) => speech.push(&more)?,
            StreamEvent::End(stop, usage) => break (stop, usage),
            // A web page, or a whole reply where a stream was asked for, looks like this too.
            StreamEvent::Cut if speech.said().is_empty() => {
                return Err(Failure::new(FailureKind::Outage, "The server's answer held no reply")
                    .remedy("If this keeps happening, check the address with `gaia-party doctor`.")
                    .into());
            }
            StreamEvent::Cut => return Err(fault::unfinished_stream().into()),
            StreamEvent::Other => {}
        }
    };
    let said = speech.said();
    let whole = match stop {
        Stop::Finished => Ok(said),
        Stop::TokenLimit => request
            .length
            .and_then(|_| {
                text::whole_sentences(&format!("{said} ")).map(|whole| &said[..whole.len()])
            })
            .ok_or_else(fault::token_limit),
        Stop::Other(reason) => Err(fault::stopped(&reason)),
    };
    flush(said, 1);
    Ok(Reply {
        text: whole.map_err(|failure| Failure { usage, ..failure })?.to_owned(),
        usage,
        ..Reply::default()
    })
}

fn print(frame: &Frame) {
    // With nobody reading, our parent is already ending us.
    if let Ok(line) = frames::line(frame) {
        let _ = io::stdout().write_all(&line);
    }
}

impl HttpRequest {
    pub fn key(&self) -> Option<String> {
        super::variable(self.key_variable.as_ref()?)
    }

    /// The address without its query, which may hold a secret.
    pub fn server(&self) -> &str {
        self.base.split('?').next().unwrap_or_default()
    }

    pub fn client(&self) -> Result<Client, Failure> {
        let setup = |cause: String| Failure::new(FailureKind::Setup, cause);
        if self.key().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(setup("The key holds a space or a character that no key has".to_owned())
                .remedy(&self.login));
        }
        let url = Url::parse(&self.base).map_err(|cause| setup(cause.to_string()))?;
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let this_machine = host == "localhost"
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
        // A redirect would carry the key to a host that the user never named.
        let mut builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if url.scheme() == "http" {
            // Loading the system's certificates would cost more than the rest of the turn.
            builder = builder.tls_certs_only([]);
        }
        if this_machine {
            builder = builder.no_proxy();
        }
        builder
            .build()
            .map_err(|cause| setup(format!("Cannot set up HTTPS: {}", root_cause(&cause))))
    }

    pub fn refused(&self, status: u16, headers: &HeaderMap, body: &str) -> Refusal {
        let mut failure = fault::judge(Some(status), body, &self.login);
        if self.provider == Provider::Ollama && status == 404 {
            failure = failure.remedy(format!("Run `ollama pull {}`.", self.model));
        }
        Refusal {
            failure,
            retry_after_seconds: headers
                .get(RETRY_AFTER)
                .and_then(|value| seconds_to_wait(value.to_str().ok()?.trim()))
                .or_else(|| retry_delay(body)),
        }
    }

    /// An error that came in a stream which had begun well.
    pub fn interrupted(&self, body: &str) -> Refusal {
        fault::judge(None, body, &self.login).into()
    }

    pub fn disconnected(&self, error: &(dyn std::error::Error + 'static)) -> Refusal {
        let cause = root_cause(error);
        if !error.downcast_ref().is_some_and(reqwest::Error::is_connect) {
            let cause = format!("The connection was lost: {cause}");
            return Failure::new(FailureKind::Outage, cause).into();
        }
        let server = self.server();
        Failure::new(FailureKind::Outage, format!("Cannot reach {server}: {cause}"))
            .remedy("Check that the server is running, and its address.")
            .into()
    }
}

/// The outer errors only repeat the URL.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// `Retry-After` is a number of seconds, or a date.
fn seconds_to_wait(value: &str) -> Option<u64> {
    let seconds = value.parse().ok().or_else(|| {
        let when = chrono::DateTime::parse_from_rfc2822(value).ok()?;
        Some((when.to_utc() - chrono::Utc::now()).as_seconds_f64())
    })?;
    Some(seconds.ceil() as u64)
}

/// Gemini puts the wait in the body: `"retryDelay": "37s"`.
fn retry_delay(body: &str) -> Option<u64> {
    let body: serde_json::Value = serde_json::from_str(body).ok()?;
    let mut details = body["error"]["details"].as_array()?.iter();
    details.find_map(|detail| seconds_to_wait(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(seconds_to_wait("1.2"), Some(2));
        assert_eq!(seconds_to_wait("Wed, 21 Oct 2015 07:28:00 GMT"), Some(0));
        assert!(seconds_to_wait("Fri, 01 Jan 2500 00:00:00 GMT") > Some(86_400));
        assert_eq!(seconds_to_wait("soon"), None);
        assert_eq!(retry_delay(r#"{"error":{"details":[{},{"retryDelay":"36.2s"}]}}"#), Some(37));
    }
}
