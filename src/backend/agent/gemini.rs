//! Gemini CLI, with events as `stream-json`. Only a policy keeps it from running commands: its
//! plan mode does not.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::process::Command;

use super::dialect::{Dialect, Facts, Memory, Turn};
use super::reading::{Reading, number_after, string, sum};
use super::storage;
use crate::backend::fault;
use crate::backend::process::Ended;
use crate::call::{Access, Failure, FailureKind};

const READING_TOOLS: &str =
    r#"["read_file", "read_many_files", "list_directory", "glob", "grep_search"]"#;

const TELEMETRY: &str = "telemetry.json";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

pub struct Gemini;

impl Dialect for Gemini {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "gemini-cli",
            title: "Gemini CLI",
            executable: "gemini",
            package: "@google/gemini-cli",
            tested: "0.72.0",
            login: "Set GEMINI_API_KEY to a valid key. Only an organization's Google account can sign in to Gemini CLI.",
        }
    }

    /// It must trust the folder it runs in, and would then run that folder's hooks and servers.
    /// So a reader stays outside the project and looks in.
    fn enters_project(&self, access: &Access) -> bool {
        matches!(access, Access::Coding { .. })
    }

    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()> {
        command
            .env("GEMINI_CLI_NO_RELAUNCH", "true")
            .args(["-o", "stream-json", "--skip-trust", "-e", "none", "--policy"])
            .arg(turn.file("policy.toml", &policy(turn.access))?);
        // A list that names no real server keeps the user's own from starting.
        command.args(["--allowed-mcp-server-names", "gaia-party-allows-none"]);
        // It calls a reply that was cut off a success. Only its telemetry knows better.
        if !telemetry_is_taken(turn.project) {
            command
                .env("GEMINI_TELEMETRY_ENABLED", "true")
                .env("GEMINI_TELEMETRY_TARGET", "local")
                .env("GEMINI_TELEMETRY_LOG_PROMPTS", "false")
                .env("GEMINI_TELEMETRY_OUTFILE", turn.scratch.join(TELEMETRY));
        }
        if *turn.access == Access::ReadOnly {
            // By way of a link, since it splits the option's value at each comma.
            let link = turn.scratch.join("project");
            std::os::unix::fs::symlink(turn.project, &link)?;
            command.arg("--include-directories").arg(link);
        }
        if let Some(persona) = turn.persona {
            let persona = persona.replace("${", "$ {");
            command.env("GEMINI_SYSTEM_MD", turn.file("persona.md", &persona)?);
        }
        if let Some(model) = turn.model {
            command.args(["-m", model]);
        }
        if let Memory::Continue(session) = turn.memory {
            command.args(["--resume", session]);
        }
        Ok(())
    }

    fn defuse(&self, mut prompt: String, turn: &Turn) -> String {
        if *turn.access == Access::ReadOnly {
            prompt += &format!("\n\nThe project's files are in {}.", turn.project.display());
        }
        if prompt.contains('@') {
            prompt += "\n\nA backslash before an at sign is not part of the text.";
        }
        prompt.replace('@', "\\@")
    }

    fn read(&self, event: &Value, reading: &mut Reading) {
        match string(&event["type"]) {
            "init" => reading.note_session(&event["session_id"]),
            "message" if event["role"] == "assistant" => reading.say(string(&event["content"])),
            "tool_use" => reading.use_tool(string(&event["tool_name"]), &event["parameters"]),
            "error" if event["severity"] == "error" => {
                // It has asked four times by now.
                reading.retried = true;
                let said = string(&event["message"]);
                reading.fail(if said.contains("empty response") {
                    Failure::new(FailureKind::Empty, said)
                } else {
                    reading.judge(None, said)
                });
            }
            "result" => {
                reading.usage.input = sum(event, &["/stats/input_tokens"]);
                reading.usage.output = sum(event, &["/stats/output_tokens"]);
                reading.usage.cached = sum(event, &["/stats/cached"]);
                if event["status"] == "success" {
                    reading.verdict = Some(Ok(()));
                } else if let Some(said) = event["error"]["message"].as_str() {
                    reading.fail(reading.judge(None, said));
                }
            }
            _ => {}
        }
    }

    /// `Attempt 1 failed with status 429. Retrying with backoff...`, ten times in three minutes.
    fn read_stderr(&self, line: &str, reading: &mut Reading) {
        if !(line.starts_with("Attempt ") && line.contains("Retrying")) {
            return;
        }
        let said = line.find('{').map_or(line, |json| &line[json..]);
        let failure: Failure = Failure {
            kind: FailureKind::Outage,
            ..reading.judge(number_after(line, "status"), said)
        };
        let wait_ms: u64 = number_after(line, "Retrying after").unwrap_or(0);
        reading.stumble(failure, wait_ms.div_ceil(1000));
    }

    fn conclude(&self, ended: &Ended, scratch: &Path, reading: &mut Reading) {
        match (&reading.verdict, ended.status.code()) {
            // Its exit code is the HTTP status, modulo 256.
            (Some(Err(failure)), Some(code @ (144..=148 | 173 | 244..=248))) => {
                reading.fail(reading.judge(Some(code as u16 + 256), &failure.cause));
            }
            (Some(Ok(())), _) => match last_finish(&scratch.join(TELEMETRY)).as_deref() {
                Some("length") => reading.fail(fault::token_limit()),
                Some(reason @ ("content_filter" | "error")) => reading.fail(fault::stopped(reason)),
                _ => drop_false_starts(reading),
            },
            _ => {}
        }
    }

    fn always_stores(&self) -> bool {
        true
    }

    /// Its own command for this takes seconds a session, and every turn leaves one.
    fn delete(&self, session: &str) -> Option<Vec<String>> {
        stored(session).into_iter().for_each(storage::remove);
        None
    }
}

