//! `epic run --worktree`: a git worktree and a branch for one run, so that people can go on using
//! their checkout. To the run it is a project like any other, with its own journal.

use std::fs;
use std::path::PathBuf;

use super::store;
use crate::epic::git::Git;
use crate::error::{Context, Error, Result};
use crate::store::Project;

const FOLDER: &str = "worktrees";

pub struct OwnWorktree {
    /// The project as it stands in the worktree.
    pub project: Project,
    branch: String,
    top: PathBuf,
    checkout: Git,
}

impl OwnWorktree {
    fn numbered(project: &Project, checkout: &Git, number: u32) -> Self {
        let state = project.own_state();
        let home = state.canonicalize().unwrap_or(state).join(FOLDER).join(number.to_string());
        let top = home.join(checkout.top().file_name().unwrap_or("project".as_ref()));
        let root: PathBuf = top.join(checkout.inside(&project.root)).components().collect();
        Self {
            project: Project { typed_in: root.clone(), root, ..project.clone() },
            branch: format!("gaia-party/run-{number}"),
            top,
            checkout: checkout.clone(),
        }
    }

    /// The one in which a run of this project is unfinished.
    pub fn in_use(project: &Project) -> Option<Self> {
        let entries = fs::read_dir(project.own_state().join(FOLDER)).ok()?.flatten();
        let checkout = Git::open(&project.root).ok()?;
        let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut all = numbers.map(|number| Self::numbered(project, &checkout, number));
        all.find(|one| one.top.exists() && !matches!(store::unfinished(&one.project), Ok(None)))
    }

    /// The same, unless the checkout has an unfinished run of its own, which comes first.
    pub fn meant(project: &Project) -> Option<Self> {
        Self::in_use(project).filter(|_| matches!(store::unfinished(project), Ok(None)))
    }

    pub fn create(project: &Project) -> Result<Self> {
        let checkout = Git::open(&project.root)?;
        if checkout.head().is_none() {
            return Err(Error::new("--worktree starts from the last commit, and there is none")
                .hint("Commit the plans first."));
        }
        project.claim_state()?;
        // A number is never used twice, since a journal may be left of the worktree that had it.
        let is_free = |one: &Self| {
            one.top.parent().is_some_and(|home| !home.exists())
                && checkout.resolve(&one.branch).is_none()
        };
        let new = (1..)
            .map(|number| Self::numbered(project, &checkout, number))
            .find(is_free)
            .ok_or_else(|| Error::new("No branch name is free"))?;
        fs::create_dir_all(&new.top).context(format_args!("Cannot make {}", new.top.display()))?;
        checkout.add_worktree(&new.top, &new.branch)?;
        Ok(new)
    }

    pub fn whereabouts(&self) -> String {
        format!(
            "The run works on the branch {}, in {}. It has only what was committed when it began.",
            self.branch,
            self.top.display()
        )
    }

    /// Once the run has ended, removes the worktree if nothing would be lost, and says where the work is.
    pub fn tidy(&self) -> Option<String> {
        let (branch, top) = (&self.branch, self.top.display());
        if !matches!(store::unfinished(&self.project), Ok(None)) {
            None
        } else if !self.checkout.remove_worktree(&self.top) {
            Some(format!(
                "The work is on the branch {branch}. Its worktree has files that no commit holds, and is kept: {top}\nWhen you have what you need, run `git worktree remove --force` on it."
            ))
        } else {
            (!self.checkout.delete_merged_branch(branch)).then(|| {
                format!("The work is on the branch {branch}. Take it in with `git merge {branch}`.")
            })
        }
    }
}
