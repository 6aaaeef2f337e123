//! From the start of the program to a session: the invitation, the topic, or an earlier party.

use super::{casting, setup, stakeholder};
use crate::config::rooms::{self, NewRoom};
use crate::config::{Workspace, agendas};
use crate::error::{Error, Result};
use crate::party::agenda::Method;
use crate::party::{self, Document, Memory, Plan};
use crate::roster::{Guest, Roster};
use crate::session::{Mode, Session, memories, steering};
use crate::store::documents;
use crate::store::library::{self, Listing, State};
use crate::text;
use crate::transcript::{Depth, Transcript};
use crate::tui::NewParty;
use crate::tui::console::Console;
use crate::tui::dialogs::{Backdrop, Dialogs};
use crate::tui::screens::confirmation::{self, Confirmation};
use crate::tui::screens::library::{Browser, Outcome as Browsed};
use crate::tui::screens::opening::{Opening, Outcome};
use crate::tui::screens::replay::{self, AfterReplay, Player};
use crate::tui::screens::{agenda, topic};
use crate::tui::widgets::{Field, Form, Pager, Question};

/// A party about to begin, and what its facilitator should read first.
pub struct Started {
    pub session: Session,
    pub notices: Vec<String>,
}

struct Startup<'a> {
    console: &'a mut Console,
    workspace: Workspace,
    screen: Opening,
    /// What the flags gave.
    plan: Plan,
    notices: Vec<String>,
    /// Kept, so that going back to the guest list loses nothing typed.
    form: Form<2>,
}

/// `None` where the facilitator left instead.
pub async fn open(
    console: &mut Console,
    workspace: Workspace,
    request: NewParty,
) -> Result<Option<Started>> {
    let NewParty { roster, plan, mut notices } = request;
    let (rooms, room_warnings) = rooms::list(&workspace.project);
    let warnings = [workspace.warnings.clone(), roster.warnings.clone()].concat();
    let mut screen = Opening::new(roster, rooms);
    let agenda_warnings =
        agendas::list(&workspace.project, &screen.roster().guests().collect::<Vec<_>>()).1;
    screen.warnings = [warnings.clone(), room_warnings, agenda_warnings].concat();
    screen.unfinished = library::unfinished(&workspace.project).map(|party| party.transcript.topic);
    screen.room = workspace.room.as_ref().map(|room| room.name.clone());
    screen.invited.add(&plan.guests);
    let answered = screen.invited.has_personas();
    if answered {
        // The opening, which would have shown them, is passed over.
        notices.extend(warnings);
    }
    let form = topic::form(&plan.documents);
    let mut startup = Startup { console, workspace, screen, plan, notices, form };
    let mut session =
        if answered { startup.start().await? } else { startup.set_up(&[]).await.map(|_| None)? };
    while session.is_none() {
        startup.screen.backend = setup::backend_name(&startup.workspace);
        startup.screen.agenda.clone_from(&startup.workspace.settings.agenda);
        session = match startup.console.show(&mut startup.screen).await? {
            Outcome::Quit => return Ok(None),
            outcome => startup.follow(outcome).await?,
        };
    }
    Ok(session.map(|session| Started { session, notices: startup.notices }))
}

