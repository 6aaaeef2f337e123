//! The full screen: a client of the runtime that holds no party logic.

mod console;
mod keys;
mod screen;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

pub use screens::replay::AfterReplay;

use crate::error::Result;
use crate::transcript::Transcript;
use console::Console;

/// Plays a transcript until the facilitator leaves it.
pub async fn replay(transcript: &Transcript) -> Result<AfterReplay> {
    screens::replay::play(&mut Console::open()?, transcript).await
}
