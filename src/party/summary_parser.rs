//! Reading what the moderator wrote: its prose, and the tagged lines after it. Nothing is taken
//! on trust: a point counts only if it comes from something that the moderator was shown.

use super::cleanup::is_title;
use super::ledger::POINT_LENGTH;
use super::{Point, PointKind, Turn, words};
use crate::text;

/// A moderator who lists more than this for one turn is copying it out.
const POINTS_A_TURN: usize = 6;
const COLONS: [char; 2] = [':', '：'];

#[derive(Debug, Default)]
pub struct ParsedSummary {
    pub prose: String,
    /// `None` where there was no list at all.
    pub points: Option<Vec<Point>>,
    /// A turn's number, and the number of the objection given up in it.
    pub settled: Vec<(usize, usize)>,
    pub question: Option<String>,
    pub actions: Vec<Claim>,
}

/// An action item as the moderator gave it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// The turns that it cites.
    pub turns: Vec<usize>,
    pub owner: String,
    pub text: String,
}

pub fn read(reply: &str, shown: &[&Turn]) -> ParsedSummary {
    let mut minutes = ParsedSummary::default();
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
        let kind = PointKind::ALL.into_iter().find(|kind| kind.name() == tag);
        match (tag.as_str(), kind, fields.as_slice()) {
            // The instructions, said back.
            (_, _, [first, ..]) if first.starts_with('<') && first.ends_with('>') => {}
            (_, Some(kind), [cited, .., said]) => {
                minutes.note(kind, source(cited, said, shown), said)
            }
            (_, Some(_), _) | ("settled" | "action", ..) if in_capitals && is_none(rest) => {}
            (_, Some(kind), [said]) if in_capitals && source("", said, shown).is_some() => {
                minutes.note(kind, source("", said, shown), said)
            }
            ("nothing new" | "nothing new.", ..) if rest.is_empty() => {
                minutes.points.get_or_insert_default();
            }
            ("settled", _, [turn, objection, ..]) => {
                minutes.settled.extend(numbers_in(turn).into_iter().zip(numbers_in(objection)))
            }
            ("next", ..) if in_capitals || rest.ends_with(['?', '？']) => {
                let question = match rest {
                    "" => lines.next().map(unmarked).unwrap_or_default(),
                    _ => rest.to_owned(),
                };
                minutes.question = Some(text::shorten(&text::one_line(&question), POINT_LENGTH))
                    .filter(|question| !question.is_empty());
            }
            ("action", _, [cited, owner, action]) => {
                minutes.actions.push(claim(cited, owner, action))
            }
            ("action", _, [owner, action]) => minutes.actions.push(claim("", owner, action)),
            ("action items" | "actions" | "next steps", ..) if rest.is_empty() => {
                under_actions = true
            }
            ("takeaways" | "key takeaways" | "summary" | "ledger", ..) if rest.is_empty() => {
                under_actions = false
            }
            _ if under_actions && (is_item(line) || line.starts_with("**") && !is_title(line)) => {
                minutes.actions.push(match bare.split_once(": ") {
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
    minutes.prose = untitled(prose.join("\n").replace("```\n```", "").trim()).to_owned();
    minutes
}

impl ParsedSummary {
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
fn unmarked(line: &str) -> String {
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

fn numbers_in(field: &str) -> Vec<usize> {
    let field = text::fold(field);
    let runs = field.split(|c: char| !c.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}

fn claim(cited: &str, owner: &str, action: &str) -> Claim {
    Claim { turns: numbers_in(cited), owner: owner.to_owned(), text: action.to_owned() }
}

pub fn point(kind: PointKind, turn: &Turn, said: &str) -> Point {
    Point {
        number: 0,
        kind,
        speaker: turn.speaker.clone(),
        round: turn.round,
        turn: turn.number,
        text: text::shorten(&text::one_line(said), POINT_LENGTH),
    }
}
