//! Every child process: how it starts, how its pipes are served, and how it ends.
//!
//! A child has a group of its own, so the terminal's signals reach only us, and on Linux it is
//! told when we die. Other people's programs run under the [`reaper`], which ends their
//! descendants too.

pub mod confined;
pub mod fork;
mod lines;
pub mod reaper;
pub mod signals;

use std::ffi::OsStr;
use std::io;
use std::ops::ControlFlow;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use super::attempt::Limit;
use crate::call::{Failure, FailureKind};

pub use lines::Lines;

/// Both pipes together, in one call. Agent programs echo every file they read.
const MAX_OUTPUT_BYTES: usize = 256 << 20;
const STDERR_TAIL_BYTES: usize = 8 << 10;
/// How long a pipe may stay open once the child has gone.
const DRAIN: Duration = Duration::from_secs(2);
/// The reaper's grace for its descendants, and time to kill those that used it up.
const STOP: Duration = reaper::GRACE.saturating_add(Duration::from_secs(3));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pipe {
    Stdout,
    Stderr,
}

/// Takes output as it arrives, and breaks when it wants no more.
pub type Sink<'a> = &'a mut dyn FnMut(Pipe, &[u8]) -> ControlFlow<()>;

/// This program, under a hidden subcommand.
pub fn own(subcommand: &str) -> Command {
    let mut command = this_program(subcommand);
    let parent = std::process::id();
    // SAFETY: between fork and exec the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            signals::die_with(parent, libc::SIGTERM)
        });
    }
    command
}

/// [`own`], for a child that never touches the terminal and calls [`signals::die_with`] itself.
/// With nothing to do before exec, it starts without a copy of our memory being made.
pub fn own_lightly(subcommand: &str) -> Command {
    let mut command = this_program(subcommand);
    command.process_group(0);
    command
}

pub fn this_program(subcommand: &str) -> Command {
    // The link still leads to the running program after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        std::env::current_exe().unwrap_or_else(|_| "gaia-party".into())
    };
    let mut command = Command::new(program);
    command.arg0("gaia-party").arg(subcommand);
    command
}

/// Someone else's program, to be run in `folder` under the reaper.
pub fn foreign(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = own("__reap");
    // Some programs trust PWD over the real working folder.
    command.arg("--").arg(program).current_dir(folder).env("PWD", folder);
    command
}

pub struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    stderr_tail: Vec<u8>,
}

/// How a child ended by itself.
#[derive(Debug)]
pub struct Ended {
    pub status: ExitStatus,
    /// The end of what it wrote there.
    pub stderr: String,
}

impl Ended {
    /// The crash, with the last lines of stderr, which is where a program says why.
    pub fn crash(&self, who: &str) -> Failure {
        let mut cause = match (self.status.code(), self.status.signal()) {
            (Some(0), _) => format!("{who} ended without finishing its reply"),
            (Some(code), _) => format!("{who} exited with status {code}"),
            (None, signal) => format!("{who} was killed by signal {}", signal.unwrap_or(0)),
        };
        let lines: Vec<_> =
            self.stderr.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        if !lines.is_empty() {
            cause += ": ";
            cause += &lines[lines.len().saturating_sub(3)..].join(" ");
        }
        Failure::new(FailureKind::Crashed, cause)
    }
}

/// Runs a child from start to end with `input` as its whole stdin. `None` if the sink broke off.
/// However this returns, the child and its descendants are gone.
pub async fn run(
    command: Command,
    input: &[u8],
    limit: Limit<'_>,
    sink: Sink<'_>,
) -> Result<Option<Ended>, Failure> {
    let mut process = Process::start(command)?;
    let ended = process.serve(input, true, limit, sink).await;
    process.stop().await;
    ended
}

