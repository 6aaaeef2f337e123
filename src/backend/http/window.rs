//! A model's window, as its server gives it.

use reqwest::Client;
use serde_json::{Value, json};

use super::request::HttpRequest;
use super::{Provider, models, variable};

/// The field of a listed model at vLLM, llama-server, Anthropic, Gemini, OpenRouter, Groq and Mistral.
const FIELDS: [&str; 7] = [
    "/max_model_len",
    "/meta/n_ctx",
    "/max_input_tokens",
    "/inputTokenLimit",
    "/context_length",
    "/context_window",
    "/max_context_length",
];
/// Ollama sets memory aside for the whole window. This holds a party's history, and fits a laptop.
const OLLAMA_WINDOW: u64 = 16_384;
/// No prompt of ours fits in less, so a smaller figure is a placeholder.
const SMALLEST: u64 = 512;

pub async fn served(request: &HttpRequest, client: &Client) -> Option<usize> {
    let listed = match request.provider {
        Provider::Ollama => Vec::new(),
        _ => models::list(request, client).await?,
    };
    given_list(request, client, &listed).await
}

/// [`served`], where the server's list of models is at hand.
pub async fn given_list(request: &HttpRequest, client: &Client, listed: &[Value]) -> Option<usize> {
    let window = match request.provider {
        Provider::Ollama => of_ollama(request, client).await?,
        _ => of_listed(request, client, listed).await?,
    };
    (window >= SMALLEST).then_some(window as usize)
}

async fn of_listed(request: &HttpRequest, client: &Client, listed: &[Value]) -> Option<u64> {
    let model = match listed {
        // llama-server has one model, and answers to any name.
        [only] if only["meta"].is_object() => only,
        _ => models::find(listed, &request.model)?,
    };
    if let Some(window) = FIELDS.iter().find_map(|field| model.pointer(field)?.as_u64()) {
        return Some(window);
    }
    if model["meta"].is_object() {
        return models::get(request, client, "../props").await?["default_generation_settings"]["n_ctx"]
            .as_u64();
    }
    // LM Studio signs its models so. What counts there is the size with which one is loaded.
    model["owned_by"].as_str().filter(|owner| *owner == "organization_owner")?;
    let own = models::get(request, client, "../api/v1/models").await?;
    let model = own["models"].as_array()?.iter().find(|model| model["key"] == request.model)?;
    model["loaded_instances"][0]["config"]["context_length"].as_u64()
}

/// The size that the user has chosen for the model or the server, or else ours, up to what the model
/// was trained for.
async fn of_ollama(request: &HttpRequest, client: &Client) -> Option<u64> {
    let show = client.post(request.url("api/show")).json(&json!({"model": request.model}));
    let shown = models::fetch(request, show).await?;
    let trained = shown["model_info"]
        .as_object()?
        .iter()
        .find(|(name, _)| name.ends_with(".context_length"))?
        .1
        .as_u64()?;
    let of_the_model = shown["parameters"]
        .as_str()
        .unwrap_or_default()
        .lines()
        .find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
    let chosen = match of_the_model.or_else(|| variable("OLLAMA_CONTEXT_LENGTH")?.parse().ok()) {
        Some(chosen) => chosen,
        None => loaded_in_ollama(request, client).await.unwrap_or(0).max(OLLAMA_WINDOW),
    };
    Some(chosen.min(trained))
}

/// Ollama tells its own choice of a window only for a model that it has loaded.
async fn loaded_in_ollama(request: &HttpRequest, client: &Client) -> Option<u64> {
    let running = models::get(request, client, "api/ps").await?;
    models::find(running["models"].as_array()?, &request.model)?["context_length"].as_u64()
}
