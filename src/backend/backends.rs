//! What is true of every call, whoever answers it: the deadline, the retries, teammates, and a
//! reply that is whole, clean and counted.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::attempt::{self, ATTEMPTS, Limit, MAX_REPLY_BYTES, Outcome, Reporter, Retry};
use super::command::UserCommand;
use super::health::Health;
use super::http::Server;
use super::model_size;
use super::spec::{Kind, Spec};
use super::wire::Progress;
use super::worker::EmbeddedModel;
use crate::call::{Access, Call, Capabilities, Dispatch, Failure, FailureKind, Reply, Usage};
use crate::secrets::Secrets;
use crate::text;

/// The notice that a back end cannot keep a conversation. Scripts look for it on stderr.
pub const MODE_B_FALLBACK: &str = "MODE_B_FALLBACK";

const TURN_TIMEOUT: Duration = Duration::from_secs(300);
/// A provider that asks for a longer wait will not be back in time for this turn.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_CAUSE_CHARS: usize = 600;
const ASK_AGAIN: &str = "Your last reply was empty. Please give your reply now.";

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub project: PathBuf,
    pub cache: PathBuf,
    /// The party's back end: `base_url` is its provider's address, and no other's.
    pub default: Spec,
    pub base_url: Option<String>,
    /// For a turn, retries included.
    pub timeout: Option<Duration>,
    pub window: Option<usize>,
    pub small_model: Option<bool>,
    /// They are masked in every prompt, reply and error.
    pub secrets: Secrets,
}

impl Options {
    pub(super) fn adjust(&self, capabilities: Capabilities) -> Capabilities {
        Capabilities {
            window: self.window.unwrap_or(capabilities.window),
            small: self.small_model.unwrap_or(capabilities.small),
        }
    }
}

/// The back ends of one party, each set up when it is first needed.
pub struct Backends {
    options: Options,
    secrets: Secrets,
    ready: HashMap<Spec, Backend>,
    told_of_fallback: bool,
}

enum Backend {
    Local(Box<EmbeddedModel>),
    Http(Server),
    Agent(Agent),
    Command(UserCommand),
}

impl Backends {
    pub fn new(options: Options) -> Self {
        Self {
            secrets: options.secrets.clone(),
            options,
            ready: HashMap::new(),
            told_of_fallback: false,
        }
    }

    /// Finds the program or the key, or loads the embedded model. Spends nothing.
    pub async fn prepare(
        &mut self,
        spec: &Spec,
        report: &mut dyn FnMut(Progress),
        cancel: &CancellationToken,
    ) -> Result<Capabilities, Failure> {
        let mut reporter = Reporter::new(report, self.secrets.clone());
        let capabilities = match self.backend(spec) {
            // A download takes as long as it takes.
            Ok(Backend::Local(worker)) => {
                let loaded = worker.load(&mut reporter, Limit::new(cancel, None)).await;
                // A setting made for a server cannot give the embedded model a larger window.
                loaded.map(|own| Capabilities {
                    window: own.window.min(self.options.adjust(own).window),
                    ..self.options.adjust(own)
                })
            }
            Ok(Backend::Http(server)) => Ok(server.capabilities),
            Ok(_) => Ok(self.options.adjust(model_size::PROGRAM)),
            Err(failure) => Err(failure),
        };
        capabilities.map_err(|failure| presentable(failure, &self.secrets))
    }

    /// Goes further than [`Self::prepare`] with a server or a program, and still spends nothing.
    pub async fn examine(&mut self, spec: &Spec) -> Result<Health, Failure> {
        let health = match self.backend(spec) {
            Ok(Backend::Local(_)) => Ok(Health::new(
                "built in; its model is fetched when it is first needed",
            )),
            Ok(Backend::Http(server)) => server.examine().await,
            Ok(Backend::Agent(agent)) => agent.examine().await,
            Ok(Backend::Command(command)) => Ok(Health::new(command.program.display().to_string())),
            Err(failure) => Err(failure),
        };
        health.map_err(|failure| presentable(failure, &self.secrets))
    }

    /// Text that was streamed by a call that fails is withdrawn before it returns.
    pub async fn call(
        &mut self,
        spec: &Spec,
        call: &Call,
        report: &mut dyn FnMut(Progress),
        cancel: &CancellationToken,
    ) -> Result<Reply, Failure> {
        if cancel.is_cancelled() {
            return Err(attempt::cancelled());
        }
        self.prepare(spec, report, cancel).await?;
        let dispatch = dispatch(spec, call);
        if dispatch == Dispatch::Fallback && !std::mem::replace(&mut self.told_of_fallback, true) {
            report(Progress::Notice(MODE_B_FALLBACK.to_owned()));
        }
        let call = Call {
            teammate: dispatch == Dispatch::Teammate,
            system: self.secrets.mask(&call.system),
            prompt: self.secrets.mask(&call.prompt),
            ..call.clone()
        };
        let allowed = call.timeout.map(Duration::from_secs);
        let allowed = allowed.or(self.options.timeout).unwrap_or(TURN_TIMEOUT);
        let limit = Limit::new(cancel, Some(allowed));
        let secrets = self.secrets.clone();
        let mut reporter = Reporter::new(report, secrets.clone());
        match self
            .backend(spec)?
            .persist(call, &mut reporter, limit)
            .await
        {
            Ok(reply) => Ok(Reply {
                text: secrets.mask_values(&reply.text),
                usage: reply.usage,
                dispatch,
                backend: spec.name(),
            }),
            Err(failure) => Err(presentable(failure, &secrets)),
        }
    }

