//! What a provider's error means for the party: stop, try again, or lose this one turn.

use serde_json::Value;

use crate::call::{Failure, FailureKind};

const NO_ACCESS: [&str; 14] = [
    "error authenticating",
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
const NO_CREDIT: [&str; 4] =
    ["billing_not_active", "insufficient_quota", "credit balance", "usage limit"];
const NO_MODEL: [&str; 7] = [
    "not found",
    "not_found",
    "not exist",
    "not supported",
    "not a valid",
    "invalid model",
    "unknown model",
];
const TOO_MUCH: [&str; 7] = [
    "context length",
    "context size",
    "context window",
    "context_length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "request too large",
];
/// Gemini's words for a quota that waiting a minute does not give back.
const NO_QUOTA: [&str; 2] = ["limit: 0", "perday"];
const MODERATED: [&str; 2] = ["moderation", "was flagged"];
/// Lasting faults that come with the status of a passing one or of a bad request, and their remedies.
const LASTING: [(&str, &str); 3] = [
    (
        "location is not supported",
        "The provider does not serve your region. Choose another --backend.",
    ),
    ("must be verified", "Verify your organization with the provider, or choose another model."),
    ("requires more system memory", "Choose a smaller model, or lower `window` in the settings."),
];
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
    if let Some((_, remedy)) = LASTING.iter().find(|(phrase, _)| lower.contains(phrase)) {
        failure(FailureKind::Setup).remedy(*remedy)
    } else if status == Some(402) || says(&NO_CREDIT) || (status == Some(429) && says(&NO_QUOTA)) {
        failure(FailureKind::Setup)
            .remedy("Check the account's plan and balance, or choose another --backend.")
    } else if says(&TOO_MUCH) {
        failure(FailureKind::Crashed)
            .remedy("Set `window` in the settings to the tokens that one request may have.")
    } else if status == Some(403) && says(&MODERATED) {
        failure(FailureKind::Crashed)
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

/// An error that came in a stream which had begun well. The request was accepted, so an error that
/// names no lasting cause is an outage.
pub fn judge_in_stream(said: &str, login: &str) -> Failure {
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    let error = if body["error"].is_object() { &body["error"] } else { &body };
    let status = match error["type"].as_str() {
        Some("invalid_request_error") => Some(400),
        Some("permission_error") => Some(403),
        _ => {
            error["code"].as_u64().filter(|code| (400..600).contains(code)).map(|code| code as u16)
        }
    };
    match judge(status, said, login) {
        failure @ Failure { kind: FailureKind::Crashed, remedy: None, .. } if status.is_none() => {
            Failure { kind: FailureKind::Outage, ..failure }
        }
        failure => failure,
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
            (429, "Quota exceeded for metric: requests, limit: 0", Setup),
            (429, r#"{"error":{"details":[{"quotaId":"RequestsPerDayPerProject"}]}}"#, Setup),
            (429, "Quota exceeded for metric: requests per minute, limit: 10", Outage),
            (429, r#"{"error":{"code":"billing_not_active"}}"#, Setup),
            (429, "Request too large for m on tokens per min", Crashed),
            (400, "User location is not supported for the API use.", Setup),
            (400, "Your organization must be verified to stream this model.", Setup),
            (500, "model requires more system memory than is available", Setup),
            (403, "m requires moderation. Your input was flagged", Crashed),
        ] {
            assert_eq!(judge(Some(status), said, "Log in.").kind, kind, "{said}");
        }
    }

    #[test]
    fn an_error_in_a_stream_passes_unless_it_says_otherwise() {
        for (said, kind) in [
            (
                r#"{"type":"error","error":{"type":"api_error","message":"Internal server error"}}"#,
                Outage,
            ),
            (r#"{"code":502,"message":"Provider returned error"}"#, Outage),
            (r#"{"code":429,"message":"Wait"}"#, Outage),
            (r#"{"error":"an error was encountered while running the model"}"#, Outage),
            (r#"{"code":402,"message":"Pay"}"#, Setup),
            (r#"{"error":{"type":"invalid_request_error","message":"No"}}"#, Crashed),
            (r#"{"message":"over the context length"}"#, Crashed),
        ] {
            assert_eq!(judge_in_stream(said, "Log in.").kind, kind, "{said}");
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
