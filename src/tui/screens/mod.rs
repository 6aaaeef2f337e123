//! One file a screen.

pub mod replay;
