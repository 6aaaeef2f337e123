//! The time that time-outs go by. It stands still while the machine sleeps or the process is
//! stopped, and it ignores changes to the wall clock, since no worker is to blame for any of those.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

const TICK: Duration = Duration::from_millis(500);

static START: LazyLock<(Instant, Duration)> = LazyLock::new(|| {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    (Instant::now(), since_1970)
});
static STOPPED_MILLIS: AtomicU64 = AtomicU64::new(0);

/// The wall clock at the first call, plus the time that this process has run since.
pub fn now() -> Duration {
    let stopped = Duration::from_millis(STOPPED_MILLIS.load(Ordering::Relaxed));
    START.1 + START.0.elapsed().saturating_sub(stopped)
}

/// Waits until [`now`] reaches `time`. A tick that ends far too late shows that the process was
/// stopped, and does not count.
pub async fn sleep_until(time: Duration) {
    while let Some(left) = time.checked_sub(now()).filter(|left| !left.is_zero()) {
        let (step, began) = (left.min(TICK), Instant::now());
        let stopped = STOPPED_MILLIS.load(Ordering::Relaxed);
        tokio::time::sleep(step).await;
        if began.elapsed() > step + TICK {
            let lost = began.elapsed().as_millis() as u64;
            STOPPED_MILLIS.fetch_max(stopped + lost, Ordering::Relaxed);
        }
    }
}
