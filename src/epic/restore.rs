//! What to put back on a board that changed during a task. The supervisor alone moves a story
//! forward, and anyone may take a story out of the run.

use std::collections::HashMap;

use super::{Board, Entry, Status, id};

/// Words by which people set work aside. A worker's own words, such as `in-review`, are none of them.
const SET_ASIDE: [&str; 20] = [
    "onhold",
    "cancel",
    "defer",
    "drop",
    "wont",
    "won't",
    "hold",
    "park",
    "postpone",
    "obsolete",
    "remove",
    "descope",
    "skip",
    "abandon",
    "pause",
    "icebox",
    "withdraw",
    "duplicate",
    "supersede",
    "later",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Restoration {
    /// The text is no longer this board.
    Whole,
    /// Each entry as it is now, with the status to give it back.
    Statuses(Vec<(Entry, String)>),
}

pub fn is_withdrawal(written: &str) -> bool {
    let normal = id::normal(written).replace('’', "'").replace("de-scope", "descope");
    let mut words = normal.split(|c: char| !c.is_alphanumeric() && c != '\'');
    Status::of(written) == Status::Other
        && words.any(|word| SET_ASIDE.iter().any(|start| word.starts_with(start)))
}

/// `story` is the key of the story that the task was about.
pub fn restoration(before: Board, now: Option<Board>, story: Option<&str>) -> Restoration {
    let Some(now) = now else {
        return Restoration::Whole;
    };
    let others: Vec<_> = before
        .stories()
        .map(|(_, entry)| entry.key.clone())
        .filter(|key| Some(key.as_str()) != story)
        .collect();
    let mut now: HashMap<_, _> =
        now.into_entries().map(|entry| (entry.key.clone(), entry)).collect();
    let (mut entries, mut lost, mut statuses) = (0, 0, Vec::new());
    for was in before.into_entries() {
        entries += 1;
        let is_another_story = others.contains(&was.key);
        match now.remove(&was.key) {
            None if was.status() == Status::Done || Some(was.key.as_str()) == story => {
                return Restoration::Whole;
            }
            None => lost += 1,
            Some(entry) if entry.written == was.written || is_withdrawal(&entry.written) => {}
            Some(entry)
                if is_another_story
                    && was.status().is_open()
                    && matches!(entry.status(), Status::Other | Status::Blocked) => {}
            Some(entry) => statuses.push((entry, was.written)),
        }
    }
    if lost * 2 >= entries { Restoration::Whole } else { Restoration::Statuses(statuses) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOARD: &str = "development_status:\n  epic-1: in-progress\n  1-1-a: done\n  1-2-b: in-progress\n  1-3-c: backlog\n  1-4-d: backlog\n";

    fn put_back(now: &str) -> Option<Vec<String>> {
        match restoration(Board::parse(BOARD).unwrap(), Board::parse(now).ok(), Some("1-2-b")) {
            Restoration::Whole => None,
            Restoration::Statuses(statuses) => Some(
                statuses.into_iter().map(|(entry, was)| format!("{} {was}", entry.key)).collect(),
            ),
        }
    }

    #[test]
    fn an_advance_is_put_back_and_a_withdrawal_stands() {
        for (from, to, restored) in [
            ("b: in-progress", "b: in-review", &["1-2-b in-progress"][..]),
            ("c: backlog", "c: done", &["1-3-c backlog"]),
            ("a: done", "a: backlog", &["1-1-a done"]),
            ("1: in-progress", "1: done", &["epic-1 in-progress"]),
            ("b: in-progress", "b: On hold", &[]),
            ("b: in-progress", "b: won’t do", &[]),
            ("b: in-progress", "b: stakeholder-review", &["1-2-b in-progress"]),
            ("c: backlog", "c: ask-legal", &[]),
            ("  1-4-d: backlog\n", "", &[]),
        ] {
            assert_eq!(put_back(&BOARD.replace(from, to)).unwrap(), restored, "{to}");
        }
    }

    #[test]
    fn a_board_that_was_written_over_is_put_back_whole() {
        assert_eq!(put_back("# Story 1-2\n\nStatus: done\n"), None);
        assert_eq!(put_back("development_status:\n  epic-1: in-progress\n  1-2-b: done\n"), None);
    }
}
