//! The loop around the supervisor: take the step it names, tell it what came of that, write
//! its events down, and only then let anyone see them.

use super::Setup;
use super::chores::{self, StatusGuard};
use super::shift::Shift;
use super::store::{self, Lock};
use super::webhook::Webhook;
use crate::backend::{Backends, Progress};
use crate::epic::Board;
use crate::epic::run::{
    Assignment, Choice, Chore, Event, Input, Job, Millis, Remark, Start, Step, Supervisor,
};
use crate::error::Result;
use crate::party::Usage;
use crate::runtime::driver::Driver;
use std::path::Path;
use std::time::{Duration, SystemTime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

/// What the dashboard and the plain lines are made from.
#[derive(Debug)]
pub enum Update {
    State(Box<Supervisor>),
    Board(Board),
    Remark(Remark),
    /// The words that follow are another reply, and this guest's.
    Speaker(String),
    /// All of that reply so far, in place of what was shown of it.
    Words(String),
    Progress(Progress),
}

#[derive(Clone)]
pub struct Updates(UnboundedSender<Update>);

impl Updates {
    pub fn send(&self, update: Update) {
        // A run needs no audience.
        let _ = self.0.send(update);
    }

    pub fn warn(&self, words: String) {
        self.send(Update::Remark(Remark::Warning(words)));
    }
}

pub struct Run {
    setup: Setup,
    backends: Backends,
    books: Books,
    started: bool,
    _lock: Lock,
}

/// The supervisor, and all who hear of its events.
struct Books {
    driver: Driver<Supervisor>,
    webhook: Option<Webhook>,
    updates: Updates,
}

pub fn now() -> Millis {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_millis() as Millis
}

async fn sleep_until(time: Millis) {
    tokio::time::sleep(Duration::from_millis(time.saturating_sub(now()))).await;
}

impl Books {
    fn tell(&mut self, input: Input) -> Result<()> {
        let events: Vec<Event> = self.driver.machine().decide(input, now());
        let mut remarks: Vec<Remark> = Vec::new();
        for (event, place) in events.iter().zip(1..) {
            remarks.extend(self.driver.machine().remarks(event));
            if place == events.len() {
                self.driver.record(event)?
            } else {
                self.driver.note(event)?
            }
        }
        for remark in remarks {
            if let (Remark::Report(report), Some(webhook)) = (&remark, &self.webhook) {
                webhook.send(now(), report);
            }
            self.updates.send(Update::Remark(remark));
        }
        self.updates
            .send(Update::State(Box::new(self.driver.machine().clone())));
        Ok(())
    }
}

impl Run {
    pub fn open(setup: Setup, lock: Lock) -> Result<(Self, UnboundedReceiver<Update>)> {
        let (sender, receiver) = unbounded_channel();
        let updates: Updates = Updates(sender);
        let url: Option<String> = setup.workspace.settings.epic.webhook.clone();
        let run: Self = Self {
            backends: setup.workspace.backends()?,
            books: Books {
                driver: store::open(&setup.workspace.project)?,
                webhook: url.map(|url| Webhook::start(url, setup.project_name(), updates.clone())),
                updates,
            },
            setup,
            started: false,
            _lock: lock,
        };
        Ok((run, receiver))
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn journal(&self) -> &Path {
        self.books.driver.path()
    }

    pub fn supervisor(&self) -> &Supervisor {
        self.books.driver.machine()
    }

    /// Until the run ends or asks. Dropping this ends the running task, as a crash would.
    pub async fn drive(&mut self) -> Result<()> {
        let driven: Result<()> = self.take_steps().await;
        if let Err(error) = &driven {
            // If the journal is what failed, the error itself is all that can be given.
            let _ = self.books.tell(Input::Failed(error.to_string()));
        }
        driven
    }

    pub fn answer(&mut self, choice: Choice) -> Result<()> {
        self.books.tell(Input::Answer { choice, note: None })
    }

    pub async fn close(self) -> Supervisor {
        self.backends.close().await;
        if let Some(webhook) = self.books.webhook {
            webhook.close().await;
        }
        self.books.driver.machine().clone()
    }

    async fn take_steps(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.started, true) {
            self.start().await?;
        }
        loop {
            // Chores do not wait for anything, and signals and keys need their turn.
            tokio::task::yield_now().await;
            match self.supervisor().next() {
                Step::Chore(number, chore) => self.chore(number, &chore).await?,
                Step::Work { assignment, .. } => self.work(&assignment).await?,
                Step::Wait { until } => {
                    sleep_until(until).await;
                    self.books.tell(Input::Clock {
                        dirty: self.is_dirty()?,
                    })?;
                }
                Step::Ask(_) | Step::Over => return Ok(()),
            }
        }
    }

    async fn start(&mut self) -> Result<()> {
        let (setup, updates): (&Setup, &Updates) = (&self.setup, &self.books.updates);
        updates.send(Update::Board(setup.layout.board()?));
        // Found in the evening, and not after the dev worker's first hour.
        let mut missing: Option<String> = None;
        let host = setup
            .start
            .policy
            .parties
            .review
            .then_some(("review party's", &setup.host));
        for (whose, spec) in [("dev", &setup.dev), ("QA", &setup.qa)]
            .into_iter()
            .chain(host)
        {
            let mut report = |progress: Progress| updates.send(Update::Progress(progress));
            if let Err(failure) = self
                .backends
                .prepare(spec, &mut report, &CancellationToken::new())
                .await
            {
                let words: String = format!(
                    "The {whose} back end {}: {}\n{}",
                    spec.name(),
                    failure.cause,
                    failure.remedy.unwrap_or_default()
                );
                missing = Some(words.trim().to_owned());
                break;
            }
        }
        let start: Box<Start> = Box::new(Start {
            missing,
            ..setup.start.clone()
        });
        self.books.tell(Input::Start {
            start,
            dirty: self.is_dirty()?,
        })
    }

    async fn chore(&mut self, number: u32, chore: &Chore) -> Result<()> {
        let mark: String = format!("{}-{number}", self.supervisor().begun().unwrap_or_default());
        let made: Option<String> = match (chores::perform(&self.setup, chore, &mark).await, chore) {
            (Err(error), Chore::Commit { needed: false, .. }) => {
                self.books.updates.warn(format!(
                    "{}\nThe changes stay in the worktree.",
                    error.message
                ));
                None
            }
            (made, _) => made?,
        };
        if matches!(chore, Chore::SetStatus { .. } | Chore::CloseEpic { .. }) {
            self.books
                .updates
                .send(Update::Board(self.setup.layout.board()?));
        }
        self.books.tell(Input::Did {
            chore: number,
            made,
        })
    }

    /// Returns when the task has finished, or the patrol has taken it from its worker.
    async fn work(&mut self, held: &Assignment) -> Result<()> {
        let supervisor: Supervisor = self.supervisor().clone();
        let (job, updates): (Job, Updates) = (
            supervisor.job().cloned().unwrap_or_default(),
            self.books.updates.clone(),
        );
        // Made before the work and so dropped after it, when the worker's processes are gone.
        let guard: StatusGuard =
            StatusGuard::new(&self.setup.layout, &updates, held.key.story.as_deref());
        let shift: Shift = Shift {
            setup: &self.setup,
            backends: &mut self.backends,
            updates: &updates,
            supervisor: &supervisor,
            held,
            job: &job,
            usage: Usage::default(),
            writings: Vec::new(),
            to_mend: Vec::new(),
        };
        let mut working = std::pin::pin!(shift.work());
        while let Step::Work { assignment, until } = self.books.driver.machine().next()
            && assignment.ticket == held.ticket
        {
            tokio::select! {
                biased;
                finish = &mut working => {
                    drop(guard);
                    return self.books.tell(Input::Finished { ticket: held.ticket, finish: finish? });
                }
                // Whatever has changed is this task's.
                () = sleep_until(until) => self.books.tell(Input::Clock { dirty: false })?,
            }
        }
        Ok(())
    }

    fn is_dirty(&self) -> Result<bool> {
        Ok(!self.setup.git.changes()?.is_empty())
    }
}
