//! A project's runs on disk: a journal each, and the lock that lets one live at a time.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use super::{guard, now, preflight};
use crate::epic::git::Git;
use crate::epic::layout::Layout;
use crate::epic::supervisor::{Choice, Event, Input, Step, Supervisor};
use crate::error::{Context, Error, Result};
use crate::store::Project;
use crate::store::durable::{Durable, Machine};
use crate::store::journal::JournalFormat;

impl Machine for Supervisor {
    type Event = Event;
    const FORMAT: JournalFormat = JournalFormat { name: "gaia-party-epic-run", version: 2 };

    fn apply(&mut self, event: &Event) {
        self.apply(event);
    }
}

/// The right to run in a worktree. The system takes it back when its process dies.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// `None` outside a git repository, which the pre-flight reports among all else.
    pub fn take(project: &Project) -> Result<Option<Self>> {
        let Ok(git) = Git::open(&project.root) else {
            return Ok(None);
        };
        // In git's folder, so that it also holds between two users of one checkout.
        let path = git.own_file("gaia-party-run")?;
        let file = File::create(&path).context(format_args!("Cannot write {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Err(busy()),
            Err(TryLockError::Error(cause)) => {
                Err(cause).context(format_args!("Cannot lock {}", path.display()))
            }
        }
    }
}

fn busy() -> Error {
    Error::new("Another epic run is at work in this project").hint(
        "Use that run's screen, or end it first. `gaia-party epic status` shows how far it is.",
    )
}

fn folder(project: &Project) -> PathBuf {
    project.own_state().join("epic-runs")
}

/// Journals are numbered, since a clock can be set back.
fn last_number(project: &Project) -> u32 {
    let entries = fs::read_dir(folder(project)).into_iter().flatten().flatten();
    let numbers = entries
        .filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok());
    numbers.max().unwrap_or(0)
}

fn path(project: &Project, number: u32) -> PathBuf {
    folder(project).join(format!("{number}.jsonl"))
}

/// The latest run, if it has not ended. Of one whose journal is damaged only the flags are given:
/// the board has moved on from its last good line, so the run goes on from the board.
pub fn unfinished(project: &Project) -> Result<Option<Supervisor>> {
    Ok(latest(project)?.map(|(supervisor, _)| supervisor))
}

/// Also says whether its journal is damaged.
fn latest(project: &Project) -> Result<Option<(Supervisor, bool)>> {
    let (supervisor, extent) = match last_number(project) {
        0 => return Ok(None),
        number => Durable::<Supervisor>::peek(&path(project, number))?,
    };
    let (Some(time), false) = (supervisor.begun(), supervisor.next() == Step::Over) else {
        return Ok(None);
    };
    Ok(match extent.damage {
        None => Some((supervisor, false)),
        Some(damage) if damage.later.contains(&Event::Ended) => None,
        Some(_) => {
            let mut flags = Supervisor::default();
            flags.apply(&Event::Started { time, start: Box::new(supervisor.start().clone()) });
            Some((flags, true))
        }
    })
}

/// Puts back what a worker changed on the board before the last run was killed. It gives what the
/// user should be told.
pub fn recover(project: &Project) -> Result<Vec<String>> {
    let Some((run, is_damaged)) = latest(project)? else {
        return Ok(Vec::new());
    };
    if is_damaged {
        let journal = path(project, last_number(project));
        return Ok(vec![format!(
            "The journal {} is damaged, and is kept as it is. The run goes on from the board, with its flags.",
            journal.display()
        )]);
    }
    let (Some(guard), Ok(git)) = (run.guard(), Git::open(&project.root)) else {
        return Ok(Vec::new());
    };
    if preflight::astray(&git, &run).is_some() {
        return Ok(Vec::new());
    }
    let mut journal = open(project)?;
    let mut layout = Layout::find(project, run.start().request.status_file.as_deref())?;
    layout.board_file.get_or_insert_with(|| project.root.join(&guard.board_file));
    let notices = guard::restore(
        project,
        &git,
        &layout,
        guard,
        run.job().and_then(|job| job.story.as_deref()),
    )?;
    // An agent on Paperclip outlives our process, and may still be changing files.
    if run.listing().is_none() {
        journal.record(&Event::Guarded { guard: None })?;
    }
    Ok(notices)
}

/// The unfinished run's journal, or a new one.
pub fn open(project: &Project) -> Result<Durable<Supervisor>> {
    project.claim_state()?;
    let number =
        last_number(project) + u32::from(latest(project)?.is_none_or(|(_, is_damaged)| is_damaged));
    Durable::open(&path(project, number))?.ok_or_else(busy)
}

/// The run that an answer is for, unless the answer can be refused unheard.
pub(super) fn require_unfinished(
    project: &Project,
    choice: Choice,
    note: Option<&str>,
) -> Result<Supervisor> {
    if note.is_some() && choice != Choice::Rewrite {
        return Err(Error::usage("--note goes with `rewrite` only"));
    }
    unfinished(project)?.ok_or_else(|| {
        Error::new("No run is waiting for a decision in this project")
            .hint("Start one with `gaia-party epic run`.")
    })
}

/// Records the team's answer, for the next `epic run` to carry out.
pub(super) fn resolve(
    project: &Project,
    choice: Choice,
    note: Option<String>,
) -> Result<Supervisor> {
    let mut journal = open(project)?;
    let events = journal.machine().decide(Input::Answer { choice, note }, now());
    if events.is_empty() {
        return Err(Error::new("The unfinished run has asked nothing").hint(super::GO_ON_OR_STOP));
    }
    events.iter().try_for_each(|event| journal.record(event))?;
    Ok(journal.machine().clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzzer;
    use crate::store::journal;

    /// A journal that folds gives a run that can be shown, and can go on.
    #[test]
    fn fuzz_epic_journals() {
        let fuzzer = Fuzzer {
            samples: &[include_str!("../../../tests/fixtures/journals/epic-run-v1.jsonl")],
            words: &["dev-story", "code-review", "skip", "1-1"],
            cases: 500,
        };
        fuzzer.run(|text| {
            // No run counts or lasts this far, so its sums are plain ones.
            let text =
                text.replace(&u64::MAX.to_string(), "99").replace(&u32::MAX.to_string(), "99");
            let mut run = Supervisor::default();
            let folded = journal::fold(text.as_bytes(), Supervisor::FORMAT, |event| {
                drop(run.remarks(&event));
                run.apply(&event);
                drop((run.next(), run.tally(None)));
                drop(run.decide(Input::Clock { dirty: false }, 1_800_000_000_000));
            });
            folded.is_ok()
        });
    }
}
