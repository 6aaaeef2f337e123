//! `review` on its own: the change that it reads, and the rounds of fixing and reviewing again.

use std::path::PathBuf;

use serde_json::json;

use super::supervisor::Kind;
use crate::call::{Failure, Story};
use crate::config::Workspace;
use crate::epic::git::{Diff, Git};
use crate::epic::parties::hold::{self, Team};
use crate::epic::parties::{
    Answer, Finding, Outcome, Subject, Verdict, review_failed, without_records,
};
use crate::epic::supervisor::Role;
use crate::epic::worker::{LocalWorker, WorkOrder, Worker};
use crate::epic::{Status, layout};
use crate::error::{Error, ErrorKind, Result};
use crate::session::Update;
use crate::store::Project;
use crate::{templates, text};

/// How a review ended.
pub struct Conclusion {
    pub signal: String,
    /// The story's new status. It is `None` where an outage left no verdict.
    pub status: Option<Status>,
    /// The last review.
    pub outcome: Outcome,
}

/// Reviews the change. With a `fixer`, what must be fixed is fixed and reviewed again, up to the
/// limit on retries. `held` is given each review's outcome, whose records it is to write.
pub async fn review(
    team: &mut Team<'_>,
    source: &Source,
    mut fixer: Option<&mut dyn Worker>,
    held: &mut dyn FnMut(&Outcome) -> Result<()>,
) -> Result<Conclusion> {
    let (story, mut asked_to_fix) = (source.subject()?, Vec::new());
    let failed = |reason: &str, status, outcome: &Outcome| Conclusion {
        signal: review_failed(&story.key, reason),
        status,
        outcome: outcome.clone(),
    };
    let mut retries_left = team.workspace.settings.epic.max_retries;
    loop {
        let outcome = team
            .review(&source.subject()?, &source.diff()?.unwrap_or_default(), &asked_to_fix)
            .await?;
        held(&outcome)?;
        if outcome.failure.is_some() {
            return Ok(failed(&outcome.brief, None, &outcome));
        }
        let (Some(worker), false, 1..) =
            (fixer.as_mut(), outcome.findings.is_empty(), retries_left)
        else {
            return Ok(Conclusion {
                signal: outcome.signal.clone(),
                status: Some(if outcome.passed { Status::Done } else { Status::Blocked }),
                outcome,
            });
        };
        if let Err(error) = fix(*worker, team, &story, &outcome.findings, source).await {
            (team.report)(Update::Notice(error.to_string()));
            // A developer who could not be reached says nothing about the change.
            let status = (error.kind != ErrorKind::Backend).then_some(Status::Blocked);
            return Ok(failed(
                &format!("{}; {}", outcome.brief, error.message()),
                status,
                &outcome,
            ));
        }
        asked_to_fix.retain(|earlier| !outcome.findings.contains(earlier));
        asked_to_fix.extend(outcome.findings);
        retries_left -= 1;
    }
}

/// The staged change, or the change since a revision.
pub struct Source {
    pub project: Project,
    pub git: Git,
    pub base: Option<String>,
    pub story: Option<PathBuf>,
    /// The files that story parties write themselves, the story among them.
    pub leave_out: Vec<PathBuf>,
}

impl Source {
    /// With no story and nothing staged, the change is the branch's: all that differs from the main branch.
    pub fn or_the_branch(mut self) -> Result<Self> {
        if self.story.is_none()
            && self.base.is_none()
            && !in_a_hook()
            && self
                .git
                .changed(&self.git.head_or_empty()?, &self.git.staged_tree()?, &[])?
                .is_empty()
        {
            self.base = self.git.main_branch().map(str::to_owned);
        }
        Ok(self)
    }

