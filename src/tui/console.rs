//! Showing a screen until it has an outcome. A frame is drawn only after something has
//! happened, so an idle program does nothing at all.

use crossterm::event::Event;

use super::screen::{Chrome, Screen, View};
use super::terminal::Terminal;
use super::{keys, theme};
use crate::error::{Error, Result};
use crate::session::Signals;

pub struct Console {
    terminal: Terminal,
    signals: Signals,
    chrome: Chrome,
}

impl Console {
    pub fn open() -> Result<Self> {
        // First, so that no signal can find the terminal taken and nobody listening.
        let signals = Signals::new()?;
        Ok(Self {
            terminal: Terminal::take()?,
            signals,
            chrome: Chrome::new(theme::wants_colour()),
        })
    }

    pub async fn show<S: Screen>(&mut self, screen: &mut S) -> Result<S::Outcome> {
        loop {
            self.draw(None, screen)?;
            if let Some(outcome) = self.react(screen).await? {
                return Ok(outcome);
            }
        }
    }

    /// [`Self::show`], as a popup.
    pub async fn over<S: Screen>(
        &mut self,
        behind: &mut dyn View,
        popup: &mut S,
    ) -> Result<S::Outcome> {
        loop {
            self.draw(Some(behind), popup)?;
            if let Some(outcome) = self.react(popup).await? {
                return Ok(outcome);
            }
        }
    }

    pub fn draw(&mut self, behind: Option<&mut dyn View>, screen: &mut impl Screen) -> Result<()> {
        if self.terminal.is_busy() {
            return Ok(());
        }
        self.terminal
            .draw(|frame| self.chrome.draw(frame, behind, screen))
            .map_err(|_| Error::interrupted())
    }

    /// Waits for one event and gives it to the screen. Cancel-safe.
    pub async fn react<S: Screen>(&mut self, screen: &mut S) -> Result<Option<S::Outcome>> {
        let event = self.event().await?;
        Ok(self.feed(screen, &event))
    }

    /// Cancel-safe. Ctrl-C, a signal and a lost terminal are [`Error::interrupted`].
    pub async fn event(&mut self) -> Result<Event> {
        let event = tokio::select! {
            event = self.terminal.event() => event.ok_or_else(Error::interrupted)?,
            _ = self.signals.recv() => return Err(Error::interrupted()),
        };
        match event {
            Event::Key(key) if keys::name(key) == "Ctrl-C" => Err(Error::interrupted()),
            event => Ok(event),
        }
    }

    pub fn feed<S: Screen>(&mut self, screen: &mut S, event: &Event) -> Option<S::Outcome> {
        self.chrome.feed(screen, event)
    }
}
