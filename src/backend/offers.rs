//! The back ends that this machine has, found without running or spending anything.

use super::agent::Program;
use super::http::{self, Provider};

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Offer {
    /// A value for `--backend`.
    pub spec: String,
    pub description: String,
    pub costs_money: bool,
}

/// The embedded model comes first.
pub fn offers() -> Vec<Offer> {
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
            description: format!("{}, with your login", program.title()),
            costs_money: true,
        });
    let servers = Provider::ALL.into_iter().filter_map(server);
    embedded.into_iter().chain(programs).chain(servers).collect()
}

fn server(provider: Provider) -> Option<Offer> {
    let description = if provider == Provider::Ollama {
        which::which("ollama").ok()?;
        "Ollama, on this computer".to_owned()
    } else {
        let mut variables = provider.key_variables().iter();
        let variable = variables.find(|name| http::variable(name).is_some())?;
        format!("The {} API, with {variable}", provider.title())
    };
    Some(Offer {
        spec: format!("{}:{}", provider.name(), provider.example_model()),
        description,
        costs_money: provider != Provider::Ollama,
    })
}
