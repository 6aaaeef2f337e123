//! The program in a real pseudo-terminal, typed at and read as a person would.

use crate::sandbox::{PROGRAM, Sandbox};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub const ENTER: &str = "\r";
/// As a terminal with the newer keyboard protocol sends it, so that it never joins the next key.
pub const ESC: &str = "\x1b[27u";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_C: &str = "\x03";
pub const CTRL_U: &str = "\x15";

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    output: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
    reader: Option<JoinHandle<()>>,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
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
        let child = pair.slave.spawn_command(command).unwrap();
        let output = Arc::new(Mutex::new((vt100::Parser::new(24, 80, 0), Vec::new())));
        let (mut source, sink) = (pair.master.try_clone_reader().unwrap(), output.clone());
        let reader = thread::spawn(move || {
            let mut bytes = [0; 16 * 1024];
            while let Ok(count @ 1..) = source.read(&mut bytes) {
                let mut sink = sink.lock().unwrap();
                sink.0.process(&bytes[..count]);
                sink.1.extend(&bytes[..count]);
            }
        });
        Self {
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            child,
            output,
            reader: Some(reader),
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn enter(&mut self, words: &str) -> &mut Self {
        self.send(words).send(ENTER)
    }

    pub fn paste(&mut self, words: &str) -> &mut Self {
        self.send(&format!("\x1b[200~{words}\x1b[201~"))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let mut output = self.output.lock().unwrap();
        output.0.screen_mut().set_size(rows, columns);
        self.master.resize(size(columns, rows)).unwrap();
        drop(output);
        self
    }

    pub fn screen(&self) -> vt100::Screen {
        self.output.lock().unwrap().0.screen().clone()
    }

    pub fn text(&self) -> String {
        let screen = self.screen();
        let rows: Vec<String> = screen.rows(0, screen.size().1).collect();
        rows.join("\n")
    }

    /// Everything the program has written, escape codes included.
    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap().1).into_owned()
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
            thread::sleep(Duration::from_millis(5));
        }
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: i32) -> &mut Self {
        // SAFETY: a plain system call, aimed at this test's own child.
        assert_eq!(unsafe { libc::kill(self.pid().cast_signed(), signal) }, 0);
        self
    }

    /// Waits for the program to end, and for the last of its output.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        self.until("exit", |pty| pty.child.try_wait().unwrap().is_some());
        self.reader.take().unwrap().join().unwrap();
        self.child.wait().unwrap().exit_code()
    }

    /// The program ends with this code, and leaves the terminal as it found it.
    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        assert_eq!(self.ends(), code, "{}", self.text());
        let (screen, written) = (self.screen(), self.written());
        assert!(!screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor());
        let pushed_and_popped = ["\x1b[>1u", "\x1b[<1u"].map(|code| written.matches(code).count());
        assert_eq!(pushed_and_popped, [1, 1]);
        let modes = self.master.get_termios().unwrap().local_flags.bits();
        let cooked = libc::ECHO | libc::ICANON | libc::ISIG;
        assert_eq!(modes & cooked, cooked);
        self
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
