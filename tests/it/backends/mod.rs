//! The back ends, through whole parties.

mod command;
mod http;
mod http_faults;
mod programs;
mod providers;
mod recordings;
mod supervision;

use crate::mock::Request;
use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks, processes};

/// The start of a reply that never ends well.
const HALF: &str = "Halfway through. And then I ";

/// A project with these stakeholders, and a moderator who needs no model.
fn room(guests: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (place, name) in guests.iter().enumerate() {
        let file = format!("---\nname: {name}\nrole: Guest\npersonality: voice-of-{name}.\n---\n");
        sandbox.write(format!("custom/stakeholders/{place:02}.md"), file);
    }
    settle(&sandbox, "");
    sandbox
}

/// Writes the user's settings.
fn settle(sandbox: &Sandbox, settings: &str) {
    let file = sandbox.home.join(".config/gaia-party/config.yaml");
    sandbox.write(file, format!("moderator_backend: cmd:echo Noted.\n{settings}"));
}

/// The arguments of a party of everyone in the [`room`].
fn party<'a>(topic: &'a str, rounds: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["run", topic, "--stakeholders", "--rounds", rounds], more].concat()
}

/// Whose persona a request carries. An agent program may add messages of its own after ours.
fn speaker(request: &Request) -> String {
    let text = request.text();
    let (_, rest) = text.split_once("voice-of-").unwrap();
    rest.split('.').next().unwrap().to_owned()
}

/// `Speaker: text` for each turn of the saved transcript.
fn turns(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox.files();
    let Some(saved) = files.iter().find(|file| file.contains("party-mode-")) else {
        return Vec::new();
    };
    let party = sandbox.run(&["export", saved, "--format", "json"]).exits(0).json();
    let rounds = party["rounds"].as_array().unwrap().iter();
    rounds
        .flat_map(|round| round["turns"].as_array().unwrap())
        .map(|turn| {
            format!("{}: {}", turn["speaker"].as_str().unwrap(), turn["text"].as_str().unwrap())
        })
        .collect()
}

fn printed(outcome: &Outcome) -> String {
    format!("{}\n{}", outcome.stdout, outcome.stderr)
}

/// The spec's message, with the cause on the next line.
#[track_caller]
fn assert_skipped(outcome: &Outcome, name: &str, cause: &str) {
    let (printed, message) =
        (printed(outcome), format!("Participant {name} failed this round — skipping\n"));
    assert_has(&printed, &message);
    let (_, after) = printed.split_once(&message).unwrap();
    assert_has(after.lines().next().unwrap(), cause);
}

/// What we have stored: the journal, our cache, and everything in the project.
fn stored(sandbox: &Sandbox) -> String {
    let folders =
        [".local/state/gaia-party", ".cache/gaia-party"].map(|folder| sandbox.home.join(folder));
    let files = folders.iter().chain([&sandbox.project]).flat_map(walkdir::WalkDir::new);
    files.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok()).collect()
}

#[track_caller]
fn assert_nowhere(sandbox: &Sandbox, outcome: &Outcome, secret: &str) {
    assert_lacks(&printed(outcome), secret);
    assert_lacks(&stored(sandbox), secret);
}

fn signal(child: &std::process::Child, number: i32) {
    // SAFETY: the call takes no pointers.
    assert_eq!(unsafe { libc::kill(child.id().cast_signed(), number) }, 0);
}

/// Attaches 600 KB in which no two lines are alike, and gives the text.
fn large_document(sandbox: &Sandbox) -> String {
    let lines: Vec<String> =
        (0..12_500).map(|n| format!("Line {n:05} of the minutes, with a café in it too")).collect();
    let text = lines.join("\n");
    assert!(text.len() > 600_000);
    sandbox.write("minutes.md", &text);
    text
}

/// Whether every line is there, in order, however the prompt quotes them.
fn holds_whole(prompt: &str, document: &str) -> bool {
    let mut rest = prompt;
    document.lines().all(|line| rest.split_once(line).map(|(_, after)| rest = after).is_some())
}

/// Runs the cases side by side, since they mostly wait. A failure names its case.
fn each<T: std::fmt::Debug + Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            let thread = std::thread::Builder::new().name(format!("{case:?}"));
            thread.spawn_scoped(scope, || test(case)).unwrap();
        }
    });
}
