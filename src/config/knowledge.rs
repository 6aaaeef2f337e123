//! The cast, the rooms and the agendas that are built in: this repository's `knowledge/`.

use rust_embed::Embed;

/// What the user is told of where they come from.
pub const BUILT_IN: &str = "built-in";

#[derive(Embed)]
#[folder = "knowledge/"]
pub struct Knowledge;

impl Knowledge {
    pub fn text(name: &str) -> Option<String> {
        Self::get(name).map(|file| String::from_utf8_lossy(&file.data).into_owned())
    }
}
