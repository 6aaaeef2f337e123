//! A state machine with its journal: an event is written down before anyone sees its effect,
//! and taking up a journal is folding it.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::{self, Extent, Journal, JournalFormat};
use crate::error::Result;

pub trait Machine: Clone + Default {
    type Event: Serialize + DeserializeOwned;
    const FORMAT: JournalFormat;

    fn apply(&mut self, event: &Self::Event);
}

#[derive(Debug)]
pub struct Durable<M> {
    machine: Arc<M>,
    journal: Journal,
}

impl<M: Machine> Durable<M> {
    /// Starts or takes up the journal at `path`. `None` while another process has it.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let mut machine = M::default();
        let journal = Journal::open(path, M::FORMAT, |event| machine.apply(&event))?;
        Ok(journal.map(|journal| Self { machine: Arc::new(machine), journal }))
    }

    /// The machine as its journal stands, whoever has it.
    pub fn peek(path: &Path) -> Result<(M, Extent<M::Event>)> {
        let mut machine = M::default();
        let extent = journal::read(path, M::FORMAT, |event| machine.apply(&event))?;
        Ok((machine, extent))
    }

    /// What the user should be told, where the journal was cut at a damaged line.
    pub fn repair(&self) -> Option<String> {
        self.journal.repair.clone()
    }

    pub fn machine(&self) -> &M {
        &self.machine
    }

    /// The machine as it is now. It is copied only if it moves on while this is still held.
    pub fn snapshot(&self) -> Arc<M> {
        Arc::clone(&self.machine)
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
        let written = self.journal.append(event);
        Arc::make_mut(&mut self.machine).apply(event);
        written
    }

    /// Writes the events that the disk refused.
    pub fn catch_up(&mut self) -> Result<()> {
        self.journal.flush()?;
        self.journal.sync()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::{Capabilities, Reply};
    use crate::fuzz::Fuzzer;
    use crate::party::{Finished, Party, Step};
    use crate::transcript::Transcript;

    /// A journal that folds gives a party that can go on, and be saved.
    #[test]
    fn fuzz_journals() {
        let fuzzer = Fuzzer {
            samples: &[include_str!("../../tests/fixtures/journal-v1/party.jsonl")],
            words: &["turn", "summary", "closing", "Mary", "Gaia", "\\n", "\\u001b"],
            cases: 200,
        };
        fuzzer.run(|text| {
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            let crash = crate::text::digest(text.as_bytes()) as usize % (lines.len() + 1);
            let mut party = Party::default();
            let kept = lines[..crash].concat();
            if journal::fold(kept.as_bytes(), Party::FORMAT, |event| party.apply(&event)).is_err() {
                return false;
            }
            for _ in 0..8 {
                drop((party.upcoming(), party.tally()));
                let event = match party.next() {
                    Step::Record(event) => *event,
                    Step::Call(task) => {
                        for (window, small) in [(200_000, false), (4_096, true)] {
                            drop(party.prompt(
                                &task,
                                Capabilities { window, small, ..Default::default() },
                            ));
                        }
                        party.conclude(Finished {
                            task,
                            outcome: Ok(Reply {
                                text: "1, 2\nIDEA: 1 | Ask".into(),
                                ..Reply::default()
                            }),
                            own_backend: false,
                        })
                    }
                    Step::ReadBody(_) | Step::Wait(_) => break,
                };
                party.apply(&event);
            }
            Transcript::parse(&party.transcript().to_markdown()).is_ok()
        });
    }
}
