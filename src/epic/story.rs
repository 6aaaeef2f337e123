//! The status in a story's file: in its frontmatter, on a `Status:` line, or under a
//! `## Status` heading. GAIA writes the first two, and both are kept in step.

use std::ops::Range;

use super::skip::without_skip;
use super::{Status, frozen, id, parties, restore, review_gate};
use crate::transcript;

/// The status as written.
pub fn status(text: &str) -> Option<&str> {
    spans(text).into_iter().next().map(|span| &text[span])
}

/// What a status in a story's file means. BMAD's specs have two words of their own.
pub fn meaning(written: &str) -> Status {
    match id::normal(written).as_str() {
        "draft" => Status::Drafted,
        "in-review" => Status::Review,
        _ => Status::of(written),
    }
}

/// Whether the story is one of BMAD's specs, whose skills know `in-review` and not `review`.
fn is_spec(text: &str) -> bool {
    frozen::span(text).is_some() || text[..body_start(text)].contains("\nreview_loop_iteration:")
}

/// `text` with its status changed and every other byte kept. A story that has no status gets
/// a line for it, below its title.
pub fn set_status(text: &str, status: Status) -> String {
    let spans = spans(text);
    let mut changed = text.to_owned();
    if spans.is_empty() {
        let end = crate::text::line_end(text);
        let body = body_start(text);
        let title = lines(text).find(|(start, line)| *start >= body && !line.trim().is_empty());
        match title.filter(|(_, line)| line.starts_with("# ")) {
            Some((start, line)) => {
                changed.insert_str(start + line.len(), &format!("{end}{end}Status: {status}"))
            }
            None => changed.insert_str(body, &format!("Status: {status}{end}{end}")),
        }
    }
    for span in spans.into_iter().rev() {
        if meaning(&text[span.clone()]) != status {
            let gap = if span.is_empty() && !text[..span.start].ends_with([' ', '"', '\'']) {
                " "
            } else {
                ""
            };
            let word = match status {
                Status::Review if is_spec(text) => "in-review".to_owned(),
                Status::Drafted if is_spec(text) => "draft".to_owned(),
                _ => status.to_string(),
            };
            changed.replace_range(span, &format!("{gap}{word}"));
        }
    }
    changed
}

/// The story as people and workers wrote it, without its statuses, our records and blank lines.
pub fn own_words(text: &str) -> String {
    let bare = review_gate::without(&parties::without_records(&without_skip(text)));
    let lines: Vec<_> = lines(&bare).collect();
    let spans = spans(&bare);
    let is_status = |(start, line): &(usize, &str)| {
        spans.iter().any(|span| (*start..=start + line.len()).contains(&span.start))
    };
    let kept = lines.iter().filter(|line| !is_status(line) && !line.1.trim().is_empty());
    kept.map(|(_, line)| format!("{line}\n")).collect()
}

/// How many boxes are still open, apart from those of acceptance criteria and of our records.
pub fn unticked_tasks(text: &str) -> usize {
    let (story, mut criteria_level, mut open) = (parties::without_records(text), None, 0);
    let mut is_under_label = false;
    for line in transcript::lines(&story).iter().filter(|line| !line.fenced) {
        if let Some((level, title)) =
            line.heading().filter(|(level, _)| criteria_level.is_none_or(|above| *level <= above))
        {
            let title = title.to_lowercase();
            criteria_level = (level > 1
                && (title.contains("acceptance") || title.contains("definition of done"))
                && !title.contains("task"))
            .then_some(level);
        }
        // A spec has its criteria under a bold label, in the section of its tasks.
        if let Some((label, "")) =
            line.lead_in().map(|(label, rest)| (label.to_lowercase(), rest.trim()))
        {
            is_under_label = label.contains("acceptance");
        }
        is_under_label &= line.heading().is_none();
        let item = line.text.trim_start_matches(|c: char| {
            c.is_whitespace() || c.is_ascii_digit() || "-*+.)".contains(c)
        });
        open += usize::from(
            criteria_level.is_none()
                && !is_under_label
                && item.len() < line.text.len()
                && item.starts_with("[ ]"),
        );
    }
    open
}

/// Each line without its end, and its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    transcript::lines(text).into_iter().map(|line| (line.start, line.text))
}

/// Where the text after the frontmatter starts.
pub(super) fn body_start(text: &str) -> usize {
    body_start_in(&transcript::lines(text), text.len())
}

fn body_start_in(lines: &[transcript::Line], length: usize) -> usize {
    let is_fence = |line: &&transcript::Line| line.text.trim_end() == "---";
    let mut lines = lines.iter();
    if lines.next().filter(is_fence).is_none() || lines.find(is_fence).is_none() {
        return 0;
    }
    lines.next().map_or(length, |line| line.start)
}

