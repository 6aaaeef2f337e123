//! Action items, and the rule that each rests on a turn of its owner.

use serde::{Deserialize, Serialize};

use super::ledger::POINT_LENGTH;
use super::moderator::ClaimedAction;
use super::{Party, Turn, words};
use crate::roster::Guest;
use crate::text;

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
    /// The moderator's items, once for each owner whose turn bears one out. With no such owner an
    /// item is kept as nobody's.
    pub(super) fn grounded(&self, claims: &[ClaimedAction]) -> Vec<Action> {
        let mut actions = Vec::new();
        for claim in claims.iter().take(MOST_ITEMS) {
            let text = text::shorten(&text::one_line(&claim.text), POINT_LENGTH);
            let mut turns: Vec<_> = (self.owners(claim).into_iter())
                .filter_map(|owner| self.ground(owner, &text, &claim.turns).map(Some))
                .collect();
            if turns.is_empty() {
                turns.push(None);
            }
            for turn in turns {
                let action = Action {
                    owner: turn.map(|turn| turn.speaker.clone()),
                    turn: turn.map(|turn| turn.number),
                    text: text.clone(),
                };
                if !text.is_empty() && !actions.contains(&action) {
                    actions.push(action);
                }
            }
        }
        actions
    }

    /// The guests whom the moderator may mean, however the names are dressed.
    fn owners(&self, claim: &ClaimedAction) -> Vec<&Guest> {
        let written: String = text::fold(&claim.owner);
        let is_cited = |guest: &Guest| {
            let mut cited = claim.turns.iter().filter_map(|number| self.turn(*number));
            cited.any(|turn| turn.speaker == guest.label)
        };
        let has_namesake = |guest: &Guest| {
            let mut others = self.participants().filter(|other| other.label != guest.label);
            others.any(|other| words::names(&other.name, &guest.name))
        };
        // In another script a name is spelt by ear, and the cited turn says whose it is.
        let respelt = !written.is_empty() && !written.contains(|c: char| c.is_ascii_alphabetic());
        let rules: [&dyn Fn(&Guest) -> bool; 3] = [
            &|guest| text::fold(&guest.label) == written,
            &|guest| {
                words::names(&written, &guest.name) && (is_cited(guest) || !has_namesake(guest))
            },
            &|guest| respelt && is_cited(guest),
        ];
        let found = rules.map(|fits| self.participants().filter(|guest| fits(guest)).collect());
        (found.into_iter()).find(|guests: &Vec<&Guest>| !guests.is_empty()).unwrap_or_default()
    }

    /// The turn that the moderator cites needs a word in common with the item. Any other of the
    /// owner's needs two, since nobody vouches for it.
    fn ground(&self, owner: &Guest, action: &str, cited: &[usize]) -> Option<&Turn> {
        let stems = &words::stems(action) - &words::stems(&owner.label);
        self.counted()
            .filter(|turn| turn.speaker == owner.label)
            .map(|turn| (cited.contains(&turn.number), words::shared(&stems, &turn.text), turn))
            .filter(|(cited, shared, _)| *shared >= if *cited || stems.len() < 3 { 1 } else { 2 })
            .max_by_key(|(cited, shared, _)| (*cited, *shared))
            .map(|(.., turn)| turn)
    }
}