impl Startup<'_> {
    fn dialogs(&mut self) -> Backdrop<'_> {
        Backdrop(self.console, &mut self.screen)
    }

    async fn follow(&mut self, outcome: Outcome) -> Result<Option<Session>> {
        let mut dialogs = Backdrop(self.console, &mut self.screen);
        match outcome {
            Outcome::Invited => return self.confirm().await,
            Outcome::Room { go_on } => match self.toggle_room(go_on) {
                Ok(()) if go_on && !self.screen.invited.guests.is_empty() => {
                    return self.confirm().await;
                }
                Ok(()) => {}
                Err(error) => self.dialogs().tell(&error).await?,
            },
            Outcome::Agenda => self.choose_agenda().await?,
            Outcome::Library => return self.browse().await,
            Outcome::Resume => {
                if let Some(party) = library::unfinished(&self.workspace.project) {
                    return go_on(
                        &mut dialogs,
                        &mut self.workspace,
                        party.id.as_deref(),
                        &party.transcript,
                    )
                    .await;
                }
                self.screen.unfinished = None;
            }
            Outcome::NewStakeholder => {
                if let Some(guest) = stakeholder::create(&mut dialogs, &self.workspace).await? {
                    self.reload().await?;
                    self.screen.welcome(&guest);
                    self.screen.announce(format!("Wrote {}", guest.file().unwrap_or_default()));
                }
            }
            Outcome::Cast => self.cast().await?,
            Outcome::Backend => {
                _ = setup::choose_backend(&mut dialogs, &mut self.workspace).await?;
            }
            Outcome::Warnings => {
                let mut warnings = Pager::text("Warnings", self.screen.warnings.join("\n\n"));
                self.dialogs().ask(&mut warnings).await?;
            }
            Outcome::Persona => {
                if let Some(mut persona) = self.screen.persona() {
                    self.dialogs().ask(&mut persona).await?;
                }
            }
            Outcome::Quit => {}
        }
        Ok(None)
    }

    async fn reload(&mut self) -> Result<()> {
        match self.workspace.roster() {
            Ok(roster) => self.screen.reload(roster, rooms::list(&self.workspace.project).0),
            Err(error) => self.dialogs().tell(&error).await?,
        }
        Ok(())
    }

    /// Enters the lit room; or leaves it with its guests, where it was entered and `stay` is not set.
    fn toggle_room(&mut self, stay: bool) -> Result<()> {
        let Some(room) = self.screen.lit_room() else {
            return Ok(());
        };
        let invited = self.workspace.enter_room(&room, self.screen.roster())?;
        if self.screen.room.take() == Some(room.name.clone()) && !stay {
            self.screen.invited.guests.retain(|guest| !invited.guests.contains(guest));
            return self.workspace.leave_room();
        }
        self.screen.room = Some(room.name);
        self.screen.join(&invited);
        Ok(())
    }

    /// The topic and its documents stay in their form, ready for the party.
    async fn cast(&mut self) -> Result<()> {
        if !self.set_up(&[]).await? {
            return Ok(());
        }
        self.form.relabel("propose stakeholders");
        let asked = self.ask_topic().await;
        self.form.relabel(topic::START);
        let Some((topic, documents)) = asked? else { return Ok(()) };
        let guests =
            casting::cast(self.console, &mut self.screen, &self.workspace, &topic, &documents)
                .await?;
        if !guests.is_empty() {
            self.reload().await?;
            guests.iter().for_each(|guest| self.screen.welcome(guest));
            self.screen.announce(format!(
                "Wrote {} in custom/stakeholders, and invited them.",
                text::count(guests.len(), "file")
            ));
        }
        Ok(())
    }

    async fn choose_agenda(&mut self) -> Result<()> {
        let invited = &self.screen.invited.guests;
        let known: Vec<_> = self.screen.roster().guests().chain(invited).collect();
        let agendas = agendas::list(&self.workspace.project, &known)
            .0
            .into_iter()
            .map(|file| file.agenda)
            .collect();
        let mut menu = agenda::menu(agendas, if invited.is_empty() { 3 } else { invited.len() });
        let Some(chosen) = self.dialogs().ask(&mut menu).await? else { return Ok(()) };
        let plan =
            Plan { agenda: chosen, options: Vec::new(), criteria: Vec::new(), ..self.plan.clone() };
        let with_options = |typed: [String; 2]| {
            let [options, criteria] = typed.map(|typed| steering::options(&typed));
            Plan { options, criteria, ..plan.clone() }.with_checked_options()
        };
        let plan = if plan.agenda.uses(Method::Score) {
            self.dialogs().fill(agenda::options_form(), with_options).await?
        } else {
            Some(plan)
        };
        if let Some(plan) = plan {
            self.workspace.set("agenda", &plan.agenda.name)?;
            self.screen.announce(format!("The agenda is {}.", plan.agenda.name));
            self.plan = plan;
        }
        Ok(())
    }

    async fn confirm(&mut self) -> Result<Option<Session>> {
        let mut list = Confirmation::new(self.screen.invited.guests.clone());
        loop {
            // A faulty agenda is reported when the party is to start.
            list.agenda = self.workspace.agenda(self.screen.roster().guests()).unwrap_or_default();
            let outcome = self.dialogs().ask(&mut list).await?;
            self.screen.invited.guests.clone_from(&list.guests);
            match outcome {
                confirmation::Outcome::Confirmed => return self.start().await,
                confirmation::Outcome::Agenda => self.choose_agenda().await?,
                confirmation::Outcome::SaveRoom => self.save_room().await?,
                confirmation::Outcome::Person => {
                    if let Some(person) =
                        self.dialogs().fill(person_form(), |[name]| Guest::person(&name)).await?
                    {
                        self.screen.invited.add([&person]);
                        list.guests.clone_from(&self.screen.invited.guests);
                    }
                }
                confirmation::Outcome::Back => return Ok(None),
            }
        }
    }

    async fn save_room(&mut self) -> Result<()> {
        let guests = self.screen.invited.guests.clone();
        let workspace = &self.workspace;
        let save = |[name, description, scene, memory]: [String; 4]| {
            let memory = text::fold(&memory).starts_with('y');
            rooms::save(
                workspace,
                &NewRoom {
                    name,
                    description,
                    scene,
                    guests: guests.clone(),
                    memory,
                    replace: false,
                },
            )
        };
        if let Some(path) = Backdrop(self.console, &mut self.screen).fill(room_form(), save).await?
        {
            self.reload().await?;
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            // Its scene holds for this party too.
            let entered = rooms::find(&self.workspace.project, &name)
                .and_then(|room| self.workspace.enter_room(&room, self.screen.roster()));
            self.screen.room = entered.is_ok().then_some(name);
            self.screen.announce(format!("Saved {}", self.workspace.project.relative(&path)));
        }
        Ok(())
    }

    async fn set_up(&mut self, guests: &[Guest]) -> Result<bool> {
        setup::ask_consent_and_backend(
            &mut Backdrop(self.console, &mut self.screen),
            &mut self.workspace,
            guests,
        )
        .await
    }

    async fn start(&mut self) -> Result<Option<Session>> {
        let guests = self.screen.invited.guests.clone();
        if !self.set_up(&guests).await? {
            return Ok(None);
        }
        let Some((topic, documents)) = self.ask_topic().await? else {
            return Ok(None);
        };
        let plan = Plan { topic, guests, documents, ..self.plan.clone() };
        let started =
            Session::start(self.workspace.clone(), self.screen.roster(), plan, Mode::Attended);
        or_tell(&mut self.dialogs(), started).await
    }

    async fn ask_topic(&mut self) -> Result<Option<(String, Vec<Document>)>> {
        if !self.plan.topic.trim().is_empty() {
            return Ok(Some((self.plan.topic.clone(), self.plan.documents.clone())));
        }
        while let Some([topic, typed]) =
            Backdrop(self.console, &mut self.screen).answers(&mut self.form).await?
        {
            let attached = party::checked(&topic, "topic").and_then(|_| {
                documents::attach(
                    &self.workspace.project,
                    &documents::typed_paths(&self.workspace.project, &typed),
                    documents::NamedBy::Person,
                )
            });
            match attached {
                Ok(documents::Attached { mut documents, warnings }) => {
                    documents.retain(|new| {
                        self.plan.documents.iter().all(|given| given.name != new.name)
                    });
                    self.notices.retain(|notice| !warnings.contains(notice));
                    self.notices.extend(warnings);
                    if steering::asks_for_parallel(&topic) {
                        self.notices.push(party::messages::PARALLEL_REFUSED.to_owned());
                    }
                    return Ok(Some((topic, [self.plan.documents.clone(), documents].concat())));
                }
                Err(error) => self.form.refuse(&error),
            }
        }
        Ok(None)
    }

    async fn browse(&mut self) -> Result<Option<Session>> {
        let mut browser = Browser::new(library::list(&self.workspace.project, Depth::Whole));
        loop {
            let outcome = self.console.show(&mut browser).await?;
            let (Some(Listing { id, state, transcript, file }), false) =
                (browser.lit().cloned(), outcome == Browsed::Back)
            else {
                return Ok(None);
            };
            if outcome == Browsed::Follow {
                let source = file.as_deref().map(memories::source).or(id).unwrap_or_default();
                let before = std::mem::replace(
                    &mut self.plan.memories,
                    vec![Memory::of(&transcript, source)],
                );
                self.screen.announce(format!(
                    "The new party will remember the one of {}.",
                    transcript.date
                ));
                self.screen.join(&memories::returning_guests(
                    self.screen.roster(),
                    &transcript,
                    true,
                )?);
                if self.screen.invited.guests.is_empty() {
                    return Ok(None);
                }
                let session = self.confirm().await?;
                if session.is_none() {
                    self.plan.memories = before;
                    self.screen.announce("That party is no longer followed up.".to_owned());
                }
                return Ok(session);
            }
            if outcome == Browsed::Replay
                && replay::play(self.console, &mut Player::new(&transcript)).await?
                    == AfterReplay::Quit
            {
                continue;
            }
            let id = if state == State::Finished { None } else { id.as_deref() };
            let mut dialogs = Backdrop(self.console, &mut browser);
            if let Some(session) = go_on(&mut dialogs, &mut self.workspace, id, &transcript).await?
            {
                return Ok(Some(session));
            }
        }
    }
}

