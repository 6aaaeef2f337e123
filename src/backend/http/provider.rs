//! The four HTTP APIs, and the addresses at which they are reached.

use std::str::FromStr;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Holds a gateway's key for Anthropic's API, which goes in another header than Anthropic's own.
pub const BEARER_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::OpenAi => "OpenAI",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
            Self::Ollama => "Ollama",
        }
    }

    pub fn example_model(self) -> &'static str {
        match self {
            Self::OpenAi => "gpt-6.1-sol",
            Self::Anthropic => "claude-sonnet-5-6",
            Self::Gemini => "gemini-flash-latest",
            Self::Ollama => "llama3.2",
        }
    }

    /// Where a key may be. The usual one comes first.
    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY", BEARER_TOKEN],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Ollama => &["OLLAMA_API_KEY"],
        }
    }

    /// Where the provider's own tools look for another address. A key set beside it is meant
    /// for that address.
    pub fn address_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
            Self::Ollama => "OLLAMA_HOST",
        }
    }

    pub fn own_address(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::Ollama => "http://localhost:11434",
        }
    }

    /// Tokens that every current model at the provider's own address takes.
    pub fn hosted_window(self) -> Option<usize> {
        match self {
            Self::OpenAi => Some(128_000),
            Self::Anthropic | Self::Gemini => Some(200_000),
            Self::Ollama => None,
        }
    }
}

/// A server's URL. A `#NAME` at its end names the variable that holds its key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    url: Url,
    pub key_variable: Option<String>,
}

impl FromStr for Address {
    type Err = Error;

    /// The messages never repeat the address, which may hold a secret.
    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        let scheme = if given.contains("://") { "" } else { "http://" };
        let mut url = Url::parse(&format!("{scheme}{given}"))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::usage("The server's address is not a web address")
                    .hint("Give one such as http://localhost:8000/v1.")
            })?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::usage("The server's address holds a user name or password")
                .hint("Put the key in a variable, and name it: https://host/v1#MY_KEY."));
        }
        let key_variable = url.fragment().filter(|name| !name.is_empty()).map(str::to_owned);
        url.set_fragment(None);
        Ok(Self { url, key_variable })
    }
}

impl Address {
    /// The folder under which the API's own paths lie, however much of them was typed.
    pub fn base(&self, provider: Provider) -> Url {
        let path = self.url.path().trim_end_matches('/');
        let without = |endings: &[&str]| -> &str {
            let found = endings.iter().find_map(|ending| path.strip_suffix(ending));
            found.unwrap_or(path)
        };
        let path = match provider {
            Provider::OpenAi => match without(&["/chat/completions"]) {
                "" => "/v1/".to_owned(),
                path => format!("{path}/"),
            },
            Provider::Anthropic => format!("{}/v1/", without(&["/v1/messages", "/v1"])),
            Provider::Gemini if path.ends_with("/v1") => format!("{path}/"),
            Provider::Gemini => format!("{}/v1beta/", without(&["/v1beta"])),
            Provider::Ollama => format!("{}/", without(&["/api/chat", "/api", "/v1"])),
        };
        let mut base = self.url.clone();
        base.set_path(&path);
        base
    }
}

#[cfg(test)]
mod tests {
    use super::Provider::{Anthropic, Gemini, Ollama, OpenAi};
    use super::*;

    #[test]
    fn an_address_works_however_much_of_it_is_typed() {
        for (provider, given, base) in [
            (OpenAi, "localhost:8000", "http://localhost:8000/v1/"),
            (OpenAi, " HTTP://h/v1/ ", "http://h/v1/"),
            (OpenAi, "https://h/api/v4#KEY", "https://h/api/v4/"),
            (OpenAi, "http://h/v1/chat/completions?a=1", "http://h/v1/?a=1"),
            (Anthropic, "https://h/anthropic", "https://h/anthropic/v1/"),
            (Anthropic, "https://h/v1/messages", "https://h/v1/"),
            (Gemini, "https://h", "https://h/v1beta/"),
            (Gemini, "https://h/v1", "https://h/v1/"),
            (Ollama, "http://h:11434/v1", "http://h:11434/"),
        ] {
            let address: Address = given.parse().unwrap();
            assert_eq!(address.base(provider).as_str(), base);
        }
    }
}
