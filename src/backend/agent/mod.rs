//! The agent programs people already have. This file runs one and keeps its teammates' sessions;
//! each program's own file holds its command line and the meaning of its events.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod reading;

use super::Options;
use super::attempt::{Limit, Outcome, Reporter, Retry};
use super::process::{self, Ended, Lines, Pipe};
use crate::party::{Access, Call, Failure, FailureKind, Usage};
use reading::Reading;
use serde_json::Value;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

/// A prompt that began with a guest's or a user's words could begin with a `/command`.
const LABEL: &str = "Message from gaia-party:";
const DELETE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Claude,
    Codex,
    OpenCode,
    Gemini,
}

impl Program {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::OpenCode, Self::Gemini];

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::OpenCode => &opencode::OpenCode,
            Self::Gemini => &gemini::Gemini,
        }
    }

    pub fn name(self) -> &'static str {
        self.dialect().facts().name
    }

    pub fn title(self) -> &'static str {
        self.dialect().facts().title
    }

    pub fn executable(self) -> &'static str {
        self.dialect().facts().executable
    }
}

struct Facts {
    /// In `--backend`.
    name: &'static str,
    title: &'static str,
    executable: &'static str,
    /// On npm.
    package: &'static str,
    login: &'static str,
}

/// How one program is spoken to, and understood.
trait Dialect {
    fn facts(&self) -> &'static Facts;

    /// Adds the arguments and variables of a turn.
    fn arrange(&self, command: &mut Command, turn: &Turn) -> std::io::Result<()>;

    /// Whether a turn with this access runs in the project rather than in an empty folder.
    fn enters_project(&self, access: &Access) -> bool {
        *access != Access::Discussion
    }

    /// Keeps the program from acting on what is only text.
    fn defuse(&self, prompt: String, _turn: &Turn) -> String {
        prompt
    }

    /// Takes in one line of stdout.
    fn read(&self, event: &Value, reading: &mut Reading);

    fn read_stderr(&self, _line: &str, _reading: &mut Reading) {}

    /// Has the last word, once the program has ended by itself.
    fn conclude(&self, _ended: &Ended, _scratch: &Path, _reading: &mut Reading) {}

    /// Whether it stores a conversation even when it is not asked to.
    fn always_stores(&self) -> bool {
        false
    }

    /// Deletes a stored session, or gives the arguments that do.
    fn delete(&self, session: &str) -> Option<Vec<String>>;
}

struct Turn<'a> {
    model: Option<&'a str>,
    access: &'a Access,
    project: &'a Path,
    /// Replaces the program's system prompt. A coding turn keeps the program's own, which
    /// teaches the use of its tools.
    persona: Option<&'a str>,
    /// A private folder for this turn's files.
    scratch: &'a Path,
    memory: Memory<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory<'a> {
    None,
    Start,
    Continue(&'a str),
}

impl Turn<'_> {
    fn file(&self, name: &str, content: &str) -> std::io::Result<PathBuf> {
        let path: PathBuf = self.scratch.join(name);
        std::fs::write(&path, content)?;
        Ok(path)
    }
}

#[derive(Debug, Clone, Default)]
struct Session {
    id: String,
    /// The program's running totals at the end of the last turn.
    totals: Usage,
}

pub struct Agent {
    dialect: &'static dyn Dialect,
    executable: PathBuf,
    model: Option<String>,
    project: PathBuf,
    /// Where discussions run: no project's hooks, servers, skills or notes are found from here.
    /// Programs keep a record of each folder they meet, so it is always the same one.
    empty_folder: PathBuf,
    /// By speaker and folder, since a program looks for a session under the folder it began in.
    sessions: HashMap<(String, PathBuf), Session>,
    /// Every session to delete at the end, those of failed turns included.
    stored: Vec<String>,
}

impl Agent {
    pub fn find(
        program: Program,
        model: Option<String>,
        options: &Options,
    ) -> Result<Self, Failure> {
        let facts: &Facts = program.dialect().facts();
        let executable: PathBuf = which::which(facts.executable).map_err(|_| {
            let cause: String = format!(
                "{} is not installed: there is no `{}` on PATH",
                facts.title, facts.executable
            );
            Failure::new(FailureKind::Setup, cause).remedy(format!(
                "Install it with `npm install -g {}`, or choose another --backend.",
                facts.package
            ))
        })?;
        Ok(Self {
            dialect: program.dialect(),
            executable,
            model,
            project: options.project.clone(),
            empty_folder: options.cache.join("gaia-party-room"),
            sessions: HashMap::new(),
            stored: Vec::new(),
        })
    }

