//! The four HTTP APIs when all is well: what is sent, to whom, and with which key.

use std::process::{Command, Stdio};

use super::*;
use crate::mock::{Answer, INPUT_TOKENS, Mock, OUTPUT_TOKENS};
use crate::sandbox::wait_until;

pub const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];
pub const KEY: &str = "sk-test-0123456789abcdefghij";

fn command(sandbox: &Sandbox, provider: &str, mock: &Mock, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    command
        .args([
            "--backend",
            &format!("{provider}:m1"),
            "--base-url",
            &format!("{}#{}_API_KEY", mock.url(), provider.to_uppercase()),
        ])
        .env(format!("{}_API_KEY", provider.to_uppercase()), KEY);
    command
}

pub fn hold(sandbox: &Sandbox, provider: &str, mock: &Mock, args: &[&str]) -> Outcome {
    Outcome::of(&mut command(sandbox, provider, mock, args))
}

fn numbered() -> Mock {
    Mock::start(|request| Answer::Text(format!("Réponse {} 好.", request.number)))
}

fn carries(request: &Request, key: &str) -> bool {
    request.headers.values().any(|value| value.ends_with(key))
}

#[test]
fn each_api_holds_a_party_in_fresh_contexts() {
    let paths = [
        "/v1/chat/completions",
        "/v1/messages",
        "/v1beta/models/m1:streamGenerateContent",
        "/api/chat",
    ];
    each(PROVIDERS.into_iter().zip(paths), |(provider, path)| {
        let (sandbox, mock) = (room(&["Ana"]), numbered());
        let outcome = hold(&sandbox, provider, &mock, &party("Lunch", "2", &[])).exits(0);
        assert_eq!(turns(&sandbox), ["Ana: Réponse 0 好.", "Ana: Réponse 1 好."]);
        for request in mock.requests() {
            assert!(request.path.starts_with(path), "{}", request.path);
            assert!(carries(&request, KEY) && !request.path.contains(KEY));
            assert_has(&request.prompt(), "Lunch");
            assert_eq!((speaker(&request).as_str(), request.history()), ("Ana", vec![]));
        }
        assert_has(
            &stored(&sandbox),
            &format!(r#"{{"input":{INPUT_TOKENS},"output":{OUTPUT_TOKENS}}}"#),
        );
        assert_nowhere(&sandbox, &outcome, KEY);
    });
}

#[test]
fn words_show_as_they_come_and_no_argument_list_has_the_key_or_the_prompt() {
    each(PROVIDERS, |provider| {
        let (sandbox, mock) = (room(&["Ana"]), Mock::always(Answer::Stalled(HALF.into())));
        let shown = sandbox.home.join("stdout");
        let mut child = command(&sandbox, provider, &mock, &party("Lunch", "1", &[]))
            .stdout(std::fs::File::create(&shown).unwrap())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the words are shown", || sandbox.read(&shown).contains("Halfway through."));
        let arguments = processes(&sandbox).concat();
        assert_has(&arguments, "__http");
        assert_lacks(&arguments, KEY);
        assert_lacks(&arguments, "voice-of");
        signal(&child, libc::SIGKILL);
        child.wait().unwrap();
        wait_until("the client has gone too", || processes(&sandbox).is_empty());
    });
}

#[test]
fn a_teammate_remembers_its_own_replies_and_is_asked_once_more() {
    each(PROVIDERS, |provider| {
        let sandbox = room(&["Ana", "Ben"]);
        let replies = ["Soup.", "", "Salad.", "Bread.", "", ""];
        let mock = Mock::start(move |request| Answer::text(replies[request.number]));
        let outcome =
            hold(&sandbox, provider, &mock, &party("Lunch", "2", &["--teammates"])).exits(0);
        assert_eq!(turns(&sandbox), ["Ana: Soup.", "Ben: Salad.", "Ana: Bread."]);
        assert_skipped(&outcome, "Ben", "empty");
        let histories: Vec<String> =
            mock.requests().iter().map(|request| request.history().concat()).collect();
        assert_eq!(histories, ["", "", "", "Soup.", "Salad.", "Salad."]);
        assert_has(&stored(&sandbox), r#""dispatch":"teammate""#);
        assert_lacks(&outcome.stderr, "MODE_B_FALLBACK");
    });
}

#[test]
fn a_prompt_of_600_kb_arrives_whole() {
    each(PROVIDERS, |provider| {
        let (sandbox, mock) = (room(&["Ana"]), numbered());
        let document = large_document(&sandbox);
        settle(&sandbox, "window: 1000000");
        hold(&sandbox, provider, &mock, &party("Lunch", "1", &["--context", "minutes.md"]))
            .exits(0);
        assert!(holds_whole(&mock.requests()[0].text(), &document));
    });
}

#[test]
fn thoughts_escape_codes_and_the_key_are_no_part_of_a_reply() {
    let sandbox = room(&["Ana"]);
    let mock = Mock::always(Answer::Text(format!(
        "<think>Musing</think> \x1b]0;title\x07Use \x1b[31m{KEY}"
    )));
    let outcome = hold(&sandbox, "openai", &mock, &party("Lunch", "1", &[])).exits(0);
    assert_eq!(turns(&sandbox), ["Ana: Use [key]"]);
    for unwanted in ["Musing", "\x1b", KEY] {
        assert_nowhere(&sandbox, &outcome, unwanted);
    }
}

#[test]
fn a_server_named_in_the_back_end_gets_only_the_key_named_for_it() {
    let mock = numbered();
    for ending in ["", "#GATEWAY"] {
        let backend = format!("openai:m1@{}{ending}", mock.url());
        let sandbox = room(&["Ana"]);
        let mut command = sandbox.command(&party("Lunch", "1", &["--backend", &backend]));
        Outcome::of(command.env("OPENAI_API_KEY", KEY).env("GATEWAY", "other-key\n")).exits(0);
    }
    let keys: Vec<_> = mock
        .requests()
        .iter()
        .map(|request| (carries(request, KEY), carries(request, "other-key")))
        .collect();
    assert_eq!(keys, [(false, false), (false, true)]);
}

#[test]
fn a_missing_key_is_named_before_anyone_speaks() {
    let backend = format!("anthropic:m1@{}#TEAM_KEY", numbered().url());
    let outcome = room(&["Ana"]).run(&party("Lunch", "1", &["--backend", &backend])).exits(1);
    assert_has(&outcome.stderr, "There is no key for anthropic:m1\nSet TEAM_KEY");
}

#[test]
fn ollama_is_told_how_much_to_read() {
    let (sandbox, mock) = (room(&["Ana"]), numbered());
    settle(&sandbox, "window: 32768");
    hold(&sandbox, "ollama", &mock, &party("Lunch", "1", &[])).exits(0);
    assert_eq!(mock.requests()[0].body["options"]["num_ctx"], 32_768);
}
