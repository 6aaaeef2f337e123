//! Listening to a child of our own, which speaks in [`Frame`]s.

use std::ops::ControlFlow;

use serde::Serialize;

use super::attempt::{self, Limit, Outcome, Reporter, Setback};
use super::process::{Lines, Pipe, Process};
use super::wire::Frame;
use crate::call::{Failure, FailureKind};

/// Writes `input`, passes progress on, and gives the frame that ends the exchange. `who` names the
/// child if it never sends one.
pub async fn exchange(
    process: &mut Process,
    input: &[u8],
    who: &str,
    reporter: &mut Reporter<'_>,
    limit: Limit<'_>,
) -> Result<Frame, Failure> {
    let (mut lines, mut last) = (Lines::default(), None);
    let mut hear = |pipe: Pipe, bytes: &[u8]| {
        if pipe == Pipe::Stderr {
            return ControlFlow::Continue(());
        }
        lines.feed(bytes, |line| {
            match serde_json::from_slice(line) {
                Ok(Frame::Progress(progress)) => reporter.send(progress),
                Ok(frame) => last = Some(frame),
                // A library may print a line of its own.
                Err(_) => {}
            }
            if last.is_some() || reporter.overflowed() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    };
    let ended = process.exchange(input, limit, &mut hear).await?;
    last.ok_or_else(|| ended.map_or_else(attempt::too_long, |ended| ended.crash(who)))
}

pub fn outcome(last: Frame) -> Outcome {
    match last {
        Frame::Done(reply) => Ok(reply),
        Frame::Failed { failure, retry_after_seconds } => {
            Err(Setback::passing(failure, retry_after_seconds))
        }
        Frame::Ready(_) | Frame::Window(_) | Frame::Progress(_) => Err(out_of_step().into()),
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
