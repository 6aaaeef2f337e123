//! The three ways into a session: a new party, a journal, a saved transcript.

use super::Session;
use crate::backend::{Backends, Spec};
use crate::error::{Error, Result};
use crate::party::{Event, Party, Plan, checked};
use crate::roster::yaml::Node;
use crate::roster::{self, Guest, Invited, Roster};
use crate::runtime::caller::Caller;
use crate::runtime::driver::Driver;
use crate::runtime::settings::entries::Layer;
use crate::runtime::{Settings, Workspace, library};
use crate::transcript::Transcript;
use chrono::Local;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};

/// The settings that say where replies come from.
const OF_THE_BACKEND: [&str; 5] = ["backend", "base_url", "timeout", "window", "small_model"];

impl Session {
    /// Of the plan, the caller gives the topic, the guests, the documents and the rounds. The rest
    /// comes from the settings. `attended` says whether a facilitator is there to answer.
    pub fn start(
        workspace: Workspace,
        roster: &Roster,
        plan: Plan,
        attended: bool,
    ) -> Result<Self> {
        let settings: &Settings = &workspace.settings;
        let plan: Plan = Plan {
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
            flags: Some(given_for_this_run(&workspace))
                .filter(holds_no_query)
                .unwrap_or_default(),
            ..plan
        };
        let backends: (Spec, Backends) = ready(&workspace, &plan.guests)?;
        let path: PathBuf = library::new_journal(&workspace.project);
        let mut session: Self = Self::new(workspace, backends, open(&path)?, attended);
        session.record(Event::Started(Box::new(plan)));
        Ok(session)
    }

    /// Takes up the party with this id, or the latest unfinished one. It keeps the back end that
    /// it was started with, unless another is given.
    pub fn resume(mut workspace: Workspace, id: Option<&str>, attended: bool) -> Result<Self> {
        let driver: Driver<Party> = open(&library::find(&workspace.project, id)?)?;
        let given: BTreeMap<String, String> = given_for_this_run(&workspace);
        let earlier = driver.machine().plan().flags.iter();
        for (name, value) in
            earlier.filter(|(name, _)| !given.contains_key("backend") && !given.contains_key(*name))
        {
            workspace.set(name, value)?;
        }
        let guests: Vec<Guest> = driver.machine().guests().cloned().collect();
        let backends: (Spec, Backends) = ready(&workspace, &guests)?;
        Ok(Self::new(workspace, backends, driver, attended))
    }

    /// A new party that starts where a saved one ended, with those of its guests who are still
    /// on the roster. It is saved as a file of its own.
    pub fn continue_from(
        workspace: Workspace,
        roster: &Roster,
        earlier: &Transcript,
    ) -> Result<Self> {
        let mut invited: Invited = Invited::default();
        for label in &earlier.participants {
            match roster::find(roster.guests(), label) {
                Ok(guest) => invited.add([guest]),
                Err(_) => invited.warnings.push(format!(
                    "{label} is not on this project's roster, and cannot take part"
                )),
            }
        }
        let Invited { guests, warnings } = invited.or_halt()?;
        let plan: Plan = Plan {
            topic: earlier.topic.clone(),
            guests,
            earlier: Some(earlier.to_markdown()),
            ..Plan::default()
        };
        let mut session: Self = Self::start(workspace, roster, plan, true)?;
        session
            .updates
            .extend(warnings.into_iter().map(super::Update::Notice));
        Ok(session)
    }

    /// Removes the journal of a party in which nothing was ever said.
    pub fn discard_if_empty(self) {
        if self.party().turns().is_empty() {
            // If it stays, it is only one more line in the library.
            let _ = std::fs::remove_file(self.driver.path());
        }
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
            profiles: HashMap::new(),
            taken_up: false,
            in_hand: None,
            queued: Vec::new(),
            updates: VecDeque::new(),
            told_of_wait: false,
            journal_is_behind: false,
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

/// What flags and variables say of the back end. What files say is read again at a resume, with
/// its consent.
fn given_for_this_run(workspace: &Workspace) -> BTreeMap<String, String> {
    let entries = OF_THE_BACKEND
        .into_iter()
        .filter_map(|name| Some((name, workspace.in_force.get(name)?)));
    entries
        .filter(|(_, entry)| matches!(entry.origin.layer, Layer::Flag | Layer::Variable))
        .filter_map(|(name, entry)| match &entry.value {
            Node::Text(value) => Some((name.to_owned(), value.clone())),
            _ => None,
        })
        .collect()
}

/// An address's query may hold a key, which must reach no file.
fn holds_no_query(given: &BTreeMap<String, String>) -> bool {
    given
        .values()
        .all(|value| !(value.contains("://") && value.contains('?')))
}
