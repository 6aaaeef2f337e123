//! The process that forks a child for each HTTP request: a request a line on stdin, and frames on
//! stdout. It loads the program and the system's certificates once, and never meets a server itself.

use std::io::{self, BufRead};

use super::child;
use super::request::HttpRequest;
use crate::backend::process::{fork, signals};
use crate::error::{Context, Result};

/// macOS's libraries for certificates and proxies do not survive a fork. There this process makes one
/// request itself.
pub const FORKS: bool = cfg!(target_os = "linux");

/// Gives the exit code, which is that of a child that has crashed.
pub fn serve() -> Result<u8> {
    // Asking the processor for its features is slow in a virtual machine, and every child inherits this answer.
    #[cfg(target_arch = "x86_64")]
    std::hint::black_box(is_x86_feature_detected!("avx2"));
    let mut client = None;
    for line in io::stdin().lock().lines() {
        let line = line.context("Cannot read the request")?;
        let request: HttpRequest =
            serde_json::from_str(&line).context("Cannot read the request")?;
        signals::die_with(request.parent, libc::SIGTERM).context("Nobody waits for the reply")?;
        // All of its requests go to one server.
        let client = client.get_or_insert_with(|| request.client());
        let answer = || child::answer(&request, client.clone(), line.len());
        if !FORKS {
            answer();
            break;
        }
        let status = fork::run(answer).context("Cannot start a process")?;
        if !status.success() {
            return Ok(signals::pass_on(status));
        }
    }
    Ok(0)
}
