//! What is true of every call, whoever answers it: the deadline, the retries, teammates, and a
//! reply that is whole, clean and counted.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Backend;
use super::agent::Agent;
use super::attempt::{self, ATTEMPTS, Limit, MAX_REPLY_BYTES, Reporter, Retry};
use super::command::UserCommand;
use super::embedded_client::EmbeddedModel;
use super::health::Health;
use super::http::Server;
use super::spec::{Kind, Spec};
use super::wire::Progress;
use crate::call::{Access, Call, Capabilities, Dispatch, Failure, FailureKind, Reply, Usage};
use crate::secrets::Secrets;
use crate::text;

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
    /// Whether the calls are a party's turns, which may start no party themselves.
    pub is_party: bool,
}

impl Options {
    pub(super) fn adjust(&self, own: Capabilities) -> Capabilities {
        Capabilities {
            window: self.window.unwrap_or(own.window),
            small: self.small_model.unwrap_or(own.small),
            ..own
        }
    }
}

/// The back ends of one party, each set up when it is first needed.
pub struct Backends {
    /// Cancelling it ends the call under way, and every later one until it is replaced.
    pub cancel: CancellationToken,
    options: Options,
    ready: HashMap<Spec, Box<dyn Backend>>,
    told_of_fallback: bool,
    /// Those that have refused a call with a schema, and answered it without one.
    without_schemas: HashSet<Spec>,
}

impl Backends {
    pub fn new(options: Options) -> Self {
        Self {
            cancel: CancellationToken::new(),
            options,
            ready: HashMap::new(),
            told_of_fallback: false,
            without_schemas: HashSet::new(),
        }
    }

    /// Makes these the back ends of a party. Call it before any of them is prepared.
    pub fn for_a_party(mut self) -> Self {
        self.options.is_party = true;
        self
    }

