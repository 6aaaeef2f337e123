//! The one driver: it does the slow work that the state asks for, one job at a time.

use std::sync::Arc;
use std::time::Duration;

use super::Shared;
use crate::backend::{self, Backends, Spec};
use crate::call::Call;
use crate::text;

/// The time allowed for one reply to be read aloud.
const SPEECH_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) enum Job {
    Prepare(Spec),
    Call(Spec, Box<Call>),
    /// Runs this command on a reply. The next turn waits for it, so that two voices never overlap.
    Speak(Vec<String>, String),
    /// The state has moved on by itself.
    Proceed,
    /// Nothing can be done before the next command.
    Rest,
    Stop,
}

pub(super) async fn drive(shared: Arc<Shared>, mut backends: Backends) {
    let _stopped = shared.stopped.clone().drop_guard();
    let mut report = |progress| shared.change(|state| state.report(progress));
    loop {
        // Clients show what has happened, and signals are seen, before anything more happens.
        tokio::task::yield_now().await;
        let (job, cancel) = shared.change(|state| (state.next_job(), state.cancel.clone()));
        backends.cancel = cancel.clone();
        match job {
            Job::Prepare(spec) => {
                let prepared = backends.prepare(&spec, &mut report).await;
                shared.change(|state| state.prepared(spec, prepared));
            }
            Job::Call(spec, call) => {
                let outcome = backends.call(&spec, &call, &mut report).await;
                shared.change(|state| state.finish(outcome));
            }
            Job::Speak(command, reply) => {
                let project = shared.state().workspace.project.clone();
                let secrets = project.secrets();
                let speaking =
                    backend::run_command(&command, &reply, &project.root, SPEECH_TIMEOUT, &secrets);
                let cause = match cancel.run_until_cancelled(speaking).await {
                    Some(Ok(run)) if !run.succeeded() => text::shorten(run.output.trim(), 300),
                    Some(Err(failure)) => failure.cause,
                    _ => continue,
                };
                shared.change(|state| state.fall_silent(&cause));
            }
            Job::Proceed => {}
            Job::Rest => shared.commanded.notified().await,
            Job::Stop => return backends.close().await,
        }
    }
}
