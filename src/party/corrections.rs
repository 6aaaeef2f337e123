//! Figures that the facilitator has corrected, so that the memo gives the corrected ones.
//!
//! A capable moderator notices a correction in any language. This check needs no model, and knows
//! the English words that mark one.

use unicode_segmentation::UnicodeSegmentation;

use super::figures::{Figure, figures, has_figure, values};
use super::words::Stems;
use super::{Party, words};
use crate::text;

const MARKS: [&str; 20] = [
    "actually",
    "changed",
    "correct",
    "corrected",
    "correction",
    "cut",
    "dropped",
    "instead",
    "lowered",
    "mistake",
    "not",
    "now",
    "raised",
    "rather",
    "reduced",
    "revised",
    "sorry",
    "update",
    "updated",
    "wrong",
];
/// The words that come just before the figure that no longer holds.
const BEFORE_OLD: [&str; 6] = ["not", "instead of", "rather than", "from", "was", "no longer"];
/// A figure this large seldom comes up by chance, so it needs no other word in common.
const DISTINCTIVE: f64 = 1_000.0;

pub struct Correction {
    old: Figure,
    new: Figure,
    /// What it is a figure of.
    subject: Stems,
}

fn subject_of(sentence: &str) -> Stems {
    let is_a_figure = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    words::stems(
        &sentence.unicode_words().filter(|word| !is_a_figure(word)).collect::<Vec<_>>().join(" "),
    )
}

/// Whether the words before `at` say that the figure there no longer holds.
fn is_marked_as_old(sentence: &str, at: usize) -> bool {
    let before = format!(
        " {}",
        sentence[..at].trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase()
    );
    BEFORE_OLD.iter().any(|words| before.trim_end_matches(" the").ends_with(&format!(" {words}")))
}

/// What a correcting sentence says holds now: `Correction: it is 12, not 20.` gives `It is 12.`
pub fn without_old_figure(sentence: &str) -> String {
    let sentence = &text::capitalised(sentence.trim_start_matches("Correction: "));
    match sentence.rsplit_once(", not ") {
        Some((new, old)) if has_figure(new) && has_figure(old) && old.split(' ').count() <= 4 => {
            format!("{new}.")
        }
        _ => sentence.to_owned(),
    }
}

impl Correction {
    /// Whether this text rests on the old figure, and does not give the new one.
    pub fn outdates(&self, text: &str) -> bool {
        let found = values(text);
        found.contains(&self.old)
            && !found.contains(&self.new)
            && (self.old.value >= DISTINCTIVE || words::shared(&self.subject, text) > 0)
    }
}

impl Party {
    /// The corrections that still hold.
    pub(super) fn corrections(&self) -> Vec<Correction> {
        let mut earlier: Vec<_> = [&self.plan.topic, &self.topic]
            .into_iter()
            .chain(&self.plan.scene)
            .flat_map(|given| text::sentences(given))
            .collect();
        let mut corrections = Vec::<Correction>::new();
        for remark in self.remarks() {
            let is_marked = text::slug(remark).split('-').any(|word| MARKS.contains(&word));
            let is_addition =
                text::slug(remark).split('-').any(|word| ["also", "too", "again"].contains(&word));
            for sentence in text::sentences(remark)
                .filter(|sentence| (is_marked || !is_addition) && !sentence.ends_with('?'))
            {
                let (old, new): (Vec<_>, Vec<_>) = figures(sentence)
                    .into_iter()
                    .partition(|(at, _)| is_marked_as_old(sentence, *at));
                let [(_, new)] = new[..] else { continue };
                let (mut old, subject) = (
                    old.into_iter().map(|(_, figure)| figure).collect::<Vec<_>>(),
                    subject_of(sentence),
                );
                old.retain(|_| is_marked);
                if old.is_empty() {
                    // The old figure is the one of the same order in the latest sentence on that subject.
                    let is_like = |figure: &Figure| {
                        figure.is_percent == new.is_percent
                            && (0.1..=10.0).contains(&(figure.value / new.value))
                    };
                    // Without a word that marks a correction, the sentence must speak of nothing new.
                    let needed = if is_marked { 1 } else { subject.len().max(1) };
                    let on_subject = earlier
                        .iter()
                        .rev()
                        .filter(|before| words::shared(&subject, before) >= needed);
                    let mut candidates = on_subject.map(|before| {
                        values(&without_old_figure(before))
                            .into_iter()
                            .filter(is_like)
                            .collect::<Vec<_>>()
                    });
                    old = candidates
                        .find(|found| !found.is_empty())
                        .filter(|found| found.len() == 1)
                        .unwrap_or_default();
                }
                corrections.retain(|before| before.old != new);
                for before in corrections.iter_mut().filter(|before| old.contains(&before.new)) {
                    before.new = new;
                }
                corrections.extend(
                    old.into_iter().filter(|old| *old != new).map(|old| Correction {
                        old,
                        new,
                        subject: subject.clone(),
                    }),
                );
            }
            earlier.extend(text::sentences(remark));
        }
        corrections
    }
}

pub fn is_outdated(corrections: &[Correction], text: &str) -> bool {
    corrections.iter().any(|correction| correction.outdates(text))
}
