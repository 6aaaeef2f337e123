//! A child process that is a copy of this one. It costs a fraction of starting the program anew.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::signals::{block_signals, die_with, signal, wait_for};

/// Does `work` in a copy of this process, which must have only one thread. A request to stop ends
/// the copy. From here on such a request is held back whenever no copy is running.
pub fn run(work: impl FnOnce()) -> io::Result<ExitStatus> {
    let (awaited, parent) = (block_signals(), std::process::id());
    // SAFETY: with one thread, no lock is held that the copy could need.
    let child = unsafe { libc::fork() };
    match child {
        ..0 => return Err(io::Error::last_os_error()),
        0 => {
            // SAFETY: the set outlives the call.
            unsafe { libc::sigprocmask(libc::SIG_UNBLOCK, &awaited, std::ptr::null_mut()) };
            let done = die_with(parent, libc::SIGKILL).map(|()| work());
            // SAFETY: the call takes no pointers.
            unsafe { libc::_exit(done.is_err().into()) }
        }
        _ => {}
    }
    let mut status = 0;
    loop {
        if wait_for(&awaited) != libc::SIGCHLD {
            signal(child, libc::SIGKILL);
        }
        // SAFETY: `status` outlives the call.
        match unsafe { libc::waitpid(child, &mut status, libc::WNOHANG) } {
            ..0 => return Err(io::Error::last_os_error()),
            // A child that was only paused sends the same signal.
            0 => {}
            _ => return Ok(ExitStatus::from_raw(status)),
        }
    }
}
