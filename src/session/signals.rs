//! The requests to stop that come from outside: Ctrl-C, a kill, a closed terminal.

use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::error::{Context, Result};

/// From its making on, those signals no longer end the process by themselves.
pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
    /// `None` under `nohup`.
    hangup: Option<Signal>,
}

impl Signals {
    pub fn new() -> Result<Self> {
        let listen = |kind: SignalKind| signal(kind).context("Cannot listen for signals");
        Ok(Self {
            interrupt: listen(SignalKind::interrupt())?,
            terminate: listen(SignalKind::terminate())?,
            hangup: (!ignores_hangup()).then(|| listen(SignalKind::hangup())).transpose()?,
        })
    }

    /// Waits for one. Cancel-safe.
    pub async fn recv(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
            Some(()) = async { self.hangup.as_mut()?.recv().await } => {}
        }
    }
}

fn ignores_hangup() -> bool {
    // SAFETY: with no new action the call only fills in `present`, which outlives it.
    unsafe {
        let mut present = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        present.sa_sigaction == libc::SIG_IGN
    }
}
