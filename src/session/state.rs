//! What a session knows beside its party, and the job that it gives the driver next.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::Mode;
use super::driver::Job;
use super::protocol::{self, Snapshot, Update};
use crate::backend::{Progress, Spec};
use crate::call::{Capabilities, Failure, Reply};
use crate::config::{self, Workspace};
use crate::error::{Error, Result};
use crate::party::{Command, Conditions, Event, Finished, Party, Prompt, Step, Task};
use crate::store::durable::Durable;
use crate::store::party_journal;

/// More of a reply than this is not worth showing as it comes.
const STREAMED_BYTES: usize = 64 * 1024;

pub(super) struct State {
    pub workspace: Workspace,
    pub journal: Durable<Party>,
    pub backend: Spec,
    pub mode: Mode,
    pub updates: VecDeque<Result<Update>>,
    /// Ends the job under way.
    pub cancel: CancellationToken,
    /// The command that reads replies aloud.
    pub voice: Option<Vec<String>>,
    /// Why the last event is not on disk. No further call is paid for until it is.
    pub journal_failure: Option<Error>,
    /// The files that have been saved, the latest last.
    pub written: Vec<PathBuf>,
    /// Whether an attended party's facilitator has gone.
    pub is_winding_up: bool,
    activity: Activity,
    capabilities: HashMap<Spec, Capabilities>,
    /// Whether the party has been told its [`Conditions`].
    is_taken_up: bool,
    call: Option<CallUnderWay>,
    queued: Vec<Command>,
    unspoken: Option<String>,
    /// What the last prompt had to leave out, which is not said twice running.
    left_out: Vec<String>,
    revision: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Working,
    /// Clients have been told why the party waits.
    Waiting,
    /// Clients have been given an error.
    Faulted,
    Stopping,
}

struct CallUnderWay {
    task: Task,
    own_backend: bool,
    streamed: String,
    /// Whether its outcome is no longer wanted.
    is_dropped: bool,
}

impl State {
    pub fn new(workspace: Workspace, journal: Durable<Party>, backend: Spec, mode: Mode) -> Self {
        Self {
            workspace,
            journal,
            backend,
            mode,
            updates: VecDeque::new(),
            cancel: CancellationToken::new(),
            voice: None,
            journal_failure: None,
            written: Vec::new(),
            is_winding_up: false,
            activity: Activity::Working,
            capabilities: HashMap::new(),
            is_taken_up: false,
            call: None,
            queued: Vec::new(),
            unspoken: None,
            left_out: Vec::new(),
            revision: 0,
        }
    }

    pub fn party(&self) -> &Party {
        self.journal.machine()
    }

    pub fn id(&self) -> String {
        party_journal::id_of(self.journal.path())
    }

    pub fn snapshot(&self) -> Snapshot {
        let weaker = |one: Capabilities, other: Capabilities| Capabilities {
            window: one.window.min(other.window),
            small: one.small || other.small,
            ..one
        };
        Snapshot {
            party: self.journal.snapshot(),
            revision: self.revision,
            capabilities: self.capabilities.values().copied().reduce(weaker),
            calling: self.call.as_ref().map(|call| call.task.clone()),
            streamed: self
                .call
                .as_ref()
                .map(|call| self.party().visible(&call.task, &call.streamed))
                .unwrap_or_default(),
            queued: self.queued.clone(),
        }
    }

    pub fn tell(&mut self, update: Update) {
        self.updates.push_back(Ok(update));
    }

    pub fn submit(&mut self, command: Command) -> Result<()> {
        let nothing_failed = self.party().failures().is_empty();
        match (&command, &mut self.call) {
            (Command::Save(place), _) => return self.save(place.as_deref()),
            (Command::SaveDraft(place), _) => return self.save_draft(place),
            (Command::WindUp, _) => {
                self.is_winding_up = true;
                self.wake();
            }
            (Command::Continue, _) if self.activity == Activity::Faulted => {
                self.activity = Activity::Working
            }
            (Command::Skip, Some(_)) => self.cancel.cancel(),
            (Command::Retry, Some(call)) if nothing_failed => {
                call.is_dropped = true;
                self.cancel.cancel();
            }
            (Command::End, Some(call)) => {
                call.is_dropped = true;
                self.cancel.cancel();
                self.queued.push(command);
            }
            // Until the call has ended, the numbers that are shown may not be those of the list.
            (
                Command::EditAction { .. } | Command::Reassign { .. } | Command::DropAction(_),
                Some(_),
            ) => {
                return Err(Error::new("The action items cannot be changed during a reply")
                    .hint("Try again once it has ended."));
            }
            // The turn under way may be the first, and give it something to wrap up.
            (Command::WrapUp, Some(_)) => self.queued.push(command),
            _ => {
                if let Command::Invite(guests) = &command {
                    self.workspace.require_consent(guests)?;
                }
                if self.call.is_none() {
                    return self.carry_out(&command);
                }
                self.party().decide(&command)?;
                self.queued.push(command);
            }
        }
        Ok(())
    }

