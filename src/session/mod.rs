//! A party under way: it takes the machine's steps, one at a time, and tells its client.
//!
//! The screen, the plain lines and the headless run are all clients of this.

pub mod caller;
mod opening;
mod saving;
mod signals;
pub mod steering;

pub use signals::Signals;

use std::collections::{HashMap, VecDeque};

use crate::backend::{Progress, Spec};
use crate::call::{Capabilities, Failure, FailureKind, Reply};
use crate::config::{Workspace, read_body};
use crate::error::{Error, Result};
use crate::party::{
    Command, Conditions, Event, Finished, Party, Prompt, Step, Task, Waiting, messages,
};
use crate::session::caller::{CallEvent, Caller};
use crate::store::driver::{Driver, Machine};
use crate::store::journal::JournalFormat;

/// More of a reply than this is not worth showing as it comes.
pub(super) const STREAMED_BYTES: usize = 64 * 1024;

impl Machine for Party {
    type Event = Event;
    const FORMAT: JournalFormat = JournalFormat {
        name: "gaia-party/party",
        version: 2,
    };

    fn apply(&mut self, event: &Event) {
        Party::apply(self, event);
    }
}

#[derive(Debug, Clone)]
pub enum Update {
    /// A call has begun, or begun again.
    Calling,
    /// After `Text` or `Withdrawn`, [`Session::streamed`] has what may be shown.
    Progress(Progress),
    /// It is in the journal, and the party has moved on by it.
    Event(Box<Event>),
    /// For the facilitator to read; no part of the transcript.
    Notice(String),
    /// Nothing more happens until a command is sent.
    Waiting(Waiting),
}

pub struct Session {
    workspace: Workspace,
    driver: Driver<Party>,
    caller: Caller,
    backend: Spec,
    capabilities: HashMap<Spec, Capabilities>,
    attended: bool,
    /// Whether the party has been told its [`Conditions`].
    taken_up: bool,
    in_hand: Option<InHand>,
    /// Commands that take effect when the call in hand is over.
    queued: Vec<Command>,
    updates: VecDeque<Update>,
    told_of_wait: bool,
    /// Why the last event is not on disk. No further call is paid for until it is.
    journal_failure: Option<Error>,
    /// What the last call had to leave out, which is not said twice running.
    left_out: Vec<String>,
}

struct InHand {
    task: Task,
    own_backend: bool,
    streamed: String,
    /// Whether its outcome is no longer wanted.
    dropped: bool,
}

