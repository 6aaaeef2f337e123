use super::*;
use crate::pty::{CTRL_C, CTRL_U, ESC};
use crate::sandbox::{assert_has, assert_lacks, wait_until};

/// Mary has spoken, and Bob is half-way through his turn.
fn mid_turn(sandbox: &Sandbox) -> Pty {
    hold(sandbox, "Bob");
    let mut pty = party(sandbox, &["--rounds", "1"]);
    pty.sees("says Bob in round 1,");
    pty.until("Bob's process", |_| speaker(sandbox).is_some());
    pty
}

fn speaker(sandbox: &Sandbox) -> Option<i32> {
    let pid = std::fs::read_to_string(sandbox.home.join("held")).ok()?;
    pid.trim().parse().ok()
}

fn is_running(pid: i32) -> bool {
    // SAFETY: signal 0 only asks whether the process is there.
    let exists = unsafe { libc::kill(pid, 0) } == 0;
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    exists && !stat.contains(") Z ")
}

/// Nobody speaks twice, and Bob's half turn is not kept.
fn assert_resumed_whole(sandbox: &Sandbox, pty: &mut Pty) {
    pty.sees("Gaia checks in").enter("/wrap");
    save_and_finish(pty);
    let transcript = &transcripts(sandbox)[0];
    assert_eq!(transcript.matches("in round 1, and ends the turn.").count(), 2);
    assert_eq!(transcript.matches("says Bob").count(), 1);
    assert_eq!(calls(sandbox).matches("turn Mary").count(), 1);
}

#[test]
fn ctrl_c_and_signals_restore_the_terminal_and_lose_nothing() {
    for signal in [None, Some(libc::SIGINT), Some(libc::SIGTERM), Some(libc::SIGHUP)] {
        let sandbox = Sandbox::new();
        let mut pty = mid_turn(&sandbox);
        pty.enter("Mind the cost").sees("then: your words").send("half a thought").sees("thought");
        match signal {
            Some(signal) => pty.signal(signal),
            None => pty.send(CTRL_C),
        };
        pty.exits(130).sees("Typed and not sent: half a thought").sees("gaia-party resume 2");
        assert!(!is_running(speaker(&sandbox).unwrap()));
        release(&sandbox, "Bob");
        assert_resumed_whole(&sandbox, &mut Pty::start(&sandbox, &["resume"]));
        assert_has(&transcripts(&sandbox)[0], "**Facilitator:** Mind the cost");
    }
}

#[test]
fn after_a_kill_the_opening_offers_the_party() {
    let sandbox = Sandbox::new();
    mid_turn(&sandbox).signal(libc::SIGKILL).ends();
    release(&sandbox, "Bob");
    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Unfinished: Keep the buffet?").send("\x12");
    assert_resumed_whole(&sandbox, &mut pty);
}

#[test]
fn a_closed_terminal_ends_the_program_and_its_children() {
    let sandbox = Sandbox::new();
    let pty = mid_turn(&sandbox);
    assert_eq!(pty.hang_up(), 130);
    wait_until("the speaker has gone", || !is_running(speaker(&sandbox).unwrap()));
    release(&sandbox, "Bob");
    assert_resumed_whole(&sandbox, &mut Pty::start(&sandbox, &["resume"]));
}

#[test]
fn a_failed_save_keeps_the_party_and_offers_another_path() {
    let sandbox = Sandbox::new();
    // A file where the folder should be stops even root.
    sandbox.write(".gaia", "");
    let mut pty = closed_party(&sandbox);
    pty.send(ENTER).sees("The transcript was not saved").sees("Cannot write").send(ESC);
    pty.sees("Ctrl-L").enter("/quit").sees("Before you go").send(ENTER).sees("Where else");
    pty.enter(".gaia/again.md").send(CTRL_U).enter("~/kept.md").exits(0);
    assert_has(&sandbox.read(sandbox.home.join("kept.md")), "- [ ] Mary: Weigh the bins");
}

#[test]
fn leaving_without_saving_writes_nothing_in_the_project() {
    let sandbox = Sandbox::new();
    let mut pty = closed_party(&sandbox);
    pty.enter("/quit").sees("Before you go").send(crate::pty::DOWN).send(ENTER).exits(0);
    assert!(sandbox.files().is_empty());
    let listed = sandbox.run(&["list"]).exits(0).stdout;
    assert_has(&listed, "Keep the buffet?");
    assert_lacks(&listed, "unfinished");
}

#[test]
fn an_interruption_hands_back_what_was_typed_into_a_form() {
    let sandbox = Sandbox::new();
    let mut pty = party(&sandbox, &["--rounds", "1"]);
    pty.sees("Gaia checks in")
        .send(crate::pty::RIGHT)
        .send(ENTER)
        .sees("discuss next?")
        .send("Room service");
    pty.send(CTRL_C).exits(130).sees("Typed and not sent: Room service");
}
