//! A server's list of models: the one free request that tries its address and its key.

use std::cmp::Reverse;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;

use super::Provider;
use super::request::HttpRequest;
use crate::backend::health::Health;
use crate::call::{Failure, FailureKind};

const PATIENCE: Duration = Duration::from_secs(20);
/// For an answer that a party can do without.
const BRIEF_PATIENCE: Duration = Duration::from_secs(5);
const NAMES_SHOWN: usize = 8;
const SUGGESTED: usize = 3;
/// Words in the names of models that hold no discussion, or do so slowly and at great cost. Ollama's
/// `cloud` models run elsewhere.
const UNSUITED: [&str; 16] = [
    "embed",
    "audio",
    "realtime",
    "image",
    "dall-e",
    "tts",
    "whisper",
    "transcribe",
    "moderation",
    "search",
    "sora",
    "babbage",
    "davinci",
    "codex",
    "rerank",
    "cloud",
];

/// How the server stands, and its list, which is empty where it gives none.
pub async fn examine(
    request: &HttpRequest,
    client: &Client,
) -> Result<(Health, Vec<Value>), Failure> {
    let lost = |error: reqwest::Error| *request.disconnected(&error).failure;
    let get = request.with_headers(client.get(request.url(path(request.provider))));
    let response = get.timeout(PATIENCE).send().await.map_err(lost)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = response.text().await.map_err(lost)?;
    let mut health = Health::new(format!("{} answers", request.server()));
    match entries(serde_json::from_str(&body).unwrap_or_default()) {
        Some(models) if status.is_success() => {
            compare(request, &models, &mut health)?;
            return Ok((health, models));
        }
        // A gateway may have no list, and a key may be allowed to chat but not to read it.
        _ if status.is_success()
            || matches!(status, StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) =>
        {
            health.doubt(
                format!("It gives no list of models (HTTP {})", status.as_u16()),
                "Check the address, or try the model with `gaia-party doctor --call`.",
            )
        }
        _ => return Err(*request.refused(status.as_u16(), &headers, &body).failure),
    }
    Ok((health, Vec::new()))
}

pub async fn list(request: &HttpRequest, client: &Client) -> Option<Vec<Value>> {
    entries(get(request, client, path(request.provider)).await?)
}

pub async fn get(request: &HttpRequest, client: &Client, path: &str) -> Option<Value> {
    fetch(request, client.get(request.url(path))).await
}

pub async fn fetch(request: &HttpRequest, asking: RequestBuilder) -> Option<Value> {
    let response = request.with_headers(asking).timeout(BRIEF_PATIENCE).send().await.ok()?;
    response.error_for_status().ok()?.json().await.ok()
}

fn path(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi => "models",
        Provider::Anthropic => "models?limit=1000",
        Provider::Gemini => "models?pageSize=1000",
        Provider::Ollama => "api/tags",
    }
}

fn entries(list: Value) -> Option<Vec<Value>> {
    [&list["data"], &list["models"], &list].into_iter().find_map(Value::as_array).cloned()
}

pub fn find<'a>(models: &'a [Value], wanted: &str) -> Option<&'a Value> {
    models.iter().find(|model| name(model).eq_ignore_ascii_case(bare(wanted)))
}

/// The names to offer: our usual one, then aliases that stay current, then the newest.
pub fn suggested(provider: Provider, models: &[Value]) -> Vec<String> {
    let is_suited = |model: &&Value| {
        let name = name(model);
        // An `@` would give the back end an address.
        let is_plain = !name.is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c));
        let is_unsuited = UNSUITED.iter().any(|word| name.contains(word))
            || (name.starts_with("gpt-") && name.contains("-pro"));
        is_plain && !is_unsuited && retirement(model).is_none()
    };
    let mut suited: Vec<_> = models.iter().filter(is_suited).collect();
    // Gemini still lists models that it refuses to new keys.
    if provider == Provider::Gemini && suited.iter().any(|model| name(model).ends_with("-latest")) {
        suited.retain(|model| name(model).ends_with("-latest"));
    }
    suited.sort_by_key(|model| {
        Reverse((name(model) == provider.example_model(), model["created"].as_u64()))
    });
    suited.into_iter().take(SUGGESTED).map(|model| name(model).to_owned()).collect()
}

fn compare(request: &HttpRequest, models: &[Value], health: &mut Health) -> Result<(), Failure> {
    let wanted = bare(&request.model);
    let Some(model) = find(models, wanted) else {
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
    if let Some(retirement) = retirement(model) {
        health.doubt(
            format!("The provider is retiring {wanted} ({retirement})"),
            "Choose a newer model.",
        );
    }
    Ok(())
}

/// OpenAI gives the date on which a model ends, and Anthropic its stage of life.
fn retirement(model: &Value) -> Option<&str> {
    model["shutdown_date"]
        .as_str()
        .or(model["lifecycle"].as_str().filter(|stage| ["deprecated", "retired"].contains(stage)))
}

fn name(model: &Value) -> &str {
    bare(model["id"].as_str().or(model["name"].as_str()).unwrap_or_default())
}

fn bare(name: &str) -> &str {
    name.trim_start_matches("models/").trim_end_matches(":latest")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_current_chat_models_are_suggested() {
        let suggest = |provider, list: Value| suggested(provider, &entries(list).unwrap());
        let openai = json!({"data": [
            {"id": "gpt-5", "created": 9, "shutdown_date": "2026-12-11"},
            {"id": "gpt-old", "created": 1},
            {"id": "gpt-new", "created": 5},
            {"id": "gpt-new-pro", "created": 6},
            {"id": "text-embedding-4", "created": 7},
            {"id": "m@https://elsewhere.test#OPENAI_API_KEY", "created": 8},
        ]});
        assert_eq!(suggest(Provider::OpenAi, openai), ["gpt-new", "gpt-old"]);
        let gemini = json!([{"name": "models/gemini-2.5-pro"}, {"name": "models/gemini-pro-latest"}, {"name": "models/gemini-flash-latest"}]);
        assert_eq!(suggest(Provider::Gemini, gemini), ["gemini-flash-latest", "gemini-pro-latest"]);
    }
}
