//! A transcript as a Word file: the memo first, in Word's own headings, lists and tables. It has no
//! field, link or picture, so opening it runs nothing and tells nobody.

use std::mem;

use docx_rs::{
    AbstractNumbering, Docx, IndentLevel, Level, LevelJc, LevelText, LineSpacing, NumberFormat,
    Numbering, NumberingId, Paragraph, Run, RunFonts, Shading, SpecialIndentType, Start, Style,
    StyleType, Table, TableCell, TableCellMargins, TableLayoutType, TableRow, WidthType,
};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::outline::{self, FACILITATOR, MODERATOR_SUMMARY, UNASSIGNED};
use super::{Entry, LEDGER, RECOMMENDATION, Transcript};
use crate::text;

/// The width between an A4 page's margins, in twentieths of a point.
const PAGE_WIDTH: usize = 9_000;
const MARGIN: i32 = 1_440;
const LIST_DEPTH: usize = 6;
/// The first numbering that the library does not define itself.
const BULLETS: usize = 2;

impl Transcript {
    pub fn to_word(&self) -> Docx {
        let mut file = WordFile::new();
        file.styled("Title", &self.topic);
        file.styled("Note", &format!("{} · {}", self.date, self.participants.join(", ")));
        file.styled("Note", &self.about);
        file.styled("Heading1", RECOMMENDATION);
        file.markdown(&self.summary);
        let (memo, appendices) = self.memo_and_appendices();
        for section in memo {
            file.styled("Heading1", &section.title);
            file.markdown(&section.body);
        }
        file.styled("Heading1", "Action items");
        let items = self.action_items.iter().map(|item| {
            [
                item.owner.as_deref().unwrap_or(UNASSIGNED),
                &item.action,
                if item.done { "Done" } else { "Open" },
            ]
        });
        if self.action_items.is_empty() {
            file.styled("Normal", "None.");
        } else {
            file.table(
                [["Owner", "Action", "Status"]]
                    .into_iter()
                    .chain(items)
                    .map(|row| row.map(inline).into())
                    .collect(),
            );
        }
        if !self.rounds.is_empty() {
            file.add(
                Paragraph::new()
                    .style("Heading1")
                    .page_break_before(true)
                    .add_run(run("The discussion")),
            );
            let rounds =
                self.rounds.iter().map(|round| (format!("Round {}", round.number), &round.entries));
            let follow_up =
                (!self.follow_up.is_empty()).then(|| ("Follow-up".to_owned(), &self.follow_up));
            let people = self.people();
            for (title, entries) in rounds.chain(follow_up) {
                file.styled("Heading2", &title);
                entries.iter().for_each(|entry| file.entry(entry, &people));
            }
        }
        for appendix in appendices {
            file.styled("Heading1", LEDGER);
            file.markdown(&appendix.body);
        }
        file.docx
    }
}

/// A stretch of text in one style.
#[derive(Clone, Default)]
struct Span {
    words: String,
    bold: bool,
    italic: bool,
}

struct WordFile {
    docx: Docx,
    /// The id of the latest numbering. Each numbered list has its own, so that it counts from its start.
    numbering: usize,
}

impl WordFile {
    fn new() -> Self {
        let style = |id: &str, name: &str, half_points: usize, before: u32| {
            Style::new(id, StyleType::Paragraph)
                .name(name)
                .based_on("Normal")
                .size(half_points)
                .line_spacing(LineSpacing::new().before(before).after(100))
        };
        let heading = |level: usize, half_points: usize| {
            let (id, name) = (format!("Heading{level}"), format!("heading {level}"));
            let mut heading = style(&id, &name, half_points, 280)
                .next("Normal")
                .bold()
                .color("3B2F63")
                .outline_lvl(level - 1);
            heading.paragraph_property = heading.paragraph_property.keep_next(true);
            heading
        };
        let docx = Docx::new()
            .page_margin(
                docx_rs::PageMargin::new().left(MARGIN).right(MARGIN).top(MARGIN).bottom(MARGIN),
            )
            .default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri"))
            .default_size(22)
            .default_line_spacing(LineSpacing::new().after(100))
            .add_style(style("Title", "Title", 40, 0).bold())
            .add_style(style("Note", "Note", 19, 0).color("595959"))
            .add_style(heading(1, 30))
            .add_style(heading(2, 26))
            .add_style(heading(3, 22));
        let mut file = Self { docx, numbering: BULLETS - 1 };
        file.define_list(None);
        file
    }

