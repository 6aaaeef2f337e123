//! What each screen shows, and its keys.

pub mod agenda;
pub mod cast;
pub mod confirmation;
pub mod dashboard;
pub mod discussion;
pub mod items;
pub mod library;
pub mod opening;
pub mod replay;
pub mod topic;
