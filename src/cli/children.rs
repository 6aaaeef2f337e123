//! The subcommands under which this program runs as its own child, or as the evaluation's. They
//! stand apart from the user's, so that help and completions know nothing of them and a turn need
//! not build those.

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::backend;
use crate::error::{Exit, Result};
use crate::store::office;

#[derive(Debug, Parser)]
pub enum Child {
    #[command(name = "__http")]
    Http,
    #[cfg(feature = "local")]
    #[command(name = "__local")]
    Local { cache: std::path::PathBuf, model: Option<String> },
    #[command(name = "__reap")]
    Reap { program: OsString, arguments: Vec<OsString> },
    #[command(name = "__template")]
    Template,
    #[command(name = "__convert")]
    Convert { target: office::Target, path: std::path::PathBuf },
    #[command(name = "__call")]
    Call(Box<super::Global>),
}

/// The child that this process was started as, if it was.
pub fn asked() -> Option<Child> {
    let first = std::env::args_os().nth(1)?;
    Child::has_subcommand(first.to_str()?).then(Child::parse)
}

/// A child that supervises another exits with that one's code, which is not one of ours.
pub fn run(child: Child) -> Result<Exit> {
    match child {
        Child::Http => std::process::exit(backend::serve_http()?.into()),
        #[cfg(feature = "local")]
        Child::Local { cache, model } => Ok(backend::serve_local(model.as_deref(), &cache)),
        Child::Template => crate::epic::own_template::serve(),
        Child::Convert { target, path } => office::serve(target, &path),
        Child::Call(global) => super::call::run(&global),

        Child::Reap { program, arguments } => {
            std::process::exit(backend::reap(&program, &arguments).into())
        }
    }
}
