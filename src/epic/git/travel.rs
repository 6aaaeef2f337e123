//! Files as commits that are on no branch, so that they can travel to another machine and back.

use std::path::{Path, PathBuf};

use super::snapshot::Difference;
use super::{Git, output};
use crate::error::{Context, Error, Result};
use crate::text;

const AUTHOR: &str = "gaia-party";

impl Git {
    /// The same files and message always give the same id.
    pub fn loose_commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let mut command = self.command(&["commit-tree", "--no-gpg-sign", tree]);
        command.args(parent.iter().flat_map(|parent| ["-p", parent]));
        for role in ["AUTHOR", "COMMITTER"] {
            for (field, value) in
                [("NAME", AUTHOR), ("EMAIL", AUTHOR), ("DATE", "2000-01-01T00:00:00Z")]
            {
                command.env(format!("GIT_{role}_{field}"), value);
            }
        }
        Ok(String::from_utf8_lossy(&output(command, message.as_bytes())?).trim().to_owned())
    }

    /// The message of a [loose commit](Self::loose_commit). `None` for any other.
    pub fn loose_message(&self, commit: &str) -> Option<String> {
        let shown = self
            .line(&["log", "-1", "--no-show-signature", "--format=%ae%n%B", commit, "--"])
            .ok()?;
        Some(shown.strip_prefix(AUTHOR)?.strip_prefix('\n')?.to_owned())
    }

    /// A snapshot's tree in which the files at or below `except` are as in the last commit.
    pub fn snapshot_without(&self, except: &[PathBuf]) -> Result<String> {
        let head = self.head_or_empty()?;
        self.tree_with(&head, &self.differences(&head, &self.snapshot()?.tree, except)?)
    }

    fn tree_with(&self, base: &str, differences: &[Difference]) -> Result<String> {
        let folder = tempfile::tempdir().context("Cannot make a temporary folder")?;
        let git = Self { index: Some(folder.path().join("index")), ..self.clone() };
        git.line(&["read-tree", base])?;
        git.stage(differences)?;
        git.line(&["write-tree"])
    }

    /// Makes in the worktree the changes between two commits, unless they are there already. It
    /// writes over nothing that has changed here since `from`.
    pub fn make_changes(&self, from: &str, to: &str) -> Result<()> {
        let now = self.snapshot()?.tree;
        let (theirs, ours) = (self.changed(from, to, &[])?, self.changed(from, &now, &[])?);
        let mut due = self.differences(&now, to, &[])?;
        due.retain(|one| {
            theirs.contains(&one.name()) && !one.new.is_gitlink() && !one.old.is_gitlink()
        });
        let in_both: Vec<_> =
            due.iter().map(Difference::name).filter(|name| ours.contains(name)).collect();
        if !in_both.is_empty() {
            return Err(Error::new(format!(
                "These files have changed here too: {}",
                text::some_of(&in_both)
            )));
        }
        if due.is_empty() {
            return Ok(());
        }
        self.apply_difference(&now, &self.tree_with(&now, &due)?, &[])
    }

    /// Puts the worktree on a commit. Git refuses if a file would be lost.
    pub fn detach_at(&self, commit: &str) -> Result<()> {
        self.line(&[
            "checkout",
            "--quiet",
            "--no-overwrite-ignore",
            "--no-recurse-submodules",
            "--detach",
            commit,
        ])
        .map(drop)
    }

    /// Commits the files as they are on the detached head, and gives the commit.
    pub fn commit_detached(&self, message: &str) -> Result<String> {
        let commit = self.loose_commit(&self.snapshot()?.tree, self.head().as_deref(), message)?;
        self.line(&["update-ref", "--no-deref", "HEAD", &commit])?;
        self.line(&["reset", "--quiet"])?;
        Ok(commit)
    }

    pub fn ignores(&self, file: &Path) -> bool {
        self.line(&["check-ignore", "--quiet", "--", &file.to_string_lossy()]).is_ok()
    }
}
