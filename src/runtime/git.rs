//! The project's repository. Git runs without a shell, and nothing here resets, stashes,
//! pushes or discards.

use super::files::MIB;
use crate::error::{Context, Error, Result};
use std::fs;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const OUTPUT_LIMIT: u64 = 32 * MIB;
const RECENT: &str = "--max-count=200";
/// A diff as a reviewer needs it, whatever the user's git settings say.
const DIFF: [&str; 8] = [
    "-c",
    "core.quotepath=off",
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

#[derive(Debug, Clone)]
pub struct Git {
    /// The project, which may be one folder of a larger repository.
    root: PathBuf,
}

impl Git {
    pub fn open(root: &Path) -> Result<Self> {
        which::which("git").map_err(|_| {
            Error::new("git is not installed").hint("Install git, and run the command again.")
        })?;
        let git: Self = Self {
            root: root.to_owned(),
        };
        git.line(&["rev-parse", "--show-toplevel"])
            .map_err(|error| {
                if error.message.contains("not a git repository") {
                    Error::new(format!("{} is not in a git repository", root.display()))
                        .hint("Run `git init` there, or name your project with --project.")
                } else {
                    error
                }
            })?;
        Ok(git)
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "HEAD"])
            .ok()
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
            .ok()
    }

    pub fn has_conflicts(&self) -> Result<bool> {
        Ok(!self.text(&["ls-files", "--unmerged"])?.is_empty())
    }

    /// The project's uncommitted changes, as `git status --short` lists them.
    pub fn changes(&self) -> Result<Vec<String>> {
        let listed: String = self.text(&[
            "-c",
            "core.quotepath=off",
            "status",
            "--porcelain",
            "--untracked-files=normal",
            "--ignore-submodules=dirty",
            "--",
            ".",
        ])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    pub fn staged_diff(&self, leave_out: &[&Path]) -> Result<String> {
        self.diff(&["--cached"], leave_out)
    }

    /// From a commit or a [`Self::snapshot`] to the files as they are, new ones included.
    pub fn diff_from(&self, revision: &str, leave_out: &[&Path]) -> Result<String> {
        let tree: String = self
            .line(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{revision}^{{tree}}"),
            ])
            .map_err(|_| {
                Error::usage(format!("git knows no revision {revision}"))
                    .hint("Give a branch, a tag or a commit, such as main or HEAD~1.")
            })?;
        self.diff(&[&tree, &self.snapshot()?], leave_out)
    }

    fn diff(&self, between: &[&str], leave_out: &[&Path]) -> Result<String> {
        let mut command: Command = self.command(&DIFF);
        command.args(between).args(["--", "."]);
        for path in leave_out {
            let path: &Path = path.strip_prefix(&self.root).unwrap_or(path);
            if path.is_relative() {
                command.arg(format!(":(exclude,literal){}", path.display()));
            }
        }
        output(command)
    }

    /// Stores the files as they are now, and returns the id of their tree. It works on a copy
    /// of the index, so what the user has staged stays as it is.
    pub fn snapshot(&self) -> Result<String> {
        let folder = tempfile::tempdir().context("Cannot make a temporary folder")?;
        let copy: PathBuf = folder.path().join("index");
        let index: PathBuf = self.own_file("index")?;
        if let Ok(modified) = index.metadata().and_then(|file| file.modified()) {
            // Git tells by the index's own time which files may have changed in that same instant.
            fs::copy(&index, &copy)
                .and_then(|_| {
                    fs::File::options()
                        .write(true)
                        .open(&copy)?
                        .set_modified(modified)
                })
                .context("Cannot copy git's index")?;
        }
        let run = |args: &[&str]| -> Result<String> {
            let mut command: Command = self.command(args);
            command.env("GIT_INDEX_FILE", &copy);
            output(command)
        };
        run(&["add", "--all", "--", "."])?;
        Ok(run(&["write-tree"])?.trim().to_owned())
    }

    /// Stages what has changed since a [`Self::snapshot`], and nothing that was unstaged before it.
    pub fn stage_since(&self, snapshot: &str) -> Result<()> {
        let folder = tempfile::tempdir().context("Cannot make a temporary folder")?;
        let patch: String = folder.path().join("patch").display().to_string();
        let now: String = self.snapshot()?;
        if now != snapshot {
            self.text(&[
                "diff-tree",
                "--patch",
                "--binary",
                "--output",
                &patch,
                snapshot,
                &now,
            ])?;
            self.text(&["apply", "--cached", "--whitespace=nowarn", &patch])
                .map_err(|_| {
                    Error::new("The fixes cannot be staged, as they touch changes that are not")
                    .hint("They are in your files. Stage what you want of them, and review again.")
                })?;
        }
        Ok(())
    }

    /// The commit among the latest whose message holds this line.
    pub fn commit_with(&self, line: &str) -> Option<String> {
        let log: String = self
            .text(&[
                "log",
                "-z",
                RECENT,
                "--no-show-signature",
                "--format=%H%n%B",
            ])
            .ok()?;
        let commit: &str = log
            .split('\0')
            .find(|commit| commit.lines().any(|own| own == line))?;
        commit.lines().next().map(str::to_owned)
    }

    /// The latest commits that changed a file, the newest first. None if git does not track it.
    pub fn history(&self, file: &Path) -> Vec<String> {
        let listed: Result<String> = self.text(&[
            "--literal-pathspecs",
            "rev-list",
            RECENT,
            "HEAD",
            "--",
            &file.to_string_lossy(),
        ]);
        listed
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn file_at(&self, commit: &str, file: &Path) -> Result<String> {
        let file: &Path = file.strip_prefix(&self.root).unwrap_or(file);
        self.text(&[
            "cat-file",
            "blob",
            &format!("{commit}:./{}", file.display()),
        ])
    }

    pub fn knows_author(&self) -> bool {
        self.text(&["var", "GIT_AUTHOR_IDENT"]).is_ok()
    }

    /// A path in git's own folder for this worktree.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self
            .root
            .join(self.line(&["rev-parse", "--git-path", name])?))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command: Command = Command::new("git");
        command
            .args(args)
            .current_dir(&self.root)
            // Looking must not rewrite the index, and messages are matched in English.
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("LANGUAGE", "en")
            .stdin(Stdio::null());
        command
    }

    fn text(&self, args: &[&str]) -> Result<String> {
        output(self.command(args))
    }

    fn line(&self, args: &[&str]) -> Result<String> {
        Ok(self.text(args)?.trim().to_owned())
    }
}

