//! Reading a moderator's reply in the line format: its prose, and the tagged lines after it.

use super::{ClaimedAction, ClaimedChange, Report, one_line, point};
use crate::party::cleanup::is_title;
use crate::party::ledger::ChangeKind;
use crate::party::rounds::Seating;
use crate::party::{PointKind, Turn, words};
use crate::text;

/// A moderator who lists more than this for one turn is copying it out.
const POINTS_A_TURN: usize = 6;
const COLONS: [char; 2] = [':', '：'];

pub fn read(reply: &str, shown: &[&Turn]) -> Report {
    let mut report = Report::default();
    let mut prose = Vec::new();
    let mut under_actions = false;
    let mut lines = reply.lines();
    while let Some(line) = lines.next() {
        let bare = unmarked(line);
        let (written, rest) = bare.split_once(COLONS).unwrap_or((&bare, ""));
        let (tag, rest) = (text::fold(written), rest.trim());
        // "Decision: we wait" is prose, and "DECISION: we wait" is the format without its turn.
        let in_capitals = !written.contains(char::is_lowercase);
        let fields: Vec<_> = rest.splitn(3, ['|', '｜']).map(str::trim).collect();
        // Only a workshop's lists make risks. One that Gaia reports is an objection.
        let name = if tag == "risk" { "objection" } else { &tag };
        let kind = PointKind::ALL.into_iter().find(|kind| kind.name() == name);
        let change = ChangeKind::ALL.into_iter().find(|change| change.name() == tag);
        match (tag.as_str(), kind, fields.as_slice()) {
            // The instructions, said back.
            (_, _, [first, ..]) if first.starts_with('<') && first.ends_with('>') => {}
            (_, Some(kind), [cited, .., said]) => {
                report.note(kind, source(cited, said, shown), said)
            }
            _ if in_capitals
                && is_none(rest)
                && (kind.is_some()
                    || change.is_some()
                    || ["action", "seat", "check"].contains(&tag.as_str())) => {}
            (_, Some(kind), [said]) if in_capitals && source("", said, shown).is_some() => {
                report.note(kind, source("", said, shown), said)
            }
            ("nothing new" | "nothing new.", ..) if rest.is_empty() => {
                report.points.get_or_insert_default();
            }
            (_, _, [by, point, ..]) if let Some(change) = change => {
                let by =
                    if text::fold(by).contains("facilitator") { vec![0] } else { numbers_in(by) };
                let points = by.first().into_iter().flat_map(|by| {
                    numbers_in(point).into_iter().map(|point| ClaimedChange {
                        change,
                        point,
                        by: *by,
                    })
                });
                report.changes.extend(points)
            }
            ("seat", _, [guest, cited @ ..]) if in_capitals => report.seats.push(Seating {
                speaker: (*guest).to_owned(),
                answers: cited.iter().find_map(|cited| numbers_in(cited).pop()),
            }),
            ("dissent", _, [cited, .., said]) => {
                report.dissent.push((numbers_in(cited), one_line(said)))
            }
            ("dissent", ..) if in_capitals => {}
            ("check", ..) if in_capitals => report.checks.push(one_line(rest)),
            ("next", ..) if in_capitals || rest.ends_with(['?', '？']) => {
                let question = match rest {
                    "" => lines.next().map(unmarked).unwrap_or_default(),
                    _ => rest.to_owned(),
                };
                report.question = Some(one_line(&question)).filter(|question| !question.is_empty());
            }
            ("action", _, [cited, owner, action]) => {
                report.actions.push(claim(cited, owner, action))
            }
            ("action", _, [owner, action]) => report.actions.push(claim("", owner, action)),
            ("action items" | "actions" | "next steps", ..) if rest.is_empty() => {
                under_actions = true
            }
            ("takeaways" | "key takeaways" | "recommendation" | "summary" | "ledger", ..)
                if rest.is_empty() =>
            {
                under_actions = false
            }
            _ if under_actions && (is_item(line) || line.starts_with("**") && !is_title(line)) => {
                report.actions.push(match bare.split_once(": ") {
                    Some((owner, action)) => claim("", owner, action),
                    None => claim("", "", &bare),
                })
            }
            _ => {
                under_actions &= bare.is_empty();
                prose.push(line);
                continue;
            }
        }
        // What only introduced a tagged line goes with it.
        let introduces = |line: &&str| unmarked(line).is_empty() || is_lead_in(line);
        if prose.iter().rev().take_while(|line| introduces(line)).any(|line| is_lead_in(line)) {
            while prose.pop_if(|line| introduces(line)).is_some() {}
        }
    }
    // A fence that held only tagged lines is empty now.
    report.prose = untitled(prose.join("\n").replace("```\n```", "").trim()).to_owned();
    report
}

