//! The agent programs people already have. This file runs one and keeps its teammates' sessions;
//! each program's own file holds its command line and the meaning of its events.

mod claude;
mod codex;
pub mod delegated;
mod dialect;
mod gemini;
mod opencode;
mod reading;
pub mod storage;

pub use dialect::Program;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use tempfile::TempDir;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use super::Options;
use super::attempt::{Limit, Outcome, Reporter, Retry};
use super::health::Health;
use super::process::{self, Lines, Pipe};
use crate::backend::{Backend, model_size, nesting};
use crate::call::{Access, Call, Capabilities, Failure, FailureKind, Usage};
use dialect::{Dialect, Memory, Turn};
use reading::Reading;

/// A prompt that began with a guest's or a user's words could begin with a `/command`.
const LABEL: &str = "Message from gaia-party:";
const SUBCOMMAND_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default)]
struct Conversation {
    id: String,
    /// The program's running totals at the end of the last turn.
    totals: Usage,
}

pub struct Agent {
    program: Program,
    /// Whether `dialect` is known to be that of the installed version.
    knows_version: bool,
    dialect: &'static dyn Dialect,
    executable: PathBuf,
    model: Option<String>,
    project: PathBuf,
    /// Where discussions run: no project's hooks, servers, skills or notes are found from here.
    /// Programs keep a record of each folder they meet, so it is always the same one.
    empty_folder: PathBuf,
    /// By speaker and folder, since a program looks for a session under the folder it began in.
    sessions: HashMap<(String, PathBuf), Conversation>,
    /// Every session to delete at the end, those of failed turns included.
    stored: Vec<String>,
    capabilities: Capabilities,
    is_party: bool,
}

impl Agent {
    pub fn find(
        program: Program,
        model: Option<String>,
        options: &Options,
    ) -> Result<Self, Failure> {
        let facts =
            program.dialect().successor().map_or(program.dialect(), |(_, latest)| latest).facts();
        let executable = which::which(facts.executable).map_err(|_| {
            let cause = format!(
                "{} is not installed: there is no `{}` on PATH",
                facts.title, facts.executable
            );
            Failure::new(FailureKind::Setup, cause).remedy(format!(
                "Install it with `npm install -g {}`, or choose another --backend.",
                facts.package
            ))
        })?;
        Ok(Self {
            program,
            knows_version: program.dialect().successor().is_none(),
            dialect: program.dialect(),
            executable,
            model,
            project: options.project.clone(),
            empty_folder: options.cache.join("gaia-party-room"),
            sessions: HashMap::new(),
            stored: Vec::new(),
            is_party: options.is_party,
            capabilities: options.adjust(Capabilities {
                conversation: true,
                schema: program.dialect().takes_schema(),
                ..model_size::PROGRAM
            }),
        })
    }

    fn arrange(
        &self,
        call: &Call,
        folder: &Path,
        session: Option<&Conversation>,
    ) -> std::io::Result<(Command, String, TempDir)> {
        std::fs::create_dir_all(&self.empty_folder)?;
        let scratch = tempfile::Builder::new()
            .prefix("gaia-party-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let (persona, prompt) = match call.access {
            Access::Coding { .. } => {
                (None, format!("{LABEL}\n\n{}\n\n{}", call.system, call.prompt))
            }
            // Codex refuses an empty system prompt.
            _ => (
                Some(match call.system.trim() {
                    "" => "Answer the message.",
                    system => system,
                }),
                format!("{LABEL}\n\n{}", call.prompt),
            ),
        };
        let turn = Turn {
            model: self.model.as_deref(),
            access: &call.access,
            project: &self.project,
            persona,
            scratch: scratch.path(),
            schema: call.schema.as_ref(),
            memory: match session {
                Some(session) => Memory::Continue(&session.id),
                None if call.teammate => Memory::Start,
                None => Memory::None,
            },
        };
        let mut command = process::foreign(&self.executable, folder);
        command.envs(self.is_party.then_some((nesting::MARK, "1")));
        self.dialect.arrange(&mut command, &turn)?;
        let prompt = self.dialect.defuse(prompt, &turn);
        Ok((command, prompt, scratch))
    }

    fn keep_session(
        &mut self,
        key: (String, PathBuf),
        teammate: bool,
        reading: Reading,
        outcome: &Outcome,
    ) {
        if let Some(id) = &reading.session
            && (teammate || self.dialect.always_stores())
            && !self.stored.contains(id)
        {
            self.stored.push(id.clone());
        }
        if !teammate {
            return;
        }
        let failure = outcome.as_ref().err().map(|setback| setback.failure.kind);
        match (failure, reading.session) {
            (None | Some(FailureKind::Empty), Some(id)) => {
                let totals = reading.totals;
                self.sessions.insert(key, Conversation { id, totals });
            }
            // The session may be what is broken, and would then cost this guest every turn.
            (Some(FailureKind::Crashed), _) => {
                self.sessions.remove(&key);
            }
            _ => {
                self.sessions.entry(key).and_modify(|session| session.totals = reading.totals);
            }
        }
    }

