//! The conversation, live or replayed.
//!
//! The scroll position is a block and a line within it, never a count of lines from the top.
//! So only the blocks in view are ever wrapped, a frame costs the same in round 300 as in
//! round 3, and a resize keeps the reader's place.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::{Scroll, markdown, paint, wrap};
use crate::text;
use crate::transcript::{Entry, RECOMMENDATION, Section, Transcript};
use crate::tui::theme::{self, Cast, Look};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    /// A rule across the page: a round, the closing.
    Divider(String),
    Entry(Entry),
    /// What Gaia asks of a round.
    Question(String),
    /// Gaia's words under a heading: the takeaways, the dissent.
    Section(Section),
}

impl Block {
    fn round(number: u32) -> Self {
        Self::Divider(format!("Round {number}"))
    }

    pub fn section(title: &str, body: &str) -> Self {
        Self::Section(Section { title: title.to_owned(), body: body.to_owned() })
    }

    pub fn rounds_of(transcript: &Transcript) -> Vec<Self> {
        let mut blocks = Vec::new();
        for round in &transcript.rounds {
            blocks.push(Self::round(round.number));
            blocks.extend(round.entries.iter().cloned().map(Self::Entry));
        }
        blocks
    }

    /// The takeaways and the sections under them.
    pub fn closing_of(transcript: &Transcript) -> Vec<Self> {
        let takeaways = (!transcript.summary.is_empty())
            .then(|| Self::section(RECOMMENDATION, &transcript.summary));
        let sections = transcript.sections.iter().cloned().map(Self::Section);
        takeaways.into_iter().chain(sections).collect()
    }

    pub fn words(&self) -> &str {
        match self {
            Self::Divider(words)
            | Self::Question(words)
            | Self::Section(Section { body: words, .. })
            | Self::Entry(
                Entry::Turn { text: words, .. }
                | Entry::Facilitator(words)
                | Entry::Note(words)
                | Entry::Summary(words),
            ) => words,
        }
    }

    pub fn words_mut(&mut self) -> &mut String {
        match self {
            Self::Divider(words)
            | Self::Question(words)
            | Self::Section(Section { body: words, .. })
            | Self::Entry(
                Entry::Turn { text: words, .. }
                | Entry::Facilitator(words)
                | Entry::Note(words)
                | Entry::Summary(words),
            ) => words,
        }
    }

    fn has_speaker(&self) -> bool {
        !matches!(self, Self::Divider(_) | Self::Question(_) | Self::Entry(Entry::Note(_)))
    }

    /// The block's lines, after the blank one that sets it off from the last.
    fn lines(&self, cast: &Cast, width: usize) -> Vec<Line<'static>> {
        let speech = |look: Look, aside: &str| {
            let aside = Span::styled(format!("  {}", text::one_line(aside)), theme::QUIET);
            let mut lines = vec![wrap::clip(&[look.badge(), aside], width)];
            let (words, width) = (self.words(), width.saturating_sub(3));
            let tally = matches!(self, Self::Section(_)).then(|| tally(words, width));
            for mut line in tally.flatten().unwrap_or_else(|| markdown::render(words, width)) {
                line.spans.insert(0, Span::styled("▎  ", look.style));
                lines.push(line);
            }
            lines
        };
        let mut lines = match self {
            Self::Divider(title) => vec![super::rule(title, width)],
            Self::Question(question) => {
                let words = Span::styled(text::clean(question), theme::ACCENT.italic());
                // It belongs to the divider above, so no blank line comes between.
                return wrap::hang(Span::styled("✦  ", theme::ACCENT), &[words], width);
            }
            Self::Section(section) => {
                speech(Look { label: text::one_line(&section.title), ..Look::gaia() }, "")
            }
            Self::Entry(Entry::Turn { speaker, .. }) => {
                let look = cast.look(speaker);
                speech(look.clone(), &look.title)
            }
            Self::Entry(Entry::Facilitator(_)) => speech(Look::facilitator(), ""),
            Self::Entry(Entry::Summary(_)) => speech(Look::gaia(), "sums up"),
            Self::Entry(Entry::Note(note)) => wrap::hang(
                Span::styled("·  ", theme::WARNING),
                &[Span::styled(text::clean(note), theme::QUIET).patch_style(Modifier::ITALIC)],
                width,
            ),
        };
        lines.insert(0, Line::default());
        lines
    }
}

/// A vote as a transcript lists it, `- ██░░ 50% An idea`, with the bars in a column of their own.
fn tally(list: &str, width: usize) -> Option<Vec<Line<'static>>> {
    let standing = |line: &str| {
        let (cells, rest) = line.strip_prefix("- ")?.split_once(' ')?;
        let (percent, idea) = rest.split_once("% ")?;
        let lead = Span::styled(format!("{cells} {percent:>3}%  "), theme::ACCENT);
        let is_bar = cells.starts_with(['█', '░']) && lead.width() * 2 <= width;
        is_bar.then(|| wrap::hang(lead, &[Span::raw(text::one_line(idea))], width))
    };
    let standings: Option<Vec<Vec<Line>>> = text::clean(list).lines().map(standing).collect();
    standings.map(|standings| standings.concat())
}

