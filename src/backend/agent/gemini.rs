//! Gemini CLI, with events as `stream-json`. Only a policy keeps it from running commands: its
//! plan mode does not.

use super::reading::{Reading, number_after, string, sum};
use super::{Dialect, Facts, Memory, Turn};
use crate::backend::attempt::ATTEMPTS;
use crate::backend::process::Ended;
use crate::party::{Access, Failure, FailureKind};
use serde_json::Value;
use std::path::PathBuf;
use tokio::process::Command;

const READING_TOOLS: &str =
    r#"["read_file", "read_many_files", "list_directory", "glob", "grep_search"]"#;

pub struct Gemini;

impl Dialect for Gemini {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "gemini-cli",
            title: "Gemini CLI",
            executable: "gemini",
            package: "@google/gemini-cli",
            login: "Run `gemini` and sign in, or set GEMINI_API_KEY to a valid key.",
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
            .args([
                "-o",
                "stream-json",
                "--skip-trust",
                "-e",
                "none",
                "--policy",
            ])
            .arg(turn.file("policy.toml", &policy(turn.access))?);
        if *turn.access == Access::ReadOnly {
            command.arg("--include-directories").arg(turn.project);
        }
        if let Some(persona) = turn.persona {
            let persona: String = persona.replace("${", "$ {");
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
                let said: &str = string(&event["message"]);
                reading.fail(if said.contains("empty response") {
                    Failure::new(FailureKind::Empty, said)
                } else {
                    reading.judge(None, said)
                });
            }
            "result" => {
                reading.usage.input = sum(event, &["/stats/input_tokens"]);
                reading.usage.output = sum(event, &["/stats/output_tokens"]);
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
        let Some(failed) =
            number_after::<u32>(line, "Attempt ").filter(|_| line.contains("Retrying"))
        else {
            return;
        };
        let said: &str = line.find('{').map_or(line, |json| &line[json..]);
        let failure: Failure = Failure {
            kind: FailureKind::Outage,
            ..reading.judge(number_after(line, "status"), said)
        };
        if failed < ATTEMPTS {
            reading.retrying(failed + 1, ATTEMPTS, 0, failure.cause);
        } else {
            reading.give_up(failure);
        }
    }

    /// Its exit code is the HTTP status, modulo 256.
    fn conclude(&self, ended: &Ended, reading: &mut Reading) {
        let status: Option<u16> = match ended.status.code() {
            Some(code @ (144..=148 | 173 | 244..=248)) => Some(code as u16 + 256),
            _ => None,
        };
        if let (Some(_), Some(Err(failure))) = (status, &reading.verdict) {
            reading.fail(reading.judge(status, &failure.cause));
        }
    }

    fn always_stores(&self) -> bool {
        true
    }

    /// Its own command for this takes seconds a session, and every turn leaves one.
    fn delete(&self, session: &str) -> Option<Vec<String>> {
        stored(session).into_iter().for_each(super::remove);
        None
    }
}

/// A file's name holds only the start of the id, so its content is checked for the rest.
fn stored(session: &str) -> Vec<PathBuf> {
    let home: Option<PathBuf> = std::env::var_os("GEMINI_CLI_HOME")
        .map(PathBuf::from)
        .or_else(std::env::home_dir);
    let pattern: String = format!("*/chats/session-*-{}.json*", &session[..8]);
    let mut files: Vec<PathBuf> =
        super::stored_under(home.map(|home| home.join(".gemini/tmp")), &pattern);
    files.retain(|file| std::fs::read_to_string(file).is_ok_and(|chat| chat.contains(session)));
    files
}

fn policy(access: &Access) -> String {
    let allow = |tools: &str| {
        format!("[[rule]]\ntoolName = {tools}\ndecision = \"allow\"\npriority = 999\n")
    };
    let mut rules: String =
        "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 998\n".to_owned();
    if *access != Access::Discussion {
        rules += &allow(READING_TOOLS);
    }
    if let Access::Coding { commands } = access {
        rules += &allow(r#"["write_file", "replace"]"#);
        for command in commands {
            rules += &allow(r#""run_shell_command""#);
            rules += &format!("commandPrefix = {}\n", toml::Value::from(command.as_str()));
        }
    }
    rules
}
