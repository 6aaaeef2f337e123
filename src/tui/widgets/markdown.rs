//! Markdown as wrapped, styled lines. Half a document, as when a reply is still arriving, is
//! drawn as far as it goes. HTML is shown as the text it is.

use std::mem;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use super::wrap;
use crate::text;
use crate::tui::theme;

const COLUMN_GAP: &str = " │ ";

pub fn render(markdown: &str, width: usize) -> Vec<Line<'static>> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut page = Page { width, ..Page::default() };
    for event in Parser::new_ext(&text::clean(markdown), options) {
        page.take(event);
    }
    page.flush();
    page.lines
}

type Cell = Vec<Span<'static>>;

#[derive(Default)]
struct Page {
    width: usize,
    lines: Vec<Line<'static>>,
    /// The paragraph or table cell being read.
    spans: Cell,
    styles: Vec<Style>,
    /// What the open quotes and list items put before the next line, and before later ones.
    margins: Vec<(Span<'static>, Span<'static>)>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    table: Vec<Vec<Cell>>,
    wants_gap: bool,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Code(code) => self.write(&code, theme::CODE),
            Event::Text(words)
            | Event::Html(words)
            | Event::InlineHtml(words)
            | Event::InlineMath(words)
            | Event::DisplayMath(words)
            | Event::FootnoteReference(words) => self.write(&words, theme::PLAIN),
            // People and models who break a line mean it.
            Event::SoftBreak | Event::HardBreak => self.write("\n", theme::PLAIN),
            Event::TaskListMarker(done) => {
                // The box takes the bullet's place.
                if let Some((next, later)) = self.margins.last_mut() {
                    next.content = if done { "[x] " } else { "[ ] " }.into();
                    later.content = "    ".into();
                }
            }
            Event::Rule => {
                self.flush();
                self.write(&"─".repeat(self.room().min(24)), theme::QUIET);
                self.end_block();
            }
        }
    }

    fn open(&mut self, tag: Tag) {
        let with = |modifier: Modifier| Style::new().add_modifier(modifier);
        match tag {
            Tag::Emphasis => self.styles.push(with(Modifier::ITALIC)),
            Tag::Strong | Tag::TableHead => self.styles.push(theme::STRONG),
            Tag::Strikethrough => self.styles.push(with(Modifier::CROSSED_OUT)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.styles.push(with(Modifier::UNDERLINED));
                self.links.push(dest_url.into_string());
            }
            Tag::Heading { .. } => {
                self.flush();
                self.styles.push(theme::STRONG);
            }
            Tag::CodeBlock(_) => {
                self.indent("  ".to_owned(), None);
                self.styles.push(theme::CODE);
            }
            Tag::BlockQuote(_) => self.indent("│ ".to_owned(), Some("│ ")),
            Tag::List(first) => {
                self.flush();
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", mem::replace(next, *next + 1)),
                    _ => "• ".to_owned(),
                };
                self.indent(marker, None);
            }
            Tag::Table(_) => {
                self.flush();
                self.table = vec![Vec::new()];
            }
            Tag::TableRow => self.table.push(Vec::new()),
            _ => self.flush(),
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableHead => {
                self.styles.pop();
            }
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                let address = self.links.pop().unwrap_or_default();
                if self.spans.last().is_none_or(|last| last.content != address) {
                    self.write(&format!(" ({address})"), theme::QUIET);
                }
            }
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.end_block();
            }
            TagEnd::CodeBlock => {
                self.styles.pop();
                self.end_block();
                self.margins.pop();
            }
            TagEnd::BlockQuote(_) => {
                self.end_block();
                self.margins.pop();
            }
            TagEnd::Item => {
                self.flush();
                // An item with no words is still a reply: "42."
                if self.margins.last().is_some_and(|(next, later)| next != later) {
                    self.put(Line::default());
                }
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            TagEnd::TableCell => {
                let cell = mem::take(&mut self.spans);
                if let Some(row) = self.table.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::TableRow => {}
            TagEnd::Table => {
                for line in table(&mem::take(&mut self.table), self.room()) {
                    self.put(line);
                }
                self.end_block();
            }
            _ => self.end_block(),
        }
    }

    fn write(&mut self, words: &str, own: Style) {
        let style = self.styles.iter().fold(own, |style, outer| outer.patch(style));
        // Cleaned again, since `&#27;` has only now become a control character.
        self.spans.push(Span::styled(text::clean(words).replace('\t', "    "), style));
    }

    fn indent(&mut self, first: String, later: Option<&'static str>) {
        self.flush();
        self.leave_gap();
        // Deep nesting stops indenting before it leaves no room for words.
        let (first, later) = match later {
            _ if self.room() < self.width / 2 => Default::default(),
            Some(later) => (first, later.to_owned()),
            None => (first.clone(), " ".repeat(wrap::width(&first))),
        };
        self.margins.push((Span::styled(first, theme::QUIET), Span::styled(later, theme::QUIET)));
    }

    fn room(&self) -> usize {
        let taken: usize = self.margins.iter().map(|(_, later)| later.width()).sum();
        self.width.saturating_sub(taken)
    }

    fn end_block(&mut self) {
        self.flush();
        self.wants_gap = true;
    }

    fn flush(&mut self) {
        if self.spans.is_empty() {
            return;
        }
        let mut lines = wrap::wrap(&mem::take(&mut self.spans), self.room());
        lines.pop_if(|last| last.spans.is_empty());
        lines.into_iter().for_each(|line| self.put(line));
    }

    fn leave_gap(&mut self) {
        if mem::take(&mut self.wants_gap) && !self.lines.is_empty() {
            let margin: Line = self.margins.iter().map(|(_, later)| later.clone()).collect();
            self.lines.push(margin);
        }
    }

    fn put(&mut self, line: Line<'static>) {
        self.leave_gap();
        let mut whole: Line = self
            .margins
            .iter_mut()
            .filter(|(next, _)| !next.content.is_empty())
            .map(|(next, later)| mem::replace(next, later.clone()))
            .collect();
        whole.extend(line.spans);
        self.lines.push(whole);
    }
}

/// Columns as wide as their cells; where that is too wide, the widest give way and wrap.
fn table(rows: &[Vec<Cell>], width: usize) -> Vec<Line<'static>> {
    let count = rows.first().map_or(0, Vec::len);
    let room = width.saturating_sub(wrap::width(COLUMN_GAP) * count.saturating_sub(1));
    let gap = Span::styled(COLUMN_GAP, theme::QUIET);
    if room < count * 4 {
        return rows.iter().flat_map(|row| wrap::wrap(&row.join(&gap), width)).collect();
    }
    let mut widths: Vec<_> = (0..count)
        .map(|column| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| wrap::width_of(cell)).fold(0, usize::max)
        })
        .map(|wanted| wanted.min(room))
        .collect();
    while widths.iter().sum::<usize>() > room
        && let Some(widest) = widths.iter_mut().max()
    {
        *widest -= 1;
    }
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| wrap::wrap(cell, *width)).collect();
        for number in 0..cells.iter().map(Vec::len).max().unwrap_or_default() {
            let parts: Vec<_> = cells
                .iter()
                .zip(&widths)
                .map(|(cell, width)| {
                    let words: &[Span] = cell.get(number).map_or(&[], |line| &line.spans);
                    wrap::spread(words, &[], *width).spans
                })
                .collect();
            lines.push(parts.join(&gap).into());
        }
    }
    lines
}
