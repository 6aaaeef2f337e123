//! The run's commits. Each is made from an index of its own, so it holds what it is meant to and no
//! more. Git is supervised as a worker is, since it runs the project's hooks.

use std::time::Duration;

use super::Setup;
use super::task_runner::{Halt, TaskRunner};
use crate::backend::run_command;
use crate::epic::Status;
use crate::epic::supervisor::{Kind, Outcome, Supervisor, inert};
use crate::error::{Error, Result};
use crate::text;

const TRAILER: &str = "Gaia-Party";

/// What came of asking git for a commit.
enum Attempt {
    Made(String),
    NothingToCommit,
    /// With the hook's words.
    Refused(String),
    /// A hook refused the message, which no worker can mend.
    MessageRefused(String),
}

impl TaskRunner<'_> {
    /// Marks the story done and commits exactly what was tested and reviewed. Unless this succeeds,
    /// the guard puts the status back.
    pub async fn commit_story(&mut self) -> Result<Outcome, Halt> {
        let (setup, key) = (self.setup, self.held.key.subject());
        let mark = format!("{}-t{}", self.supervisor.begun().unwrap_or_default(), self.held.task);
        let mut made = setup.git.commit_with(&trailer(&mark));
        let mut has_retried = false;
        if setup.start.policy.review {
            self.open_reviews = setup.layout.approve(&key, &self.file())?;
        } else {
            setup.layout.set_status(&key, Some(&self.file()), Status::Done)?;
        }
        while made.is_none() {
            let mut now = self.unchanged()?;
            now.dirty_submodules
                .retain(|path| !self.supervisor.observed().bystanders.contains(path));
            if !setup.start.policy.commit {
                return Ok(Outcome::Done(String::new()));
            }
            if !now.dirty_submodules.is_empty() {
                return Ok(Outcome::Blocked(format!(
                    "The story has passed, but its work in the submodule {} is not committed, and a run commits only to its own branch. Commit it there, and answer retry.",
                    text::some_of(&now.dirty_submodules)
                )));
            }
            let message = inert::commit_message(&format!("feat: complete story {key}"), &[]);
            match attempt(
                setup,
                &now.tree,
                |name| !self.supervisor.observed().bystanders.contains(name),
                &message,
                &mark,
            )
            .await?
            {
                Attempt::Made(commit) => made = Some(commit),
                Attempt::NothingToCommit => return Ok(Outcome::Done(String::new())),
                Attempt::MessageRefused(words) => {
                    return Ok(Outcome::Blocked(format!(
                        "A git hook refused the commit's message.\n{words}"
                    )));
                }
                // A hook that formats files fails once. If they were ours, the next try has them.
                Attempt::Refused(_) if !has_retried && setup.git.snapshot()?.tree != now.tree => {
                    has_retried = true
                }
                Attempt::Refused(words) => {
                    self.unchanged()?;
                    return Ok(Outcome::Rework(vec![format!(
                        "A git hook refused the commit.\n{words}"
                    )]));
                }
            }
        }
        let commit = made.unwrap_or_default();
        if setup.git.head().as_ref() == Some(&commit) {
            // A hook may change files and stage them, and let the commit through.
            let changed = self.changed_since_check(commit.clone())?;
            if !changed.is_empty() {
                setup.git.take_back(&commit)?;
                return Ok(Outcome::Changed(changed));
            }
            setup.git.stage_commit(&commit)?;
        }
        Ok(Outcome::Done(format!(", and committed as {commit:.7}")))
    }
}