/// A block, and a line within it.
type Place = (usize, usize);

#[derive(Default)]
pub struct Conversation {
    pub cast: Cast,
    blocks: Vec<Block>,
    /// Each block's lines, and the width they were wrapped to.
    wrapped: Vec<Option<(usize, Vec<Line<'static>>)>>,
    /// `None` while the view follows the newest words.
    top: Option<Place>,
    marked: Option<usize>,
    sought: String,
    width: usize,
    height: usize,
}

impl Conversation {
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn push(&mut self, block: Block) {
        self.blocks.push(block);
        self.wrapped.push(None);
    }

    pub fn truncate(&mut self, count: usize) {
        self.blocks.truncate(count);
        self.wrapped.truncate(count);
    }

    /// Replaces the blocks from `start` on, keeping the lines of those that are as they were.
    pub fn set_from(&mut self, start: usize, blocks: Vec<Block>) {
        let pairs = self.blocks.iter().skip(start).zip(&blocks);
        let same = pairs.take_while(|(old, new)| old == new).count();
        self.truncate(start + same);
        for block in blocks.into_iter().skip(same) {
            self.push(block);
        }
    }

    pub fn is_following(&self) -> bool {
        self.top.is_none()
    }

    /// Brings a block to the top of the view.
    pub fn jump(&mut self, block: usize) {
        (self.top, self.marked) = (Some((block, 0)), None);
    }

    /// [`Self::jump`], with the block's heading lit.
    pub fn point_at(&mut self, block: usize) {
        self.jump(block);
        self.marked = Some(block);
    }

    pub fn is_pointing(&self) -> bool {
        self.marked.is_some()
    }

    /// Lights these words wherever they are in view, whatever their case.
    pub fn highlight(&mut self, words: &str) {
        self.sought = words.to_lowercase();
    }

    /// Scrolls on from the top of a block until a highlighted line is in view.
    pub fn seek_within(&mut self, block: usize) {
        let sought = self.sought.clone();
        let holds = |line: &Line| line.to_string().to_lowercase().contains(&sought);
        let line = self.lines(block).iter().position(holds).unwrap_or_default();
        self.top = Some((block, line.saturating_sub(self.height / 2)));
    }

    pub fn scroll(&mut self, scroll: Scroll) {
        let end = self.end();
        let from = self.top.unwrap_or(end).min(end);
        let by = scroll.lines(self.height);
        let to = match scroll {
            Scroll::Top => (0, 0),
            Scroll::End => end,
            _ if by < 0 => self.above(from, by.unsigned_abs()),
            _ => self.below(from, by.unsigned_abs()),
        };
        self.top = (to < end).then_some(to);
        self.marked = self.top.and(self.marked);
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        (self.width, self.height) = (area.width.into(), area.height.into());
        let end = self.end();
        self.top = self.top.filter(|top| *top < end || self.marked.is_some());
        let (first, skipped) = self.top.unwrap_or(end).min(end);
        let height = self.height;
        let mut shown = Vec::new();
        for block in first..self.blocks.len() {
            let marked = self.marked == Some(block);
            let lines = self.lines(block);
            // After a resize the block may be shorter than it was.
            let from = if block == first { skipped } else { 0 }.min(lines.len() - 1);
            let wanted = lines.iter().enumerate().skip(from).take(height - shown.len());
            let wanted: Vec<_> = wanted
                .map(|(number, line)| match number {
                    1 if marked => line.clone().patch_style(Modifier::REVERSED),
                    _ => line.clone(),
                })
                .collect();
            shown.extend(wanted);
            if shown.len() == height {
                break;
            }
        }
        // Whoever walks in during a long turn can still see whose it is.
        if skipped > 1 && shown.len() > 2 && self.blocks[first].has_speaker() {
            shown[0] = self.lines(first)[1].clone();
        }
        if !self.sought.is_empty() {
            for line in &mut shown {
                *line = wrap::highlight(line, &self.sought, theme::FOUND);
            }
        }
        paint(&shown, area, buffer);
        if (first, skipped) < end
            && let Some(last) = area.rows().next_back()
        {
            let more = Span::styled(" ↓ more below ", theme::CHOSEN);
            Clear.render(last, buffer);
            Line::from(more).right_aligned().render(last, buffer);
        }
    }

    fn lines(&mut self, block: usize) -> &[Line<'static>] {
        let cached = &mut self.wrapped[block];
        cached.take_if(|(width, _)| *width != self.width);
        let fresh = || (self.width, self.blocks[block].lines(&self.cast, self.width));
        &cached.get_or_insert_with(fresh).1
    }

    /// The top of the view when the last line is at its bottom.
    fn end(&mut self) -> Place {
        self.above((self.blocks.len(), 0), self.height)
    }

    fn above(&mut self, (mut block, mut line): Place, mut by: usize) -> Place {
        while by > line && block > 0 {
            by -= line;
            block -= 1;
            line = self.lines(block).len();
        }
        (block, line.saturating_sub(by))
    }

    fn below(&mut self, (mut block, mut line): Place, by: usize) -> Place {
        line += by;
        while block < self.blocks.len() && line >= self.lines(block).len() {
            line -= self.lines(block).len();
            block += 1;
        }
        (block, line)
    }
}
