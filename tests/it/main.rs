//! Tests of the built program, in one binary so that it is linked once.
#![allow(clippy::unwrap_used)]

mod doctor;
mod epic_status;
mod guests;
mod mock;
mod sandbox;
mod settings;
mod sharing;
