//! Everything that touches the machine: files, the clock, the environment, the driver loop.

pub mod actions;
mod backends;
mod consent;
pub mod documents;
pub mod export;
pub mod files;
pub mod git;
pub mod layout;
mod project;
pub mod rooms;
mod roster;
pub mod settings;
mod signals;
mod stakeholders;
pub mod transcripts;
mod workspace;

pub use crate::roster::stakeholders::{Body, NewStakeholder};
pub use consent::Request;
pub use project::Project;
pub use settings::Settings;
pub use signals::Signals;
pub use stakeholders::{check_stakeholder_name, create_stakeholder, read_body};
pub use workspace::Workspace;