/// Commits our own records and statuses and, with `work`, what the tasks have left. A person's
/// changes and anything secret stay out, and `warn` is told what did.
pub async fn keep(
    setup: &Setup,
    supervisor: &Supervisor,
    message: &str,
    work: bool,
    mark: &str,
    warn: impl Fn(String),
) -> Result<Option<String>> {
    let git = &setup.git;
    let mut attempted =
        git.commit_with(&trailer(mark)).map_or(Attempt::NothingToCommit, Attempt::Made);
    let own = setup.own_files(supervisor);
    // A hook that formats files fails once.
    for is_first_try in [true, false] {
        if matches!(attempted, Attempt::Made(_)) {
            break;
        }
        let now = git.snapshot()?;
        let leaks = git
            .diff(&git.head_or_empty()?, &now.tree, &[], &setup.workspace.project.secrets())?
            .leaks;
        let mut withheld: Vec<_> = leaks.into_iter().map(|(file, _)| file).collect();
        if work {
            withheld.extend(
                [&now.build_output, &now.dirty_submodules, &now.stray_repositories]
                    .into_iter()
                    .flatten()
                    .cloned(),
            );
            if !withheld.is_empty() && is_first_try {
                warn(format!(
                    "Left uncommitted, as secrets, build output or another repository's work: {}",
                    text::some_of(&withheld)
                ));
            }
            withheld.extend_from_slice(&supervisor.observed().foreign);
            withheld.extend_from_slice(&supervisor.observed().bystanders);
        }
        let belongs = |name: &String| {
            !withheld.contains(name)
                && (work || own.iter().any(|own| git.top().join(name).starts_with(own)))
        };
        attempted = attempt(setup, &now.tree, belongs, message, mark).await?;
        if !matches!(attempted, Attempt::Refused(_)) {
            break;
        }
    }
    match attempted {
        Attempt::Made(commit) if git.head().as_ref() == Some(&commit) => {
            git.stage_commit(&commit).map(|()| Some(commit))
        }
        Attempt::Made(commit) => Ok(Some(commit)),
        Attempt::NothingToCommit => Ok(None),
        Attempt::Refused(words) | Attempt::MessageRefused(words) if work => {
            warn(format!(
                "git refused the commit: {words}\nThe work stays in the worktree, and is tested and reviewed before any commit has it."
            ));
            Ok(None)
        }
        Attempt::Refused(words) | Attempt::MessageRefused(words) => Err(refused(&words)),
    }
}

/// Tries a signature as a commit would make it, with no terminal on which to ask for a passphrase.
/// Otherwise the first story would be paid for before its commit fails.
pub async fn try_signing(setup: &Setup) -> Result<()> {
    if !(setup.start.policy.commit && setup.git.signs_commits()) {
        return Ok(());
    }
    let words =
        ["git", "commit-tree", "-S", "-m", "test", &setup.git.empty_tree()?].map(str::to_owned);
    let said = match run_command(
        &words,
        "",
        setup.git.top(),
        Duration::from_secs(120),
        &setup.workspace.project.secrets(),
    )
    .await
    {
        Ok(ran) if ran.succeeded() => return Ok(()),
        Ok(ran) => ran.output,
        Err(failure) => failure.cause,
    };
    Err(Error::new(format!(
        "The run cannot start: git cannot sign a commit unattended.\n{}",
        said.trim()
    ))
    .hint("Unlock your key in its agent (ssh-add, or gpg-agent), or add --no-commit."))
}

fn trailer(mark: &str) -> String {
    format!("{TRAILER}: {mark}")
}

fn refused(words: &str) -> Error {
    Error::new(format!("git refused the commit: {words}")).hint(
        "The work is kept in the worktree. Mend the cause, and `gaia-party epic run` goes on.",
    )
}

/// Commits those of the snapshot's changes whose names `belong`.
async fn attempt(
    setup: &Setup,
    tree: &str,
    belongs: impl Fn(&String) -> bool,
    message: &str,
    mark: &str,
) -> Result<Attempt> {
    let git = &setup.git;
    setup.require_own_branch()?;
    if git.is_merging()? {
        return Err(refused("a merge is under way"));
    }
    let mut differences = git.differences(&git.head_or_empty()?, tree, &[])?;
    differences.retain(|one| belongs(&one.name()));
    if differences.is_empty() {
        return Ok(Attempt::NothingToCommit);
    }
    let (index, draft) = (git.index_with(&differences)?, git.own_file("COMMIT_EDITMSG")?);
    // Git writes this file once the pre-commit hook has passed, which tells the two hooks apart.
    let _ = std::fs::remove_file(&draft);
    let words = [
        "env",
        &format!("GIT_INDEX_FILE={}", index.display()),
        "git",
        "commit",
        "--quiet",
        "--file",
        "-",
    ]
    .map(str::to_owned);
    let (message, secrets) =
        (format!("{}\n\n{}\n", message.trim(), trailer(mark)), setup.workspace.project.secrets());
    let allowed = Duration::from_millis(setup.start.policy.allowed(Kind::Commit));
    let ran = run_command(&words, &secrets.mask(&message), git.top(), allowed, &secrets).await;
    let _ = std::fs::remove_file(index);
    let ran = ran.map_err(|failure| refused(&failure.cause))?;
    let said = Some(ran.output.trim())
        .filter(|said| !said.is_empty())
        .unwrap_or("It did not say why.")
        .to_owned();
    match ran.code {
        Some(0) => Ok(Attempt::Made(
            git.commit_with(&trailer(mark)).or_else(|| git.head()).unwrap_or_default(),
        )),
        Some(1) if draft.exists() => Ok(Attempt::MessageRefused(said)),
        Some(1) => Ok(Attempt::Refused(said)),
        _ => Err(refused(&said)),
    }
}
