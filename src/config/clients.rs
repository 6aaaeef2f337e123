//! The configuration files of the coding agents that can start our MCP server. An entry is added
//! without touching a byte of what the file had.

use std::path::PathBuf;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::{Value, json};

use crate::backend::program_folder;
use crate::error::{Context, Error, Result};
use crate::store::files::{self, MIB};
use crate::text;

/// The server's name in a client, which starts the names of its tools.
const NAME: &str = "party";
const KIND: &str = "configuration";
/// Claude Code keeps its history of projects in the same file.
const LIMIT: u64 = 256 * MIB;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Opencode,
}

/// Our server's entry in one client's file.
pub struct Entry {
    client: Client,
    pub file: PathBuf,
    fields: Value,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Opencode => "OpenCode",
        }
    }

    /// The user's own file, which holds for every project.
    fn file(self) -> Result<PathBuf> {
        let folder = |variable: &str, usual: &str| {
            program_folder(variable, usual)
                .ok_or_else(|| Error::new("Cannot find your home folder").hint("Set HOME."))
        };
        Ok(match self {
            Self::Claude => folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
            Self::Codex => folder("CODEX_HOME", ".codex")?.join("config.toml"),
            Self::Opencode => {
                let plain = folder("XDG_CONFIG_HOME", ".config")?.join("opencode/opencode.json");
                Some(plain.with_extension("jsonc")).filter(|file| file.exists()).unwrap_or(plain)
            }
        })
    }

    /// The key under which its file lists servers.
    fn servers(self) -> &'static str {
        match self {
            Self::Claude => "mcpServers",
            Self::Codex => "mcp_servers",
            Self::Opencode => "mcp",
        }
    }
}

impl Entry {
    /// Codex gives a server only the `variables` that its entry names. The others give it all.
    pub fn new(
        client: Client,
        program: &str,
        arguments: &[String],
        variables: &[&str],
    ) -> Result<Self> {
        let fields = match client {
            Client::Claude => json!({"command": program, "args": arguments}),
            Client::Codex => json!({"command": program, "args": arguments, "env_vars": variables}),
            Client::Opencode => {
                json!({"type": "local", "command": ([&[program.to_owned()], arguments].concat())})
            }
        };
        Ok(Self { client, file: client.file()?, fields })
    }

    /// The entry as a file of its own would have it.
    pub fn shown(&self) -> Result<String> {
        self.added_to("")
    }

    /// Whether the file lacks the entry. One that could not take it is refused.
    pub fn is_missing(&self) -> Result<bool> {
        let text = if files::is_present(&self.file) {
            files::read_text(&self.file, KIND, LIMIT)?
        } else {
            String::new()
        };
        Ok(self.added_to(&text)? != text)
    }

    /// The file is read anew, since its program may have written it while the user was asked.
    pub fn add(&self) -> Result<()> {
        if files::is_present(&self.file) {
            files::edit(&self.file, KIND, LIMIT, |text| self.added_to(text))
        } else {
            files::create(&self.file, self.shown()?.as_bytes())
        }
    }

    fn added_to(&self, text: &str) -> Result<String> {
        let file = self.file.display();
        let unreadable = |error: Error| {
            error.hint(format!(
                "Nothing was changed. Mend that file, so that {} can read it too.",
                self.client.title()
            ))
        };
        let present = self.read(text).map_err(unreadable)?[self.client.servers()][NAME].clone();
        if !present.is_null() {
            let starts_alike =
                ["command", "args"].iter().all(|field| present[field] == self.fields[field]);
            return starts_alike.then(|| text.to_owned()).ok_or_else(|| {
                Error::new(format!(
                    "{file} already has a server named {NAME}, with another command or other flags"
                ))
                .hint("Nothing was changed. Edit that entry, or remove it and connect again.")
            });
        }
        let added = if self.client == Client::Codex {
            self.added_to_toml(text)
        } else {
            self.added_to_json(text)
        };
        added.filter(|added| self.read(added).is_ok_and(|read| read[self.client.servers()][NAME] == self.fields)).ok_or_else(|| {
            Error::new(format!("The entry cannot be added to {file}, because of the way that its {} is written", self.client.servers()))
                .hint("Nothing was changed. Add this entry by hand, in the style of the others there.")
        })
    }

    fn read(&self, text: &str) -> Result<Value> {
        let cannot = format!("Cannot read {}", self.file.display());
        if self.client == Client::Codex {
            return Ok(json!(text.parse::<toml::Table>().context(cannot)?));
        }
        let root = parse_json(text).context(cannot)?;
        Ok(root.to_serde_value().unwrap_or_default())
    }

    fn added_to_toml(&self, text: &str) -> Option<String> {
        let table = toml::to_string(&json!({self.client.servers(): {NAME: self.fields}})).ok()?;
        let gap = match text {
            "" => "",
            _ if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        Some(text.to_owned() + &format!("{gap}{table}").replace('\n', text::line_end(text)))
    }

    fn added_to_json(&self, text: &str) -> Option<String> {
        let root = parse_json(text).ok()?;
        root.object_value_or_create()?
            .object_value_or_create(self.client.servers())?
            .append(NAME, as_input(&self.fields));
        Some(
            SURROGATES
                .iter()
                .fold(root.to_string(), |text, (escape, stand_in)| text.replace(stand_in, escape)),
        )
    }
}

/// JavaScript writes half of a surrogate pair where it has cut an emoji, and the parser refuses that.
/// So each such escape is hidden behind a noncharacter while the file is parsed.
const SURROGATES: [(&str, &str); 2] = [("\\ud", "\\/\u{fdd0}"), ("\\uD", "\\/\u{fdd1}")];

fn parse_json(text: &str) -> Result<CstRootNode, ParseError> {
    let hidden = SURROGATES
        .iter()
        .fold(text.to_owned(), |text, (escape, stand_in)| text.replace(escape, stand_in));
    CstRootNode::parse(&hidden, &ParseOptions::default())
}

/// An entry has only tables, lists and texts.
fn as_input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), as_input(value))).collect(),
        ),
        Value::Array(items) => CstInputValue::Array(items.iter().map(as_input).collect()),
        text => text.as_str().unwrap_or_default().into(),
    }
}
