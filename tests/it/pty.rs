//! The program in a real pseudo-terminal, typed at and read as a person would.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::sandbox::{PROGRAM, Sandbox, wait_until};

pub const ENTER: &str = "\r";
/// As a terminal with the newer keyboard protocol sends it, so that it never joins the next key.
pub const ESC: &str = "\x1b[27u";
pub const LEFT: &str = "\x1b[D";
pub const RIGHT: &str = "\x1b[C";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_C: &str = "\x03";
pub const CTRL_U: &str = "\x15";

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    /// The same terminal, to read and write.
    line: File,
    child: Program,
    parser: vt100::Parser,
    written: Vec<u8>,
}

/// Killed when its test ends.
struct Program(Box<dyn Child + Send + Sync>);

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

impl Pty {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::start_with(sandbox, args, &[])
    }

    pub fn start_with(sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(args);
        command.cwd(&sandbox.project);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        for (name, value) in sandbox.environment() {
            command.env(name, value);
        }
        for (name, value) in variables {
            command.env(name, value);
        }
        let pair = native_pty_system().openpty(size(80, 24)).unwrap();
        // SAFETY: the master is open, and outlives this borrow.
        let line = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) };
        Self {
            line: line.try_clone_to_owned().unwrap().into(),
            child: Program(pair.slave.spawn_command(command).unwrap()),
            master: pair.master,
            parser: vt100::Parser::default(),
            written: Vec::new(),
        }
    }

    /// Takes in all that has been written, waiting a moment for the first of it.
    fn read(&mut self) {
        let mut line = libc::pollfd { fd: self.line.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        let mut bytes = [0; 16 * 1024];
        // SAFETY: `line` is one valid `pollfd`.
        while unsafe { libc::poll(&mut line, 1, 5) } > 0
            && let Ok(count @ 1..) = self.line.read(&mut bytes)
        {
            self.parser.process(&bytes[..count]);
            self.written.extend(&bytes[..count]);
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.line.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn enter(&mut self, words: &str) -> &mut Self {
        self.send(words).send(ENTER)
    }

    pub fn paste(&mut self, words: &str) -> &mut Self {
        self.send(&format!("\x1b[200~{words}\x1b[201~"))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let [high, wide] = [rows, columns].map(|count| count.try_into().unwrap());
        self.parser.screen_mut().set_size(high, wide);
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    pub fn text(&self) -> String {
        let screen = self.parser.screen();
        let rows: Vec<String> = screen.rows(0, screen.size().1.get()).collect();
        rows.join("\n")
    }

    /// Everything the program has written, escape codes included.
    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.written).into_owned()
    }

    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        self.until(words, |pty| pty.text().contains(words))
    }

    /// Waits for something that is bound to happen. The deadline only ends a test that has failed.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut happened: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !happened(self) {
            assert!(Instant::now() < deadline, "no {what:?} in:\n{}", self.text());
            self.read();
        }
        self
    }

    fn pid(&self) -> u32 {
        self.child.0.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: i32) -> &mut Self {
        // SAFETY: a plain system call, aimed at this test's own child.
        assert_eq!(unsafe { libc::kill(self.pid().cast_signed(), signal) }, 0);
        self
    }

    /// Waits for the program to end, and for the last of its output.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        self.until("exit", |pty| pty.child.0.try_wait().unwrap().is_some());
        self.read();
        self.child.0.wait().unwrap().exit_code()
    }

    /// Closes the terminal, as closing its window does, and gives the program's exit code.
    pub fn hang_up(self) -> u32 {
        let Self { master, line, mut child, .. } = self;
        drop((master, line));
        wait_until("the program has ended", || child.0.try_wait().unwrap().is_some());
        child.0.wait().unwrap().exit_code()
    }

    /// The program ends with this code, and leaves the terminal as it found it.
    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        assert_eq!(self.ends(), code, "{}", self.text());
        let (screen, written) = (self.parser.screen(), self.written());
        assert!(!screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor());
        let pushed_and_popped = ["\x1b[>1u", "\x1b[<1u"].map(|code| written.matches(code).count());
        assert_eq!(pushed_and_popped, [1, 1]);
        let modes = self.master.get_termios().unwrap().local_flags.bits();
        let cooked = libc::ECHO | libc::ICANON | libc::ISIG;
        assert_eq!(modes & cooked, cooked);
        self
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = self.0.kill();
        }
    }
}
