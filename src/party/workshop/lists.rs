//! Replies that are lists. Their items go into the ledger in the speaker's own words, with no call.

use crate::party::agenda::Method;
use crate::party::state::Status;
use crate::party::{Event, Party, PointKind, moderator};
use crate::text;

/// A speaker who lists more than this is stuck in a loop.
const MOST_ITEMS: usize = 30;

/// The outermost items of a list, without their marks. A reply with no list gives its sentences.
pub fn items(reply: &str) -> Vec<String> {
    let marked: Vec<_> = reply
        .lines()
        .filter_map(|line| Some((line.len() - line.trim_start().len(), after_mark(line.trim())?)))
        .collect();
    // An item that ends in a colon only heads those below it.
    let is_heading = |words: &str| words.trim_end_matches('*').ends_with([':', '：']);
    let outermost =
        marked.iter().filter(|(_, words)| !is_heading(words)).map(|(indent, _)| *indent).min();
    let found: Vec<_> = match outermost {
        Some(outermost) => marked
            .iter()
            .filter(|(indent, _)| *indent <= outermost + 1)
            .map(|(_, words)| *words)
            .collect(),
        None => {
            reply.lines().filter(|line| !line.starts_with('#')).flat_map(text::sentences).collect()
        }
    };
    let bare = |words: &str| {
        crate::party::cleanup::unquoted(
            words.replace("**", "").trim_start_matches(['#', ' ']).trim(),
        )
        .to_owned()
    };
    found
        .into_iter()
        .filter(|words| !is_heading(words) && words.contains(char::is_alphanumeric))
        .map(bare)
        .take(MOST_ITEMS)
        .collect()
}

/// What follows `-`, `•`, `3.` or `3)` at the start of a line.
fn after_mark(line: &str) -> Option<&str> {
    let line =
        line.strip_prefix("**").filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(line);
    let rest = line.trim_start_matches(char::is_numeric);
    if rest.len() == line.len() {
        return line
            .strip_prefix(['•', '・'])
            .or_else(|| line.strip_prefix(['-', '*', '+', '–'])?.strip_prefix(' '));
    }
    rest.strip_prefix(['、', '．', '）', ')']).or_else(|| rest.strip_prefix(". "))
}

impl Party {
    /// Takes in the turns that no summary is going to cover, once their round is over.
    pub(in crate::party) fn listed(&self) -> Option<Event> {
        let recent = self
            .turns
            .iter()
            .rev()
            .take_while(|turn| turn.round == self.round())
            .filter(|turn| turn.status == Status::Fresh);
        let mut turns: Vec<_> = recent
            .filter_map(|turn| Some((turn, self.phase_of_turn(turn)?.0)))
            .filter(|(_, phase)| !phase.is_summed_up())
            .collect();
        turns.reverse();
        let mut offered = Vec::new();
        for (turn, phase) in &turns {
            let kind = match phase.method() {
                Method::Ideas => PointKind::Idea,
                Method::Facts => PointKind::Fact,
                Method::Risks => PointKind::Risk,
                _ => continue,
            };
            offered.extend(
                items(&turn.text)
                    .iter()
                    .map(|item| self.checked_fact(moderator::point(kind, turn, item))),
            );
        }
        let count = offered.len();
        let (points, changes) = self.ledger.admit(offered);
        (!turns.is_empty()).then(|| Event::Listed {
            turns: turns.iter().map(|(turn, _)| turn.number).collect(),
            stale: points.len() * 2 < count,
            points,
            changes,
        })
    }
}
