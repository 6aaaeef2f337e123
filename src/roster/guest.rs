//! One guest. Journals store this shape, so a new field needs a default.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guest {
    /// An agent's manifest id, or a stakeholder's file name without `.md`.
    pub id: String,
    /// The name as written, which the guest answers to.
    pub name: String,
    /// What the guest is called everywhere: unique in the roster, on one line.
    pub label: String,
    /// An agent's title, which can be empty, or a stakeholder's role.
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(default)]
    pub persona: Persona,
    /// A back end of this guest's own, written as for `--backend`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Agent {
        module: String,
    },
    Stakeholder {
        tags: Vec<String>,
        /// Relative to the project. Its body is read when the stakeholder first speaks.
        file: String,
    },
}

/// The summary that carries a guest's voice. Any part can be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Persona {
    /// An agent's identity or description; a stakeholder's `expertise`.
    pub background: String,
    /// An agent's communication style; a stakeholder's `personality`.
    pub style: String,
    /// An agent's principles; a stakeholder's `perspective`, a sentence each.
    pub convictions: Vec<String>,
    pub blind_spot: String,
}
