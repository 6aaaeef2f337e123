//! The requests to stop that come from outside: Ctrl-C, a kill, a closed terminal.

use crate::error::{Context, Result};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// From its making on, those signals no longer end the process by themselves.
pub struct Signals {
    #[cfg(unix)]
    streams: [Signal; 3],
}

impl Signals {
    #[cfg(unix)]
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

    #[cfg(not(unix))]
    pub fn new() -> Result<Self> {
        Ok(Self {})
    }

    /// Waits for one. Cancel-safe.
    pub async fn recv(&mut self) {
        #[cfg(unix)]
        {
            let [interrupt, terminate, hangup] = &mut self.streams;
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                _ = hangup.recv() => {}
            }
        }
        #[cfg(not(unix))]
        let _ = tokio::signal::ctrl_c().await;
    }
}
