//! What each tool does. The journal is the only record, so any call can take up any party.

use std::cell::RefCell;
use std::collections::HashMap;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::held::Held;
use super::report;
use super::tools::{Request, Start};
use crate::cli::gathering::{self, Gathering, MOST_ROUNDS};
use crate::cli::{Global, invitation, list, roster};
use crate::config::{agendas, rooms};
use crate::error::{Context, Error, Result};
use crate::party::Party;
use crate::roster::Invited;
use crate::session::{Mode, Session, memories, steering};
use crate::store::{Project, library, shareable};
use crate::text;
use crate::transcript::Depth;

/// OpenCode gives a call 60 seconds.
const WAIT: Duration = Duration::from_secs(40);
/// Codex gives a call 300 seconds, whatever progress it reports.
const FINISH: Duration = Duration::from_secs(240);
/// Each may have a model in memory, or be paid for by the token.
const MOST_TALKING: usize = 3;
const MOST_LISTED: usize = 50;

pub struct Parties {
    global: Global,
    held: RefCell<HashMap<String, Rc<Held>>>,
}

impl Parties {
    pub fn new(global: Global) -> Self {
        Self { global, held: RefCell::default() }
    }

    pub async fn answer(&self, request: Request) -> Result<Value> {
        match request {
            Request::PartyStart(start) => self.start(start).await,
            Request::PartyWait { id, after } => self.wait(id.trim(), after).await,
            Request::PartySteer { id, text } => self.steer(id.trim(), &text).await,
            Request::PartyFinish { id } => self.finish(id.trim()).await,
            Request::PartyList {} => self.list(),
            Request::Roster {} => self.roster(),
        }
    }

    pub fn activity(&self, id: &str) -> Option<String> {
        self.find(id).map(|held| held.activity())
    }

    pub async fn close(&self) {
        for held in self.all() {
            held.let_go().await;
        }
    }

    async fn start(&self, start: Start) -> Result<Value> {
        let invitation = invitation::Args::new(start.invite, start.tags, start.room);
        if invitation.is_empty() {
            return Err(Error::usage("A party needs guests")
                .hint("Name them with invite, tags or room. `roster` lists them."));
        }
        if start.rounds.is_some_and(|rounds| !(1..=MOST_ROUNDS).contains(&rounds.into())) {
            return Err(Error::usage(format!("rounds must be from 1 to {MOST_ROUNDS}"))
                .hint("Three rounds suit most topics."));
        }
        let flags =
            gathering::Args::of_a_model(invitation, start.agenda, start.context, start.rounds);
        // Converting documents takes a while, in which the other parties go on.
        let global = self.global.clone();
        let gathering =
            tokio::task::spawn_blocking(move || flags.gather(&global, &start.topic, false));
        let Gathering { workspace, roster, mut plan, notices, .. } =
            gathering.await.context("Cannot plan the party")??;
        (plan.memories, plan.is_fresh) = (memories::of_room(&workspace)?, true);
        plan.memories.retain(|memory| shareable::is_own_memory(&workspace.project, memory));
        self.make_room(&workspace.project).await?;
        let session = Session::start(workspace, &roster, plan, Mode::Attended)?;
        let started = report::started(&session, notices);
        self.hold(session);
        Ok(started)
    }

    async fn wait(&self, id: &str, after: usize) -> Result<Value> {
        let (deadline, party) = (Instant::now() + WAIT, self.look_at(id)?);
        let spoken = party.turns().len();
        if after > spoken {
            return Err(Error::usage(format!(
                "after is {after}, and the party has had {}",
                text::count(spoken, "turn")
            ))
            .hint("Give the `after` of the last result, or 0 for the start."));
        }
        let held =
            if party.waiting().is_none() { Some(self.take_up(id).await?) } else { self.live(id) };
        let Some(held) = held else {
            return Ok(report::turns(id, &party, after, self.find(id).as_deref()));
        };
        drop(party);
        held.until(deadline, |party| {
            party.waiting().is_some() || report::fills_a_result(party, after)
        })
        .await?;
        Ok(report::turns(id, &held.party(), after, Some(&held)))
    }

    async fn steer(&self, id: &str, text: &str) -> Result<Value> {
        let party = self.look_at(id)?;
        if party.is_finished() {
            return Err(Error::new("The party is finished")
                .hint("Start another, with what matters of its memo in the topic."));
        }
        let command = steering::parse_from_a_model(text, &party)?;
        let held = self.take_up(id).await?;
        held.submit(command)?;
        held.until(Instant::now() + WAIT, |_| !held.has_queued()).await?;
        let mut report = report::standing(id, &held.party(), Some(&held));
        if held.has_queued() {
            report["message"] = "Your words are passed on once this turn has ended.".into();
        }
        Ok(report)
    }

