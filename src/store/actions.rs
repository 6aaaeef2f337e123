//! The action items of all a project's parties. The transcripts are the only record of them.

use std::collections::BTreeMap;
use std::path::Path;

use super::transcripts::{KIND, LIMIT, Saved};
use super::{Project, files};
use crate::error::{Error, Result};
use crate::text;
use crate::transcript::{ActionItem, Transcript, UNASSIGNED};

const SHOWN: &str = "shown-actions.json";

#[derive(Debug, Clone, Copy)]
pub struct Action<'a> {
    /// From 1, done items included, so that ticking one renumbers no other.
    pub number: usize,
    pub item: &'a ActionItem,
    pub party: &'a Transcript,
    pub path: &'a Path,
    pub index: usize,
}

pub fn all(saved: &Saved) -> Vec<Action<'_>> {
    let mut actions = Vec::new();
    for (path, party) in &saved.transcripts {
        for (index, item) in party.action_items.iter().enumerate() {
            actions.push(Action { number: actions.len() + 1, item, party, path, index });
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
    let label = text::fold(name);
    let exact = matching(&|owner| {
        let owner = text::fold(owner);
        // By hand, one item is given to two: `Theo and Mary`, `Theo, Mary`.
        owner == label
            || owner.replace(" and ", ",").split([',', '&', '/']).any(|one| one.trim() == label)
    });
    if !exact.is_empty() {
        return exact;
    }
    let words = format!("-{}-", text::slug(name));
    matching(&|owner| format!("-{}-", text::slug(owner)).contains(&words))
}

/// Ticks the action's box in its file, and changes no other byte.
pub fn tick(action: &Action) -> Result<()> {
    files::edit(action.path, KIND, LIMIT, |file| {
        let items = Transcript::parse(file)?.action_items;
        if items.get(action.index).is_none_or(|now| {
            (&now.owner, &now.action) != (&action.item.owner, &action.item.action)
        }) {
            return Err(Error::new(format!("{} has changed", action.path.display()))
                .hint("List the action items again."));
        }
        Transcript::tick(file, action.index)
    })
}

/// The digest of the item that each number last stood for on the user's screen. A pull or an edit
/// can renumber the list before they tick one.
type Shown = BTreeMap<usize, u64>;

/// Notes the numbers of the actions that are being `listed`.
pub fn note_shown(project: &Project, listed: &[Action]) {
    let before = shown(project);
    let mut shown = before.clone();
    shown.extend(listed.iter().map(|action| (action.number, action.digest())));

    if shown != before
        && let (Ok(state), Ok(json)) = (project.claim_state(), serde_json::to_vec(&shown))
    {
        // Without the note, a number means the item that has it now.
        let _ = files::replace(&state.join(SHOWN), &json);
    }
}

/// The action that was last shown with this number.
pub fn shown_as<'a>(project: &Project, all: &[Action<'a>], number: usize) -> Result<Action<'a>> {
    let has_it_now = all.iter().find(|action| action.number == number);
    let found = match shown(project).get(&number) {
        Some(digest) => has_it_now
            .into_iter()
            .chain(all)
            .find(|action| action.digest() == *digest)
            .ok_or_else(|| {
                Error::new(format!(
                    "The list has changed: the item that was shown as {number} is edited or gone"
                ))
            }),
        None => has_it_now.ok_or_else(|| Error::new(format!("There is no action item {number}"))),
    };
    found
        .copied()
        .map_err(|error| error.hint("`gaia-party actions` lists them with their numbers."))
}

fn shown(project: &Project) -> Shown {
    let bytes = std::fs::read(project.own_state().join(SHOWN)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

impl Action<'_> {
    fn digest(&self) -> u64 {
        let words = format!(
            "{:?}",
            (self.path.file_name(), &self.party.topic, &self.item.owner, &self.item.action)
        );
        text::digest(words.as_bytes())
    }
}