    /// Defines a list of bullets, or of numbers from `start`, and gives its id.
    fn define_list(&mut self, start: Option<u64>) -> usize {
        self.numbering += 1;
        let level = |depth: usize| {
            let (format, mark) = start
                .map_or(("bullet", "•".to_owned()), |_| ("decimal", format!("%{}.", depth + 1)));
            let start = Start::new(start.unwrap_or(1) as usize);
            Level::new(
                depth,
                start,
                NumberFormat::new(format),
                LevelText::new(mark),
                LevelJc::new("left"),
            )
            .indent(
                Some(400 * (depth as i32 + 1)),
                Some(SpecialIndentType::Hanging(400)),
                None,
                None,
            )
        };
        let levels = (0..LIST_DEPTH)
            .map(level)
            .fold(AbstractNumbering::new(self.numbering), AbstractNumbering::add_level);
        self.docx = mem::take(&mut self.docx)
            .add_abstract_numbering(levels)
            .add_numbering(Numbering::new(self.numbering, self.numbering));
        self.numbering
    }

    fn add(&mut self, paragraph: Paragraph) {
        self.docx.document = mem::take(&mut self.docx.document).add_paragraph(paragraph);
        self.docx.document_rels.has_numberings = true;
    }

    fn styled(&mut self, style: &str, words: &str) {
        if !words.is_empty() {
            self.add(Paragraph::new().style(style).add_run(run(words)));
        }
    }

    fn entry(&mut self, entry: &Entry, people: &[&str]) {
        let (speaker, words) = match entry {
            Entry::Note(note) => return self.styled("Note", note),
            Entry::Turn { speaker, text } if people.contains(&speaker.as_str()) => {
                (format!("{speaker} (a real person)"), text)
            }
            Entry::Turn { speaker, text } => (speaker.clone(), text),
            Entry::Facilitator(words) => (FACILITATOR.to_owned(), words),
            Entry::Summary(words) => (MODERATOR_SUMMARY.to_owned(), words),
        };
        self.add(
            Paragraph::new()
                .keep_next(true)
                .line_spacing(LineSpacing::new().before(160).after(20))
                .add_run(run(&speaker).bold()),
        );
        self.markdown(words);
    }

    fn markdown(&mut self, markdown: &str) {
        let (mut spans, mut rows, mut lists, mut is_item_start) =
            (Spans::default(), Vec::new(), Vec::new(), false);
        for event in outline::parser(markdown) {
            match event {
                Event::Start(Tag::TableHead | Tag::TableRow) => rows.push(Vec::new()),
                Event::End(TagEnd::TableCell) => {
                    rows.last_mut().into_iter().for_each(|row| row.push(mem::take(&mut spans.all)))
                }
                Event::End(TagEnd::Table) => self.table(mem::take(&mut rows)),
                // A heading within a memo or a reply stays below the file's own.
                Event::End(TagEnd::Heading(_)) => {
                    self.add(paragraph(&mem::take(&mut spans.all)).style("Heading3"))
                }
                Event::Start(
                    Tag::List(_)
                    | Tag::Item
                    | Tag::Heading { .. }
                    | Tag::Table(_)
                    | Tag::CodeBlock(_)
                    | Tag::BlockQuote(_)
                    | Tag::HtmlBlock,
                )
                | Event::End(
                    TagEnd::Paragraph
                    | TagEnd::Item
                    | TagEnd::List(_)
                    | TagEnd::CodeBlock
                    | TagEnd::HtmlBlock,
                ) => {
                    if !spans.all.is_empty() {
                        let (words, depth) =
                            (paragraph(&mem::take(&mut spans.all)), lists.len().min(LIST_DEPTH));
                        self.add(match lists.last() {
                            Some(list) if mem::take(&mut is_item_start) => words
                                .numbering(NumberingId::new(*list), IndentLevel::new(depth - 1)),
                            Some(_) => words.indent(Some(400 * depth as i32), None, None, None),
                            None => words,
                        });
                    }
                    match event {
                        Event::Start(Tag::List(None)) => lists.push(BULLETS),
                        Event::Start(Tag::List(start)) => lists.push(self.define_list(start)),
                        Event::End(TagEnd::List(_)) => drop(lists.pop()),
                        Event::Start(Tag::Item) => is_item_start = true,
                        _ => {}
                    }
                }
                other => spans.take(other),
            }
        }
    }

