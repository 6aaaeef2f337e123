//! What a party asks of a back end, and what comes back.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind};

/// One request for one reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// The guest's label; `Gaia` for the moderator.
    pub speaker: String,
    /// `turn`, `summary`, `closing`, `dev-story` and so on.
    pub task: String,
    /// From 1; 0 outside a party.
    pub round: u32,
    /// Who is speaking. A back end with no place for it puts it before the prompt.
    pub system: String,
    pub prompt: String,
    /// Words for the embedded model to continue from. They are streamed and returned as the
    /// start of its reply. Other back ends ignore them.
    pub opening: Option<String>,
    /// How many bytes at the start of `prompt` are the same for every speaker.
    pub shared: usize,
    /// How many tokens a small model may generate; it then stops at a sentence's end.
    pub length: Option<u32>,
    /// Text from which the embedded model may not copy a phrase. Other back ends ignore it.
    pub avoid: String,
    /// Whether faithfulness matters more than variety, as in a summary.
    pub precise: bool,
    /// The JSON schema that the reply must follow, where the back end can enforce one.
    pub schema: Option<serde_json::Value>,
    pub access: Access,
    /// Whether to continue this speaker's conversation instead of starting a fresh context.
    pub teammate: bool,
    pub story: Option<Story>,
    /// Seconds allowed, where they differ from those of a turn.
    pub timeout: Option<u64>,
}

/// What an agent program may do in the project.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    #[default]
    Discussion,
    ReadOnly,
    /// Edit the project's files, and run the commands that start with one of these.
    Coding {
        commands: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Story {
    /// `epic-{id}` for an epic's tasks.
    pub key: String,
    pub file: String,
}

/// A whole reply: never empty, and free of control characters.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub usage: Usage,
    pub dispatch: Dispatch,
    /// The back end that spoke, without anything secret: `openai:gpt-5`, `cmd`.
    pub backend: String,
    /// The milliseconds until its first words came.
    pub wait_ms: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dispatch {
    #[default]
    Fresh,
    Teammate,
    /// A teammate was asked for, and the back end cannot keep a conversation.
    Fallback,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// How much of `input` the provider read from its cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cached: u64,
    /// US dollars, where the back end says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Whether any of the tokens were counted from characters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

fn is_zero(tokens: &u64) -> bool {
    *tokens == 0
}

impl Usage {
    pub fn total(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// `1234 tokens`, or `about 1234 tokens, 800 from the cache, $0.02`.
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.estimated { "about " } else { "" };
        write!(f, "{about}{} tokens", self.total())?;
        if self.cached > 0 {
            write!(f, ", {} from the cache", self.cached)?;
        }
        self.cost.map_or(Ok(()), |cost| write!(f, ", ${cost:.2}"))
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cached = self.cached.saturating_add(other.cached);
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|sum, cost| sum + cost);
        self.estimated = self.estimated || other.estimated;
    }
}

/// Why a call gave no reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// In the provider's words, where it gave any.
    pub cause: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What the failed attempts are known to have cost.
    #[serde(default)]
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// A bad key, a missing login, an unknown model, a program that is not installed:
    /// every call to this back end will fail until the user acts.
    Setup,
    /// A rate limit, a server error, no connection or a dropped stream, after the retries.
    Outage,
    Timeout,
    /// The participant crashed or exited non-zero, or this one request was refused.
    Crashed,
    Empty,
    /// The reply stopped part-way, or passed the limit on its size.
    Truncated,
    /// The reply was not the speaker's own: a copy, or someone else's part.
    Rejected,
    /// The facilitator skipped the turn, or the program was interrupted.
    Cancelled,
}

impl Failure {
    pub fn new(kind: FailureKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), remedy: None, usage: Usage::default() }
    }

    /// An error after which no call can succeed until the user acts.
    pub fn setup(error: Error) -> Self {
        Self { kind: FailureKind::Setup, ..error.into() }
    }

    #[must_use]
    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

/// What a back end can do, and what prompts must allow for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    /// Tokens of prompt and reply together.
    pub window: usize,
    /// Whether the model is too small to follow a format, so that it needs short prompts and one
    /// question a call.
    pub small: bool,
    /// Whether it can hold a reply to a JSON schema.
    pub schema: bool,
    /// Whether it can read and edit the project's files.
    pub tools: bool,
    /// Whether it can keep a speaker's conversation from call to call.
    pub conversation: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { remedy: error.hint.clone(), ..Self::new(FailureKind::Crashed, error.message()) }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let mut error = Self::of(ErrorKind::Backend, failure.cause);
        error.hint = failure.remedy;
        error
    }
}

/// The cause, with the remedy on the line below.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n{remedy}"))
    }
}