fn output(mut command: Command) -> Result<String> {
    let mut run = || -> io::Result<(Vec<u8>, Option<String>)> {
        // A file cannot fill up and stall git while we read its other stream.
        let mut errors: fs::File = tempfile::tempfile()?;
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .spawn()?;
        let mut printed: Vec<u8> = Vec::new();
        if let Some(stdout) = child.stdout.take() {
            stdout.take(OUTPUT_LIMIT + 1).read_to_end(&mut printed)?;
        }
        if child.wait()?.success() {
            return Ok((printed, None));
        }
        let mut words: Vec<u8> = Vec::new();
        errors.rewind()?;
        errors.take(MIB).read_to_end(&mut words)?;
        Ok((
            printed,
            Some(String::from_utf8_lossy(&words).trim().to_owned()),
        ))
    };
    match run().context("Cannot run git")? {
        (printed, _) if printed.len() as u64 > OUTPUT_LIMIT => {
            Err(Error::new("The diff is over the limit of 32 MiB")
                .hint("Leave generated files out with .gitignore, or review a smaller change."))
        }
        (printed, None) => Ok(String::from_utf8_lossy(&printed).into_owned()),
        (_, Some(words)) => Err(Error::new(format!("git failed: {words}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_has_new_files_and_leaves_the_index_alone() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        assert!(
            Command::new("git")
                .args(["init", "-q"])
                .env_clear()
                .current_dir(root)
                .status()
                .unwrap()
                .success()
        );
        let git = Git::open(root).unwrap();
        let empty = git.snapshot().unwrap();
        for name in ["staged.txt", "né w.txt", "board*.yaml"] {
            fs::write(root.join(name), "text\n").unwrap();
        }
        git.text(&["add", "staged.txt"]).unwrap();
        let diff = git.diff_from(&empty, &[&root.join("board*.yaml")]).unwrap();
        assert!(
            diff.contains("+++ b/né w.txt")
                && diff.contains("+++ b/staged.txt")
                && !diff.contains("board")
        );
        assert_eq!(
            git.staged_diff(&[]).unwrap().matches("diff --git").count(),
            1
        );
        assert_eq!(git.head(), None);
        let refused = git.diff_from("--output=x", &[]).unwrap_err();
        assert_eq!(refused.message, "git knows no revision --output=x");
    }
}
