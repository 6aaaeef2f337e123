//! Codex: `codex exec --json`. It gives whole messages, not deltas.

use serde_json::Value;
use tokio::process::Command;

use super::dialect::{Dialect, Facts, Memory, Turn};
use super::reading::{Reading, number_after, string, sum};
use super::storage;
use crate::call::{Access, Failure, FailureKind, Usage};

/// Features that act outside the sandbox, or cost money of their own.
const OUTSIDE_THE_SANDBOX: [&str; 6] =
    ["apps", "browser_use", "computer_use", "hooks", "image_generation", "plugins"];

pub struct Codex;

impl Dialect for Codex {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "codex",
            title: "Codex",
            executable: "codex",
            package: "@openai/codex",
            tested: "0.177.3",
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
        for feature in OUTSIDE_THE_SANDBOX {
            // Unlike `--disable`, this form is no error to a version that lacks the feature.
            command.args(["-c", &format!("features.{feature}=false")]);
        }
        command.args(["-c", &format!("mcp_servers={}", servers_turned_off())]);
        // Not every tool can be removed: it is the sandbox that refuses a write.
        match turn.access {
            Access::Discussion => command
                .args(["-s", "read-only", "--disable", "shell_tool"])
                .args(["-c", "features.view_image=false"]),
            // A command that one of the user's rules allows would run outside the sandbox.
            Access::ReadOnly => command.args(["-s", "read-only", "--ignore-rules"]),
            Access::Coding { .. } => command.args(["-s", "workspace-write"]),
        };
        if let Some(persona) = turn.persona {
            let path = turn.file("persona.md", persona)?;
            let path: toml::Value = path.display().to_string().into();
            command.args(["-c", &format!("model_instructions_file={path}")]);
            command.args(["-c", "project_doc_max_bytes=0"]);
        }
        if let Some(schema) = turn.schema {
            command.arg("--output-schema").arg(turn.file("schema.json", &schema.to_string())?);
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

    /// `$name` would send the model the skill of that name. The joiner has no width.
    fn defuse(&self, prompt: String, turn: &Turn) -> String {
        if *turn.access != Access::Discussion {
            return prompt;
        }
        let mut pieces = prompt.split('$');
        let mut defused = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            defused += if piece.starts_with(char::is_alphabetic) { "$\u{2060}" } else { "$" };
            defused += piece;
        }
        defused
    }

    fn read(&self, event: &Value, reading: &mut Reading) {
        let item = &event["item"];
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
                let totals = Usage {
                    input: sum(event, &["/usage/input_tokens"]),
                    output: sum(event, &["/usage/output_tokens"]),
                    cached: sum(event, &["/usage/cached_input_tokens"]),
                    ..Usage::default()
                };
                reading.usage.input = totals.input.saturating_sub(reading.totals.input);
                reading.usage.output = totals.output.saturating_sub(reading.totals.output);
                reading.usage.cached = totals.cached.saturating_sub(reading.totals.cached);
                reading.totals = totals;
                reading.verdict = Some(Ok(()));
            }
            _ => {}
        }
    }

    fn takes_schema(&self) -> bool {
        true
    }

    fn delete(&self, session: &str) -> Option<Vec<String>> {
        Some(["delete", "--force", session].map(str::to_owned).into())
    }
}

/// The user's MCP servers can only be turned off by name.
fn servers_turned_off() -> toml::Value {
    let settings: toml::Table = storage::home("CODEX_HOME", ".codex")
        .and_then(|home| std::fs::read_to_string(home.join("config.toml")).ok()?.parse().ok())
        .unwrap_or_default();
    let servers: Option<&toml::Table> = settings.get("mcp_servers").and_then(toml::Value::as_table);
    let names = servers.into_iter().flat_map(toml::Table::keys);
    let off: toml::Table =
        names.map(|name| (name.clone(), toml::toml! { enabled = false }.into())).collect();
    off.into()
}

/// `Reconnecting... 2/5 (cause)`. Any other `error` event comes again in `turn.failed`.
fn reconnecting(message: &str, reading: &mut Reading) {
    let Some((count, cause)) = message
        .strip_prefix("Reconnecting...")
        .and_then(|rest| rest.strip_suffix(')')?.split_once('('))
    else {
        return;
    };
    let failure = judge(cause, reading);
    if failure.kind == FailureKind::Setup {
        return reading.give_up(failure);
    }
    // `waiting for network` has no count, and no end.
    if !count.contains('/') {
        return reading.stumble(failure, 0);
    }
    let tries = |words: &str| number_after::<u32>(count, words).unwrap_or(1).saturating_add(1);
    reading.retrying(tries(" "), tries("/"), 0, failure.cause);
}

fn judge(message: &str, reading: &Reading) -> Failure {
    reading.judge(number_after(message, "status"), message)
}
