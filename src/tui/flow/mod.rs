//! The way from screen to screen, and what each answer asks of the runtime.

pub mod arrival;
mod closing;
pub mod live;
mod steering;