fn spans(text: &str) -> Vec<Range<usize>> {
    let all = transcript::lines(text);
    let body = body_start_in(&all, text.len());
    let front = all
        .iter()
        .take_while(|line| line.start < body)
        .map(|line| (line.start, line.text))
        .filter(|(_, line)| !line.starts_with([' ', '\t', '#', '-']))
        .find_map(|(start, line)| labelled(line).map(|at| value(start + at, &line[at..])));
    let mut found: Vec<_> = front.into_iter().collect();
    let (mut headed, mut in_section) = (false, false);
    for (at, transcript::Line { text: line, start, .. }) in all
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, line)| line.start >= body && !line.fenced && !line.text.trim().is_empty())
    {
        if all.get(at + 1).is_some_and(|next| is_table_heading(line, next.text)) {
            continue;
        }
        // Below the first section a `Status:` line is a task's or a review's, not the story's.
        let label =
            if !in_section || headed || line.starts_with("## ") { labelled(line) } else { None };
        if let Some(at) =
            label.filter(|at| !line.starts_with('#') || !value(0, &line[*at..]).is_empty())
        {
            found.push(value(start + at, &line[at..]));
            break;
        }
        if line.starts_with('#') {
            let words = line.trim_matches(['#', ' ', ':', '*']);
            headed =
                words.eq_ignore_ascii_case("status") && (!in_section || line.starts_with("## "));
            in_section |= line.starts_with("##") && !words.to_lowercase().starts_with("story ");
        } else if headed {
            found.push(value(start, line));
            break;
        }
    }
    let frozen = frozen::span(text).unwrap_or_default();
    found.retain(|span| !frozen.contains(&span.start));
    found
}

/// In `| Status | Priority |` above a rule, the second cell is a heading and no status.
fn is_table_heading(line: &str, next: &str) -> bool {
    let is_rule =
        next.contains('|') && next.contains('-') && next.chars().all(|c| "|-: ".contains(c));
    is_rule
        && labelled(line).is_some_and(|label| {
            let cell = &line[value(label, &line[label..])];
            meaning(cell) == Status::Other
                && id::normal(cell) != "approved"
                && !restore::is_withdrawal(cell)
        })
}

/// Where the value starts in `Status: x`, `**Status:** x`, `> **Status**: x` or `| Status | x |`.
pub(super) fn labelled(line: &str) -> Option<usize> {
    let label = line.trim_start_matches([' ', '\t', '>', '-', '*', '_', '#', '|']);
    let (_, rest) =
        label.split_at_checked(6).filter(|(word, _)| word.eq_ignore_ascii_case("status"))?;
    let rest = rest.trim_start_matches(['*', '_', ' ']);
    let rest =
        rest.strip_prefix([':', '：']).or(line.strip_prefix('|').and(rest.strip_prefix('|')))?;
    Some(line.len() - rest.len())
}

/// The words of a status, without the emphasis, the tick or the note around them.
fn value(start: usize, text: &str) -> Range<usize> {
    let words =
        text.trim_start_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '#' | '<' | '|'));
    let from = start + text.len() - words.len();
    let end = words
        .find(|c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '-' | '_' | '.' | '?'))
        .into_iter()
        .chain(words.find(" - "))
        .min()
        .unwrap_or(words.len());
    from..from + words[..end].trim_end_matches([' ', '_', '.', '-']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` stands for the status.
    const FORMS: [&str; 12] = [
        "---\n# status: draft\nstatus: @\n---\nStatus: @\n",
        "# Story\n| Status | Priority |\n|---|---|\n\nStatus: @\n",
        "# Story 1.1: Status page\n\nStatus: @\n",
        "# Story\n**Status:** @ (since May)\n",
        "# Story\n- **Status**: ✅ `@` - see below\n",
        "# Story\n\n## Status\n\n@\n",
        "# Story\n\n## Status: @\n",
        "# Story\n\n## Goal\nStatus: 200\n## Status\n**@**\n",
        "| Field | Value |\n|---|---|\n| Status | @ |\n",
        "---\nkey: E1-S1\ngate:\n  status: open\nstatus: \"@\" # note\n---\n# Story\n> **Status:** @\n",
        "```\nStatus: example\n```\nSTATUS:@ <!-- note -->\n",
        "## Story 1.1: Sign in\nStatus: @\n",
    ];

    #[test]
    fn a_status_change_alters_no_other_byte() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let old = pick(&["review", "Ready for Dev", "in_progress", "下書き"]);
            let tail =
                pick(&["", "\n## Tasks\nStatus: open", "\n\n### Status\nlate  \n", "Status: x\n"]);
            let form = format!("{}{tail}", pick(&FORMS)).replace('\n', pick(&["\n", "\r\n"]));
            let before = form.replace('@', old);
            assert_eq!(status(&before), Some(old), "{before}");
            assert_eq!(set_status(&before, Status::Done), form.replace('@', "done"));
        }
    }

    #[test]
    fn the_tasks_of_a_spec_count_and_acceptance_criteria_do_not() {
        assert_eq!(
            unticked_tasks(
                "## Tasks & Acceptance\n\n**Execution:**\n- [ ] A\n- [x] B\n\n**Acceptance Criteria:**\n- [ ] D\n\n## Acceptance Criteria\n- [ ] C\n"
            ),
            1
        );
    }

    #[test]
    fn a_story_without_a_status_gets_a_line() {
        for (before, after) in [
            (
                "# A\r\n\r\n## Tasks\r\nStatus: x",
                "# A\r\n\r\nStatus: done\r\n\r\n## Tasks\r\nStatus: x",
            ),
            ("---\na: b\n---\nText", "---\na: b\n---\nStatus: done\n\nText"),
            ("Status:\n", "Status: done\n"),
            ("Status: Completed\n", "Status: Completed\n"),
        ] {
            assert_eq!(set_status(before, Status::Done), after);
        }
    }
}
