//! The embedded model. It lives in a child process for the length of a party, takes one `Call`
//! a line, and prints `Frame`s.

mod answer;
mod catalogue;
mod hub;
mod source;
mod store;
#[cfg(test)]
mod tests;

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use fastrand::Rng;

use super::wire::{Frame, Progress};
use crate::call::{Call, Capabilities, Failure};
use crate::error::{Context, Error, Exit, Result};
use crate::inference::Engine;
use hub::Hub;
use store::Store;

/// A model with fewer weights than this is [`Capabilities::small`].
const SMALL: f64 = 3e9;
/// Generating waits on memory, so more threads than this only get in each other's way.
const USUAL_MAX_THREADS: usize = 16;
const MAX_THREADS: usize = 256;

const DEBUG_BUILD: &str =
    "This is a debug build, in which the embedded model is far too slow. Build with --release.";

type OnProgress<'a> = &'a mut dyn FnMut(Progress);

/// Loads `model`, or the default, and answers calls until standard input ends.
pub fn serve(model: Option<&str>, cache: &Path) -> Exit {
    let started = (|| {
        let random = variable("GAIA_PARTY_SEED", "a whole number", |_| true)?
            .map_or_else(Rng::new, Rng::with_seed);
        let store = Store::new(cache, hub()?, catalogue::ALL);
        // From inside the pool, a thread that hands out work does its share too.
        Ok(threads()?
            .install(|| converse(&store, model, random, BufReader::new(io::stdin()), &mut print)))
    })();
    started.unwrap_or_else(|error| {
        print(cannot_start(error));
        Exit::Failed
    })
}

/// Refuses a name that is neither in the catalogue nor the path of a model.
pub fn check_name(model: &str) -> Result<()> {
    match catalogue::find(&catalogue::ALL, model) {
        Some(_) => Ok(()),
        None => source::Source::find(model).map(drop),
    }
}

fn converse(
    store: &Store,
    model: Option<&str>,
    random: Rng,
    calls: impl BufRead,
    send: &mut dyn FnMut(Frame),
) -> Exit {
    let mut engine =
        match load(store, model, random, &mut |progress| send(Frame::Progress(progress))) {
            Ok(loaded) => loaded,
            Err(error) => {
                send(cannot_start(error));
                return Exit::Failed;
            }
        };
    send(Frame::Ready(Capabilities {
        window: engine.window(),
        small: engine.parameters < SMALL,
        ..Capabilities::default()
    }));
    for line in calls.lines().map_while(io::Result::ok) {
        let answer = serde_json::from_str::<Call>(&line)
            .context("The embedded model cannot read the call")
            .map_err(Failure::from)
            .and_then(|call| {
                answer::answer(&mut engine, &call, &mut |progress| send(Frame::Progress(progress)))
            });
        send(answer.map_or_else(failed, Frame::Done));
    }
    Exit::Done
}

fn load(store: &Store, model: Option<&str>, random: Rng, report: OnProgress) -> Result<Engine> {
    let stored = store.get(model, report)?;
    report(Progress::Status(format!("Loading {}", stored.name)));
    let engine = Engine::load(&stored.weights, random)
        .map_err(|why| stored.unusable(&stored.weights, &why))?;
    if engine.parameters < SMALL && stored.introduce() {
        report(Progress::Notice(format!(
            "{} runs on this computer, and a model this small is for trying things out, not for \
             advice. For a stronger one pass --backend, such as claude, openai:MODEL or ollama:MODEL.",
            stored.name
        )));
    }
    if cfg!(all(debug_assertions, not(test))) {
        report(Progress::Notice(DEBUG_BUILD.to_owned()));
    }
    Ok(engine)
}

fn failed(failure: Failure) -> Frame {
    Frame::Failed { failure, retry_after_seconds: None }
}

fn cannot_start(error: Error) -> Frame {
    failed(Failure::setup(error))
}

fn print(frame: Frame) {
    let mut stdout = io::stdout().lock();
    let sent = serde_json::to_writer(&mut stdout, &frame)
        .map_err(io::Error::from)
        .and_then(|()| writeln!(stdout));
    if sent.is_err() {
        // The party has gone, and nobody is waiting for the download or the reply.
        std::process::exit(Exit::Failed as i32);
    }
}

/// An environment variable, where it is set; `kind` says what `valid` accepts.
fn variable<T: FromStr>(name: &str, kind: &str, valid: impl Fn(&T) -> bool) -> Result<Option<T>> {
    let value = env::var(name).unwrap_or_default();
    match value.trim() {
        "" => Ok(None),
        value => value.parse().ok().filter(valid).map(Some).ok_or_else(|| {
            Error::new(format!("{name} is \"{value}\""))
                .hint(format!("Set it to {kind}, or unset it."))
        }),
    }
}

fn hub() -> Result<Hub> {
    let endpoint =
        variable("HF_ENDPOINT", "an address that starts with https://", |url: &String| {
            url.starts_with("http")
        })?;
    let patience: Option<u32> =
        variable("HF_HUB_DOWNLOAD_TIMEOUT", "a number of seconds", |seconds| *seconds > 0)?;
    let given = super::http::environment::variable;
    Ok(Hub {
        token: given("HF_TOKEN"),
        is_offline: given("HF_HUB_OFFLINE").is_some_and(|value| {
            ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str())
        }),
        endpoint: endpoint.unwrap_or_else(|| "https://huggingface.co".to_owned()),
        patience: Duration::from_secs(patience.unwrap_or(60).into()),
    })
}

fn threads() -> Result<rayon::ThreadPool> {
    let kind = format!("a number from 1 to {MAX_THREADS}");
    let count = variable("GAIA_PARTY_THREADS", &kind, |count| (1..=MAX_THREADS).contains(count))?
        .unwrap_or_else(|| {
            // candle counts physical cores, and the standard library knows a container's share.
            let allowed = std::thread::available_parallelism().map_or(1, usize::from);
            candle_core::utils::get_num_threads().min(allowed).clamp(1, USUAL_MAX_THREADS)
        });
    // SAFETY: this process has no other thread yet. candle has no other way to be told
    // that its kernels are to stay on the thread that calls them.
    unsafe { env::set_var("CANDLE_NUM_THREADS", "1") };
    rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .build()
        .context("Cannot start the embedded model's threads")
}
