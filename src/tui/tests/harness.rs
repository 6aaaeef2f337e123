//! A screen with no terminal, for tests: keys go in by name, and a picture comes out as text.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use crate::tui::screen::{Chrome, Screen, View};
use crate::tui::widgets::wrap;

pub struct Harness<S> {
    pub screen: S,
    chrome: Chrome,
    terminal: Terminal<TestBackend>,
}

impl<S: Screen> Harness<S> {
    pub fn new(screen: S) -> Self {
        Self::sized(screen, 80, 24)
    }

    pub fn sized(screen: S, width: u16, height: u16) -> Self {
        Self {
            screen,
            chrome: Chrome::new(true),
            terminal: Terminal::new(TestBackend::new(width, height)).unwrap(),
        }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    }

    /// Presses keys named as the footer names them, and returns the last one's outcome.
    pub fn press(&mut self, names: &str) -> Option<S::Outcome> {
        let outcomes = names.split(' ').map(|name| self.feed(&press(name)));
        outcomes.fold(None, |_, outcome| outcome)
    }

    pub fn write(&mut self, words: &str) {
        for letter in words.chars() {
            self.feed(&Event::Key(KeyCode::Char(letter).into()));
        }
    }

    pub fn paste(&mut self, words: &str) -> Option<S::Outcome> {
        self.feed(&Event::Paste(words.to_owned()))
    }

    fn feed(&mut self, event: &Event) -> Option<S::Outcome> {
        self.frame(None);
        self.chrome.feed(&mut self.screen, event)
    }

    pub fn frame(&mut self, behind: Option<&mut dyn View>) -> &Buffer {
        let paint = |frame: &mut ratatui::Frame| self.chrome.draw(frame, behind, &mut self.screen);
        self.terminal.draw(paint).unwrap().buffer
    }

    pub fn picture(&mut self) -> String {
        picture(self.frame(None))
    }

    pub fn picture_over(&mut self, behind: &mut dyn View) -> String {
        picture(self.frame(Some(behind)))
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) {
        let picture = self.picture();
        assert!(picture.contains(words), "{words:?} is not in:\n{picture}");
    }

    #[track_caller]
    pub fn hides(&mut self, words: &str) {
        let picture = self.picture();
        assert!(!picture.contains(words), "{words:?} is in:\n{picture}");
    }

    /// Draws at every awkward size. A panic is the failure.
    pub fn survives_any_size(&mut self) {
        for width in [1, 39, 40, 41, 63, 79, 99, 100, 250] {
            for height in [1, 11, 12, 13, 17, 60] {
                self.resize(width, height);
                self.frame(None);
            }
        }
        self.resize(80, 24);
    }
}

fn picture(buffer: &Buffer) -> String {
    let rows = buffer.content.chunks(buffer.area.width.into()).map(|row| {
        let (mut line, mut column) = (String::new(), 0);
        while let Some(cell) = row.get(column) {
            line.push_str(cell.symbol());
            column += wrap::width(cell.symbol()).max(1);
        }
        line.trim_end().to_owned()
    });
    rows.collect::<Vec<_>>().join("\n")
}

fn press(name: &str) -> Event {
    let (name, modifiers) = match name.strip_prefix("Ctrl-") {
        Some(letter) => (letter.to_lowercase(), KeyModifiers::CONTROL),
        None => (name.to_owned(), KeyModifiers::NONE),
    };
    let code = match name.as_str() {
        "Enter" => KeyCode::Enter,
        "Esc" => KeyCode::Esc,
        "Tab" => KeyCode::Tab,
        "Shift-Tab" => KeyCode::BackTab,
        "Space" => KeyCode::Char(' '),
        "Backspace" => KeyCode::Backspace,
        "Home" => KeyCode::Home,
        "End" => KeyCode::End,
        "PgUp" => KeyCode::PageUp,
        "PgDn" => KeyCode::PageDown,
        "↑" => KeyCode::Up,
        "↓" => KeyCode::Down,
        "←" => KeyCode::Left,
        "→" => KeyCode::Right,
        _ => match name.strip_prefix('F').and_then(|number| number.parse().ok()) {
            Some(number) => KeyCode::F(number),
            None => KeyCode::Char(name.parse().unwrap()),
        },
    };
    Event::Key(KeyEvent::new(code, modifiers))
}
