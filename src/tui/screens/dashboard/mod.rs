//! An epic run as it goes: the board, the running task's output, and the question if one comes.

mod draw;

use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;

use crate::backend::Progress;
use crate::epic::Board;
use crate::epic::runner::{Run, RunUpdate, now};
use crate::epic::supervisor::{Choice, Millis, Remark, Report, Step, Supervisor, inert};
use crate::error::Result;
use crate::transcript;
use crate::tui::console::Console;
use crate::tui::keys::{Key, key, minor};
use crate::tui::screen::Screen;
use crate::tui::widgets::{Block, Conversation, Scroll};

const CHOICE_KEYS: [&str; 5] = ["1", "2", "3", "4", "5"];

/// Shows the run until it ends or the user leaves. Returns its reports, to print once the
/// screen is gone, and how it went.
pub async fn watch(
    run: &mut Run,
    updates: &mut UnboundedReceiver<RunUpdate>,
) -> (Vec<Report>, Result<()>) {
    let mut dashboard = Dashboard::new(run.setup().workspace.project.name(), now());
    // They were printed too, but the screen is about to cover them.
    for warning in &run.setup().warnings {
        dashboard.update(RunUpdate::Remark(Remark::Warning(warning.clone())));
    }
    let shown = show(&mut dashboard, run, updates).await;
    dashboard.catch_up(updates);
    (dashboard.reports, shown)
}

async fn show(
    dashboard: &mut Dashboard,
    run: &mut Run,
    updates: &mut UnboundedReceiver<RunUpdate>,
) -> Result<()> {
    let mut console = Console::open()?;
    loop {
        {
            let mut driving = std::pin::pin!(run.drive());
            loop {
                dashboard.catch_up(updates);
                console.draw(None, dashboard)?;
                tokio::select! {
                    driven = &mut driving => break driven?,
                    Some(update) = updates.recv() => dashboard.update(update),
                    outcome = console.react(dashboard) => if outcome? == Some(None) {
                        return Ok(());
                    },
                    () = tokio::time::sleep(Duration::from_secs(1)) => {}
                }
            }
        }
        if run.supervisor().question().is_none() {
            return Ok(());
        }
        dashboard.catch_up(updates);
        let chosen = tokio::select! {
            chosen = console.show(dashboard) => match chosen? {
                Some(choice) => Some(choice),
                None => return Ok(()),
            },
            () = run.answered_on_paperclip() => None,
        };
        run.answer(chosen).await?;
    }
}

pub struct Dashboard {
    project: String,
    opened: Millis,
    pub now: Millis,
    supervisor: Supervisor,
    board: Board,
    /// The epics of this run, finished ones included.
    epics: Vec<String>,
    feed: Conversation,
    speaker: String,
    speech: String,
    /// Whether the feed's last block is that speech.
    is_speaking: bool,
    activity: String,
    leaving: bool,
    reports: Vec<Report>,
    /// The feed's block of the latest report.
    last_report: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Scroll(Scroll),
    Choose(Choice),
    /// Asks first, since leaving ends the running task.
    Leaving(bool),
    Leave,
}

impl Dashboard {
    pub fn new(project: String, now: Millis) -> Self {
        Self {
            project,
            opened: now,
            now,
            supervisor: Supervisor::default(),
            board: Board::default(),
            epics: Vec::new(),
            feed: Conversation::default(),
            speaker: String::new(),
            speech: String::new(),
            is_speaking: false,
            activity: String::new(),
            leaving: false,
            reports: Vec::new(),
            last_report: 0,
        }
    }

    fn catch_up(&mut self, updates: &mut UnboundedReceiver<RunUpdate>) {
        while let Ok(update) = updates.try_recv() {
            self.update(update);
        }
        self.now = now();
    }

