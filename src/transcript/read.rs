//! A Markdown file back into a transcript, allowing for what a person does to it in an editor.

use super::actions::{self, Listed};
use super::escape::{self, Place};
use super::outline::{self, FACILITATOR, Line, MODERATOR_SUMMARY};
use super::{Entry, LEDGER, Round, Section, Transcript};
use crate::error::{Error, Result};
use crate::text;

/// A file says `<!-- gaia-party transcript format N -->` above its first round when N is not 1.
const FORMAT: u32 = 1;
const MARKER: &str = "<!-- gaia-party transcript format ";

/// Parsing takes about a hundred bytes of memory for each mark and line. A party of a thousand
/// rounds has a hundredth of this many.
const MARK_LIMIT: usize = 4_000_000;

/// How much of a transcript is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Whole,
    /// The rounds are left empty, and there are no sections. That is enough for a list, and quicker.
    Outline,
}

impl Transcript {
    pub fn parse(file: &str) -> Result<Self> {
        Self::parse_to(Depth::Whole, file)
    }

    pub fn parse_to(depth: Depth, file: &str) -> Result<Self> {
        read(&text::clean(file), depth).map(|(transcript, _)| transcript)
    }

    /// `file` with the box of its action item `index` ticked, and every other line as it was.
    pub fn tick(file: &str, index: usize) -> Result<String> {
        let mut cleaned = text::clean(file);
        let (_, listed) = read(&cleaned, Depth::Outline)?;
        let Listed { item, tick } = listed
            .get(index)
            .ok_or_else(|| Error::new("The transcript no longer has that action item"))?;
        if item.done {
            return Ok(file.to_owned());
        }
        // Cleaning moves offsets, and keeps the number of each line.
        let number = cleaned[..tick.0.start].matches('\n').count();
        cleaned.replace_range(tick.0.clone(), tick.1);
        let line = cleaned.split('\n').nth(number).unwrap_or_default();
        let start = std::iter::once(0)
            .chain(file.match_indices(['\r', '\n']).map(|(at, _)| at + 1))
            .filter(|at| !(file[..*at].ends_with('\r') && file[*at..].starts_with('\n')))
            .nth(number)
            .unwrap_or_default();
        let rest = file[start..].trim_start_matches(|c| c != '\r' && c != '\n');
        Ok(format!("{}{line}{rest}", &file[..start]))
    }
}

fn read(file: &str, depth: Depth) -> Result<(Transcript, Vec<Listed>)> {
    if file.len() > MARK_LIMIT
        && file.bytes().filter(|byte| b"\n*_[]<>`|\\&!~#-+".contains(byte)).count() > MARK_LIMIT
    {
        return Err(Error::new(
            "The transcript is over the limit of 4 million Markdown marks and lines",
        )
        .hint("Check that it is the right file, or split it."));
    }
    let lines = outline::lines(file);
    let title = lines.iter().position(|line| topic(line).is_some());
    let start = title.map_or(0, |title| title + 1);
    let (head, parts) = split(&lines[start..], 2);
    check_format(&lines[..start + head.len()])?;

    let mut transcript = Transcript::default();
    let renamed = || head.iter().rev().find_map(Line::heading).map(|(_, words)| words);
    let words = title.and_then(|at| topic(&lines[at])).or_else(renamed);
    transcript.topic = escape::uninline(words.unwrap_or_default());
    let has_participants = read_head(head, &mut transcript);

    // Some of BMAD's transcripts have no round headings, and the turns follow the participants.
    let has_rounds = parts.iter().any(|(words, _)| round(words).is_some());
    let unrounded = turns_in_head(head);
    if !has_rounds && !unrounded.is_empty() {
        transcript.rounds.push(Round { number: 1, entries: unrounded });
    }
    let is_actions = |words: &str| {
        text::letters(words) == "actions" || text::letters(words).starts_with("actionitem")
    };
    let has_actions = parts.iter().any(|(words, _)| is_actions(words));
    let mut listed = Vec::new();
    let wanted = |body: &'_ [Line]| if depth == Depth::Whole { body.len() } else { 0 };
    for (words, body) in parts {
        if let Some((number, subtitle)) = round(words) {
            let mut said = entries(&body[..wanted(body)]);
            if !subtitle.is_empty() {
                said.insert(0, Entry::Note(escape::uninline(subtitle)));
            }
            transcript.rounds.push(Round { number, entries: said });
        } else if is_actions(words) {
            if let Some(marker) =
                body.iter().find(|line| !line.fenced && text::is_merge_marker(line.text.trim()))
            {
                let number = file[..marker.start].matches('\n').count() + 1;
                transcript.warnings.push(format!("line {number} is a merge conflict marker, so the action items of both sides are read\nResolve the conflict."));
            }
            listed.extend(actions::read(body, &transcript.participants));
        } else if text::letters(words) == "followup" {
            transcript.follow_up.extend(entries(&body[..wanted(body)]));
        } else if text::letters(words) == "summary" && transcript.summary.is_empty() {
            let (takeaways, sections) = split(body, 3);
            transcript.summary = prose(takeaways);
            for (words, body) in sections {
                if !has_actions && is_actions(words) {
                    listed.extend(actions::read(body, &transcript.participants))
                } else if depth == Depth::Whole {
                    transcript.sections.push(section(words, body))
                }
            }
        } else if depth == Depth::Whole {
            transcript.sections.push(section(words, body));
        }
    }
    let signs = [title.is_some(), has_participants, has_rounds];
    if signs.iter().filter(|sign| **sign).count() < 2 {
        return Err(Error::new("This is not a party transcript").hint(
            "A transcript has the title `# Party Mode — topic`, a `**Participants:**` line and `## Round 1`.",
        ));
    }
    transcript.action_items = listed.iter().map(|found| found.item.clone()).collect();
    Ok((transcript, listed))
}

