//! One assignment being worked on, and what all its kinds share: a call in a fresh context,
//! the story's file and its diff.

use std::path::{Path, PathBuf};

use super::prompts::{self, Frame, Values};
use super::recorder::Updates;
use super::{RunUpdate, Setup, documents, reply_text};
use crate::backend::Progress;
use crate::call::{Failure, FailureKind, Story, Usage};
use crate::epic::git::{Diff, Snapshot};
use crate::epic::layout;
use crate::epic::parties::{Answer, Finding, Verdict, window};
use crate::epic::supervisor::{
    Assignment, Checkpoint, Document, Finish, Job, Kind, Outcome, Role, SECOND, Setback,
    Supervisor, Writing,
};
use crate::epic::worker::{WorkOrder, Worker};
use crate::error::{Error, Result};
use crate::text::{self, chunks};

/// The patrol ends a task that is past its time-out. A call's own deadline is only a backstop.
const BACKSTOP_SECONDS: u64 = 60;

pub const BEGUN: &str =
    "Work on this story began before the run, and the diff may lack some of it.";

pub struct TaskRunner<'a> {
    pub setup: &'a Setup,
    pub worker: &'a mut dyn Worker,
    pub updates: &'a Updates,
    pub held: &'a Assignment,
    pub job: &'a Job,
    pub supervisor: &'a Supervisor,
    pub usage: Usage,
    /// How many calls it has made.
    pub calls: u32,
    pub writings: Vec<Writing>,
    pub to_mend: Vec<Finding>,
    pub checked: Option<Checkpoint>,
    pub open_reviews: Vec<String>,
}

/// Why a task ends early.
pub enum Halt {
    With(Outcome),
    /// Only a person can mend it.
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        let (setback, remedy) = match failure.kind {
            FailureKind::Setup => (Setback::Missing, failure.remedy),
            FailureKind::Outage => (Setback::Outage, None),
            FailureKind::Timeout => (Setback::Timeout, None),
            _ => (Setback::Fault, None),
        };
        let words: Vec<_> = [failure.cause].into_iter().chain(remedy).collect();
        Self::With(Outcome::Setback(setback, words.join("\n")))
    }
}

pub fn fault(cause: String) -> Halt {
    Halt::With(Outcome::Setback(Setback::Fault, cause))
}