    /// Finds the program or the key, or loads the embedded model. It spends nothing.
    pub async fn prepare(
        &mut self,
        spec: &Spec,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Capabilities, Failure> {
        let (mut reporter, cancel) =
            (Reporter::new(report, self.options.secrets.clone()), self.cancel.clone());
        // A download takes as long as it takes, so there is no deadline.
        let prepared =
            async { self.backend(spec)?.prepare(&mut reporter, Limit::new(&cancel, None)).await }
                .await;
        prepared.map_err(|failure| self.presentable(failure))
    }

    /// Goes further than [`Self::prepare`] with a server or a program, and still spends nothing.
    pub async fn examine(&mut self, spec: &Spec) -> Result<Health, Failure> {
        let health = async { self.backend(spec)?.examine().await }.await;
        health.map_err(|failure| self.presentable(failure))
    }

    /// Text that was streamed by a call that fails is withdrawn before it returns.
    pub async fn call(
        &mut self,
        spec: &Spec,
        call: &Call,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Failure> {
        if self.cancel.is_cancelled() {
            return Err(attempt::cancelled());
        }
        let capabilities = self.prepare(spec, report).await?;
        let dispatch = dispatch(capabilities, call);
        if dispatch == Dispatch::Fallback && !std::mem::replace(&mut self.told_of_fallback, true) {
            report(Progress::Fallback);
        }
        let (secrets, cancel) = (self.options.secrets.clone(), self.cancel.clone());
        let (shared, own) = call.prompt.split_at_checked(call.shared).unwrap_or(("", &call.prompt));
        let shared = secrets.mask(shared);
        let takes_schema = capabilities.schema && !self.without_schemas.contains(spec);
        let mut call = Call {
            teammate: dispatch == Dispatch::Teammate,
            system: secrets.mask(&call.system),
            shared: shared.len(),
            prompt: shared + &secrets.mask(own),
            schema: if takes_schema { call.schema.clone() } else { None },
            ..call.clone()
        };
        let allowed =
            call.timeout.map(Duration::from_secs).or(self.options.timeout).unwrap_or(TURN_TIMEOUT);
        let mut reporter = Reporter::new(report, secrets.clone());
        let limit = Limit::new(&cancel, Some(allowed));
        let mut reply =
            ask_with_retries(self.backend(spec)?, call.clone(), &mut reporter, limit).await;
        // Not every server behind a known API takes a schema, and the prompt describes it anyway.
        if reply
            .as_ref()
            .is_err_and(|failure| matches!(failure.kind, FailureKind::Crashed | FailureKind::Empty))
            && call.schema.take().is_some()
        {
            let spent = reply.err().map(|failure| failure.usage).unwrap_or_default();
            reply = ask_with_retries(self.backend(spec)?, call, &mut reporter, limit).await;
            let (Ok(Reply { usage, .. }) | Err(Failure { usage, .. })) = &mut reply;
            *usage += spent;
            self.without_schemas.extend(reply.is_ok().then(|| spec.clone()));
        }
        let reply = reply.map_err(|failure| self.presentable(failure))?;
        Ok(Reply {
            text: secrets.mask_values(&reply.text),
            usage: reply.usage,
            dispatch,
            backend: spec.name(),
            wait_ms: reporter.wait.unwrap_or_default().as_millis() as u64,
        })
    }

    /// Ends the embedded model, and deletes the conversations that agent programs stored for us.
    pub async fn close(&mut self) {
        for (_, mut backend) in self.ready.drain() {
            backend.close().await;
        }
    }

    fn backend(&mut self, spec: &Spec) -> Result<&mut dyn Backend, Failure> {
        let place = match self.ready.entry(spec.clone()) {
            Entry::Occupied(known) => return Ok(known.into_mut().as_mut()),
            Entry::Vacant(place) => place,
        };
        let options = &mut self.options;
        let backend: Box<dyn Backend> = match &spec.0 {
            Kind::Local(model) => Box::new(EmbeddedModel::new(model.clone(), options)?),
            Kind::Http { provider, model, address } => {
                let server = Server::find(*provider, model, address.as_ref(), options)?;
                if let Some((variable, key)) = server.key() {
                    options.secrets.add_key(variable, &key);
                }
                Box::new(server)
            }
            Kind::Agent(program, model) => Box::new(Agent::find(*program, model.clone(), options)?),
            Kind::Command(words) => Box::new(UserCommand::find(words, options)?),
            Kind::Worker(_) => {
                let cause = "A worker on another machine takes only the dev worker's and QA's tasks, and only through Paperclip";
                return Err(Failure::new(FailureKind::Setup, cause).remedy(
                    "Give `epic run` --paperclip URL, and give parties another --backend.",
                ));
            }
        };
        Ok(place.insert(backend).as_mut())
    }

    /// The failure with a cause of one short line, and no key in it.
    fn presentable(&self, failure: Failure) -> Failure {
        let cause = self.options.secrets.mask_error(&text::one_line(&failure.cause));
        Failure { cause: text::shorten(&cause, MAX_CAUSE_CHARS), ..failure }
    }
}

/// Tries until there is a reply, or no reason or time to try again.
async fn ask_with_retries(
    backend: &mut dyn Backend,
    mut call: Call,
    reporter: &mut Reporter<'_>,
    limit: Limit<'_>,
) -> Result<Reply, Failure> {
    let mut usage = Usage::default();
    let mut attempt: u32 = 1;
    let mut may_ask_again = call.teammate;
    let failure = loop {
        let setback = match backend
            .ask(&call, reporter, limit)
            .await
            .and_then(|reply| Ok(whole(reply, &call)?))
        {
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

/// Whoever reviews or changes a story starts afresh, whatever was asked.
fn dispatch(capabilities: Capabilities, call: &Call) -> Dispatch {
    let guest = match call.access {
        Access::Discussion => true,
        Access::ReadOnly => call.story.is_none(),
        Access::Coding { .. } => false,
    };
    if !(call.teammate && guest) {
        Dispatch::Fresh
    } else if capabilities.conversation {
        Dispatch::Teammate
    } else {
        Dispatch::Fallback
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
            return Ok(Reply { text, usage, ..reply });
        }
        _ => attempt::too_long(),
    };
    Err(Failure { usage, ..failure })
}
