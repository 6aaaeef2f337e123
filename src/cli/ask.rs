//! A question on stderr, and its one-line answer from stdin.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::error::{Context, Error, Result};
use crate::text;

const ANSWER_LIMIT: u64 = 64 * 1024;

/// Whether a person is there to see a question and answer it.
pub fn attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` once the input has ended.
pub fn line(question: &str) -> Result<Option<String>> {
    write!(io::stderr(), "{question} ").context("Cannot ask")?;
    let mut answer = String::new();
    let read = (io::stdin().lock().take(ANSWER_LIMIT))
        .read_line(&mut answer)
        .context("Cannot read the answer")?;
    if read as u64 == ANSWER_LIMIT {
        return Err(
            Error::usage("The answer is over the limit of 64 KiB").hint("Answer in a line or two.")
        );
    }
    if read == 0 || !io::stdin().is_terminal() {
        super::output::warn("");
    }
    Ok((read > 0).then(|| text::one_line(&answer)))
}

/// Whether the answer to a question that ends in `[y/N]` is yes.
pub fn agreed(question: &str) -> Result<bool> {
    let answer = line(&format!("{question} [y/N]"))?.unwrap_or_default();
    Ok(yes_or_no(&answer) == Some(true))
}

/// `None` for any other answer, an empty one included.
pub fn yes_or_no(answer: &str) -> Option<bool> {
    match text::fold(answer).as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}
