//! The name of a back end, as `--backend` and the settings give it.

use std::net::IpAddr;
use std::str::FromStr;

use super::agent::Program;
use super::http::{Address, Provider};
use crate::error::{Error, Result};
use crate::text;

const FORMS: &str = "Use local[:MODEL], openai:MODEL, anthropic:MODEL, gemini:MODEL, \
    ollama:MODEL, claude[:MODEL], codex[:MODEL], opencode[:MODEL], gemini-cli[:MODEL] \
    or cmd:COMMAND.";

/// Characters in a back end's name, a command included.
const MAX_LENGTH: usize = 32_768;

/// The default is the embedded model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Spec(pub(super) Kind);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Local(Option<String>),
    Http {
        provider: Provider,
        model: String,
        address: Option<Address>,
    },
    Agent(Program, Option<String>),
    Command(Vec<String>),
    /// `gaia-party epic worker` at this address, which only Paperclip calls.
    Worker(String),
}

impl Default for Kind {
    fn default() -> Self {
        Self::Local(None)
    }
}

impl Spec {
    /// Safe to show and to store: it leaves out a command's words and a server's address.
    pub fn name(&self) -> String {
        let (kind, model) = match &self.0 {
            Kind::Local(model) => ("local", model.as_ref()),
            Kind::Http { provider, model, .. } => (provider.name(), Some(model)),
            Kind::Agent(program, model) => (program.name(), model.as_ref()),
            Kind::Command(_) => ("cmd", None),
            Kind::Worker(_) => ("worker", None),
        };
        model.map_or_else(|| kind.to_owned(), |model| format!("{kind}:{model}"))
    }

    pub fn edits_files(&self) -> bool {
        matches!(self.0, Kind::Agent(..) | Kind::Command(_) | Kind::Worker(_))
    }

    /// The address of a worker on another machine.
    pub fn worker(&self) -> Option<&str> {
        if let Kind::Worker(address) = &self.0 { Some(address) } else { None }
    }

    pub fn opencode_model(&self) -> Option<&str> {
        if let Kind::Agent(Program::OpenCode, model) = &self.0 { model.as_deref() } else { None }
    }

    /// The variable that this back end's own address names for its key.
    pub fn key_variable(&self) -> Option<&str> {
        match &self.0 {
            Kind::Http { address, .. } => address.as_ref()?.key_variable.as_deref(),
            _ => None,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.0, Kind::Local(_))
    }

    /// The environment variable that can move this back end to another address.
    pub fn address_variable(&self) -> Option<&'static str> {
        match &self.0 {
            Kind::Http { provider, address: None, .. } => Some(provider.address_variable()),
            _ => None,
        }
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if given.chars().nth(MAX_LENGTH).is_some() {
            return Err(Error::usage(format!(
                "The back end is longer than {MAX_LENGTH} characters"
            ))
            .hint("Put a long command in a script, and name the script."));
        }
        let (kind, rest) = given.split_once(':').unwrap_or((given, ""));
        let (kind, rest) = (text::fold(kind), rest.trim());
        if kind == "cmd" {
            return command(rest).map(Self);
        }
        if kind == "worker" {
            return worker(rest).map(Self);
        }
        if kind == "local" {
            return Ok(Self(Kind::Local(model(rest)?)));
        }
        if let Some(program) = Program::ALL.into_iter().find(|one| one.name() == kind) {
            return Ok(Self(Kind::Agent(program, model(rest)?)));
        }
        match Provider::ALL.into_iter().find(|one| one.name() == kind) {
            Some(provider) => http(provider, rest).map(Self),
            None => Err(Error::usage(format!(
                "There is no back end called '{}'",
                text::shorten(&kind, 40)
            ))
            .hint(FORMS)),
        }
    }
}

fn command(line: &str) -> Result<Kind> {
    let words = shell_words::split(line).map_err(|_| {
        Error::usage("The command after cmd: has a quote that is never closed")
            .hint("Close the quote, or put a backslash before it.")
    })?;
    if words.first().is_none_or(String::is_empty) {
        return Err(Error::usage("cmd: needs a command").hint("For example: cmd:./speak.sh"));
    }
    Ok(Kind::Command(words))
}

fn worker(address: &str) -> Result<Kind> {
    let is_plain = |url: reqwest::Url| {
        ["http", "https"].contains(&url.scheme())
            && url.username().is_empty()
            && url.query().or(url.fragment()).or(url.password()).is_none()
    };
    if !address.parse().is_ok_and(is_plain) {
        return Err(Error::usage("worker: needs an address, with no password and no query")
            .hint("For example: worker:http://10.0.0.7:7411"));
    }
    Ok(Kind::Worker(address.trim_end_matches('/').to_owned()))
}