    pub fn stop(&mut self) {
        self.activity = Activity::Stopping;
        self.cancel.cancel();
    }

    pub fn next_job(&mut self) -> Job {
        match self.activity {
            Activity::Stopping => return Job::Stop,
            Activity::Waiting | Activity::Faulted => return Job::Rest,
            Activity::Working => self.cancel = CancellationToken::new(),
        }
        self.step().unwrap_or_else(|error| {
            self.fault(error);
            Job::Rest
        })
    }

    fn step(&mut self) -> Result<Job> {
        if self.journal_failure.is_some() {
            self.journal_failure = self.journal.catch_up().err();
        }
        if let Some(error) = self.journal_failure.clone() {
            return Err(error.hint(format!(
                "The party stops here. Make room on that disk, and `gaia-party resume {}` goes on from the last turn that was kept.",
                self.id()
            )));
        }
        if !self.is_taken_up {
            return self.take_up();
        }
        if let (Some(reply), Some(voice)) = (self.unspoken.take(), &self.voice) {
            return Ok(Job::Speak(voice.clone(), reply));
        }
        match self.party().next() {
            Step::Record(event) => self.note(*event),
            Step::ReadBody(speaker) => self.read_body(speaker),
            Step::Call(task) => match self.begin(task) {
                Ok(job) => return Ok(job),
                Err(error) => self.finish(Err(error.into())),
            },
            Step::Wait(reason) => {
                if self.comes_to_rest(&reason)? {
                    self.activity = Activity::Waiting;
                    self.tell(Update::Waiting { reason, choices: protocol::choices(self.party()) });
                }
            }
        }
        Ok(Job::Proceed)
    }

    /// Prepares Gaia's back end. A story party's questions are made for the least able of its cast,
    /// so there every back end is prepared.
    fn take_up(&mut self) -> Result<Job> {
        let (party, moderator) = (self.party(), self.backend_of(None)?);
        let cast = if party.plan().story.is_some() { &party.plan().guests[..] } else { &[] };
        for speaker in [None].into_iter().chain(cast.iter().map(|guest| Some(guest.label.as_str())))
        {
            let spec = self.backend_of(speaker)?;
            if !self.capabilities.contains_key(&spec) {
                return Ok(Job::Prepare(spec));
            }
        }
        self.is_taken_up = true;
        self.note(Event::TakenUp(Conditions::new(
            self.mode == Mode::Attended,
            self.capabilities[&moderator],
        )));
        Ok(Job::Proceed)
    }

    fn backend_of(&self, speaker: Option<&str>) -> Result<Spec> {
        let guest = speaker.and_then(|label| self.party().guest(label));
        Ok(self.workspace.own_backend(guest)?.unwrap_or_else(|| self.backend.clone()))
    }

    /// Gives the call for a task, or first the preparing of its back end.
    fn begin(&mut self, task: Task) -> Result<Job> {
        let spec = self.backend_of(Some(task.speaker()));
        let own_backend = self.party().guest(task.speaker()).is_some()
            && spec.as_ref().is_ok_and(|own| *own != self.backend);
        self.call = Some(CallUnderWay {
            task: task.clone(),
            own_backend,
            streamed: String::new(),
            is_dropped: false,
        });
        let (spec, speaker) = (spec?, task.speaker());
        let Some(capabilities) = self.capabilities.get(&spec) else {
            return Ok(Job::Prepare(spec));
        };
        let Prompt { call, left_out } = self.party().prompt(&task, *capabilities)?;
        let new = left_out.iter().filter(|notice| !self.left_out.contains(notice));
        self.updates
            .extend(new.map(|notice| Ok(Update::Notice(format!("For {speaker}: {notice}")))));
        if task.is_speech() {
            self.left_out = left_out;
        }
        self.tell(Update::Calling { speaker: speaker.to_owned() });
        Ok(Job::Call(spec, Box::new(call)))
    }

