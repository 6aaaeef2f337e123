//! The ways into a session: a new party, a journal, a saved transcript and a story party.

use std::path::Path;

use chrono::Local;

use super::state::State;
use super::{Mode, Session, Update, memories};
use crate::backend::{self, Spec};
use crate::config::Workspace;
use crate::error::{Context, Error, Result};
use crate::party::agenda::{Agenda, Order};
use crate::party::{Earlier, Event, Party, Plan, checked, messages};
use crate::roster::{Guest, Invited, Roster};
use crate::store::durable::Durable;
use crate::store::{journal, library, party_journal};
use crate::transcript::Transcript;

impl Session {
    /// Of the plan, the caller gives the topic, the guests, the documents and the rounds. The rest
    /// comes from the settings.
    pub fn start(workspace: Workspace, roster: &Roster, plan: Plan, mode: Mode) -> Result<Self> {
        let settings = &workspace.settings;
        let guests = Invited { guests: plan.guests, warnings: Vec::new() }.or_halt()?.guests;
        // A party that goes on from a transcript has had its agenda.
        let agenda =
            if plan.earlier.is_some() { Agenda::default() } else { workspace.agenda(&guests)? };
        let unused_rounds = plan.rounds.filter(|_| agenda.order == Order::Sequence).map(|rounds| {
            format!(
                "The agenda {} takes the rounds that it needs, so `rounds` ({rounds}) is not used.",
                agenda.name
            )
        });
        let mut memories = if plan.is_fresh || plan.earlier.is_some() {
            Vec::new()
        } else {
            memories::of_room(&workspace)?
        };
        memories.retain(|own| !plan.memories.contains(own));
        memories.extend(plan.memories);
        let plan = Plan {
            memories,
            room: workspace.room.as_ref().map(|room| room.name.clone()),
            topic: checked(&plan.topic, "topic")?,
            guests,
            rounds: plan.rounds.filter(|_| unused_rounds.is_none()),
            agenda,
            scene: settings.scene.clone(),
            language: settings.language.clone().or_else(|| roster.language.clone()),
            teammates: settings.teammates,
            history: workspace.origin_of("history").and(Some(settings.history)),
            vote: settings.vote,
            max_tokens: settings.max_tokens,
            read_project: settings.read_project,
            date: Local::now().format("%Y-%m-%d").to_string(),
            seed: fastrand::u32(..).into(),
            routing: Some(workspace.routing()),
            no_save: matches!(mode, Mode::Unattended { no_save: true, .. }),
            ..plan
        }
        .with_checked_options()?;
        refuse_unattended_people(&plan.guests, &mode)?;
        let (backend, teammates) = (checked_backend(&workspace, &plan.guests)?, plan.teammates);
        let journal = open(&library::new_journal(&workspace.project)?)?;
        let mut state = State::new(workspace, journal, backend, mode);
        begin(&mut state, plan)?;
        state.tell(Update::Notice(messages::contexts(teammates).to_owned()));
        state.updates.extend(
            unused_rounds.or(messages::too_few_rounds(state.party())).map(Update::Notice).map(Ok),
        );
        state.warn_if_unsavable();
        run(state)
    }

    /// Takes up the party with this id, or the latest unfinished one. It keeps the back end that it
    /// was started with, unless another is given.
    pub fn resume(mut workspace: Workspace, id: Option<&str>, mode: Mode) -> Result<Self> {
        let journal = open(&library::find(&workspace.project, id)?)?;
        workspace.route_like(journal.machine())?;
        let guests: Vec<_> = journal.machine().guests().cloned().collect();
        if !journal.machine().is_closed() {
            refuse_unattended_people(&guests, &mode)?;
        }
        let (backend, routing) = (checked_backend(&workspace, &guests)?, workspace.routing());
        let mut state = State::new(workspace, journal, backend, mode);
        state.updates.extend(state.journal.repair().map(Update::Notice).map(Ok));
        if state.party().plan().routing.as_ref() != Some(&routing) {
            state.record(Event::Rerouted(routing));
        }
        state.warn_if_unsavable();
        run(state)
    }

