//! However a turn or the program ends, nothing that a participant started is left.

use std::process::{Child, Stdio};

use super::*;
use crate::pty::Pty;
use crate::sandbox::wait_until;

/// An orphan in a session of its own, which ignores every polite signal and holds our pipes.
const STRAY: &str = "(setsid sh -c 'trap \"\" TERM INT HUP; touch started; exec sleep 600' &)
until [ -e started ]; do sleep 0.01; done\n";

fn start(sandbox: &Sandbox, more: &[&str]) -> Child {
    let backend = sandbox.script("speak.sh", &format!("{STRAY} sleep 600"));
    let mut command =
        sandbox.command(&party("Lunch", "1", &[&["--backend", &backend], more].concat()));
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_for_stray(sandbox: &Sandbox) {
    wait_until("the stray has started", || sandbox.project.join("started").exists());
}

#[test]
fn nothing_is_left_after_a_good_turn() {
    let sandbox = room(&["Ana"]);
    let backend = sandbox.script("speak.sh", &format!("{STRAY} echo Done."));
    sandbox.run(&party("Lunch", "1", &["--backend", &backend])).exits(0);
    assert_eq!(turns(&sandbox), ["Ana: Done."]);
    assert_eq!(processes(&sandbox), [""; 0]);
}

#[test]
fn nothing_is_left_after_a_time_out() {
    let sandbox = room(&["Ana"]);
    let output = start(&sandbox, &["--timeout", "8"]).wait_with_output().unwrap();
    assert!(sandbox.project.join("started").exists());
    assert_has(&String::from_utf8_lossy(&output.stderr), "Timed out after 8 s");
    assert_eq!(processes(&sandbox), [""; 0]);
}

#[test]
fn nothing_is_left_after_a_signal() {
    each([libc::SIGINT, libc::SIGTERM, libc::SIGHUP], |number| {
        let sandbox = room(&["Ana"]);
        let mut child = start(&sandbox, &[]);
        wait_for_stray(&sandbox);
        assert!(processes(&sandbox).len() > 3);
        signal(&child, number);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(processes(&sandbox), [""; 0]);
    });
}

#[test]
fn nothing_is_left_soon_after_we_are_killed() {
    let sandbox = room(&["Ana"]);
    let mut child = start(&sandbox, &[]);
    wait_for_stray(&sandbox);
    signal(&child, libc::SIGKILL);
    child.wait().unwrap();
    wait_until("every process has gone", || processes(&sandbox).is_empty());
}

#[test]
fn nothing_is_left_after_a_skipped_turn() {
    let sandbox = room(&["Ana", "Ben"]);
    let script =
        format!("if [ $GAIA_PARTY_SPEAKER = Ana ]; then {STRAY} sleep 600; fi; echo I agree.");
    let backend = sandbox.script("speak.sh", &script);
    let mut terminal =
        Pty::start(&sandbox, &["Lunch", "--plain", "--stakeholders", "--backend", &backend]);
    wait_for_stray(&sandbox);
    assert_has(&processes(&sandbox).concat(), "sleep\x00600");
    terminal
        .enter("/skip")
        .until("Ben has spoken", |terminal| terminal.written().contains("Ben: I agree."));
    assert_lacks(&processes(&sandbox).concat(), "sleep\x00600");
}