    pub fn report(&mut self, progress: Progress) {
        let update = match (progress, &mut self.call) {
            (Progress::Text(_), Some(call)) if call.streamed.len() > STREAMED_BYTES => return,
            (Progress::Text(more), Some(call)) if call.task.is_speech() => {
                call.streamed.push_str(&more);
                // What is visible is trimmed, and would lose the sign that a sentence is over.
                let text = self.journal.machine().visible(&call.task, &call.streamed)
                    + &more[more.trim_end().len()..];
                self.updates.pop_back_if(|last| matches!(last, Ok(Update::Words { .. })));
                Update::Words { speaker: call.task.speaker().to_owned(), text }
            }
            (progress, call) => {
                match (&progress, call) {
                    (Progress::Text(more), Some(call)) => call.streamed.push_str(more),
                    (Progress::Withdrawn, Some(call)) => call.streamed.clear(),
                    _ => {}
                }
                Update::Progress(progress)
            }
        };
        self.tell(update);
    }

    pub fn prepared(&mut self, spec: Spec, outcome: Result<Capabilities, Failure>) {
        match outcome {
            Ok(capabilities) => {
                self.capabilities.insert(spec, capabilities);
                self.call = None;
                self.carry_out_queued();
            }
            Err(failure) if self.is_taken_up => self.finish(Err(failure)),
            Err(failure) => self.fault(failure.into()),
        }
    }

    /// Records what came of the call. One that was stopped by closing is made again on resuming.
    pub fn finish(&mut self, outcome: Result<Reply, Failure>) {
        if let Some(CallUnderWay { task, own_backend, is_dropped: false, .. }) = self.call.take()
            && (outcome.is_ok() || self.activity != Activity::Stopping)
        {
            self.record(self.party().conclude(Finished { task, outcome, own_backend }));
        }
        self.carry_out_queued();
    }

    pub fn fall_silent(&mut self, cause: &str) {
        self.voice = None;
        self.tell(Update::Notice(format!(
            "speak_command failed, so the party goes on in silence\n{cause}"
        )));
    }

    fn fault(&mut self, error: Error) {
        if self.activity != Activity::Stopping {
            self.activity = Activity::Faulted;
            self.updates.push_back(Err(error));
        }
    }

    fn wake(&mut self) {
        if self.activity == Activity::Waiting {
            self.activity = Activity::Working;
        }
    }

    fn carry_out_queued(&mut self) {
        for command in mem::take(&mut self.queued) {
            if let Err(error) = self.carry_out(&command) {
                let unsent = match &command {
                    Command::Say(words)
                    | Command::ChangeTopic(words)
                    | Command::Ask { question: words, .. } => format!("\nNot sent: {words}"),
                    _ => String::new(),
                };
                self.tell(Update::Notice(format!("{error}{unsent}")));
            }
        }
    }

    pub fn carry_out(&mut self, command: &Command) -> Result<()> {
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
            .map(|guest| config::read_body(&self.workspace.project, guest));
        let (body, warning) = match read {
            Some(Ok(body)) => (body.text, body.warning),
            Some(Err(error)) => (String::new(), Some(error.to_string())),
            None => (String::new(), None),
        };
        self.updates.extend(warning.map(Update::Notice).map(Ok));
        self.note(Event::BodyRead { speaker, body });
    }

    pub fn record(&mut self, event: Event) {
        self.journal_failure = self.journal.record(&event).err();
        self.publish(event);
    }

    /// Records an event that would follow again from those before it, without waiting for the disk.
    fn note(&mut self, event: Event) {
        self.journal_failure = self.journal.note(&event).err();
        self.publish(event);
    }

    fn publish(&mut self, event: Event) {
        self.revision += 1;
        self.wake();
        self.updates
            .extend(protocol::updates(self.party(), &self.id(), &event).into_iter().map(Ok));
        if let Event::Turn { text, .. } = event {
            self.unspoken = Some(text);
        }
    }
}
