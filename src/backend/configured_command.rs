//! Commands from the settings, such as a project's tests, supervised as a participant is.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::attempt::Limit;
use super::command::UserCommand;
use super::process::{self, Ended};
use crate::backend::Options;
use crate::call::Failure;
use crate::secrets::Secrets;
use crate::text;

/// A test runner says what failed at the end of its output.
const TAIL_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandRun {
    /// The exit status, unless a signal ended the command.
    pub code: Option<i32>,
    /// The end of stdout and stderr together, with no escape code and no key.
    pub output: String,
}

impl CommandRun {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }
}

/// Runs `words` in `project`, without a shell and with `input` as its stdin.
pub async fn run_command(
    words: &[String],
    input: &str,
    project: &Path,
    timeout: Duration,
    secrets: &Secrets,
) -> Result<CommandRun, Failure> {
    let command = UserCommand::find(words, &Options { project: project.to_owned(), ..Options::default() }).map_err(|failure| {
        failure.remedy("The command runs without a shell. Name an executable on PATH, or a script of the project.")
    })?;
    let mut tail: Vec<u8> = Vec::new();
    let cancel = CancellationToken::new();
    let limit = Limit::new(&cancel, Some(timeout));
    let ended: Option<Ended> =
        process::run(command.start(), input.as_bytes(), limit, &mut |_, bytes| {
            tail.extend_from_slice(bytes);
            // A secret is known only when it is whole, so more is kept until it has been masked.
            tail.drain(..tail.len().saturating_sub(2 * TAIL_BYTES));
            ControlFlow::Continue(())
        })
        .await?;
    let output = secrets.mask(&text::clean(&String::from_utf8_lossy(&tail)));
    let start = output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES));
    Ok(CommandRun {
        code: ended.and_then(|ended| ended.status.code()),
        output: output[start..].to_owned(),
    })
}
