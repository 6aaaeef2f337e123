//! What each guest is called, so that no two voices in a transcript share a name.

use std::collections::{HashMap, HashSet};

use super::guest::{Guest, STAKEHOLDER_MARK};
use crate::text::fold;

/// The other voices of a transcript, folded.
const RESERVED: [&str; 3] = ["gaia", "facilitator", "moderator summary"];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&fold(name).as_str())
}

pub fn assign(agents: &mut [Guest], stakeholders: &mut [Guest]) {
    let mut taken: HashSet<_> = RESERVED.map(str::to_owned).into();
    let mut agent_names = taken.clone();
    for agent in agents.iter_mut() {
        agent_names.insert(fold(&agent.name));
        agent.label = agent.name.clone();
    }
    for stakeholder in stakeholders.iter_mut() {
        stakeholder.label = if agent_names.contains(&fold(&stakeholder.name)) {
            format!("{STAKEHOLDER_MARK} {}", stakeholder.name)
        } else {
            stakeholder.name.clone()
        };
    }
    tell_apart(agents, &mut taken);
    tell_apart(stakeholders, &mut taken);
}

/// Adds the id to a label that is shared, and a number where even that is not enough.
fn tell_apart(guests: &mut [Guest], taken: &mut HashSet<String>) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for guest in guests.iter() {
        *uses.entry(fold(&guest.label)).or_default() += 1;
    }
    for guest in guests {
        let plain: String = guest.label.clone();
        if uses[&fold(&plain)] > 1 || taken.contains(&fold(&plain)) {
            guest.label = format!("{plain} ({})", guest.id);
        }
        let mut number = 1;
        while !taken.insert(fold(&guest.label)) {
            number += 1;
            guest.label = format!("{plain} ({} {number})", guest.id);
        }
    }
}