fn check_format(head: &[Line]) -> Result<()> {
    let format: Option<u32> = head.iter().find_map(|line| {
        let rest: &str = line.text.trim().strip_prefix(MARKER)?;
        rest.trim_end_matches("-->").trim().parse().ok()
    });
    match format {
        Some(format) if format > FORMAT => Err(Error::new(format!(
            "This transcript is in format {format}, and this release reads format {FORMAT}"
        ))
        .hint("Update gaia-party to read it.")),
        _ => Ok(()),
    }
}

type Part<'a> = (&'a str, &'a [Line<'a>]);

/// What stands before the first heading of this level, and each such heading with its lines.
fn split<'a>(lines: &'a [Line<'a>], level: usize) -> (&'a [Line<'a>], Vec<Part<'a>>) {
    let mut parts = Vec::new();
    let mut end = lines.len();
    for (at, line) in lines.iter().enumerate().rev() {
        if let Some((_, words)) = line.heading().filter(|(found, _)| *found == level) {
            parts.push((words, undivided(&lines[at + 1..end])));
            end = at;
        }
    }
    parts.reverse();
    (undivided(&lines[..end]), parts)
}

/// Without a divider at the end.
fn undivided<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    match lines.iter().rposition(|line| !line.text.trim().is_empty()) {
        Some(last) if outline::is_divider(lines[last].text) => &lines[..last],
        _ => lines,
    }
}

/// What follows `word` at the start of a heading, decoration aside.
fn after<'a>(words: &'a str, word: &str) -> Option<&'a str> {
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (first, rest) = words.split_at_checked(word.len())?;
    first.eq_ignore_ascii_case(word).then_some(rest)
}

fn past_dash(words: &str) -> &str {
    let words = words.trim();
    words.strip_prefix("--").or_else(|| words.strip_prefix(['—', '–', '-', ':'])).unwrap_or(words)
}

fn topic<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (_, words) = line.heading().filter(|(level, _)| *level == 1)?;
    let rest = after(after(words, "party")?, "mode")?;
    let named =
        rest.trim_start().strip_prefix("Transcript").filter(|rest| rest.starts_with([':', ' ']));
    Some(past_dash(named.unwrap_or(rest)))
}

/// The number of `Round 2`, and any title that it was given.
fn round(words: &str) -> Option<(u32, &str)> {
    let rest = after(words, "round")?.trim_start_matches(|c: char| !c.is_alphanumeric());
    let subtitle = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = rest[..rest.len() - subtitle.len()].parse().ok()?;
    let subtitle = past_dash(subtitle).trim_end_matches(['#', '*', '.']);
    Some((number, subtitle.trim()))
}

