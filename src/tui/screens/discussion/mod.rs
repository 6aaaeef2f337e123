//! The party under way, from its first turn to its closing: the conversation, and under it a box
//! that says what is happening, offers the choices of the moment, and takes the facilitator's words.

mod draw;
mod input;
mod page;
pub mod popups;
mod side;

pub use draw::BEAT;
pub use input::Outcome;

use std::time::Duration;

use crate::backend::Progress;
use crate::party::{Command, Party, Step, Task, Waiting};
use crate::session::steering::Completion;
use crate::session::{Choice, Snapshot, Update, protocol};
use crate::transcript::Entry;
use crate::tui::widgets::{Block, Choices, Field, List, Remark, Scroll};
use page::Page;
use side::Side;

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
    remark: Option<Remark>,
    /// The latest word from the back end, for as long as it holds.
    progress: Option<Progress>,
    /// The session's revision when the page was settled. It is `None` once that is out of date.
    settled: Option<u64>,
    preparing: bool,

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
            settled: None,
            preparing: true,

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
            Update::Progress(Progress::Fallback) => self.notice(
                "This back end cannot keep a conversation, so each turn starts afresh.",
                party,
            ),
            Update::Notice(words) | Update::Progress(Progress::Notice(words)) => {
                self.notice(words, party)
            }
            // The page shows the failure of a turn or a summary from the party's own lines.
            Update::Failed(words) if !party.has_noted(words) => self.notice(words, party),
            Update::Calling { .. } => {
                self.progress = None;
                // The first choice is lit again afterwards, even if the call ends before a frame is drawn.
                self.choices.offer(Vec::new());
            }
            Update::Progress(Progress::Withdrawn) => {}
            Update::Waiting { reason: Waiting::Person(cue), .. } if !cue.ballot.is_empty() => {
                self.page.put_aside(
                    party,
                    Block::section(&format!("{}'s ballot", cue.speaker), &cue.ballot),
                );
                self.settled = None;
            }
            Update::Progress(Progress::Text(_)) => self.progress = None,
            Update::Progress(progress) => self.progress = Some(progress.clone()),
            // The closing gives the tally itself.
            Update::Voted(vote) if party.next() != Step::Call(Task::Closing) => {
                self.page.put_aside(party, Block::Section(vote.clone()));
                self.settled = None;
            }
            _ => self.progress = None,
        }
    }

    /// Something to read that is no part of the transcript.
    pub fn notice(&mut self, words: &str, party: &Party) {
        if self.closed {
            self.remark = Some(Remark::Bad(words.to_owned()));
        } else {
            self.page.put_aside(party, Block::Entry(Entry::Note(words.to_owned())));
            self.settled = None;
        }
    }

    pub fn refresh(&mut self, now: Snapshot) {
        if self.settled.replace(now.revision) != Some(now.revision) {
            self.settle(&now.party);
        }
        self.preparing = now.capabilities.is_none();
        self.page.stream(now.calling.as_ref(), now.streamed, &now.queued);
        self.calling = now.calling;
        self.pending = now.queued.iter().filter_map(pending).collect();
        self.choices.offer(
            protocol::choices(&now.party)
                .into_iter()
                .map(|choice| (choice, label(choice)))
                .collect(),
        );
    }

    pub fn announce(&mut self, news: String) {
        self.remark = Some(Remark::Good(news));
    }

    pub fn refuse(&mut self, reason: String) {
        self.remark = Some(Remark::Bad(reason));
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
        self.closed = party.is_closed();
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
        self.input.placeholder = match (self.closed, party.followed_up()) {
            _ if let Some(Waiting::Person(cue)) = &self.waiting => {
                format!("Type for {}, or /say to speak yourself", cue.speaker)
            }
            (true, Some(guest)) => format!("Type to {guest}, one to one"),
            (true, None) => "Type @name to talk one to one, or / for commands".to_owned(),
            (false, _) => "Type to the room, @name for one guest, or / for commands".to_owned(),
        };
    }
}

fn label(choice: Choice) -> &'static str {
    match choice {
        Choice::Continue => "Continue",
        Choice::TryAgain => "Try again",
        Choice::Pause => "Pause",
        Choice::Skip => "Skip",
        Choice::Retry => "Retry",
        Choice::Pass => "Pass",
        Choice::Topic => "Change topic",
        Choice::Ask => "Ask one to elaborate",
        Choice::FollowUp => "Follow up",
        Choice::Vote => "Vote",
        Choice::WrapUp => "Wrap up",
        Choice::Ledger => "Ledger",
        Choice::Tokens => "Tokens",
        Choice::Save => "Save transcript",
        Choice::Memo => "Memo",
        Choice::Items => "Action items",
        Choice::Workflow => "Workflow",
        Choice::Backend => "Change the back end",
        Choice::Leave => "Leave for now",
        Choice::Finish => "Finish",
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
        Command::Vote | Command::VoteOn(_) => "vote",
        Command::Technique(_) => "technique",
        Command::WrapUp => "wrap up",
        Command::Draft { .. } => "draft",
        Command::EditMemo(_) | Command::RewriteMemo(_) => "change the memo",
        Command::EditAction { .. }
        | Command::Reassign { .. }
        | Command::DropAction(_)
        | Command::AddAction { .. } => "change an action item",
        _ => return None,
    })
}
