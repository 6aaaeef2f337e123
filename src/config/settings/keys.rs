//! The table of settings: each one's name, how its value is read, and whether a project may set
//! it without asking.

use std::path::{Component, Path};

use super::values::{Read, choice, folder, list, number, seconds, short_line, switch, url, words};
use super::{KickoffOutput, OutputFormat, Settings};
use crate::text;
use crate::yaml::{self, Node};

/// The table whose keys are guests.
pub const BY_GUEST: &str = "backends";

#[derive(Debug)]
pub struct Key {
    /// With a dot after each table it lies in.
    pub name: &'static str,
    risk: Risk,
    /// Stores a value. The text is the guest, for [`BY_GUEST`].
    pub store: fn(&mut Settings, &str, &Node) -> Read<()>,
}

#[derive(Debug, Clone, Copy)]
enum Risk {
    Harmless,
    Backend,
    Command,
    Url,
    Reading,
    Folder,
    Spending,
}

macro_rules! key {
    ($($field:ident).+, $risk:ident, $read:expr) => {
        Key {
            name: key!(@name $($field)+),
            risk: Risk::$risk,
            store: |settings, _, value| {
                settings.$($field).+ = $read(value)?;
                Ok(())
            },
        }
    };
    (@name $first:ident $($rest:ident)*) => {
        concat!(stringify!($first) $(, ".", stringify!($rest))*)
    };
}

const TOKENS: u64 = 1_000_000_000_000;
const OUTPUTS: [(&str, KickoffOutput); 3] = [
    ("story", KickoffOutput::Story),
    ("separate", KickoffOutput::Separate),
    ("none", KickoffOutput::None),
];
const FORMATS: [(&str, OutputFormat); 3] = [
    ("markdown", OutputFormat::Markdown),
    ("yaml", OutputFormat::Yaml),
    ("json", OutputFormat::Json),
];

#[rustfmt::skip]
pub static KEYS: &[Key] = &[
    key!(backend, Backend, some_words),
    key!(base_url, Url, |value| url(value).map(Some)),
    key!(timeout, Harmless, |value| seconds(value).map(Some)),
    key!(window, Harmless, |value| number(value, 512..=100_000_000).map(Some)),
    key!(small_model, Harmless, |value| switch(value).map(Some)),
    key!(moderator_backend, Backend, some_words),
    Key { name: BY_GUEST, risk: Risk::Backend, store: store_by_guest },
    key!(language, Harmless, |value| short_line(value).map(Some)),
    key!(scene, Harmless, |value| words(value).map(|scene| Some(text::clean(&scene)))),
    key!(agenda, Harmless, |value| short_line(value).map(Some)),
    key!(rounds, Harmless, |value| number(value, 1..=1_000)),
    key!(history, Harmless, |value| number(value, 100..=10_000_000)),
    key!(teammates, Harmless, switch),
    key!(vote, Harmless, switch),
    key!(max_tokens, Spending, |value| number(value, 1..=TOKENS).map(Some)),
    key!(read_project, Reading, switch),
    key!(party.kickoff.enabled, Harmless, switch),
    key!(party.kickoff.agents, Harmless, list),
    key!(party.kickoff.timeout, Harmless, seconds),
    key!(party.kickoff.output, Harmless, |value| choice(value, &OUTPUTS)),
    key!(party.review.enabled, Harmless, switch),
    key!(party.review.agents, Harmless, list),
    key!(party.review.timeout, Harmless, seconds),
    key!(party.review.consensus_required, Harmless, switch),
    key!(party.failure_analysis.enabled, Harmless, switch),
    key!(party.failure_analysis.agents, Harmless, list),
    key!(party.failure_analysis.auto_trigger, Harmless, switch),
    key!(party.retrospective.enabled, Harmless, switch),
    key!(party.retrospective.agents, Harmless, list),
    key!(party.retrospective.generate_handoff, Harmless, switch),
    key!(party.retrospective.retro_output, Folder, folder),
    key!(party.retrospective.handoff_output, Folder, folder),
    key!(party.settings.max_agents, Harmless, |value| number(value, 1..=100)),
    key!(party.settings.output_format, Harmless, |value| choice(value, &FORMATS)),
    key!(party.settings.log_discussions, Harmless, switch),
    key!(party.settings.tts_enabled, Harmless, switch),
    key!(party.settings.speak_command, Command, some_words),
    key!(epic.dev_backend, Backend, some_words),
    key!(epic.qa_backend, Backend, some_words),
    key!(epic.test_command, Command, some_words),
    key!(epic.webhook, Url, |value| url(value).map(Some)),
    key!(epic.paperclip, Url, |value| url(value).map(Some)),
    key!(epic.scratch_remote, Url, some_words),
    key!(epic.allowed_commands, Command, list),
    key!(epic.max_retries, Harmless, |value| number(value, 0..=100)),
    key!(epic.max_tokens, Spending, |value| number(value, 1..=TOKENS).map(Some)),
    key!(epic.task_timeout, Harmless, seconds),
    key!(epic.patrol_interval, Harmless, seconds),
];

fn some_words(value: &Node) -> Read<Option<String>> {
    words(value).map(Some)
}

fn store_by_guest(settings: &mut Settings, guest: &str, value: &Node) -> Read<()> {
    if guest.is_empty() {
        return Err("a table of `guest: back end` lines".to_owned());
    }
    settings.backends.insert(text::fold(guest), words(value)?);
    Ok(())
}

/// The setting called `name`, however that is spelt.
pub fn find(name: &str) -> Option<&'static Key> {
    let wanted = yaml::key(name);
    KEYS.iter().find(|key| yaml::key(key.name) == wanted)
}

/// Why a project may not pick this back end unasked. Only the embedded default is sure to be
/// harmless.
pub fn backend_risk(backend: &str) -> Option<&'static str> {
    match provider(backend).as_str() {
        _ if backend == "local" => None,
        "local" => Some("loads or downloads a model"),
        "cmd" => Some("runs a command"),
        _ if backend.contains("://") => {
            Some("sends the discussion, and perhaps a key, to this address")
        }
        _ => Some("sends the discussion to a back end that may cost money"),
    }
}

/// The part of a back end before its model.
pub fn provider(backend: &str) -> String {
    text::fold(backend.split(':').next().unwrap_or_default())
}

impl Key {
    /// What `value` would do that needs the user's consent, given the settings it would replace.
    pub fn risk(&self, value: &Node, before: &Settings) -> Option<&'static str> {
        match self.risk {
            Risk::Harmless => None,
            Risk::Backend => backend_risk(&words(value).unwrap_or_default()),
            Risk::Command => (*value != Node::List(Vec::new())).then_some("runs commands"),
            Risk::Url => Some("sends data to this address"),
            Risk::Reading => {
                (switch(value) != Ok(false)).then_some("lets guests read the project's files")
            }
            Risk::Folder => {
                let inside = folder(value).is_ok_and(|folder| {
                    (Path::new(&folder).components())
                        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
                });
                (!inside).then_some("writes outside the project")
            }
            Risk::Spending => {
                let asked = number(value, 1..=TOKENS).unwrap_or(u64::MAX);
                let own = if self.name == "max_tokens" {
                    before.max_tokens
                } else {
                    before.epic.max_tokens
                };
                (own.is_some_and(|own| asked > own)).then_some("raises your spending limit")
            }
        }
    }
}
