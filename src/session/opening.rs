//! The three ways into a session: a new party, a journal, a saved transcript.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use chrono::Local;

use super::Session;
use crate::backend::{Backends, Spec};
use crate::config::{Settings, Workspace};
use crate::error::{Error, Result};
use crate::party::{Event, Party, Plan, checked};
use crate::roster::{self, Guest, Invited, Roster};
use crate::session::caller::Caller;
use crate::store::driver::Driver;
use crate::store::{journal, library};
use crate::transcript::Transcript;

impl Session {
    /// Of the plan, the caller gives the topic, the guests, the documents and the rounds. The rest
    /// comes from the settings. `attended` says whether a facilitator is there to answer.
    pub fn start(
        workspace: Workspace,
        roster: &Roster,
        plan: Plan,
        attended: bool,
    ) -> Result<Self> {
        let settings = &workspace.settings;
        let plan = Plan {
            topic: checked(&plan.topic, "topic")?,
            guests: Invited {
                guests: plan.guests,
                warnings: Vec::new(),
            }
            .or_halt()?
            .guests,
            scene: settings.scene.clone(),
            language: settings
                .language
                .clone()
                .or_else(|| roster.language.clone()),
            teammates: settings.teammates,
            vote: settings.vote,
            max_tokens: settings.max_tokens,
            read_project: settings.read_project,
            date: Local::now().format("%Y-%m-%d").to_string(),
            seed: fastrand::u32(..).into(),
            routing: Some(workspace.routing()),
            ..plan
        };
        let backends = ready(&workspace, &plan.guests)?;
        let path = library::new_journal(&workspace.project)?;
        let mut session = Self::new(workspace, backends, open(&path)?, attended);
        session.record(Event::Started(Box::new(plan)));
        if let Some(error) = session.journal_failure.take() {
            session.discard_if_empty();
            return Err(error.hint("Make room on that disk, or point XDG_STATE_HOME at another."));
        }
        if attended && let Err(error) = session.check_saving(None) {
            let notice = format!(
                "{error}\nThe transcript will need another place, which /save PATH gives it."
            );
            session.updates.push_back(super::Update::Notice(notice));
        }
        Ok(session)
    }

    /// Takes up the party with this id, or the latest unfinished one. It keeps the back end that
    /// it was started with, unless another is given.
    pub fn resume(mut workspace: Workspace, id: Option<&str>, attended: bool) -> Result<Self> {
        let driver = open(&library::find(&workspace.project, id)?)?;
        workspace.route_like(driver.machine())?;
        let guests: Vec<Guest> = driver.machine().guests().cloned().collect();
        let backends = ready(&workspace, &guests)?;
        let mut session = Self::new(workspace, backends, driver, attended);
        session
            .updates
            .extend(session.driver.repair().map(super::Update::Notice));
        let routing = session.workspace.routing();
        if session.party().plan().routing.as_ref() != Some(&routing) {
            session.record(Event::Rerouted(routing));
        }
        Ok(session)
    }

    /// A new party that starts where a saved one ended, with those of its guests who are still
    /// on the roster. It is saved as a file of its own.
    pub fn continue_from(
        workspace: Workspace,
        roster: &Roster,
        earlier: &Transcript,
    ) -> Result<Self> {
        let mut invited = Invited::default();
        for label in &earlier.participants {
            match roster::find(roster.guests(), label) {
                Ok(guest) => invited.add([guest]),
                Err(_) => invited.warnings.push(format!(
                    "{label} is not on this project's roster, and cannot take part"
                )),
            }
        }
        let Invited { guests, warnings } = invited.or_halt()?;
        let plan = Plan {
            topic: earlier.topic.clone(),
            guests,
            earlier: Some(earlier.to_markdown()),
            ..Plan::default()
        };
        let mut session = Self::start(workspace, roster, plan, true)?;
        session
            .updates
            .extend(warnings.into_iter().map(super::Update::Notice));
        Ok(session)
    }

    /// Removes the journal of a party in which nothing was ever said.
    pub fn discard_if_empty(self) {
        if self.party().turns().is_empty() {
            // If it stays, it is only one more line in the library.
            let _ = self.forget();
        }
    }

    /// Deletes the journal.
    pub fn forget(self) -> Result<()> {
        journal::delete(self.driver.path())
    }

    fn new(
        workspace: Workspace,
        (backend, backends): (Spec, Backends),
        driver: Driver<Party>,
        attended: bool,
    ) -> Self {
        Self {
            backend,
            caller: Caller::new(backends),
            workspace,
            driver,
            attended,
            capabilities: HashMap::new(),
            taken_up: false,
            in_hand: None,
            queued: Vec::new(),
            updates: VecDeque::new(),
            told_of_wait: false,
            journal_failure: None,
            left_out: Vec::new(),
        }
    }
}

/// Refuses, before any call, what lacks consent or names no back end.
fn ready(workspace: &Workspace, guests: &[Guest]) -> Result<(Spec, Backends)> {
    workspace.require_consent(guests)?;
    for speaker in guests.iter().map(Some).chain([None]) {
        workspace.own_backend(speaker)?;
    }
    Ok((workspace.default_backend()?, workspace.backends()?))
}

fn open(path: &Path) -> Result<Driver<Party>> {
    Driver::open(path)?.ok_or_else(|| {
        Error::new(format!(
            "The party {} is going on in another terminal",
            library::id_of(path)
        ))
        .hint("Go on with it there, or close it first.")
    })
}
