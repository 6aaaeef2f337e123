//! A saved party, played back word by word with no back end.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use tokio::time::{Instant, sleep_until};

use crate::error::Result;
use crate::text;
use crate::transcript::{Entry, Transcript, UNASSIGNED};
use crate::tui::console::Console;
use crate::tui::keys::{Key, key, minor};
use crate::tui::screen::{Screen, View};
use crate::tui::theme;
use crate::tui::widgets::{Block, Conversation, Field, Menu, Scroll, bar, header, paint, wrap};

const TICK: Duration = Duration::from_millis(50);
/// Each speed's name, and the characters it shows a tick. `1×` is a brisk reader's pace.
const SPEEDS: [(&str, usize); 6] =
    [("½×", 1), ("1×", 2), ("2×", 4), ("4×", 8), ("8×", 16), ("16×", 32)];
/// The rest after a turn, as the characters that could have been shown in it.
const REST: usize = 24;

/// How a replay ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AfterReplay {
    Quit,
    /// The facilitator wants to go on with this party.
    Continue,
}

pub async fn play(console: &mut Console, player: &mut Player) -> Result<AfterReplay> {
    let mut due = Instant::now();
    loop {
        console.draw(None, player)?;
        let playing = player.playing;
        let outcome = tokio::select! {
            outcome = console.react(player) => outcome?,
            () = sleep_until(due), if playing => {
                due = Instant::now() + TICK;
                player.tick();
                None
            }
        };
        match outcome {
            Some(Outcome::Leave(after)) => return Ok(after),
            Some(Outcome::PickRound) => {
                let mut rounds = player.rounds();
                if let Some(divider) = console.over(player, &mut rounds).await? {
                    player.open_at(divider);
                }
            }
            None => {}
        }
    }
}

pub struct Player {
    topic: String,
    date: String,
    script: Vec<Block>,
    /// The blocks played so far. The last may be cut short.
    view: Conversation,
    resting: usize,
    playing: bool,
    speed: usize,
    /// Open while a search is being typed.
    search: Option<Field>,
    sought: String,
    remark: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    PlayPause,
    Forward,
    Back,
    Faster,
    Slower,
    NextRound,
    PreviousRound,
    PickRound,
    Start,
    Finish,
    Scroll(Scroll),
    OpenSearch,
    Search,
    CloseSearch,
    Find { forward: bool },
    Leave(AfterReplay),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    PickRound,
    Leave(AfterReplay),
}

impl Player {
    pub fn new(transcript: &Transcript) -> Self {
        let mut view = Conversation::default();
        let script = script(transcript);
        let speakers = script.iter().filter_map(|block| match block {
            Block::Entry(Entry::Turn { speaker, .. }) => Some(speaker),
            _ => None,
        });
        for label in transcript.participants.iter().chain(speakers) {
            view.cast.seat_name(label);
        }
        Self {
            topic: transcript.topic.clone(),
            date: text::one_line(&transcript.date),
            script,
            view,
            resting: 0,
            playing: true,
            speed: 1,
            search: None,
            sought: String::new(),
            remark: String::new(),
        }
    }

    pub fn tick(&mut self) {
        let step = SPEEDS[self.speed].1;
        let played = self.played();
        if let Some(shown) = self.cut_short() {
            let mut block = self.script[played - 1].clone();
            let next = block.words()[shown..].char_indices().nth(step);
            if let Some((length, _)) = next {
                block.words_mut().truncate(shown + length);
            }
            self.view.truncate(played - 1);
            self.view.push(block);
            self.resting = REST;
        } else if self.resting > 0 {
            self.resting = self.resting.saturating_sub(step);
        } else if let Some(next) = self.script.get(played) {
            let mut block = next.clone();
            if !matches!(block, Block::Divider(_)) {
                block.words_mut().clear();
            }
            self.view.push(block);
        } else {
            self.playing = false;
        }
    }

    fn played(&self) -> usize {
        self.view.blocks().len()
    }

    /// How many bytes of the last block are shown, where that is not all of them.
    fn cut_short(&self) -> Option<usize> {
        let shown = self.view.blocks().last()?.words().len();
        (shown < self.script[self.played() - 1].words().len()).then_some(shown)
    }

