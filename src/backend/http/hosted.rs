//! OpenAI's, Anthropic's and Gemini's APIs, and servers that imitate them, through `genai`.

use futures_util::{Stream, StreamExt};
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, StopReason, StreamEnd};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};

use super::Provider;
use super::child::{HttpRequest, Refusal, Stop, StreamEvent};
use crate::backend::fault;
use crate::call::{Failure, FailureKind, Usage};

pub async fn open(
    request: &HttpRequest,
    client: reqwest::Client,
) -> Result<impl Stream<Item = Result<StreamEvent, Refusal>>, Refusal> {
    let adapter = match request.provider {
        Provider::Anthropic => AdapterKind::Anthropic,
        Provider::Gemini => AdapterKind::Gemini,
        Provider::OpenAi | Provider::Ollama => AdapterKind::OpenAI,
    };
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(request.base.as_str()),
        // genai insists on a key; a server that needs none ignores it.
        auth: AuthData::from_single(request.key().unwrap_or_else(|| "none".to_owned())),
        model: ModelIden::new(adapter, request.model.as_str()),
    };
    let mut messages = Vec::new();
    for exchange in &request.history {
        messages.push(ChatMessage::user(exchange.prompt.as_str()));
        messages.push(ChatMessage::assistant(exchange.reply.as_str()));
    }
    messages.push(ChatMessage::user(request.prompt.as_str()));
    let mut chat = ChatRequest::new(messages);
    chat.system = Some(request.system.clone()).filter(|system| !system.is_empty());
    let mut options = ChatOptions::default().with_capture_usage(true);
    options.max_tokens = request.length;
    options.temperature = request.temperature;
    options.response_format =
        request.schema.clone().map(|schema| genai::chat::JsonSpec::new("reply", schema).into());
    let response = genai::Client::builder()
        .with_reqwest(client)
        .build()
        .map_err(|error| refusal(request, &error))?
        .exec_chat_stream(target, chat, Some(&options))
        .await
        .map_err(|error| refusal(request, &error))?;
    Ok(response.stream.map(|event| match event {
        Ok(ChatStreamEvent::Chunk(chunk)) => Ok(StreamEvent::Text(chunk.content)),
        Ok(ChatStreamEvent::End(end)) => Ok(ending(end)),
        Ok(_) => Ok(StreamEvent::Other),
        Err(error) => Err(refusal(request, &error)),
    }))
}

fn ending(end: StreamEnd) -> StreamEvent {
    // genai ends a cut stream like any other, but with no reason.
    let Some(reason) = end.captured_stop_reason else {
        return StreamEvent::Cut;
    };
    let stop = match reason {
        StopReason::Completed(_) | StopReason::StopSequence(_) => Stop::Finished,
        StopReason::Other(reason) if reason.starts_with("eos") => Stop::Finished,
        StopReason::MaxTokens(_) => Stop::TokenLimit,
        StopReason::ToolCall(reason)
        | StopReason::ContentFilter(reason)
        | StopReason::Other(reason) => Stop::Other(reason),
    };
    let counted = end.captured_usage.unwrap_or_default();
    let tokens = |count: Option<i32>| count.and_then(|n| n.try_into().ok()).unwrap_or(0);
    let usage = Usage {
        input: tokens(counted.prompt_tokens),
        output: tokens(counted.completion_tokens),
        ..Usage::default()
    };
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
