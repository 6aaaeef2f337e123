//! The loop around the supervisor: take the step it names, tell it what came of that, write
//! its events down, and only then let anyone see them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;

use super::on_paperclip::LOOK_EVERY;
use super::recorder::{Recorder, RunUpdate};
use super::store::Lock;
use super::story_facts::Files;
use super::task_runner::TaskRunner;
use super::{Setup, effects, guard};
use crate::backend::{Progress, Spec};
use crate::call::Usage;
use crate::clock;
use crate::epic::Status;
use crate::epic::paperclip::{BoardAnswer, Company, PaperclipWorker, Questions};
use crate::epic::supervisor::{
    Assignment, Choice, Effect, Event, Finish, Input, Kind, Millis, Outcome, Role, Start, Step,
    Supervisor, stops_at,
};
use crate::epic::worker::{LocalWorker, Worker};
use crate::error::Result;

pub struct Run {
    setup: Setup,
    worker: Box<dyn Worker>,
    recorder: Recorder,
    started: bool,
    _lock: Lock,
}

async fn sleep_until(time: Millis) {
    clock::sleep_until(Duration::from_millis(time)).await;
}

impl Run {
    /// With a `company`, the dev worker and QA are its agents on Paperclip.
    pub fn open(
        setup: Setup,
        lock: Lock,
        company: Option<Company>,
    ) -> Result<(Self, UnboundedReceiver<RunUpdate>)> {
        let (recorder, updates) = Recorder::new(&setup.workspace, company)?;
        let worker: Box<dyn Worker> = match &recorder.paperclip {
            Some(issue) => {
                Box::new(PaperclipWorker::new(issue.clone(), &setup.workspace, &setup.git)?)
            }
            None => {
                Box::new(LocalWorker::new(&setup.workspace, setup.dev.clone(), setup.qa.clone())?)
            }
        };
        Ok((Self { setup, worker, recorder, started: false, _lock: lock }, updates))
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
        self.release().await;
        self.recorder.show_on_paperclip().await;
        driven
    }

    /// The run's questions on Paperclip, if people can answer them there.
    pub fn questions(&self) -> Option<Questions> {
        self.recorder
            .paperclip
            .as_ref()
            .map(|issue| issue.questions())
            .filter(Questions::accepts_answers)
    }

    /// Never returns for a run that is not on Paperclip.
    pub async fn answered_on_paperclip(&self) {
        let Some(questions) = self.questions() else { return std::future::pending().await };
        while !questions.is_answered(self.supervisor()).await {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Takes the answer that was `chosen` here, unless a person on Paperclip's board was first.
    pub async fn answer(&mut self, chosen: Option<Choice>) -> Result<()> {
        let mut first = None;
        if let Some(questions) = self.questions() {
            let closed = questions.close(self.supervisor()).await.map(|answer| first = answer);
            self.recorder.warn_if_behind(closed);
        }
        if let Some(answer) = &first {
            self.recorder.updates.progress(Progress::Notice(answer.to_string()));
        }
        let Some(BoardAnswer { choice, note }) =
            first.or(chosen.map(|choice| BoardAnswer { choice, note: None }))
        else {
            return Ok(());
        };
        // A back end that was missing is looked for again.
        self.started &= self.supervisor().start().missing.is_none();
        self.recorder.tell(Input::Answer { choice, note })
    }

    pub async fn close(mut self) -> Supervisor {
        self.release().await;
        if self.supervisor().begun().is_some() && self.supervisor().next() != Step::Over {
            // What cannot be put back or noted now is done when the run goes on, as after a kill.
            let _ = self
                .setup
                .require_own_branch()
                .and_then(|()| self.restore())
                .and_then(|()| self.observe());
        }
        self.worker.close().await;
        self.recorder.post_reports().await;
        if let Some(webhook) = self.recorder.webhook {
            webhook.close().await;
        }
        self.recorder.journal.machine().clone()
    }

    async fn release(&mut self) {
        let released = self.worker.release().await;
        self.recorder.warn_if_behind(released);
    }

    async fn take_steps(&mut self) -> Result<()> {
        if self.supervisor().guard().is_some() && self.setup.require_own_branch().is_ok() {
            let updates = &self.recorder.updates;
            let mut report = |progress| updates.progress(progress);
            let allowed = Duration::from_millis(self.supervisor().start().policy.task_timeout);
            let _ = tokio::time::timeout(allowed, self.worker.catch_up(&mut report)).await;
            self.restore()?;
        }
        self.observe()?;
        self.replan()?;
        if !std::mem::replace(&mut self.started, true) {
            self.start().await?;
        }
        self.list_on_paperclip().await?;
        loop {
            self.recorder.post_reports().await;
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

    async fn list_on_paperclip(&mut self) -> Result<()> {
        let Some(issue) = self.recorder.paperclip.clone() else { return Ok(()) };
        let (listing, page) = issue.open(self.supervisor()).await?;
        if self.supervisor().listing() != Some(&listing) {
            self.recorder.tell(Input::Noted(Event::Listed(listing)))?;
        }
        self.recorder
            .updates
            .progress(Progress::Notice(format!("On Paperclip this run is {page}")));
        self.recorder.show_on_paperclip().await;
        Ok(())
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
        if finish.is_none() {
            self.release().await;
        }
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
        let Some(finish) = finish else { return Ok(()) };
        let usage = finish.usage;
        self.recorder.tell(Input::Finished { ticket: held.ticket, finish })?;
        match (held.role, self.recorder.paperclip.clone()) {
            (Role::Party, Some(issue)) => self.recorder.warn_if_behind(
                issue.record_party(held, &self.setup.party_backend.name(), usage).await,
            ),
            (Role::Dev | Role::Qa, _) => self.release().await,
            _ => {}
        }
        Ok(())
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
            calls: 0,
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

    /// Tells the supervisor of the stories that someone has blocked, finished or taken out on the board.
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
                // Only the commit task sets `done` for the run.
                Some(Status::Done)
                    if planned != Status::Done
                        && !(current == Some(key) && supervisor.is_committing()) =>
                {
                    None
                }
                Some(Status::Blocked) if planned != Status::Blocked && current != Some(key) => {
                    stops_at(key, &setup.start.request, &found())?.then_some(Status::Blocked)
                }
                Some(_) => continue,
            };
            let epic = supervisor
                .start()
                .plan
                .epics
                .iter()
                .find(|epic| epic.stories.iter().any(|story| story.key == key));
            let listed = epic.and_then(|epic| board.epic(&epic.id).ok());
            let drops_epic = status.is_none()
                && listed.is_none_or(|epic| epic.is_set_aside() || epic.done() == 0);
            changes.push(Event::Replanned { story: key.to_owned(), status, drops_epic });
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
