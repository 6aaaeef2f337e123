//! One call at a time, kept running while its client also listens to a keyboard.

use std::pin::Pin;

use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio_util::sync::CancellationToken;

use crate::backend::{Backends, Progress, Spec};
use crate::call::{Call, Capabilities, Failure, Reply};

#[derive(Debug)]
pub enum CallEvent {
    Progress(Progress),
    Prepared(Spec, Result<Capabilities, Failure>),
    Answered(Result<Reply, Failure>),
}

/// The back ends are lent to the job in hand, so a second cannot start.
pub struct Caller {
    idle: Option<Backends>,
    job: Option<Job>,
}

struct Job {
    work: Pin<Box<dyn Future<Output = (Backends, CallEvent)>>>,
    progress: UnboundedReceiver<Progress>,
    cancel: CancellationToken,
    /// Kept until the progress before it has been taken.
    done: Option<CallEvent>,
}

impl Caller {
    pub fn new(backends: Backends) -> Self {
        Self {
            idle: Some(backends),
            job: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Starts the call, or with none only prepares the back end. Does nothing while busy.
    pub fn start(&mut self, spec: Spec, call: Option<Call>) {
        if self.is_busy() {
            return;
        }
        let Some(mut backends) = self.idle.take() else {
            return;
        };
        let (sender, progress) = mpsc::unbounded_channel();
        let cancel = CancellationToken::new();
        let token = cancel.clone();
        let work = async move {
            let mut report = |progress: Progress| drop(sender.send(progress));
            let news = match call {
                Some(call) => {
                    CallEvent::Answered(backends.call(&spec, &call, &mut report, &token).await)
                }
                None => {
                    let capabilities = backends.prepare(&spec, &mut report, &token).await;
                    CallEvent::Prepared(spec, capabilities)
                }
            };
            (backends, news)
        };
        self.job = Some(Job {
            work: Box::pin(work),
            progress,
            cancel,
            done: None,
        });
    }

    /// The job ends soon, with a failure of the kind `Cancelled` unless it had finished.
    pub fn cancel(&self) {
        self.job.iter().for_each(|job| job.cancel.cancel());
    }

    /// `None` when there is no job. Cancel-safe.
    pub async fn next(&mut self) -> Option<CallEvent> {
        let job = self.job.as_mut()?;
        if job.done.is_none() {
            tokio::select! {
                biased;
                Some(progress) = job.progress.recv() => return Some(CallEvent::Progress(progress)),
                (backends, news) = &mut job.work => (self.idle, job.done) = (Some(backends), Some(news)),
            }
        }
        match job.progress.try_recv() {
            Ok(progress) => Some(CallEvent::Progress(progress)),
            Err(_) => self.job.take()?.done,
        }
    }

    /// Ends the job and every child. Returns a reply that came in before it could be stopped.
    pub async fn close(&mut self) -> Option<Reply> {
        self.cancel();
        let mut last = None;
        while let Some(news) = self.next().await {
            if let CallEvent::Answered(Ok(reply)) = news {
                last = Some(reply);
            }
        }
        if let Some(backends) = self.idle.take() {
            backends.close().await;
        }
        last
    }
}
