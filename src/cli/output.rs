//! Results on stdout, warnings on stderr. Whatever the text holds, it arrives as text,
//! and a reader that has gone (`| head`) is no reason to panic.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::error::{Context, Result};
use crate::text;

/// Writes to stdout, with no line end added.
pub fn write(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text::clean(&text.to_string()).as_bytes()).and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("Cannot write the output"),
    }
}

pub fn line(text: impl Display) -> Result<()> {
    write(format_args!("{text}\n"))
}

/// Each name with its description, and the descriptions below one another.
pub fn columns(rows: &[(&str, String)]) -> Result<()> {
    let widest = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    rows.iter().try_for_each(|(name, about)| {
        line(format_args!("{name}{}  {}", " ".repeat(widest - name.width()), about.trim_start()))
    })
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value).context("Cannot write JSON")?)
}

pub fn warn(text: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", text::clean(&text.to_string()));
}
