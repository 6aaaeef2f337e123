//! OpenAI's, Anthropic's and Gemini's APIs, and servers that imitate them, through `genai`.
//!
//! `genai` reads options out of a model's name and drops them from it. So the address and the name
//! in the body are ours, and the name goes out as it was typed.

use futures_util::{Stream, StreamExt, stream};
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ReasoningEffort, StopReason, StreamEnd,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::{Value, json};

use super::Provider;
use super::child::{Stop, StreamEvent};
use super::last_frames::LastFrames;
use super::request::{HttpRequest, Message, Refusal};
use crate::backend::fault;
use crate::call::{Failure, FailureKind, Usage};

/// The field through which vLLM and llama-server are told that a model is not to think.
pub const TEMPLATE_OPTIONS: &str = "chat_template_kwargs";
/// Below this window, `genai`'s own limit on an Anthropic model's reply may not fit.
const LARGE_WINDOW: usize = 128_000;

pub async fn open(
    request: &HttpRequest,
    client: reqwest::Client,
) -> Result<impl Stream<Item = Result<StreamEvent, Refusal>>, Refusal> {
    let model = request.model.as_str();
    let (adapter, path) = match request.provider {
        Provider::Anthropic => (AdapterKind::Anthropic, "messages".to_owned()),
        Provider::Gemini => (
            AdapterKind::Gemini,
            format!("models/{}:streamGenerateContent?alt=sse", model.trim_start_matches("models/")),
        ),
        _ if needs_responses_api(model) => (AdapterKind::OpenAIResp, "responses".to_owned()),
        _ => (AdapterKind::OpenAI, "chat/completions".to_owned()),
    };
    let headers: Vec<_> =
        request.headers().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    let is_read_as_effort = ReasoningEffort::from_model_name(model).0.is_some();
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(request.server()),
        auth: AuthData::RequestOverride { url: request.url(&path), headers: headers.into() },
        model: ModelIden::new(
            adapter,
            if is_read_as_effort { format!("{model}-model") } else { model.to_owned() },
        ),
    };
    let messages = request.messages();
    let plain = |message: &Message| match message.role {
        "user" => ChatMessage::user(message.text()),
        _ => ChatMessage::assistant(message.text()),
    };
    let mut chat = ChatRequest::new(messages.iter().map(plain).collect());
    chat.system = Some(request.system.clone()).filter(|system| !system.is_empty());
    let frames = LastFrames::default();
    let sink = frames.clone();
    let mut options = ChatOptions::default()
        .with_capture_usage(true)
        .with_raw_frame_fn(move |_, frame| sink.push(frame.data));
    let is_tight = adapter == AdapterKind::Anthropic && request.window < LARGE_WINDOW;
    options.max_tokens = request.length.or(is_tight.then_some(request.window as u32 / 4));
    options.temperature = request.temperature;
    options.response_format =
        request.schema.clone().map(|schema| genai::chat::JsonSpec::new("reply", schema).into());
    options.extra_body = Some(own_fields(request, adapter, &messages));
    // Without a key or a breakpoint, `genai` turns the cache of OpenAI's newer models off.
    options.prompt_cache_key =
        (adapter == AdapterKind::OpenAIResp).then(|| "gaia-party".to_owned());
    let response = genai::Client::builder()
        .with_reqwest(client)
        .build()
        .map_err(|error| refusal(request, &error))?
        .exec_chat_stream(target, chat, Some(&options))
        .await
        .map_err(|error| refusal(request, &error))?;
    let events = response.stream.map(Some).chain(stream::iter([None]));
    Ok(events.map(move |event| match event {
        Some(Ok(ChatStreamEvent::Chunk(chunk))) => Ok(StreamEvent::Text(chunk.content)),
        Some(Ok(ChatStreamEvent::ReasoningChunk(_))) => Ok(StreamEvent::Thought),
        Some(Ok(ChatStreamEvent::End(end))) => Ok(ending(end, &frames)),
        Some(Ok(_)) => Ok(StreamEvent::Other),
        // Some servers put `"error": null` beside the words.
        Some(Err(genai::Error::ChatResponse { body: Value::Null, .. })) => {
            Ok(StreamEvent::Text(frames.text()))
        }
        Some(Err(genai::Error::WebStream { .. })) if frames.finish_reason().is_some() => {
            Ok(ending(StreamEnd::default(), &frames))
        }
        Some(Err(_)) if frames.block_reason().is_some() => {
            Ok(ending(StreamEnd::default(), &frames))
        }
        Some(Err(error)) => Err(refusal(request, &error)),
        None => Ok(ending(StreamEnd::default(), &frames)),
    }))
}

