//! Action items, and the rule that each rests on a turn of its owner.

use super::ledger::POINT_LENGTH;
use super::minutes::Claim;
use super::{Party, Turn, words};
use crate::roster::Guest;
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// A moderator who lists more is stuck in a loop, and each item costs a search of the turns.
const MOST_ITEMS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    /// `None` where nobody said that they would.
    pub owner: Option<String>,
    /// One line.
    pub text: String,
    /// The turn on which it rests.
    pub turn: Option<usize>,
}

impl Party {
    /// The moderator's items. One that no turn of its owner bears out is kept without an owner.
    pub(super) fn grounded(&self, claims: &[Claim]) -> Vec<Action> {
        let mut actions: Vec<Action> = Vec::new();
        for claim in claims.iter().take(MOST_ITEMS) {
            let text: String = text::shorten(&text::one_line(&claim.text), POINT_LENGTH);
            let owner: Option<&Guest> = self.called(&claim.owner);
            let turn: Option<&Turn> = owner.and_then(|owner| self.ground(owner, &text, claim.turn));
            let action: Action = Action {
                owner: turn.map(|turn| turn.speaker.clone()),
                turn: turn.map(|turn| turn.number),
                text,
            };
            if !action.text.is_empty() && !actions.contains(&action) {
                actions.push(action);
            }
        }
        actions
    }

    fn called(&self, name: &str) -> Option<&Guest> {
        let name: String = text::fold(name);
        let labelled = self
            .participants()
            .find(|guest| text::fold(&guest.label) == name);
        labelled.or_else(|| {
            let mut named = self.participants().filter(|guest| {
                let full: String = text::fold(&guest.name);
                full == name || full.split(' ').next() == Some(&name)
            });
            named.next().filter(|_| named.next().is_none())
        })
    }

    /// The turn that the moderator cites needs a word in common with the item. Any other of the
    /// owner's needs two, since nobody vouches for it.
    fn ground(&self, owner: &Guest, action: &str, cited: Option<usize>) -> Option<&Turn> {
        let stems: HashSet<String> = &words::stems(action) - &words::stems(&owner.label);
        self.counted()
            .filter(|turn| turn.speaker == owner.label)
            .map(|turn| {
                (
                    Some(turn.number) == cited,
                    words::shared(&stems, &turn.text),
                    turn,
                )
            })
            .filter(|(cited, shared, _)| *shared >= if *cited || stems.len() < 3 { 1 } else { 2 })
            .max_by_key(|(cited, shared, _)| (*cited, *shared))
            .map(|(.., turn)| turn)
    }
}
