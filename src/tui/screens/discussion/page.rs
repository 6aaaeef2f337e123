//! The party as blocks of the conversation. Only the rounds that changed are made again, so an
//! event costs no more in a long party than in a short one.

use std::collections::HashMap;

use crate::party::{Command, Line, Party, Round, Task, messages};
use crate::session::protocol;
use crate::transcript::{Entry, RECOMMENDATION};
use crate::tui::widgets::{Block, Conversation};

#[derive(Default)]
pub struct Page {
    pub view: Conversation,
    /// Of each round on the page: its first block, and the lines it had.
    rounds: Vec<(usize, usize)>,
    /// Blocks that are no part of the transcript, by the count of rounds and of lines before them.
    asides: Vec<((usize, usize), Block)>,
    /// The block of each turn, by its number.
    turns: HashMap<usize, usize>,
    closing: Option<usize>,
    /// The blocks after this many are provisional.
    settled: usize,
}

impl Page {
    /// Puts a block after what has been said so far. It shows at the next [`Self::settle`].
    pub fn put_aside(&mut self, party: &Party, block: Block) {
        let lines = party.rounds().last().map_or(0, |round| round.lines.len());
        self.asides.push(((party.rounds().len(), lines), block));
    }

    pub fn settle(&mut self, party: &Party, closed: bool) {
        for guest in party.participants() {
            self.view.cast.seat_guest(guest);
        }
        let pairs = self.rounds.iter().zip(party.rounds());
        let same = pairs.take_while(|((_, had), round)| *had == round.lines.len()).count();
        let first = same.min(self.rounds.len().saturating_sub(1));
        let start = if first > 0 { self.rounds[first].0 } else { 0 };
        self.rounds.truncate(first);

        let mut blocks = Vec::new();
        if first == 0 {
            blocks.extend(self.asides_in((0, 0), (1, 0)));
        }
        for (index, round) in party.rounds().iter().enumerate().skip(first) {
            self.rounds.push((start + blocks.len(), round.lines.len()));
            blocks.extend(heading(party, round));
            for (place, line) in round.lines.iter().enumerate() {
                blocks.extend(self.asides_in((index + 1, place), (index + 1, place + 1)));
                self.add(party, line, start, &mut blocks);
            }
            blocks.extend(self.asides_in((index + 1, round.lines.len()), (index + 2, 0)));
        }
        for line in party.early() {
            self.add(party, line, start, &mut blocks);
        }
        self.closing = closed.then_some(start + blocks.len());
        if closed {
            blocks.push(Block::Divider("Closing".to_owned()));
            blocks.extend(protocol::closing(party).into_iter().map(Block::Section));
            blocks.extend(
                (!party.follow_up().is_empty()).then(|| Block::Divider("Follow-up".to_owned())),
            );
            for line in party.follow_up() {
                self.add(party, line, start, &mut blocks);
            }
        }
        self.settled = start + blocks.len();
        self.view.set_from(start, blocks);
    }

    /// Shows the reply so far, and after it the words that wait for its end.
    pub fn stream(&mut self, calling: Option<&Task>, streamed: String, queued: &[Command]) {
        let reply = calling.and_then(|task| match task {
            _ if task.is_speech() => Some(Block::Entry(Entry::Turn {
                speaker: task.speaker().to_owned(),
                text: streamed,
            })),
            _ if streamed.is_empty() => None,
            Task::Summary { .. } | Task::Gist { .. } => {
                Some(Block::Entry(Entry::Summary(streamed)))
            }
            Task::Closing | Task::Takeaway => Some(Block::section(RECOMMENDATION, &streamed)),
            Task::Draft { .. } | Task::Section { .. } => Some(Block::section("Draft", &streamed)),
            _ => None,
        });
        let waiting = queued.iter().filter_map(|command| match command {
            Command::Say(words) => Some(words.clone()),
            Command::Ask { speakers, question } => Some(messages::asked(speakers, question)),
            _ => None,
        });
        let waiting = waiting.map(|words| Block::Entry(Entry::Facilitator(words)));
        self.view.set_from(self.settled, reply.into_iter().chain(waiting).collect());
    }

    pub fn point_at(&mut self, turn: usize) {
        if let Some(block) = self.turns.get(&turn) {
            self.view.point_at(*block);
        }
    }

    pub fn show_closing(&mut self) {
        if let Some(block) = self.closing {
            self.view.jump(block);
        }
    }

    fn add(&mut self, party: &Party, line: &Line, start: usize, blocks: &mut Vec<Block>) {
        if let Line::Turn(number) = line {
            self.turns.insert(*number, start + blocks.len());
        }
        blocks.extend(party.entry(line).map(Block::Entry));
    }

    fn asides_in(&self, from: (usize, usize), to: (usize, usize)) -> Vec<Block> {
        let near = self.asides.partition_point(|((round, _), _)| *round < from.0);
        let asides = self.asides[near..].iter().take_while(|((round, _), _)| *round == from.0);
        asides
            .filter(|(place, _)| (from..to).contains(place))
            .map(|(_, block)| block.clone())
            .collect()
    }
}

fn heading(party: &Party, round: &Round) -> Vec<Block> {
    let question = Some(round.plan.asked()).filter(|question| !question.is_empty());
    [Block::Divider(party.title_of(round).replacen(": ", " · ", 1))]
        .into_iter()
        .chain(question.map(Block::Question))
        .collect()
}
