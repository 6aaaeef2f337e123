//! The opening: the ways to invite, beside a list to tick.

mod draw;
mod rows;

use crate::config::rooms::Room;
use crate::roster::{Guest, Invitation, Invited, Roster};
use crate::text;
use crate::tui::keys::{Key, key, minor};
use crate::tui::screen::Screen;
use crate::tui::widgets::{Field, List, Pager, Remark, Scroll, fuzzy};
use rows::{Mode, Row};

const CREATE_COMMAND: &str = "/gaia-create-stakeholder";

/// The left column: a way to invite, or a door to somewhere else with a word on where it leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Way {
    Invite(Mode),
    Door(Outcome, &'static str),
}

const WAYS: [(Way, &str); 11] = [
    (Way::Invite(Mode::Agents), "All agents"),
    (Way::Invite(Mode::Modules), "By module"),
    (Way::Invite(Mode::Specific), "Specific guests"),
    (Way::Invite(Mode::Stakeholders), "Stakeholders only"),
    (Way::Invite(Mode::Tags), "By tag"),
    (Way::Invite(Mode::Rooms), "A saved room"),
    (
        Way::Door(
            Outcome::Agenda,
            "Choose how the party works: an open discussion, or a workshop such as a brainstorm, a decision or a pre-mortem.",
        ),
        "Agenda",
    ),
    (
        Way::Door(
            Outcome::NewStakeholder,
            "Describe someone from your own world, such as a customer or a colleague, and invite them like any other guest.",
        ),
        "New stakeholder",
    ),
    (
        Way::Door(
            Outcome::Cast,
            "Give your topic and any documents, and Gaia proposes people whom it affects and who would disagree. You edit or drop them before they are saved.",
        ),
        "Cast stakeholders",
    ),
    (
        Way::Door(
            Outcome::Library,
            "Search this project's parties, play one back, or go on with one.",
        ),
        "Past parties",
    ),
    (
        Way::Door(
            Outcome::Backend,
            "Choose the language model that gives the guests their voices.",
        ),
        "Back end",
    ),
];