impl Process {
    pub fn start(mut command: Command) -> Result<Self, Failure> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|cause| broken("Cannot start a process", &cause))?;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            stderr_tail: Vec::new(),
            child,
        })
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Writes `input` and reads until the sink breaks off, leaving the child ready for more.
    pub async fn exchange(
        &mut self,
        input: &[u8],
        limit: Limit<'_>,
        sink: Sink<'_>,
    ) -> Result<Option<Ended>, Failure> {
        self.serve(input, false, limit, sink).await
    }

    /// All three pipes are served together, since a child may fill one before it reads another.
    async fn serve(
        &mut self,
        mut input: &[u8],
        close_stdin: bool,
        limit: Limit<'_>,
        sink: Sink<'_>,
    ) -> Result<Option<Ended>, Failure> {
        let (mut out, mut err): (Vec<u8>, Vec<u8>) = (vec![0; 32 << 10], vec![0; 8 << 10]);
        let mut total = 0;
        let mut status = None;
        let mut reached = std::pin::pin!(limit.reached());
        let mut drained = std::pin::pin!(tokio::time::sleep(Duration::MAX));
        while status.is_none() || self.stdout.is_some() || self.stderr.is_some() {
            if close_stdin && input.is_empty() {
                self.stdin = None;
            }
            let (pipe, bytes) = tokio::select! {
                biased;
                failure = &mut reached => return Err(failure),
                written = write(&mut self.stdin, input), if !input.is_empty() => {
                    // A child is free not to read its prompt.
                    input = &input[written.unwrap_or(input.len())..];
                    continue;
                }
                count = read(&mut self.stdout, &mut out) => (Pipe::Stdout, &out[..count]),
                count = read(&mut self.stderr, &mut err) => (Pipe::Stderr, &err[..count]),
                exit = self.child.wait(), if status.is_none() => {
                    status = Some(exit.map_err(|cause| broken("Lost a process", &cause))?);
                    drained.set(tokio::time::sleep(DRAIN));
                    continue;
                }
                () = &mut drained => break,
            };
            total += bytes.len();
            if total > MAX_OUTPUT_BYTES {
                let cause = format!("Printed more than {} MiB", MAX_OUTPUT_BYTES >> 20);
                return Err(Failure::new(FailureKind::Truncated, cause));
            }
            if pipe == Pipe::Stderr {
                self.stderr_tail.extend_from_slice(bytes);
                let excess = self.stderr_tail.len().saturating_sub(STDERR_TAIL_BYTES);
                self.stderr_tail.drain(..excess);
            }
            if sink(pipe, bytes).is_break() {
                return Ok(None);
            }
        }
        Ok(status.map(|status| Ended {
            status,
            stderr: String::from_utf8_lossy(&self.stderr_tail).into_owned(),
        }))
    }

    /// Asks the child to end, and waits until it has.
    pub async fn stop(mut self) {
        if self.terminate() && tokio::time::timeout(STOP, self.child.wait()).await.is_err() {
            let _ = self.child.start_kill();
        }
    }

    /// Whether there was still a child to tell.
    fn terminate(&mut self) -> bool {
        // With its pipes closed, a child cannot block on a last write.
        (self.stdin, self.stdout, self.stderr) = (None, None, None);
        // The id is withheld once the child has been reaped, so it is never someone else's.
        self.child.id().inspect(|id| signals::signal(id.cast_signed(), libc::SIGTERM)).is_some()
    }
}

/// A call that is dropped half-way must not leave its processes behind. Killing the reaper
/// outright would orphan them, so this waits for it, as [`Process::stop`] does.
impl Drop for Process {
    fn drop(&mut self) {
        if self.terminate() {
            let asked = Instant::now();
            while self.is_running() && asked.elapsed() < STOP {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

/// Zero bytes mark the end of the pipe; after that this never completes.
async fn read(pipe: &mut Option<impl AsyncReadExt + Unpin>, buffer: &mut [u8]) -> usize {
    let Some(open) = pipe else {
        return std::future::pending().await;
    };
    let count = open.read(buffer).await.unwrap_or(0);
    if count == 0 {
        *pipe = None;
    }
    count
}

async fn write(pipe: &mut Option<ChildStdin>, bytes: &[u8]) -> Option<usize> {
    pipe.as_mut()?.write(bytes).await.ok()
}

fn broken(attempt: &str, cause: &io::Error) -> Failure {
    Failure::new(FailureKind::Crashed, format!("{attempt}: {cause}"))
}
