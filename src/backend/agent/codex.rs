//! Codex: `codex exec --json`. It gives whole messages, not deltas.

use super::reading::{Reading, number_after, string, sum};
use super::{Dialect, Facts, Memory, Turn};
use crate::party::{Access, Failure, FailureKind, Usage};
use serde_json::Value;
use std::path::PathBuf;
use tokio::process::Command;

pub struct Codex;

impl Dialect for Codex {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "codex",
            title: "Codex",
            executable: "codex",
            package: "@openai/codex",
            login: "Run `codex login`, or check the key of the provider in Codex's config.toml.",
        }
    }

    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()> {
        command
            .args(["exec", "--json", "--skip-git-repo-check"])
            .args(["-c", r#"approval_policy="never""#])
            .args(["-c", r#"web_search="disabled""#])
            .args(["-c", "agents.enabled=false"])
            .args(["--disable", "unbounded_connection_retries"]);
        // Not every tool can be removed: it is the sandbox that refuses a write.
        match turn.access {
            Access::Discussion => command.args(["-s", "read-only", "--disable", "shell_tool"]),
            Access::ReadOnly => command.args(["-s", "read-only"]),
            Access::Coding { .. } => command.args(["-s", "workspace-write"]),
        };
        if let Some(persona) = turn.persona {
            let path: PathBuf = turn.file("persona.md", persona)?;
            let path: toml::Value = path.display().to_string().into();
            command.args(["-c", &format!("model_instructions_file={path}")]);
            command.args(["-c", "project_doc_max_bytes=0"]);
        }
        if let Some(model) = turn.model {
            command.args(["-m", model]);
        }
        match turn.memory {
            Memory::None => command.arg("--ephemeral"),
            Memory::Start => command,
            Memory::Continue(session) => command.args(["resume", session]),
        };
        command.arg("-");
        Ok(())
    }

    fn read(&self, event: &Value, reading: &mut Reading) {
        let item: &Value = &event["item"];
        match (string(&event["type"]), string(&item["type"])) {
            ("thread.started", _) => reading.note_session(&event["thread_id"]),
            ("item.completed", "agent_message") => {
                reading.withdraw();
                reading.say(string(&item["text"]));
            }
            ("item.started", "command_execution") => reading.use_tool("Run", item),
            ("item.started", "file_change") => reading.use_tool("Edit", &item["changes"][0]),
            ("error", _) => reconnecting(string(&event["message"]), reading),
            ("turn.failed", _) => reading.fail(judge(string(&event["error"]["message"]), reading)),
            ("turn.completed", _) => {
                let totals: Usage = Usage {
                    input: sum(event, &["/usage/input_tokens"]),
                    output: sum(event, &["/usage/output_tokens"]),
                    ..Usage::default()
                };
                reading.usage.input = totals.input.saturating_sub(reading.totals.input);
                reading.usage.output = totals.output.saturating_sub(reading.totals.output);
                reading.totals = totals;
                reading.verdict = Some(Ok(()));
            }
            _ => {}
        }
    }

    fn delete(&self, session: &str) -> Option<Vec<String>> {
        Some(["delete", "--force", session].map(str::to_owned).into())
    }
}

/// `Reconnecting... 2/5 (cause)`. Any other `error` event comes again in `turn.failed`.
fn reconnecting(message: &str, reading: &mut Reading) {
    let Some((count, cause)) = message
        .strip_prefix("Reconnecting...")
        .and_then(|rest| rest.strip_suffix(')')?.split_once('('))
    else {
        return;
    };
    let failure: Failure = judge(cause, reading);
    if failure.kind == FailureKind::Setup {
        return reading.give_up(failure);
    }
    let tries = |words: &str| {
        number_after::<u32>(count, words)
            .unwrap_or(1)
            .saturating_add(1)
    };
    reading.retrying(tries(" "), tries("/"), 0, failure.cause);
}

fn judge(message: &str, reading: &Reading) -> Failure {
    reading.judge(number_after(message, "status"), message)
}
