//! One assignment being worked on, and what all its kinds share: a call in a fresh context,
//! the story's file and its diff.

use super::prompts::{self, Frame, Values};
use super::run::Updates;
use super::{Setup, Update, chores, documents};
use crate::backend::{Backends, Progress, Spec};
use crate::epic::parties::{Answer, Finding, Verdict, window};
use crate::epic::run::{
    Assignment, Document, Finish, Job, Kind, Outcome, Role, SECOND, Setback, Supervisor, Writing,
};
use crate::error::{Error, Result};
use crate::party::{Access, Call, Failure, FailureKind, Story, Usage};
use crate::text;
use std::path::{Path, PathBuf};
use tokio_util::sync::CancellationToken;

/// The patrol ends a task that is past its time-out. A call's own deadline is only a backstop.
const BACKSTOP_SECONDS: u64 = 60;

pub struct Shift<'a> {
    pub setup: &'a Setup,
    pub backends: &'a mut Backends,
    pub updates: &'a Updates,
    pub held: &'a Assignment,
    pub job: &'a Job,
    pub supervisor: &'a Supervisor,
    pub usage: Usage,
    pub writings: Vec<Writing>,
    pub to_mend: Vec<Finding>,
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
        let (setback, remedy): (Setback, Option<String>) = match failure.kind {
            FailureKind::Setup => (Setback::Missing, failure.remedy),
            FailureKind::Outage => (Setback::Outage, None),
            FailureKind::Timeout => (Setback::Timeout, None),
            _ => (Setback::Fault, None),
        };
        let words: Vec<String> = [failure.cause].into_iter().chain(remedy).collect();
        Self::With(Outcome::Setback(setback, words.join("\n")))
    }
}

pub fn fault(cause: String) -> Halt {
    Halt::With(Outcome::Setback(Setback::Fault, cause))
}

