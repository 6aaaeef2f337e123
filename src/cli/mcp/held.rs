//! A party that the server holds. It goes on between calls, whether or not anyone waits for it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::backend::Progress;
use crate::error::{Error, Result};
use crate::party::{Command, Party, Waiting};
use crate::session::{Session, Update};

/// A party at rest is let go after this long, which frees its model's memory and its journal.
const IDLE: Duration = Duration::from_secs(600);
const MOST_NOTICES: usize = 20;

pub struct Held {
    /// The session, or its party once it has been let go.
    session: RefCell<Result<Session, Arc<Party>>>,
    notices: RefCell<Vec<String>>,
    activity: RefCell<String>,
    fault: RefCell<Option<Error>>,
    /// Whether the party is to be saved and ended once it has closed.
    is_finishing: Cell<bool>,
    changed: Notify,
    unwanted: CancellationToken,
    /// Cancelled once the journal is free.
    gone: CancellationToken,
}

impl Held {
    pub fn follow(session: Session) -> Rc<Self> {
        let held = Rc::new(Self {
            session: RefCell::new(Ok(session.clone())),
            notices: RefCell::default(),
            activity: RefCell::new("The back end is getting ready".to_owned()),
            fault: RefCell::default(),
            is_finishing: Cell::new(false),
            changed: Notify::new(),
            unwanted: CancellationToken::new(),
            gone: CancellationToken::new(),
        });
        tokio::task::spawn_local(Rc::clone(&held).take_updates(session));
        held
    }

    async fn take_updates(self: Rc<Self>, session: Session) {
        loop {
            let is_resting = session.party().waiting().is_some();
            let update = tokio::select! {
                update = session.next() => update,
                () = tokio::time::sleep(IDLE), if is_resting => break,
                () = self.unwanted.cancelled() => break,
            };
            match update.and_then(|update| self.take(update)) {
                Ok(true) => self.changed.notify_waiters(),
                ending => {
                    self.fault.replace(ending.err());
                    break;
                }
            }
        }
        self.unwanted.cancel();
        // As after Ctrl-C, the journal is kept.
        session.close(Some(&Error::interrupted())).await;
        *self.session.borrow_mut() = Err(session.party());
        drop(session);
        self.gone.cancel();
        self.changed.notify_waiters();
    }

    /// Says whether the party goes on.
    fn take(&self, update: Update) -> Result<bool> {
        let doing = |words: String| drop(self.activity.replace(words));
        match update {
            Update::Waiting { reason: Waiting::Ended, .. } => return Ok(false),
            Update::Waiting { .. } if self.is_finishing.get() => {
                let party = self.party();
                if party.closing().is_some() {
                    self.submit(Command::WindUp)?;
                } else if party.waiting().is_some() {
                    self.is_finishing.set(false);
                }
            }
            Update::Calling { speaker } => doing(format!("{speaker} is speaking")),
            Update::Progress(Progress::Status(words)) if !words.is_empty() => doing(words),
            Update::Progress(progress) if let Some(words) = progress.download_in_words() => {
                doing(words)
            }
            Update::Notice(words)
            | Update::Note(words)
            | Update::Failed(words)
            | Update::Progress(Progress::Notice(words)) => {
                let mut notices = self.notices.borrow_mut();
                if notices.len() < MOST_NOTICES && !notices.contains(&words) {
                    notices.push(words);
                }
            }
            _ => {}
        }
        Ok(true)
    }

    pub fn party(&self) -> Arc<Party> {
        self.session.borrow().as_ref().map_or_else(Arc::clone, Session::party)
    }

    pub fn is_live(&self) -> bool {
        !self.unwanted.is_cancelled()
    }

    pub fn is_talking(&self) -> bool {
        self.is_live() && (self.is_finishing.get() || self.party().waiting().is_none())
    }

    /// Whether there is nothing left to learn from it.
    pub fn is_spent(&self) -> bool {
        self.gone.is_cancelled()
            && self.fault.borrow().is_none()
            && self.notices.borrow().is_empty()
    }

    /// Whether a command waits for the turn under way, and so is not in the journal yet.
    pub fn has_queued(&self) -> bool {
        self.session.borrow().as_ref().is_ok_and(|session| !session.snapshot().queued.is_empty())
    }

    pub fn activity(&self) -> String {
        self.activity.borrow().clone()
    }

    pub fn submit(&self, command: Command) -> Result<()> {
        match &*self.session.borrow() {
            Ok(session) => session.submit(command),
            Err(_) => {
                Err(Error::new("The party has just been put aside").hint("Make this call again."))
            }
        }
    }

    /// Has the party closed, saved and ended, even if nobody waits for that. A closing that fails
    /// leaves the party open, so that it can be tried again.
    pub fn finish(&self) -> Result<()> {
        let party = self.party();
        self.submit(match party.closing() {
            Some(_) => Command::WindUp,
            None if party.is_closed() => Command::Retry,
            None => Command::WrapUp,
        })?;
        self.is_finishing.set(true);
        Ok(())
    }

    /// Waits until the party is as wanted, is let go, or the time is up. It fails with what has stopped
    /// the party.
    pub async fn until(&self, deadline: Instant, is_wanted: impl Fn(&Party) -> bool) -> Result<()> {
        let is_over = || self.gone.is_cancelled() || (self.is_live() && is_wanted(&self.party()));
        while !is_over() {
            if tokio::time::timeout_at(deadline, self.changed.notified()).await.is_err() {
                break;
            }
        }
        self.take_fault()
    }

    pub fn take_fault(&self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }

    /// What the facilitator has not yet been told.
    pub fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }

    /// Ends its children and frees its journal.
    pub async fn let_go(&self) {
        self.unwanted.cancel();
        self.gone.cancelled().await;
    }
}
