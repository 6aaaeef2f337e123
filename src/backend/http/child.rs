//! The process that makes one HTTP request, and prints [`Frame`]s.

use std::io::{self, Write};

use futures_util::{FutureExt, Stream, StreamExt};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde::{Deserialize, Serialize};

use super::bound::bounded;
use super::client::{http_client, retry_after, root_cause};
use super::provider::BEARER_TOKEN;
use super::speech::Speech;
use super::{Provider, hosted, ollama, window};

use crate::backend::wire::{Frame, Progress};
use crate::backend::{fault, frames};
use crate::call::{Capabilities, Failure, FailureKind, Reply, Usage};
use crate::error::{Context, Result};
use crate::text;

/// Text is passed on at this size even while more is waiting.
const BATCH_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct HttpRequest {
    /// The process that asks.
    pub parent: u32,
    /// Whether the model's window is wanted, in place of a reply.
    pub asks_for_window: bool,
    pub provider: Provider,
    pub model: String,
    pub base: String,
    /// The child reads the key from its own environment.
    pub key_variable: Option<String>,
    pub login: String,
    pub system: String,
    pub history: Vec<Exchange>,
    pub prompt: String,
    /// Where the blocks of the prompt's shared start end.
    pub cuts: Vec<usize>,
    pub is_hosted: bool,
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

/// A message of the conversation, in the blocks that a provider may cache one by one.
pub(super) struct Message<'a> {
    pub role: &'static str,
    pub blocks: Vec<Block<'a>>,
}

pub(super) struct Block<'a> {
    pub text: &'a str,
    /// Whether the provider is asked to cache all up to here.
    pub is_breakpoint: bool,
}

impl Message<'_> {
    pub fn text(&self) -> String {
        self.blocks.iter().map(|block| block.text).collect()
    }
}

/// What every API's stream comes down to.
pub(super) enum StreamEvent {
    Text(String),
    /// A piece of the model's reasoning, which is not passed on.
    Thought,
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
    pub failure: Box<Failure>,
    retry_after_seconds: Option<u64>,
    /// Whether our own limit on the length left no room for a reply, or could not be asked for.
    is_starved: bool,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { failure: Box::new(failure), retry_after_seconds: None, is_starved: false }
    }
}

/// Always ends with a last frame. `bytes` is the size of the request.
pub(super) fn answer(request: &HttpRequest, client: Result<Client, Failure>, bytes: usize) {
    let last = || -> Result<Frame, Refusal> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.context("Cannot start").map_err(Failure::from)?;
        let last = runtime.block_on(async {
            if !request.asks_for_window {
                return ask(request, &client?, bytes).await.map(Frame::Done);
            }
            let window = bounded(0, window::served(request)).await?.unwrap_or_default();
            Ok(Frame::Ready {
                model: request.model.clone(),
                capabilities: Capabilities { window, ..Capabilities::default() },
            })
        });
        // A lookup of the server's name may still be waiting.
        runtime.shutdown_background();
        last
    };
    print(&last().unwrap_or_else(|refusal| Frame::Failed {
        failure: *refusal.failure,
        retry_after_seconds: refusal.retry_after_seconds,
    }));
}

/// A model that cannot stop thinking spends a small limit on its
/// thoughts, and is asked again without one.
async fn ask(request: &HttpRequest, client: &Client, bytes: usize) -> Result<Reply, Refusal> {
    match ask_once(request, client, bytes).await {
        Err(refusal) if refusal.is_starved && request.length.is_some() => {
            let mut reply =
                ask_once(&HttpRequest { length: None, ..request.clone() }, client, bytes).await?;
            reply.usage += refusal.failure.usage;
            Ok(reply)
        }
        outcome => outcome,
    }
}

