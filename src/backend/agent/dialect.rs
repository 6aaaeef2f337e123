//! The four programs, and what each one's file has to say about it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::process::Command;

use super::reading::Reading;
use super::{claude, codex, gemini, opencode};
use crate::backend::process::Ended;
use crate::call::Access;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Claude,
    Codex,
    OpenCode,
    Gemini,
}

impl Program {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::OpenCode, Self::Gemini];

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::OpenCode => &opencode::OpenCode::One,
            Self::Gemini => &gemini::Gemini,
        }
    }

    pub fn name(self) -> &'static str {
        self.dialect().facts().name
    }

    pub fn title(self) -> &'static str {
        self.dialect().facts().title
    }

    /// What a call is paid with.
    pub fn billing(self) -> &'static str {
        match self {
            Self::Claude
                if crate::backend::http::environment::variable("ANTHROPIC_API_KEY").is_some() =>
            {
                "billed to ANTHROPIC_API_KEY and not to your login"
            }
            Self::Gemini => "with GEMINI_API_KEY or an organization's login",
            _ => "with your login",
        }
    }

    pub fn executable(self) -> &'static str {
        self.dialect().facts().executable
    }
}

pub(super) struct Facts {
    /// In `--backend`.
    pub name: &'static str,
    pub title: &'static str,
    pub executable: &'static str,
    /// On npm.
    pub package: &'static str,
    /// The version that our tests run.
    pub tested: &'static str,
    pub login: &'static str,
}

/// How one program is spoken to, and understood.
pub(super) trait Dialect {
    fn facts(&self) -> &'static Facts;

    /// The dialect of the program's next major version, if it has another, and that version.
    fn successor(&self) -> Option<(u32, &'static dyn Dialect)> {
        None
    }

    /// Adds the arguments and variables of a turn.
    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()>;

    /// Whether a turn with this access runs in the project rather than in an empty folder.
    fn enters_project(&self, access: &Access) -> bool {
        *access != Access::Discussion
    }

    /// Keeps the program from acting on what is only text.
    fn defuse(&self, prompt: String, _turn: &Turn) -> String {
        prompt
    }

    /// Takes in one line of stdout.
    fn read(&self, event: &Value, reading: &mut Reading);

    fn read_stderr(&self, _line: &str, _reading: &mut Reading) {}

    /// Has the last word, once the program has ended by itself.
    fn conclude(&self, _ended: &Ended, _scratch: &Path, _reading: &mut Reading) {}

    /// Whether it can hold a reply to a JSON schema.
    fn takes_schema(&self) -> bool {
        false
    }

    /// Whether it stores a conversation even when it is not asked to.
    fn always_stores(&self) -> bool {
        false
    }

    /// Deletes a stored session, or gives the arguments that do.
    fn delete(&self, session: &str) -> Option<Vec<String>>;
}

pub(super) struct Turn<'a> {
    pub model: Option<&'a str>,
    pub access: &'a Access,
    pub project: &'a Path,
    /// Replaces the program's system prompt. A coding turn keeps the program's own, which
    /// teaches the use of its tools.
    pub persona: Option<&'a str>,
    /// A private folder for this turn's files.
    pub scratch: &'a Path,
    pub memory: Memory<'a>,
    pub schema: Option<&'a Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory<'a> {
    None,
    Start,
    Continue(&'a str),
}

impl Turn<'_> {
    pub fn file(&self, name: &str, content: &str) -> std::io::Result<PathBuf> {
        let path = self.scratch.join(name);
        std::fs::write(&path, content)?;
        Ok(path)
    }
}
