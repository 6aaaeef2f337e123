//! `gaia-party resume` and `list`.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fixture, processes, wait_until};
use crate::scripted::{journals, speakers, transcript};

const HANG: &str =
    r#"[ $who$round != Mary2 ] || { echo "Unfinished."; touch "$HOME/hanging"; sleep 600; }"#;

fn start(sandbox: &Sandbox, first: &str) -> Child {
    let backend = speakers(sandbox, first);
    let mut command = sandbox.command(&[
        "run",
        "Keep the buffet?",
        "--invite",
        "Winston,Mary",
        "--vote",
        "--backend",
        &backend,
    ]);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn hanging(sandbox: &Sandbox) -> Child {
    let child = start(sandbox, HANG);
    wait_until("Mary hangs", || sandbox.home.join("hanging").exists());
    child
}

/// The transcript of a party that nothing disturbs, from its first round on.
fn undisturbed() -> String {
    let sandbox = Sandbox::new();
    assert!(start(&sandbox, "").wait().unwrap().success());
    rounds(&sandbox)
}

/// The ballots are shuffled anew for each party, and midnight may pass.
fn rounds(sandbox: &Sandbox) -> String {
    let text = transcript(sandbox);
    let kept = text.lines().filter(|line| !line.contains('%') && !line.starts_with("**Date:**"));
    kept.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_party_stopped_by_any_signal_resumes_on_the_same_back_end() {
    let expected = undisturbed();
    for (signal, code) in
        [("INT", Some(130)), ("TERM", Some(130)), ("HUP", Some(130)), ("KILL", None)]
    {
        let sandbox = Sandbox::new();
        let mut child = hanging(&sandbox);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), code);
        assert!(sandbox.files().is_empty());
        speakers(&sandbox, "");
        assert_lacks(&sandbox.run(&["resume"]).exits(0).stdout, "Winston proposes plan2");
        assert_eq!(rounds(&sandbox), expected);
        assert_has(&sandbox.run(&["resume"]).exits(1).stderr, "no unfinished party");
    }
}

#[test]
fn a_journal_cut_at_a_random_byte_resumes_to_the_same_transcript() {
    let sandbox = Sandbox::new();
    start(&sandbox, "").wait().unwrap();
    let (expected, journal) = (transcript(&sandbox), journals(&sandbox).remove(0));
    let whole = fs::read_to_string(&journal).unwrap();
    let started = whole.match_indices('\n').nth(1).unwrap().0 + 1;
    let saved = whole.find("\"event\":\"saved\"").unwrap();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..25 {
        fs::remove_dir_all(sandbox.project.join(".gaia")).unwrap();
        fs::write(&journal, &whole.as_bytes()[..random.usize(started..saved)]).unwrap();
        sandbox.run(&["resume"]).exits(0);
        assert_eq!(transcript(&sandbox), expected);
    }
}

/// Each speaker logs its call, and starts a process that would outlast the test. Only the call
/// that a kill cut short may be made again.
#[test]
fn two_hundred_kills_lose_no_finished_turn_and_leave_no_child() {
    let expected = undisturbed();
    let mut random = fastrand::Rng::with_seed(8);
    let log = r#"sleep 600 >/dev/null 2>&1 & echo "$task $round $who" >> "$HOME/calls""#;
    let mut kills = 0;
    while kills < 200 {
        let sandbox = Sandbox::new();
        let mut child = start(&sandbox, log);
        let calls = || fs::read_to_string(sandbox.home.join("calls")).unwrap_or_default();
        loop {
            // At a random moment of one of the next few calls, however slow the machine.
            let until = calls().lines().count() + random.usize(1..4);
            wait_until("a call starts", || {
                calls().lines().count() >= until || child.try_wait().unwrap().is_some()
            });
            std::thread::sleep(Duration::from_micros(random.u64(..8_000)));
            if calls().contains("closing") {
                assert!(child.wait().unwrap().success());
                break;
            }
            child.kill().unwrap();
            child.wait().unwrap();
            kills += 1;
            wait_until("its children are gone", || processes(&sandbox).is_empty());
            child = sandbox
                .command(&["resume"])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
        }
        assert_eq!(rounds(&sandbox), expected);
        let calls = calls();
        let mut order: Vec<&str> = calls.lines().collect();
        order.dedup();
        assert_eq!(order.len(), 12, "a finished call was made again:\n{calls}");
    }
}

