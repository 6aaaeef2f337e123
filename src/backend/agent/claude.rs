//! Claude Code: `claude -p`, with events as `stream-json`.

use serde_json::Value;
use tokio::process::Command;

use super::dialect::{Dialect, Facts, Memory, Turn};
use super::reading::{Reading, number, string, sum};
use super::storage;
use crate::backend::attempt::ATTEMPTS;
use crate::backend::fault;
use crate::call::{Access, Failure, FailureKind};

/// The tool through which Claude Code has a reply follow a schema. Calling it is no work.
const STRUCTURED_OUTPUT: &str = "StructuredOutput";

pub struct Claude;

impl Dialect for Claude {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "claude",
            title: "Claude Code",
            executable: "claude",
            package: "@anthropic-ai/claude-code",
            tested: "2.1.358",
            login: "Run `claude` and log in with /login, or set ANTHROPIC_API_KEY to a valid key.",
        }
    }

    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()> {
        command
            // Otherwise `@path` sends that file to the model, wherever it lies.
            .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
            .env("CLAUDE_CODE_MAX_RETRIES", (ATTEMPTS - 1).to_string())
            .args(["-p", "--output-format", "stream-json", "--verbose"])
            .args(["--include-partial-messages", "--strict-mcp-config"])
            .arg("--disable-slash-commands");
        // Safe mode leaves out the project's hooks and notes.
        match turn.access {
            Access::Discussion => command.args(["--safe-mode", "--tools", ""]),
            Access::ReadOnly => command
                .args(["--safe-mode", "--tools", "Read,Glob,Grep"])
                .args(["--permission-prompts", "none"]),
            Access::Coding { commands } => {
                for allowed in commands {
                    command.arg("--allowedTools");
                    command.args([format!("Bash({allowed})"), format!("Bash({allowed} *)")]);
                }
                command
                    .args(["--tools", "Read,Edit,Write,Glob,Grep,Bash"])
                    .args(["--permission-mode", "acceptEdits"])
                    .args(["--permission-prompts", "none"])
            }
        };
        if let Some(persona) = turn.persona {
            command.arg("--system-prompt-file");
            command.arg(turn.file("persona.md", persona)?);
        }
        if let Some(schema) = turn.schema {
            command.args(["--json-schema", &schema.to_string()]);
        }
        if let Some(model) = turn.model {
            command.args(["--model", model]);
        }
        match turn.memory {
            Memory::None => command.arg("--no-session-persistence"),
            Memory::Start => command,
            Memory::Continue(session) => command.args(["--resume", session]),
        };
        Ok(())
    }

    fn read(&self, event: &Value, reading: &mut Reading) {
        match (string(&event["type"]), string(&event["subtype"])) {
            ("system", "init") => reading.note_session(&event["session_id"]),
            ("system", "api_retry") => retry(event, reading),
            ("stream_event", _) if event["event"]["type"] == "message_start" => reading.withdraw(),
            // It would ask for the rest, and then give only that rest as the result.
            ("stream_event", _)
                if event["event"]["delta"]["stop_reason"] == "max_tokens"
                    && !reading.used_tools =>
            {
                reading.give_up(fault::token_limit());
            }
            ("stream_event", _) => reading.say(string(&event["event"]["delta"]["text"])),
            ("assistant", _) => {
                let blocks = event["message"]["content"].as_array().into_iter().flatten();
                for tool in blocks.filter(|block| {
                    block["type"] == "tool_use" && block["name"] != STRUCTURED_OUTPUT
                }) {
                    reading.use_tool(string(&tool["name"]), &tool["input"]);
                }
            }
            ("result", _) => result(event, reading),
            _ => {}
        }
    }

    fn takes_schema(&self) -> bool {
        true
    }

    fn delete(&self, session: &str) -> Option<Vec<String>> {
        let home = storage::home("CLAUDE_CONFIG_DIR", ".claude");
        let projects = home.map(|home| home.join("projects"));
        let stored = storage::under(projects, &format!("*/{session}*"));
        stored.into_iter().for_each(storage::remove);
        None
    }
}

/// A 401 is left to run its short course too: that is how a login gets refreshed.
fn retry(event: &Value, reading: &mut Reading) {
    let tries = |field: &str| number::<u32>(&event[field]).unwrap_or(0).saturating_add(1);
    let cause = match number::<u16>(&event["error_status"]) {
        Some(status) => format!("HTTP {status}: {}", string(&event["error"])),
        None => "The connection failed".to_owned(),
    };
    let wait_seconds = sum(event, &["/retry_delay_ms"]).div_ceil(1000);
    reading.retrying(tries("attempt"), tries("max_retries"), wait_seconds, cause);
}

fn result(event: &Value, reading: &mut Reading) {
    reading.usage.input = sum(
        &event["usage"],
        &["/input_tokens", "/cache_creation_input_tokens", "/cache_read_input_tokens"],
    );
    reading.usage.output = sum(&event["usage"], &["/output_tokens"]);
    reading.usage.cached = sum(&event["usage"], &["/cache_read_input_tokens"]);
    if let Some(total) = event["total_cost_usd"].as_f64() {
        let before = reading.totals.cost.replace(total).unwrap_or(0.0);
        reading.usage.cost = Some((total - before).max(0.0));
    }
    let said = string(&event["result"]);
    // `subtype` says "success" even of an error.
    if event["is_error"] != false {
        let said = [said, string(&event["errors"][0]), string(&event["subtype"])]
            .into_iter()
            .find(|words| !words.is_empty())
            .unwrap_or("Claude Code reported an error");
        reading.fail(reading.judge(number(&event["api_error_status"]), said));
    } else if event["num_turns"] == 0 {
        let cause = format!("Claude Code answered without asking a model: {said}");
        reading.fail(Failure::new(FailureKind::Rejected, cause));
    } else if event["stop_reason"] == "max_tokens" {
        reading.fail(fault::token_limit());
    } else {
        let structured = &event["structured_output"];
        reading.text = if structured.is_null() { said.to_owned() } else { structured.to_string() };
        reading.verdict = Some(Ok(()));
    }
}
