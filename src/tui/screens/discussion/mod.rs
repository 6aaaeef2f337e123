//! The party under way, from its first turn to its closing: the conversation, and under it a box
//! that says what is happening, offers the choices of the moment, and takes the facilitator's words.

mod draw;
mod input;
mod page;
pub mod side;

pub use input::{Choice, Outcome};

use std::time::Duration;

use crate::backend::{MODE_B_FALLBACK, Progress};
use crate::party::{Command, Event, Line, Party, Step, Task, Waiting};
use crate::session::Update;
use crate::session::steering::Completion;
use crate::transcript::Entry;
use crate::tui::widgets::{Block, Choices, Field, List, Scroll};
use page::Page;
use side::Side;

/// A session as it stands.
pub struct Now<'a> {
    pub party: &'a Party,
    pub calling: Option<&'a Task>,
    pub streamed: String,
    pub queued: &'a [Command],
}

pub struct Discussion {
    pub input: Field,
    /// Since the call in hand, or the wait before its next attempt, began.
    pub elapsed: Duration,
    page: Page,
    side: Side,
    /// Whether the side panel is shown, once the facilitator has said.
    side_wanted: Option<bool>,
    side_shown: bool,
    choices: Choices<Choice>,
    completions: Vec<Completion>,
    completion: List,
    /// The answer to the facilitator's last move, and whether it is good news.
    remark: Option<(String, bool)>,
    /// The latest word from the back end, for as long as it holds.
    progress: Option<Progress>,
    /// Whether an event has come since the page was settled.
    stale: bool,
    preparing: bool,
    /// Whether the last call found that the back end cannot be used.
    halted: bool,
    closed: bool,
    failed: bool,
    backend: String,
    topic: String,
    /// The round and what it is for.
    place: String,
    limit: Option<u64>,
    waiting: Option<Waiting>,
    calling: Option<Task>,
    upcoming: Vec<String>,
    /// What will be done once the turn in hand is over.
    pending: Vec<&'static str>,
}

