//! The process that stands between us and someone else's program, so that nothing the program
//! starts outlives its call.
//!
//! On Linux the reaper adopts orphans, whatever group or session they moved to, and it outlives a
//! `kill -9` of ours long enough to end them. Elsewhere it ends the program's process group.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use libc::{c_int, pid_t};

use super::signals::{block_signals, die_with, parent_of, pass_on, signal, wait_for};

/// Between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(2);
/// What a shell answers for a command it cannot run.
const CANNOT_RUN: u8 = 127;

/// Runs the program on our own pipes, and returns its exit code once it has no descendant left.
pub fn reap(program: &OsString, arguments: &[OsString]) -> u8 {
    let awaited = block_signals();
    adopt_orphans();
    let reaper = std::process::id();
    let mut command = Command::new(program);
    command.args(arguments).process_group(0);
    // SAFETY: between fork and exec the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_UNBLOCK, &awaited, std::ptr::null_mut());
            die_with(reaper, libc::SIGKILL)
        });
    }
    let mut tree = match command.spawn() {
        Ok(child) => ProcessTree { head: child.id().cast_signed(), status: None },
        Err(cause) => {
            let _ = writeln!(io::stderr(), "Cannot run {}: {cause}", program.display());
            return CANNOT_RUN;
        }
    };
    while tree.status.is_none() && wait_for(&awaited) == libc::SIGCHLD {
        tree.reap();
    }
    tree.end();
    tree.status.map_or(1, pass_on)
}

struct ProcessTree {
    head: pid_t,
    status: Option<ExitStatus>,
}

impl ProcessTree {
    /// Collects the dead, and says whether anyone is left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: `status` outlives the call.
            match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
                0 => return true,
                // SAFETY: signal 0 only asks whether the group exists.
                ..0 => {
                    return !cfg!(target_os = "linux") && unsafe { libc::kill(-self.head, 0) } == 0;
                }
                id if id == self.head => self.status = Some(ExitStatus::from_raw(status)),
                _ => {}
            }
        }
    }

    fn end(&mut self) {
        let asked = Instant::now();
        if self.reap() {
            self.tell(libc::SIGTERM);
        }
        // A process that SIGKILL does not end is stuck in the kernel, or is not ours to kill.
        while self.reap() && asked.elapsed() < 2 * GRACE {
            if asked.elapsed() > GRACE {
                self.tell(libc::SIGKILL);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn tell(&self, number: c_int) {
        if cfg!(target_os = "linux") {
            descendants().into_iter().for_each(|id| signal(id, number));
        } else {
            signal(-self.head, number);
        }
    }
}

/// Ours, from Linux's `/proc`.
fn descendants() -> Vec<pid_t> {
    let parents: Vec<(i32, i32)> = std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|entry| {
            let id = entry.ok()?.file_name().to_str()?.parse().ok()?;
            Some((id, parent_of(id)?))
        })
        .collect();
    let mut tree = vec![std::process::id().cast_signed()];
    let mut next = 0;
    while let Some(&member) = tree.get(next) {
        let children = parents.iter().filter(|(_, parent)| *parent == member);
        tree.extend(children.map(|(id, _)| id));
        next += 1;
    }
    tree.split_off(1)
}

fn adopt_orphans() {
    // SAFETY: the call takes no pointers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
    }
}
