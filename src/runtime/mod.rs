//! Everything that touches the machine: files, the clock, the environment, the driver loop.

pub mod files;
mod project;

pub use project::Project;
