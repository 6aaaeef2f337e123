//! The guests whom a line names with `@`, anywhere in it.

use super::{NAME_WORDS, absent};
use crate::error::Result;
use crate::party::{Command, Party};
use crate::roster::{self, Roster};

const MARKS: [char; 2] = ['@', '＠'];
const PUNCTUATION: &str = ",:;.?!)'’，：？！";

/// The question that a line puts to the guests whom it names, in that order. It is `None` for a line
/// that names nobody, such as one with an address or a handle in it.
pub fn question(typed: &str, party: &Party, roster: &Roster) -> Result<Option<Command>> {
    let (mut speakers, mut question_start) = (Vec::new(), 0);
    for (at, mark) in typed
        .match_indices(MARKS)
        .filter(|(at, _)| !typed[..*at].ends_with(|c: char| c.is_ascii_alphanumeric()))
    {
        let after = &typed[at + mark.len()..];
        let word = after
            .split(|c: char| c.is_whitespace() || PUNCTUATION.contains(c))
            .next()
            .unwrap_or_default();
        let (named, length) = match guest_at(after, party) {
            Some((label, length)) => (vec![label], length),
            None if ["all", "everyone"].contains(&word.to_lowercase().as_str()) => {
                (party.guests().map(|guest| guest.label.clone()).collect(), word.len())
            }
            None if at == 0 || roster::find(roster.guests(), word).is_ok() => {
                return Err(absent(party, roster, word));
            }
            None => continue,
        };
        // Names at the head of the line are no part of the question.
        if ["", "and", "&"].contains(&typed[question_start.min(at)..at].trim_matches([' ', ','])) {
            question_start = at + mark.len() + length;
        }
        for label in named {
            if !speakers.contains(&label) {
                speakers.push(label);
            }
        }
    }
    let question =
        typed[question_start..].trim_start_matches([',', ':', '，', '：']).trim().to_owned();
    Ok((!speakers.is_empty()).then_some(Command::Ask { speakers, question }))
}

/// The guest whom the longest run of words at the start names, and the length of that run.
fn guest_at(typed: &str, party: &Party) -> Option<(String, usize)> {
    let typed = typed.split(MARKS).next().unwrap_or_default();
    // Scripts without spaces go straight on from the name to the question.
    let ends = typed
        .char_indices()
        .filter(|(_, c)| c.is_whitespace() || PUNCTUATION.contains(*c) || c.len_utf8() > 2);
    let mut ends: Vec<_> =
        ends.map(|(at, _)| at).chain([typed.len()]).take(NAME_WORDS * 2).collect();
    // Names are matched without their punctuation, which may be the whole question.
    ends.retain(|end| !typed[..*end].ends_with([' ', '?', '？', '!', ',', '.']));
    ends.iter().rev().find_map(|end| {
        Some((roster::find(party.guests(), &typed[..*end]).ok()?.label.clone(), *end))
    })
}
