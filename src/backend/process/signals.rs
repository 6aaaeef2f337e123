//! Signals between a parent and its child, and how each learns that the other has ended.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use libc::{c_int, pid_t};

/// Held back from the start, so that none is lost before we wait for it.
pub(super) fn block_signals() -> libc::sigset_t {
    extern "C" fn ignore(_: c_int) {}
    // SAFETY: the set is initialised by `sigemptyset` before it is used; the handler does nothing.
    unsafe {
        // macOS discards a SIGCHLD that has no handler, even while it is blocked.
        libc::signal(libc::SIGCHLD, ignore as *const () as libc::sighandler_t);
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for number in [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            libc::sigaddset(&mut set, number);
        }
        libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
        set
    }
}

pub(super) fn wait_for(signals: &libc::sigset_t) -> c_int {
    let mut number = 0;
    // SAFETY: both pointers outlive the call.
    unsafe { libc::sigwait(signals, &mut number) };
    number
}

pub(super) fn signal(id: pid_t, number: c_int) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(id, number) };
}

/// For a new child: on Linux, asks for `number` when `parent` dies.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn die_with(parent: u32, number: c_int) -> io::Result<()> {
    // SAFETY: the call takes no pointers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, number as libc::c_ulong);
    }
    // It may have died before we asked.
    if std::os::unix::process::parent_id() == parent {
        Ok(())
    } else {
        Err(io::ErrorKind::BrokenPipe.into())
    }
}

/// The code with which to exit, so that our own parent learns how a child of ours has ended.
pub fn pass_on(status: ExitStatus) -> u8 {
    match (status.code(), status.signal()) {
        (Some(code), _) => code as u8,
        (None, Some(signal)) => {
            let _ = writeln!(io::stderr(), "\nKilled by signal {signal}");
            128 + signal as u8
        }
        _ => 1,
    }
}

/// A process's parent, from Linux's `/proc`.
pub fn parent_of(id: pid_t) -> Option<pid_t> {
    let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    // `id (name) state parent …`, where the name may hold anything.
    let after_name = stat.rsplit(|byte| *byte == b')').next()?;
    str::from_utf8(after_name).ok()?.split_whitespace().nth(1)?.parse().ok()
}