impl Session {
    pub fn party(&self) -> &Party {
        self.driver.machine()
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// For granting consent to a guest who is invited later.
    pub fn workspace_mut(&mut self) -> &mut Workspace {
        &mut self.workspace
    }

    /// What `resume` takes.
    pub fn id(&self) -> String {
        crate::store::library::id_of(self.driver.path())
    }

    /// The party's back end, in words that are safe to show.
    pub fn backend(&self) -> String {
        self.backend.name()
    }

    /// The call under way.
    pub fn calling(&self) -> Option<&Task> {
        self.in_hand.as_ref().map(|in_hand| &in_hand.task)
    }

    /// What may be shown of the reply so far. It is provisional until its event comes.
    pub fn streamed(&self) -> String {
        let visible = |in_hand: &InHand| self.party().visible(&in_hand.task, &in_hand.streamed);
        self.in_hand.as_ref().map(visible).unwrap_or_default()
    }

    pub fn queued(&self) -> &[Command] {
        &self.queued
    }

    /// Carries out a command now or, during a call, as soon as that is over. Skipping, retrying
    /// and ending stop the call.
    pub fn send(&mut self, command: Command) -> Result<()> {
        if let Command::Invite(guests) = &command {
            self.workspace.require_consent(guests)?;
        }
        let nothing_failed = self.party().failures().is_empty();
        let Some(in_hand) = &mut self.in_hand else {
            return self.carry_out(&command);
        };
        match command {
            Command::Skip => self.caller.cancel(),
            Command::Retry if nothing_failed => {
                in_hand.dropped = true;
                self.caller.cancel();
            }
            Command::End => {
                in_hand.dropped = true;
                self.caller.cancel();
                self.queued.push(command);
            }
            // The turn in hand may be the first, and give it something to wrap up.
            Command::WrapUp => self.queued.push(command),
            _ => {
                self.party().decide(&command)?;
                self.queued.push(command);
            }
        }
        Ok(())
    }

    /// The next thing to tell. After [`Update::Waiting`] it stays pending until a command is sent,
    /// so drop it for that: it is cancel-safe.
    ///
    /// An error means that the party's back end or its journal cannot be used. The party can be resumed.
    pub async fn next(&mut self) -> Result<Update> {
        loop {
            if let Some(update) = self.updates.pop_front() {
                return Ok(update);
            }
            match self.caller.next().await {
                Some(news) => self.hear(news)?,
                None if self.told_of_wait => std::future::pending().await,
                None => self.step()?,
            }
        }
    }

    /// Stops any call and ends every child. What was finished or typed is in the journal.
    pub async fn close(&mut self) {
        let reply = self.caller.close().await;
        if let Some(in_hand) = &mut self.in_hand {
            in_hand.dropped |= reply.is_none();
        }
        self.finish(Ok(reply.unwrap_or_default()));
    }

    fn step(&mut self) -> Result<()> {
        if self.journal_failure.is_some() {
            self.journal_failure = self.driver.catch_up().err();
        }
        if let Some(error) = &self.journal_failure {
            let hint = format!(
                "The party stops here. Make room on that disk, and `gaia-party resume {}` goes on from the last turn that was kept.",
                self.id()
            );
            return Err(error.clone().hint(hint));
        }
        if !self.taken_up {
            let spec = self
                .workspace
                .own_backend(None)?
                .unwrap_or_else(|| self.backend.clone());
            self.caller.start(spec, None);
            return Ok(());
        }
        match self.party().next() {
            Step::Record(event) => self.note(*event),
            Step::ReadBody(speaker) => self.read_body(speaker),
            Step::Call(task) => {
                if let Err(error) = self.call(task) {
                    let failure = Failure {
                        remedy: error.hint,
                        ..Failure::new(FailureKind::Crashed, error.message)
                    };
                    self.finish(Err(failure));
                }
            }
            Step::Wait(waiting) => {
                self.told_of_wait = true;
                self.updates.push_back(Update::Waiting(waiting));
            }
        }
        Ok(())
    }

    /// Starts the call, or first the preparing of its back end.
    fn call(&mut self, task: Task) -> Result<()> {
        let own = self
            .workspace
            .own_backend(self.party().guest(task.speaker()));
        let is_guest = self.party().guest(task.speaker()).is_some();
        let own_backend = is_guest
            && own
                .as_ref()
                .is_ok_and(|own| own.as_ref().is_some_and(|own| *own != self.backend));
        self.in_hand = Some(InHand {
            task: task.clone(),
            own_backend,
            streamed: String::new(),
            dropped: false,
        });
        let spec = own?.unwrap_or_else(|| self.backend.clone());
        let Some(capabilities) = self.capabilities.get(&spec) else {
            self.caller.start(spec, None);
            return Ok(());
        };
        let Prompt { call, left_out } = self.party().prompt(&task, *capabilities)?;
        let new = left_out
            .iter()
            .filter(|notice| !self.left_out.contains(notice));
        self.updates
            .extend(new.map(|notice| Update::Notice(format!("For {}: {notice}", task.speaker()))));
        if task.is_speech() {
            self.left_out = left_out;
        }
        self.updates.push_back(Update::Calling);
        self.caller.start(spec, Some(call));
        Ok(())
    }

    fn hear(&mut self, news: CallEvent) -> Result<()> {
        match news {
            CallEvent::Progress(progress) => {
                match (&progress, &mut self.in_hand) {
                    (Progress::Text(_), Some(in_hand))
                        if in_hand.streamed.len() > STREAMED_BYTES =>
                    {
                        return Ok(());
                    }
                    (Progress::Text(more), Some(in_hand)) => in_hand.streamed.push_str(more),
                    (Progress::Withdrawn, Some(in_hand)) => in_hand.streamed.clear(),
                    _ => {}
                }
                self.updates.push_back(Update::Progress(progress));
            }
            CallEvent::Prepared(spec, Ok(capabilities)) => {
                self.capabilities.insert(spec, capabilities);
                if !std::mem::replace(&mut self.taken_up, true) {
                    self.note(Event::TakenUp(Conditions::new(self.attended, capabilities)));
                }
                self.in_hand = None;
                self.carry_out_queued();
            }
            CallEvent::Prepared(_, Err(failure)) if !self.taken_up => {
                return Err(Error {
                    hint: failure.remedy,
                    ..Error::new(failure.cause)
                });
            }
            CallEvent::Prepared(_, Err(failure)) => self.finish(Err(failure)),
            CallEvent::Answered(outcome) => self.finish(outcome),
        }
        Ok(())
    }

    fn finish(&mut self, outcome: Result<Reply, Failure>) {
        if let Some(InHand {
            task,
            own_backend,
            dropped: false,
            ..
        }) = self.in_hand.take()
        {
            self.record(self.party().conclude(Finished {
                task,
                outcome,
                own_backend,
            }));
        }
        self.carry_out_queued();
    }

    fn carry_out_queued(&mut self) {
        for command in std::mem::take(&mut self.queued) {
            if let Err(error) = self.carry_out(&command) {
                self.updates.push_back(Update::Notice(error.to_string()));
            }
        }
    }

    fn carry_out(&mut self, command: &Command) -> Result<()> {
        for event in self.party().decide(command)? {
            self.record(event);
        }
        Ok(())
    }

    /// A stakeholder whose file cannot be read any more still has their frontmatter to speak from.
    fn read_body(&mut self, speaker: String) {
        let read = self
            .party()
            .guest(&speaker)
            .map(|guest| read_body(&self.workspace.project, guest));
        let (body, warning) = match read {
            Some(Ok(body)) => (body.text, body.warning),
            Some(Err(error)) => (String::new(), Some(error.to_string())),
            None => (String::new(), None),
        };
        self.updates.extend(warning.map(Update::Notice));
        self.note(Event::BodyRead { speaker, body });
    }

    fn record(&mut self, event: Event) {
        let written = self.driver.record(&event);
        self.publish(event, written);
    }

    fn note(&mut self, event: Event) {
        let written = self.driver.note(&event);
        self.publish(event, written);
    }

    fn publish(&mut self, event: Event, written: Result<()>) {
        self.journal_failure = written.err();
        self.told_of_wait = false;
        let contexts = matches!(event, Event::Started(_));
        let remark = event.remark();
        self.updates.push_back(Update::Event(Box::new(event)));
        self.updates.extend(remark.map(Update::Notice));
        if contexts {
            self.updates.push_back(Update::Notice(
                messages::contexts(self.party().plan().teammates).to_owned(),
            ));
        }
    }
}
