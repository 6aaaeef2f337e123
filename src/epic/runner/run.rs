//! The loop around the supervisor: take the step it names, tell it what came of that, write
//! its events down, and only then let anyone see them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::store::{self, Lock};
use super::story_facts::Files;
use super::task_runner::TaskRunner;
use super::webhook::Webhook;
use super::{Setup, effects, guard};
use crate::backend::{Progress, Spec};
use crate::call::Usage;
use crate::clock;
use crate::epic::supervisor::{
    Assignment, Choice, Effect, Event, Finish, Input, Kind, Millis, Outcome, Remark, Role, Start,
    Step, Supervisor, stops_at,
};
use crate::epic::worker::{LocalWorker, Worker};
use crate::epic::{Board, Status};
use crate::error::Result;
use crate::store::durable::Durable;

/// What the dashboard and the plain lines are made from.
#[derive(Debug)]
pub enum RunUpdate {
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
pub struct Updates(UnboundedSender<RunUpdate>);

impl Updates {
    pub fn send(&self, update: RunUpdate) {
        // A run needs no audience.
        let _ = self.0.send(update);
    }

    pub fn progress(&self, progress: Progress) {
        self.send(RunUpdate::Progress(progress));
    }

    pub fn warn(&self, words: String) {
        self.send(RunUpdate::Remark(Remark::Warning(words)));
    }
}

pub struct Run {
    setup: Setup,
    worker: Box<dyn Worker>,
    recorder: Recorder,
    started: bool,
    _lock: Lock,
}

/// The supervisor, and all who hear of its events.
struct Recorder {
    journal: Durable<Supervisor>,
    webhook: Option<Webhook>,
    updates: Updates,
}

pub fn now() -> Millis {
    clock::now().as_millis() as Millis
}

async fn sleep_until(time: Millis) {
    clock::sleep_until(Duration::from_millis(time)).await;
}

impl Recorder {
    fn tell(&mut self, input: Input) -> Result<()> {
        let events = self.journal.machine().decide(input, now());
        let mut remarks = Vec::new();
        for (event, place) in events.iter().zip(1..) {
            remarks.extend(self.journal.machine().remarks(event));
            if place == events.len() {
                self.journal.record(event)?
            } else {
                self.journal.note(event)?
            }
        }
        for remark in remarks {
            if let (Remark::Report(report), Some(webhook)) = (&remark, &self.webhook) {
                webhook.send(now(), report);
            }
            self.updates.send(RunUpdate::Remark(remark));
        }
        self.updates.send(RunUpdate::State(Box::new(self.journal.machine().clone())));
        Ok(())
    }
}

impl Run {
    pub fn open(setup: Setup, lock: Lock) -> Result<(Self, UnboundedReceiver<RunUpdate>)> {
        let (sender, receiver) = unbounded_channel();
        let updates = Updates(sender);
        let url = setup.workspace.settings.epic.webhook.clone();
        let run = Self {
            worker: Box::new(LocalWorker::new(
                &setup.workspace,
                setup.dev.clone(),
                setup.qa.clone(),
            )?),
            recorder: Recorder {
                journal: store::open(&setup.workspace.project)?,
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
        self.recorder.journal.path()
    }

    pub fn supervisor(&self) -> &Supervisor {
        self.recorder.journal.machine()
    }

    /// Until the run ends or asks. Dropping this ends the running task, as a crash would.
    pub async fn drive(&mut self) -> Result<()> {
        let driven = self.take_steps().await;
        if let Err(error) = &driven {
            // If the journal is what failed, the error itself is all that can be given.
            let _ = self.recorder.tell(Input::Failed(error.to_string()));
        }
        driven
    }

    pub fn answer(&mut self, choice: Choice) -> Result<()> {
        // A back end that was missing is looked for again.
        self.started &= self.supervisor().start().missing.is_none();
        self.recorder.tell(Input::Answer { choice, note: None })
    }

    pub async fn close(mut self) -> Supervisor {
        if self.supervisor().begun().is_some() && self.supervisor().next() != Step::Over {
            // What cannot be put back or noted now is when the run goes on, as after a kill.
            let _ = self
                .setup
                .require_own_branch()
                .and_then(|()| self.restore())
                .and_then(|()| self.observe());
        }
        self.worker.close().await;
        if let Some(webhook) = self.recorder.webhook {
            webhook.close().await;
        }
        self.recorder.journal.machine().clone()
    }

    async fn take_steps(&mut self) -> Result<()> {
        self.observe()?;
        self.replan()?;
        if !std::mem::replace(&mut self.started, true) {
            self.start().await?;
        }
        loop {
            // Effects do not wait for anything, and signals and keys need their turn.
            tokio::task::yield_now().await;
            self.setup.require_own_branch()?;
            match self.supervisor().next() {
                Step::Effect(number, effect) => self.effect(number, &effect).await?,
                Step::Work { assignment, .. } => self.work(&assignment).await?,
                Step::Wait { until } => {
                    sleep_until(until).await;
                    self.replan()?;
                    self.recorder.tell(Input::Clock { dirty: self.is_dirty()? })?;
                }
                Step::Ask(_) | Step::Over => return Ok(()),
            }
        }
    }

    async fn start(&mut self) -> Result<()> {
        let (setup, updates) = (&self.setup, &self.recorder.updates);
        updates.send(RunUpdate::Board(setup.layout.board()?));
        // A missing back end is found now, and not after the dev worker's first hour.
        let mut report = |progress| updates.progress(progress);
        let lack = |whose: &str, spec: &Spec, failure| {
            format!("The {whose} back end {}: {failure}", spec.name())
        };
        let missing = async {
            self.worker
                .prepare(Role::Dev, &mut report)
                .await
                .map_err(|failure| lack("dev", &setup.dev, failure))?;
            self.worker
                .prepare(Role::Qa, &mut report)
                .await
                .map_err(|failure| lack("QA", &setup.qa, failure))?;
            if setup.start.policy.parties.review {
                let mut backends = setup.workspace.backends().map_err(|error| error.to_string())?;
                let prepared = backends.prepare(&setup.party_backend, &mut report).await;
                backends.close().await;
                prepared
                    .map_err(|failure| lack("review party's", &setup.party_backend, failure))?;
            }
            Ok(())
        };
        let missing = missing.await.err();
        let start = Box::new(Start { missing, ..setup.start.clone() });
        self.recorder.tell(Input::Start { start, dirty: self.is_dirty()? })
    }

    async fn effect(&mut self, number: u32, effect: &Effect) -> Result<()> {
        let mark = format!("{}-{number}", self.supervisor().begun().unwrap_or_default());
        if matches!(effect, Effect::FindBase { .. } | Effect::Commit { .. }) {
            self.observe()?;
        }
        let made =
            effects::perform(&self.setup, self.supervisor(), effect, &mark, &self.recorder.updates)
                .await?;
        if matches!(
            effect,
            Effect::SetStatus { .. } | Effect::Skip { .. } | Effect::CloseEpic { .. }
        ) {
            self.recorder.updates.send(RunUpdate::Board(self.setup.layout.board()?));
        }
        self.recorder.tell(Input::Did { effect: number, made })
    }

    async fn work(&mut self, held: &Assignment) -> Result<()> {
        let setup = &self.setup;
        let guard = guard::take(
            &setup.workspace.project,
            &setup.git,
            &setup.layout,
            held.key.story.as_deref(),
        )?;
        self.recorder.tell(Input::Noted(Event::Guarded { guard: Some(guard) }))?;
        let finish = self.supervise(held).await?;
        self.setup.require_own_branch()?;
        if held.key.kind == Kind::Commit
            && finish.as_ref().is_some_and(|finish| matches!(finish.outcome, Outcome::Done(_)))
        {
            self.recorder.tell(Input::Noted(Event::Guarded { guard: None }))?;
            self.recorder.updates.send(RunUpdate::Board(self.setup.layout.board()?));
        }
        self.restore()?;
        if held.key.kind.edits_files() {
            self.observe()?;
        }
        self.replan()?;
        finish.map_or(Ok(()), |finish| {
            self.recorder.tell(Input::Finished { ticket: held.ticket, finish })
        })
    }

    /// Returns when the task has finished, or with `None` when the patrol has taken it from its worker.
    /// Either way, the worker's processes are gone.
    async fn supervise(&mut self, held: &Assignment) -> Result<Option<Finish>> {
        let supervisor = self.supervisor().clone();
        let (job, updates) =
            (supervisor.job().cloned().unwrap_or_default(), self.recorder.updates.clone());
        let runner = TaskRunner {
            setup: &self.setup,
            worker: self.worker.as_mut(),
            updates: &updates,
            supervisor: &supervisor,
            held,
            job: &job,
            usage: Usage::default(),
            writings: Vec::new(),
            to_mend: Vec::new(),
            checked: None,
            open_reviews: Vec::new(),
        };
        let mut working = std::pin::pin!(runner.work());
        while let Step::Work { assignment, until } = self.recorder.journal.machine().next()
            && assignment.ticket == held.ticket
        {
            tokio::select! {
                biased;
                finish = &mut working => return finish.map(Some),
                // Whatever has changed is this task's.
                () = sleep_until(until) => self.recorder.tell(Input::Clock { dirty: false })?,
            }
        }
        Ok(None)
    }

    fn restore(&mut self) -> Result<()> {
        let (setup, supervisor) = (&self.setup, self.supervisor());
        let Some(guard) = supervisor.guard() else {
            return Ok(());
        };
        let story = supervisor.job().and_then(|job| job.story.as_deref());
        let notices =
            guard::restore(&setup.workspace.project, &setup.git, &setup.layout, guard, story)?;
        // A commit that was not made has set `done` itself, which is nobody's fault.
        if supervisor.assignment().is_none_or(|held| held.key.kind != Kind::Commit) {
            notices.into_iter().for_each(|notice| self.recorder.updates.warn(notice));
        }
        self.recorder.tell(Input::Noted(Event::Guarded { guard: None }))
    }

    fn observe(&mut self) -> Result<()> {
        let now = self.setup.observe(self.supervisor())?;
        if !self.supervisor().has_worked() && now == *self.supervisor().observed() {
            return Ok(());
        }
        self.recorder.tell(Input::Noted(Event::Observed(now)))
    }

    /// Tells the supervisor of the stories that someone has blocked or taken out on the board.
    fn replan(&mut self) -> Result<()> {
        let (setup, supervisor) = (&self.setup, self.recorder.journal.machine());
        let (board, current) =
            (setup.layout.board()?, supervisor.job().and_then(|job| job.story.as_deref()));
        let statuses: HashMap<_, _> = board
            .stories()
            .filter(|(epic, _)| !epic.is_set_aside())
            .map(|(_, story)| (story.key.as_str(), story.status()))
            .collect();
        let found = || Files::new(&setup.workspace, &setup.layout);
        let mut changes = Vec::new();
        for (key, planned) in
            supervisor.stories_to_go().map(|story| (story.key.as_str(), story.status))
        {
            let status = match statuses.get(key) {
                None | Some(Status::Other) => None,
                Some(Status::Blocked) if planned != Status::Blocked && current != Some(key) => {
                    stops_at(key, &setup.start.request, &found())?.then_some(Status::Blocked)
                }
                Some(_) => continue,
            };
            changes.push(Event::Replanned { story: key.to_owned(), status });
        }
        changes.into_iter().try_for_each(|change| self.recorder.tell(Input::Noted(change)))
    }

    /// Whether the last observation has work that a commit would keep.
    fn is_dirty(&self) -> Result<bool> {
        let (git, observed) = (&self.setup.git, self.supervisor().observed());
        let changed = git.changed(&git.head_or_empty()?, &observed.tree, &[])?;
        Ok(changed
            .iter()
            .any(|file| !observed.foreign.contains(file) && !observed.bystanders.contains(file)))
    }
}
