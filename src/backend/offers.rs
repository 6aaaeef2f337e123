//! The back ends that this machine has, found without spending anything.

use super::Options;
use super::agent::Program;
use super::http::{Provider, Server, environment};

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Offer {
    /// A value for `--backend`.
    pub spec: String,
    pub description: String,
    pub costs_money: bool,
}

/// The embedded model comes first.
pub async fn offers() -> Vec<Offer> {
    let embedded = cfg!(feature = "local").then(|| Offer {
        spec: "local".to_owned(),
        description: "A small model on this computer, for trying things out".to_owned(),
        costs_money: false,
    });
    let programs = Program::ALL
        .into_iter()
        .filter(|program| which::which(program.executable()).is_ok())
        .map(|program| Offer {
            spec: program.name().to_owned(),
            description: format!("{}, {}", program.title(), program.billing()),
            costs_money: true,
        });
    let servers =
        futures_util::future::join_all(Provider::ALL.map(served)).await.into_iter().flatten();
    embedded.into_iter().chain(programs).chain(servers).collect()
}

/// The models that a provider lists, or that Ollama has pulled.
async fn served(provider: Provider) -> Vec<Offer> {
    let Ok(server) = Server::find(provider, provider.example_model(), None, &Options::default())
    else {
        return Vec::new();
    };
    let is_ollama = provider == Provider::Ollama;
    let description = match server.key() {
        _ if is_ollama && environment::variable(provider.address_variable()).is_some() => {
            "Ollama, at OLLAMA_HOST".to_owned()
        }
        _ if is_ollama && which::which("ollama").is_ok() => "Ollama, on this computer".to_owned(),
        Some((variable, _)) if !is_ollama => {
            format!("The {} API, with {variable}", provider.title())
        }
        _ => return Vec::new(),
    };
    let usual = || (!is_ollama).then(|| provider.example_model().to_owned()).into_iter().collect();
    let offer = |model: String| Offer {
        spec: format!("{}:{model}", provider.name()),
        description: description.clone(),
        costs_money: server.key().is_some(),
    };
    server.suggested_models().await.unwrap_or_else(usual).into_iter().map(offer).collect()
}
