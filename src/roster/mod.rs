//! Who can be invited: agents from a manifest, stakeholders from their files.

mod guest;

pub use guest::{Guest, Kind, Persona};