/// Takes the date and the participants, and says whether the latter had their line.
fn read_head(head: &[Line], transcript: &mut Transcript) -> bool {
    let mut names = None;
    let mut in_names = false;
    for line in head {
        let words = line.text.trim();
        if let Some(about) = words.strip_prefix("> ")
            && names.is_some()
            && transcript.about.is_empty()
            && about.contains("AI personas")
        {
            (transcript.about, in_names) = (escape::uninline(about), false);
            continue;
        }
        let bullet = words.strip_prefix("- ").or(words.strip_prefix("* "));
        let words = bullet.unwrap_or(words);
        match outline::lead_in(words).or_else(|| words.split_once(':')) {
            Some((name, value)) => {
                in_names = text::letters(name) == "participants";
                if in_names {
                    names = Some(value.to_owned());
                } else if text::letters(name) == "date" {
                    transcript.date = escape::uninline(value);
                }
            }
            // The list may be wrapped, or one name a bullet.
            None => match in_names.then_some(&mut names).and_then(Option::as_mut) {
                Some(names) if words.is_empty() || actions::is_rule(words) => {
                    in_names = names.trim().is_empty();
                }
                Some(names) => {
                    names.push(if bullet.is_some() { ',' } else { ' ' });
                    names.push_str(words);
                }
                None => {}
            },
        }
    }
    let mut rest = names.as_deref().unwrap_or_default();
    while !rest.is_empty() {
        let (name, more) = outline::split_unescaped(rest, ',').unwrap_or((rest, ""));
        if !name.trim().is_empty() {
            transcript.participants.push(escape::unlabel(name));
        }
        rest = more;
    }
    names.is_some()
}

/// The turns that follow the block of `**Date:**` and `**Participants:**` lines. A speaker's name
/// may have an icon before it.
fn turns_in_head(head: &[Line]) -> Vec<Entry> {
    let is_field = |line: &Line| {
        line.lead_in().is_some_and(|(name, _)| {
            ["date", "participants"].contains(&text::letters(name).as_str())
        })
    };
    let fields = head.iter().rposition(is_field).unwrap_or(0);
    let below = head[fields..].iter().skip_while(|line| !line.text.trim().is_empty());
    let lines: Vec<_> = below
        .map(|line| {
            let bare = line
                .text
                .trim_start_matches(|c: char| c == ' ' || !(c.is_ascii() || c.is_alphanumeric()));
            Line { text: if outline::lead_in(bare).is_some() { bare } else { line.text }, ..*line }
        })
        .skip_while(|line| line.lead_in().is_none())
        .collect();
    entries(&lines)
}

fn entries(lines: &[Line]) -> Vec<Entry> {
    // Each block is who said it, or `None` for a quotation, and its lines.
    let mut blocks = Vec::new();
    let mut reply = None;
    let mut quoting = false;
    let turns = lines.chunk_by(|_, next| next.lead_in().is_none());
    for line in turns.flat_map(undivided) {
        let quoted = !line.fenced && line.text.starts_with('>');
        if let Some((label, rest)) = line.lead_in() {
            reply = Some(blocks.len());
            blocks.push((Some(label), vec![rest]));
        } else if blocks.is_empty() || (quoted && !quoting) {
            blocks.push((None, vec![line.text]));
        } else {
            // Prose after a quotation shows that the quotation was a part of a reply.
            let is_prose = !quoted && !quoting && !line.text.trim().is_empty();
            if let Some(reply) = reply
                && is_prose
            {
                let quotes = blocks.split_off(reply + 1);
                blocks[reply].1.extend(quotes.into_iter().flat_map(|(_, lines)| lines));
            }
            if let Some((_, lines)) = blocks.last_mut() {
                lines.push(line.text);
            }
        }
        quoting = quoted;
    }
    blocks
        .into_iter()
        .filter(|(label, lines)| {
            label.is_some() || lines.iter().any(|line| !line.trim().is_empty())
        })
        .map(|(label, lines)| entry(label, lines))
        .collect()
}

fn entry(label: Option<&str>, mut lines: Vec<&str>) -> Entry {
    if label.is_none() {
        for line in &mut lines {
            *line = line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line);
        }
    }
    let text = escape::unblock(&lines.join("\n"), Place::Round);
    match label {
        None => Entry::Note(text),
        Some(label) if label.eq_ignore_ascii_case(FACILITATOR) => Entry::Facilitator(text),
        Some(label) if label.eq_ignore_ascii_case(MODERATOR_SUMMARY) => Entry::Summary(text),
        Some(label) => Entry::Turn { speaker: escape::unlabel(label), text },
    }
}

fn section(words: &str, body: &[Line]) -> Section {
    let title =
        if text::letters(words) == "ledger" { LEDGER.to_owned() } else { escape::uninline(words) };
    Section { title, body: prose(body) }
}

fn prose(lines: &[Line]) -> String {
    let lines: Vec<_> = lines.iter().map(|line| line.text).collect();
    escape::unblock(&lines.join("\n"), Place::Summary)
}
