//! The embedded model as a whole, on tiny networks with random weights.

mod conversation;
mod downloads;
mod files;
mod llama_cpp;
mod network;
mod tiny;

use std::path::Path;
use std::time::Duration;

use super::hub::Hub;
use super::store::Store;
use crate::backend::wire::{Frame, Progress};
use crate::call::{Call, Failure};

fn hub(endpoint: &str) -> Hub {
    Hub {
        endpoint: endpoint.to_owned(),
        patience: Duration::from_secs(120),
        token: None,
        is_offline: false,
    }
}

/// A store whose hub is `endpoint`; with none, any download fails before it connects.
fn store(cache: &Path, endpoint: &str) -> Store {
    Store::new(cache, hub(endpoint), super::catalogue::ALL)
}

/// Everything that a worker prints for these calls.
fn talk(store: &Store, model: Option<&str>, calls: &[Call]) -> Vec<Frame> {
    let lines: String =
        calls.iter().map(|call| serde_json::to_string(call).unwrap() + "\n").collect();
    let mut frames = Vec::new();
    let random = fastrand::Rng::with_seed(1);
    super::converse(store, model, random, lines.as_bytes(), &mut |frame| frames.push(frame));
    frames
}

fn notices(frames: &[Frame]) -> Vec<&str> {
    frames
        .iter()
        .filter_map(|frame| match frame {
            Frame::Progress(Progress::Notice(notice)) => Some(notice.as_str()),
            _ => None,
        })
        .collect()
}

#[track_caller]
fn ready(frames: &[Frame]) -> &str {
    assert!(matches!(frames.last(), Some(Frame::Ready(_))), "not ready: {frames:?}");
    let loaded = frames.iter().rev().find_map(|frame| match frame {
        Frame::Progress(Progress::Status(status)) => status.strip_prefix("Loading "),
        _ => None,
    });
    loaded.unwrap()
}

#[track_caller]
fn failure<'a>(frame: Option<&'a Frame>, cause: &str) -> &'a Failure {
    match frame {
        Some(Frame::Failed { failure, .. }) if failure.cause.contains(cause) => failure,
        _ => panic!("{frame:?} is not a failure with {cause:?}"),
    }
}
