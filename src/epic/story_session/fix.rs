//! The change that `review` reads on its own, and the developer who mends it for `--fix`.

use std::path::PathBuf;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::Update;
use crate::backend::{Backends, Spec};
use crate::call::{Access, Call, Failure, Story};
use crate::config::Workspace;
use crate::epic::git::{Diff, Git};
use crate::epic::layout;
use crate::epic::parties::{Answer, Finding, Subject, Verdict, without_records};
use crate::error::{Error, Result};
use crate::party::messages;
use crate::store::Project;
use crate::{templates, text};

const DEVELOPER: &str = "Dev worker";

/// The staged change, or the change since a revision.
pub struct Source {
    pub project: Project,
    pub git: Git,
    pub base: Option<String>,
    pub story: PathBuf,
    /// The files that story parties write themselves, the story among them.
    pub leave_out: Vec<PathBuf>,
}

impl Source {
    /// `None` where nothing but our own records and statuses is about to be committed.
    pub fn diff(&self) -> Result<Option<Diff>> {
        let (git, mut notes) = (&self.git, Vec::new());
        let (from, to, story) = match &self.base {
            Some(revision) => {
                let ((base, note), now) = (git.merge_base(revision)?, git.snapshot()?);
                notes.extend(note);
                for (names, why) in [
                    (&now.secret_files, "they hold secrets"),
                    (&now.build_output, "they are build output"),
                ] {
                    if !names.is_empty() {
                        notes.push(format!(
                            "Uncommitted files that are not read, as {why}: {}.",
                            text::some_of(names)
                        ));
                    }
                }
                (
                    base,
                    now.tree,
                    Some(layout::read_story(&self.project, &self.story)?),
                )
            }
            None => {
                let staged = git.staged_tree()?;
                let story = git.file_at(&staged, &self.story);
                (git.head_or_empty()?, staged, story)
            }
        };
        let mut diff = git.diff(&from, &to, &self.leave_out, &self.project.secrets())?;
        diff.notes.splice(..0, notes);
        let before = git.file_at(&from, &self.story);
        if let (Some(before), Some(after)) = (&before, &story) {
            diff.text += &git.story_edits(&self.story, before, after)?;
        }
        if !diff.text.trim().is_empty() {
            return Ok(Some(diff));
        }
        let has_record = |story: &Option<String>| {
            story
                .as_ref()
                .map_or(0, |story| story.len() - without_records(story).len())
        };
        let in_a_hook = std::env::var_os("GIT_INDEX_FILE").is_some();
        if self.base.is_none() && (in_a_hook || has_record(&story) > has_record(&before)) {
            return Ok(None);
        }
        let nothing = self
            .base
            .as_ref()
            .map_or("no code is staged".to_owned(), |base| {
                format!("no code differs from {base}")
            });
        Err(Error::new(format!("The diff is empty: {nothing}")).hint(
            "Stage the change with `git add`, or give --base the revision that it started from.",
        ))
    }

    /// Under `git commit FILE` a hook is given an index that is thrown away afterwards, and the
    /// real one would keep the code as it was before the fix.
    fn refuse_a_partial_commit(&self) -> Result<()> {
        if self.base.is_none()
            && self
                .git
                .own_file("index")?
                .file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with("next-index"))
        {
            return Err(Error::new(
                "Nothing was fixed, as `git commit FILE` gives a hook no way to stage a fix",
            )
            .hint("Stage the files with `git add`, and commit without naming them."));
        }
        Ok(())
    }
}

/// Why a change was not mended.
pub enum Unmended {
    /// The developer could not be reached, which says nothing about the change.
    Outage(Error),
    Refused(Error),
}

impl From<Error> for Unmended {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub struct Fixer<'a> {
    workspace: &'a Workspace,
    backend: Spec,
}

impl<'a> Fixer<'a> {
    /// Refuses a back end that could not do it, before the review has cost anything.
    pub async fn new(workspace: &'a Workspace, backends: &mut Backends) -> Result<Self> {
        let backend = match &workspace.settings.epic.dev_backend {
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
    ) -> Result<(), Unmended> {
        source.refuse_a_partial_commit()?;
        let listed: Vec<String> = findings.iter().map(Finding::to_string).collect();
        let settings = &self.workspace.settings.epic;
        let call = Call {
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
        let (diff, files) = (source.diff()?, source.git.snapshot()?.tree);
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
            .map_err(|failure| Unmended::Outage(unfixed(failure)))?;
        report(Update::Said(reply.text.clone()));
        match Answer::read(&reply.text, &call.prompt, &story.key).verdict {
            Some(Verdict::Done) => {}
            Some(Verdict::Blocked(reason)) => {
                return Err(Error::new(format!("The developer is blocked: {reason}")).into());
            }
            _ => return Err(Error::new("The developer did not report the fixes as done").hint("Any edits are in the worktree: look at `git diff`, stage them, and review again.").into()),
        }
        // Or else a hook would pass the fixes, and commit the code without them.
        if source.base.is_none() {
            source.git.stage_since(&files)?;
        }
        if source.diff()? == diff {
            Err(Error::new("The developer changed nothing").into())
        } else {
            Ok(())
        }
    }
}

fn unfixed(failure: Failure) -> Error {
    Error::new(format!(
        "The developer failed: {}",
        messages::explained(&failure)
    ))
}
