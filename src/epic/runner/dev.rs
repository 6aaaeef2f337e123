//! The dev worker's tasks, and the check of what it says is done.

use std::fs;
use std::time::Duration;

use super::documents;
use super::story_facts::Files;
use super::task_runner::{Halt, TaskRunner, fault};
use crate::backend::{self, Progress};
use crate::epic::git::{Diff, Snapshot};
use crate::epic::parties::{Finding, hold};
use crate::epic::supervisor::{Kind, Outcome};
use crate::epic::{frozen, gaia, layout};
use crate::error::{Context, Result};
use crate::text;

const TEST_RUNS: usize = 3;

impl TaskRunner<'_> {
    pub async fn develop(&mut self) -> Result<Outcome, Halt> {
        let setup = self.setup;
        let (epic, creates) = (&self.held.key.epic, self.held.key.kind == Kind::CreateStory);
        let budget = self.budget().await? / 4;
        let mut frame = self.frame()?;
        if creates && let Some(plans) = setup.layout.epic_text(epic)? {
            frame.add(format!("Epic {epic}"), &self.fitted(&plans, budget, "the epic's files"));
        }
        if let Some((path, handoff)) =
            documents::last_handoff(&setup.workspace, &setup.layout.board()?, epic)?
        {
            frame.add(
                "Handoff from the last epic",
                &self.fitted(&handoff, budget, &self.relative(&path)),
            );
        }
        let findings: Vec<_> =
            self.job.findings.iter().map(|finding| format!("- {finding}")).collect();
        let title = if creates {
            "previous_review_findings: the story failed on these, so rewrite it to prevent them"
        } else {
            "previous_review_findings: your last attempt was sent back, so mend each of these"
        };
        frame.add(title, &findings.join("\n"));
        if self.held.fault.is_some() && !creates {
            frame.add(
                "What earlier tries have already done",
                &self.fitted(&self.done_so_far()?, budget, "`git status`"),
            );
        }
        let (key, place) = (self.held.key.subject(), self.file());
        if place.is_file()
            && frozen::span(&layout::read_story(&setup.workspace.project, &place)?).is_some()
        {
            frame.instructions += "\n\nA person has approved the story's <frozen-after-approval> part. Follow it, and change nothing in it.";
        }
        let kickoff = hold::kickoff_file(&place);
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
        setup.workspace.project.confine(&place)?;
        if creates && let Some(folder) = place.parent() {
            fs::create_dir_all(folder).context(format_args!("Cannot make {}", folder.display()))?;
        }
        self.ask_until_done(&frame).await?;
        if creates
            && let Some(listed) = Files::new(&setup.workspace, &setup.layout).listed(&key)?
            && let Some(file) = [place, self.file()].iter().find(|file| file.is_file())
        {
            layout::edit_story(&setup.workspace.project, file, |story| {
                gaia::completed(story, &key, &listed)
            })?;
        }
        // Asked for again, since the worker may have chosen another name with the story's id.
        if creates && !self.file().is_file() {
            return Err(fault(format!(
                "It said done, but wrote no file {}",
                self.relative(&self.file())
            )));
        }
        Ok(Outcome::Done(String::new()))
    }

    /// The commits and the changed files since the story began.
    fn done_so_far(&self) -> Result<String> {
        let (setup, git) = (self.setup, &self.setup.git);
        let base = self.base()?;
        let own = setup.apart_from(self.supervisor, self.held.key.story.as_deref());
        let files = git.changed(&base, &git.snapshot()?.tree, &own)?.join("\n");
        Ok(match (git.commits_since(&base), files) {
            (commits, files) if commits.is_empty() && files.is_empty() => {
                "They changed no file.".to_owned()
            }
            (commits, files) if commits.is_empty() => format!("Changed files:\n{files}"),
            (commits, files) => format!("Commits:\n{commits}\n\nChanged files:\n{files}"),
        })
    }

    /// A `done` that changed nothing, that must not be committed as it is, or that fails the tests,
    /// is not done.
    pub async fn check(&mut self) -> Result<Outcome, Halt> {
        let (setup, key) = (self.setup, self.held.key.subject());
        let mut now = setup.git.snapshot()?;
        let diff = self.committable(&now)?;
        let is_as_rejected = match &self.job.rejected {
            Some(then) => setup
                .changed_between(
                    self.supervisor,
                    &key,
                    then,
                    &setup.checkpoint(&key, now.tree.clone())?,
                )?
                .is_empty(),
            None => false,
        };
        if is_as_rejected || (self.job.has_dev_attempt && diff.text.is_empty()) {
            let nothing =
                "The dev worker said done, but changed nothing in the project.".to_owned();
            let earlier = self.job.findings.iter().filter(|finding| **finding != nothing).cloned();
            return Ok(Outcome::Rework([nothing.clone()].into_iter().chain(earlier).collect()));
        }
        if let Some(command) = &setup.workspace.settings.epic.test_command {
            now = self.test(command, now).await?;
        }
        self.checked = Some(setup.checkpoint(&key, now.tree)?);
        Ok(Outcome::Done(String::new()))
    }

    /// The story's diff, unless the worktree holds something that no commit may have.
    fn committable(&self, now: &Snapshot) -> Result<Diff, Halt> {
        let diff = self.code_diff(&now.tree)?;
        let project = &self.setup.workspace.project;
        let in_story = project
            .secrets()
            .found_in(&layout::read_story(project, &self.file())?)
            .map(|secret| (self.relative(&self.file()), secret));
        let leaks =
            diff.leaks.iter().chain(&in_story).map(|leak| Finding::of_leak(leak).to_string());
        // What lies beside the project in a monorepo is other people's, and no commit will have it.
        let is_inside =
            |place: &&String| self.setup.git.top().join(place).starts_with(&project.root);
        let is_new = |place: &&String| !self.supervisor.observed().bystanders.contains(place);
        let output = now.build_output.iter().filter(is_inside).map(|place| {
            format!(
                "{place} is build output of a megabyte or more. Add it to .gitignore, or delete it."
            )
        });
        let strays = now.stray_repositories.iter().filter(is_new).map(|place| {
        format!("{place} is a git repository of its own, so no commit would hold its files. Delete {place}/.git, or add it as a submodule.")
    });
        let findings: Vec<_> = leaks.chain(output).chain(strays).collect();
        if findings.is_empty() { Ok(diff) } else { Err(Halt::With(Outcome::Rework(findings))) }
    }

    /// Runs the tests until they have passed on files that stood still, and gives those files. What
    /// changes in two runs running is the tests' own output.
    async fn test(&self, command: &str, mut before: Snapshot) -> Result<Snapshot, Halt> {
        let (setup, project) = (self.setup, &self.setup.workspace.project);
        let (words, shown) =
            (["sh", "-c", command].map(str::to_owned), project.secrets().mask(command));
        let own = setup.apart_from(self.supervisor, self.held.key.story.as_deref());
        let mut changed = Vec::new();
        for _ in 0..TEST_RUNS {
            self.updates.progress(Progress::Status(format!("Running {shown}")));
            let ran = backend::run_command(
                &words,
                "",
                &project.root,
                Duration::from_secs(self.deadline()),
                &project.secrets(),
            )
            .await?;
            if !ran.succeeded() {
                let finding = format!("The test command `{shown}` failed.\n{}", ran.output);
                return Err(Halt::With(Outcome::Rework(vec![finding.trim().to_owned()])));
            }
            let after = setup.git.snapshot()?;
            let earlier = std::mem::replace(
                &mut changed,
                setup.git.changed(&before.tree, &after.tree, &own)?,
            );
            if after.tree != before.tree || after.build_output != before.build_output {
                self.committable(&after)?;
            }
            if changed.iter().all(|file| earlier.contains(file)) {
                return Ok(after);
            }
            before = after;
        }
        let finding = format!(
            "Other files change each time the tests run, such as {}. Add them to .gitignore.",
            text::some_of(&changed)
        );
        Err(Halt::With(Outcome::Rework(vec![finding])))
    }
}
