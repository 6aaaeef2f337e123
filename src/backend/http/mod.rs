//! Our side of the HTTP back ends: which server gets which key, and what a teammate remembers.
//! The request itself is made by a [`child`] process.

mod bound;
mod child;
pub mod client;
pub mod environment;
pub mod fork_server;
mod hosted;
mod last_frames;
mod models;
mod ollama;
mod prefix;
mod provider;
mod request;
mod speech;
mod window;

use std::collections::HashMap;

use async_trait::async_trait;

use super::attempt::{Limit, Outcome, Reporter};
use super::frames;
use super::health::Health;
use super::process::{self, Process};
use super::spec::Kind;
use super::wire::Frame;
use super::{Options, model_size};
use crate::backend::Backend;
use crate::call::{Call, Capabilities, Failure, FailureKind};
use crate::text;
use environment::variable;
use prefix::Prefix;
use request::{Exchange, HttpRequest};

pub use provider::{Address, Provider};

/// Tokens of a window that are kept for the reply.
const REPLY_ROOM: usize = 1_024;

pub struct Server {
    provider: Provider,
    model: String,
    base: String,
    key_variable: Option<String>,
    /// How to give this server a key.
    login: String,
    capabilities: Capabilities,
    /// Whether the provider itself serves the model.
    is_hosted: bool,
    /// Whether the server has yet to be asked for the model's window.
    window_is_assumed: bool,
    /// The setting `small_model`.
    small_model: Option<bool>,
    prefix: Prefix,
    /// Each teammate's conversation so far.
    histories: HashMap<String, Vec<Exchange>>,
    /// Only ever an idle one: one that is interrupted is ended, with its child.
    fork_server: Option<Process>,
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
        let (key_variable, usual) = match address.key_variable.as_deref() {
            Some(named) => (variable(named).map(|_| named), Some(named)),
            None if environment::belongs_to(provider, &address) => (
                environment::key_variable(provider, hosted.is_some()),
                provider.key_variables().first().copied(),
            ),
            None => (None, None),
        };
        let login = match key_variable.or(usual) {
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
            capabilities: options.adjust(model_size::over_http(
                model,
                hosted.or_else(|| model_size::window_by_name(model)),
            )),
            is_hosted: hosted.is_some(),
            // OpenAI's own list of models gives no windows.
            window_is_assumed: options.window.is_none()
                && !(provider == Provider::OpenAi && hosted.is_some()),
            small_model: options.small_model,
            prefix: Prefix::default(),
            histories: HashMap::new(),
            fork_server: None,
        })
    }

    /// The variable that holds this server's key, and the key.
    pub fn key(&self) -> Option<(&str, String)> {
        let name = self.key_variable.as_deref()?;
        Some((name, variable(name)?))
    }

    /// The chat models that the server lists, the best first. `None` where it gives no list.
    pub async fn suggested_models(&self) -> Option<Vec<String>> {
        let request = self.request(&Call::default(), Vec::new());
        let listed =
            bound::bounded(0, models::list(&request, &request.client().ok()?)).await.ok()??;
        Some(models::suggested(self.provider, &listed))
    }

    /// Has a child make the request, and gives its last frame.
    async fn send(
        &mut self,
        request: &HttpRequest,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Frame, Failure> {
        let idle = self.fork_server.take().and_then(|mut idle| idle.is_running().then_some(idle));
        let mut process =
            idle.map_or_else(|| Process::start(process::own_lightly("__http")), Ok)?;
        let last = frames::exchange(
            &mut process,
            &frames::line(request)?,
            "The HTTP client",
            reporter,
            limit,
        )
        .await;
        if last.is_ok() && fork_server::FORKS {
            self.fork_server = Some(process);
        } else {
            process.stop().await;
        }
        last
    }

    /// The window to use, given the server's word. A server that does not say leaves the assumed one.
    fn window(&self, served: Option<usize>) -> usize {
        match served {
            Some(window) if self.small_model == Some(false) => window,
            Some(window) => model_size::over_http(&self.model, Some(window)).window,
            None => self.capabilities.window,
        }
    }
}

#[async_trait(?Send)]
impl Backend for Server {
    async fn prepare(
        &mut self,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Capabilities, Failure> {
        if self.window_is_assumed {
            let request =
                HttpRequest { asks_for_window: true, ..self.request(&Call::default(), Vec::new()) };
            let served = match self.send(&request, reporter, limit).await {
                Ok(Frame::Window(served)) => served,
                Err(failure) if failure.kind == FailureKind::Cancelled => return Err(failure),
                _ => None,
            };
            (self.capabilities.window, self.window_is_assumed) = (self.window(served), false);
        }
        Ok(self.capabilities)
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let cuts = self.prefix.cuts(&call.prompt[..call.shared]);
        let request = self.request(call, cuts);
        let reply = frames::outcome(self.send(&request, reporter, limit).await?)?;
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

    async fn close(&mut self) {
        if let Some(process) = self.fork_server.take() {
            process.stop().await;
        }
    }

    async fn examine(&self) -> Result<Health, Failure> {
        let request = self.request(&Call::default(), Vec::new());
        let client = request.client()?;
        let (mut health, listed) = bound::bounded(0, models::examine(&request, &client)).await??;
        let served = bound::bounded(0, window::given_list(&request, &client, &listed)).await?;
        let window = self.window(served.filter(|_| self.window_is_assumed));
        // Ollama is told the window, so its own figure is no limit.
        if let Some(served) =
            served.filter(|served| *served < window && self.provider != Provider::Ollama)
        {
            health.doubt(
                format!("The server takes {served} tokens, and prompts are made for {window}"),
                "Take `window` out of the settings, and the server's figure is used.",
            );
        }
        health.found += &format!(". Prompts are made for {window} tokens");
        Ok(health)
    }
}

impl Server {
    fn request(&self, call: &Call, cuts: Vec<usize>) -> HttpRequest {
        let small = self.capabilities.small;
        let takes_temperature = small && !self.is_hosted && self.provider != Provider::Anthropic;
        HttpRequest {
            parent: std::process::id(),
            asks_for_window: false,
            provider: self.provider,
            model: self.model.clone(),
            base: self.base.clone(),
            key_variable: self.key_variable.clone(),
            login: self.login.clone(),
            system: call.system.clone(),
            history: self.history(call),
            prompt: call.prompt.clone(),
            cuts,
            is_hosted: self.is_hosted,
            window: self.capabilities.window,
            length: if small { call.length } else { None },
            schema: call.schema.clone(),
            // Hosted models keep their own default: some refuse any other.
            temperature: takes_temperature.then_some(if call.precise { 0.2 } else { 0.6 }),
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
    environment::address(provider)
}
