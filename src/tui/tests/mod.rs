//! The screens, driven by key names and read as text.

#[cfg(unix)]
mod panic;
mod replay;
mod stage;
mod widgets;
