//! The key table. A screen lists the keys that work now; that one list decides what a key
//! does, what the footer shows and what the help says, so the three cannot disagree.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::text::{Line, Span};

use super::theme;
use super::widgets::wrap;

#[derive(Debug, Clone)]
pub struct Key<A> {
    /// Names as [`name`] gives them, separated by spaces. The first is the one to advertise.
    names: &'static str,
    does: &'static str,
    pub action: A,
    in_footer: bool,
}

/// A key for the footer and the help. Neighbours that do the same are shown as one: `↑↓ move`.
pub fn key<A>(names: &'static str, does: &'static str, action: A) -> Key<A> {
    Key { names, does, action, in_footer: true }
}

/// A key that only the help lists.
pub fn minor<A>(names: &'static str, does: &'static str, action: A) -> Key<A> {
    Key { in_footer: false, ..key(names, does, action) }
}

impl<A> Key<A> {
    pub fn answers_to(&self, name: &str) -> bool {
        self.names.split(' ').any(|own| own == name)
    }

    pub fn map<B>(self, wrap: impl FnOnce(A) -> B) -> Key<B> {
        Key {
            names: self.names,
            does: self.does,
            action: wrap(self.action),
            in_footer: self.in_footer,
        }
    }

    fn first_name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }
}

/// A key as people write it: `q`, `Enter`, `Ctrl-J`, `↑`.
pub fn name(event: KeyEvent) -> String {
    let held = |modifier: KeyModifiers| event.modifiers.contains(modifier);
    let base = match event.code {
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(c) if held(KeyModifiers::CONTROL) => c.to_uppercase().to_string(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::Enter if held(KeyModifiers::SHIFT) => "Shift-Enter".to_owned(),
        KeyCode::Tab if held(KeyModifiers::SHIFT) => "Shift-Tab".to_owned(),
        KeyCode::BackTab => "Shift-Tab".to_owned(),
        KeyCode::Up => "↑".to_owned(),
        KeyCode::Down => "↓".to_owned(),
        KeyCode::Left => "←".to_owned(),
        KeyCode::Right => "→".to_owned(),
        KeyCode::PageUp => "PgUp".to_owned(),
        KeyCode::PageDown => "PgDn".to_owned(),
        KeyCode::F(number) => format!("F{number}"),
        other => format!("{other:?}"),
    };
    match (held(KeyModifiers::CONTROL), held(KeyModifiers::ALT)) {
        (true, false) => format!("Ctrl-{base}"),
        (false, true) => format!("Alt-{base}"),
        (true, true) => format!("AltGr-{base}"),
        (false, false) => base,
    }
}

/// As many of the keys as fit in `width`, and always the one that opens the help.
pub fn footer<A>(keys: &[Key<A>], help: &'static str, width: usize) -> Line<'static> {
    let hint = |names: String, does: &str| {
        [
            Span::styled(format!(" {names}"), theme::TITLE),
            Span::styled(format!(" {does} "), theme::QUIET),
        ]
    };
    let last = hint(help.to_owned(), "help");
    let mut room = width.saturating_sub(wrap::width_of(&last));
    let mut line = Line::default();
    for group in keys.chunk_by(|a, b| a.does == b.does) {
        let names: Vec<_> = group.iter().map(Key::first_name).collect();
        let arrows = names.iter().all(|name| "↑↓←→".contains(name));
        let spans = hint(names.join(if arrows { "" } else { "/" }), group[0].does);
        if group[0].in_footer && wrap::width_of(&spans) <= room {
            room -= wrap::width_of(&spans);
            line.extend(spans);
        }
    }
    line.extend(last);
    line
}

/// Every key, as rows of names and what they do.
pub fn table<A>(keys: &[Key<A>]) -> Vec<(String, String)> {
    keys.chunk_by(|a, b| a.does == b.does)
        .map(|group| {
            let names: Vec<_> = group.iter().map(|key| key.names).collect();
            (names.join(" "), group[0].does.to_owned())
        })
        .collect()
}