impl TaskRunner<'_> {
    pub async fn work(mut self) -> Result<Finish> {
        let worked = match (self.held.key.kind, self.held.role) {
            _ if self.held.is_duplicate => Ok(Outcome::Duplicate),
            (_, Role::Party) => self.hold_party().await,
            (_, Role::Dev) => self.develop().await,
            (Kind::Commit, _) => self.commit_story().await,
            (_, Role::Supervisor) => self.check().await,
            (Kind::CodeReview, Role::Qa) => self.review().await,
            (_, Role::Qa) => self.write_up().await,
        };
        let outcome = match worked {
            Ok(outcome) | Err(Halt::With(outcome)) => outcome,
            Err(Halt::Error(error)) if self.held.key.kind.is_advisory() => {
                Outcome::Setback(Setback::Fault, error.message())
            }
            Err(Halt::Error(error)) => return Err(error),
        };
        let secrets = self.setup.workspace.project.secrets();
        let outcome = match outcome {
            Outcome::Rework(findings) => {
                Outcome::Rework(findings.iter().map(|finding| secrets.mask(finding)).collect())
            }
            Outcome::Blocked(reason) => Outcome::Blocked(secrets.mask(&reason)),
            other => other,
        };
        if self.held.key.kind == Kind::CodeReview && matches!(outcome, Outcome::Rework(_)) {
            self.writings.push(Writing::Rejection { story: self.held.key.subject() });
        }
        Ok(Finish {
            outcome,
            open_reviews: self.open_reviews,
            checked: self.checked,
            writings: self.writings,
            to_mend: self.to_mend,
            usage: self.usage,
        })
    }

    pub async fn ask_until_done(&mut self, frame: &Frame) -> Result<String, Halt> {
        match self.ask(frame).await? {
            (Answer { verdict: Some(Verdict::Done), .. }, reply) => Ok(reply),
            (Answer { verdict: Some(Verdict::Blocked(reason)), .. }, reply)
                if reason.is_empty() =>
            {
                let words = text::shorten(&text::one_line(&reply_text::body(&reply)), 600);
                Err(Halt::With(Outcome::Blocked(if words.is_empty() {
                    "It did not say why.".to_owned()
                } else {
                    words
                })))
            }
            (Answer { verdict: Some(Verdict::Blocked(reason)), .. }, _) => {
                Err(Halt::With(Outcome::Blocked(reason)))
            }
            _ => Err(self.no_result("done")),
        }
    }

    pub async fn ask(&mut self, frame: &Frame) -> Result<(Answer, String), Halt> {
        let epic = &self.setup.workspace.settings.epic;
        let allowed = (epic.test_command.iter())
            .chain(&epic.allowed_commands)
            .chain(&self.setup.allowed_commands);
        self.calls += 1;
        let bystanders = self.supervisor.observed().bystanders.iter();
        let order = WorkOrder {
            kind: self.held.key.kind,
            task: self.held.task,
            part: self.calls,
            bystanders: bystanders.map(|file| self.setup.git.top().join(file)).collect(),
            story: Story { key: frame.key.clone(), file: self.relative(&self.file()) },
            prompt: frame.render()?,
            commands: allowed.cloned().collect(),
            timeout_seconds: self.deadline(),
        };
        self.updates.send(RunUpdate::Speaker(order.speaker().to_owned()));
        let reply = self.worker.work(&order, &mut |progress| self.updates.progress(progress)).await;
        self.usage += reply.as_ref().map_or_else(|failure| failure.usage, |reply| reply.usage);
        // The worker may have read a secret that it was never sent.
        let reply = self.setup.workspace.project.secrets().mask(&reply?.text);
        Ok((Answer::read(&reply, &order.prompt, &frame.key), reply))
    }

    pub fn no_result(&self, outcome: &str) -> Halt {
        fault(format!(
            "The reply did not end with a line such as `RESULT: {} {outcome}`",
            self.held.key.subject()
        ))
    }

    pub fn frame(&self) -> Result<Frame> {
        let Setup { layout, workspace, .. } = self.setup;
        let name = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| self.relative(path)).unwrap_or_default()
        };
        let values = Values {
            story: self.held.key.subject(),
            story_file: self.relative(&self.file()),
            epic: self.held.key.epic.clone(),
            epic_files: layout.epic_files.iter().map(|path| self.relative(path)).collect(),
            prd: name(&layout.prd),
            architecture: name(&layout.architecture),
            board: name(&layout.board_file),
            test_command: workspace.settings.epic.test_command.clone().unwrap_or_default(),
            retry: self.job.retries_used(),
            skills: prompts::skills(&workspace.project),
            // QA sees each attempt cold.
            previous_review_findings: if self.held.role == Role::Dev {
                self.job.findings.clone()
            } else {
                Vec::new()
            },
        };
        Ok(Frame {
            task: self.held.key.kind.name(),
            instructions: prompts::instructions(&workspace.project, self.held.key.kind, &values)?,
            key: values.story,
            sections: Vec::new(),
            language: workspace.settings.language.clone(),
            fault: self.held.fault.clone(),
            earlier: false,
            in_parts: false,
        })
    }

    /// The diff for a reviewer: the files that passed the tests, and the edits to the story itself.
    /// Only a story built before the run can have none, and then only a reviewer who can open the
    /// files may judge it.
    pub fn reviewable(&self) -> Result<Diff, Halt> {
        let (git, file) = (&self.setup.git, self.file());
        let mut diff = self.code_diff(&self.unchanged()?.tree)?;
        if diff.text.is_empty() && !(self.held.role == Role::Qa && self.setup.qa.edits_files()) {
            let reason = "git shows no change for this story, so there is nothing to review.";
            return Err(Halt::With(Outcome::Blocked(reason.to_owned())));
        }
        let at_the_base = || git.file_at(self.job.base.as_ref()?, &file);
        let as_specified = || git.blob_text(self.job.specified.as_ref()?);
        let before = if self.job.begun {
            at_the_base().or_else(as_specified)
        } else {
            as_specified().or_else(at_the_base)
        };
        if let Some(before) = before {
            diff.text += &git.story_edits(
                &file,
                &before,
                &layout::read_story(&self.setup.workspace.project, &file)?,
            )?;
        }
        if self.job.begun {
            diff.notes.push(BEGUN.to_owned());
        }
        Ok(diff)
    }

    /// The worktree, unless it has changed since it passed the tests.
    pub fn unchanged(&self) -> Result<Snapshot, Halt> {
        let now = self.setup.git.snapshot()?;
        match self.changed_since_check(now.tree.clone())? {
            changed if changed.is_empty() => Ok(now),
            changed => Err(Halt::With(Outcome::Changed(changed))),
        }
    }

    pub fn changed_since_check(&self, tree: String) -> Result<Vec<String>> {
        let (setup, key) = (self.setup, self.held.key.subject());
        match &self.job.checked {
            Some(then) => {
                setup.changed_between(self.supervisor, &key, then, &setup.checkpoint(&key, tree)?)
            }
            // A version 1 journal does not say what was tested.
            None => Ok(vec!["all that was tested before the upgrade".to_owned()]),
        }
    }

    /// The commit or the snapshot at which the story began.
    pub fn base(&self) -> Result<String> {
        self.setup.git.resolve_or_head(self.job.base.as_deref().unwrap_or("HEAD"))
    }

    /// From where the story began to the snapshot `tree`, without the story and our own files.
    pub fn code_diff(&self, tree: &str) -> Result<Diff> {
        let (setup, git) = (self.setup, &self.setup.git);
        let base = self.base()?;
        let own = setup.apart_from(self.supervisor, self.held.key.story.as_deref());
        git.diff(&base, tree, &own, &setup.workspace.project.secrets())
    }

    /// The story's, or the document that an epic's task is for.
    pub fn file(&self) -> PathBuf {
        match &self.held.key.story {
            Some(key) => self.setup.layout.story_files().place(key),
            None => documents::path(&self.setup.workspace, &self.held.key.epic, self.document()),
        }
    }

    pub fn document(&self) -> Document {
        if self.held.key.kind == Kind::Uat { Document::Uat } else { Document::Retrospective }
    }

    pub fn relative(&self, path: &Path) -> String {
        self.setup.workspace.project.relative(path)
    }

    pub fn deadline(&self) -> u64 {
        self.setup.start.policy.task_timeout / SECOND + BACKSTOP_SECONDS
    }

    pub async fn budget(&mut self) -> Result<usize, Failure> {
        let capabilities = self
            .worker
            .prepare(self.held.role, &mut |progress| self.updates.progress(progress))
            .await?;
        Ok(window::budget(capabilities))
    }

    /// As much of `text` as fits. Both the worker and the team are told of a cut.
    pub fn fitted(&self, text: &str, budget: usize, source: &str) -> String {
        match chunks::start(text, budget) {
            first if first.len() < text.len() => {
                let notice =
                    format!("Only the start of {source} fits in the prompt for {}.", self.held.key);
                self.updates.progress(Progress::Notice(notice));
                format!("{first}\n[Cut here. Read the rest in {source}.]")
            }
            _ => text.to_owned(),
        }
    }
}
