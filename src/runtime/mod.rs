//! Everything that touches the machine: files, the clock, the environment, the driver loop.

pub mod actions;
mod backends;
pub mod caller;
mod consent;
pub mod documents;
pub mod driver;
pub mod epic;
pub mod export;
pub mod files;
pub mod git;
pub mod journal;
pub mod layout;
pub mod library;
pub mod own_template;
mod project;
mod project_state;
pub mod rooms;
mod roster;
mod routing;
mod scripts;
mod session;
pub mod settings;
mod signals;
mod stakeholders;
pub mod steering;
pub mod story;
pub mod transcripts;
mod workspace;

pub use consent::Request;
pub use project::Project;
pub use session::{Session, Update};
pub use settings::Settings;
pub use signals::Signals;
pub use stakeholders::{check_stakeholder_name, create_stakeholder, read_body};
pub use workspace::Workspace;

pub use crate::roster::stakeholders::NewStakeholder;
