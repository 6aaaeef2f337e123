//! Waiting for a server that restarts, and asking again and again at a pace that it can bear.

use std::cell::Cell;
use std::time::Duration;

use crate::call::{Failure, FailureKind};
use crate::clock;

/// A longer outage ends the try at a task. Its issue stays, and the next try takes it up.
const LONGEST: Duration = Duration::from_secs(300);

/// The outages during one task.
pub struct Outages<'a> {
    happened: Cell<bool>,
    tell: &'a dyn Fn(String),
}

impl<'a> Outages<'a> {
    pub fn new(tell: &'a dyn Fn(String)) -> Self {
        Self { happened: Cell::new(false), tell }
    }

    pub fn have_happened(&self) -> bool {
        self.happened.get()
    }
    /// Repeats a call for as long as the server cannot be reached.
    pub async fn outlast<T>(
        &self,
        mut call: impl AsyncFnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (began, mut pace) = (clock::now(), Pace::default());
        loop {
            match call().await {
                Err(failure)
                    if failure.kind == FailureKind::Outage && clock::now() < began + LONGEST =>
                {
                    if !self.happened.replace(true) {
                        (self.tell)(format!(
                            "{}. The task waits.",
                            failure.cause.trim_end_matches('.')
                        ));
                    }
                    pace.wait().await;
                }
                outcome => return outcome,
            }
        }
    }
}

/// Waits that grow from a twentieth of a second to three seconds: a twentieth of the time so far.
#[derive(Default)]
pub struct Pace {
    waited: Duration,
}

impl Pace {
    pub async fn wait(&mut self) {
        let step = (self.waited / 20).clamp(Duration::from_millis(50), Duration::from_secs(3));
        self.waited += step;
        tokio::time::sleep(step).await;
    }
}
