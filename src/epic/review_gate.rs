//! GAIA's `## Review Gate`: a story's table of six reviews, all of which must pass before it is done.
//! The code review is the only one that we hold.

use std::ops::Range;

use super::gaia;
use crate::text;
use crate::transcript::{self, Line};

const CODE_REVIEW: &str = "Code Review";
const REVIEWS: [&str; 6] = [
    CODE_REVIEW,
    "QA Tests",
    "Security Review",
    "Test Automation",
    "Test Review",
    "Performance Review",
];
const UNVERIFIED: &str = "UNVERIFIED";
const PASSED: &str = "PASSED";
const FAILED: &str = "FAILED";

/// The first gate that has a table: its heading, and the table's lines.
fn table(story: &str) -> Option<Vec<Line<'_>>> {
    let lines: Vec<_> = transcript::lines(story).into_iter().filter(|line| !line.fenced).collect();
    let is_gate =
        |line: &Line| line.heading().is_some_and(|(_, title)| text::slug(title) == "review-gate");
    let is_row = |line: &&Line| line.text.trim_start().starts_with('|');
    lines.iter().enumerate().filter(|(_, line)| is_gate(line)).find_map(|(at, heading)| {
        let section = lines[at + 1..].iter().take_while(|line| line.heading().is_none());
        let rows: Vec<_> = section.skip_while(|line| !is_row(line)).take_while(is_row).collect();
        (!rows.is_empty()).then(|| [heading].into_iter().chain(rows).copied().collect())
    })
}

/// Where the status of a review stands.
fn cell(table: &[Line], review: &str) -> Option<Range<usize>> {
    table.iter().find_map(|line| {
        let [margin, name, status, ..] = line.text.split('|').collect::<Vec<_>>()[..] else {
            return None;
        };
        let padding =
            if status.trim().is_empty() { 0 } else { status.len() - status.trim_start().len() };
        let start = line.start + margin.len() + name.len() + 2 + padding;
        (text::slug(name) == text::slug(review)).then(|| start..start + status.trim().len())
    })
}

fn has_passed(story: &str, table: &[Line], review: &str) -> bool {
    cell(table, review).is_some_and(|cell| text::slug(&story[cell]).eq_ignore_ascii_case(PASSED))
}

/// `story` with one status changed, and with a row or a table for it if there was none.
fn set(story: &str, review: &str, status: &str) -> String {
    let end = text::line_end(story);
    let row = |name: &str| {
        format!("{end}| {name} | {} | — |", if name == review { status } else { UNVERIFIED })
    };
    let mut changed = story.to_owned();
    let table = table(story).unwrap_or_default();
    match (cell(&table, review), table.last()) {
        (Some(cell), _) => changed.replace_range(cell, status),
        (None, Some(last)) => changed.insert_str(last.start + last.text.len(), &row(review)),
        (None, None) => {
            let gap = if story.ends_with('\n') { "" } else { end };
            changed += &format!(
                "{gap}{end}## Review Gate{end}{end}| Review | Status | Report |{end}|---|---|---|{}{end}",
                REVIEWS.map(row).concat()
            );
        }
    }
    changed
}

/// `story` with the verdict of our review, unless it is no GAIA story.
pub fn record(story: &str, passed: bool) -> String {
    if table(story).is_none() && !gaia::is_story(story) {
        return story.to_owned();
    }
    set(story, CODE_REVIEW, if passed { PASSED } else { FAILED })
}

/// `story` without a pass of ours, which does not hold for code that is about to change.
pub fn without_pass(story: &str) -> String {
    if is_approved(story) { set(story, CODE_REVIEW, UNVERIFIED) } else { story.to_owned() }
}

/// `story` with a gate in which nothing has been reviewed.
pub fn unverified(story: &str) -> String {
    REVIEWS.iter().fold(story.to_owned(), |story, review| set(&story, review, UNVERIFIED))
}

/// `now` with the statuses that the gate had `before`. Nothing is taken as passed that had no row.
pub fn restored(before: &str, now: &str) -> String {
    let (earlier, present) = (table(before).unwrap_or_default(), table(now).unwrap_or_default());
    REVIEWS.iter().fold(now.to_owned(), |now, review| {
        match (cell(&earlier, review), cell(&present, review)) {
            (Some(was), _) => set(&now, review, &before[was]),
            (None, Some(_)) => set(&now, review, UNVERIFIED),
            (None, None) => now,
        }
    })
}

pub fn is_approved(story: &str) -> bool {
    table(story).is_some_and(|table| has_passed(story, &table, CODE_REVIEW))
}

/// The reviews that have yet to pass. A story without a gate has none.
pub fn open_reviews(story: &str) -> Vec<String> {
    let Some(table) = table(story) else { return Vec::new() };
    REVIEWS
        .into_iter()
        .filter(|review| !has_passed(story, &table, review))
        .map(str::to_owned)
        .collect()
}

/// What is said of a story with these open reviews, in words that follow "it".
pub fn resting(open: &[String]) -> String {
    format!("rests at `review` until these have passed: {}.", open.join(", "))
}

/// `story` without the gate's heading and table.
pub fn without(story: &str) -> String {
    let mut rest = story.to_owned();
    for line in table(story).into_iter().flatten().rev() {
        rest.replace_range(line.start..line.start + line.text.len(), "");
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_changes_its_own_cell_and_no_other_byte() {
        let form = "# S\r\n\r\n## review gate\r\n\r\nSix reviews.\r\n\r\n| Review | Status | Report |\r\n|--|--|--|\r\n| **Code Review** |  @  | a.md |\r\n| QA Tests | PASSED | b.md |\r\n\r\n## Notes\r\n| Code Review | x |\r\n";
        let approved = record(&form.replace('@', "UNVERIFIED"), true);
        assert_eq!(approved, form.replace('@', "PASSED"));
        assert_eq!(open_reviews(&approved), REVIEWS[2..]);
        assert_eq!(record(&approved, false), form.replace('@', "FAILED"));
    }

    #[test]
    fn a_heading_without_its_table_gets_one_gate() {
        let story = unverified(
            "---\ntemplate: 'story'\n---\n## Review Gate\n\nFilled in by the reviews.\n",
        );
        assert_eq!(story.matches(CODE_REVIEW).count(), 1);
        assert_eq!(open_reviews(&record(&story, true)), REVIEWS[1..]);
    }

    #[test]
    fn only_a_gaia_story_is_given_a_gate() {
        assert_eq!(record("# S\n", true), "# S\n");
        let approved = record("---\ntemplate: 'story'\n---\n# S", true);
        assert!(is_approved(&approved));
        assert_eq!(open_reviews(&approved), REVIEWS[1..]);
    }
}
