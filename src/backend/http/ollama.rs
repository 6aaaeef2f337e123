//! Ollama's own API. `genai` has no way to ask it for a context size, and without one Ollama
//! silently drops the start of a long prompt.

use std::ops::ControlFlow;

use futures_util::{Stream, StreamExt, stream};
use reqwest::Client;
use serde_json::{Value, json};

use super::bound;
use super::child::{Stop, StreamEvent};
use super::request::{HttpRequest, Refusal};
use crate::backend::process::Lines;
use crate::call::Usage;

pub async fn open(
    request: &HttpRequest,
    client: &Client,
) -> Result<impl Stream<Item = Result<StreamEvent, Refusal>>, Refusal> {
    let post = request.with_headers(client.post(request.url("api/chat"))).json(&body(request));
    let response = post.send().await.map_err(|error| request.disconnected(&error))?;
    if !response.status().is_success() {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let said = response.text().await.unwrap_or_default();
        return Err(request.refused(status, &headers, &said));
    }
    let mut lines = Lines::default();
    // A last, empty chunk ends a line that has no line end.
    let chunks = response.bytes_stream().chain(stream::iter([Ok(Default::default())]));
    Ok(chunks.flat_map(move |chunk| {
        let mut events = Vec::new();
        match chunk {
            Ok(bytes) => {
                let _ = lines.feed(&bytes, |line| {
                    decode(request, line, &mut events);
                    ControlFlow::Continue(())
                });
                if lines.is_overlong() {
                    events.push(Err(bound::endless().into()));
                }
            }
            Err(error) => events.push(Err(request.disconnected(&error))),
        }
        stream::iter(events)
    }))
}

fn body(request: &HttpRequest) -> Value {
    let message = |role: &str, content: &str| json!({"role": role, "content": content});
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(message("system", &request.system));
    }
    messages.extend(request.messages().iter().map(|one| message(one.role, &one.text())));
    let mut options = json!({"num_ctx": request.window});
    if let Some(length) = request.length {
        options["num_predict"] = length.into();
    }
    if let Some(temperature) = request.temperature {
        options["temperature"] = temperature.into();
    }
    let mut body =
        json!({"model": request.model, "stream": true, "messages": messages, "options": options});
    if request.length.is_some() {
        // Ollama thinks unless it is told not to, and the thoughts count against the length.
        body["think"] = false.into();
    }
    if let Some(schema) = &request.schema {
        body["format"] = schema.clone();
    }
    body
}

fn decode(request: &HttpRequest, line: &[u8], events: &mut Vec<Result<StreamEvent, Refusal>>) {
    let event: Value = serde_json::from_slice(line).unwrap_or_default();
    if !event["error"].is_null() {
        events.push(Err(request.interrupted(&event.to_string())));
    }
    if event["message"]["thinking"].as_str().is_some_and(|thought| !thought.is_empty()) {
        events.push(Ok(StreamEvent::Thought));
    }
    if let Some(text) = event["message"]["content"].as_str() {
        events.push(Ok(StreamEvent::Text(text.to_owned())));
    }
    if event["done"] == true {
        let stop = match event["done_reason"].as_str() {
            None | Some("stop") => Stop::Finished,
            Some("length") => Stop::TokenLimit,
            Some(reason) => Stop::Other(reason.to_owned()),
        };
        let usage = Usage {
            input: event["prompt_eval_count"].as_u64().unwrap_or(0),
            output: event["eval_count"].as_u64().unwrap_or(0),
            ..Usage::default()
        };
        events.push(Ok(StreamEvent::End(stop, usage)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::http::Provider;
    use crate::backend::http::speech::Speech;
    use crate::fuzz::Fuzzer;

    /// However the network cuts a stream up, it gives the same reply.
    #[test]
    fn fuzz_http_streams() {
        let request = HttpRequest {
            schema: None,
            parent: 0,
            asks_for_window: false,
            provider: Provider::Ollama,
            model: String::new(),
            base: String::new(),
            key_variable: None,
            login: String::new(),
            system: String::new(),
            history: Vec::new(),
            prompt: String::new(),
            cuts: Vec::new(),
            is_hosted: false,
            window: 0,
            length: None,
            temperature: None,
        };
        let heard = |stream: &str, size: usize| {
            let (mut lines, mut events) = (Lines::default(), Vec::new());
            for bytes in stream.as_bytes().chunks(size).chain([&[][..]]) {
                let _ = lines.feed(bytes, |line| {
                    decode(&request, line, &mut events);
                    ControlFlow::Continue(())
                });
            }
            let mut speech = Speech::default();
            for event in events {
                if let Ok(StreamEvent::Text(more)) = event {
                    for piece in more.chars().collect::<Vec<_>>().chunks(size) {
                        let before = speech.said().to_owned();
                        speech.push(&String::from_iter(piece)).unwrap();
                        assert!(speech.said().starts_with(&before));
                    }
                }
            }
            assert!(
                speech
                    .said()
                    .starts_with(crate::text::whole_sentences(speech.said()).unwrap_or_default())
            );
            speech.said().to_owned()
        };
        let fuzzer = Fuzzer {
            samples: &[concat!(
                r#"{"message":{"content":" <think>好的</th"},"done":false}"#,
                "\n",
                r#"{"message":{"content":"ink>\nShe said \"no.\" 2. 好。And"},"done":false}"#,
                "\r\n",
                r#"{"error":{"message":"{\"error\":\"overloaded\"}","code":529}}"#,
                "\n",
                r#"{"done":true,"done_reason":"length","eval_count":7}"#,
            )],
            words: &["<think>", "</think>", "\\n", "\\ud83c", "。"],
            cases: 2_000,
        };
        fuzzer.run(|stream| {
            drop(request.refused(429, &Default::default(), stream));
            let whole = heard(stream, usize::MAX);
            for size in [1, 7] {
                assert_eq!(heard(stream, size), whole);
            }
            !whole.is_empty()
        });
    }
}
