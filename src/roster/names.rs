//! Which guest a typed name means, and what a mistyped word may have meant.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::guest::{Guest, STAKEHOLDER_MARK};
use crate::error::{Error, Result};
use crate::text::{self, fold};

/// The guest whom `typed` names: by label, name or id, or else by one word of a name.
pub fn find<'a>(guests: impl IntoIterator<Item = &'a Guest>, typed: &str) -> Result<&'a Guest> {
    let guests: Vec<_> = guests.into_iter().collect();
    let shown = text::shorten(&text::one_line(typed), 80);
    match matching(&guests, typed).as_slice() {
        [guest] => Ok(guest),
        [] => {
            let spellings = guests.iter().flat_map(|guest| {
                [guest.label.as_str(), &guest.id]
                    .into_iter()
                    .chain(guest.name.split(' '))
                    .map(|spelling| (spelling, guest.label.as_str()))
            });
            let hint = question(&nearest(typed, spellings)).unwrap_or_else(|| {
                let labels: Vec<_> = guests.iter().map(|guest| guest.label.as_str()).collect();
                format!("Choose from: {}", text::shorten(&labels.join(", "), 400))
            });
            Err(Error::new(format!("Nobody is called '{shown}'")).hint(hint))
        }
        several => {
            let labels: Vec<_> = several.iter().map(|guest| guest.label.as_str()).collect();
            Err(Error::new(format!(
                "'{shown}' fits more than one guest. Which do you mean: {}?",
                text::listed(&labels, "or")
            ))
            .hint(format!("Give the whole label, as in \"{}\".", labels[0])))
        }
    }
}

/// Everyone whom `typed` fits equally well.
pub(super) fn matching<'a>(guests: &[&'a Guest], typed: &str) -> Vec<&'a Guest> {
    let whole: String = fold(typed);
    let bare: &str = whole.trim_start_matches('@');
    let marked =
        [fold(STAKEHOLDER_MARK).as_str(), "[s]"].iter().find_map(|mark| bare.strip_prefix(mark));
    let name = marked.unwrap_or(bare).trim();
    let plain = loose(name);
    let eligible = |guest: &Guest| marked.is_none() || guest.is_stakeholder();
    let rules: [&dyn Fn(&Guest) -> bool; 6] = [
        &|guest| [whole.as_str(), bare].contains(&fold(&guest.label).as_str()),
        &|guest| eligible(guest) && [&guest.name, &guest.label].iter().any(|n| fold(n) == name),
        &|guest| eligible(guest) && fold(&guest.id) == name,
        // A label saved while the name was shared.
        &|guest| eligible(guest) && fold(&format!("{} ({})", guest.name, guest.id)) == name,
        &|guest| {
            eligible(guest)
                && !plain.is_empty()
                && [&guest.label, &guest.name, &guest.id]
                    .iter()
                    .any(|spelling| loose(spelling) == plain)
        },
        &|guest| {
            eligible(guest)
                && !plain.is_empty()
                && guest.name.split(' ').any(|word| loose(word) == plain)
        },
    ];
    for fits in rules {
        let mut found: Vec<_> = guests.iter().copied().filter(|guest| fits(guest)).collect();
        // The bare name means the agent.
        if found.iter().any(|guest| !guest.is_stakeholder()) {
            found.retain(|guest| !guest.is_stakeholder());
        }
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// `Did you mean …?`, where some of `known` are a slip of the hand away from `typed`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    question(&nearest(typed, known.into_iter().map(|word| (word, word))))
}

/// Letters and digits alone, without accents: a name as typed on another keyboard.
fn loose(name: &str) -> String {
    let accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    fold(name)
        .nfd()
        .filter(|c| !accent(c) && (c.is_alphanumeric() || is_combining_mark(*c)))
        .collect()
}

/// The answers of the (spelling, answer) pairs whose spelling is closest to `typed`.
fn nearest<'a>(typed: &str, known: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<&'a str> {
    let typed = loose(&text::shorten(typed, 200));
    let length = typed.chars().count();
    let allowed = length.div_ceil(4).min(3);
    let scored: Vec<_> = known
        .map(|(spelling, answer)| {
            let spelling = loose(spelling);
            let part = length >= 3 && spelling.contains(&typed);
            let edits = strsim::osa_distance(&typed, &spelling);
            (if part { edits.min(allowed) } else { edits }, answer)
        })
        .filter(|(edits, _)| *edits <= allowed)
        .collect();
    let best = scored.iter().map(|(edits, _)| *edits).min();
    let closest = scored.iter().filter(|(edits, _)| Some(*edits) == best);
    let mut answers = super::distinct(closest.map(|(_, answer)| *answer));
    answers.truncate(3);
    answers
}

fn question(near: &[&str]) -> Option<String> {
    (!near.is_empty()).then(|| format!("Did you mean {}?", text::listed(near, "or")))
}
