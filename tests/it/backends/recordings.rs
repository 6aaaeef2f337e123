//! What the four agent programs really printed, played back by a script that takes their place.

use std::os::unix::fs::PermissionsExt;

use Expected::{Skips, Speaks, Stops};

use super::*;
use crate::sandbox::fixture;

const WHOLE: &str = "Hello from the mock model.";

/// How the recorded program ended, as the last line of the script.
type Ending = &'static str;
const OK: Ending = "exit 0";
const FAILED: Ending = "exit 1";
const NEVER: Ending = "sleep 600";

#[derive(Debug, Clone, Copy)]
enum Expected {
    Speaks,
    /// The turn is lost, for this cause.
    Skips(&'static str),
    /// The party stops, with these words and this remedy.
    Stops(&'static str, &'static str),
}

const TIMES_OUT: Expected = Skips("Timed out");

/// Ana's turn is the recording; Ben's is the recording of a success.
fn play(program: &str, rows: &[(&str, Ending, Expected)]) {
    each(rows, |&(case, ending, expected)| {
        let sandbox = room(&["Ana", "Ben"]);
        let recorded = fixture("recordings").join(program);
        let recorded = recorded.display();
        let script = format!(
            "#!/bin/sh
            if [ $1 = --version ]; then exec echo 1.19.5; fi
            if [ -n \"$(grep voice-of-Ben)\" ]; then exec cat '{recorded}-success.jsonl'; fi
            cat '{recorded}-{case}.stderr.txt' >&2 2>/dev/null
            cp '{recorded}-{case}.telemetry.json' \"$GEMINI_TELEMETRY_OUTFILE\" 2>/dev/null
            cat '{recorded}-{case}.jsonl'
            {ending}"
        );
        let stand_in = sandbox.write(sandbox.home.join("bin").join(program), script);
        std::fs::set_permissions(&stand_in, PermissionsExt::from_mode(0o755)).unwrap();
        let backend = program.replace("gemini", "gemini-cli");
        let timeout = if matches!(expected, Skips("Timed out")) { "3" } else { "300" };
        let mut command =
            sandbox.command(&party("Lunch", "1", &["--backend", &backend, "--timeout", timeout]));
        let path = format!("{}/bin:/usr/bin:/bin", sandbox.home.display());
        let outcome = Outcome::of(command.env("PATH", path).env("TMPDIR", &sandbox.home));
        let spoken = turns(&sandbox);
        match expected {
            Speaks => assert_eq!(spoken[0], format!("Ana: {WHOLE}"), "{outcome:?}"),
            Skips(cause) => {
                assert_skipped(&outcome, "Ana", cause);
                assert!(!spoken.concat().contains("Ana:"));
                if timeout != "3" {
                    assert_eq!((outcome.code, spoken), (0, vec![format!("Ben: {WHOLE}")]));
                }
            }
            Stops(words, remedy) => {
                assert_has(&outcome.stderr, words);
                assert_has(&outcome.stderr, remedy);
                assert_eq!((outcome.code, spoken), (1, vec![]));
            }
        }
    });
}

#[test]
fn claude_code() {
    play(
        "claude",
        &[
            ("success", OK, Speaks),
            ("edit", OK, Speaks),
            ("droponce", OK, Speaks),
            ("400", FAILED, Skips("400 mock: bad request")),
            ("401", FAILED, Stops("mock: invalid API key", "/login")),
            ("noauth", FAILED, Stops("Not logged in", "ANTHROPIC_API_KEY")),
            ("429", FAILED, Skips("mock: rate limit exceeded")),
            ("500", FAILED, Skips("mock: internal error")),
            ("drop", FAILED, Skips("Connection to the API was lost")),
            ("eof", FAILED, Skips("Connection to the API was lost")),
            ("empty", OK, Skips("empty")),
            ("length", FAILED, Skips("token limit")),
            ("refused", FAILED, Skips("Connection refused")),
            ("slash", OK, Skips("without asking a model")),
            ("hang", NEVER, TIMES_OUT),
            ("stall", NEVER, TIMES_OUT),
        ],
    );
}

#[test]
fn codex() {
    play(
        "codex",
        &[
            ("success", OK, Speaks),
            ("edit", OK, Speaks),
            ("droponce", OK, Speaks),
            ("unknown-model", OK, Speaks),
            ("400", FAILED, Skips("mock: bad request")),
            ("401", FAILED, Stops("mock: invalid API key", "codex login")),
            ("noauth", FAILED, Stops("MOCK_KEY", "codex login")),
            ("429", FAILED, Skips("429 Too Many Requests")),
            ("500", FAILED, Skips("high demand")),
            ("drop", FAILED, Skips("stream disconnected")),
            ("eof", FAILED, Skips("stream closed before")),
            ("empty", OK, Skips("empty")),
            ("length", FAILED, Skips("max_output_tokens")),
            ("refused", NEVER, Skips("Connection failed")),
            ("hang", NEVER, TIMES_OUT),
            ("stall", NEVER, TIMES_OUT),
        ],
    );
}

#[test]
fn opencode() {
    play(
        "opencode",
        &[
            ("success", OK, Speaks),
            ("edit", OK, Speaks),
            ("droponce", OK, Speaks),
            ("400", FAILED, Skips("HTTP 400: mock: bad request")),
            ("401", FAILED, Stops("mock: invalid API key", "opencode auth login")),
            ("unknown-model", FAILED, Stops("Unexpected server error", "opencode models")),
            ("unknown-agent", OK, Stops("did not take our limits", "npm install")),
            ("429", FAILED, Skips("HTTP 429: mock: rate limit exceeded")),
            ("500", FAILED, Skips("HTTP 500: mock: internal error")),
            ("drop", FAILED, Skips("ended before the reply did")),
            ("eof", NEVER, Skips("ended before the reply did")),
            ("empty", OK, Skips("empty")),
            ("length", OK, Skips("token limit")),
            ("refused", FAILED, Skips("ECONNREFUSED")),
            ("hang", NEVER, TIMES_OUT),
            ("stall", NEVER, TIMES_OUT),
        ],
    );
}

#[test]
fn gemini_cli() {
    play(
        "gemini",
        &[
            ("success", OK, Speaks),
            ("edit", OK, Speaks),
            ("400", "exit 144", Skips("mock: bad request")),
            ("401", "exit 145", Stops("mock: invalid API key", "sign in")),
            ("noauth", "exit 41", Stops("you must specify the GEMINI_API_KEY", "sign in")),
            ("429", "exit 173", Skips("mock: rate limit exceeded")),
            ("500", "exit 244", Skips("mock: internal error")),
            ("drop", FAILED, Skips("terminated")),
            ("eof", OK, Skips("without a finish reason")),
            ("empty", OK, Skips("empty response")),
            ("length", OK, Skips("token limit")),
            ("refused", FAILED, Skips("fetch failed")),
            ("hang", NEVER, TIMES_OUT),
            ("stall", NEVER, TIMES_OUT),
        ],
    );
}

#[test]
fn a_program_that_is_not_installed_is_named_with_its_package() {
    let sandbox = room(&["Ana"]);
    sandbox.write(sandbox.home.join(".config/gaia-party/config.yaml"), "backend: gemini-cli");
    let mut command = sandbox.command(&party("Lunch", "1", &[]));
    let outcome = Outcome::of(command.env("PATH", &sandbox.home)).exits(1);
    assert_has(&outcome.stderr, "npm install -g @google/gemini-cli");
}