/// A model's name goes on a program's command line, where a leading hyphen would be an option.
fn model(name: &str) -> Result<Option<String>> {
    if name.starts_with('-') || name.chars().any(char::is_control) {
        return Err(Error::usage(format!(
            "'{}' is not the name of a model",
            text::shorten(&text::one_line(name), 40)
        ))
        .hint(FORMS));
    }
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

fn http(provider: Provider, rest: &str) -> Result<Kind> {
    // A model's own name may hold an `@`, so only one that a URL follows starts an address.
    let at = rest.find("://").and_then(|scheme| rest[..scheme].rfind('@'));
    let (name, address): (_, Option<Address>) = match at {
        Some(at) => (rest[..at].trim(), Some(rest[at + 1..].parse()?)),
        None => (rest, None),
    };
    if address.is_none()
        && name
            .rsplit_once('@')
            .is_some_and(|(model, after)| !model.is_empty() && is_an_address(after))
    {
        return Err(Error::usage(
            "The address after the @ does not start with http:// or https://",
        )
        .hint(format!("For example {}:MODEL@http://localhost:8000/v1.", provider.name())));
    }
    let kind = provider.name();
    let example = provider.example_model();
    let model = model(name)?.filter(|name| !name.contains("://")).ok_or_else(|| {
        Error::usage(format!("The {kind} back end needs a model")).hint(format!(
            "For example {kind}:{example}, or {kind}:MODEL@URL for a server of your own."
        ))
    })?;
    Ok(Kind::Http { provider, model, address })
}

/// Whether these words are a server's address without its scheme. Taken for a part of the model's
/// name, they would send the discussion to the provider instead.
fn is_an_address(words: &str) -> bool {
    let (host, path) = words.split_once(['/', '#']).unwrap_or((words, ""));
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_domain =
        host.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
    has_port
        || is_domain
        || host == "localhost"
        || host.parse::<IpAddr>().is_ok()
        || path.starts_with("v1")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Exit;

    #[test]
    fn every_form_has_a_name_with_nothing_secret() {
        for (given, name, edits) in [
            ("local", "local", false),
            (" Local: tiny ", "local:tiny", false),
            ("OpenAI:gpt-5", "openai:gpt-5", false),
            ("ollama:qwen3:8b", "ollama:qwen3:8b", false),
            ("openai:@cf/llama@v2", "openai:@cf/llama@v2", false),
            ("openai:a@b@http://host/v1?k=1#KEY", "openai:a@b", false),
            ("openai:claude-3@20240229", "openai:claude-3@20240229", false),
            ("openai:qwen@q4_k_m", "openai:qwen@q4_k_m", false),
            ("openai:qwen@q4.gguf@http://box/v1", "openai:qwen@q4.gguf", false),
            ("claude", "claude", true),
            ("opencode:mock/m1", "opencode:mock/m1", true),
            ("gemini-cli:", "gemini-cli", true),
            ("cmd:speak --token 'a b'", "cmd", true),
            ("worker:http://box:7411/", "worker", true),
        ] {
            let spec: Spec = given.parse().unwrap();
            assert_eq!((spec.name().as_str(), spec.edits_files()), (name, edits));
        }
    }

    #[test]
    fn a_wrong_form_is_a_usage_error_that_says_what_to_type() {
        let long = format!("cmd:{}", "x".repeat(MAX_LENGTH));
        for (given, message) in [
            ("", "no back end called ''"),
            ("gpt-5", "no back end called 'gpt-5'"),
            ("openai", "needs a model"),
            ("openai:http://localhost:8000", "needs a model"),
            ("openai:m@ftp://host", "http://"),
            ("openai:qwen@localhost:8000", "does not start with http://"),
            ("openai:qwen@10.0.0.5", "does not start with http://"),
            ("ollama:qwen3:8b@gpu.example.com", "does not start with http://"),
            ("openai:qwen@box/v1#KEY", "does not start with http://"),
            ("openai:m@http://me:hunter2@host", "password"),
            ("claude:--dangerously-skip-permissions", "not the name"),
            ("cmd: ", "needs a command"),
            ("worker:http://me:hunter2@box", "needs an address"),
            ("cmd:say 'hello", "never closed"),
            (&long, "longer than"),
        ] {
            let error = given.parse::<Spec>().unwrap_err();
            assert_eq!(error.exit(), Exit::Usage);
            assert!(error.hint.is_some());
            assert!(error.to_string().contains(message), "{given}: {error}");
            assert!(!error.to_string().contains("hunter2"));
        }
    }
}
