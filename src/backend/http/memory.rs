//! A bound on what a server can make us hold.
//!
//! `genai` and `reqwest` keep a whole event or error body in memory, and offer no limit on either,
//! so it is the process that is watched.

use crate::party::{Failure, FailureKind};
use std::task::Poll;

const ANSWER_MIB: usize = 64;
/// A request is copied several times on its way out.
const COPIES: usize = 8;

/// Does `work`, unless it takes more memory than an answer to `request_bytes` has any use for.
pub async fn bounded<T, E: From<Failure>>(
    request_bytes: usize,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let most: usize = peak_bytes() + (ANSWER_MIB << 20) + COPIES * request_bytes;
    let mut work = std::pin::pin!(work);
    // It is polled for each piece that arrives.
    std::future::poll_fn(|context| match peak_bytes() > most {
        true => Poll::Ready(Err(endless().into())),
        false => work.as_mut().poll(context),
    })
    .await
}

pub fn endless() -> Failure {
    Failure::new(
        FailureKind::Truncated,
        "The server's answer passed the limit on memory without coming to an end",
    )
    .remedy("Check that the address is a model server's, with `gaia-party doctor`.")
}

fn peak_bytes() -> usize {
    let unit: usize = if cfg!(target_os = "macos") { 1 } else { 1024 };
    // SAFETY: `rusage` is plain numbers, and outlives the call.
    let usage: libc::rusage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as usize * unit
}