    /// The first row is the head. A column's width follows the length of its longest cell.
    fn table(&mut self, rows: Vec<Vec<Vec<Span>>>) {
        let length =
            |cell: &Vec<Span>| cell.iter().map(|span| span.words.chars().count()).sum::<usize>();
        let weight = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(length)
                .max()
                .unwrap_or(0)
                .clamp(6, 40)
                + 4
        };
        let weights: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(weight).collect();
        let widths: Vec<_> = weights
            .iter()
            .map(|weight| PAGE_WIDTH * weight / weights.iter().sum::<usize>())
            .collect();
        let row = |(place, cells): (usize, &Vec<Vec<Span>>)| {
            let cell = |(spans, width): (&Vec<Span>, &usize)| {
                let spans: Vec<_> = spans
                    .iter()
                    .map(|span| Span { bold: span.bold || place == 0, ..span.clone() })
                    .collect();
                let cell = TableCell::new()
                    .width(*width, WidthType::Dxa)
                    .add_paragraph(paragraph(&spans).line_spacing(LineSpacing::new().after(0)));
                if place == 0 { cell.shading(Shading::new().fill("ECE9F5")) } else { cell }
            };
            TableRow::new(cells.iter().zip(&widths).map(cell).collect()).cant_split()
        };
        let table = Table::new(rows.iter().enumerate().map(row).collect())
            .layout(TableLayoutType::Fixed)
            .width(PAGE_WIDTH, WidthType::Dxa)
            .margins(TableCellMargins::new().margin(50, 90, 50, 90))
            .set_grid(widths);
        self.docx.document = mem::take(&mut self.docx.document).add_table(table);
        // Word joins two tables that have no paragraph between them.
        self.add(Paragraph::new().line_spacing(LineSpacing::new().after(0)));
    }
}

/// The text of the paragraph or the cell that is being read.
#[derive(Default)]
struct Spans {
    all: Vec<Span>,
    style: Span,
    addresses: Vec<String>,
}

impl Spans {
    fn take(&mut self, event: Event) {
        let words = match event {
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => words.to_string(),
            Event::SoftBreak | Event::HardBreak => "\n".to_owned(),
            Event::TaskListMarker(done) => if done { "☒ " } else { "☐ " }.to_owned(),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => "~~".to_owned(),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                return self.style.bold = matches!(event, Event::Start(_));
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                return self.style.italic = matches!(event, Event::Start(_));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                return self.addresses.push(dest_url.to_string());
            }
            Event::End(TagEnd::Link | TagEnd::Image) => match self.addresses.pop() {
                Some(address) if self.all.last().is_none_or(|span| span.words != address) => {
                    format!(" ({address})")
                }
                _ => return,
            },
            _ => return,
        };
        self.all.push(Span { words, ..self.style.clone() });
    }
}

/// One line of Markdown, which stays one whatever it starts with.
fn inline(markdown: &str) -> Vec<Span> {
    let mut spans = Spans::default();
    outline::parser(&format!("\u{200b}{markdown}")).for_each(|event| spans.take(event));
    spans
        .all
        .iter_mut()
        .take(1)
        .for_each(|first| first.words = first.words.replacen('\u{200b}', "", 1));
    spans.all
}

fn paragraph(spans: &[Span]) -> Paragraph {
    spans.iter().fold(Paragraph::new(), |paragraph, span| {
        let plain = run(&span.words);
        let weighted = if span.bold { plain.bold() } else { plain };
        paragraph.add_run(if span.italic { weighted.italic() } else { weighted })
    })
}

fn run(words: &str) -> Run {
    // XML has no place for these two, and Word refuses a file that holds one.
    let words = text::clean(words).replace(['\u{fffe}', '\u{ffff}'], "");
    words.split('\n').enumerate().fold(Run::new(), |run, (place, line)| {
        if place > 0 { run.add_break(docx_rs::BreakType::TextWrapping) } else { run }.add_text(line)
    })
}
