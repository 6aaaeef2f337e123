//! A step through a list or a page, and the keys that take it.

use crate::tui::keys::{Key, key, minor};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scroll {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    End,
}

impl Scroll {
    pub fn line_keys() -> [Key<Self>; 2] {
        [key("↑", "scroll", Self::Up), key("↓", "scroll", Self::Down)]
    }

    pub fn page_keys() -> [Key<Self>; 2] {
        [
            minor("PgUp", "scroll a page", Self::PageUp),
            minor("PgDn", "scroll a page", Self::PageDown),
        ]
    }

    /// How far it goes, in a view of `height` lines.
    pub fn lines(self, height: usize) -> isize {
        let page = height.saturating_sub(2).max(1).cast_signed();
        match self {
            Self::Up => -1,
            Self::Down => 1,
            Self::PageUp => -page,
            Self::PageDown => page,
            Self::Top => isize::MIN,
            Self::End => isize::MAX,
        }
    }
}
