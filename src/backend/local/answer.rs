//! Answering one call on the embedded engine.

use super::OnProgress;
use crate::backend::wire::Progress;
use crate::call::{Call, Failure, FailureKind, Reply, Usage};
use crate::inference::{Engine, Prompt};
use crate::text;

const DEFAULT_LENGTH: u32 = 220;
/// Tokens past its length in which a reply may finish its sentence.
const GRACE: usize = 32;

pub fn answer(engine: &mut Engine, call: &Call, report: OnProgress) -> Result<Reply, Failure> {
    let (mut shown, mut usage, mut lapse) = (String::new(), Usage::default(), None);
    let length = call.length.unwrap_or(DEFAULT_LENGTH) as usize;
    let whole = (
        call.prompt.as_str(),
        call.opening.as_deref().unwrap_or_default(),
        length..length + GRACE,
        call.precise,
    );
    let sentences = call
        .sentences
        .iter()
        .map(|one| (one.prompt.as_str(), one.opening.as_str(), 3..64, one.precise));
    let mut text = String::new();
    for (user, opening, length, precise) in
        sentences.chain(call.sentences.is_empty().then_some(whole))
    {
        // A space belongs to the token after it, which is the model's to choose.
        let opening = text::clean(&format!("{text}{opening}")).trim().to_owned();
        let prompt = Prompt { system: &call.system, user, opening: &opening, length, precise };
        let written = engine.complete(&prompt, &mut |so_far| show(&mut shown, so_far, report))?;
        usage.input = written.prompt_tokens as u64;
        usage.output += written.reply_tokens as u64;
        if written.is_unfinished {
            let cause = format!(
                "The model wrote {} tokens without finishing a sentence",
                written.reply_tokens
            );
            lapse = Some(Failure::new(FailureKind::Truncated, cause));
        } else if written
            .text
            .get(opening.len()..)
            .is_some_and(|added| added.contains(char::is_alphanumeric))
        {
            text = written.text;
        } else {
            lapse = Some(Failure::new(FailureKind::Empty, "The model said nothing"));
        }
        show(&mut shown, &text, report);
    }
    match lapse {
        Some(failure) if text.is_empty() => Err(Failure { usage, ..failure }),
        _ => Ok(Reply { text, usage, ..Reply::default() }),
    }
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
