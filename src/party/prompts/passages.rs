//! The passages of the attached documents that matter most to one turn.

use std::collections::{HashMap, HashSet};

use crate::party::{Document, words};
use crate::text;
use crate::text::chunks::{self, quoted_size};

const PASSAGE_BYTES: usize = 700;
const GAP: &str = "[…]\n";
/// What a document's heading in the prompt takes, beside its name.
const LABEL_BYTES: usize = 24;
const SECTIONS_NAMED: usize = 5;

pub struct Excerpt<'a> {
    pub name: &'a str,
    pub text: String,
    pub left_out: Option<String>,
}

struct Passage<'a> {
    document: usize,
    heading: &'a str,
    text: &'a str,
    chosen: bool,
}

/// Each document whole if they all fit in `budget` bytes; otherwise the passages that share the
/// rarest words with `about`, in their own order.
pub fn select<'a>(documents: &'a [Document], about: &str, budget: usize) -> Vec<Excerpt<'a>> {
    let labels: usize = documents.iter().map(|document| document.name.len() + LABEL_BYTES).sum();
    if labels + documents.iter().map(|document| quoted_size(&document.text)).sum::<usize>()
        <= budget
    {
        let whole = |document: &'a Document| Excerpt {
            name: &document.name,
            text: document.text.clone(),
            left_out: None,
        };
        return documents.iter().map(whole).collect();
    }
    let mut passages: Vec<_> =
        documents.iter().enumerate().flat_map(|(at, document)| split(at, &document.text)).collect();
    let mut left = budget;
    let mut named = HashSet::new();
    for at in ranked(&passages, about) {
        let passage = &mut passages[at];
        let label = if named.contains(&passage.document) {
            0
        } else {
            documents[passage.document].name.len() + LABEL_BYTES
        };
        if let Some(rest) = left.checked_sub(label + quoted_size(passage.text) + quoted_size(GAP)) {
            (left, passage.chosen) = (rest, true);
            named.insert(passage.document);
        }
    }
    let by_document = passages.chunk_by(|one, next| one.document == next.document);
    by_document.map(|passages| excerpt(&documents[passages[0].document], passages)).collect()
}

/// A document's passages, each under the last heading at or before its start.
fn split(document: usize, text: &str) -> Vec<Passage<'_>> {
    let mut heading = "";
    let mut passages = Vec::new();
    for section in chunks::sections(text, "#") {
        if section.starts_with('#') {
            heading = section.lines().next().unwrap_or_default().trim_start_matches('#').trim();
        }
        let pieces = chunks::split(section, PASSAGE_BYTES).into_iter();
        passages.extend(pieces.map(|text| Passage { document, heading, text, chosen: false }));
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
    let mut spread: HashMap<&String, usize> = HashMap::new();
    for stem in found.iter().flatten() {
        *spread.entry(stem).or_default() += 1;
    }
    // Whole numbers, so that the order of adding cannot change the ranking.
    let rarity =
        |stem: &&String| ((passages.len() as f64 / spread[*stem] as f64).ln() * 1000.0) as u64 + 1;
    let mut order: Vec<_> = (0..passages.len()).collect();
    order.sort_by_cached_key(|at| std::cmp::Reverse(found[*at].iter().map(rarity).sum::<u64>()));
    let mut seen = HashSet::new();
    let (best, rest): (Vec<usize>, Vec<usize>) =
        order.iter().partition(|at| seen.insert(passages[**at].document));
    [best, rest].concat()
}

fn excerpt<'a>(document: &'a Document, passages: &[Passage]) -> Excerpt<'a> {
    let mut text = String::new();
    let mut sent = 0;
    for run in passages.chunk_by(|one, next| one.chosen == next.chosen) {
        if run[0].chosen {
            text.extend(run.iter().map(|passage| passage.text));
            sent += run.iter().map(|passage| passage.text.len()).sum::<usize>();
        } else {
            text.push_str(GAP)
        }
    }
    let sections = passages.chunk_by(|one, next| one.heading == next.heading);
    let missed: Vec<_> = sections
        .filter(|section| {
            !section[0].heading.is_empty() && section.iter().all(|passage| !passage.chosen)
        })
        .map(|section| text::shorten(section[0].heading, 40))
        .collect();
    let detail = match missed.len() {
        0 => String::new(),
        count if count <= SECTIONS_NAMED => format!("; left out: {}", missed.join(", ")),
        count => format!(
            "; left out: {} and {} more",
            missed[..SECTIONS_NAMED].join(", "),
            text::count(count - SECTIONS_NAMED, "section")
        ),
    };
    Excerpt {
        name: &document.name,
        left_out: (sent < document.text.len()).then(|| {
            format!(
                "Only {}% of {} fits the model's window{detail}",
                sent * 100 / document.text.len(),
                document.name
            )
        }),
        text: if sent == 0 { String::new() } else { text },
    }
}
