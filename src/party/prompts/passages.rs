//! The passages of the attached documents that matter most, where they do not fit whole.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::party::document::leading_page_mark;
use crate::party::{Document, words};
use crate::text;
use crate::text::chunks::{self, quoted_size};

const PASSAGE_BYTES: usize = 700;
const GAP: &str = "[…]\n";
/// What a document's heading in the prompt takes, beside its name.
const LABEL_BYTES: usize = 24;
const SECTIONS_NAMED: usize = 5;

#[derive(Serialize)]
pub struct Excerpt<'a> {
    name: &'a str,
    text: String,
}

#[derive(Default)]
pub struct Selection<'a> {
    /// What every speaker gets.
    pub shared: Vec<Excerpt<'a>>,
    /// Further passages for this one call.
    pub own: Vec<Excerpt<'a>>,
    pub left_out: Vec<String>,
}

struct Passage<'a> {
    document: usize,
    heading: &'a str,
    /// The mark of its page or slide, unless its own text starts with that.
    page: &'a str,
    text: &'a str,
    chosen: Option<Place>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Shared,
    Own,
}

/// Each document whole, if they all fit in `room` bytes. Otherwise three quarters of `budget` go to the
/// passages that share the rarest words with `topic`, and the rest to those that do so with `about`.
pub fn select<'a>(
    documents: &'a [Document],
    topic: &str,
    about: &str,
    (room, budget): (usize, usize),
) -> Selection<'a> {
    let label = |document: &Document| document.name.len() + LABEL_BYTES;
    if documents.iter().map(|document| label(document) + quoted_size(&document.text)).sum::<usize>()
        <= room
    {
        let whole = documents
            .iter()
            .map(|document| Excerpt { name: &document.name, text: document.text.clone() });
        return Selection { shared: whole.collect(), ..Selection::default() };
    }
    let mut passages: Vec<_> =
        documents.iter().enumerate().flat_map(|(at, document)| split(at, &document.text)).collect();
    for (place, words, mut left) in
        [(Place::Shared, topic, budget - budget / 4), (Place::Own, about, budget / 4)]
    {
        let mut named = HashSet::new();
        for at in if words.is_empty() { Vec::new() } else { ranked(&passages, words) } {
            let passage = &mut passages[at];
            let heading = if named.contains(&passage.document) {
                0
            } else {
                label(&documents[passage.document])
            };
            if let (None, Some(rest)) = (
                passage.chosen,
                left.checked_sub(
                    heading
                        + quoted_size(passage.page)
                        + quoted_size(passage.text)
                        + quoted_size(GAP),
                ),
            ) {
                (left, passage.chosen) = (rest, Some(place));
                named.insert(passage.document);
            }
        }
    }
    let mut selection = Selection::default();
    for passages in passages.chunk_by(|one, next| one.document == next.document) {
        let document = &documents[passages[0].document];
        selection.shared.extend(excerpt(document, passages, Place::Shared));
        selection.own.extend(excerpt(document, passages, Place::Own));
        selection.left_out.extend(left_out(document, passages));
    }
    selection
}

/// As much of the documents as fits `bytes`, for a single call about `topic`, and what was left out.
pub fn excerpts<'a>(
    documents: &'a [Document],
    topic: &str,
    bytes: usize,
) -> (Vec<Excerpt<'a>>, Vec<String>) {
    let selection = select(documents, topic, "", (bytes, bytes));
    (selection.shared, selection.left_out)
}

/// A document's passages, each under the last heading and page mark at or before its start.
fn split(document: usize, text: &str) -> Vec<Passage<'_>> {
    let (mut heading, mut page) = ("", "");
    let mut passages = Vec::new();
    let pages = chunks::sections(text, "[Page ").flat_map(|part| chunks::sections(part, "[Slide "));
    for section in pages.flat_map(|part| chunks::sections(part, "#")) {
        if section.starts_with('#') {
            heading = section.lines().next().unwrap_or_default().trim_start_matches('#').trim();
        }
        for text in chunks::split(section, PASSAGE_BYTES) {
            let own_mark = leading_page_mark(text);
            page = own_mark.unwrap_or(page);
            passages.push(Passage {
                document,
                heading,
                page: if own_mark.is_some() { "" } else { page },
                text,
                chosen: None,
            });
        }
    }
    passages
}

/// Places in `passages`, the most relevant first. Each document's best comes before any one's
/// second best, so that a short note is not drowned by a long report.
fn ranked(passages: &[Passage], about: &str) -> Vec<usize> {
    let wanted = words::stems(about);
    let found: Vec<Vec<_>> = passages
        .iter()
        .map(|passage| {
            let stems = words::stems(&format!("{} {}", passage.heading, passage.text));
            stems.iter().filter_map(|stem| wanted.get(stem)).collect()
        })
        .collect();
    let mut spread: HashMap<&words::Stem, usize> = HashMap::new();
    for stem in found.iter().flatten() {
        *spread.entry(stem).or_default() += 1;
    }
    // Whole numbers, so that the order of adding cannot change the ranking.
    let rarity = |stem: &&words::Stem| {
        ((passages.len() as f64 / spread[*stem] as f64).ln() * 1000.0) as u64 + 1
    };
    let mut order: Vec<_> = (0..passages.len()).collect();
    order.sort_by_cached_key(|at| std::cmp::Reverse(found[*at].iter().map(rarity).sum::<u64>()));
    let mut seen = HashSet::new();
    let (best, rest): (Vec<usize>, Vec<usize>) =
        order.iter().partition(|at| seen.insert(passages[**at].document));
    [best, rest].concat()
}

fn excerpt<'a>(document: &'a Document, passages: &[Passage], place: Place) -> Option<Excerpt<'a>> {
    let is_here = |passage: &Passage| passage.chosen == Some(place);
    let runs = passages.chunk_by(|one, next| is_here(one) == is_here(next));
    let text = runs.map(|run| {
        if is_here(&run[0]) {
            [run[0].page].into_iter().chain(run.iter().map(|passage| passage.text)).collect()
        } else {
            GAP.to_owned()
        }
    });
    passages.iter().any(is_here).then(|| Excerpt { name: &document.name, text: text.collect() })
}

/// What the facilitator is told of a document that was not sent whole.
fn left_out(document: &Document, passages: &[Passage]) -> Option<String> {
    let sent: usize = passages
        .iter()
        .filter(|passage| passage.chosen.is_some())
        .map(|passage| passage.text.len())
        .sum();
    let sections = passages.chunk_by(|one, next| one.heading == next.heading);
    let missed = sections.filter(|section| {
        !section[0].heading.is_empty() && section.iter().all(|passage| passage.chosen.is_none())
    });
    let missed: Vec<_> = missed.map(|section| text::shorten(section[0].heading, 40)).collect();
    let detail = match missed.len() {
        0 => String::new(),
        count if count <= SECTIONS_NAMED => format!("; left out: {}", missed.join(", ")),
        count => format!(
            "; left out: {} and {} more",
            missed[..SECTIONS_NAMED].join(", "),
            text::count(count - SECTIONS_NAMED, "section")
        ),
    };
    (sent < document.text.len()).then(|| {
        format!(
            "Only {}% of {} fits the model's window{detail}",
            sent * 100 / document.text.len(),
            document.name
        )
    })
}
