//! The supervisor in a pretend project: its rules one by one, and then all at once at random.

mod patrol;
mod rules;
mod simulation;
mod world;
