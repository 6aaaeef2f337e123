//! A server's list of models: the one free request that tries its address and its key.

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode, Url};
use serde_json::Value;

use super::Provider;
use super::child::HttpRequest;
use crate::backend::health::Health;
use crate::call::{Failure, FailureKind};

const PATIENCE: Duration = Duration::from_secs(20);
const NAMES_SHOWN: usize = 8;

pub async fn examine(request: &HttpRequest) -> Result<Health, Failure> {
    let lost = |error: reqwest::Error| request.disconnected(&error).failure;
    let response = ask(request)?.send().await.map_err(lost)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = response.text().await.map_err(lost)?;
    let mut health = Health::new(format!("{} answers", request.server()));
    let list: Value = serde_json::from_str(&body).unwrap_or_default();
    match list["data"].as_array().or(list["models"].as_array()) {
        Some(models) if status.is_success() => compare(request, models, &mut health)?,
        // A gateway may have no list, and a key may be allowed to chat but not to read it.
        _ if status.is_success()
            || matches!(status, StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) =>
        {
            health.doubt(
                format!("It gives no list of models (HTTP {})", status.as_u16()),
                "Check the address, or try the model with `gaia-party doctor --call`.",
            )
        }
        _ => return Err(request.refused(status.as_u16(), &headers, &body).failure),
    }
    Ok(health)
}

fn ask(request: &HttpRequest) -> Result<RequestBuilder, Failure> {
    let path = match request.provider {
        Provider::OpenAi => "models",
        Provider::Anthropic => "models?limit=1000",
        Provider::Gemini => "models?pageSize=1000",
        Provider::Ollama => "api/tags",
    };
    let mut url = Url::parse(&format!("{}{path}", request.server()))
        .map_err(|cause| Failure::new(FailureKind::Setup, cause.to_string()))?;
    if let Some((_, query)) = request.base.split_once('?') {
        url.set_query(Some(query));
    }
    let get = request.client()?.get(url).timeout(PATIENCE);
    Ok(match (request.key(), request.provider) {
        (None, _) => get,
        (Some(key), Provider::Anthropic) => {
            get.header("x-api-key", key).header("anthropic-version", "2023-06-01")
        }
        (Some(key), Provider::Gemini) => get.header("x-goog-api-key", key),
        (Some(key), Provider::OpenAi | Provider::Ollama) => get.bearer_auth(key),
    })
}

fn compare(request: &HttpRequest, models: &[Value], health: &mut Health) -> Result<(), Failure> {
    let wanted = request.model.trim_end_matches(":latest");
    let Some(model) = models.iter().find(|model| name(model).eq_ignore_ascii_case(wanted)) else {
        let cause = format!("The server does not list the model {wanted}");
        if request.provider == Provider::Ollama {
            return Err(Failure::new(FailureKind::Setup, cause)
                .remedy(format!("Run `ollama pull {wanted}`.")));
        }
        // An alias is not listed, and llama-server answers to any name.
        let names: Vec<_> = models.iter().map(name).take(NAMES_SHOWN).collect();
        health.doubt(cause, format!("Check the name. Among those it lists: {}.", names.join(", ")));
        return Ok(());
    };
    health.found += ", and has the model";
    // vLLM's field, then llama-server's.
    let window = model["max_model_len"].as_u64().or(model["meta"]["n_ctx"].as_u64());
    if let Some(window) = window.filter(|window| *window < request.window as u64) {
        health.doubt(
            format!(
                "The server takes {window} tokens, and prompts are made for {}",
                request.window
            ),
            format!("Put `window: {window}` in the settings."),
        );
    }
    Ok(())
}

fn name(model: &Value) -> &str {
    let name = model["id"].as_str().or(model["name"].as_str()).unwrap_or_default();
    let name = if model["id"].is_null() { name.trim_start_matches("models/") } else { name };
    name.trim_end_matches(":latest")
}
