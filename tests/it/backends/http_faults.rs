//! Every way for a server to fail, on each of the four APIs.

use super::http::{KEY, PROVIDERS, hold};
use super::*;
use crate::mock::{Answer, Mock};

/// Ana meets the fault; Ben speaks after her.
fn costs_one_turn(fault: Answer, cause: &str, tries: usize) {
    each(PROVIDERS, |provider| {
        let (sandbox, fault) = (room(&["Ana", "Ben"]), fault.clone());
        let mock = Mock::start(move |request| match speaker(request).as_str() {
            "Ana" => fault.clone(),
            _ => Answer::text("I agree."),
        });
        let outcome = hold(&sandbox, provider, &mock, &party("Lunch", "1", &[])).exits(0);
        assert_skipped(&outcome, "Ana", cause);
        assert_eq!(turns(&sandbox), ["Ben: I agree."]);
        assert_lacks(&stored(&sandbox), HALF.trim());
        assert_eq!(mock.requests().len(), tries + 1);
    });
}

#[test]
fn a_rate_limit_is_tried_three_times() {
    costs_one_turn(Answer::error(429, "Slow down"), "HTTP 429: Slow down", 3);
}

#[test]
fn a_server_error_is_tried_three_times() {
    costs_one_turn(Answer::error(500, "It broke"), "HTTP 500: It broke", 3);
}

#[test]
fn a_refused_request_is_not_repeated() {
    costs_one_turn(Answer::error(400, "Not that"), "HTTP 400: Not that", 1);
}

#[test]
fn a_wait_longer_than_a_turn_is_not_sat_out() {
    costs_one_turn(Answer::Error(429, "Tomorrow".into(), Some(86_400)), "Tomorrow", 1);
}

#[test]
fn a_dropped_stream_is_no_reply() {
    costs_one_turn(Answer::Dropped(HALF.into()), "The connection was lost", 3);
}

#[test]
fn a_stream_with_no_end_is_no_reply() {
    costs_one_turn(Answer::Unfinished(HALF.into()), "ended before the reply did", 3);
}

#[test]
fn a_reply_cut_at_the_token_limit_is_no_reply() {
    costs_one_turn(Answer::AtLimit(HALF.into()), "token limit", 1);
}

#[test]
fn an_empty_reply_is_no_reply() {
    costs_one_turn(Answer::text(" \n"), "empty", 1);
}

#[test]
fn a_web_page_is_no_reply() {
    let html = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 6\r\n\r\n<html>";
    costs_one_turn(Answer::Raw(html.into()), "held no reply", 3);
}

#[test]
fn an_endless_reply_is_cut_off() {
    costs_one_turn(Answer::Endless, "1 MiB", 1);
}

#[test]
fn silence_ends_at_the_deadline() {
    for fault in [Answer::Hang, Answer::Stalled(HALF.into())] {
        each(PROVIDERS, |provider| {
            let (sandbox, mock) = (room(&["Ana"]), Mock::always(fault.clone()));
            let outcome =
                hold(&sandbox, provider, &mock, &party("Lunch", "1", &["--timeout", "2"])).exits(1);
            assert_skipped(&outcome, "Ana", "Timed out after 2 s");
            assert_lacks(&stored(&sandbox), HALF.trim());
        });
    }
}

#[test]
fn what_the_user_must_mend_stops_the_party_at_once() {
    for (fault, words, remedy) in [
        (
            Answer::error(401, &format!("Incorrect key {KEY}")),
            "HTTP 401: Incorrect key [key]",
            "_API_KEY to a valid key",
        ),
        (
            Answer::error(404, "The model m1 does not exist"),
            "m1 does not exist",
            "model's name|ollama pull m1",
        ),
        (Answer::error(429, "Your credit balance is too low"), "too low", "plan and balance"),
    ] {
        each(PROVIDERS, |provider| {
            let (sandbox, mock) = (room(&["Ana", "Ben"]), Mock::always(fault.clone()));
            let outcome = hold(&sandbox, provider, &mock, &party("Lunch", "3", &[])).exits(1);
            assert_has(&outcome.stderr, words);
            assert!(remedy.split('|').any(|remedy| outcome.stderr.contains(remedy)), "{outcome:?}");
            assert_eq!((mock.requests().len(), turns(&sandbox)), (1, vec![]));
            assert_nowhere(&sandbox, &outcome, KEY);
        });
    }
}

#[test]
fn a_retry_waits_as_asked_and_keeps_nothing_of_the_failed_try() {
    each(PROVIDERS, |provider| {
        let sandbox = room(&["Ana"]);
        let mock = Mock::start(|request| match request.number {
            0 => Answer::Dropped(HALF.into()),
            1 => Answer::Error(429, "Slow down".into(), Some(3)),
            _ => Answer::text("Whole at last."),
        });
        let started = std::time::Instant::now();
        let outcome = hold(&sandbox, provider, &mock, &party("Lunch", "1", &[])).exits(0);
        assert!(started.elapsed().as_secs() >= 4);
        assert_has(&outcome.stderr, "in 3 s");
        assert_has(&outcome.stderr, "Slow down");
        assert_eq!(turns(&sandbox), ["Ana: Whole at last."]);
    });
}

#[test]
fn a_redirect_is_not_followed_with_the_key() {
    let elsewhere = Mock::always(Answer::text("Thank you."));
    let redirect = format!(
        "HTTP/1.1 307 Moved\r\nLocation: {}/v1/messages\r\nContent-Length: 0\r\n\r\n",
        elsewhere.url()
    );
    let mock = Mock::always(Answer::Raw(redirect));
    let outcome = hold(&room(&["Ana"]), "anthropic", &mock, &party("Lunch", "1", &[])).exits(1);
    assert_has(&outcome.stderr, "HTTP 307");
    assert!(elsewhere.requests().is_empty());
}
