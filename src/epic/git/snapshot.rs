//! The worktree as a git tree, less what must never be committed, and what differs between two trees.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Git, build_output};
use crate::error::{Context, Result};
use crate::secrets;
use crate::store::files;

const GITLINK: &str = "160000";
const ABSENT: &str = "000000";

#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub tree: String,
    /// New `.env` files and private keys, which the tree lacks.
    pub secret_files: Vec<String>,
    /// New build output, which the tree lacks: a folder or a file each.
    pub build_output: Vec<String>,
    /// Submodules with uncommitted work. The tree has that work, under a commit that is on no branch.
    pub dirty_submodules: Vec<String>,
    /// New repositories inside this one that are no submodules, so that no clone would have them.
    pub stray_repositories: Vec<String>,
}

/// One path that differs between two trees.
#[derive(Debug, Clone)]
pub struct Difference {
    pub path: PathBuf,
    pub(super) old: Object,
    pub(super) new: Object,
}

#[derive(Debug, Clone)]
pub(super) struct Object {
    pub mode: String,
    pub id: String,
}

impl Object {
    pub fn is_gitlink(&self) -> bool {
        self.mode == GITLINK
    }

    pub fn is_file(&self) -> bool {
        self.mode != GITLINK && self.mode != ABSENT
    }
}

impl Difference {
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}

impl Git {
    /// Stores the files as they are now. What the user has staged stays as it is.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let (git, _folder) = self.with_temporary_index()?;
        let head = self.head_or_empty()?;
        git.line(&["add", "--update", "--sparse"])?;
        let staged = git.fields(&[
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=A",
            "--ignore-submodules=none",
            &head,
        ])?;
        let mut untracked = git.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        untracked.retain(|path| !files::is_left_over(path));
        let (repositories, new): (Vec<_>, Vec<_>) = staged
            .iter()
            .chain(&untracked)
            .partition(|path| self.nested(path).is_some() && !self.top.join(path).is_symlink());

        let mut snapshot = Snapshot::default();
        let mut candidates = Vec::new();
        for path in &new {
            let (name, file) = (path.display().to_string(), self.top.join(path));
            let (size, head) =
                (file.symlink_metadata().map_or(0, |about| about.len()), files::head(&file));
            if secrets::is_secret_file(&name, &head) {
                snapshot.secret_files.push(name);
            } else {
                candidates.push(build_output::NewFile {
                    is_program: build_output::is_program(&head),
                    name,
                    size,
                });
            }
        }
        let (places, output) = build_output::among(&candidates);
        snapshot.build_output = places;
        let (withheld, kept): (Vec<_>, Vec<_>) = new.into_iter().partition(|path| {
            let name = path.display().to_string();
            output.contains(name.as_str()) || snapshot.secret_files.contains(&name)
        });
        git.feed(&["update-index", "-z", "--force-remove", "--stdin"], withheld)?;
        git.feed(&["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], kept)?;

        let submodules = self
            .fields(&["config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$"])
            .unwrap_or_default();
        let mut nested =
            git.fields(&["diff-files", "-z", "--name-only", "--ignore-submodules=none"])?;
        for path in repositories {
            let path: PathBuf = path.components().collect();
            if !submodules
                .iter()
                .any(|entry| entry.to_string_lossy().ends_with(&format!("\n{}", path.display())))
            {
                snapshot.stray_repositories.push(path.display().to_string());
            }
            nested.push(path);
        }
        nested.sort();
        nested.dedup();
        for path in nested {
            if let Some(commit) = self.snapshot_nested(&path, &mut snapshot)? {
                git.line(&[
                    "update-index",
                    "--add",
                    "--replace",
                    "--cacheinfo",
                    GITLINK,
                    &commit,
                    &path.to_string_lossy(),
                ])?;
            }
        }
        snapshot.tree = git.line(&["write-tree"])?;
        Ok(snapshot)
    }

    /// A commit of the repository at `path` that has its files as they are now.
    fn snapshot_nested(&self, path: &Path, outer: &mut Snapshot) -> Result<Option<String>> {
        let Some(git) = self.nested(path) else {
            return Ok(None);
        };
        let (inner, name) = (git.snapshot()?, path.display().to_string());
        outer.secret_files.extend(inner.secret_files.iter().map(|file| format!("{name}/{file}")));
        if git.resolve("HEAD^{tree}").as_ref() == Some(&inner.tree) {
            return Ok(git.head());
        }
        if !outer.stray_repositories.contains(&name) {
            outer.dirty_submodules.push(name);
        }
        git.loose_commit(&inner.tree, None, "snapshot\n").map(Some)
    }

    /// The tree that a commit would have now.
    pub fn staged_tree(&self) -> Result<String> {
        let (git, _folder) = self.with_temporary_index()?;
        git.line(&["write-tree"])
    }

    /// The copy of the index lasts as long as the folder.
    fn with_temporary_index(&self) -> Result<(Self, tempfile::TempDir)> {
        let folder = tempfile::tempdir().context("Cannot make a temporary folder")?;
        Ok((self.with_copy_of_index(folder.path().join("index"))?, folder))
    }

    pub(super) fn with_copy_of_index(&self, copy: PathBuf) -> Result<Self> {
        let index = self.own_file("index")?;
        if let Ok(modified) = index.metadata().and_then(|file| file.modified()) {
            // Git tells by the index's own time which files may have changed in that same instant.
            fs::copy(&index, &copy)
                .and_then(|_| fs::File::options().write(true).open(&copy)?.set_modified(modified))
                .context("Cannot copy git's index")?;
        }
        Ok(Self { index: Some(copy), ..self.clone() })
    }

    /// What differs between two commits or snapshots, apart from what lies at or below `except`.
    pub fn differences(&self, from: &str, to: &str, except: &[PathBuf]) -> Result<Vec<Difference>> {
        let fields = self.fields(&[
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--ignore-submodules=none",
            from,
            to,
        ])?;
        let read = |pair: &[PathBuf]| {
            let line = pair[0].to_str()?.strip_prefix(':')?;
            let [old_mode, new_mode, old, new, _] = line.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let object = |mode: &str, id: &str| Object { mode: mode.to_owned(), id: id.to_owned() };
            Some(Difference {
                path: pair[1].clone(),
                old: object(old_mode, old),
                new: object(new_mode, new),
            })
        };
        let is_excepted = |path: &Path| except.iter().any(|own| path.starts_with(self.inside(own)));
        Ok(fields.chunks_exact(2).filter_map(read).filter(|one| !is_excepted(&one.path)).collect())
    }

    /// The names of the [differences](Self::differences) in content. A submodule whose work has
    /// merely been committed since has none.
    pub fn changed(&self, from: &str, to: &str, except: &[PathBuf]) -> Result<Vec<String>> {
        let has_same_files = |one: &&Difference| {
            let tree =
                |side: &Object| self.nested(&one.path)?.resolve(&format!("{}^{{tree}}", side.id));
            one.old.is_gitlink()
                && one.new.is_gitlink()
                && tree(&one.old).is_some_and(|old| Some(old) == tree(&one.new))
        };
        Ok(self
            .differences(from, to, except)?
            .iter()
            .filter(|one| !has_same_files(one))
            .map(Difference::name)
            .collect())
    }
}
