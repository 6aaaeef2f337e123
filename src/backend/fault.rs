//! What a provider's error means for the party: stop, try again, or lose this one turn.

use serde_json::Value;

use crate::call::{Failure, FailureKind};

const NO_ACCESS: [&str; 13] = [
    "api key",
    "api_key",
    "api-key",
    "not logged in",
    "/login",
    "log in again",
    "sign in again",
    "unauthorized",
    "unauthenticated",
    "authentication",
    "auth method",
    "missing environment variable",
    "token has expired",
];
const NO_CREDIT: [&str; 3] = ["insufficient_quota", "credit balance", "usage limit"];
const NO_MODEL: [&str; 7] = [
    "not found",
    "not_found",
    "not exist",
    "not supported",
    "not a valid",
    "invalid model",
    "unknown model",
];
const TOO_MUCH: [&str; 5] =
    ["context length", "context size", "context window", "context_length", "prompt is too long"];
const CUT_SHORT: [&str; 2] = ["max_output_tokens", "output token maximum"];
const PASSING: [&str; 14] = [
    "rate limit",
    "too many requests",
    "overloaded",
    "high demand",
    "server_error",
    "internal error",
    "unavailable",
    "connect",
    "fetch failed",
    "terminated",
    "timed out",
    "stream ended",
    "stream closed",
    "network",
];

/// `said` is the provider's message or its whole JSON body; `login` tells how to get access.
pub fn judge(status: Option<u16>, said: &str, login: &str) -> Failure {
    let lower = said.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let words = message(said);
    let cause = match status {
        Some(status) if words.is_empty() => format!("HTTP {status}"),
        Some(status) if !words.contains(&status.to_string()) => format!("HTTP {status}: {words}"),
        _ => words,
    };
    let failure = |kind: FailureKind| Failure::new(kind, cause.as_str());
    if status == Some(402) || says(&NO_CREDIT) {
        failure(FailureKind::Setup)
            .remedy("Check the account's plan and balance, or choose another --backend.")
    } else if says(&TOO_MUCH) {
        failure(FailureKind::Crashed)
            .remedy("Set `window` in the settings to the model's context size, in tokens.")
    } else if matches!(status, Some(408 | 409 | 429 | 500..)) {
        failure(FailureKind::Outage)
    } else if matches!(status, Some(401 | 403)) || says(&NO_ACCESS) {
        failure(FailureKind::Setup).remedy(login)
    } else if lower.contains("model") && says(&NO_MODEL) {
        failure(FailureKind::Setup).remedy("Check the model's name in --backend.")
    } else if matches!(status, Some(300..400 | 404 | 405)) {
        failure(FailureKind::Setup)
            .remedy("Check the model's name in --backend, and the server's address.")
    } else if says(&CUT_SHORT) {
        failure(FailureKind::Truncated)
    } else if status.is_none() && says(&PASSING) {
        failure(FailureKind::Outage)
    } else {
        failure(FailureKind::Crashed)
    }
}

/// The sentence inside a JSON error body, or the text as it is.
fn message(said: &str) -> String {
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    ["/error/message", "/0/error/message", "/message", "/error", "/detail"]
        .into_iter()
        .find_map(|path| body.pointer(path)?.as_str())
        .unwrap_or(said)
        .trim()
        .to_owned()
}

pub fn token_limit() -> Failure {
    Failure::new(FailureKind::Truncated, "The reply was cut off at the model's token limit")
}

/// A filter, a refusal or anything else, by the provider's name for it.
pub fn stopped(reason: &str) -> Failure {
    Failure::new(FailureKind::Truncated, format!("The provider stopped the reply: {reason}"))
}

pub fn unfinished_stream() -> Failure {
    Failure::new(FailureKind::Outage, "The stream ended before the reply did")
}

#[cfg(test)]
mod tests {
    use super::*;
    use FailureKind::{Crashed, Outage, Setup};

    #[test]
    fn the_words_decide_where_the_status_misleads() {
        for (status, said, kind) in [
            (400, r#"{"error":{"message":"API key not valid."}}"#, Setup),
            (400, "The requested model 'x' does not exist", Setup),
            (400, "exceeds the available context size", Crashed),
            (429, r#"{"error":{"code":"insufficient_quota"}}"#, Setup),
            (429, "Rate limit reached for this API key", Outage),
            (529, "Overloaded", Outage),
            (404, "", Setup),
            (422, "no", Crashed),
        ] {
            assert_eq!(judge(Some(status), said, "Log in.").kind, kind, "{said}");
        }
    }

    #[test]
    fn the_cause_is_the_sentence_and_not_its_json() {
        assert_eq!(
            judge(Some(401), r#"{"error":{"message":"Bad key"}}"#, "Log in."),
            Failure::new(Setup, "HTTP 401: Bad key").remedy("Log in.")
        );
    }
}
