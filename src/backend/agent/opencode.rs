//! OpenCode: `opencode run`, as an agent that we define. Left to its default agent it would
//! write files and run commands unasked.

use serde_json::{Value, json};
use tokio::process::Command;

use super::dialect::{Dialect, Facts, Memory, Turn};
use super::reading::{Reading, number, string, sum};
use crate::backend::fault;
use crate::call::{Access, Failure, FailureKind, Usage};

const AGENT: &str = "gaia-party";
pub(super) const SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";

const LOGIN: &str =
    "Run `opencode auth login`, or check the provider's key in OpenCode's settings.";
const NO_MODEL: &str =
    "Check that `opencode models` lists the model, and name it as opencode:PROVIDER/MODEL.";

const FIRST: Facts = Facts {
    name: "opencode",
    title: "OpenCode",
    executable: "opencode",
    package: "opencode-ai",
    tested: "1.19.5",
    login: LOGIN,
};

/// Its two major versions, which share the command's name.
#[derive(PartialEq, Eq)]
pub enum OpenCode {
    One,
    Two,
}

impl OpenCode {
    /// What follows `opencode run --format json` in every turn.
    pub(super) fn arguments(&self) -> Vec<&'static str> {
        let of_version: &[&str] = match self {
            // Only its log tells of a retry.
            Self::One => &["--pure", "--print-logs", "--log-level", "ERROR"],
            // Its shared background service would not see our limits on its tools.
            Self::Two => &["--standalone"],
        };
        // Without a title it pays a model to make one up.
        [&["--agent", AGENT, "--title", AGENT], of_version].concat()
    }
}

/// The value of [`SETTINGS`] that adds our agent to the settings that are there.
pub(super) fn settings(theirs: serde_json::Map<String, Value>, agent: Value) -> String {
    let mut settings = Value::Object(theirs);
    settings["snapshot"] = false.into();
    settings["share"] = "disabled".into();
    settings["agent"] = json!({AGENT: agent});
    settings.to_string()
}

impl Dialect for OpenCode {
    fn facts(&self) -> &'static Facts {
        match self {
            Self::One => &FIRST,
            Self::Two => &Facts { package: "@opencode/cli", tested: "2.2.5", ..FIRST },
        }
    }

    fn successor(&self) -> Option<(u32, &'static dyn Dialect)> {
        (*self == Self::One).then_some((2, &Self::Two))
    }

    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()> {
        let mut agent = json!({"mode": "primary", "permission": permissions(turn.access)});
        if *self == Self::Two && matches!(turn.access, Access::Coding { .. }) {
            // Its tool that deletes a git worktree, anywhere on the machine, counts as an edit.
            agent["permission"]["edit"] = json!({"*": "allow", "/*": "deny"});
        }
        if let Some(persona) = turn.persona {
            // By way of a file, since `{file:…}` and `{env:…}` in the settings themselves expand.
            let path = turn.file("persona.md", persona)?;
            agent["prompt"] = format!("{{file:{}}}", path.display()).into();
            command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        }
        // The user may keep a provider in the same variable.
        let theirs =
            std::env::var(SETTINGS).ok().and_then(|theirs| serde_json::from_str(&theirs).ok());
        command
            .env(SETTINGS, settings(theirs.unwrap_or_default(), agent))
            .args(["run", "--format", "json"])
            .args(self.arguments());
        if let Some(model) = turn.model {
            command.args(["-m", model]);
        }
        match turn.memory {
            Memory::None => command.env("OPENCODE_DB", ":memory:"),
            Memory::Start => command,
            Memory::Continue(session) => command.args(["-s", session]),
        };
        Ok(())
    }

    fn read(&self, event: &Value, reading: &mut Reading) {
        reading.note_session(&event["sessionID"]);
        let part = &event["part"];
        match string(&event["type"]) {
            "step_start" => {
                // A step that starts over is the only sign of a dropped stream.
                if std::mem::replace(&mut reading.mid_step, true) {
                    let failure = match self {
                        Self::One => fault::unfinished_stream(),
                        Self::Two => Failure::new(
                            FailureKind::Outage,
                            "OpenCode's request to the provider failed",
                        ),
                    };
                    reading.stumble(failure, 0);
                    return;
                }
                reading.withdraw();
                reading.verdict = None;
            }
            "text" => reading.say(string(&part["text"])),
            "tool_use" => reading.use_tool(string(&part["tool"]), &part["state"]["input"]),
            "step_finish" => finish_step(part, reading),
            "error" if *self == Self::Two => error_of_version_2(&event["error"], reading),
            "error" => error(&event["error"], reading),
            _ => {}
        }
    }

    fn read_stderr(&self, line: &str, reading: &mut Reading) {
        if line.contains("Falling back to default agent") {
            reading.give_up(
                Failure::new(FailureKind::Setup, "OpenCode did not take our limits on its tools")
                    .remedy(format!("Update it: `npm install -g {}`.", self.facts().package)),
            );
        } else if line.contains(r#"message="stream error""#)
            && let Some((_, said)) = line.split_once("error.error=")
        {
            let said = said.trim_matches('"').trim_start_matches("AI_APICallError: ");
            let failure = reading.judge(None, said);
            // The log has no status. Any other error is about to come as an event, which has.
            if failure.kind == FailureKind::Outage {
                reading.mid_step = false;
                reading.stumble(failure, 0);
            }
        }
    }

    fn delete(&self, session: &str) -> Option<Vec<String>> {
        let alone = (*self == Self::Two).then_some("--standalone");
        Some(["session", "delete", session].into_iter().chain(alone).map(str::to_owned).collect())
    }
}

