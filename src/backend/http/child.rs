//! The process that makes one HTTP request, and prints [`Frame`]s.

use std::io::{self, Write};

use futures_util::{FutureExt, Stream, StreamExt};
use reqwest::Client;

use super::bound::bounded;
use super::request::{HttpRequest, Refusal};
use super::speech::Speech;
use super::{Provider, hosted, ollama, window};

use crate::backend::wire::{Frame, Progress};
use crate::backend::{fault, frames};
use crate::call::{Failure, FailureKind, Reply, Usage};
use crate::error::{Context, Result};
use crate::text;

/// Text is passed on at this size even while more is waiting.
const BATCH_BYTES: usize = 16 << 10;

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

/// Always ends with a last frame. `bytes` is the size of the request.
pub(super) fn answer(request: &HttpRequest, client: Result<Client, Failure>, bytes: usize) {
    let last = || -> Result<Frame, Refusal> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.context("Cannot start").map_err(Failure::from)?;
        let last = runtime.block_on(async {
            let client = client?;
            if request.asks_for_window {
                return Ok(Frame::Window(bounded(0, window::served(request, &client)).await?));
            }
            ask(request, &client, bytes).await.map(Frame::Done)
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
