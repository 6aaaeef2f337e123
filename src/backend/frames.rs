//! Listening to a child of our own, which speaks in [`Frame`]s.

use std::ops::ControlFlow;

use serde::Serialize;

use super::attempt::{self, Outcome, Reporter, Setback};
use super::process::{Ended, Lines, Pipe};
use super::wire::Frame;
use crate::call::{Failure, FailureKind};

/// Passes progress on, and keeps the frame that ends the exchange.
pub struct Listener<'a, 'b> {
    reporter: &'a mut Reporter<'b>,
    lines: Lines,
    last: Option<Frame>,
}

impl<'a, 'b> Listener<'a, 'b> {
    pub fn new(reporter: &'a mut Reporter<'b>) -> Self {
        Self { reporter, lines: Lines::default(), last: None }
    }

    pub fn hear(&mut self, pipe: Pipe, bytes: &[u8]) -> ControlFlow<()> {
        if pipe == Pipe::Stderr {
            return ControlFlow::Continue(());
        }
        self.lines.feed(bytes, |line| {
            match serde_json::from_slice(line) {
                Ok(Frame::Progress(progress)) => self.reporter.send(progress),
                Ok(last) => self.last = Some(last),
                // A library may print a line of its own.
                Err(_) => {}
            }
            if self.last.is_some() || self.reporter.overflowed() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// The last frame, or why the child called `who` never sent one.
    pub fn last(self, ended: Option<Ended>, who: &str) -> Result<Frame, Failure> {
        self.last.ok_or_else(|| ended.map_or_else(attempt::too_long, |ended| ended.crash(who)))
    }
}

pub fn outcome(last: Frame) -> Outcome {
    match last {
        Frame::Done(reply) => Ok(reply),
        Frame::Failed { failure, retry_after_seconds } => {
            Err(Setback::passing(failure, retry_after_seconds))
        }
        Frame::Ready { .. } | Frame::Progress(_) => Err(out_of_step().into()),
    }
}

pub fn out_of_step() -> Failure {
    Failure::new(FailureKind::Crashed, "The back end answered out of step")
}

pub fn line(message: &impl Serialize) -> Result<Vec<u8>, Failure> {
    let mut line = serde_json::to_vec(message)
        .map_err(|cause| Failure::new(FailureKind::Crashed, cause.to_string()))?;
    line.push(b'\n');
    Ok(line)
}
