//! Nothing a user does makes the program panic, so the test runs itself in a pseudo-terminal
//! and panics there.

use std::env;
use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::tui::terminal::Terminal;

const INSIDE: &str = "GAIA_PARTY_TEST_PANICS";

#[tokio::test]
async fn a_panic_is_reported_on_a_restored_terminal() {
    if env::var_os(INSIDE).is_some() {
        let _terminal = Terminal::take().unwrap();
        panic!("the last words");
    }
    let mut command = CommandBuilder::new(env::current_exe().unwrap());
    command.args(["--nocapture", "a_panic_is_reported_on_a_restored_terminal"]);
    command.env_clear();
    command.env(INSIDE, "1");
    let pair = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let mut written = String::new();
    let mut reader = pair.master.try_clone_reader().unwrap();
    reader.read_to_string(&mut written).unwrap();
    assert!(!child.wait().unwrap().success());

    let (before, _) = written.split_once("the last words").unwrap();
    assert!(before.contains("\x1b[?1049h") && before.contains("\x1b[<1u"));
    let mut terminal = vt100::Parser::default();
    terminal.process(before.as_bytes());
    assert!(!terminal.screen().alternate_screen() && !terminal.screen().bracketed_paste());
    let modes = pair.master.get_termios().unwrap().local_flags.bits();
    assert_ne!(modes & libc::ICANON, 0);
}
