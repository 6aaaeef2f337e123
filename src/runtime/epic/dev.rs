//! The dev worker's tasks, and the check of what it says is done.

use super::prompts::Frame;
use super::shift::{Halt, Shift, fault};
use super::{Setup, Update, documents};
use crate::backend::{self, Progress};
use crate::epic::run::{Kind, Outcome};
use crate::error::Context;
use crate::runtime::story;
use crate::text;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

impl Shift<'_> {
    pub async fn develop(&mut self) -> Result<Outcome, Halt> {
        let setup: &Setup = self.setup;
        let (epic, creates): (&str, bool) =
            (&self.held.key.epic, self.held.key.kind == Kind::CreateStory);
        let room: usize = self.room().await? / 4;
        let mut frame: Frame = self.frame()?;
        if creates && let Some(plans) = setup.layout.epic_text(epic)? {
            frame.add(
                format!("Epic {epic}"),
                &self.fitted(&plans, room, "the epic's files"),
            );
        }
        if let Some((path, handoff)) =
            documents::last_handoff(&setup.workspace, &setup.layout.board()?, epic)?
        {
            frame.add(
                "Handoff from the last epic",
                &self.fitted(&handoff, room, &self.relative(&path)),
            );
        }
        let findings: Vec<String> = self
            .job
            .findings
            .iter()
            .map(|finding| format!("- {finding}"))
            .collect();
        let title: &str = match creates {
            true => {
                "previous_review_findings: the story failed on these, so rewrite it to prevent them"
            }
            false => {
                "previous_review_findings: your last attempt was sent back, so mend each of these"
            }
        };
        frame.add(title, &findings.join("\n"));
        let kickoff: PathBuf = story::kickoff_file(&self.file());
        if kickoff.is_file() {
            frame.instructions += &format!(
                "\n\nRead the story's kickoff insights too, in {}.",
                self.relative(&kickoff)
            );
        }
        if let Some(note) = &self.job.note {
            frame.instructions += &format!(
                "\n\nThe team had this story rewritten, and says: {}",
                text::one_line(note)
            );
        }
        if creates && let Some(folder) = self.file().parent() {
            fs::create_dir_all(folder).context(format_args!("Cannot make {}", folder.display()))?;
        }
        self.ask_until_done(&frame).await?;
        // Asked for again, since the worker may have chosen another name with the story's id.
        if creates && !self.file().is_file() {
            return Err(fault(format!(
                "It said done, but wrote no file {}",
                self.relative(&self.file())
            )));
        }
        Ok(Outcome::Done(String::new()))
    }

    /// A `done` that changed nothing, or that fails the tests, is not done.
    pub async fn check(&mut self) -> Result<Outcome, Halt> {
        if let Some(mark) = &self.job.mark {
            // Mending what the story's own file says can be a rework, but never a whole story.
            let attempt: String = self.diff_from(mark, self.held.key.retry == 0)?;
            if attempt.is_empty() || (!self.job.begun && self.diff()?.is_empty()) {
                let nothing: String =
                    "The dev worker said done, but changed nothing in the project.".to_owned();
                let earlier = self
                    .job
                    .findings
                    .iter()
                    .filter(|finding| **finding != nothing)
                    .cloned();
                return Ok(Outcome::Rework(
                    [nothing.clone()].into_iter().chain(earlier).collect(),
                ));
            }
        }
        let Some(command) = &self.setup.workspace.settings.epic.test_command else {
            return Ok(Outcome::Done(String::new()));
        };
        self.updates.send(Update::Progress(Progress::Status(format!(
            "Running {command}"
        ))));
        let words: [String; 3] = ["sh", "-c", command].map(str::to_owned);
        let (root, allowed): (&Path, Duration) = (
            &self.setup.workspace.project.root,
            Duration::from_secs(self.deadline()),
        );
        let ran = backend::run_tests(&words, root, allowed, &CancellationToken::new()).await?;
        Ok(match ran.passed {
            true => Outcome::Done(String::new()),
            false => Outcome::Rework(vec![
                format!("The test command `{command}` failed.\n{}", ran.output)
                    .trim()
                    .to_owned(),
            ]),
        })
    }
}
