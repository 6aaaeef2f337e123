//! The project's repository. Git runs without a shell, and nothing here stashes or discards
//! anyone's work.

mod build_output;
mod diff;
mod snapshot;
mod staging;
#[cfg(test)]
mod tests;
mod travel;
mod worktrees;

use std::ffi::OsStr;
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Context, Error, Result};
use crate::store::files::MIB;
use crate::store::ignored::HOOK_VARIABLES;

pub use diff::Diff;
pub use snapshot::Snapshot;

const OUTPUT_LIMIT: u64 = 32 * MIB;
const RECENT: &str = "--max-count=200";

#[derive(Debug, Clone)]
pub struct Git {
    /// The top of the worktree. The project may be one folder below it.
    top: PathBuf,
    is_nested: bool,
    /// An index to use in place of the worktree's own.
    index: Option<PathBuf>,
}

impl Git {
    pub fn open(root: &Path) -> Result<Self> {
        which::which("git").map_err(|_| {
            Error::new("git is not installed").hint("Install git, and run the command again.")
        })?;
        let git = Self { top: root.to_owned(), is_nested: false, index: None };
        let mut command = git.command(&["rev-parse", "--show-toplevel"]);
        if std::env::var_os("GIT_WORK_TREE").is_none() {
            // With this alone, git takes the current folder for the top.
            command.env_remove("GIT_DIR");
        }
        let top = output(command, b"").map_err(|error| {
            if error.message().contains("not a git repository") {
                Error::new(format!("{} is not in a git repository", root.display()))
                    .hint("Run `git init` there, or name your project with --project.")
            } else {
                error
            }
        })?;
        Ok(Self { top: path_of(top.strip_suffix(b"\n").unwrap_or(&top)), ..git })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// A submodule, or another repository inside this one.
    fn nested(&self, path: &Path) -> Option<Self> {
        let top = self.top.join(path);
        top.join(".git").exists().then_some(Self { top, is_nested: true, index: None })
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        self.resolve("HEAD")
    }

    /// The last commit, or before the first one the empty tree.
    pub fn head_or_empty(&self) -> Result<String> {
        self.head().map_or_else(|| self.empty_tree(), Ok)
    }

    /// [`Self::resolve`], or else [`Self::head_or_empty`].
    pub fn resolve_or_head(&self, name: &str) -> Result<String> {
        self.resolve(name).map_or_else(|| self.head_or_empty(), Ok)
    }

    pub fn empty_tree(&self) -> Result<String> {
        self.line(&["mktree"])
    }

    /// The id of an object, unless git does not have it. Snapshots are pruned after some weeks.
    pub fn resolve(&self, name: &str) -> Option<String> {
        self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{}}"),
        ])
        .ok()
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        self.line(&["branch", "--show-current"]).ok().filter(|name| !name.is_empty())
    }

    /// Whether a merge, a cherry-pick or a revert waits to be finished, or has left conflicts.
    pub fn is_merging(&self) -> Result<bool> {
        let is_under_way = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]
            .iter()
            .any(|name| self.own_file(name).is_ok_and(|file| file.exists()));
        Ok(is_under_way || !self.line(&["ls-files", "--unmerged"])?.is_empty())
    }

    /// Where the present branch left `revision`, and a note for the record where git cannot tell.
    pub fn merge_base(&self, revision: &str) -> Result<(String, Option<String>)> {
        let name =
            revision.strip_suffix("...HEAD").or(revision.strip_suffix("...")).unwrap_or(revision);
        let id = self.resolve(name).ok_or_else(|| {
            Error::usage(format!("git knows no revision {revision}")).hint("Give a branch, a tag or a commit, such as main or HEAD~1. In a shallow clone, fetch it first.")
        })?;
        Ok(match self.line(&["merge-base", &id, "HEAD"]) {
            Ok(base) => (base, None),
            Err(_) => (
                id,
                Some(format!(
                    "git has no merge base with {name}, as in a shallow clone. The change is all that differs from {name} itself, so others' work there may show as removed."
                )),
            ),
        })
    }

    /// The commit among the latest whose message holds this line.
    pub fn commit_with(&self, line: &str) -> Option<String> {
        let log =
            self.line(&["log", "-z", RECENT, "--no-show-signature", "--format=%H%n%B"]).ok()?;
        let commit = log.split('\0').find(|commit| commit.lines().any(|own| own == line))?;
        commit.lines().next().map(str::to_owned)
    }

    /// The latest commits that changed a file, the newest first. Empty if git does not track it.
    pub fn history(&self, file: &Path) -> Vec<String> {
        let listed = self.line(&[
            "--literal-pathspecs",
            "rev-list",
            RECENT,
            "HEAD",
            "--",
            &file.to_string_lossy(),
        ]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The text of a file in a commit or a snapshot.
    pub fn file_at(&self, tree: &str, file: &Path) -> Option<String> {
        self.blob_text(&format!("{tree}:{}", self.inside(file).display()))
    }

    /// A stored file's text, with line feeds if it had bare carriage returns.
    pub fn blob_text(&self, id: &str) -> Option<String> {
        crate::text::decode(&self.blob(id).ok()?).map(crate::text::with_line_feeds)
    }

    /// Stores bytes among git's objects, and gives their id. No commit refers to them.
    pub fn store(&self, bytes: &[u8]) -> Result<String> {
        let id = output(self.command(&["hash-object", "-w", "--stdin"]), bytes)?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    pub fn blob(&self, id: &str) -> Result<Vec<u8>> {
        output(self.command(&["cat-file", "blob", id]), b"")
    }

    /// The latest commits since `base`, a line each. Empty if that is no commit.
    pub fn commits_since(&self, base: &str) -> String {
        self.line(&[
            "log",
            "--max-count=50",
            "--no-show-signature",
            "--format=%h %s",
            &format!("{base}^{{commit}}..HEAD"),
        ])
        .unwrap_or_default()
    }

    /// The branch that work is merged into, by the remote's word or by its usual names.
    pub fn main_branch(&self) -> Option<&'static str> {
        ["origin/HEAD", "origin/main", "origin/master", "main", "master"]
            .into_iter()
            .find(|name| self.resolve(name).is_some())
    }

    pub fn signs_commits(&self) -> bool {
        self.line(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|value| value == "true")
    }

    pub fn knows_author(&self) -> bool {
        self.line(&["var", "GIT_AUTHOR_IDENT"]).is_ok()
    }

    /// A path in git's own folder for this worktree.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.top.join(self.line(&["rev-parse", "--git-path", name])?))
    }

    /// A path as git names it: from the top.
    pub fn inside<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.top).unwrap_or(path)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args(["-c", "core.quotepath=off", "-c", "core.safecrlf=false"])
            .args(args)
            .current_dir(&self.top)
            // Looking must not rewrite the index, and messages are matched in English.
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("LANGUAGE", "en");
        if self.is_nested {
            for name in HOOK_VARIABLES {
                command.env_remove(name);
            }
        }
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index);
        }
        command
    }

    fn line(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&output(self.command(args), b"")?).trim().to_owned())
    }

    /// The fields that a command prints under `-z`.
    fn fields(&self, args: &[&str]) -> Result<Vec<PathBuf>> {
        let printed = output(self.command(args), b"")?;
        Ok(printed
            .split(|byte| *byte == 0)
            .filter(|field| !field.is_empty())
            .map(path_of)
            .collect())
    }

    /// Runs a command that reads paths, or lines that end in one, under `-z`.
    fn feed<T: AsRef<OsStr>>(
        &self,
        args: &[&str],
        fields: impl IntoIterator<Item = T>,
    ) -> Result<()> {
        let input: Vec<_> = fields
            .into_iter()
            .flat_map(|field| [field.as_ref().as_bytes(), b"\0"].concat())
            .collect();
        if !input.is_empty() {
            output(self.command(args), &input)?;
        }
        Ok(())
    }
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

fn output(mut command: Command, input: &[u8]) -> Result<Vec<u8>> {
    let mut run = || -> io::Result<(Vec<u8>, Option<String>)> {
        // Files cannot fill up and stall git while we read its other stream.
        let (mut given, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        given.write_all(input)?;
        given.rewind()?;
        let mut child =
            command.stdin(given).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
        let mut printed = Vec::new();
        if let Some(stdout) = child.stdout.take() {
            stdout.take(OUTPUT_LIMIT + 1).read_to_end(&mut printed)?;
        }
        if child.wait()?.success() {
            return Ok((printed, None));
        }
        let mut words = Vec::new();
        errors.rewind()?;
        errors.take(MIB).read_to_end(&mut words)?;
        Ok((printed, Some(String::from_utf8_lossy(&words).trim().to_owned())))
    };
    match run().context("Cannot run git")? {
        (printed, _) if printed.len() as u64 > OUTPUT_LIMIT => {
            Err(Error::new("The diff is over the limit of 32 MiB")
                .hint("Leave generated files out with .gitignore, or review a smaller change."))
        }
        (printed, None) => Ok(printed),
        (_, Some(words)) => Err(Error::new(format!("git failed: {words}"))),
    }
}