    pub fn update(&mut self, update: RunUpdate) {
        match update {
            RunUpdate::State(supervisor) => {
                self.epics.extend(
                    supervisor
                        .start()
                        .plan
                        .epics
                        .iter()
                        .map(|epic| epic.id.clone())
                        .filter(|id| !self.epics.contains(id))
                        .collect::<Vec<_>>(),
                );
                self.supervisor = *supervisor;
                // Long findings are read from their top.
                if matches!(self.supervisor.next(), Step::Ask(_)) {
                    self.feed.jump(self.last_report);
                }
            }
            RunUpdate::Board(board) => self.board = board,
            RunUpdate::Speaker(speaker) => {
                self.end_speech();
                self.speaker = speaker;
            }
            RunUpdate::Remark(Remark::Task { title, .. }) => {
                self.push(Block::Divider(title));
                self.activity.clear();
            }
            RunUpdate::Remark(Remark::Report(report)) => {
                self.last_report = self.feed.blocks().len();
                self.push(Block::section("Supervisor", &inert::as_markdown(&report.to_string())));
                self.reports.push(report);
            }
            RunUpdate::Remark(
                Remark::Signal(words) | Remark::Warning(words) | Remark::Detail(words),
            )
            | RunUpdate::Progress(Progress::Notice(words)) => {
                self.push(Block::Entry(transcript::Entry::Note(words)));
            }
            RunUpdate::Progress(Progress::Fallback) => {}
            RunUpdate::Words(words) => {
                self.speech = words;
                self.show_speech();
            }
            RunUpdate::Progress(Progress::Text(more)) => {
                self.speech += &more;
                self.show_speech();
            }
            RunUpdate::Progress(Progress::Withdrawn) => {
                self.feed.truncate(self.feed.blocks().len() - usize::from(self.is_speaking));
                self.end_speech();
            }
            RunUpdate::Progress(Progress::Status(words)) => self.activity = words,
            RunUpdate::Progress(Progress::Retrying { cause, .. }) => {
                self.activity = format!("Trying again: {cause}");
            }
            RunUpdate::Progress(download @ Progress::Download { .. }) => {
                self.activity = download.download_in_words().unwrap_or_default()
            }
        }
    }

    /// A reply goes on in a new block below anything that was shown in between.
    fn show_speech(&mut self) {
        let count = self.feed.blocks().len();
        let at = count - usize::from(std::mem::replace(&mut self.is_speaking, true));
        self.feed.cast.seat_name(&self.speaker);
        let turn =
            transcript::Entry::Turn { speaker: self.speaker.clone(), text: self.speech.clone() };
        self.feed.set_from(at, vec![Block::Entry(turn)]);
    }

    fn push(&mut self, block: Block) {
        self.end_speech();
        self.feed.push(block);
    }

    fn end_speech(&mut self) {
        self.is_speaking = false;
        self.speech.clear();
    }
}

impl Screen for Dashboard {
    type Action = Action;
    /// The answer to the question, or `None` to leave.
    type Outcome = Option<Choice>;

    fn keys(&self) -> Vec<Key<Action>> {
        let mut keys = if self.supervisor.question().is_some() {
            let choices = CHOICE_KEYS
                .into_iter()
                .zip(Choice::ALL)
                .map(|(name, choice)| key(name, "choose", Action::Choose(choice)));
            choices.chain([key("q Esc", "decide later", Action::Leave)]).collect()
        } else if self.leaving {
            vec![key("y", "leave", Action::Leave), key("n Esc", "stay", Action::Leaving(false))]
        } else {
            vec![key("q", "leave", Action::Leaving(true))]
        };
        let ends = [minor("Home", "to the start", Scroll::Top), key("End", "follow", Scroll::End)];
        let scrolling = Scroll::line_keys().into_iter().chain(Scroll::page_keys()).chain(ends);
        keys.extend(scrolling.map(|key| key.map(Action::Scroll)));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Option<Choice>> {
        match action {
            Action::Scroll(scroll) => self.feed.scroll(scroll),
            Action::Leaving(leaving) => self.leaving = leaving,
            Action::Choose(choice) => {
                self.leaving = false;
                self.feed.scroll(Scroll::End);
                return Some(Some(choice));
            }
            Action::Leave => return Some(None),
        }
        None
    }
}
