//! The terminal's modes, and giving them back however the program ends.
//!
//! The mouse is never captured, so text can be selected; the terminal is asked to send the
//! wheel as arrow keys instead.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use crossterm::event::{
    self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyboardEnhancementFlags,
    PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use tokio::signal::unix::{Signal, SignalKind};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::error::{Context, Error, Result};
use crate::tui::repaint::UncertainRows;

const WHEEL_AS_ARROWS: &str = "\x1b[?1007h";
const WHEEL_AS_USUAL: &str = "\x1b[?1007l";

/// Whether the modes are ours, so that they are given back exactly once.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    // Its `Drop` prints when the terminal has gone, and that print would panic.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// `None` is the news that the terminal has gone.
    events: UnboundedReceiver<Option<Event>>,
    /// Comes when the process goes on after it was stopped, by which time a shell has reset the modes.
    continued: Signal,
    uncertain_rows: UncertainRows,
}

impl Terminal {
    /// Takes over the terminal. A process does so once: the reader of keys stays until it exits.
    pub fn take() -> Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(Error::usage("The full screen needs a terminal")
                .hint("Use `gaia-party run TOPIC` in a script, or add --plain."));
        }
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            64 * 1024,
            io::stdout(),
        )))
        .context("Cannot use the terminal")?;
        let (sender, events) = mpsc::unbounded_channel();
        let taken = Self {
            screen: ManuallyDrop::new(screen),
            uncertain_rows: UncertainRows::default(),
            events,
            continued: tokio::signal::unix::signal(SignalKind::from_raw(libc::SIGCONT))
                .context("Cannot listen for signals")?,
        };
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        enter().context("Cannot use the terminal")?;
        read_keys(sender);
        Ok(taken)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let drawn = self.screen.draw(|frame| {
            paint(frame);
            self.uncertain_rows.repaint(frame.buffer_mut());
        });
        drawn.map(drop)
    }

    /// The next key, paste or resize; `None` once the terminal has gone. Cancel-safe.
    pub async fn event(&mut self) -> Option<Event> {
        tokio::select! {
            event = self.events.recv() => event.flatten(),
            _ = self.continued.recv() => {
                restore();
                enter().ok()?;
                // A resize makes the next frame a whole one.
                let (columns, rows) = terminal::size().ok()?;
                self.screen.resize(Rect::new(0, 0, columns, rows)).ok()?;
                Some(Event::Resize(columns, rows))
            }
        }
    }

    /// Whether more is waiting, so that a burst of keys is drawn once.
    pub fn is_busy(&self) -> bool {
        !self.events.is_empty()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    TAKEN.store(true, Ordering::SeqCst);
    // A row that the terminal draws wider than we reckon must not spill into the next.
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        terminal::DisableLineWrap,
        Print(WHEEL_AS_ARROWS)
    )?;
    // A terminal without these ignores them; asking first would cost a round trip at start.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    let _ = execute!(
        io::stdout(),
        PushKeyboardEnhancementFlags(KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES)
    );
    Ok(())
}

fn restore() {
    if !TAKEN.swap(false, Ordering::SeqCst) {
        return;
    }
    // Each step is tried whatever became of the last: the terminal may be half gone.
    let _ = execute!(io::stdout(), PopKeyboardEnhancementFlags);
    let _ = execute!(io::stdout(), DisableBracketedPaste);
    let _ = execute!(
        io::stdout(),
        Print(WHEEL_AS_USUAL),
        terminal::EnableLineWrap,
        // After a resize, tmux would leave our last frame behind.
        Clear(ClearType::All),
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

/// crossterm's read never returns once the terminal has hung up, and its `EventStream` can
/// make that read on the caller's thread. So keys are read on a thread of their own, and
/// another waits for the hang-up, which does not always come with a signal.
fn read_keys(sender: UnboundedSender<Option<Event>>) {
    let on_hang_up = sender.clone();
    thread::spawn(move || {
        if hangs_up() {
            let _ = on_hang_up.send(None);
        }
    });
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if sender.send(Some(event)).is_err() {
                return;
            }
        }
        let _ = sender.send(None);
    });
}

/// Blocks until the terminal hangs up. False at once where the system cannot tell.
fn hangs_up() -> bool {
    let mut input = libc::pollfd { fd: libc::STDIN_FILENO, events: 0, revents: 0 };
    // SAFETY: `input` is one valid `pollfd`, alive for the whole call.
    while unsafe { libc::poll(&mut input, 1, -1) } < 0 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return false;
        }
    }
    input.revents & libc::POLLHUP != 0
}