    fn is_over(&self) -> bool {
        self.played() == self.script.len() && self.cut_short().is_none()
    }

    /// Shows the first `count` blocks whole, and follows from there.
    fn go_to(&mut self, count: usize) {
        let count = count.min(self.script.len());
        let kept = count.min(self.played().saturating_sub(1));
        self.view.truncate(kept);
        for block in &self.script[kept..count] {
            self.view.push(block.clone());
        }
        self.view.scroll(Scroll::End);
        self.resting = REST;
    }

    /// Goes to a divider and the first thing said under it.
    fn open_at(&mut self, divider: usize) {
        self.go_to(divider + if self.playing { 1 } else { 2 });
    }

    fn dividers(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.script.len()).filter(|index| matches!(self.script[*index], Block::Divider(_)))
    }

    fn current_divider(&self) -> Option<usize> {
        (0..self.played()).rfind(|index| matches!(self.script[*index], Block::Divider(_)))
    }

    pub fn rounds(&self) -> Menu<usize> {
        self.dividers().fold(Menu::new("Jump to", ""), |menu, divider| {
            let first = self.script.get(divider + 1).map_or("", Block::words);
            let start = text::shorten(&text::one_line(first), 50);
            menu.choice(divider, self.script[divider].words(), &start)
        })
    }

    /// Goes to the next block that holds the words sought, or whose speaker they name.
    fn find(&mut self, forward: bool, skip_current: bool) {
        let sought = text::fold(&self.sought);
        let holds = |words: &str| text::fold(words).contains(&sought);
        let hits: Vec<_> = (0..self.script.len())
            .filter(|index| match &self.script[*index] {
                Block::Entry(Entry::Turn { speaker, text }) => holds(speaker) || holds(text),
                block => holds(block.words()),
            })
            .collect();
        if hits.is_empty() {
            self.remark = format!("Nothing matches “{}”", self.sought);
            return;
        }
        let here = self.played().saturating_sub(1);
        let number = if forward {
            hits.partition_point(|hit| *hit < here + usize::from(skip_current))
        } else {
            hits.partition_point(|hit| *hit < here) + hits.len() - 1
        } % hits.len();
        self.playing = false;
        self.go_to(hits[number] + 1);
        self.view.seek_within(hits[number]);
        self.remark = format!("“{}”: {} of {}", self.sought, number + 1, hits.len());
    }
}

fn script(transcript: &Transcript) -> Vec<Block> {
    let mut closing = Block::closing_of(transcript);
    let items: Vec<_> = transcript
        .action_items
        .iter()
        .map(|item| {
            let mark = if item.done { 'x' } else { ' ' };
            let owner = item.owner.as_deref().unwrap_or(UNASSIGNED);
            format!("- [{mark}] **{owner}:** {}", item.action)
        })
        .collect();
    if !items.is_empty() {
        closing.push(Block::section("Action items", &items.join("\n")));
    }
    let follow_up: Vec<_> = transcript.follow_up.iter().cloned().map(Block::Entry).collect();
    let mut script = Block::rounds_of(transcript);
    for (title, blocks) in [("Closing", closing), ("Follow-up", follow_up)] {
        if !blocks.is_empty() {
            script.push(Block::Divider(title.to_owned()));
            script.extend(blocks);
        }
    }
    script
}

impl View for Player {
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let about = Span::styled(format!("Replay · {}", self.date), theme::QUIET);
        let [page, _, status] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)])
                .areas(header(&self.topic, &[about], area, buffer));
        self.view.draw(page, buffer);
        if let Some(search) = &mut self.search {
            let [label, field] =
                Layout::horizontal([Constraint::Length(8), Constraint::Fill(1)]).areas(status);
            paint(&[Span::styled("Search", theme::TITLE).into()], label, buffer);
            return search.draw(field, buffer);
        }
        let state = match self.playing {
            true => "▸ Playing",
            false if self.is_over() => "■ The end",
            false => "‖ Paused ",
        };
        let place = self.current_divider().map_or("", |at| self.script[at].words());
        let left = [
            Span::styled(format!("{state} {}", SPEEDS[self.speed].0), theme::TITLE),
            Span::raw(format!("  {place}  ")),
            Span::styled(&self.remark, theme::WARNING),
        ];
        let width: usize = status.width.into();
        let (played, all) = (self.played() as u64, self.script.len() as u64);
        let progress = bar(played, all, width / 4, theme::ACCENT);
        paint(&[wrap::spread(&left, &progress, width)], status, buffer);
    }
}

