//! Every setting and its default. `keys` names them, `values` reads what was typed for them,
//! `entries` collects them from files and variables, and `write` writes one back.

pub(super) mod entries;
pub(super) mod keys;
mod values;
pub(super) mod write;

pub(super) use values::switch;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::party::DEFAULT_HISTORY;

/// Times are in seconds, and back ends are written as for `--backend`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Settings {
    /// `None` until the user has chosen one.
    pub backend: Option<String>,
    pub base_url: Option<String>,
    /// Of a turn; `None` leaves it to the back end.
    pub timeout: Option<u64>,
    /// The model's context, in tokens, where the back end's guess is wrong.
    pub window: Option<usize>,
    /// Whether the model needs short prompts and one question a call.
    pub small_model: Option<bool>,
    pub moderator_backend: Option<String>,
    /// By a guest's label or id, folded. Read through `Workspace::backend_of`.
    pub backends: BTreeMap<String, String>,
    pub language: Option<String>,
    /// The situation that every speaker is told of.
    pub scene: Option<String>,
    /// The name of the agenda. Without one, a party is an open discussion.
    pub agenda: Option<String>,
    /// Of a headless run.
    pub rounds: u32,
    /// The most tokens of the discussion that a speaker hears word for word.
    pub history: usize,
    pub teammates: bool,
    pub vote: bool,
    pub max_tokens: Option<u64>,
    /// Whether guests on an agent program may read the project's files.
    pub read_project: bool,
    pub party: StoryParties,
    pub epic: Epic,
}

/// The `party:` table. An empty `agents` means the default cast.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StoryParties {
    pub kickoff: Kickoff,
    pub review: Review,
    pub failure_analysis: FailureAnalysis,
    pub retrospective: Retrospective,
    pub settings: Shared,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Kickoff {
    pub enabled: bool,
    pub agents: Vec<String>,
    pub timeout: u64,
    pub output: KickoffOutput,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KickoffOutput {
    Story,
    Separate,
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Review {
    pub enabled: bool,
    pub agents: Vec<String>,
    pub timeout: u64,
    pub consensus_required: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FailureAnalysis {
    pub enabled: bool,
    pub agents: Vec<String>,
    pub auto_trigger: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Retrospective {
    pub enabled: bool,
    pub agents: Vec<String>,
    pub generate_handoff: bool,
    /// A folder, from the project's.
    pub retro_output: String,
    pub handoff_output: String,
}

/// What the four story parties share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Shared {
    pub max_agents: usize,
    pub output_format: OutputFormat,
    pub log_discussions: bool,
    pub tts_enabled: bool,
    pub speak_command: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputFormat {
    #[default]
    Markdown,
    Yaml,
    Json,
}

/// The `epic:` table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Epic {
    pub dev_backend: Option<String>,
    pub qa_backend: Option<String>,
    pub test_command: Option<String>,
    pub webhook: Option<String>,
    pub paperclip: Option<String>,
    /// The git remote through which tasks travel to a worker on another machine.
    pub scratch_remote: Option<String>,
    /// The starts of the commands that the dev worker may run.
    pub allowed_commands: Vec<String>,
    pub max_retries: u32,
    pub max_tokens: Option<u64>,
    pub task_timeout: u64,
    pub patrol_interval: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            backend: None,
            base_url: None,
            timeout: None,
            window: None,
            small_model: None,
            moderator_backend: None,
            backends: BTreeMap::new(),
            language: None,
            scene: None,
            agenda: None,
            rounds: 3,
            history: DEFAULT_HISTORY,
            teammates: false,
            vote: false,
            max_tokens: None,
            read_project: false,
            party: StoryParties {
                kickoff: Kickoff {
                    enabled: false,
                    agents: Vec::new(),
                    timeout: 300,
                    output: KickoffOutput::Story,
                },
                review: Review {
                    enabled: false,
                    agents: Vec::new(),
                    timeout: 600,
                    consensus_required: false,
                },
                failure_analysis: FailureAnalysis {
                    enabled: false,
                    agents: Vec::new(),
                    auto_trigger: true,
                },
                retrospective: Retrospective {
                    enabled: false,
                    agents: Vec::new(),
                    generate_handoff: true,
                    retro_output: "docs/sprints".to_owned(),
                    handoff_output: "docs/handoffs".to_owned(),
                },
                settings: Shared {
                    max_agents: 4,
                    output_format: OutputFormat::Markdown,
                    log_discussions: false,
                    tts_enabled: false,
                    speak_command: None,
                },
            },
            epic: Epic {
                dev_backend: None,
                qa_backend: None,
                test_command: None,
                webhook: None,
                paperclip: None,
                scratch_remote: None,
                allowed_commands: Vec::new(),
                max_retries: 3,
                max_tokens: None,
                task_timeout: 3_600,
                patrol_interval: 900,
            },
        }
    }
}