    pub async fn ask(
        &mut self,
        call: &Call,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Outcome {
        let dialect: &dyn Dialect = self.dialect;
        let folder: PathBuf = if dialect.enters_project(&call.access) {
            self.project.clone()
        } else {
            self.empty_folder.clone()
        };
        let key: (String, PathBuf) = (call.speaker.clone(), folder);
        let session: Option<Session> = self.sessions.get(&key).filter(|_| call.teammate).cloned();
        let (command, prompt, scratch): (Command, String, TempDir) = self
            .arrange(call, &key.1, session.as_ref())
            .map_err(|cause| {
                let cause: String = format!("Cannot write the files of a turn: {cause}");
                Failure::new(FailureKind::Setup, cause)
                    .remedy("Check that the temporary and cache folders can be written.")
            })?;

        let mut reading: Reading =
            Reading::new(dialect.facts(), session.unwrap_or_default().totals);
        let (mut stdout, mut stderr): (Lines, Lines) = Default::default();
        let mut sink = |pipe: Pipe, bytes: &[u8]| {
            let lines: &mut Lines = if pipe == Pipe::Stdout {
                &mut stdout
            } else {
                &mut stderr
            };
            lines.feed(bytes, |line| {
                if pipe == Pipe::Stderr {
                    dialect.read_stderr(&String::from_utf8_lossy(line), &mut reading);
                } else if let Ok(event) = serde_json::from_slice(line) {
                    dialect.read(&event, &mut reading);
                }
                reading.pass_on(reporter)
            })
        };
        let ended = process::run(command, prompt.as_bytes(), limit, &mut sink).await;

        if let Ok(Some(ended)) = &ended {
            dialect.conclude(ended, scratch.path(), &mut reading);
        }
        let mut outcome: Outcome = reading.outcome(ended);
        if let Err(setback) = &mut outcome
            && reading.used_tools
            && matches!(call.access, Access::Coding { .. })
        {
            // The project is no longer as the prompt describes it.
            setback.retry = Retry::Never;
        }
        self.remember(key, call.teammate, reading, &outcome);
        outcome
    }

    fn arrange(
        &self,
        call: &Call,
        folder: &Path,
        session: Option<&Session>,
    ) -> std::io::Result<(Command, String, TempDir)> {
        std::fs::create_dir_all(&self.empty_folder)?;
        let scratch: TempDir = tempfile::Builder::new()
            .prefix("gaia-party-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let (persona, prompt): (Option<&str>, String) = match call.access {
            Access::Coding { .. } => (
                None,
                format!("{LABEL}\n\n{}\n\n{}", call.system, call.prompt),
            ),
            // Codex refuses an empty system prompt.
            _ => (
                Some(match call.system.trim() {
                    "" => "Answer the message.",
                    system => system,
                }),
                format!("{LABEL}\n\n{}", call.prompt),
            ),
        };
        let turn: Turn = Turn {
            model: self.model.as_deref(),
            access: &call.access,
            project: &self.project,
            persona,
            scratch: scratch.path(),
            memory: match session {
                Some(session) => Memory::Continue(&session.id),
                None if call.teammate => Memory::Start,
                None => Memory::None,
            },
        };
        let mut command: Command = process::foreign(&self.executable, folder);
        self.dialect.arrange(&mut command, &turn)?;
        let prompt: String = self.dialect.defuse(prompt, &turn);
        Ok((command, prompt, scratch))
    }

    fn remember(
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
        let failure: Option<FailureKind> =
            outcome.as_ref().err().map(|setback| setback.failure.kind);
        match (failure, reading.session) {
            (None | Some(FailureKind::Empty), Some(id)) => {
                let totals: Usage = reading.totals;
                self.sessions.insert(key, Session { id, totals });
            }
            // The session may be what is broken, and would then cost this guest every turn.
            (Some(FailureKind::Crashed), _) => {
                self.sessions.remove(&key);
            }
            _ => {
                self.sessions
                    .entry(key)
                    .and_modify(|session| session.totals = reading.totals);
            }
        }
    }

    pub async fn close(self) {
        let never: CancellationToken = CancellationToken::new();
        for arguments in self.stored.iter().filter_map(|id| self.dialect.delete(id)) {
            let mut command: Command = process::foreign(&self.executable, &self.empty_folder);
            command.args(arguments);
            let limit: Limit = Limit::new(&never, Some(DELETE_TIMEOUT));
            // A session that stays is only clutter, and no reason to fail a finished party.
            let _ = process::run(command, b"", limit, &mut |_, _| ControlFlow::Continue(())).await;
        }
    }
}

/// A program's own folder: where `variable` says, or else `usual` in the home folder.
fn home(variable: &str, usual: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(usual)))
}

/// The paths that `pattern` matches under `root`, where a program keeps its sessions.
fn stored_under(root: Option<PathBuf>, pattern: &str) -> Vec<PathBuf> {
    let (Some(root), Ok(glob)) = (root, globset::Glob::new(pattern)) else {
        return Vec::new();
    };
    let matcher: globset::GlobMatcher = glob.compile_matcher();
    let depth: usize = pattern.split('/').count();
    walkdir::WalkDir::new(&root)
        .min_depth(depth)
        .max_depth(depth)
        .into_iter()
        .filter_map(|entry| Some(entry.ok()?.into_path()))
        .filter(|path| {
            path.strip_prefix(&root)
                .is_ok_and(|inside| matcher.is_match(inside))
        })
        .collect()
}

fn remove(path: PathBuf) {
    let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
}