    async fn finish(&self, id: &str) -> Result<Value> {
        let (deadline, project) = (Instant::now() + FINISH, self.global.project()?);
        let party = self.look_at(id)?;
        if party.is_finished() && self.live(id).is_none() {
            return report::memo(&project, id, &party);
        }
        let held = self.take_up(id).await?;
        let can_close = |party: &Party| !party.turns().is_empty() || party.waiting().is_some();
        held.until(deadline, can_close).await?;
        if held.party().turns().is_empty() && can_close(&held.party()) {
            return Err(Error::new("Nobody has spoken yet, so there is nothing to wrap up")
                .hint("Call party_wait, which says why."));
        }
        if can_close(&held.party()) {
            held.finish()?;
            held.until(deadline, |party| party.waiting().is_some() && party.closing().is_none())
                .await?;
        }
        report::finishing(&project, id, &held)
    }

    fn list(&self) -> Result<Value> {
        let project = self.global.project()?;
        project.confine(&project.artifacts())?;
        let mut library = library::list(&project, Depth::Outline);
        let may_be_opened = |id: &str| matches!(library::party(&project, id), Ok(Some(party)) if shareable::objection_to_party(&project, &party).is_none());
        library.parties.retain(|party| match &party.file {
            Some(file) => shareable::is_inside(&project, file),
            None => party.id.as_deref().is_some_and(may_be_opened),
        });
        let parties: Vec<_> = library.parties.iter().take(MOST_LISTED).map(list::as_json).collect();
        Ok(
            json!({"parties": parties, "total": library.parties.len(), "warnings": library.warnings}),
        )
    }

    fn roster(&self) -> Result<Value> {
        let workspace = self.global.workspace()?;
        let roster = workspace.roster()?;
        let everyone = Invited { guests: roster.guests().cloned().collect(), warnings: Vec::new() };
        let mut listed = json!(roster::as_json(&workspace, &roster, &everyone, false));
        let entry =
            |name: String, description: String| json!({"name": name, "description": description});
        let (rooms, _) = rooms::list(&workspace.project);
        let (agendas, _) = agendas::list(&workspace.project, &roster.guests().collect::<Vec<_>>());
        listed["rooms"] =
            rooms.into_iter().map(|room| entry(room.name, room.description)).collect();
        listed["agendas"] = agendas
            .into_iter()
            .map(|file| entry(file.agenda.name, file.agenda.description))
            .collect();
        Ok(listed)
    }

    /// The party as it stands, if a model may take part in it.
    fn look_at(&self, id: &str) -> Result<Arc<Party>> {
        if let Some(held) = self.find(id) {
            held.take_fault()?;
            if held.is_live() {
                return Ok(held.party());
            }
        }
        let project = self.global.project()?;
        let party = library::party(&project, id)?.ok_or_else(|| {
            Error::usage(format!("This project has no party {}", text::shorten(id, 40)))
                .hint("`party_list` gives the ids.")
        })?;
        let Some(objection) = shareable::objection_to_party(&project, &party) else {
            return Ok(Arc::new(party));
        };
        Err(Error::new(format!("The party {id} {objection}"))
            .hint(format!("The user can open it on a terminal, with `gaia-party resume {id}`.")))
    }

    async fn take_up(&self, id: &str) -> Result<Rc<Held>> {
        if let Some(held) = self.live(id) {
            return Ok(held);
        }
        let workspace = self.global.workspace()?;
        self.make_room(&workspace.project).await?;
        // Another call may have taken it up meanwhile.
        self.live(id).map_or_else(
            || Ok(self.hold(Session::resume(workspace, Some(id), Mode::Attended)?)),
            Ok,
        )
    }

    /// Lets go of the parties at rest, before another begins to talk.
    async fn make_room(&self, project: &Project) -> Result<()> {
        project.confine(&project.artifacts())?;
        for held in self.all() {
            if !held.is_talking() {
                held.let_go().await;
            }
        }
        self.held.borrow_mut().retain(|_, held| !held.is_spent());
        if self.all().iter().filter(|held| held.is_talking()).count() >= MOST_TALKING {
            return Err(Error::new(format!("{MOST_TALKING} parties are talking already"))
                .hint("Wait for one of them to reach a check-in."));
        }
        Ok(())
    }

    fn hold(&self, session: Session) -> Rc<Held> {
        let (id, held) = (session.id(), Held::follow(session));
        self.held.borrow_mut().insert(id, Rc::clone(&held));
        held
    }

    fn find(&self, id: &str) -> Option<Rc<Held>> {
        self.held.borrow().get(id).cloned()
    }

    fn live(&self, id: &str) -> Option<Rc<Held>> {
        self.find(id).filter(|held| held.is_live())
    }

    fn all(&self) -> Vec<Rc<Held>> {
        self.held.borrow().values().cloned().collect()
    }
}
