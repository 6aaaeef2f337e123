//! Changing an index: the user's own, or one from which a commit is made.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Git;
use super::snapshot::Difference;
use crate::error::{Context, Error, Result};

impl Git {
    /// Writes an index that is the last commit plus these differences, and gives its path. A commit
    /// made from it holds nothing else, whatever is staged or is saved meanwhile.
    pub fn index_with(&self, differences: &[Difference]) -> Result<PathBuf> {
        let path = self.own_file("gaia-party-index")?;
        // Only the holder of the run's lock comes here, so these were left by a run that was killed.
        for stale in [path.clone(), path.with_extension("lock")] {
            let _ = std::fs::remove_file(stale);
        }
        let git = self.with_copy_of_index(path.clone())?;
        git.line(&["read-tree", "--reset", &self.head_or_empty()?])?;
        git.stage(differences)?;
        git.line(&["update-index", "-q", "--refresh"]).ok();
        Ok(path)
    }

    /// Brings the user's index up to date with a commit that was made from another.
    pub fn stage_commit(&self, commit: &str) -> Result<()> {
        let parent = self.resolve(&format!("{commit}~")).map_or_else(|| self.empty_tree(), Ok)?;
        self.stage(&self.differences(&parent, commit, &[])?)?;
        self.line(&["update-index", "-q", "--refresh"]).ok();
        Ok(())
    }

    /// Takes our own last commit off the branch. Its changes stay in the worktree.
    pub fn take_back(&self, commit: &str) -> Result<()> {
        match self.resolve(&format!("{commit}~")) {
            Some(parent) => self.line(&[
                "update-ref",
                "-m",
                "gaia-party: a hook changed the commit",
                "HEAD",
                &parent,
                commit,
            ]),
            None => self.line(&["update-ref", "-d", "HEAD", commit]),
        }
        .map(drop)
    }

    pub(super) fn stage(&self, differences: &[Difference]) -> Result<()> {
        let line = |one: &Difference| {
            let mut line = OsString::from(format!("{} {}\t", one.new.mode, one.new.id));
            line.push(&one.path);
            line
        };
        self.feed(&["update-index", "-z", "--index-info"], differences.iter().map(line))
    }

    /// Runs `git apply` with these options on the difference between two trees.
    pub(super) fn apply_difference(&self, from: &str, to: &str, options: &[&str]) -> Result<()> {
        let folder = tempfile::tempdir().context("Cannot make a temporary folder")?;
        let patch = folder.path().join("patch").display().to_string();
        self.line(&["diff-tree", "--patch", "--binary", "--output", &patch, from, to])?;
        self.line(&[&["apply", "--whitespace=nowarn"], options, &[&patch]].concat()).map(drop)
    }

    /// Stages what has changed since a snapshot's tree, and nothing that was unstaged before it.
    pub fn stage_since(&self, tree: &str) -> Result<()> {
        let now = self.snapshot()?;
        if let Some(path) =
            now.dirty_submodules.iter().chain(&now.stray_repositories).find(|path| {
                self.changed(tree, &now.tree, &[]).is_ok_and(|changed| changed.contains(path))
            })
        {
            return Err(Error::new(format!(
                "The fixes cannot be staged, as they lie in the repository {path}"
            ))
            .hint("Commit them there, stage that, and review again."));
        }
        if now.tree != tree {
            self.apply_difference(tree, &now.tree, &["--cached"]).map_err(|_| {
                Error::new("The fixes cannot be staged, as they touch changes that are not")
                    .hint("They are in your files. Stage what you want of them, and review again.")
            })?;
        }
        Ok(())
    }
}