impl Shift<'_> {
    pub async fn work(mut self) -> Result<Finish> {
        let worked: Result<Outcome, Halt> = match (self.held.key.kind, self.held.role) {
            _ if self.held.is_duplicate => Ok(Outcome::Duplicate),
            (_, Role::Party) => self.hold_party().await,
            (_, Role::Dev) => self.develop().await,
            (_, Role::Supervisor) => self.check().await,
            (Kind::CodeReview, Role::Qa) => self.review().await,
            (_, Role::Qa) => self.write_up().await,
        };
        let outcome: Outcome = match worked {
            Ok(outcome) | Err(Halt::With(outcome)) => outcome,
            Err(Halt::Error(error)) if self.held.key.kind.is_advisory() => {
                Outcome::Setback(Setback::Fault, error.message)
            }
            Err(Halt::Error(error)) => return Err(error),
        };
        Ok(Finish {
            outcome,
            writings: self.writings,
            to_mend: self.to_mend,
            usage: self.usage,
        })
    }

    pub async fn ask_until_done(&mut self, frame: &Frame) -> Result<String, Halt> {
        match self.ask(frame).await? {
            (
                Answer {
                    verdict: Some(Verdict::Done),
                    ..
                },
                reply,
            ) => Ok(reply),
            (
                Answer {
                    verdict: Some(Verdict::Blocked(reason)),
                    ..
                },
                _,
            ) => Err(Halt::With(Outcome::Blocked(reason))),
            _ => Err(self.no_result("done")),
        }
    }

    pub async fn ask(&mut self, frame: &Frame) -> Result<(Answer, String), Halt> {
        let epic = &self.setup.workspace.settings.epic;
        let allowed = (epic.test_command.iter())
            .chain(&epic.allowed_commands)
            .chain(&self.setup.start.request.allowed_commands);
        let (speaker, access): (&str, Access) = match self.held.key.kind {
            Kind::CreateStory => (
                "Dev",
                Access::Coding {
                    commands: Vec::new(),
                },
            ),
            Kind::DevStory => (
                "Dev",
                Access::Coding {
                    commands: allowed.cloned().collect(),
                },
            ),
            _ => ("QA", Access::ReadOnly),
        };
        let call: Call = Call {
            speaker: speaker.to_owned(),
            task: frame.task.to_owned(),
            prompt: frame.render()?,
            precise: true,
            access,
            story: Some(Story {
                key: frame.key.clone(),
                file: self.relative(&self.file()),
            }),
            timeout: Some(self.deadline()),
            ..Call::default()
        };
        let (spec, updates): (Spec, &Updates) = (self.spec().clone(), self.updates);
        let mut report = |progress: Progress| updates.send(Update::Progress(progress));
        updates.send(Update::Speaker(call.speaker.clone()));
        let reply = self
            .backends
            .call(&spec, &call, &mut report, &CancellationToken::new())
            .await;
        self.usage += reply
            .as_ref()
            .map_or_else(|failure| failure.usage, |reply| reply.usage);
        let reply: String = reply?.text;
        Ok((Answer::read(&reply, &call.prompt, &frame.key), reply))
    }

    pub fn no_result(&self, outcome: &str) -> Halt {
        fault(format!(
            "The reply did not end with a line such as `RESULT: {} {outcome}`",
            self.held.key.subject()
        ))
    }

    pub fn frame(&self) -> Result<Frame> {
        let Setup {
            layout, workspace, ..
        } = self.setup;
        let name = |path: &Option<PathBuf>| {
            path.as_deref()
                .map(|path| self.relative(path))
                .unwrap_or_default()
        };
        let values: Values = Values {
            story: self.held.key.subject(),
            story_file: self.relative(&self.file()),
            epic: self.held.key.epic.clone(),
            epic_files: layout
                .epic_files
                .iter()
                .map(|path| self.relative(path))
                .collect(),
            prd: name(&layout.prd),
            architecture: name(&layout.architecture),
            board: name(&layout.board_file),
            test_command: workspace
                .settings
                .epic
                .test_command
                .clone()
                .unwrap_or_default(),
            retry: self.job.retries_used(),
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
            fault: self.held.fault.as_deref().map(text::one_line),
        })
    }

    /// The diff for a reviewer. Only a story built before the run can have none, and then only
    /// a reviewer who can open the files may judge it.
    pub fn reviewable(&self) -> Result<String, Halt> {
        let diff: String = self.diff()?;
        if diff.is_empty() && !(self.held.role == Role::Qa && self.setup.qa.edits_files()) {
            let reason: &str = "git shows no change for this story, so there is nothing to review.";
            return Err(Halt::With(Outcome::Blocked(reason.to_owned())));
        }
        if self.has_unknown_start()? {
            self.updates.warn(format!(
                "git has no board from before {} began, so its diff lacks the work done before this run.",
                self.held.key.subject()
            ));
        }
        Ok(diff)
    }

    /// As where git ignores the board.
    pub fn has_unknown_start(&self) -> Result<bool> {
        Ok(self.job.begun
            && chores::before_it_began(self.setup, &self.held.key.subject())?.is_none())
    }

    pub fn diff(&self) -> Result<String> {
        self.diff_from(self.job.base.as_deref().unwrap_or("HEAD"), true)
    }

    /// Without the supervisor's own edits.
    pub fn diff_from(&self, tree: &str, without_story: bool) -> Result<String> {
        let (story, root): (PathBuf, &Path) = (self.file(), &self.setup.workspace.project.root);
        let records = self
            .job
            .records
            .iter()
            .map(|file| root.join(file))
            .filter(|file| *file != story);
        let mut own: Vec<PathBuf> = records
            .chain(self.setup.layout.board_file.clone())
            .collect();
        own.extend(without_story.then_some(story));
        self.setup.git.diff_from(
            tree,
            &own.iter().map(PathBuf::as_path).collect::<Vec<&Path>>(),
        )
    }

    /// The story's, or the document that an epic's task is for.
    pub fn file(&self) -> PathBuf {
        match &self.held.key.story {
            Some(key) => self.setup.layout.story_files().place(key),
            None => documents::path(&self.setup.workspace, &self.held.key.epic, self.document()),
        }
    }

    pub fn document(&self) -> Document {
        if self.held.key.kind == Kind::Uat {
            Document::Uat
        } else {
            Document::Retrospective
        }
    }

    pub fn relative(&self, path: &Path) -> String {
        self.setup.workspace.project.relative(path)
    }

    fn spec(&self) -> &Spec {
        if self.held.role == Role::Dev {
            &self.setup.dev
        } else {
            &self.setup.qa
        }
    }

    pub fn deadline(&self) -> u64 {
        self.setup.start.policy.task_timeout / SECOND + BACKSTOP_SECONDS
    }

    pub async fn room(&mut self) -> Result<usize, Failure> {
        let (spec, updates): (Spec, &Updates) = (self.spec().clone(), self.updates);
        let mut report = |progress: Progress| updates.send(Update::Progress(progress));
        Ok(window::room(
            self.backends
                .prepare(&spec, &mut report, &CancellationToken::new())
                .await?,
        ))
    }

    /// As much of `text` as fits. Both the worker and the team are told of a cut.
    pub fn fitted(&self, text: &str, room: usize, source: &str) -> String {
        match window::split(text, room)[..] {
            [first, _, ..] => {
                let notice: String = format!(
                    "Only the start of {source} fits in the prompt for {}.",
                    self.held.key
                );
                self.updates
                    .send(Update::Progress(Progress::Notice(notice)));
                format!("{first}\n[Cut here. Read the rest in {source}.]")
            }
            _ => text.to_owned(),
        }
    }
}