impl Report {
    fn note(&mut self, kind: PointKind, turn: Option<&Turn>, said: &str) {
        let points = self.points.get_or_insert_default();
        if let Some(turn) = turn
            && !is_none(said)
        {
            let earlier = points.iter().filter(|point| point.turn == turn.number);
            if earlier.count() < POINTS_A_TURN {
                points.push(point(kind, turn, said));
            }
        }
    }
}

/// The turn that a point comes from: of those cited by number or by speaker, the one nearest in
/// words. Where none is cited, a turn needs two words in common with it.
fn source<'a>(cited: &str, said: &str, shown: &[&'a Turn]) -> Option<&'a Turn> {
    let numbers = numbers_in(cited);
    let is_cited = |turn: &&Turn| {
        if numbers.is_empty() {
            words::names(cited, &turn.speaker)
        } else {
            numbers.contains(&turn.number)
        }
    };
    let named: Vec<_> = shown.iter().copied().filter(is_cited).collect();
    let (turns, fewest) = match named.as_slice() {
        [only] => return Some(only),
        [] if numbers.is_empty() => (shown, 2),
        several => (several, 0),
    };
    let stems = words::stems(said);
    (turns.iter().rev())
        .map(|turn| (words::shared(&stems, &turn.text), *turn))
        .filter(|(shared, _)| *shared >= fewest)
        .max_by_key(|(shared, _)| *shared)
        .map(|(_, turn)| turn)
}

/// "None", "(none)", "None this round.", "n/a", or no words at all.
fn is_none(field: &str) -> bool {
    let slug = text::slug(field);
    ["", "n-a"].contains(&slug.as_str()) || (slug.starts_with("none") && slug.len() < 20)
}

fn is_lead_in(line: &str) -> bool {
    is_title(line) || (!is_item(line) && unmarked(line).ends_with(COLONS))
}

/// Prose without the one title, or the "Here are the takeaways:", that stands over all of it.
fn untitled(prose: &str) -> &str {
    let prose = prose.trim_end_matches("\n---").trim_end();
    match prose.split_once('\n') {
        Some((first, rest)) if is_title(first) && !rest.lines().any(is_title) => rest.trim_start(),
        Some((first, rest)) if is_lead_in(first) && first.starts_with("Here") => rest.trim_start(),
        _ => prose,
    }
}

/// A line without its bullet, box, heading mark and emphasis.
pub fn unmarked(line: &str) -> String {
    let line = line.trim().trim_start_matches(['#', '-', '*', '•', ' ']);
    let line = match line.split_once(". ") {
        Some((number, rest)) if number.parse::<u32>().is_ok() => rest,
        _ => line,
    };
    line.trim_start_matches("[ ]").replace("**", "").trim_matches(['`', ' ']).to_owned()
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(|c: char| "-•".contains(c) || c.is_ascii_digit()) || line.starts_with("* ")
}

pub fn numbers_in(field: &str) -> Vec<usize> {
    let field = text::fold(field);
    let runs = field.split(|c: char| !c.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}

fn claim(cited: &str, owner: &str, action: &str) -> ClaimedAction {
    ClaimedAction { turns: numbers_in(cited), owner: owner.to_owned(), text: action.to_owned() }
}
