//! Tests of the built program, in one binary so that it is linked once.
#![allow(clippy::unwrap_used)]

mod backends;
mod call;
mod casting;
mod consent;
mod doctor;
mod encodings;
mod epic_run;
mod epic_status;
mod guests;
mod limits;
mod manual;
mod mcp;
mod memory;
mod mock;
#[cfg(feature = "local")]
mod model_server;
mod office;
mod people;
mod plain;
#[cfg(unix)]
mod pty;
#[cfg(feature = "local")]
mod real_model;
mod resume;
mod review;
mod review_safety;
mod rooms;
mod run;
mod safe_parties;
mod sandbox;
#[cfg(unix)]
mod screen;
mod scripted;
mod settings;
mod sharing;
mod story_parties;
mod workshops;
