//! The invitation flags, shared by every command that gathers guests.

use crate::config::{Workspace, rooms};
use crate::error::Result;
use crate::roster::{Invitation, Invited, Roster};

#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "invitation")]
#[command(next_help_heading = "Invitation (these combine)")]
pub struct Args {
    /// Invite every agent
    #[arg(long)]
    all: bool,
    /// Invite the agents of these modules
    #[arg(long, value_name = "MODULE,…")]
    module: Vec<String>,
    /// Invite these guests, by label, name or id; "all TAG" is a tag
    #[arg(long, value_name = "NAME,…")]
    invite: Vec<String>,
    /// Invite every stakeholder
    #[arg(long)]
    stakeholders: bool,
    /// Invite the stakeholders with these tags
    #[arg(long, value_name = "TAG,…")]
    tag: Vec<String>,
    /// Use a saved room: its guests, scene and settings
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
}

impl Args {
    pub fn new(invite: Vec<String>, tag: Vec<String>, room: Option<String>) -> Self {
        Self { invite, tag, room, ..Self::default() }
    }

    /// Whether none of the flags was given.
    pub fn is_empty(&self) -> bool {
        self.room.is_none() && self.invitation() == Invitation::default()
    }

    /// The guest list, the room's guests first. A room's scene and settings go into `workspace`.
    pub fn invite(&self, workspace: &mut Workspace, roster: &Roster) -> Result<Invited> {
        let Some(name) = &self.room else {
            return roster.invite(&self.invitation());
        };
        let room = rooms::find(&workspace.project, name)?;
        let mut invited = workspace.enter_room(&room, roster)?;
        invited.join(roster.select(&self.invitation())?);
        invited.or_halt()
    }

    fn invitation(&self) -> Invitation {
        Invitation {
            all: self.all,
            modules: self.module.clone(),
            names: self.invite.clone(),
            stakeholders: self.stakeholders,
            tags: self.tag.clone(),
        }
    }
}
