//! One guest. Journals store this shape, so a new field needs a default.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::error::{Error, Result};
use crate::text;

/// Characters of a name or an id; past it a guest is skipped.
pub const NAME_LIMIT: usize = 100;
/// Characters of a title or a role; the rest is left off.
const TITLE_LIMIT: usize = 200;
/// Starts the label of a stakeholder who shares an agent's name.
pub const STAKEHOLDER_MARK: &str = "[Stakeholder]";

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
    /// A back end of this guest's own, written as for `--backend`. It came with the project, so
    /// it is used only through `Workspace::backend_of`, which checks the user's consent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
}

impl Guest {
    /// A guest labelled by name, with no persona yet.
    pub fn new(id: &str, name: &str, title: &str, kind: Kind) -> Self {
        let name = text::one_line(name);
        Self {
            id: text::one_line(id),
            label: name.clone(),
            name,
            title: text::shorten(&text::one_line(title), TITLE_LIMIT),
            icon: None,
            kind,
            persona: Persona::default(),
            backend: None,
        }
    }

    /// A real person, whose words the facilitator types.
    pub fn person(name: &str) -> Result<Self> {
        let person = Self::new(name, name, "a real person", Kind::Person);
        let fault = match person.name.chars().count() {
            0 => "it is empty".to_owned(),
            length if length > NAME_LIMIT => {
                format!("it is over the limit of {NAME_LIMIT} characters")
            }
            _ if person.name.contains(';') => "it has a semicolon".to_owned(),
            _ if super::labels::is_reserved(&person.name) => {
                "the record uses it for another voice".to_owned()
            }
            _ => return Ok(person),
        };
        Err(Error::usage(format!(
            "Cannot seat a person by the name '{}': {fault}",
            text::shorten(&person.name, 40)
        ))
        .hint("Give one person's name, such as Rosa Lima."))
    }

    pub fn is_person(&self) -> bool {
        self.kind == Kind::Person
    }

    /// This guest's line in the invite list.
    pub fn listing(&self) -> String {
        let mut line = self.label.clone();
        if self.is_stakeholder() && !line.starts_with(STAKEHOLDER_MARK) {
            line.insert_str(0, "[S] ");
        }
        if !self.title.is_empty() {
            line = format!("{line} — {}", self.title);
        }
        match self.module() {
            Some(module) if !module.is_empty() => format!("{line} ({module})"),
            _ => line,
        }
    }

    pub fn is_stakeholder(&self) -> bool {
        matches!(self.kind, Kind::Stakeholder { .. })
    }

    pub fn module(&self) -> Option<&str> {
        match &self.kind {
            Kind::Agent { module } => Some(module),
            Kind::Stakeholder { .. } | Kind::Person => None,
        }
    }

    pub fn tags(&self) -> &[String] {
        match &self.kind {
            Kind::Agent { .. } | Kind::Person => &[],
            Kind::Stakeholder { tags, .. } => tags,
        }
    }

    /// A stakeholder's file.
    pub fn file(&self) -> Option<&str> {
        match &self.kind {
            Kind::Agent { .. } | Kind::Person => None,
            Kind::Stakeholder { file, .. } => Some(file),
        }
    }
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
    /// No model ever speaks for them.
    Person,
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

/// The first symbol of an `icon` field.
pub(super) fn icon(field: &str) -> Option<String> {
    let first = field.graphemes(true).next();
    first.filter(|icon| icon.len() <= 64).map(str::to_owned)
}