fn home() -> Option<PathBuf> {
    Some(storage::home("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

/// Telemetry that the user or their company has set up must keep going where it goes.
fn telemetry_is_taken(project: &Path) -> bool {
    let system = std::env::var_os("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .map_or_else(|| SYSTEM_SETTINGS.into(), PathBuf::from);
    let folders = home().into_iter().chain([project.join(".gemini")]);
    let mut files = folders.map(|folder| folder.join("settings.json")).chain([system]);
    std::env::var_os("GEMINI_TELEMETRY_ENABLED").is_some()
        || files.any(|file| {
            std::fs::read_to_string(file).is_ok_and(|text| text.contains("\"telemetry\""))
        })
}

/// Why the model's last answer ended.
fn last_finish(telemetry: &Path) -> Option<String> {
    let last = records(telemetry)
        .filter(|record| record["attributes"]["event.name"] == "gemini_cli.api_response")
        .last()?;
    let reasons = last["attributes"]["finish_reasons"].as_array()?;
    // Each piece of the stream has one, and it is `stop` where the piece gave none.
    reasons.iter().map(string).find(|reason| *reason != "stop").map(str::to_owned)
}

/// When a stream breaks it starts over, with no mark on stdout. Its stored chat has only the
/// answer that was whole.
fn drop_false_starts(reading: &mut Reading) {
    let chats = reading.session.as_deref().map(stored).unwrap_or_default();
    let answer = chats
        .iter()
        .flat_map(|chat| records(chat))
        .filter(|record| record["type"] == "gemini")
        .max_by(|one, other| string(&one["timestamp"]).cmp(string(&other["timestamp"])));
    if let Some(whole) = answer.as_ref().map(|answer| string(&answer["content"]).trim())
        && !whole.is_empty()
        && reading.text.trim_end().ends_with(whole)
    {
        reading.text = whole.to_owned();
    }
}

/// The JSON values that follow each other in a file.
fn records(file: &Path) -> impl Iterator<Item = Value> + use<> {
    File::open(file).into_iter().flat_map(|file| {
        serde_json::Deserializer::from_reader(BufReader::new(file))
            .into_iter()
            .map_while(Result::ok)
    })
}

/// A file's name holds only the start of the id, so its content is checked for the rest.
fn stored(session: &str) -> Vec<PathBuf> {
    let pattern = format!("*/chats/session-*-{}.json*", &session[..8]);
    let mut files = storage::under(home().map(|home| home.join("tmp")), &pattern);
    files.retain(|file| std::fs::read_to_string(file).is_ok_and(|chat| chat.contains(session)));
    files
}

fn policy(access: &Access) -> String {
    let allow = |tools: &str| {
        format!("[[rule]]\ntoolName = {tools}\ndecision = \"allow\"\npriority = 999\n")
    };
    let mut rules = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 998\n".to_owned();
    rules += &allow(match access {
        // With no tool left it sends an empty list of them, which an API may refuse. This one
        // shows only the empty folder that a discussion runs in.
        Access::Discussion => r#""list_directory""#,
        _ => READING_TOOLS,
    });
    if let Access::Coding { commands } = access {
        rules += &allow(r#"["write_file", "replace"]"#);
        for command in commands {
            rules += &allow(r#""run_shell_command""#);
            rules += &format!("commandPrefix = {}\n", toml::Value::from(command.as_str()));
        }
    }
    rules
}
