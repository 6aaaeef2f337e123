//! Whose the changes in the worktree are: the run's own records, a task's work, or a person's.

use std::path::PathBuf;

use super::{Setup, documents};
use crate::epic::git::Git;
use crate::epic::parties::hold::{LOGS, kickoff_file};
use crate::epic::parties::without_unedited_records;
use crate::epic::planning_files::is_markdown;
use crate::epic::supervisor::{Checkpoint, Document, Observation, Supervisor};
use crate::epic::{layout, story};
use crate::error::{Error, Result};
use crate::text;

/// Whether a file differs from the last commit only by our records, as a story does after `kickoff`.
pub(super) fn has_only_new_records(git: &Git, name: &str) -> bool {
    let file = git.top().join(name);
    let bare =
        |text: &str| without_unedited_records(&text.replace("\r\n", "\n")).trim_end().to_owned();
    is_markdown(&file)
        && layout::story_text(&file).is_ok_and(|now| {
            let before = git.file_at("HEAD", &file).unwrap_or_default();
            now != before && bare(&now) == bare(&before)
        })
}

impl Setup {
    /// The files that the supervisor writes while it is on this story.
    fn own_files_of(&self, supervisor: &Supervisor, story: Option<&str>) -> Vec<PathBuf> {
        let root = &self.workspace.project.root;
        let files = self.layout.story_files();
        // The file of an earlier story has our records in it, but an edit to it is for a reviewer.
        let earlier: Vec<_> = supervisor.stories_so_far().map(|key| files.place(key)).collect();
        let records = supervisor
            .records()
            .iter()
            .map(|file| root.join(file))
            .filter(|file| !earlier.contains(file));
        let story = story
            .map(|key| files.place(key))
            .into_iter()
            .flat_map(|file| [kickoff_file(&file), file]);
        records
            .chain(story)
            .chain(self.layout.board_file.clone())
            .chain([root.join(LOGS)])
            .collect()
    }

    /// The files that are no part of this story's code: our own, and other people's work.
    pub(super) fn apart_from(&self, supervisor: &Supervisor, story: Option<&str>) -> Vec<PathBuf> {
        let bystanders =
            supervisor.observed().bystanders.iter().map(|file| self.git.top().join(file));
        self.own_files_of(supervisor, story).into_iter().chain(bystanders).collect()
    }

    /// Every file that the supervisor has written, or may be about to, in this run.
    pub(super) fn own_files(&self, supervisor: &Supervisor) -> Vec<PathBuf> {
        let files = self.layout.story_files();
        let documents = supervisor.epics_so_far().flat_map(|epic| {
            [Document::Uat, Document::Retrospective, Document::Handoff]
                .map(|document| documents::path(&self.workspace, epic, document))
        });
        let stories = supervisor.stories_so_far().map(|key| files.place(key));
        self.own_files_of(supervisor, None).into_iter().chain(documents).chain(stories).collect()
    }

    pub(super) fn observe(&self, supervisor: &Supervisor) -> Result<Observation> {
        let (git, own) = (&self.git, self.own_files(supervisor));
        let (now, head) = (git.snapshot()?, git.head_or_empty()?);
        let Observation { tree: last, mut foreign, mut bystanders, .. } =
            supervisor.observed().clone();
        // If git has pruned the last snapshot, nothing shows whose the changes are.
        let changed = git.changed(&git.resolve_or_head(&last)?, &now.tree, &own)?;
        if supervisor.begun().is_none() || last.is_empty() {
            let (inside, outside) = changed
                .into_iter()
                .filter(|file| !has_only_new_records(git, file))
                .partition(|file| git.top().join(file).starts_with(&self.workspace.project.root));
            bystanders = outside;
            // What a version 1 run left in the project is the worker's.
            foreign = if supervisor.begun().is_none() { inside } else { Vec::new() };
        } else if supervisor.has_worked() {
            // A task may have added its own work to someone else's.
            foreign.extend(bystanders.extract_if(.., |file| changed.contains(file)));
        } else {
            foreign.extend(changed.into_iter().filter(|file| !bystanders.contains(file)));
        }
        if !(foreign.is_empty() && bystanders.is_empty()) {
            let uncommitted = git.changed(&head, &now.tree, &own)?;
            bystanders.retain(|file| uncommitted.contains(file));
            foreign = uncommitted.into_iter().filter(|file| foreign.contains(file)).collect();
        }
        Ok(Observation { tree: now.tree, foreign, bystanders, secret_files: now.secret_files })
    }

    /// The story and the snapshot `tree`, as they are now.
    pub(super) fn checkpoint(&self, key: &str, tree: String) -> Result<Checkpoint> {
        let file = self.layout.story_files().place(key);
        let words = story::own_words(&layout::read_story(&self.workspace.project, &file)?);
        Ok(Checkpoint { tree, story: text::digest(words.as_bytes()) })
    }

    /// The files that differ between two checkpoints of a story, apart from our records and statuses.
    pub(super) fn changed_between(
        &self,
        supervisor: &Supervisor,
        key: &str,
        then: &Checkpoint,
        now: &Checkpoint,
    ) -> Result<Vec<String>> {
        let from = self.git.resolve_or_head(&then.tree)?;
        let mut files =
            self.git.changed(&from, &now.tree, &self.apart_from(supervisor, Some(key)))?;
        if then.story != now.story {
            files.push(self.workspace.project.relative(&self.layout.story_files().place(key)));
        }
        Ok(files)
    }

    /// Refuses a worktree that someone has switched to another branch.
    pub(super) fn require_own_branch(&self) -> Result<()> {
        let now = self.git.branch();
        if now != self.start.branch {
            let name =
                |branch: &Option<String>| branch.clone().unwrap_or("a detached HEAD".to_owned());
            let own = name(&self.start.branch);
            return Err(Error::new(format!("The worktree is now on {}, and the run's own branch is {own}", name(&now)))
                .hint(format!("Nothing was committed there. Switch back to {own}, and `gaia-party epic run` goes on.")));
        }
        Ok(())
    }
}
