//! One request to a server: its conversation, address and headers, and what a refusal of it means.

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde::{Deserialize, Serialize};

use super::client::{header, http_client, retry_after, root_cause};
use super::provider::BEARER_TOKEN;
use super::{Provider, hosted};
use crate::backend::fault;
use crate::call::{Failure, FailureKind};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct HttpRequest {
    /// The process that asks.
    pub parent: u32,
    /// Whether the model's window is wanted, in place of a reply.
    pub asks_for_window: bool,
    pub provider: Provider,
    pub model: String,
    pub base: String,
    /// The child reads the key from its own environment.
    pub key_variable: Option<String>,
    pub login: String,
    pub system: String,
    pub history: Vec<Exchange>,
    pub prompt: String,
    /// Where the blocks of the prompt's shared start end.
    pub cuts: Vec<usize>,
    pub is_hosted: bool,
    pub window: usize,
    /// A limit of our own, at which a reply counts as whole.
    pub length: Option<u32>,
    pub temperature: Option<f64>,
    pub schema: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub prompt: String,
    pub reply: String,
}

/// A message of the conversation, in the blocks that a provider may cache one by one.
pub(super) struct Message<'a> {
    pub role: &'static str,
    pub blocks: Vec<Block<'a>>,
}

pub(super) struct Block<'a> {
    pub text: &'a str,
    /// Whether the provider is asked to cache all up to here.
    pub is_breakpoint: bool,
}

impl Message<'_> {
    pub fn text(&self) -> String {
        self.blocks.iter().map(|block| block.text).collect()
    }
}

pub(super) struct Refusal {
    pub failure: Box<Failure>,
    pub retry_after_seconds: Option<u64>,
    /// Whether our own limit on the length left no room for a reply, or could not be asked for.
    pub is_starved: bool,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { failure: Box::new(failure), retry_after_seconds: None, is_starved: false }
    }
}

impl HttpRequest {
    pub fn key(&self) -> Option<String> {
        super::variable(self.key_variable.as_ref()?)
    }

    /// The conversation. A teammate's earlier exchanges come after the first block, which holds the
    /// documents, so that every request starts alike.
    pub fn messages(&self) -> Vec<Message<'_>> {
        let plain = |text| Block { text, is_breakpoint: false };
        let starts = [0].into_iter().chain(self.cuts.iter().copied());
        let ends = self.cuts.iter().copied().chain([self.prompt.len()]);
        let shared = self.cuts.len();
        // Providers take four breakpoints: these are the documents, and the last two ends of the history.
        let mut blocks: Vec<_> = (starts.zip(ends).enumerate())
            .map(|(at, (start, end))| Block {
                text: &self.prompt[start..end],
                is_breakpoint: at < shared
                    && (at == 0 || (at + 2 >= shared && self.history.is_empty())),
            })
            .collect();
        let mut messages = Vec::new();
        for exchange in &self.history {
            let mut asked: Vec<_> =
                blocks.drain(..usize::from(shared > 0 && messages.is_empty())).collect();
            asked.push(plain(&exchange.prompt));
            messages.push(Message { role: "user", blocks: asked });
            messages.push(Message { role: "assistant", blocks: vec![plain(&exchange.reply)] });
        }
        messages.push(Message { role: "user", blocks });
        messages
    }

    /// The address of one of the API's paths, with the query that the server's address has.
    pub fn url(&self, path: &str) -> String {
        let joint = if path.contains('?') { '&' } else { '?' };
        let query = self.base.split_once('?').map(|(_, query)| format!("{joint}{query}"));
        format!("{}{path}{}", self.server(), query.unwrap_or_default())
    }

    /// The key, if there is one, and what else the API wants with every request.
    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let key = self.key().map(|key| match self.provider {
            Provider::Anthropic if self.key_variable.as_deref() != Some(BEARER_TOKEN) => {
                ("x-api-key", key)
            }
            Provider::Gemini => ("x-goog-api-key", key),
            _ => ("authorization", format!("Bearer {key}")),
        });
        let version = (self.provider == Provider::Anthropic)
            .then(|| ("anthropic-version", "2023-06-01".to_owned()));
        key.into_iter().chain(version).collect()
    }

    pub fn with_headers(&self, request: RequestBuilder) -> RequestBuilder {
        self.headers()
            .into_iter()
            .fold(request, |request, (name, value)| request.header(name, value))
    }

    /// The address without its query, which may hold a secret.
    pub fn server(&self) -> &str {
        self.base.split('?').next().unwrap_or_default()
    }

    pub fn client(&self) -> Result<Client, Failure> {
        let setup = |cause: String| Failure::new(FailureKind::Setup, cause);
        if self.key().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(setup("The key holds a space or a character that no key has".to_owned())
                .remedy(&self.login));
        }
        http_client(&self.base).map_err(setup)
    }

    pub fn refused(&self, status: u16, headers: &HeaderMap, body: &str) -> Refusal {
        let mut failure = fault::judge(Some(status), body, &self.login);
        if self.provider == Provider::Ollama && status == 404 {
            failure = failure.remedy(format!("Run `ollama pull {}`.", self.model));
        }
        match (header(headers, "x-should-retry"), failure.kind) {
            (Some("false"), FailureKind::Outage) => failure.kind = FailureKind::Crashed,
            (Some("true"), FailureKind::Crashed) => failure.kind = FailureKind::Outage,
            _ => {}
        }
        let seconds =
            retry_after(headers).map(|wait| wait.as_secs_f64()).or_else(|| retry_delay(body));
        Refusal {
            failure: Box::new(failure),
            retry_after_seconds: seconds.map(|seconds| seconds.ceil() as u64),
            is_starved: matches!(status, 400 | 422) && body.contains(hosted::TEMPLATE_OPTIONS),
        }
    }

    /// An error that came in a stream which had begun well.
    pub fn interrupted(&self, body: &str) -> Refusal {
        fault::judge_in_stream(body, &self.login).into()
    }

    pub fn disconnected(&self, error: &(dyn std::error::Error + 'static)) -> Refusal {
        let cause = root_cause(error);
        if !error.downcast_ref().is_some_and(reqwest::Error::is_connect) {
            let cause = format!("The connection was lost: {cause}");
            return Failure::new(FailureKind::Outage, cause).into();
        }
        let server = self.server();
        Failure::new(FailureKind::Outage, format!("Cannot reach {server}: {cause}"))
            .remedy("Check that the server is running, and its address.")
            .into()
    }
}

/// Gemini puts the wait in the body: `"retryDelay": "37s"`.
fn retry_delay(body: &str) -> Option<f64> {
    let body: serde_json::Value = serde_json::from_str(body).ok()?;
    let mut details = body["error"]["details"].as_array()?.iter();
    details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let seconds_to_wait = |value: &str| {
            let headers =
                HeaderMap::from_iter([(reqwest::header::RETRY_AFTER, value.parse().unwrap())]);
            retry_after(&headers).map(|wait| wait.as_secs_f64().ceil() as u64)
        };
        assert_eq!(seconds_to_wait("1.2"), Some(2));
        assert_eq!(seconds_to_wait("Wed, 21 Oct 2015 07:28:00 GMT"), Some(0));
        assert!(seconds_to_wait("Fri, 01 Jan 2500 00:00:00 GMT") > Some(86_400));
        assert_eq!(seconds_to_wait("soon"), None);
        assert_eq!(retry_delay(r#"{"error":{"details":[{},{"retryDelay":"36.2s"}]}}"#), Some(36.2));
    }
}
