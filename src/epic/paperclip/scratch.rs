//! The scratch branches on which a task travels to a worker on another machine, and its result
//! travels back. They are all that we ever push.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::backend::run_command;
use crate::call::{Failure, FailureKind};
use crate::epic::git::Git;
use crate::secrets::Secrets;

const BRANCHES: &str = "refs/heads/gaia-party/scratch";
const PATIENCE: Duration = Duration::from_secs(600);

/// It holds the id of the order's commit, so nobody who can push to the remote can change an order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OrderId {
    /// The id of the run's issue, or the start of it.
    pub run: String,
    pub commit: String,
}

impl fmt::Display for OrderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.run, self.commit)
    }
}

impl FromStr for OrderId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (run, commit) = text.split_once('-').ok_or(())?;
        let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_fit = (1..=32).contains(&run.len())
            && [40, 64].contains(&commit.len())
            && is_hex(run)
            && is_hex(commit);
        is_fit.then(|| Self { run: run.to_owned(), commit: commit.to_owned() }).ok_or(())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Branch {
    /// The project's files, with the task as the commit's message. Deleting it cancels the task.
    Order,
    /// The files afterwards, with the reply as the commit's message.
    Result,
}

impl Branch {
    fn of(self, order: &OrderId) -> String {
        let name = match self {
            Self::Order => "order",
            Self::Result => "result",
        };
        format!("{BRANCHES}/{order}/{name}")
    }
}

pub struct ScratchRemote {
    pub git: Git,
    name: String,
    secrets: Secrets,
}

impl ScratchRemote {
    pub fn new(git: Git, name: &str, secrets: Secrets) -> Self {
        Self { git, name: name.to_owned(), secrets }
    }

    /// Checks that the remote answers.
    pub async fn check(&self) -> Result<(), Failure> {
        let listed = self.list(&format!("{BRANCHES}/none")).await;
        listed.map(drop).map_err(|failure| Failure { kind: FailureKind::Setup, ..failure })
    }

    pub async fn push(&self, commit: &str, order: &OrderId, branch: Branch) -> Result<(), Failure> {
        self.send(vec![format!("{commit}:{}", branch.of(order))]).await
    }

    /// The commit that the remote has on this branch.
    pub async fn find(&self, order: &OrderId, branch: Branch) -> Result<Option<String>, Failure> {
        Ok(self.list(&branch.of(order)).await?.pop().map(|(commit, _)| commit))
    }

    /// Brings a branch's commit here, and leaves no trace of the branch.
    pub async fn fetch(&self, order: &OrderId, branch: Branch) -> Result<(), Failure> {
        let options = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--refmap=",
        ];
        self.call(&options, vec![branch.of(order)]).await.map(drop)
    }

    /// Deletes the branches whose order's id starts with `prefix`.
    pub async fn delete(&self, prefix: &str) -> Result<(), Failure> {
        let branches = self.list(&format!("{BRANCHES}/{prefix}*")).await?;
        if branches.is_empty() {
            return Ok(());
        }
        self.send(branches.iter().map(|(_, name)| format!(":{name}")).collect()).await
    }

    async fn send(&self, refspecs: Vec<String>) -> Result<(), Failure> {
        self.call(&["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"], refspecs)
            .await
            .map(drop)
    }

    /// Each commit with the name of its branch.
    async fn list(&self, pattern: &str) -> Result<Vec<(String, String)>, Failure> {
        let listed = self.call(&["ls-remote"], vec![pattern.to_owned()]).await?;
        let pairs = listed.lines().filter_map(|line| line.split_once(char::is_whitespace));
        Ok(pairs
            .map(|(commit, name)| (commit.to_owned(), name.trim().to_owned()))
            .filter(|(_, name)| name.starts_with(&format!("{BRANCHES}/")))
            .collect())
    }

    async fn call(&self, options: &[&str], refs: Vec<String>) -> Result<String, Failure> {
        let start = [&["git"], options, &["--", &self.name]].concat();
        let words: Vec<_> = start.into_iter().map(str::to_owned).chain(refs).collect();
        let ran = run_command(&words, "", self.git.top(), PATIENCE, &self.secrets).await?;
        if ran.succeeded() {
            return Ok(ran.output);
        }
        let is_refused =
            ["rejected", "failed to push"].iter().any(|word| ran.output.contains(word));
        let kind = if is_refused { FailureKind::Setup } else { FailureKind::Outage };
        Err(Failure::new(
            kind,
            format!("git {} failed on the scratch remote: {}", options[0], ran.output.trim()),
        )
        .remedy("Check that git can read it and push to it from here, with no password to type."))
    }
}
