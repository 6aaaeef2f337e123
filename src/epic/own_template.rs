//! Filling in a project's own template. A template is a program that came with a clone, so it runs
//! in a child process with little memory and time.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::backend::confined::{self, Allowance};
use crate::error::{Context, Error, Exit, Result};
use crate::store::files::MIB;
use crate::{backend, templates};

const OUTPUT_LIMIT: u64 = MIB;
const ALLOWANCE: Allowance =
    Allowance { memory_bytes: 192 * MIB, processor_seconds: 1, clock: Duration::MAX };

pub fn render(name: &str, source: &str, values: impl Serialize) -> Result<String> {
    let job = serde_json::to_vec(&(source, values)).context("Cannot fill in a template")?;
    let filled: Result<String, String> =
        confined::run(backend::this_program("__template").into_std(), job, ALLOWANCE)?
            .unwrap_or_else(|| Err("it loops past the limit of 1 second and 192 MiB".to_owned()));
    filled.map_err(|cause| {
        Error::new(format!("Cannot fill in the template {name}: {cause}"))
            .hint("Mend it, or remove the file to use the built-in template.")
    })
}

/// The child's side: a template and its values in, the text or the fault out.
pub fn serve() -> Result<Exit> {
    confined::serve(|job| {
        let (source, values): (String, Value) =
            serde_json::from_slice(&job).context("Cannot read the template")?;
        Ok(templates::render_text(&source, values).and_then(|text| {
            if text.len() as u64 > OUTPUT_LIMIT {
                Err("its text is over the limit of 1 MiB".to_owned())
            } else {
                Ok(text)
            }
        }))
    })
}