/// OpenAI serves these models through its Responses API alone.
fn needs_responses_api(model: &str) -> bool {
    ["gpt-", "codex", "o1", "o3", "o4"].iter().any(|start| model.starts_with(start))
        && model.split('-').any(|word| ["pro", "codex", "research"].contains(&word))
}

/// From gpt-5.6 on, OpenAI caches only up to the breakpoints that a request marks.
fn needs_breakpoints(model: &str) -> bool {
    let version =
        model.strip_prefix("gpt-").and_then(|rest| rest.split('-').next()).unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    // Azure's `gpt-35-turbo` is version 3.5.
    numbers.as_slice() >= [5, 6].as_slice() && numbers[0] != 35
}

/// The fields of the body that take the place of `genai`'s, or that it has no option for.
fn own_fields(request: &HttpRequest, adapter: AdapterKind, messages: &[Message]) -> Value {
    let mut fields = json!({"model": request.model});
    // `genai` marks only whole messages, and many models' templates refuse two of the user's in a row.
    let marked = |field: &str, mark: Value| -> Vec<Value> {
        let message = |message: &Message| {
            let blocks =
                message.blocks.iter().filter(|block| !block.text.is_empty()).map(|block| {
                    let mut part = json!({"type": "text", "text": block.text});
                    if block.is_breakpoint {
                        part[field] = mark.clone();
                    }
                    part
                });
            json!({"role": message.role, "content": blocks.collect::<Vec<_>>()})
        };
        messages.iter().map(message).collect()
    };
    match adapter {
        AdapterKind::Gemini => return json!({}),
        AdapterKind::Anthropic => {
            fields["messages"] = marked("cache_control", json!({"type": "ephemeral"})).into()
        }
        AdapterKind::OpenAIResp => fields["store"] = false.into(),
        _ if needs_breakpoints(&request.model) => {
            let system = (!request.system.is_empty())
                .then(|| json!({"role": "system", "content": request.system}));
            fields["messages"] = system
                .into_iter()
                .chain(marked("prompt_cache_breakpoint", json!({"mode": "explicit"})))
                .collect();
        }
        // Thoughts would count against the length.
        _ if request.length.is_some() && !request.is_hosted => {
            fields[TEMPLATE_OPTIONS] = json!({"enable_thinking": false})
        }
        _ => {}
    }
    fields
}

fn ending(end: StreamEnd, frames: &LastFrames) -> StreamEvent {
    let blocked = frames
        .block_reason()
        .map(|reason| StopReason::ContentFilter(format!("it blocked the prompt ({reason})")));
    // A stream that was cut has no reason.
    let Some(reason) = blocked
        .or(end.captured_stop_reason)
        .or_else(|| frames.finish_reason().map(StopReason::from))
    else {
        return StreamEvent::Cut;
    };
    let stop = match reason {
        StopReason::Completed(_) | StopReason::StopSequence(_) => Stop::Finished,
        StopReason::Other(reason) if reason.starts_with("eos") => Stop::Finished,
        StopReason::Other(reason) if reason == "CONTINUATION" => Stop::TokenLimit,
        StopReason::MaxTokens(_) => Stop::TokenLimit,
        StopReason::ToolCall(reason)
        | StopReason::ContentFilter(reason)
        | StopReason::Other(reason) => Stop::Other(reason),
    };
    let counted = end.captured_usage.unwrap_or_default();
    let tokens = |count: Option<i32>| count.and_then(|n| n.try_into().ok()).unwrap_or(0);
    let usage = frames.usage().unwrap_or(Usage {
        input: tokens(counted.prompt_tokens),
        output: tokens(counted.completion_tokens),
        cached: tokens(counted.prompt_tokens_details.and_then(|details| details.cached_tokens)),
        ..Usage::default()
    });
    StreamEvent::End(stop, usage)
}

fn refusal(request: &HttpRequest, error: &genai::Error) -> Refusal {
    match error {
        genai::Error::HttpError { status, headers, body, .. } => {
            request.refused(status.as_u16(), headers, body)
        }
        genai::Error::WebStream { error, .. } => match error.downcast_ref() {
            Some(inner) => refusal(request, inner),
            None => request.disconnected(error.as_ref()),
        },
        genai::Error::ChatResponse { body, .. } => request.interrupted(&body.to_string()),
        // Half an event is what a stream that was cut leaves behind.
        genai::Error::StreamParse { serde_error, .. } if serde_error.is_eof() => {
            fault::unfinished_stream().into()
        }
        other => Failure::new(FailureKind::Crashed, other.to_string()).into(),
    }
}
