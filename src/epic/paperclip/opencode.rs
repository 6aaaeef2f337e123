//! OpenCode as Paperclip starts it: an agent's settings, the rights that a task lends it, and its log.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::backend::delegated::{self, Log};
use crate::call::{Access, Failure, FailureKind};

const LOG_BYTES: usize = 1 << 20;
/// What Paperclip puts in its log in place of anything that looks like a key.
const REDACTED: &str = "***REDACTED***";
const UNREAD_PROMPT: &str = "could not read agent instructions file";
/// Paperclip has just told the model that paths start from the folder of the prompt's file.
const PROMPT: &str = "Do the task above, and nothing else. Its paths start from your working directory. Do not call Paperclip: your last message is the result.";

fn variables(access: &Access) -> Value {
    let mut variables = delegated::variables(access);
    // Otherwise Paperclip starts a second OpenCode for each task, to list the models.
    variables["OPENCODE_ALLOW_ALL_MODELS"] = "1".into();
    variables
}

/// An agent's own settings, under which it has no tool.
pub fn at_rest(model: &str) -> Value {
    json!({
        "model": model, "promptTemplate": PROMPT, "dangerouslySkipPermissions": false,
        "extraArgs": delegated::arguments(), "env": variables(&Access::Discussion),
    })
}

/// The settings that one issue puts over the agent's own.
pub fn for_task(model: &str, project: &Path, prompt_file: &Path, access: &Access) -> Value {
    let mut env = variables(access);
    // OpenCode goes by this, and not by the folder that it is started in.
    env["PWD"] = project.to_string_lossy().into();
    json!({
        "model": model, "cwd": project.to_string_lossy(), "env": env,
        "instructionsFilePath": prompt_file.to_string_lossy(),
    })
}

#[derive(Deserialize)]
struct Page {
    content: String,
}

#[derive(Deserialize)]
struct Entry {
    stream: String,
    chunk: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    body: String,
    created_by_run_id: Option<String>,
}

impl Server {
    /// Reads a run's log on from `offset`, to its present end.
    pub(super) async fn read_log(
        &self,
        run: &str,
        offset: &mut usize,
        log: &mut Log<'_>,
    ) -> Result<(), Failure> {
        loop {
            let path = format!("/heartbeat-runs/{run}/log?offset={offset}&limitBytes={LOG_BYTES}");
            let content = match self.get::<Page>(&path).await {
                Ok(page) => page.content,
                // A run has no log until its process has started.
                Err(failure) if failure.kind == FailureKind::Crashed => return Ok(()),
                Err(failure) => return Err(failure),
            };
            let Some((whole_lines, _)) = content.rsplit_once('\n') else { return Ok(()) };
            for entry in
                whole_lines.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok())
            {
                if entry.chunk.starts_with("[paperclip]") && entry.chunk.contains(UNREAD_PROMPT) {
                    return Err(Failure::new(FailureKind::Setup, "Paperclip cannot read the project's folder.")
                        .remedy("Run its server on this machine and as this user, or give the task to `gaia-party epic worker`."));
                }
                log.read(entry.stream == "stderr", &entry.chunk);
            }
            *offset += whole_lines.len() + 1;
            if content.len() < LOG_BYTES / 2 {
                return Ok(());
            }
        }
    }

    /// The reply of a run that has succeeded. The log has only the last message, which is the one
    /// that counts, but may have holes. The run's comment has every message.
    pub(super) async fn reply(
        &self,
        issue: &str,
        run: &str,
        logged: &str,
    ) -> Result<String, Failure> {
        if !logged.trim().is_empty() && !logged.contains(REDACTED) {
            return Ok(logged.to_owned());
        }
        let comments: Vec<Comment> = self.get(&format!("/issues/{issue}/comments")).await?;
        let whole =
            comments.into_iter().find(|comment| comment.created_by_run_id.as_deref() == Some(run));
        let opening = logged.split(REDACTED).next().unwrap_or_default().trim();
        Ok(match whole {
            Some(Comment { body, .. }) if opening.is_empty() => body,
            Some(Comment { body, .. }) => {
                body.rfind(opening).map_or(logged, |start| &body[start..]).to_owned()
            }
            None => logged.to_owned(),
        })
    }
}
