//! How alike two texts are, by their words. It needs no model, and works in any script.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;
use unicode_segmentation::UnicodeSegmentation;

/// Enough of a word to match its plural and its tenses, in most languages.
const STEM_CHARS: usize = 5;

static COMMON: LazyLock<HashSet<&'static str>> = LazyLock::new(|| {
    "about after all also and any are because been before being but can can't could did does \
     don't each for from get had has have her here him his how i'd i'll i'm into it's its just \
     let like main make may might more most much must need not now off one only other our out \
     over own really same she should some such than that the their them then there these they \
     think this those too very want was way we're well were what when where which while who why \
     will with would yes yet you your"
        .split_whitespace()
        .collect()
});

fn lowered(text: &str) -> impl Iterator<Item = String> {
    text.unicode_words()
        .map(|word| word.to_lowercase().replace('’', "'"))
}

/// The beginnings of the words that carry meaning.
pub fn stems(text: &str) -> HashSet<String> {
    lowered(text)
        .filter(|word| word.len() >= 3 && !COMMON.contains(word.as_str()))
        .map(|word| {
            word.trim_end_matches('s')
                .chars()
                .take(STEM_CHARS)
                .collect()
        })
        .collect()
}

pub fn shared(stems_of_one: &HashSet<String>, other: &str) -> usize {
    stems(other).intersection(stems_of_one).count()
}

/// Whether two short statements make the same point.
pub fn alike(one: &HashSet<String>, other: &HashSet<String>) -> bool {
    let both: usize = one.intersection(other).count();
    both > 0 && both * 4 >= (one.len() + other.len() - both) * 3
}

/// Every run of three words, hashed.
pub fn trigrams(text: &str) -> HashSet<u64> {
    let words: Vec<String> = lowered(text).collect();
    let hasher: BuildHasherDefault<DefaultHasher> = BuildHasherDefault::default();
    words.windows(3).map(|run| hasher.hash_one(run)).collect()
}

/// A sentence goes on past a colon at a line's end, and past the stop of `Dr.` or `1.`.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start: usize = 0;
    text.split_sentence_bound_indices()
        .filter_map(move |(at, piece)| {
            let end: usize = at + piece.len();
            let sentence: &str = text[start..end].trim();
            let last: &str = sentence
                .rsplit(char::is_whitespace)
                .next()
                .unwrap_or_default();
            let numbered: bool =
                last == sentence.lines().last().unwrap_or_default().trim() && last.len() <= 3;
            let abbreviated: bool =
                numbered || ["Dr.", "Mr.", "Ms.", "Mrs.", "Prof.", "St."].contains(&last);
            if end < text.len() && (abbreviated || sentence.ends_with(':')) {
                return None;
            }
            start = end;
            (!sentence.is_empty()).then_some(sentence)
        })
}

/// Whether a reply opens by agreeing. It knows English only; the ledger serves other languages.
pub fn agrees(text: &str) -> bool {
    let opening: Vec<String> = lowered(sentences(text).next().unwrap_or_default()).collect();
    let has = |any: &[&str]| opening.iter().any(|word| any.contains(&word.as_str()));
    has(&["agree", "agreed", "exactly", "absolutely", "concur"])
        && !has(&["but", "not", "don't", "cannot", "can't"])
}
