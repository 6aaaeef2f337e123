//! What stops a command: its kind, what caused it, and the next step to take.
//!
//! A participant who fails is not an error but an event of the party.

use std::fmt;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Source = dyn std::error::Error + Send + Sync;

/// The exit codes that scripts depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// An epic run waits for a decision.
    Waiting = 3,
    Interrupted = 130,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Failed,
    /// The command line, or something typed, is wrong.
    Usage,
    /// A back end cannot be used, and another one might be.
    Backend,
    Interrupted,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    message: String,
    source: Option<Arc<Source>>,
    /// What to do next, shown on the line below the message.
    pub hint: Option<String>,
}

impl Error {
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None, hint: None }
    }

    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Failed, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Usage, message)
    }

    pub fn interrupted() -> Self {
        Self::of(ErrorKind::Interrupted, "Interrupted.")
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Puts words before the message, such as the name of the file that it is about.
    #[must_use]
    pub fn prefixed(self, words: impl fmt::Display) -> Self {
        Self { message: format!("{words}{}", self.message), ..self }
    }

    /// What went wrong and why, without the hint.
    pub fn message(&self) -> String {
        match &self.source {
            Some(source) => format!("{}: {source}", self.message),
            None => self.message.clone(),
        }
    }

    pub fn exit(&self) -> Exit {
        match self.kind {
            ErrorKind::Failed | ErrorKind::Backend => Exit::Failed,
            ErrorKind::Usage => Exit::Usage,
            ErrorKind::Interrupted => Exit::Interrupted,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.to_string() == other.to_string()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Turns a lower-level failure into an [`Error`] that says what was being attempted.
pub trait Context<T> {
    fn context(self, attempt: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Box<Source>>> Context<T> for std::result::Result<T, E> {
    fn context(self, attempt: impl fmt::Display) -> Result<T> {
        self.map_err(|source| Error {
            source: Some(source.into().into()),
            ..Error::new(attempt.to_string())
        })
    }
}
