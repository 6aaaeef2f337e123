//! The requests to stop that come from outside: Ctrl-C, a kill, a closed terminal.

use crate::error::{Context, Result};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// From its making on, those signals no longer end the process by themselves.
pub struct Signals {
    streams: [Signal; 3],
}

impl Signals {
    pub fn new() -> Result<Self> {
        let listen = |kind: SignalKind| signal(kind).context("Cannot listen for signals");
        Ok(Self {
            streams: [
                listen(SignalKind::interrupt())?,
                listen(SignalKind::terminate())?,
                listen(SignalKind::hangup())?,
            ],
        })
    }

    /// Waits for one. Cancel-safe.
    pub async fn recv(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.streams;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
}
