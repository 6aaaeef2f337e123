//! Ollama's own API. `genai` has no way to ask it for a context size, and without one Ollama
//! silently drops the start of a long prompt.

use super::child::{Event, Refusal, Request, Stop};
use crate::backend::process::Lines;
use crate::party::Usage;
use futures_util::{Stream, StreamExt, stream};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use std::ops::ControlFlow;

pub async fn open(
    request: &Request,
    client: &Client,
) -> Result<impl Stream<Item = Result<Event, Refusal>>, Refusal> {
    let mut post: RequestBuilder = client
        .post(format!("{}api/chat", request.base))
        .json(&body(request));
    if let Some(key) = request.key() {
        post = post.bearer_auth(key);
    }
    let response: Response = post
        .send()
        .await
        .map_err(|error| request.disconnected(&error))?;
    if !response.status().is_success() {
        let (status, headers): (u16, HeaderMap) =
            (response.status().as_u16(), response.headers().clone());
        let said: String = response.text().await.unwrap_or_default();
        return Err(request.refused(status, &headers, &said));
    }
    let mut lines: Lines = Lines::default();
    // A last, empty chunk ends a line that has no line end.
    let chunks = response
        .bytes_stream()
        .chain(stream::iter([Ok(Default::default())]));
    Ok(chunks.flat_map(move |chunk| {
        let mut events: Vec<Result<Event, Refusal>> = Vec::new();
        match chunk {
            Ok(bytes) => {
                let _ = lines.feed(&bytes, |line| {
                    decode(request, line, &mut events);
                    ControlFlow::Continue(())
                });
            }
            Err(error) => events.push(Err(request.disconnected(&error))),
        }
        stream::iter(events)
    }))
}

fn body(request: &Request) -> Value {
    let message = |role: &str, content: &str| json!({"role": role, "content": content});
    let mut messages: Vec<Value> = Vec::new();
    if !request.system.is_empty() {
        messages.push(message("system", &request.system));
    }
    for exchange in &request.history {
        messages.push(message("user", &exchange.prompt));
        messages.push(message("assistant", &exchange.reply));
    }
    messages.push(message("user", &request.prompt));
    let mut options: Value = json!({"num_ctx": request.window});
    if let Some(length) = request.length {
        options["num_predict"] = length.into();
    }
    if let Some(temperature) = request.temperature {
        options["temperature"] = temperature.into();
    }
    json!({"model": request.model, "stream": true, "messages": messages, "options": options})
}

fn decode(request: &Request, line: &[u8], events: &mut Vec<Result<Event, Refusal>>) {
    let event: Value = serde_json::from_slice(line).unwrap_or_default();
    if !event["error"].is_null() {
        events.push(Err(request.interrupted(&event.to_string())));
    }
    if let Some(text) = event["message"]["content"].as_str() {
        events.push(Ok(Event::Text(text.to_owned())));
    }
    if event["done"] == true {
        let stop: Stop = match event["done_reason"].as_str() {
            None | Some("stop") => Stop::Finished,
            Some("length") => Stop::TokenLimit,
            Some(reason) => Stop::Other(reason.to_owned()),
        };
        let usage: Usage = Usage {
            input: event["prompt_eval_count"].as_u64().unwrap_or(0),
            output: event["eval_count"].as_u64().unwrap_or(0),
            ..Usage::default()
        };
        events.push(Ok(Event::End(stop, usage)));
    }
}
