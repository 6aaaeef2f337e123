//! A party under way. One driver takes its steps, behind a handle that any thread can hold.
//!
//! Every front end is a client of [`Session`]: it submits commands, receives updates and takes
//! snapshots. The rules about saving, discarding and consent are all here.

pub mod casting;
mod driver;
pub mod memories;
mod opening;
pub mod protocol;
mod saving;
mod signals;
mod state;
pub mod steering;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tokio_util::sync::CancellationToken;

use crate::backend::Backends;
use crate::config::{ConsentRequest, Workspace};
use crate::error::{Error, Result};
use crate::party::{Command, Party};
use state::State;

pub use protocol::{Choice, Snapshot, Update};
pub use signals::Signals;

/// Clones share one party and one queue of updates. Dropping the last one ends the party's children.
#[derive(Clone)]
pub struct Session {
    shared: Arc<Shared>,
    _driver: Arc<AbortOnDrop>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mode {
    /// A facilitator is there to answer.
    Attended,
    /// The party runs to its planned end, and is saved in `output` or the usual place.
    Unattended { output: Option<PathBuf>, no_save: bool },
}

/// What is left when a session has closed.
pub struct Aftermath {
    /// Whether the journal holds something that is worth resuming.
    pub is_resumable: bool,
    pub written: Vec<PathBuf>,
}

struct Shared {
    state: Mutex<State>,
    /// Wakes the driver after a command.
    commanded: Notify,
    updated: Notify,
    /// Cancelled once the driver has ended every child.
    stopped: CancellationToken,
}

struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and wakes whoever waits for its updates.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.updated.notify_one();
        result
    }
}

impl Session {
    /// Starts the driver on this thread's `LocalSet`.
    fn spawn(state: State, backends: Backends) -> Self {
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            commanded: Notify::new(),
            updated: Notify::new(),
            stopped: CancellationToken::new(),
        });
        let driver = tokio::task::spawn_local(driver::drive(Arc::clone(&shared), backends));
        Self { shared, _driver: Arc::new(AbortOnDrop(driver.abort_handle())) }
    }

    /// Carries out a command now or, during a call, as soon as that is over. Skipping, retrying and
    /// ending stop the call.
    pub fn submit(&self, command: Command) -> Result<()> {
        let submitted = self.shared.change(|state| state.submit(command));
        self.shared.commanded.notify_one();
        submitted
    }

    /// Waits for the next update. It is cancel-safe.
    ///
    /// An error means that the party cannot go on. [`Command::Continue`] tries again.
    pub async fn next(&self) -> Result<Update> {
        loop {
            if let Some(update) = self.shared.state().updates.pop_front() {
                return update;
            }
            self.shared.updated.notified().await;
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.shared.state().snapshot()
    }

    /// The party of [`Self::snapshot`].
    pub fn party(&self) -> Arc<Party> {
        self.shared.state().journal.snapshot()
    }

    /// Stops any call, ends every child, and deletes a journal that nobody would want. `error` is
    /// why the client is leaving, if it has not chosen to.
    pub async fn close(&self, error: Option<&Error>) -> Aftermath {
        self.shared.change(State::stop);
        self.shared.commanded.notify_one();
        self.shared.stopped.cancelled().await;
        self.shared.state().tidy_up(error)
    }

    /// What the facilitator must allow before this command is accepted.
    pub fn consent_needed(&self, command: &Command) -> Vec<ConsentRequest> {
        match command {
            Command::Invite(guests) => self.shared.state().workspace.pending_consent(guests),
            _ => Vec::new(),
        }
    }

    pub fn allow(&self, requests: &[ConsentRequest]) -> Result<()> {
        self.shared.state().workspace.grant(requests)
    }

    pub fn workspace(&self) -> Workspace {
        self.shared.state().workspace.clone()
    }

    /// What `resume` takes.
    pub fn id(&self) -> String {
        self.shared.state().id()
    }

    /// The party's back end, in words that are safe to show.
    pub fn backend(&self) -> String {
        self.shared.state().backend.name()
    }

    /// Whether the party has anything that its saved transcript lacks.
    pub fn is_unsaved(&self) -> bool {
        self.shared.state().is_unsaved()
    }

    /// Where the latest draft would go, as the facilitator would type it.
    pub fn draft_path(&self) -> Option<PathBuf> {
        self.shared.state().draft_path()
    }
}

const _: fn() = || {
    fn any_thread_can_hold<T: Send + Sync + Clone>() {}
    any_thread_can_hold::<Session>();
};
