//! The list under `## Action Items`, as people keep it by hand.

use std::ops::Range;

use super::outline::{self, Line, UNASSIGNED};
use super::{ActionItem, escape};

/// More words than this before a colon are a sentence, unless they are a participant's label.
pub const NAME_WORDS: usize = 3;

/// What editors put in the box of an item that is open or under way, and of one that is done or dropped.
const OPEN: [&str; 5] = ["", "/", ">", "?", "!"];
const DONE: [&str; 8] = ["x", "X", "✓", "✔", "✅", "☑", "-", "~"];

/// An action item, and the edit to the file that ticks it.
pub struct Listed {
    pub item: ActionItem,
    pub tick: (Range<usize>, &'static str),
}

pub fn read(lines: &[Line], participants: &[String]) -> Vec<Listed> {
    let mut found: Vec<(Bullet, String)> = Vec::new();
    let mut open: bool = false;
    let mut in_comment = false;
    for line in lines.iter().filter(|line| !line.fenced) {
        let words: &str = line.text.trim();
        if in_comment || words.starts_with("<!--") || crate::text::is_merge_marker(words) {
            in_comment = !words.contains("-->") && (in_comment || words.starts_with("<!--"));
            open = false;
            continue;
        }
        // A plain bullet under an item is a detail of it.
        let bullet: Option<(Bullet, &str)> = Bullet::read(line).filter(|(bullet, _)| {
            bullet.boxed || found.last().is_none_or(|(last, _)| bullet.indent <= last.indent)
        });
        match (bullet, found.last_mut()) {
            (Some((bullet, words)), _) => {
                found.push((bullet, words.to_owned()));
                open = true;
            }
            _ if words.is_empty() || line.heading().is_some() || is_rule(words) => open = false,
            (None, Some((_, action))) if open => {
                action.push(' ');
                action.push_str(words);
            }
            _ => {}
        }
    }
    found
        .into_iter()
        .filter_map(|(bullet, words)| {
            let words = match words.trim().split_once(" <!--") {
                Some((words, comment))
                    if comment.ends_with("-->") && words.matches('`').count() % 2 == 0 =>
                {
                    words.trim()
                }
                _ => words.trim(),
            };
            let (owner, action) = split_owner(struck(words).unwrap_or(words), participants);
            let says_nothing =
                words.is_empty() || words.trim_end_matches('.').eq_ignore_ascii_case("none");
            (!says_nothing).then(|| Listed {
                item: ActionItem {
                    owner,
                    action: escape::uninline(struck(action).unwrap_or(action)),
                    done: bullet.done || struck(words).or(struck(action)).is_some(),
                },
                tick: (bullet.mark, if bullet.boxed { "x" } else { "[x] " }),
            })
        })
        .collect()
}

/// The words inside `~~`, where all of them are struck through.
fn struck(words: &str) -> Option<&str> {
    words.trim().strip_prefix("~~")?.strip_suffix("~~").filter(|inside| !inside.contains("~~"))
}

pub fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "-*_ ".contains(c))
}

struct Bullet {
    indent: usize,
    boxed: bool,
    done: bool,
    /// The inside of its box, or the place for one, in the file.
    mark: Range<usize>,
}

impl Bullet {
    fn read<'a>(line: &Line<'a>) -> Option<(Self, &'a str)> {
        let item = line.text.trim_start();
        let numbered = item.trim_start_matches(|c: char| c.is_ascii_digit());
        let after = if numbered.len() < item.len() {
            numbered.strip_prefix(['.', ')'])?
        } else {
            item.strip_prefix(['-', '*', '+', '•', '–'])?
        };
        if is_rule(item) || !after.starts_with(|c: char| c.is_whitespace() || c == '[') {
            return None;
        }
        let rest = after.trim_start();
        let at = line.start + line.text.len() - rest.len();
        let mut bullet =
            Self { indent: line.text.len() - item.len(), boxed: false, done: false, mark: at..at };
        // An emoji picker puts a variation selector after its tick.
        let is_one_of =
            |mark: &str, any: &[&str]| any.contains(&mark.trim().trim_end_matches('\u{fe0f}'));
        match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((mark, words)) if is_one_of(mark, &OPEN) || is_one_of(mark, &DONE) => {
                (bullet.boxed, bullet.done) = (true, is_one_of(mark, &DONE));
                bullet.mark = at + 1..at + 1 + mark.len();
                Some((bullet, words))
            }
            _ => Some((bullet, rest)),
        }
    }
}

fn split_owner<'a>(words: &'a str, participants: &[String]) -> (Option<String>, &'a str) {
    if let Some((owner, action)) = outline::lead_in(words) {
        return (Some(escape::unlabel(owner)), action);
    }
    // The colon of `https://` or `10:30` has no space after it.
    match outline::split_unescaped(words, ':')
        .filter(|(_, action)| action.is_empty() || action.starts_with(char::is_whitespace))
    {
        Some((owner, action)) if owner.trim().eq_ignore_ascii_case(UNASSIGNED) => (None, action),
        Some((owner, action)) if reads_as_owner(owner, participants) => {
            (Some(escape::unlabel(owner)), action)
        }
        _ => (None, words),
    }
}

/// Whether these words, before a colon, name who owns an action.
pub fn reads_as_owner(written: &str, participants: &[String]) -> bool {
    let owner = escape::unlabel(written);
    !owner.eq_ignore_ascii_case(UNASSIGNED)
        && ((1..=NAME_WORDS).contains(&owner.split_whitespace().count())
            || participants.contains(&owner))
}
