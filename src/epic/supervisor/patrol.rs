//! The patrol: what it looks for, at the start of a sitting and on its interval. It ends and
//! cancels tasks itself; a task that was left lying is picked up by the routing that follows.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::route::Draft;
use super::task::{Key, State};
use super::{Event, Kind, Millis, Outcome, Setback, Supervisor, duration};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repair {
    Overdue(Key),
    Unassigned(Key),
    Unblocked(Key),
    Duplicate(Key),
    Idle,
    Uncommitted,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overdue(key) => write!(f, "{key} is past its time-out; ending it"),
            Self::Unassigned(key) => write!(f, "{key} has no worker; assigning it"),
            Self::Unblocked(key) => write!(f, "{key} waits for nothing; making it ready"),
            Self::Duplicate(key) => write!(f, "{key} is there twice; cancelling the younger"),
            Self::Idle => {
                f.write_str("nothing is active though work is open; readying the next task")
            }
            Self::Uncommitted => f.write_str("a task left uncommitted changes; committing them"),
        }
    }
}

impl Supervisor {
    pub(super) fn is_patrol_due(&self, now: Millis) -> bool {
        now >= self.patrolled + self.policy().patrol_interval
            || self
                .assignment()
                .is_some_and(|held| now >= held.since + self.policy().allowed(held.key.kind))
    }

    /// Work that nobody is doing, and that is not waiting for anything.
    fn neglect(&self, now: Millis) -> Option<Repair> {
        let key =
            |id: u32| self.tasks().iter().find(|task| task.id == id).map(|task| task.key.clone());
        match self.due(now)? {
            Event::Assigned { task, .. } => key(task).map(Repair::Unassigned),
            Event::Readied { task } => key(task).map(Repair::Unblocked),
            Event::Added { .. } | Event::Began { .. } | Event::EpicOpened { .. } => {
                Some(Repair::Idle)
            }
            _ => None,
        }
    }
}

impl Draft {
    pub fn patrol(&mut self, dirty: bool) {
        let (state, now) = (&self.state, self.now);
        let mut repairs: Vec<_> = state.neglect(now).into_iter().collect();
        let mut mends = Vec::new();

        // An answer that waits to be carried out commits the work itself, with the findings.
        let mut owned = state.will_commit() || state.is_answered();
        for task in state.tasks().iter().filter(|task| task.is_live()) {
            let allowed = state.policy().allowed(task.key.kind);
            match task.state {
                _ if state.is_duplicate(task) => {
                    repairs.push(Repair::Duplicate(task.key.clone()));
                    mends.push(Event::Cancelled { task: task.id });
                }
                State::Running { ticket, since } if now >= since + allowed => {
                    let outcome = match task.key.kind {
                        // Tests that hang are the story's fault, not an outage.
                        Kind::Check => Outcome::Rework(vec![format!(
                            "The tests did not end within {}.",
                            duration(allowed)
                        )]),
                        _ => Outcome::Setback(
                            Setback::Timeout,
                            format!("No result within {}", duration(allowed)),
                        ),
                    };
                    repairs.push(Repair::Overdue(task.key.clone()));
                    mends.push(Event::Finished {
                        time: now,
                        ticket,
                        key: task.key.clone(),
                        finish: outcome.into(),
                    });
                    owned = true;
                }
                State::Running { .. } => owned = true,
                _ => {}
            }
        }
        if dirty && !owned && state.policy().commit {
            repairs.push(Repair::Uncommitted);
        }
        self.push(Event::Patrolled { time: now, repairs });
        mends.into_iter().for_each(|mend| self.push(mend));
    }
}
