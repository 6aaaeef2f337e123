//! The screens, driven by key names and read as text.

mod replay;
mod stage;
mod widgets;
