//! One job in a child process with little memory and time, for work on a file that cannot be trusted
//! to end: a template that came with a clone, or a document for a converter.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Context, Exit, Result};

#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub memory_bytes: u64,
    pub processor_seconds: u64,
    pub clock: Duration,
}

/// Gives `input` to the command, and reads its answer as JSON. It is `None` where the child crashed
/// or passed its allowance.
pub fn run<T: DeserializeOwned>(
    mut command: Command,
    input: Vec<u8>,
    allowance: Allowance,
) -> Result<Option<T>> {
    let limits = [
        (libc::RLIMIT_DATA, allowance.memory_bytes),
        (libc::RLIMIT_CPU, allowance.processor_seconds),
        (libc::RLIMIT_CORE, 0),
    ];
    // SAFETY: between fork and exec the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(move || {
            for (resource, most) in limits {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most });
            }
            Ok(())
        });
    }
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = started.context("Cannot start a process")?;
    let (pipes, (sender, answer)) = (child.stdin.take().zip(child.stdout.take()), mpsc::channel());
    std::thread::spawn(move || {
        let (mut stdin, mut stdout) = pipes?;
        stdin.write_all(&input).ok()?;
        drop((stdin, input));
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed).ok()?;
        sender.send(printed).ok()
    });
    let printed = answer.recv_timeout(allowance.clock).unwrap_or_default();
    child.kill().and_then(|()| child.wait()).context("Cannot end a process")?;
    Ok(serde_json::from_slice(&printed).ok())
}

/// The child's side: it reads the whole input, and prints what `work` makes of it.
pub fn serve<T: Serialize>(work: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<Exit> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("Cannot read the job")?;
    let answer = serde_json::to_vec(&work(input)?).context("Cannot write the answer")?;
    let mut stdout = io::stdout();
    stdout.write_all(&answer).and_then(|()| stdout.flush()).context("Cannot write the answer")?;
    Ok(Exit::Done)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(script: &str, clock: Duration) -> Option<u32> {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]);
        run(shell, b"7".to_vec(), Allowance { memory_bytes: 64 << 20, processor_seconds: 1, clock })
            .unwrap()
    }

    #[test]
    fn a_crash_a_loop_and_a_hang_each_give_no_answer() {
        let ample = Duration::from_secs(600);
        assert_eq!(answer("cat", ample), Some(7));
        assert_eq!(answer("kill -SEGV $$", ample), None);
        assert_eq!(answer("while :; do :; done", ample), None);
        assert_eq!(answer("exec sleep 9999", Duration::from_millis(50)), None);
    }
}