/// The last rule that matches wins, so `*` comes first.
pub(super) fn permissions(access: &Access) -> Value {
    let mut rules = json!({"*": "deny"});
    if *access != Access::Discussion {
        for tool in ["read", "glob", "grep"] {
            rules[tool] = "allow".into();
        }
    }
    if let Access::Coding { commands } = access {
        rules["edit"] = "allow".into();
        rules["bash"] = json!({"*": "deny"});
        for command in commands {
            rules["bash"][command] = "allow".into();
            rules["bash"][format!("{command} *")] = "allow".into();
        }
    }
    rules
}

fn finish_step(step: &Value, reading: &mut Reading) {
    reading.mid_step = false;
    reading.usage += Usage {
        input: sum(&step["tokens"], &["/input", "/cache/read", "/cache/write"]),
        output: sum(&step["tokens"], &["/output", "/reasoning"]),
        cached: sum(&step["tokens"], &["/cache/read"]),
        cost: step["cost"].as_f64(),
        estimated: false,
    };
    match string(&step["reason"]) {
        "stop" => reading.verdict = Some(Ok(())),
        // Version 2 would have the model go on, and only the rest would be taken for the reply.
        "length" => reading.give_up(fault::token_limit()),
        // It would ask again at once, and for ever.
        "unknown" => reading.give_up(fault::unfinished_stream()),
        // This stands only if no further step starts.
        "tool-calls" => reading.fail(Failure::new(
            FailureKind::Empty,
            "OpenCode stopped at a tool that it may not use",
        )),
        reason => reading.fail(fault::stopped(reason)),
    }
}

fn error(error: &Value, reading: &mut Reading) {
    let data = &error["data"];
    let said = data["message"].as_str().unwrap_or(string(&error["name"]));
    // It has used up its own retries by the time it tells us.
    reading.retried = true;
    // This is all it says of a model or a provider that it does not know.
    let failure = if said.starts_with("Unexpected server error") {
        Failure::new(FailureKind::Setup, said).remedy(NO_MODEL)
    } else {
        reading.judge(number(&data["statusCode"]), said)
    };
    reading.fail(failure);
}

/// It may go on after an error, but then exits as if it had failed. So the turn ends here, and the
/// next try is ours.
fn error_of_version_2(error: &Value, reading: &mut Reading) {
    let said = string(&error["message"]);
    reading.give_up(match string(&error["type"]) {
        "provider.no-route" => Failure::new(FailureKind::Setup, said).remedy(NO_MODEL),
        "provider.invalid-output" => fault::unfinished_stream(),
        _ => match number(&error["status"]).filter(|status| *status >= 400) {
            Some(status) => reading.judge(Some(status), said),
            None => fault::judge_in_stream(said, LOGIN),
        },
    });
}
