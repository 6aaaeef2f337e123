//! How alike two texts are, by their words. It needs no model, and works in any script.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_segmentation::UnicodeSegmentation;

use crate::text;

/// Enough of a word to match its plural and its tenses, in most languages.
const STEM_CHARS: usize = 5;

/// The first characters of a word, packed into a number so that a set of them needs no strings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stem(u128);

pub type Stems = HashSet<Stem>;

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

fn lowered(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// The beginnings of the words that carry meaning.
pub fn stems(text: &str) -> Stems {
    let stem = |word: &str| {
        let letters = word.trim_end_matches('s').chars().take(STEM_CHARS);
        Stem(letters.fold(0, |packed, letter| packed << 21 | u128::from(letter)))
    };
    let mut stems = Stems::with_capacity(text.len() / 8);
    stems.extend(
        lowered(text)
            .unicode_words()
            .filter(|word| word.len() >= 3 && !COMMON.contains(word))
            .map(stem),
    );
    stems
}

pub fn shared(stems_of_one: &Stems, other: &str) -> usize {
    stems(other).intersection(stems_of_one).count()
}

/// Whether `text` holds this name or its first word: `Ann and Ben`, `Ann (Baker)`, `Annさん`.
pub fn names(text: &str, name: &str) -> bool {
    let (text, name) = (lowered(text), lowered(name));
    (name.unicode_words())
        .find(|word| !["dr", "stakeholder"].contains(word))
        .is_some_and(|first| text.unicode_words().any(|word| word == first))
}

/// Whether two short statements make the same point.
pub fn alike(one: &Stems, other: &Stems) -> bool {
    let both = one.intersection(other).count();
    both > 0 && both * 4 >= (one.len() + other.len() - both) * 3
}

/// Every run of three words, hashed, in ascending order and each once.
pub fn trigrams(text: &str) -> Vec<u64> {
    let digest = |word: &str| text::digest(word.as_bytes());
    let words: Vec<_> = lowered(text).unicode_words().map(digest).collect();
    let mut runs: Vec<_> =
        words.array_windows().map(|[a, b, c]| a ^ b.rotate_left(21) ^ c.rotate_left(42)).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

/// Whether a reply opens by agreeing. It knows English only; the ledger serves other languages.
pub fn agrees(text: &str) -> bool {
    let opening = lowered(text::sentences(text).next().unwrap_or_default());
    let has = |any: &[&str]| opening.unicode_words().any(|word| any.contains(&word));
    has(&["agree", "agreed", "exactly", "absolutely", "concur"])
        && !has(&["but", "not", "don't", "cannot", "can't"])
}
