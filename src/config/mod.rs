//! What the user and the project have set up: settings, consent, rooms and the roster.

pub mod agendas;
mod backends;
pub mod bmad;
mod catalogue;
pub mod clients;
mod consent;
mod knowledge;
pub mod rooms;
mod roster;
mod routing;
mod scripts;
pub mod settings;
mod stakeholders;
mod workspace;

pub use consent::ConsentRequest;
pub use settings::Settings;
pub use stakeholders::{
    check_stakeholder_name, create_stakeholder, create_stakeholders, read_body,
};
pub use workspace::Workspace;
