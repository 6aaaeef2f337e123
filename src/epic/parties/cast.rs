//! Who comes to a story party. A default cast is a list of roles, so that it fits any roster.

use super::StoryKind;
use crate::error::{Error, Result};
use crate::roster::{self, Guest, Roster};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Architect,
    Developer,
    Tester,
    ScrumMaster,
    Analyst,
}

impl Role {
    /// The role that an agenda calls by this name.
    pub fn named(name: &str) -> Option<Self> {
        let all =
            [Self::Architect, Self::Developer, Self::Tester, Self::ScrumMaster, Self::Analyst];
        all.into_iter().find(|role| role.names().contains(&name))
    }
    /// The ids and titles that GAIA and BMAD give it, the surest first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Architect => &["architect"],
            Self::Developer => &["dev", "developer", "software-engineer", "engineer"],
            Self::Tester => &["test-architect", "tea", "qa", "tester", "quality"],
            Self::ScrumMaster => &["sm", "scrum-master", "pm", "product-manager"],
            Self::Analyst => &["analyst"],
        }
    }

    /// What someone in this role looks at first in a review.
    fn focus(self) -> &'static str {
        match self {
            Self::Architect => {
                "the design: boundaries, the project's patterns, security, and what the change does to the rest of the system"
            }
            Self::Developer => {
                "the code itself: logic errors, error handling, and whether the next person can read and change it"
            }
            Self::Tester => {
                "the tests: whether they prove each acceptance criterion, and which edge cases they miss"
            }
            Self::ScrumMaster => {
                "the scope: whether the change does all that was asked, and nothing else"
            }
            Self::Analyst => {
                "the requirements: whether the behaviour is what its users need, in unusual cases too"
            }
        }
    }

    fn among<'a>(self, guests: &[&'a Guest]) -> Option<&'a Guest> {
        let has = |words: &str, name: &str| {
            format!("-{}-", text::slug(words)).contains(&format!("-{name}-"))
        };
        let is = |guest: &Guest, name: &str| {
            let id = text::slug(&guest.id);
            id == name || id.ends_with(&format!("agent-{name}"))
        };
        let is_like = |guest: &Guest, name: &str| {
            // A Test Architect is no architect.
            (has(&guest.id, name) || has(&guest.title, name))
                && (self == Self::Tester || !(has(&guest.title, "test") || has(&guest.id, "test")))
        };
        self.names().iter().find_map(|name| {
            let exact = guests.iter().find(|guest| is(guest, name));
            exact.or_else(|| guests.iter().find(|guest| is_like(guest, name))).copied()
        })
    }
}

/// What a reviewer looks at first: what goes with their role, or else with their title.
pub fn focus_of(guest: &Guest) -> String {
    let roles = [Role::Tester, Role::Architect, Role::ScrumMaster, Role::Analyst, Role::Developer];
    // A security engineer is no developer, and has a better focus in their title.
    let is_specialist = |role: &Role| {
        *role == Role::Developer
            && ["security", "performance", "data", "devops"]
                .iter()
                .any(|word| text::fold(&guest.title).contains(word))
    };
    match roles.into_iter().find(|role| role.among(&[guest]).is_some() && !is_specialist(role)) {
        Some(role) => role.focus().to_owned(),
        None => {
            "what your own role and experience let you see, and the others would miss".to_owned()
        }
    }
}

/// A different guest for each role while they last: its holder, or else the first one left.
fn fill<'a>(roles: &[Role], guests: &'a [Guest]) -> Vec<&'a Guest> {
    let mut free: Vec<_> = guests.iter().collect();
    let mut take = |role: &Role| {
        let holder = role.among(&free)?;
        free.retain(|guest| guest.label != holder.label);
        Some(holder)
    };
    let holders: Vec<_> = roles.iter().map(&mut take).collect();
    let mut others = free.into_iter().chain(guests.iter().cycle());
    holders.into_iter().filter_map(|holder| holder.or_else(|| others.next())).collect()
}

/// The labels of those in `cast` who speak for these roles.
pub fn speaking_for(roles: &[Role], cast: &[Guest]) -> Vec<String> {
    fill(roles, cast).into_iter().map(|guest| guest.label.clone()).collect()
}

/// The guests named, or with no names the default cast; `most` is the setting `max_agents`.
pub fn cast(roster: &Roster, kind: StoryKind, names: &[String], most: usize) -> Result<Vec<Guest>> {
    use Role::{Analyst, Architect, Developer, ScrumMaster, Tester};
    let roles: &[Role] = match kind {
        StoryKind::Kickoff => &[Architect, Developer, Tester],
        StoryKind::Review => &[Architect, Tester, Developer],
        StoryKind::Diagnose => &[Architect, Developer, ScrumMaster],
        StoryKind::Retro => &[Analyst, ScrumMaster, Architect, Developer],
    };
    let named =
        names.iter().flat_map(|list| list.split(',')).filter(|name| !name.trim().is_empty());
    let mut wanted: Vec<_> =
        named.map(|name| roster::find(roster.guests(), name.trim())).collect::<Result<_>>()?;
    if wanted.is_empty() {
        wanted = fill(roles, &roster.agents);
        wanted.truncate(most);
    }
    let mut cast = Vec::new();
    for guest in wanted {
        if !cast.contains(guest) {
            cast.push(guest.clone());
        }
    }
    match cast.len() {
        0 => Err(Error::new("The roster has no agent for this party")
            .hint("Name its guests with --party-agents.")),
        count if count > most => {
            Err(Error::usage(format!("The party has {count} guests, and max_agents is {most}"))
                .hint("Name fewer, or raise party.settings.max_agents in custom/party.yaml."))
        }
        _ => Ok(cast),
    }
}
