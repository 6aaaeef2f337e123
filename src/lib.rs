//! Moderated discussions among AI personas, in a terminal.
//!
//! The command line is the interface; this library exposes only its entry point.
//! `docs/architecture.md` says how the modules fit together.

#[cfg(not(unix))]
compile_error!("gaia-party needs a Unix system. On Windows, build it inside WSL.");

// Imports point down this list, which `.ci/check_layers.py` enforces.
mod cli;

mod tui;

mod epic;

mod session;

mod config;

mod store;

mod backend;

#[cfg(feature = "local")]
mod inference;

mod party;

mod roster;
mod transcript;

mod call;
mod clock;
mod error;
#[cfg(test)]
mod fuzz;
mod secrets;
mod templates;
mod text;
mod yaml;

/// Runs `gaia-party` with this process's arguments and returns its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
