//! The way from screen to screen, and what each answer asks of the session.

mod closing;
pub mod live;
pub mod startup;
mod steering;