    /// Ends the embedded model, and deletes the conversations that agent programs stored for us.
    pub async fn close(self) {
        for backend in self.ready.into_values() {
            match backend {
                Backend::Local(worker) => worker.close().await,
                Backend::Agent(agent) => agent.close().await,
                Backend::Http(_) | Backend::Command(_) => {}
            }
        }
    }

    fn backend(&mut self, spec: &Spec) -> Result<&mut Backend, Failure> {
        let place = match self.ready.entry(spec.clone()) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(place) => place,
        };
        let options = &self.options;
        Ok(place.insert(match &spec.0 {
            Kind::Local(model) => {
                Backend::Local(Box::new(EmbeddedModel::new(model.clone(), &options.cache)?))
            }
            Kind::Http {
                provider,
                model,
                address,
            } => {
                let server = Server::find(*provider, model, address.as_ref(), options)?;
                if let Some((variable, key)) = server.key() {
                    self.secrets.add_key(variable, &key);
                }
                Backend::Http(server)
            }
            Kind::Agent(program, model) => {
                Backend::Agent(Agent::find(*program, model.clone(), options)?)
            }
            Kind::Command(words) => Backend::Command(UserCommand::find(words, &options.project)?),
        }))
    }
}

impl Backend {
    /// Tries until there is a reply, or no reason or time to try again.
    async fn persist(
        &mut self,
        mut call: Call,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Reply, Failure> {
        let mut usage = Usage::default();
        let mut attempt: u32 = 1;
        let mut may_ask_again = call.teammate;
        let failure = loop {
            let setback = match self.ask(&call, reporter, limit).await {
                Ok(reply) => {
                    usage += reply.usage;
                    return Ok(Reply { usage, ..reply });
                }
                Err(setback) => setback,
            };
            let mut failure = setback.failure;
            usage += failure.usage;
            reporter.send(Progress::Withdrawn);
            if failure.kind == FailureKind::Empty && std::mem::take(&mut may_ask_again) {
                call.prompt = format!("{}\n\n{ASK_AGAIN}", call.prompt);
                continue;
            }
            let wait_seconds: u64 = match setback.retry {
                Retry::Soon if attempt < ATTEMPTS => 1 << (attempt - 1),
                Retry::AfterSeconds(seconds) if attempt < ATTEMPTS => seconds,
                _ => break failure,
            };
            let wait = Duration::from_secs(wait_seconds);
            if wait >= limit.left().min(LONGEST_WAIT) {
                if setback.retry != Retry::Soon {
                    failure.remedy = Some(format!("The provider asks to wait {wait_seconds} s."));
                }
                break failure;
            }
            attempt += 1;
            reporter.send(Progress::Retrying {
                attempt,
                of: ATTEMPTS,
                wait_seconds,
                cause: failure.cause,
            });
            if let Ok(stopped) = tokio::time::timeout(wait, limit.reached()).await {
                break stopped;
            }
        };
        Err(Failure { usage, ..failure })
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let reply = match self {
            Self::Local(worker) => worker.ask(call, reporter, limit).await,
            Self::Http(server) => server.ask(call, reporter, limit).await,
            Self::Agent(agent) => agent.ask(call, reporter, limit).await,
            Self::Command(command) => command.ask(call, reporter, limit).await,
        }?;
        Ok(whole(reply, call)?)
    }
}

/// Whoever reviews or changes a story starts afresh, whatever was asked.
fn dispatch(spec: &Spec, call: &Call) -> Dispatch {
    let guest = match call.access {
        Access::Discussion => true,
        Access::ReadOnly => call.story.is_none(),
        Access::Coding { .. } => false,
    };
    match spec.0 {
        _ if !(call.teammate && guest) => Dispatch::Fresh,
        Kind::Http { .. } | Kind::Agent(..) => Dispatch::Teammate,
        Kind::Local(_) | Kind::Command(_) => Dispatch::Fallback,
    }
}

fn whole(reply: Reply, call: &Call) -> Result<Reply, Failure> {
    let mut usage = reply.usage;
    if usage.total() == 0 {
        let tokens = |words: &str| text::estimate_tokens(words) as u64;
        usage.input = tokens(&call.system) + tokens(&call.prompt);
        usage.output = tokens(&reply.text);
        usage.estimated = true;
    }
    let text = text::clean(&reply.text).trim().to_owned();
    let failure = match text.len() {
        0 => Failure::new(FailureKind::Empty, "The reply was empty"),
        1..=MAX_REPLY_BYTES => {
            return Ok(Reply {
                text,
                usage,
                ..reply
            });
        }
        _ => attempt::too_long(),
    };
    Err(Failure { usage, ..failure })
}

/// One short line with no key in it.
fn presentable(failure: Failure, secrets: &Secrets) -> Failure {
    let cause = secrets.mask_error(&text::one_line(&failure.cause));
    Failure {
        cause: text::shorten(&cause, MAX_CAUSE_CHARS),
        ..failure
    }
}
