//! Answering one call on the embedded engine.

use super::OnProgress;
use crate::backend::wire::Progress;
use crate::call::{Call, Failure, FailureKind, Reply, Usage};
use crate::inference::{Engine, Prompt};
use crate::text;

const DEFAULT_LENGTH: u32 = 220;
/// Tokens past its length in which a reply may finish its sentence.
const GRACE: usize = 48;

pub fn answer(engine: &mut Engine, call: &Call, report: OnProgress) -> Result<Reply, Failure> {
    // A space belongs to the token after it, which is the model's to choose.
    let opening = text::clean(call.opening.as_deref().unwrap_or_default()).trim().to_owned();
    let length = call.length.unwrap_or(DEFAULT_LENGTH) as usize;
    let prompt = Prompt {
        system: &call.system,
        user: &call.prompt,
        opening: &opening,
        avoid: &call.avoid,
        length: length..length + GRACE,
        precise: call.precise,
    };
    let mut shown = String::new();
    let written = engine.complete(&prompt, &mut |so_far| show(&mut shown, so_far, report))?;
    let usage = Usage {
        input: written.prompt_tokens as u64,
        output: written.reply_tokens as u64,
        cached: written.recalled_tokens as u64,
        ..Usage::default()
    };
    let failure = if written.is_unfinished {
        Failure::new(
            FailureKind::Truncated,
            format!("The model wrote {} tokens without finishing a sentence", usage.output),
        )
    } else if written
        .text
        .get(opening.len()..)
        .is_some_and(|added| added.contains(char::is_alphanumeric))
    {
        show(&mut shown, &written.text, report);
        return Ok(Reply { text: written.text, usage, ..Reply::default() });
    } else {
        Failure::new(FailureKind::Empty, "The model said nothing")
    };
    Err(Failure { usage, ..failure })
}

/// Sends what `text` adds to what has been shown, or withdraws that if it is no longer its start.
fn show(shown: &mut String, text: &str, report: OnProgress) {
    let more = text.strip_prefix(shown.as_str()).unwrap_or_else(|| {
        report(Progress::Withdrawn);
        text
    });
    if !more.is_empty() {
        report(Progress::Text(more.to_owned()));
    }
    text.clone_into(shown);
}
