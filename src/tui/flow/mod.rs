//! The way from screen to screen, and what each answer asks of the session.

mod casting;
mod closing;
pub mod party;
pub mod setup;
pub mod stakeholder;
pub mod startup;
mod steering;
