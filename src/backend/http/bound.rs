//! A bound on what one event or error of a server's can cost us.
//!
//! `genai` and `reqwest` keep the whole of it in memory and offer no limit, and `genai` searches it
//! again for each piece that arrives. So it is the process that is watched.

use std::task::Poll;
use std::time::Duration;

use crate::call::{Failure, FailureKind};

const MEMORY_BYTES: usize = 64 << 20;
const PROCESSOR_TIME: Duration = Duration::from_secs(2);
/// A request is copied several times on its way out.
const COPIES: usize = 8;

/// Does `work`, unless it costs more than an answer to `request_bytes` has any use for.
pub async fn bounded<T>(request_bytes: usize, work: impl Future<Output = T>) -> Result<T, Failure> {
    let (memory, time) = used();
    let most_memory = memory + MEMORY_BYTES + COPIES * request_bytes;
    let most_time = time + PROCESSOR_TIME + Duration::from_micros(request_bytes as u64);
    let mut work = std::pin::pin!(work);
    // It is polled for each piece that arrives.
    std::future::poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(done) => Poll::Ready(Ok(done)),
        Poll::Pending => match used() {
            (memory, time) if memory > most_memory || time > most_time => {
                Poll::Ready(Err(endless()))
            }
            _ => Poll::Pending,
        },
    })
    .await
}

pub fn endless() -> Failure {
    Failure::new(
        FailureKind::Truncated,
        "The server's answer passed the limit on one event without coming to an end",
    )
    .remedy("Check that the address is a model server's, with `gaia-party doctor`.")
}

/// This process's peak memory in bytes, and its processor time.
fn used() -> (usize, Duration) {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    // SAFETY: `rusage` is plain numbers, and outlives the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let time = |spent: libc::timeval| {
        Duration::from_secs(spent.tv_sec as u64) + Duration::from_micros(spent.tv_usec as u64)
    };
    (usage.ru_maxrss as usize * unit, time(usage.ru_utime) + time(usage.ru_stime))
}