    /// A new party that starts where a saved one ended, with those of its guests who are still on the
    /// roster. It is saved as a file of its own.
    pub fn continue_from(
        workspace: Workspace,
        roster: &Roster,
        earlier: &Transcript,
    ) -> Result<Self> {
        let Invited { guests, warnings } =
            memories::returning_guests(roster, earlier, true)?.or_halt()?;
        let plan = Plan {
            topic: earlier.topic.clone(),
            guests,
            earlier: Some(Earlier::of(earlier)),
            ..Plan::default()
        };
        let session = Self::start(workspace, roster, plan, Mode::Attended)?;
        session.shared.state().updates.extend(warnings.into_iter().map(Update::Notice).map(Ok));
        Ok(session)
    }

    /// Starts a story party, or goes on with one that was interrupted. `material` is all that it
    /// reads: a party about other material, or with another cast or back end, starts afresh.
    pub fn for_story(
        workspace: Workspace,
        plan: Plan,
        backend: Spec,
        material: &str,
    ) -> Result<Self> {
        let plan = Plan { routing: Some(workspace.routing()), ..plan };
        let given =
            serde_json::to_string(&(env!("CARGO_PKG_VERSION"), backend.name(), &plan, material))
                .context("Cannot write JSON")?;
        let journal = open(&party_journal::for_story(&workspace.project, &plan.topic, &given)?)?;
        let voice = &workspace.settings.party.settings;
        let (is_wanted, command) = (voice.tts_enabled, voice.speak_command.clone());
        let mut state = State::new(
            workspace,
            journal,
            backend,
            Mode::Unattended { output: None, no_save: true },
        );
        match command {
            Some(command) if is_wanted => state.voice = Some(shell_words::split(&command).context("Cannot read speak_command")?),
            None if is_wanted => state.tell(Update::Notice("tts_enabled is on, but there is no speak_command (such as espeak-ng), so nothing is spoken".to_owned())),
            _ => {}
        }
        if state.party().plan().story.is_none() {
            begin(&mut state, plan)?;
        } else {
            state.tell(Update::Notice(
                "This party was interrupted, and goes on from its last finished turn.".to_owned(),
            ));
        }
        run(state)
    }
}

fn refuse_unattended_people(guests: &[Guest], mode: &Mode) -> Result<()> {
    match guests.iter().find(|guest| guest.is_person()) {
        Some(person) if *mode != Mode::Attended => {
            Err(Error::usage(format!("{} is a real person, and an unattended party has nobody to type their words", person.label))
                .hint("Hold it with `gaia-party \"TOPIC\" --human NAME`, and resume it on a terminal or with --plain."))
        }
        _ => Ok(()),
    }
}

fn begin(state: &mut State, plan: Plan) -> Result<()> {
    state.record(Event::Started(Box::new(plan)));
    state.journal_failure.take().map_or(Ok(()), |error| {
        // If the journal stays, it is only one more line in the list of parties.
        let _ = journal::delete(state.journal.path());
        Err(error.hint("Make room on that disk, or point XDG_STATE_HOME at another."))
    })
}

fn run(state: State) -> Result<Session> {
    let backends = state.workspace.backends()?.for_a_party();
    Ok(Session::spawn(state, backends))
}

/// The party's back end. What lacks consent or names no back end is refused here, before any call.
fn checked_backend(workspace: &Workspace, guests: &[Guest]) -> Result<Spec> {
    workspace.require_consent(guests)?;
    for speaker in guests.iter().map(Some).chain([None]) {
        workspace.own_backend(speaker)?;
    }
    workspace.default_backend()
}

fn open(path: &Path) -> Result<Durable<Party>> {
    if backend::is_inside_a_party() {
        return Err(Error::new("A guest of a party cannot start another party")
            .hint("Answer with your own view."));
    }
    Durable::open(path)?.ok_or_else(|| {
        Error::new(format!(
            "The party {} is going on in another terminal",
            party_journal::id_of(path)
        ))
        .hint("Go on with it there, or close it first.")
    })
}