async fn ask_once(request: &HttpRequest, client: &Client, bytes: usize) -> Result<Reply, Refusal> {
    match request.provider {
        Provider::Ollama => {
            let events = bounded(bytes, ollama::open(request, client)).await??;
            collect(request, bytes, events).await
        }
        // genai sends the request only once its stream is read.
        _ => collect(request, bytes, hosted::open(request, client.clone()).await?).await,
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
    let (mut printed, mut has_thought) = (0, false);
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
            StreamEvent::Thought if !std::mem::replace(&mut has_thought, true) => {
                print(&Frame::Progress(Progress::Status("Thinking".to_owned())))
            }
            StreamEvent::Thought | StreamEvent::Other => {}
        }
    };
    speech.end();
    let said = speech.said();
    let whole = match stop {
        Stop::Finished => Ok(said),
        Stop::TokenLimit if said.is_empty() => {
            return Err(Refusal {
                is_starved: true,
                ..Failure { usage, ..fault::token_limit() }.into()
            });
        }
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

    /// The conversation. A teammate's earlier exchanges come after the first block, which holds the
    /// documents, so that every request starts alike.
    pub fn messages(&self) -> Vec<Message<'_>> {
        let plain = |text| Block { text, is_breakpoint: false };
        let starts = [0].into_iter().chain(self.cuts.iter().copied());
        let ends = self.cuts.iter().copied().chain([self.prompt.len()]);
        let shared = self.cuts.len();
        // Providers take four breakpoints: these are the documents, and the last two ends of the history.
        let mut blocks: Vec<_> = (starts.zip(ends).enumerate())
            .map(|(at, (start, end))| Block {
                text: &self.prompt[start..end],
                is_breakpoint: at < shared
                    && (at == 0 || (at + 2 >= shared && self.history.is_empty())),
            })
            .collect();
        let mut messages = Vec::new();
        for exchange in &self.history {
            let mut asked: Vec<_> =
                blocks.drain(..usize::from(shared > 0 && messages.is_empty())).collect();
            asked.push(plain(&exchange.prompt));
            messages.push(Message { role: "user", blocks: asked });
            messages.push(Message { role: "assistant", blocks: vec![plain(&exchange.reply)] });
        }
        messages.push(Message { role: "user", blocks });
        messages
    }

    /// The address of one of the API's paths, with the query that the server's address has.
    pub fn url(&self, path: &str) -> String {
        let joint = if path.contains('?') { '&' } else { '?' };
        let query = self.base.split_once('?').map(|(_, query)| format!("{joint}{query}"));
        format!("{}{path}{}", self.server(), query.unwrap_or_default())
    }

    /// The key, if there is one, and what else the API wants with every request.
    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let key = self.key().map(|key| match self.provider {
            Provider::Anthropic if self.key_variable.as_deref() != Some(BEARER_TOKEN) => {
                ("x-api-key", key)
            }
            Provider::Gemini => ("x-goog-api-key", key),
            _ => ("authorization", format!("Bearer {key}")),
        });
        let version = (self.provider == Provider::Anthropic)
            .then(|| ("anthropic-version", "2023-06-01".to_owned()));
        key.into_iter().chain(version).collect()
    }

    pub fn with_headers(&self, request: RequestBuilder) -> RequestBuilder {
        self.headers()
            .into_iter()
            .fold(request, |request, (name, value)| request.header(name, value))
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
        http_client(&self.base).map_err(setup)
    }

    pub fn refused(&self, status: u16, headers: &HeaderMap, body: &str) -> Refusal {
        let mut failure = fault::judge(Some(status), body, &self.login);
        if self.provider == Provider::Ollama && status == 404 {
            failure = failure.remedy(format!("Run `ollama pull {}`.", self.model));
        }
        let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
        match (header("x-should-retry"), failure.kind) {
            (Some("false"), FailureKind::Outage) => failure.kind = FailureKind::Crashed,
            (Some("true"), FailureKind::Crashed) => failure.kind = FailureKind::Outage,
            _ => {}
        }
        let seconds =
            retry_after(headers).map(|wait| wait.as_secs_f64()).or_else(|| retry_delay(body));
        Refusal {
            failure: Box::new(failure),
            retry_after_seconds: seconds.map(|seconds| seconds.ceil() as u64),
            is_starved: matches!(status, 400 | 422) && body.contains(hosted::TEMPLATE_OPTIONS),
        }
    }

    /// An error that came in a stream which had begun well.
    pub fn interrupted(&self, body: &str) -> Refusal {
        fault::judge_in_stream(body, &self.login).into()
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

/// Gemini puts the wait in the body: `"retryDelay": "37s"`.
fn retry_delay(body: &str) -> Option<f64> {
    let body: serde_json::Value = serde_json::from_str(body).ok()?;
    let mut details = body["error"]["details"].as_array()?.iter();
    details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let seconds_to_wait = |value: &str| {
            let headers =
                HeaderMap::from_iter([(reqwest::header::RETRY_AFTER, value.parse().unwrap())]);
            retry_after(&headers).map(|wait| wait.as_secs_f64().ceil() as u64)
        };
        assert_eq!(seconds_to_wait("1.2"), Some(2));
        assert_eq!(seconds_to_wait("Wed, 21 Oct 2015 07:28:00 GMT"), Some(0));
        assert!(seconds_to_wait("Fri, 01 Jan 2500 00:00:00 GMT") > Some(86_400));
        assert_eq!(seconds_to_wait("soon"), None);
        assert_eq!(retry_delay(r#"{"error":{"details":[{},{"retryDelay":"36.2s"}]}}"#), Some(36.2));
    }
}
