//! The full screen: a client of the session that holds no party logic.

mod console;
mod dialogs;
mod flow;
mod keys;
mod repaint;
mod screen;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

pub use screens::dashboard::watch as watch_epic_run;

use crate::config::Workspace;
use crate::error::{Exit, Result};
use crate::party::Plan;
use crate::roster::Roster;
use crate::session::Session;
use crate::transcript::Transcript;
use console::Console;
use flow::startup::{self, Started};

/// What the screen opens on.
pub enum Start {
    New(Box<NewParty>),
    Ready(Session),
    Replay(Box<Transcript>),
}

/// What is already known of a new party. The screen asks for the rest.
pub struct NewParty {
    pub roster: Roster,
    /// It may lack its guests, its topic or both.
    pub plan: Plan,
    /// To be read as the party starts.
    pub notices: Vec<String>,
}

/// What to leave on the terminal once it has been given back.
pub struct Farewell {
    pub exit: Exit,
    pub lines: Vec<String>,
    pub warnings: Vec<String>,
}

pub async fn run(workspace: Workspace, start: Start) -> Result<Farewell> {
    let mut console = Console::open()?;
    let ready = |session: Session| Started { session, notices: Vec::new() };
    let arrived = match start {
        Start::New(request) => startup::open(&mut console, workspace, *request).await?,
        Start::Ready(session) => Some(ready(session)),
        Start::Replay(transcript) => {
            startup::from_replay(&mut console, workspace, &transcript).await?.map(ready)
        }
    };
    match arrived {
        Some(arrived) => flow::party::hold(&mut console, arrived).await,
        None => Ok(Farewell { exit: Exit::Done, lines: Vec::new(), warnings: Vec::new() }),
    }
}
