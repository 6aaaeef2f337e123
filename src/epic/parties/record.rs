//! A record, and its place in a file of which it changes no other byte.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::report::{RecordContent, VERSION};
use crate::config::settings::OutputFormat;
use crate::text;
use crate::transcript::{self, Line};

/// Starts the last line of a record, which no viewer shows.
const END: &str = "<!-- gaia-party record";

pub const KICKOFF: &str = "Story Kickoff Insights";
pub const REVIEW: &str = "Code Review Record";
pub const ANALYSIS: &str = "Failure Analysis Record";

pub const ALL: [&str; 3] = [KICKOFF, REVIEW, ANALYSIS];

/// What all the records of one party have in common.
#[derive(Debug, Clone, Default)]
pub struct Stamp {
    /// `YYYY-MM-DD`.
    pub date: String,
    /// Tells a party from an earlier one that said the very same.
    pub id: String,
    pub format: OutputFormat,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// From the project's folder.
    pub file: String,
    /// From its heading to its closing comment.
    pub text: String,
    /// Whether it takes the place of an earlier one with its heading, if nobody has edited that one.
    pub replaces: bool,
}

impl Record {
    /// A section of a story's file.
    pub(super) fn section(file: &str, report: &RecordContent, stamp: &Stamp) -> Self {
        Self::closed(file, &report.render(2, &stamp.date, stamp.format), stamp)
    }

    /// A file of its own.
    pub(super) fn document(file: &str, report: &RecordContent, stamp: &Stamp) -> Self {
        Self {
            replaces: true,
            ..Self::closed(file, &report.render(1, &stamp.date, stamp.format), stamp)
        }
    }

    pub fn closed(file: &str, markdown: &str, stamp: &Stamp) -> Self {
        Self {
            file: file.to_owned(),
            text: format!(
                "{}\n\n{END}, format {VERSION}, {}, {} -->",
                markdown.trim_end(),
                stamp.id,
                checksum(markdown)
            ),
            replaces: false,
        }
    }

    /// Without its closing comment.
    pub fn shown(&self) -> &str {
        self.text.rsplit_once("\n\n").map_or(&self.text, |(shown, _)| shown)
    }

    /// `before` with this record in it, once however often it is added.
    pub fn added_to(&self, before: &str) -> String {
        let end = text::line_end(before);
        let mut lines = self.text.lines();
        let (heading, closing) = (lines.next().unwrap_or_default(), lines.next_back());
        let text = self.text.replace('\n', end);
        let mut after = before.to_owned();
        if before.lines().any(|line| Some(line) == closing) {
            return after;
        }
        match sections(before, heading)
            .into_iter()
            .rfind(|earlier| self.replaces && is_unedited(&before[earlier.clone()]))
        {
            Some(earlier) => after.replace_range(earlier, &text),
            None => {
                while !after.is_empty() && !after.ends_with(&end.repeat(2)) {
                    after.push_str(end);
                }
                after.push_str(&text);
                after.push_str(end);
            }
        }
        after
    }
}

fn checksum(markdown: &str) -> String {
    format!("sum {:08x}", text::digest(markdown.trim_end().replace('\r', "").as_bytes()) as u32)
}

/// Whether the checksum in the closing comment still fits. A record with none counts as edited.
fn is_unedited(record: &str) -> bool {
    record.rsplit_once(END).is_some_and(|(markdown, closing)| closing.contains(&checksum(markdown)))
}

pub fn without_records(story: &str) -> String {
    without(story, &ALL)
}

/// A record that someone has edited stays, as their own work.
pub fn without_unedited_records(story: &str) -> String {
    without_those(story, &ALL, is_unedited)
}

/// The story as a reviewer gets it, who must not be swayed by an earlier verdict.
pub fn without_reviews(story: &str) -> String {
    without(story, &[REVIEW])
}

/// A story without its sections of these titles.
pub fn without(story: &str, titles: &[&str]) -> String {
    without_those(story, titles, |_| true)
}

fn without_those(story: &str, titles: &[&str], goes: fn(&str) -> bool) -> String {
    let mut rest = story.to_owned();
    for title in titles {
        for section in sections(&rest, &format!("## {title}")).into_iter().rev() {
            if goes(&rest[section.clone()]) {
                rest.replace_range(section, "");
            }
        }
    }
    rest
}

/// Each section with this heading: up to our closing comment, or else to the next section.
fn sections(file: &str, heading: &str) -> Vec<Range<usize>> {
    let level = heading.len() - heading.trim_start_matches('#').len();
    let (marks, title) = (format!("{} ", &heading[..level]), text::slug(heading));
    let opens = |line: &Line| line.text.starts_with(&marks) && text::slug(line.text) == title;
    let lines = transcript::lines(file);
    let starts = lines.iter().enumerate().filter(|(_, line)| opens(line));
    let found = starts.filter_map(|(at, first)| {
        let mut last = first;
        for line in &lines[at + 1..] {
            if line.text.starts_with(END) {
                return Some(first.start..line.start + line.text.len());
            }
            if opens(line) || line.heading().is_some_and(|(found, _)| found <= level) {
                break;
            }
            if !line.text.trim().is_empty() {
                last = line;
            }
        }
        // An example in a code block, or a whole document that a person wrote, is not ours.
        (!first.fenced && level > 1).then_some(first.start..last.start + last.text.len())
    });
    found.collect()
}
