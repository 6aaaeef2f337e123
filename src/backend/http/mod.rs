//! Our side of the HTTP back ends: which server gets which key, and what a teammate remembers.
//! The request itself is made by a [`child`] process.

mod bound;
pub mod child;
mod hosted;
mod models;
mod ollama;
mod provider;
mod speech;

use std::collections::HashMap;

use async_trait::async_trait;

use super::attempt::{Limit, Outcome, Reporter};
use super::frames::{self, Listener};
use super::health::Health;
use super::spec::Kind;
use super::{Options, model_size, process};
use crate::backend::Backend;
use crate::call::{Call, Capabilities, Failure, FailureKind};
use crate::error::Error;
use crate::text;
use child::{Exchange, HttpRequest};

pub use provider::{Address, Provider};

/// Tokens of a window that are kept for the reply.
const REPLY_ROOM: usize = 1_024;

#[derive(Debug)]
pub struct Server {
    provider: Provider,
    model: String,
    base: String,
    key_variable: Option<String>,
    /// How to give this server a key.
    login: String,
    pub capabilities: Capabilities,
    /// Each teammate's conversation so far.
    histories: HashMap<String, Vec<Exchange>>,
}

impl Server {
    pub fn find(
        provider: Provider,
        model: &str,
        own: Option<&Address>,
        options: &Options,
    ) -> Result<Self, Failure> {
        let chosen = match own {
            Some(address) => Some(address.clone()),
            None => configured_address(provider, options)?,
        };
        let hosted = if chosen.is_none() { provider.hosted_window() } else { None };
        let address: Address = match chosen {
            Some(address) => address,
            None => provider.own_address().parse().map_err(Failure::setup)?,
        };
        let variables: Vec<&str> = match &address.key_variable {
            Some(named) => vec![named],
            None if belongs_to(provider, &address) => provider.key_variables().to_vec(),
            None => Vec::new(),
        };
        let key_variable = variables.iter().copied().find(|v| variable(v).is_some());
        let login = match key_variable.or(variables.first().copied()) {
            Some(name) => format!("Set {name} to a valid key."),
            None => "This address gets a key only from a variable that it names. End it with #VARIABLE, as in https://host/v1#MY_KEY.".to_owned(),
        };
        if key_variable.is_none() && (hosted.is_some() || address.key_variable.is_some()) {
            let cause = format!("There is no key for {}:{model}", provider.name());
            return Err(Failure::new(FailureKind::Setup, cause).remedy(login));
        }
        Ok(Self {
            provider,
            model: model.to_owned(),
            base: address.base(provider).into(),
            key_variable: key_variable.map(str::to_owned),
            login,
            capabilities: options.adjust(model_size::over_http(model, hosted)),
            histories: HashMap::new(),
        })
    }

    /// The variable that holds this server's key, and the key.
    pub fn key(&self) -> Option<(&str, String)> {
        let name = self.key_variable.as_deref()?;
        Some((name, variable(name)?))
    }
}

#[async_trait(?Send)]
impl Backend for Server {
    async fn prepare(
        &mut self,
        _: &mut Reporter<'_>,
        _: Limit<'_>,
    ) -> Result<Capabilities, Failure> {
        Ok(self.capabilities)
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let request = self.request(call);
        let mut listener = Listener::new(reporter);
        let ended = process::run(
            process::own_lightly("__http"),
            &frames::line(&request)?,
            limit,
            &mut |pipe, bytes| listener.hear(pipe, bytes),
        )
        .await?;
        let reply = frames::outcome(listener.last(ended, "The HTTP client")?)?;
        if call.teammate && !reply.text.trim().is_empty() {
            let mut history = request.history;
            // The shared start comes again with every call, so the conversation need not keep it.
            history.push(Exchange {
                prompt: request.prompt[call.shared..].trim_start().to_owned(),
                reply: reply.text.clone(),
            });
            self.histories.insert(call.speaker.clone(), history);
        }
        Ok(reply)
    }

    async fn examine(&self) -> Result<Health, Failure> {
        bound::bounded(0, models::examine(&self.request(&Call::default()))).await?
    }
}

impl Server {
    fn request(&self, call: &Call) -> HttpRequest {
        let small = self.capabilities.small;
        HttpRequest {
            parent: std::process::id(),
            provider: self.provider,
            model: self.model.clone(),
            base: self.base.clone(),
            key_variable: self.key_variable.clone(),
            login: self.login.clone(),
            system: call.system.clone(),
            history: self.history(call),
            prompt: call.prompt.clone(),
            window: self.capabilities.window,
            length: if small { call.length } else { None },
            schema: call.schema.clone(),
            // Larger models keep their own default: some refuse any other.
            temperature: small.then_some(if call.precise { 0.2 } else { 0.6 }),
        }
    }

    /// As many of a teammate's latest exchanges as fit in the window beside this call.
    fn history(&self, call: &Call) -> Vec<Exchange> {
        let (true, Some(history)) = (call.teammate, self.histories.get(&call.speaker)) else {
            return Vec::new();
        };
        let tokens =
            |one: &str, other: &str| text::estimate_tokens(one) + text::estimate_tokens(other);
        let mut used = REPLY_ROOM + tokens(&call.system, &call.prompt);
        let overflowing = history.iter().rposition(|exchange| {
            used += tokens(&exchange.prompt, &exchange.reply);
            used > self.capabilities.window
        });
        history[overflowing.map_or(0, |index| index + 1)..].to_vec()
    }
}

/// `--base-url` belongs to the default back end's provider, or to `openai:` when the default has
/// none. Other providers in the room keep their own addresses, so no key goes astray.
fn configured_address(provider: Provider, options: &Options) -> Result<Option<Address>, Failure> {
    let owner = match options.default.0 {
        Kind::Http { provider, .. } => provider,
        _ => Provider::OpenAi,
    };
    if let Some(given) = &options.base_url
        && owner == provider
    {
        return given.parse().map(Some).map_err(Failure::setup);
    }
    address_in_variable(provider)
}

/// Whether the provider's usual key is meant for `address`: it is the provider's own, or the one
/// in the provider's own variable.
fn belongs_to(provider: Provider, address: &Address) -> bool {
    let hosted =
        if provider == Provider::Ollama { "https://ollama.com" } else { provider.own_address() };
    let own = [provider.own_address(), hosted].into_iter().filter_map(|url| url.parse().ok());
    own.chain(address_in_variable(provider).ok().flatten())
        .any(|known: Address| known.base(provider).origin() == address.base(provider).origin())
}

fn address_in_variable(provider: Provider) -> Result<Option<Address>, Failure> {
    let name = provider.address_variable();
    variable(name)
        .map(|given| {
            // Ollama takes a bare host to mean its usual port.
            let bare = provider == Provider::Ollama && !given.contains([':', '/']);
            let port = if bare { ":11434" } else { "" };
            format!("{given}{port}")
                .parse()
                .map_err(|error: Error| Failure::setup(error.prefixed(format_args!("{name}: "))))
        })
        .transpose()
}

/// The variables in which the providers' own tools look for another address.
pub fn address_variables() -> [&'static str; 4] {
    Provider::ALL.map(Provider::address_variable)
}

/// A variable's value, unless it is blank. Keys are often pasted with a line end.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}
