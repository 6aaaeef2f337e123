//! The run's commits. Git is supervised as a worker is, since it runs the project's hooks: a
//! hook that hangs is ended, and if we are killed git is told, and removes its lock.

use super::Setup;
use crate::backend::run_command;
use crate::error::{Error, Result};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

const TRAILER: &str = "Gaia-Party";
const PAUSE: Duration = Duration::from_secs(1);
/// However short the time-out for tasks.
const LEAST_TIME: Duration = Duration::from_secs(600);

/// Commits every change in the project, unless a commit with this `mark` has been made.
pub async fn everything(setup: &Setup, message: &str, mark: &str) -> Result<Option<String>> {
    let trailer: String = format!("{TRAILER}: {mark}");
    let message: String = format!("{}\n\n{trailer}\n", message.trim());
    if let Ok(made) = attempt(setup, &message, &trailer).await {
        return Ok(made);
    }
    // A hook that formats files fails once, and an editor's git can hold the lock for a moment.
    tokio::time::sleep(PAUSE).await;
    attempt(setup, &message, &trailer).await.map_err(|error| {
        Error::new(format!("git refused the commit: {}", error.message)).hint(
            "The work is kept in the worktree. Mend the cause, and `gaia-party epic run` goes on.",
        )
    })
}

async fn attempt(setup: &Setup, message: &str, trailer: &str) -> Result<Option<String>> {
    if let Some(made) = setup.git.commit_with(trailer) {
        return Ok(Some(made));
    }
    git(setup, &["add", "--all", "--", "."], "").await?;
    if setup.git.changes()?.is_empty() {
        return Ok(None);
    }
    git(
        setup,
        &["commit", "--quiet", "--file", "-", "--", "."],
        message,
    )
    .await?;
    Ok(setup.git.head())
}

async fn git(setup: &Setup, args: &[&str], input: &str) -> Result<()> {
    let words: Vec<String> = ["git"]
        .iter()
        .chain(args)
        .map(|word| (*word).to_owned())
        .collect();
    let allowed: Duration = Duration::from_millis(setup.start.policy.task_timeout).max(LEAST_TIME);
    match run_command(
        &words,
        input,
        &setup.workspace.project.root,
        allowed,
        &CancellationToken::new(),
    )
    .await
    {
        Ok(ran) if ran.passed => Ok(()),
        Ok(ran) if ran.output.trim().is_empty() => {
            Err(Error::new("a hook failed, and did not say why"))
        }
        Ok(ran) => Err(Error::new(ran.output.trim())),
        Err(failure) => Err(Error::new(failure.cause)),
    }
}