    /// The installed version, and the dialect that it speaks.
    async fn version(&self) -> Result<(String, &'static dyn Dialect), Failure> {
        let said = self.run_subcommand(&["--version".to_owned()]).await?;
        let mut words = said.split_whitespace().map(|word| word.trim_start_matches('v'));
        let version = words.find(|word| numbers(word).len() > 1).unwrap_or("of no known version");
        let later =
            self.dialect.successor().filter(|(major, _)| numbers(version).first() >= Some(major));
        Ok((version.to_owned(), later.map_or(self.dialect, |(_, dialect)| dialect)))
    }

    /// Runs one of the program's commands that asks no model, and gives its stdout.
    async fn run_subcommand(&self, arguments: &[String]) -> Result<String, Failure> {
        std::fs::create_dir_all(&self.empty_folder).map_err(unwritable)?;
        let mut command = process::foreign(&self.executable, &self.empty_folder);
        command.args(arguments);
        let never = CancellationToken::new();
        let mut stdout: Vec<u8> = Vec::new();
        let mut sink = |pipe: Pipe, bytes: &[u8]| {
            if pipe == Pipe::Stdout {
                stdout.extend_from_slice(bytes);
            }
            ControlFlow::Continue(())
        };
        match process::run(command, b"", Limit::new(&never, Some(SUBCOMMAND_TIMEOUT)), &mut sink)
            .await?
        {
            Some(ended) if !ended.status.success() => Err(ended.crash(self.dialect.facts().title)),
            _ => Ok(String::from_utf8_lossy(&stdout).into_owned()),
        }
    }
}

#[async_trait(?Send)]
impl Backend for Agent {
    async fn prepare(
        &mut self,
        _: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Capabilities, Failure> {
        if !self.knows_version {
            let asked = tokio::select! {
                asked = self.version() => asked,
                stopped = limit.reached() => return Err(stopped),
            };
            // A program that cannot say its version fails its first turn, with a better message.
            if let Ok((_, dialect)) = asked {
                (self.dialect, self.knows_version) = (dialect, true);
            }
        }
        Ok(self.capabilities)
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let dialect = self.dialect;
        let folder = if dialect.enters_project(&call.access) {
            self.project.clone()
        } else {
            self.empty_folder.clone()
        };
        let key = (call.speaker.clone(), folder);
        let session = if call.teammate { self.sessions.get(&key).cloned() } else { None };
        let (command, prompt, scratch) =
            self.arrange(call, &key.1, session.as_ref()).map_err(unwritable)?;

        let mut reading = Reading::new(dialect.facts(), session.unwrap_or_default().totals);
        let (mut stdout, mut stderr): (Lines, Lines) = Default::default();
        let mut sink = |pipe: Pipe, bytes: &[u8]| {
            let lines = if pipe == Pipe::Stdout { &mut stdout } else { &mut stderr };
            lines.feed(bytes, |line| reading.read(dialect, pipe == Pipe::Stderr, line, reporter))
        };
        let ended = process::run(command, prompt.as_bytes(), limit, &mut sink).await;

        if let Ok(Some(ended)) = &ended {
            dialect.conclude(ended, scratch.path(), &mut reading);
        }
        let mut outcome = reading.outcome(ended);
        if let Err(setback) = &mut outcome
            && reading.used_tools
            && matches!(call.access, Access::Coding { .. })
        {
            // The project is no longer as the prompt describes it.
            setback.retry = Retry::Never;
        }
        self.keep_session(key, call.teammate, reading, &outcome);
        outcome
    }

    async fn examine(&self) -> Result<Health, Failure> {
        let update =
            |dialect: &dyn Dialect| format!("Run `npm install -g {}`.", dialect.facts().package);
        let (version, dialect) =
            self.version().await.map_err(|failure| failure.remedy(update(self.dialect)))?;
        let (facts, update) = (dialect.facts(), update(dialect));
        let mut health = Health::new(format!(
            "{} {version}, at {}, {}",
            facts.title,
            self.executable.display(),
            self.program.billing()
        ));
        if numbers(&version) < numbers(facts.tested) {
            health.doubt(
                format!("It may lack options that we use: {} is known to work", facts.tested),
                update,
            );
        }
        Ok(health)
    }

    async fn close(&mut self) {
        for arguments in self.stored.iter().filter_map(|id| self.dialect.delete(id)) {
            // A session that stays is only clutter, and no reason to fail a finished party.
            let _ = self.run_subcommand(&arguments).await;
        }
    }
}

/// The parts of a version such as `2.1.358`.
fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

fn unwritable(cause: std::io::Error) -> Failure {
    Failure::new(FailureKind::Setup, format!("Cannot write the files of a turn: {cause}"))
        .remedy("Check that the temporary and cache folders can be written.")
}