    /// The story, or else the branch and its commits' subjects.
    pub fn subject(&self) -> Result<Subject> {
        if let Some(story) = &self.story {
            return hold::subject(&self.project, story);
        }
        let commits = match &self.base {
            Some(revision) => self.git.commits_since(&self.git.merge_base(revision)?.0),
            None => String::new(),
        };
        Ok(Subject {
            key: self.git.branch().unwrap_or("HEAD".to_owned()),
            text: format!(
                "There is no story, and there are no acceptance criteria. The change stands on its own.\n\n{commits}"
            ),
            ..Subject::default()
        })
    }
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
                    self.story
                        .as_ref()
                        .map(|file| layout::read_story(&self.project, file))
                        .transpose()?,
                )
            }
            None => {
                let staged = git.staged_tree()?;
                let story = self.story.as_ref().and_then(|file| git.file_at(&staged, file));
                (git.head_or_empty()?, staged, story)
            }
        };
        let mut diff = git.diff(&from, &to, &self.leave_out, &self.project.secrets())?;
        diff.notes.splice(..0, notes);
        let before = self.story.as_ref().and_then(|file| git.file_at(&from, file));
        if let (Some(file), Some(before), Some(after)) = (&self.story, &before, &story) {
            diff.text += &git.story_edits(file, before, after)?;
        }
        if !diff.text.trim().is_empty() {
            return Ok(Some(diff));
        }
        let has_record = |story: &Option<String>| {
            story.as_ref().map_or(0, |story| story.len() - without_records(story).len())
        };
        if self.base.is_none() && (in_a_hook() || has_record(&story) > has_record(&before)) {
            return Ok(None);
        }
        let nothing = self
            .base
            .as_ref()
            .map_or("no code is staged".to_owned(), |base| format!("no code differs from {base}"));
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

/// The worker for `--fix`. One that could not do it is refused before the review has cost anything.
pub async fn fixer(workspace: &Workspace) -> Result<LocalWorker> {
    let backend = workspace
        .settings
        .epic
        .dev_backend
        .as_ref()
        .map_or_else(|| workspace.default_backend(), |own| own.parse())?;
    if !backend.edits_files() {
        return Err(Error::usage(format!(
            "--fix needs a back end that can edit files, and {} cannot",
            backend.name()
        ))
        .hint("Add --dev-backend claude, codex, opencode, gemini-cli or cmd:COMMAND."));
    }
    let mut worker = LocalWorker::new(workspace, backend.clone(), backend)?;
    worker.prepare(Role::Dev, &mut drop).await.map_err(unfixed)?;
    Ok(worker)
}

/// Has the findings fixed, so that the source's next diff holds the fixes.
async fn fix(
    worker: &mut dyn Worker,
    team: &mut Team<'_>,
    story: &Subject,
    findings: &[Finding],
    source: &Source,
) -> Result<()> {
    source.refuse_a_partial_commit()?;
    let (settings, listed) = (
        &team.workspace.settings.epic,
        findings.iter().map(Finding::to_string).collect::<Vec<_>>(),
    );
    let order = WorkOrder {
        task: 0,
        part: 1,
        bystanders: Vec::new(),
        kind: Kind::DevStory,
        story: Story { key: story.key.clone(), file: story.file.clone() },
        prompt: templates::render(
            "prompts/story/fix.md",
            json!({"key": story.key, "file": story.file, "findings": listed}),
        )?,
        commands: settings.allowed_commands.iter().chain(&settings.test_command).cloned().collect(),
        timeout_seconds: settings.task_timeout,
    };
    let (diff, files) = (source.diff()?, source.git.snapshot()?.tree);
    (team.report)(Update::Round { title: "Fixing".to_owned(), question: String::new() });
    let reply = worker
        .work(&order, &mut |progress| (team.report)(Update::Progress(progress)))
        .await
        .map_err(unfixed)?;
    (team.report)(Update::Said { speaker: order.speaker().to_owned(), text: reply.text.clone() });
    match Answer::read(&reply.text, &order.prompt, &story.key).verdict {
        Some(Verdict::Done) => {}
        Some(Verdict::Blocked(reason)) => {
            return Err(Error::new(format!("The developer is blocked: {reason}")));
        }
        _ => {
            return Err(Error::new("The developer did not report the fixes as done").hint(
                "Any edits are in the worktree: look at `git diff`, stage them, and review again.",
            ));
        }
    }
    // Otherwise a hook would pass the fixes, and commit the code without them.
    if source.base.is_none() {
        source.git.stage_since(&files)?;
    }
    if source.diff()? == diff { Err(Error::new("The developer changed nothing")) } else { Ok(()) }
}

fn in_a_hook() -> bool {
    std::env::var_os("GIT_INDEX_FILE").is_some()
}

fn unfixed(failure: Failure) -> Error {
    Error::from(failure).prefixed("The developer failed: ")
}
