//! The action items of all a project's parties. The transcripts are the only record of them.

use super::files;
use super::transcripts::{KIND, LIMIT, Saved};
use crate::error::{Error, Result};
use crate::text;
use crate::transcript::{ActionItem, Transcript, UNASSIGNED};
use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub struct Action<'a> {
    /// From 1, done items included, so that ticking one renumbers no other.
    pub number: usize,
    pub item: &'a ActionItem,
    pub party: &'a Transcript,
    pub path: &'a Path,
    index: usize,
}

pub fn all(saved: &Saved) -> Vec<Action<'_>> {
    let mut actions: Vec<Action> = Vec::new();
    for (path, party) in &saved.transcripts {
        for (index, item) in party.action_items.iter().enumerate() {
            actions.push(Action {
                number: actions.len() + 1,
                item,
                party,
                path,
                index,
            });
        }
    }
    actions
}

/// The actions of the owner with this very label or, if there is none, with these words in it.
pub fn owned_by<'a>(actions: &[Action<'a>], name: &str) -> Vec<Action<'a>> {
    let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<Action<'a>> {
        actions
            .iter()
            .filter(|action| matches(action.item.owner.as_deref().unwrap_or(UNASSIGNED)))
            .copied()
            .collect()
    };
    let label: String = text::fold(name);
    let exact: Vec<Action> = matching(&|owner| {
        let owner: String = text::fold(owner);
        // By hand, one item is given to two: `Theo and Mary`, `Theo, Mary`.
        owner == label
            || owner
                .replace(" and ", ",")
                .split([',', '&', '/'])
                .any(|one| one.trim() == label)
    });
    if !exact.is_empty() {
        return exact;
    }
    let words: String = format!("-{}-", text::slug(name));
    matching(&|owner| format!("-{}-", text::slug(owner)).contains(&words))
}

/// Ticks the action's box in its file, and changes no other byte.
pub fn tick(action: &Action) -> Result<()> {
    files::edit(action.path, KIND, LIMIT, |file| {
        if Transcript::parse(file)?.action_items.get(action.index) != Some(action.item) {
            return Err(Error::new(format!("{} has changed", action.path.display()))
                .hint("List the action items again."));
        }
        Transcript::tick(file, action.index)
    })
}
