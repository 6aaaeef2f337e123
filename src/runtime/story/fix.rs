//! The change that `review` reads on its own, and the developer who mends it for `--fix`.

use super::Update;
use crate::backend::{Backends, Spec};
use crate::epic::parties::{Answer, Finding, Subject, Verdict};
use crate::error::{Error, Result};
use crate::party::{Access, Call, Failure, Story, messages};
use crate::runtime::Workspace;
use crate::runtime::git::Git;
use crate::templates;
use serde_json::json;
use std::path::{Path, PathBuf};
use tokio_util::sync::CancellationToken;

const DEVELOPER: &str = "Dev worker";

/// The staged change, or the change since a revision.
pub struct Source {
    pub git: Git,
    pub base: Option<String>,
    /// The files that story parties write themselves.
    pub leave_out: Vec<PathBuf>,
}

impl Source {
    pub fn diff(&self) -> Result<String> {
        let leave_out: Vec<&Path> = self.leave_out.iter().map(PathBuf::as_path).collect();
        let (diff, nothing): (String, String) = match &self.base {
            Some(base) => (
                self.git.diff_from(base, &leave_out)?,
                format!("no code differs from {base}"),
            ),
            None => (
                self.git.staged_diff(&leave_out)?,
                "no code is staged".to_owned(),
            ),
        };
        match diff.trim().is_empty() {
            true => Err(Error::new(format!("The diff is empty: {nothing}"))
                .hint("Stage the change with `git add`, or give --base the revision that it started from.")),
            false => Ok(diff),
        }
    }
}

pub struct Fixer<'a> {
    workspace: &'a Workspace,
    backend: Spec,
}

impl<'a> Fixer<'a> {
    /// Refuses a back end that could not do it, before the review has cost anything.
    pub async fn new(workspace: &'a Workspace, backends: &mut Backends) -> Result<Self> {
        let backend: Spec = match &workspace.settings.epic.dev_backend {
            Some(own) => own.parse()?,
            None => workspace.default_backend()?,
        };
        if !backend.edits_files() {
            return Err(Error::usage(format!(
                "--fix needs a back end that can edit files, and {} cannot",
                backend.name()
            ))
            .hint("Add --dev-backend claude, codex, opencode, gemini-cli or cmd:COMMAND."));
        }
        backends
            .prepare(&backend, &mut |_| (), &CancellationToken::new())
            .await
            .map_err(unfixed)?;
        Ok(Self { workspace, backend })
    }

    /// Has the findings mended, so that the source's next diff holds the fixes.
    pub async fn mend(
        &self,
        backends: &mut Backends,
        story: &Subject,
        findings: &[Finding],
        source: &Source,
        report: &mut dyn FnMut(Update),
    ) -> Result<()> {
        let listed: Vec<String> = findings.iter().map(Finding::to_string).collect();
        let settings = &self.workspace.settings.epic;
        let call: Call = Call {
            speaker: DEVELOPER.to_owned(),
            task: "dev-story".to_owned(),
            prompt: templates::render(
                "prompts/story/fix.md",
                json!({"key": story.key, "file": story.file, "findings": listed}),
            )?,
            access: Access::Coding {
                commands: settings
                    .allowed_commands
                    .iter()
                    .chain(&settings.test_command)
                    .cloned()
                    .collect(),
            },
            story: Some(Story {
                key: story.key.clone(),
                file: story.file.clone(),
            }),
            timeout: Some(settings.task_timeout),
            ..Call::default()
        };
        let (diff, files): (String, String) = (source.diff()?, source.git.snapshot()?);
        report(Update::Act("Fixing".to_owned()));
        report(Update::Speaking(DEVELOPER.to_owned()));
        let mut progress = |progress| report(Update::Progress(progress));
        let reply = backends
            .call(
                &self.backend,
                &call,
                &mut progress,
                &CancellationToken::new(),
            )
            .await
            .map_err(unfixed)?;
        report(Update::Said(reply.text.clone()));
        match Answer::read(&reply.text, &call.prompt, &story.key).verdict {
            Some(Verdict::Done) => {}
            Some(Verdict::Blocked(reason)) => {
                return Err(Error::new(format!("The developer is blocked: {reason}")));
            }
            _ => return Err(Error::new("The developer did not report the fixes as done").hint("Any edits are in the worktree: look at `git diff`, stage them, and review again.")),
        }
        // Or else a hook would pass the fixes, and commit the code without them.
        if source.base.is_none() {
            source.git.stage_since(&files)?;
        }
        match source.diff()? == diff {
            true => Err(Error::new("The developer changed nothing")),
            false => Ok(()),
        }
    }
}

fn unfixed(failure: Failure) -> Error {
    Error::new(format!(
        "The developer failed: {}",
        messages::explained(&failure)
    ))
}