impl Screen for Player {
    type Action = Action;
    type Outcome = Outcome;

    fn keys(&self) -> Vec<Key<Action>> {
        if self.search.is_some() {
            return vec![
                key("Enter", "find", Action::Search),
                key("Esc", "back", Action::CloseSearch),
            ];
        }
        let toggle = if self.playing { "pause" } else { "play" };
        let mut keys = vec![
            key("Space", toggle, Action::PlayPause),
            key("q Esc", "leave", Action::Leave(AfterReplay::Quit)),
        ];
        if !self.sought.is_empty() {
            keys.push(key("n", "match", Action::Find { forward: true }));
            keys.push(key("N", "match", Action::Find { forward: false }));
        }
        let go_on = Action::Leave(AfterReplay::Continue);
        if self.is_over() {
            keys.push(key("c", "continue the party", go_on));
        }
        keys.extend([
            key("←", "turn", Action::Back),
            key("→", "turn", Action::Forward),
            key("+ =", "speed", Action::Faster),
            key("-", "speed", Action::Slower),
            key("r", "round", Action::PickRound),
            key("/", "search", Action::OpenSearch),
            minor("[", "round before, round after", Action::PreviousRound),
            minor("]", "round before, round after", Action::NextRound),
            minor("Home", "back to the start", Action::Start),
            if self.view.is_following() {
                minor("End", "skip to the end", Action::Finish)
            } else {
                key("End", "follow", Action::Scroll(Scroll::End))
            },
        ]);
        if !self.is_over() {
            keys.push(key("c", "continue the party", go_on));
        }
        let scrolling = Scroll::line_keys().into_iter().chain(Scroll::page_keys());
        keys.extend(scrolling.map(|key| key.map(Action::Scroll)));
        keys
    }

    fn act(&mut self, action: Action) -> Option<Outcome> {
        self.remark.clear();
        let is_divider = |index: usize| matches!(self.script.get(index), Some(Block::Divider(_)));
        match action {
            Action::PlayPause => {
                self.playing = !self.playing;
                if self.playing && self.is_over() {
                    self.go_to(0);
                }
                self.view.scroll(Scroll::End);
            }
            Action::Forward if self.cut_short().is_some() => self.go_to(self.played()),
            Action::Forward => {
                self.go_to(self.played() + 1 + usize::from(is_divider(self.played())))
            }
            Action::Back => {
                let count = self.played().saturating_sub(1);
                let bare = count > 0 && is_divider(count - 1);
                self.playing = false;
                self.go_to((count - usize::from(bare)).max(1));
            }
            Action::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Action::Slower => self.speed = self.speed.saturating_sub(1),
            Action::NextRound => {
                let next = self.dividers().find(|at| *at >= self.played())?;
                self.open_at(next);
            }
            Action::PreviousRound => {
                let current = self.current_divider()?;
                let last = self.dividers().rfind(|at| *at < current);
                self.open_at(last.unwrap_or(current));
            }
            Action::Start => self.open_at(0),
            Action::Finish => {
                self.playing = false;
                self.go_to(self.script.len());
            }
            Action::Scroll(scroll) => self.view.scroll(scroll),
            Action::OpenSearch => self.search = Some(Field::line("words, or a speaker's name")),
            Action::CloseSearch => self.search = None,
            Action::Search => {
                self.sought = text::one_line(&self.search.take()?.text());
                self.view.highlight(&self.sought);
                if !self.sought.is_empty() {
                    self.find(true, false);
                }
            }
            Action::Find { forward } => self.find(forward, true),
            Action::PickRound => return Some(Outcome::PickRound),
            Action::Leave(after) => return Some(Outcome::Leave(after)),
        }
        None
    }

    fn field(&mut self) -> Option<&mut Field> {
        self.search.as_mut()
    }
}