impl Discussion {
    pub fn new(backend: String) -> Self {
        Self {
            input: Field::paragraph(""),
            elapsed: Duration::ZERO,
            page: Page::default(),
            side: Side::default(),
            side_wanted: None,
            side_shown: false,
            choices: Choices::new(),
            completions: Vec::new(),
            completion: List::default(),
            remark: None,
            progress: None,
            stale: true,
            preparing: true,
            halted: false,
            closed: false,
            failed: false,
            backend,
            topic: String::new(),
            place: String::new(),
            limit: None,
            waiting: None,
            calling: None,
            upcoming: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// Whether anything is under way, and so whether time passes on the screen.
    pub fn is_busy(&self) -> bool {
        self.preparing || self.waiting.is_none()
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn hear(&mut self, update: &Update, party: &Party) {
        match update {
            Update::Progress(Progress::Notice(words)) if words == MODE_B_FALLBACK => {
                let words = "This back end cannot keep a conversation, so each turn starts afresh.";
                self.notice(words, party);
            }
            Update::Notice(words) | Update::Progress(Progress::Notice(words)) => {
                self.notice(words, party)
            }
            Update::Calling => {
                (self.progress, self.halted) = (None, false);
                // A quick call ends before a frame is drawn, and must leave the same choice lit.
                self.choices.offer(Vec::new());
            }
            Update::Progress(Progress::Text(_)) => self.progress = None,
            Update::Progress(Progress::Withdrawn) | Update::Waiting(_) => {}
            Update::Progress(progress) => self.progress = Some(progress.clone()),
            Update::Event(event) => {
                (self.stale, self.progress) = (true, None);
                match **event {
                    Event::TakenUp(_) => self.preparing = false,
                    Event::Failed { halts, .. } => self.halted = halts,
                    // The closing gives the tally itself.
                    Event::VoteClosed if party.next() != Step::Call(Task::Closing) => {
                        let mut sections = party.sections().into_iter();
                        if let Some(vote) = sections.find(|section| section.title == "Vote") {
                            self.page.put_aside(party, Block::Section(vote));
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// Something to read that is no part of the transcript.
    pub fn notice(&mut self, words: &str, party: &Party) {
        if self.closed {
            self.remark = Some((words.to_owned(), false));
        } else {
            self.page
                .put_aside(party, Block::Entry(Entry::Note(words.to_owned())));
            self.stale = true;
        }
    }

    pub fn refresh(&mut self, now: Now) {
        if std::mem::take(&mut self.stale) {
            self.settle(now.party);
        }
        self.page.stream(now.calling, now.streamed, now.queued);
        self.calling = now.calling.cloned();
        self.pending = now.queued.iter().filter_map(pending).collect();
        self.choices.offer(self.offered());
    }

    pub fn announce(&mut self, news: String) {
        self.remark = Some((news, true));
    }

    pub fn refuse(&mut self, reason: String) {
        self.remark = Some((reason, false));
    }

    pub fn light(&mut self, choice: Choice) {
        self.choices.light(choice);
    }

    pub fn follow(&mut self) {
        self.page.view.scroll(Scroll::End);
    }

    pub fn point_at(&mut self, turn: usize) {
        self.page.point_at(turn);
    }

    fn settle(&mut self, party: &Party) {
        let was_closed = self.closed;
        let closing_failed = party
            .failures()
            .iter()
            .any(|(task, _)| *task == Task::Closing);
        self.closed = party.closing().is_some() || closing_failed;
        self.page.settle(party, self.closed);
        if self.closed && !was_closed && self.page.view.is_following() {
            self.page.show_closing();
        }
        self.side = Side::of(party);
        self.failed = !party.failures().is_empty();
        self.topic = party.topic().to_owned();
        self.limit = party.plan().max_tokens;
        self.waiting = party.waiting();
        self.upcoming = party.upcoming();
        let of = match party.planned_rounds() {
            Some(last) if last >= party.round() => format!(" of {last}"),
            _ => String::new(),
        };
        self.place = match party.round() {
            _ if self.closed => "Closing".to_owned(),
            0 => "Starting".to_owned(),
            round => format!("Round {round}{of}"),
        };
        let partner = party.follow_up().iter().rev().find_map(|line| match line {
            Line::Asked { speaker, .. } => Some(speaker),
            _ => None,
        });
        self.input.placeholder = match (self.closed, partner) {
            (true, Some(guest)) => format!("Type to {guest}, one to one"),
            (true, None) => "Type @name to talk one to one, or / for commands".to_owned(),
            (false, _) => "Type to the room, @name for one guest, or / for commands".to_owned(),
        };
    }

    fn offered(&self) -> Vec<(Choice, &'static str)> {
        let retry = self.failed.then_some((Choice::Retry, "Retry"));
        let choices: &[(Choice, &str)] = match &self.waiting {
            None => return Vec::new(),
            Some(_) if self.halted => &[
                (Choice::Continue, "Try again"),
                (Choice::Backend, "Change the back end"),
                (Choice::Quit, "Leave for now"),
            ],
            Some(_) if self.closed => &[
                (Choice::Save, "Save transcript"),
                (Choice::Items, "Action items"),
                (Choice::Ask, "Follow up"),
                (Choice::Workflow, "Start a workflow"),
                (Choice::Quit, "Finish"),
            ],
            Some(_) => &[
                (Choice::Continue, "Continue"),
                (Choice::Topic, "Change topic"),
                (Choice::Ask, "Ask one to elaborate"),
                (Choice::Vote, "Vote"),
                (Choice::WrapUp, "Wrap up"),
            ],
        };
        choices.iter().copied().chain(retry).collect()
    }
}

fn pending(command: &Command) -> Option<&'static str> {
    Some(match command {
        Command::Say(_) => "your words",
        Command::Ask { .. } => "your question",
        Command::Pause => "pause",
        Command::Retry => "retry",
        Command::Invite(_) => "invite",
        Command::Dismiss(_) => "dismiss",
        Command::Attach(_) => "attach",
        Command::ChangeTopic(_) => "change topic",
        Command::Vote => "vote",
        Command::WrapUp => "wrap up",
        Command::Draft { .. } => "draft",
        Command::EditAction { .. }
        | Command::Reassign { .. }
        | Command::DropAction(_)
        | Command::AddAction { .. } => "change an action item",
        Command::Continue | Command::Skip | Command::Perform(_) | Command::End => return None,
    })
}
