//! The members and the groups that a team has added to BMAD's party mode.

use serde::Deserialize;
use toml::Table;

use super::manifest::Manifest;
use super::{Guest, bmad};
use crate::error::Result;
use crate::text;

/// The team's file, and then one person's, which wins.
pub const FILES: [&str; 2] =
    ["_bmad/custom/bmad-party-mode.toml", "_bmad/custom/bmad-party-mode.user.toml"];
/// Where BMAD installs members of its own, whom a team's group may name.
pub const INSTALLED: [&str; 2] = [
    ".claude/skills/bmad-party-mode/customize.toml",
    ".agents/skills/bmad-party-mode/customize.toml",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    workflow: Workflow,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workflow {
    party_members: Vec<Table>,
    party_groups: Vec<Group>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Group {
    pub id: String,
    pub name: String,
    pub scene: String,
    /// Members' codes, and agents' ids.
    pub members: Vec<String>,
    pub memory: bool,
    #[serde(skip)]
    pub file: &'static str,
}

#[derive(Default)]
pub struct Party {
    /// Each with the file that it comes from.
    members: Vec<(&'static str, Table)>,
    pub groups: Vec<Group>,
}

impl Party {
    /// Lays a file over those read so far. An entry replaces an earlier one with its code or id.
    pub fn merge(&mut self, name: &'static str, source: &str) -> Result<()> {
        let File { workflow } = bmad::parse(name, source)?;
        for member in workflow.party_members {
            self.members.retain(|(_, earlier)| code(earlier) != code(&member));
            self.members.push((name, member));
        }
        for group in workflow.party_groups {
            self.groups.retain(|earlier| earlier.id != group.id);
            self.groups.push(Group { file: name, ..group });
        }
        Ok(())
    }

    /// Adds those of BMAD's own members whom a group names, unless the team has one with that code.
    pub fn add_named_members(&mut self, name: &'static str, source: &str) -> Result<()> {
        for member in bmad::parse::<File>(name, source)?.workflow.party_members {
            let wanted = code(&member);
            if self.groups.iter().any(|group| group.members.contains(&wanted))
                && self.members.iter().all(|(_, own)| code(own) != wanted)
            {
                self.members.push((name, member));
            }
        }
        Ok(())
    }

    /// Adds the members to `agents`, and returns the warnings. A member with an agent's code changes
    /// that agent, who keeps whatever the member leaves out.
    pub fn join(&self, agents: &mut Vec<Guest>) -> Result<Vec<String>> {
        let mut manifest = Manifest::default();
        for (file, member) in &self.members {
            let code = code(member);
            let known = agents.iter().find(|agent| has_code(agent, &code));
            let own_or = |key: &str, theirs: Option<&str>| {
                Some(field(member, key))
                    .filter(|own| !own.is_empty())
                    .or(theirs.map(str::to_owned))
                    .unwrap_or_default()
            };
            manifest.add(
                &format!(
                    "the party member {} in {file}",
                    text::shorten(&field(member, "name"), 60)
                ),
                |column| match column {
                    "name" => known.map_or(&code, |agent| &agent.id).clone(),
                    "displayName" => own_or("name", known.map(|agent| agent.name.as_str())),
                    "title" => own_or("title", known.map(|agent| agent.title.as_str())),
                    "icon" => own_or("icon", known.and_then(|agent| agent.icon.as_deref())),
                    "identity" => format!(
                        "{} {}",
                        own_or("persona", known.map(|agent| agent.persona.background.as_str())),
                        field(member, "capabilities")
                    ),
                    "module" => known.and_then(Guest::module).unwrap_or("party").to_owned(),
                    _ => String::new(),
                },
            )?;
        }
        for listed in manifest.agents {
            match agents.iter_mut().find(|agent| agent.id == listed.guest.id) {
                Some(agent) => {
                    let Guest { name, title, icon, persona, .. } = listed.guest;
                    (agent.name, agent.title, agent.icon) = (name, title, icon);
                    agent.persona.background = persona.background;
                }
                None => agents.push(listed.guest),
            }
        }
        Ok(manifest.warnings)
    }
}

/// BMAD takes `pm` for the agent `bmad-agent-pm`.
pub fn has_code(agent: &Guest, code: &str) -> bool {
    ["", "bmad-agent-", "bmad-"].iter().any(|start| {
        agent.id.strip_prefix(start).is_some_and(|rest| rest.eq_ignore_ascii_case(code))
    })
}

/// A member with no code goes by its name.
fn code(member: &Table) -> String {
    Some(field(member, "code"))
        .filter(|code| !code.is_empty())
        .unwrap_or_else(|| text::slug(&field(member, "name")))
}

fn field(member: &Table, key: &str) -> String {
    member.get(key).map(bmad::prose).unwrap_or_default()
}
