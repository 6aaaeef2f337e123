//! A state machine with its journal: an event is written down before anyone sees its effect,
//! and taking up a journal is folding it.

use super::journal::{self, Format, Journal};
use crate::error::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::Path;

pub trait Machine: Default {
    type Event: Serialize + DeserializeOwned;
    const FORMAT: Format;

    fn apply(&mut self, event: &Self::Event);
}

#[derive(Debug)]
pub struct Driver<M> {
    machine: M,
    journal: Journal,
}

impl<M: Machine> Driver<M> {
    /// Starts or takes up the journal at `path`. `None` while another process has it.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let mut machine: M = M::default();
        let journal: Option<Journal> =
            Journal::open(path, M::FORMAT, |event| machine.apply(&event))?;
        Ok(journal.map(|journal| Self { machine, journal }))
    }

    /// The machine as its journal stands, whoever has it.
    pub fn peek(path: &Path) -> Result<M> {
        let mut machine: M = M::default();
        journal::read(path, M::FORMAT, |event| machine.apply(&event))?;
        Ok(machine)
    }

    pub fn machine(&self) -> &M {
        &self.machine
    }

    pub fn path(&self) -> &Path {
        self.journal.path()
    }

    /// Puts an event on disk and applies it. It is applied even if the disk refuses, and then
    /// written with the next.
    pub fn record(&mut self, event: &M::Event) -> Result<()> {
        self.note(event)?;
        self.journal.sync()
    }

    /// [`Self::record`] without waiting for the disk, for an event that would follow again from
    /// those before it.
    pub fn note(&mut self, event: &M::Event) -> Result<()> {
        let written: Result<()> = self.journal.append(event);
        self.machine.apply(event);
        written
    }
}