#[test]
fn a_party_that_is_going_on_cannot_be_taken_up_twice() {
    let sandbox = Sandbox::new();
    let mut child = hanging(&sandbox);
    assert_eq!(sandbox.run(&["list", "--json"]).json()[0]["state"], "running");
    assert_has(&sandbox.run(&["resume"]).exits(1).stderr, "another terminal");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_failed_closing_is_saved_as_failed_and_a_resume_tries_it_again() {
    let sandbox = Sandbox::new();
    assert!(start(&sandbox, "[ $task != closing ] || exit 1").wait().unwrap().success());
    assert_has(&transcript(&sandbox), "> The closing failed");
    speakers(&sandbox, "");
    sandbox.run(&["resume"]).exits(0);
    assert_has(&transcript(&sandbox), "- Plans were made.");
}

#[test]
fn a_second_save_keeps_ticks_and_replaces_no_other_edit() {
    let saved_again = |from: &str, to: &str| {
        let sandbox = Sandbox::new();
        start(&sandbox, "").wait().unwrap();
        let file = sandbox.files().remove(0);
        let edited = transcript(&sandbox).replace(from, to);
        sandbox.write(&file, &edited);
        let list = sandbox.run(&["list", "--json"]).json();
        let resume = ["resume", list[0]["id"].as_str().unwrap(), "--plain"];
        sandbox.run_typing(&resume, "@Mary More?\n/save\n").exits(0);
        (edited, sandbox.read(&file), sandbox.files().len())
    };
    let (ticked, file, count) = saved_again("[ ]", "[x]");
    assert_has(&ticked, "- [x] ");
    assert!(
        file.starts_with(ticked.split("\n## Ledger").next().unwrap())
            && file.contains("More?")
            && count == 1,
        "{file}"
    );
    for (from, to) in [("plan2", "my plan"), ("# Party", "<!-- mine -->\n# Party")] {
        let (edited, file, count) = saved_again(from, to);
        assert_eq!((file, count), (edited, 2));
    }
}

#[test]
fn the_list_holds_finished_unfinished_and_borrowed_parties_and_is_searched() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["list", "--json"]).exits(0).stdout, "[]\n");
    start(&sandbox, "").wait().unwrap();
    let mut child = hanging(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    let borrowed = "# Party Mode — Parking\n\n**Date:** 2020-01-02\n**Participants:** Zoë\n\n## Round 1\n\n**Zoë:** Bicycles first.\n";
    sandbox.write(".gaia/artifacts/creative-artifacts/party-mode-2020-01-02.md", borrowed);
    let found = |words: &str| {
        let parties = sandbox.run(&["list", "--json", "--search", words]).exits(0).json();
        parties
            .as_array()
            .unwrap()
            .iter()
            .map(|party| format!("{} {}", party["state"].as_str().unwrap(), party["rounds"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(found(""), ["unfinished 2", "finished 3", "finished 1"]);
    assert_eq!(found("BICYCLES zoë"), ["finished 1"]);
    assert_eq!(sandbox.run(&["list"]).stdout.matches("gaia-party resume 2").count(), 1);
    assert_has(&sandbox.run(&["resume", "nonsense"]).exits(1).stderr, "gaia-party list");
    assert!(Sandbox::new().run(&["-C", sandbox.home.to_str().unwrap(), "list"]).stdout.is_empty());
}

#[test]
fn a_journal_of_each_version_opens_whole() {
    let sandbox = Sandbox::new();
    start(&sandbox, "").wait().unwrap();
    for version in ["journal-v1", "journal-v2"] {
        fs::copy(fixture(&format!("{version}/party.jsonl")), &journals(&sandbox)[0]).unwrap();
        let file = format!("{version}.md");
        sandbox.run(&["resume", "--backend", "cmd:false", "--output", &file]).exits(0);
        // A section of a version 1 closing may be in the appendix now.
        for line in sandbox
            .read(fixture(&format!("{version}/party.md")))
            .lines()
            .filter(|line| !line.starts_with("### "))
        {
            assert_has(&sandbox.read(&file), line.trim_start_matches("- "));
        }
    }
}

#[test]
fn a_damaged_journal_is_named_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    start(&sandbox, "").wait().unwrap();
    let journal = journals(&sandbox).remove(0);
    let damaged = sandbox.read(&journal).replacen("\"event\":\"turn\"", "", 1);
    fs::write(&journal, &damaged).unwrap();
    // While a finished party has its transcript, the list has no need of its journal.
    fs::remove_dir_all(sandbox.project.join(".gaia")).unwrap();
    assert_has(&sandbox.run(&["list"]).exits(0).stderr, "is damaged at line 5");
    assert_has(&sandbox.run(&["list"]).exits(0).stdout, "Keep the buffet?");
    assert_eq!(sandbox.read(&journal), damaged);
}
