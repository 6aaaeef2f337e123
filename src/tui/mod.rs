//! The full-screen party.
