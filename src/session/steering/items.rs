//! The typed commands that change action items.

use super::{needed, split_word};
use crate::error::{Error, Result};
use crate::party::{Command, Party};
use crate::transcript::{FACILITATOR, NAME_WORDS};
use crate::{roster, text};

pub fn command(
    name: &str,
    rest: &str,
    party: &Party,
    notices: &mut Vec<String>,
) -> Result<Command> {
    if name == "/add" {
        let is_name = |head: &str, text: &str| {
            // The colon of `10:30` has no space after it.
            roster::find(party.participants(), head).is_ok()
                || (text.starts_with(' ') && head.split_whitespace().count() <= NAME_WORDS)
        };
        let (owner, text) = match rest.split_once(':') {
            Some((head, text)) if is_name(head, text) => (owner(head, party, notices)?, text),
            _ => (None, rest),
        };
        let text = text.to_owned();
        return Ok(Command::AddAction { owner, text });
    }
    let (number, rest) = split_word(rest);
    let index = index(number, party)?;
    Ok(match name {
        "/edit" => Command::EditAction { index, text: needed(name, rest)?.to_owned() },
        "/assign" => {
            Command::Reassign { index, owner: owner(needed(name, rest)?, party, notices)? }
        }
        _ => Command::DropAction(index),
    })
}

/// A guest, the facilitator, nobody, or someone outside the party.
fn owner(typed: &str, party: &Party, notices: &mut Vec<String>) -> Result<Option<String>> {
    let typed = typed.trim().trim_start_matches('@');
    let guests = || party.participants();
    Ok(match (text::fold(typed).as_str(), roster::find(guests(), typed)) {
        ("nobody" | "unassigned", _) => None,
        ("me" | "myself" | "facilitator", _) => Some(FACILITATOR.to_owned()),
        (_, Ok(guest)) => Some(guest.label.clone()),
        (name, Err(error)) if guests().any(|guest| text::fold(&guest.name) == name) => {
            return Err(error);
        }
        _ => {
            // It may be a slip, but Marc is no slip for Mary, so it is only pointed out.
            let near = roster::suggest(typed, guests().map(|guest| guest.name.as_str()));
            let notice = format!(
                "{typed} is not a guest, and is noted as typed. {}",
                near.unwrap_or_default()
            );
            notices.push(text::one_line(&notice));
            Some(typed.to_owned())
        }
    })
}

/// The place from 0 of the item with this number.
pub fn index(number: &str, party: &Party) -> Result<usize> {
    let index =
        number.trim_end_matches('.').parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    index.filter(|index| *index < party.actions().len()).ok_or_else(|| {
        Error::new(format!("There is no action item {}", text::shorten(number, 20))).hint(
            match party.closing() {
                Some(_) => "Give its number, as /actions shows it.",
                None => "Action items come with the closing: type /wrap.",
            },
        )
    })
}
