//! Reading what the moderator wrote: its prose, and the tagged lines after it. Nothing is taken
//! on trust: a point counts only if it names a turn that the moderator was shown.

use super::ledger::POINT_LENGTH;
use super::{Point, PointKind, Turn};
use crate::text;

/// A moderator who lists more than this for one turn is copying it out.
const POINTS_A_TURN: usize = 6;

#[derive(Debug, Default)]
pub struct Minutes {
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
    pub turn: Option<usize>,
    pub owner: String,
    pub text: String,
}

pub fn read(reply: &str, shown: &[&Turn]) -> Minutes {
    let mut minutes: Minutes = Minutes::default();
    let mut prose: Vec<&str> = Vec::new();
    let mut under_actions: bool = false;
    for line in reply.lines() {
        let bare: String = unmarked(line);
        let (tag, rest): (&str, &str) = bare.split_once(':').unwrap_or((&bare, ""));
        let (tag, rest): (String, &str) = (text::fold(tag), rest.trim());
        let fields: Vec<&str> = rest.splitn(3, '|').map(str::trim).collect();
        let kind: Option<PointKind> = PointKind::ALL.into_iter().find(|kind| kind.name() == tag);
        match (tag.as_str(), kind, fields.as_slice()) {
            // The instructions, said back.
            (_, _, [first, ..]) if first.starts_with('<') && first.ends_with('>') => {}
            (_, Some(kind), [turn, .., said]) => {
                let turn = shown.iter().find(|one| Some(one.number) == number_in(turn));
                let points: &mut Vec<Point> = minutes.points.get_or_insert_default();
                if let Some(turn) = turn.filter(|_| !said.is_empty())
                    && points
                        .iter()
                        .filter(|point| point.turn == turn.number)
                        .count()
                        < POINTS_A_TURN
                {
                    points.push(point(kind, turn, said));
                }
            }
            ("nothing new", ..) if rest.is_empty() => drop(minutes.points.get_or_insert_default()),
            ("settled", _, [turn, objection, ..]) => minutes
                .settled
                .extend(number_in(turn).zip(number_in(objection))),
            ("next", ..) if !rest.is_empty() => {
                minutes.question = Some(text::shorten(&text::one_line(rest), POINT_LENGTH))
            }
            ("action", _, [turn, owner, action]) => {
                minutes.actions.push(claim(number_in(turn), owner, action))
            }
            ("action", _, [owner, action]) => minutes.actions.push(claim(None, owner, action)),
            ("action items" | "actions" | "next steps", ..) if rest.is_empty() => {
                under_actions = true
            }
            ("takeaways" | "key takeaways" | "summary" | "ledger", ..) if rest.is_empty() => {
                under_actions = false
            }
            _ if under_actions && is_item(line) => {
                minutes.actions.push(match bare.split_once(": ") {
                    Some((owner, action)) => claim(None, owner, action),
                    None => claim(None, "", &bare),
                })
            }
            _ => {
                under_actions &= bare.is_empty();
                prose.push(line);
            }
        }
    }
    // A fence that held only tagged lines is empty now.
    minutes.prose = prose.join("\n").replace("```\n```", "").trim().to_owned();
    minutes
}

/// A line without its bullet, box, heading mark and emphasis.
fn unmarked(line: &str) -> String {
    let line: &str = line.trim().trim_start_matches(['#', '-', '*', '•', ' ']);
    let line: &str = match line.split_once(". ") {
        Some((number, rest)) if number.parse::<u32>().is_ok() => rest,
        _ => line,
    };
    line.trim_start_matches("[ ]")
        .replace("**", "")
        .trim_matches(['`', ' '])
        .to_owned()
}

fn is_item(line: &str) -> bool {
    line.trim_start()
        .starts_with(|c: char| "-*•".contains(c) || c.is_ascii_digit())
}

fn number_in(field: &str) -> Option<usize> {
    field
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

fn claim(turn: Option<usize>, owner: &str, action: &str) -> Claim {
    Claim {
        turn,
        owner: owner.to_owned(),
        text: action.to_owned(),
    }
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
