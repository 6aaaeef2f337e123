//! One file a screen.

pub mod agenda;
pub mod cast;
pub mod confirmation;
pub mod dashboard;
pub mod discussion;
pub mod items;
pub mod library;
pub mod opening;
pub mod replay;
pub mod setup;
pub mod stakeholder;
pub mod topic;