pub struct Opening {
    pub invited: Invited,
    /// The name of the room whose scene and settings are in force.
    pub room: Option<String>,
    pub agenda: Option<String>,
    pub backend: Option<String>,
    /// The topic of the latest unfinished party.
    pub unfinished: Option<String>,
    pub warnings: Vec<String>,
    remark: Option<Remark>,
    roster: Roster,
    rooms: Vec<Room>,
    ways: List,
    in_list: bool,
    search: Field,
    rows: Vec<Row>,
    shown: Vec<usize>,
    list: List,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Move(Scroll),
    Focus { list: bool },
    Tick,
    TickAll,
    InviteAgents,
    Submit,
    ClearSearch,
    GoOn,
    Leave(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Someone is invited, and the facilitator wants to go on.
    Invited,
    /// [`Opening::lit_room`] is to be entered or left.
    Room {
        go_on: bool,
    },
    Agenda,
    NewStakeholder,
    Cast,
    Library,
    Backend,
    Resume,
    Warnings,
    Persona,
    Quit,
}

impl Opening {
    pub fn new(roster: Roster, rooms: Vec<Room>) -> Self {
        let mut opening = Self {
            invited: Invited::default(),
            room: None,
            agenda: None,
            backend: None,
            unfinished: None,
            warnings: Vec::new(),
            remark: None,
            roster,
            rooms,
            ways: List::default(),
            in_list: false,
            search: Field::line("Type a name, or: invite all TAG"),
            rows: Vec::new(),
            shown: Vec::new(),
            list: List::default(),
        };
        opening.fill();
        opening
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Takes in a stakeholder or a room that was just written.
    pub fn reload(&mut self, roster: Roster, rooms: Vec<Room>) {
        let new = roster.warnings.iter().filter(|warning| !self.roster.warnings.contains(warning));
        self.warnings.splice(..0, new.cloned());
        (self.roster, self.rooms) = (roster, rooms);
        self.fill();
    }

    /// Invites a guest, and lights their row.
    pub fn welcome(&mut self, guest: &Guest) {
        self.invited.add([guest]);
        self.turn_to(Mode::Stakeholders);
        let theirs = |row: &Row| row.guests.contains(guest);
        self.list.at = self.rows.iter().position(theirs).unwrap_or_default();
    }

    pub fn announce(&mut self, news: String) {
        self.remark = Some(Remark::Good(news));
    }

    pub fn lit_room(&self) -> Option<Room> {
        self.lit()?.room.clone()
    }

    /// The whole of the lit row's preview.
    pub fn persona(&self) -> Option<Pager> {
        let row = self.lit()?.clone();
        Some(Pager::new(&row.title(), move |width| row.preview(width, true)))
    }

    /// Adds an invitation's guests, and shows its warnings.
    pub fn join(&mut self, invited: &Invited) {
        self.invited.add(&invited.guests);
        if !invited.warnings.is_empty() {
            self.remark = Some(Remark::Bad(invited.warnings.join("\n")));
        }
    }

    fn way(&self) -> Way {
        WAYS[self.ways.at].0
    }

    fn lit(&self) -> Option<&Row> {
        self.rows.get(*self.shown.get(self.list.at)?)
    }

    fn turn_to(&mut self, mode: Mode) {
        let place = WAYS.iter().position(|(way, _)| *way == Way::Invite(mode));
        self.ways.at = place.unwrap_or_default();
        self.in_list = true;
        self.fill();
    }

    fn fill(&mut self) {
        self.rows = match self.way() {
            Way::Invite(mode) => mode.rows(&self.roster, &self.rooms),
            Way::Door(..) => Vec::new(),
        };
        self.narrow();
    }

    fn narrow(&mut self) {
        self.shown = match self.typed_request() {
            Some(_) => Vec::new(),
            None => fuzzy(&self.search.text(), self.rows.iter().map(Row::words)),
        };
        self.list.at = 0;
    }

    /// The search field's words, where they are a request and not a search.
    fn typed_request(&self) -> Option<String> {
        let typed = self.search.text().trim_start().to_owned();
        let start = typed.to_lowercase();
        let asks = ["/", "invite ", "all "].iter().any(|word| start.starts_with(word));
        (asks || typed.contains(',')).then_some(typed)
    }

    /// Whether the search finds nothing in this list, but finds a guest outside it.
    fn names_someone_unlisted(&self) -> bool {
        self.shown.is_empty() && self.typed_request().is_none() && {
            let everyone = Mode::Specific.rows(&self.roster, &[]);
            !fuzzy(&self.search.text(), everyone.iter().map(Row::words)).is_empty()
        }
    }

    fn asks_for_stakeholder(&self) -> bool {
        let typed = text::fold(&self.search.text());
        typed.starts_with('/') && CREATE_COMMAND.starts_with(&typed)
    }

    fn is_invited(&self, guest: &Guest) -> bool {
        self.invited.guests.iter().any(|here| here.label == guest.label)
    }

    /// Invites them all; or, where all are invited, none.
    fn toggle(&mut self, guests: &[Guest]) {
        if guests.iter().all(|guest| self.is_invited(guest)) {
            let stays = |here: &Guest| guests.iter().all(|guest| guest.label != here.label);
            self.invited.guests.retain(stays);
        } else {
            self.invited.add(guests);
        }
    }

    fn clear_search(&mut self) {
        self.search.set("");
        self.narrow();
    }

    fn submit(&mut self) -> Option<Outcome> {
        if self.asks_for_stakeholder() {
            self.clear_search();
            return Some(Outcome::NewStakeholder);
        }
        let invited = match (self.typed_request(), self.lit()) {
            (None, Some(row)) if row.room.is_some() => return Some(Outcome::Room { go_on: true }),
            (None, Some(row)) => Invited { guests: row.guests.clone(), warnings: Vec::new() },
            _ => {
                let names = vec![self.search.text().trim().trim_start_matches('/').to_owned()];
                match self.roster.select(&Invitation { names, ..Invitation::default() }) {
                    Ok(invited) => invited,
                    Err(error) => {
                        self.remark = Some(Remark::Bad(error.to_string()));
                        return None;
                    }
                }
            }
        };
        self.join(&invited);
        self.clear_search();
        let last = |row: &Row| row.guests.first() == invited.guests.last();
        self.list.at = self.rows.iter().position(last).unwrap_or_default();
        None
    }

    fn go_on(&mut self) -> Option<Outcome> {
        match self.invited.clone().or_halt() {
            Ok(_) => return Some(Outcome::Invited),
            Err(error) => {
                self.remark = Some(Remark::Bad(format!("{} Space invites.", error.message())))
            }
        }
        None
    }
}

impl Screen for Opening {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        let into_list = Action::Focus { list: true };
        let mut keys = match (self.way(), self.in_list) {
            _ if !self.search.is_empty() => vec![
                key(
                    "Enter",
                    if self.asks_for_stakeholder() { "create" } else { "invite" },
                    Action::Submit,
                ),
                key("Esc", "clear", Action::ClearSearch),
            ],
            (Way::Door(outcome, _), _) => vec![key("Enter Space", "open", Action::Leave(outcome))],
            (Way::Invite(Mode::Agents), false) => vec![
                key("Enter", "invite them all", Action::InviteAgents),
                minor("Space", "invite them all, and stay", Action::TickAll),
                key("→ Tab", "pick", into_list),
            ],
            (Way::Invite(_), false) => vec![key("Enter → Tab Space", "pick", into_list)],
            (Way::Invite(Mode::Rooms), true) => vec![
                key("Enter", "use the room", Action::Leave(Outcome::Room { go_on: true })),
                key("Space", "add or remove", Action::Leave(Outcome::Room { go_on: false })),
            ],
            (Way::Invite(_), true) => vec![
                key("Space", "invite", Action::Tick),
                key("Enter", "go on", Action::GoOn),
                key("Ctrl-A", "all", Action::TickAll),
            ],
        };
        keys.extend(List::keys().map(|key| key.map(Action::Move)));
        if self.search.is_empty() && self.in_list {
            keys.push(key("← Esc Tab Shift-Tab", "back", Action::Focus { list: false }));
        } else if self.search.is_empty() {
            // One Esc too many must not throw a guest list away.
            keys.push(if self.invited.guests.is_empty() {
                key("Esc", "quit", Action::Leave(Outcome::Quit))
            } else {
                key("Ctrl-N", "go on", Action::GoOn)
            });
        }
        if self.lit().is_some() {
            keys.push(key("Ctrl-O", "read more", Action::Leave(Outcome::Persona)));
        }
        keys.push(minor("Ctrl-G", "have Gaia cast stakeholders", Action::Leave(Outcome::Cast)));
        if self.unfinished.is_some() {
            keys.push(minor(
                "Ctrl-R",
                "resume the unfinished party",
                Action::Leave(Outcome::Resume),
            ));
        }
        if !self.warnings.is_empty() {
            keys.push(minor("F2", "read the warnings", Action::Leave(Outcome::Warnings)));
        }
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        self.remark = None;
        match action {
            Action::Move(scroll) if self.in_list => self.list.go(scroll, self.shown.len()),
            Action::Move(scroll) => {
                self.ways.go(scroll, WAYS.len());
                self.fill();
            }
            Action::Focus { list } => self.in_list = list,
            Action::Tick => self.toggle(&self.lit()?.guests.clone()),
            Action::TickAll => {
                let guests: Vec<_> = self.rows.iter().flat_map(|row| row.guests.clone()).collect();
                self.toggle(&guests);
            }
            Action::InviteAgents => {
                self.invited.add(&self.roster.agents);
                return self.go_on();
            }
            Action::Submit => return self.submit(),
            Action::ClearSearch => self.clear_search(),
            Action::GoOn => return self.go_on(),
            Action::Leave(outcome) => return Some(outcome),
        }
        None
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.search)
    }

    fn edited(&mut self) {
        self.remark = None;
        self.narrow();
        if !self.in_list || self.names_someone_unlisted() {
            self.turn_to(Mode::Specific);
        }
    }

    fn commands(&self) -> Vec<(String, String)> {
        [
            ("a few letters", "search by name, title, module or tag"),
            ("NAME, NAME", "invite several at once"),
            ("invite all TAG", "invite every stakeholder with that tag"),
            (CREATE_COMMAND, "describe a new stakeholder"),
        ]
        .map(|(words, does)| (words.to_owned(), does.to_owned()))
        .into()
    }
}
