//! One try at a call: the limits it runs under, where its progress goes, and how it can fail.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::wire::Progress;
use crate::call::{Failure, FailureKind, Reply};
use crate::secrets::Secrets;
use crate::{clock, text};

/// Tries of one call, the first included.
pub const ATTEMPTS: u32 = 3;
pub const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_STATUS_CHARS: usize = 200;

pub type Outcome = Result<Reply, Setback>;

/// A failure, and whether trying again could help.
#[derive(Debug, Clone, PartialEq)]
pub struct Setback {
    pub failure: Failure,
    pub retry: Retry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Never,
    Soon,
    AfterSeconds(u64),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self { failure, retry: Retry::Never }
    }
}

impl Setback {
    /// Worth another try if it is an outage.
    pub fn passing(failure: Failure, retry_after_seconds: Option<u64>) -> Self {
        let retry = match failure.kind {
            FailureKind::Outage => retry_after_seconds.map_or(Retry::Soon, Retry::AfterSeconds),
            _ => Retry::Never,
        };
        Self { failure, retry }
    }
}

/// What ends a wait from outside: the facilitator, or the clock.
#[derive(Clone, Copy)]
pub struct Limit<'a> {
    cancel: &'a CancellationToken,
    started: Duration,
    allowed: Option<Duration>,
}

impl<'a> Limit<'a> {
    pub fn new(cancel: &'a CancellationToken, allowed: Option<Duration>) -> Self {
        Self { cancel, started: clock::now(), allowed }
    }

    pub fn left(&self) -> Duration {
        self.allowed.map_or(Duration::MAX, |allowed| {
            allowed.saturating_sub(clock::now().saturating_sub(self.started))
        })
    }

    pub async fn reached(&self) -> Failure {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => cancelled(),
            () = clock::sleep_until(clock::now().saturating_add(self.left())) => {
                let seconds = self.allowed.unwrap_or_default().as_secs();
                Failure::new(FailureKind::Timeout, format!("Timed out after {seconds} s"))
                    .remedy("If the back end is only slow, allow more with --timeout SECONDS.")
            }
        }
    }
}

pub fn cancelled() -> Failure {
    Failure::new(FailureKind::Cancelled, "Stopped before the reply was whole")
}

pub fn too_long() -> Failure {
    Failure::new(
        FailureKind::Truncated,
        format!("The reply passed the limit of {} MiB", MAX_REPLY_BYTES >> 20),
    )
}

/// The one door through which progress leaves: it is cleaned and measured on the way.
pub struct Reporter<'a> {
    report: &'a mut dyn FnMut(Progress),
    secrets: Secrets,
    streamed: usize,
    /// The end of the text, while it could be the start of a key.
    held: String,
    began: Instant,
    /// How long the first words took to come.
    pub wait: Option<Duration>,
}

impl<'a> Reporter<'a> {
    pub fn new(report: &'a mut dyn FnMut(Progress), secrets: Secrets) -> Self {
        Self {
            report,
            secrets,
            streamed: 0,
            held: String::new(),
            began: Instant::now(),
            wait: None,
        }
    }

    pub fn send(&mut self, mut progress: Progress) {
        match &mut progress {
            Progress::Text(more) => {
                self.streamed += more.len();
                if more.is_empty() || self.overflowed() {
                    return;
                }
                self.wait.get_or_insert_with(|| self.began.elapsed());
                *more = self
                    .secrets
                    .mask_values(&(std::mem::take(&mut self.held) + &text::clean(more)));
                self.held = more.split_off(more.len() - self.secrets.started_at_end(more));
            }
            Progress::Withdrawn => {
                self.held.clear();
                if std::mem::take(&mut self.streamed) == 0 {
                    return;
                }
            }
            Progress::Retrying { cause: words, .. } | Progress::Status(words) => {
                *words = text::shorten(
                    &self.secrets.mask_error(&text::one_line(words)),
                    MAX_STATUS_CHARS,
                );
            }
            Progress::Download { .. } | Progress::Notice(_) | Progress::Fallback => {}
        }
        (self.report)(progress);
    }

    pub fn overflowed(&self) -> bool {
        self.streamed > MAX_REPLY_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_hidden_though_it_streams_in_pieces() {
        let mut secrets = Secrets::default();
        secrets.add_key("KEY", "sk-0123456789abcdef");
        let mut shown = String::new();
        let mut show = |progress| {
            if let Progress::Text(more) = progress {
                shown += &more;
            }
        };
        let mut reporter = Reporter::new(&mut show, secrets);
        for piece in ["As", "k for s", "k-01234", "56789abcdef", "."] {
            reporter.send(Progress::Text(piece.to_owned()));
        }
        assert_eq!(shown, "Ask for [key].");
    }
}