/// Plays a transcript, and gives a session where the facilitator goes on with its party.
pub async fn from_replay(
    console: &mut Console,
    mut workspace: Workspace,
    transcript: &Transcript,
) -> Result<Option<Session>> {
    let mut player = Player::new(transcript);
    while replay::play(console, &mut player).await? == AfterReplay::Continue {
        if let Some(session) =
            go_on(&mut Backdrop(console, &mut player), &mut workspace, None, transcript).await?
        {
            return Ok(Some(session));
        }
    }
    Ok(None)
}

/// Resumes the party with this id or, with none, starts one where the transcript ends.
async fn go_on(
    dialogs: &mut impl Dialogs,
    workspace: &mut Workspace,
    id: Option<&str>,
    earlier: &Transcript,
) -> Result<Option<Session>> {
    let Some(roster): Option<Roster> = or_tell(dialogs, workspace.roster()).await? else {
        return Ok(None);
    };
    let theirs = roster.guests().filter(|guest| earlier.participants.contains(&guest.label));
    let guests: Vec<_> = theirs.cloned().collect();
    let session = match id {
        Some(id) if setup::consent(dialogs, workspace, &guests).await? => {
            Session::resume(workspace.clone(), Some(id), Mode::Attended)
        }
        None if setup::ask_consent_and_backend(dialogs, workspace, &guests).await? => {
            Session::continue_from(workspace.clone(), &roster, earlier)
        }
        _ => return Ok(None),
    };
    or_tell(dialogs, session).await
}

async fn or_tell<T>(dialogs: &mut impl Dialogs, result: Result<T, Error>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) => dialogs.tell(&error).await.map(|()| None),
    }
}

fn person_form() -> Form<1> {
    let intro =
        "The party waits at their turn, and you type what they say. No model speaks for them.";
    Form::new(
        "Add a real person",
        intro,
        "seat them",
        [Question::required("Name", Field::line("what they are called"))],
    )
}

fn room_form() -> Form<4> {
    let questions = [
        Question::required("Name", Field::line("weekly-ops")),
        Question::optional("Purpose", Field::line("optional: what the room is for")),
        Question::optional(
            "Scene",
            Field::paragraph("optional: what every guest is told of the occasion"),
        ),
        Question::optional(
            "Memory",
            Field::line("optional: yes, to remember the room's earlier parties"),
        ),
    ];
    Form::new("Save as a room", "A room brings the same guests together again.", "save", questions)
        .submitting_from_any_field()
}
