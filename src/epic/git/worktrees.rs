//! Adding a linked worktree, and taking it away again without losing anything.

use std::path::Path;

use super::Git;
use crate::error::Result;

impl Git {
    /// Checks the last commit out in `folder`, on a new branch.
    pub fn add_worktree(&self, folder: &Path, branch: &str) -> Result<()> {
        self.line(&["worktree", "add", "--quiet", "-b", branch, &folder.to_string_lossy(), "HEAD"])
            .map(drop)
    }

    /// Removes the worktree in `folder` if commits hold all its files, and says whether it did. Git
    /// alone would delete ignored files with it.
    pub fn remove_worktree(&self, folder: &Path) -> bool {
        let status = Self::open(folder).and_then(|linked| {
            linked.line(&["status", "--porcelain", "--ignored", "--untracked-files=normal"])
        });
        status.is_ok_and(|changes| changes.is_empty())
            && self.line(&["worktree", "remove", &folder.to_string_lossy()]).is_ok()
    }

    /// Deletes a branch that has no commit of its own, and says whether it did.
    pub fn delete_merged_branch(&self, branch: &str) -> bool {
        self.line(&["branch", "--delete", branch]).is_ok()
    }
}
