//! The hidden subcommands under which this program runs as its own child.

use crate::backend;
use crate::error::{Exit, Result};
use std::ffi::OsString;

#[derive(Debug, clap::Subcommand)]
pub enum Child {
    #[command(name = "__http", hide = true)]
    Http,
    #[cfg(feature = "local")]
    #[command(name = "__local", hide = true)]
    Local {
        cache: std::path::PathBuf,
        model: Option<String>,
    },
    #[command(name = "__keep", hide = true)]
    Keep {
        program: OsString,
        arguments: Vec<OsString>,
    },
}

pub fn run(child: Child) -> Result<Exit> {
    match child {
        Child::Http => super::block_on(backend::serve_http()),
        #[cfg(feature = "local")]
        Child::Local { cache, model } => Ok(backend::serve_local(model.as_deref(), &cache)),
        // The exit code is the kept program's, not one of ours.
        Child::Keep { program, arguments } => {
            std::process::exit(backend::keep(&program, &arguments).into())
        }
    }
}
