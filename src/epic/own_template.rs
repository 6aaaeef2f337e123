//! Filling in a project's own template. A template is a program that came with a clone, so it runs
//! in a child process with little memory and time.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use serde::Serialize;
use serde_json::Value;

use crate::error::{Context, Error, Exit, Result};
use crate::store::files::MIB;
use crate::{backend, templates};

const OUTPUT_LIMIT: u64 = MIB;
const LIMITS: [(libc::c_int, u64); 3] =
    [(libc::RLIMIT_DATA as _, 192 * MIB), (libc::RLIMIT_CPU as _, 1), (libc::RLIMIT_CORE as _, 0)];

pub fn render(name: &str, source: &str, values: impl Serialize) -> Result<String> {
    let job = serde_json::to_vec(&(source, values)).context("Cannot fill in a template")?;
    let mut command = backend::this_program("__template").into_std();
    // SAFETY: between fork and exec the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(|| {
            for (resource, most) in LIMITS {
                libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most });
            }
            Ok(())
        });
    }
    let run = || {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(&job))?;
        child.wait_with_output()
    };
    let printed = { run }().context("Cannot start a process")?.stdout;
    let filled: Result<String, String> = serde_json::from_slice(&printed)
        .unwrap_or_else(|_| Err("it loops past the limit of 1 second and 192 MiB".to_owned()));
    filled.map_err(|cause| {
        Error::new(format!("Cannot fill in the template {name}: {cause}"))
            .hint("Mend it, or remove the file to use the built-in template.")
    })
}

/// The child's side: a template and its values in, the text or the fault out.
pub fn serve() -> Result<Exit> {
    let mut job = Vec::new();
    io::stdin().read_to_end(&mut job).context("Cannot read the template")?;
    let (source, values): (String, Value) =
        serde_json::from_slice(&job).context("Cannot read the template")?;
    let filled = templates::render_text(&source, values).and_then(|text| {
        if text.len() as u64 > OUTPUT_LIMIT {
            Err("its text is over the limit of 1 MiB".to_owned())
        } else {
            Ok(text)
        }
    });
    serde_json::to_writer(io::stdout(), &filled).context("Cannot write the text")?;
    io::stdout().flush().context("Cannot write the text").map(|()| Exit::Done)
}
