//! How today's providers and servers differ: their names, windows, caches, thoughts and streams.

use serde_json::{Value, json};

use super::http::{KEY, PROVIDERS, hold};
use super::*;
use crate::mock::{Answer, Api, Mock};

fn lunch(sandbox: &Sandbox, backend: &str, url: &str, more: &[&str]) -> Outcome {
    sandbox.run(&party("Lunch", "1", &[&["--backend", backend, "--base-url", url], more].concat()))
}

fn events(frames: &[Value]) -> Answer {
    let body: String = frames.iter().map(|frame| format!("data: {frame}\n\n")).collect();
    Answer::Raw(format!("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{body}"))
}

#[test]
fn a_models_name_goes_out_as_typed_and_an_address_keeps_its_query() {
    each(PROVIDERS, |provider| {
        for name in ["qwen3-max", "mistral-medium", "ft:base:team::id-none"] {
            let mock = Mock::always(Answer::text("Soup."));
            lunch(
                &room(&["Ana"]),
                &format!("{provider}:{name}"),
                &format!("{}?team=a", mock.url()),
                &[],
            )
            .exits(0);
            let request = &mock.requests()[0];
            assert!(
                request.body["model"] == name
                    || request.path.contains(&format!("/models/{name}:stream")),
                "{request:?}"
            );
            assert!(
                request.path.ends_with("team=a") && !request.headers.contains_key("authorization"),
                "{request:?}"
            );
            for word in ["effort", "thinking"] {
                assert_lacks(&request.body.to_string(), &format!("{word}\":"));
            }
        }
    });
}

#[test]
fn a_model_of_the_responses_api_is_asked_there_and_nothing_is_stored() {
    let (sandbox, mock) = (
        room(&["Ana", "Ben"]),
        Mock::start(|request| {
            if request.number == 0 { Answer::AtLimit(HALF.into()) } else { Answer::text("Soup.") }
        }),
    );
    lunch(&sandbox, "openai:gpt-5.5-pro", &mock.url(), &[]).exits(0);
    assert_eq!(turns(&sandbox), ["Ben: Soup."]);
    assert_eq!(
        (mock.requests()[0].api, &mock.requests()[0].body["store"]),
        (Api::Responses, &json!(false))
    );
}

#[test]
fn the_window_is_the_servers_unless_it_is_set() {
    let listed = |fields: Value| json!({"data": [fields]});
    let trained = |parameters: &str| json!({"parameters": parameters, "model_info": {"llama.context_length": 131_072}});
    let cases = [
        (
            "openai:m1",
            vec![("/v1/models", listed(json!({"id": "m1", "context_length": 1_000_000})))],
            1_000_000,
        ),
        (
            "openai:any",
            vec![("/v1/models", listed(json!({"id": "m.gguf", "meta": {"n_ctx": 2_048}})))],
            2_048,
        ),
        (
            "openai:any",
            vec![
                ("/v1/models", listed(json!({"id": "m.gguf", "meta": {}}))),
                ("/props", json!({"default_generation_settings": {"n_ctx": 3_000}})),
            ],
            3_000,
        ),
        (
            "openai:m1",
            vec![
                ("/v1/models", listed(json!({"id": "m1", "owned_by": "organization_owner"}))),
                (
                    "/api/v1/models",
                    json!({"models": [{"key": "m1", "loaded_instances": [{"config": {"context_length": 5_000}}]}]}),
                ),
            ],
            5_000,
        ),
        ("openai:gpt-6.1-sol", vec![], 128_000),
        ("openai:unlisted", vec![], 8_192),
        (
            "anthropic:m1",
            vec![("/v1/models", listed(json!({"id": "m1", "max_input_tokens": 1_000_000})))],
            1_000_000,
        ),
        (
            "gemini:models/m1",
            vec![(
                "/v1beta/models",
                json!({"models": [{"name": "models/m1", "inputTokenLimit": 900_000}]}),
            )],
            900_000,
        ),
        ("ollama:m1", vec![("/api/show", trained(""))], 16_384),
        ("ollama:m1", vec![("/api/show", trained("num_ctx    50000"))], 50_000),
        (
            "ollama:m1",
            vec![
                ("/api/show", trained("")),
                ("/api/ps", json!({"models": [{"name": "m1:latest", "context_length": 262_144}]})),
            ],
            131_072,
        ),
    ];
    each(cases, |(backend, pages, window)| {
        let mock = pages
            .into_iter()
            .fold(Mock::always(Answer::Hang), |mock, (path, page)| mock.with_page(path, page));
        let (sandbox, url) = (room(&[]), mock.url());
        let doctor = || sandbox.run(&["doctor", "--backend", backend, "--base-url", &url]).stdout;
        assert_has(&doctor(), &format!(" {window} tokens"));
        settle(&sandbox, "window: 1500");
        assert_has(&doctor(), " 1500 tokens");
    });
}

#[test]
fn a_long_document_goes_whole_to_a_server_that_takes_it() {
    let mock = Mock::always(Answer::text("Soup."))
        .with_page("/v1/models", json!([{"id": "m1", "context_length": 1_000_000}]));
    let sandbox = room(&["Ana"]);
    let document = large_document(&sandbox);
    lunch(&sandbox, "openai:m1", &mock.url(), &["--context", "minutes.md"]).exits(0);
    assert!(holds_whole(&mock.requests()[0].text(), &document));
}

#[test]
fn most_of_what_is_sent_repeats_an_earlier_prefix_and_is_marked_for_the_cache() {
    let cases = [
        ("anthropic:claude-sonnet-5-6", "cache_control"),
        ("openai:gpt-6.1-sol", "prompt_cache_breakpoint"),
    ];
    each(
        cases.into_iter().flat_map(|case| [(case, "--plain"), (case, "--teammates")]),
        |((backend, mark), mode)| {
            let sandbox = room(&["Ana", "Ben"]);
            sandbox.write(sandbox.home.join(".config/gaia-party/config.yaml"), "");
            sandbox.write(
                "brief.md",
                (0..2_000)
                    .map(|n| format!("Line {n:05} of the minutes, with a café in it too\n"))
                    .collect::<String>(),
            );
            let mock = Mock::start(|request| {
                Answer::Text(format!(
                    "View {} is that soup number {} will do.",
                    request.number,
                    request.number * 7
                ))
            });
            let flags =
                ["--backend", backend, "--base-url", &mock.url(), "--context", "brief.md", mode];
            sandbox
                .run(&party("Lunch", "4", &flags[..if mode == "--plain" { 6 } else { 7 }]))
                .exits(0);
            // A provider finds a cached prefix only where an earlier request had a breakpoint.
            let (mut cached, mut read, mut sent): (Vec<Vec<String>>, usize, usize) =
                Default::default();
            for request in mock.requests() {
                let messages = request.body["messages"].as_array().unwrap();
                let parts: Vec<_> = messages
                    .iter()
                    .flat_map(|message| message["content"].as_array())
                    .flatten()
                    .collect();
                let blocks: Vec<_> = [request.system()]
                    .into_iter()
                    .chain(parts.iter().map(|part| part["text"].as_str().unwrap().to_owned()))
                    .collect();
                assert!(parts.iter().all(|part| !part["text"].as_str().unwrap().trim().is_empty()));
                assert_eq!(blocks.concat().matches("Line 00007 ").count(), 1);
                sent += blocks.concat().len();
                read += cached
                    .iter()
                    .filter(|prefix| blocks.starts_with(prefix))
                    .map(|prefix| prefix.concat().len())
                    .max()
                    .unwrap_or(0);
                let marked: Vec<_> =
                    (0..parts.len()).filter(|at| parts[*at][mark].is_object()).collect();
                assert!((1..=4).contains(&marked.len()));
                cached.extend(marked.into_iter().map(|at| blocks[..at + 2].to_vec()));
            }
            assert!(read * 100 >= sent * 80, "{read} of {sent}");
        },
    );
}

#[test]
fn a_whole_reply_is_kept_however_its_stream_ends() {
    let words = |text: &str, reason: Option<&str>| json!({"error": null, "choices": [{"delta": {"content": text}, "finish_reason": reason}]});
    let usage = json!({"choices": [{"delta": {}}], "usage": {"prompt_tokens": 900, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 800}}});
    let (sandbox, mock) = (
        room(&["Ana"]),
        Mock::always(events(&[
            words("Keep ", None),
            words("the ", None),
            words("desk.", Some("stop")),
            usage,
        ])),
    );
    lunch(&sandbox, "openai:m1", &mock.url(), &[]).exits(0);
    assert_eq!(
        (turns(&sandbox), mock.requests().len()),
        (vec!["Ana: Keep the desk.".to_owned()], 1)
    );
    assert_has(&stored(&sandbox), r#"{"input":900,"output":4,"cached":800}"#);
}

#[test]
fn a_passing_error_in_a_stream_is_tried_again() {
    for (provider, frame) in [
        ("openai", json!({"error": {"code": 502, "message": "Upstream"}})),
        ("gemini", json!({"error": {"message": "Odd"}})),
    ] {
        let sandbox = room(&["Ana"]);
        let mock = Mock::start(move |request| {
            if request.number == 0 {
                events(std::slice::from_ref(&frame))
            } else {
                Answer::text("Soup.")
            }
        });
        hold(&sandbox, provider, &mock, &party("Lunch", "1", &[])).exits(0);
        assert_eq!(turns(&sandbox), ["Ana: Soup."]);
    }
}

#[test]
fn a_blocked_prompt_is_named() {
    let mock =
        Mock::always(events(&[json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})]));
    let outcome = hold(&room(&["Ana"]), "gemini", &mock, &party("Lunch", "1", &[]));
    assert_skipped(&outcome, "Ana", "blocked the prompt (PROHIBITED_CONTENT)");
}

#[test]
fn a_small_model_is_told_not_to_think_and_one_that_must_gets_room() {
    each(
        [
            ("ollama", "/think", "/options/num_predict"),
            ("openai", "/chat_template_kwargs/enable_thinking", "/max_tokens"),
        ],
        |(provider, switch, limit)| {
            let mock = Mock::start(move |request| match request.body.pointer(limit) {
                Some(_) => {
                    Answer::AtLimit("<|channel|>analysis<|message|>I am a clerk, and ".into())
                }
                None => Answer::text(
                    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Soup is cheap for lunch.",
                ),
            });
            let sandbox = room(&["Ana"]);
            let outcome =
                lunch(&sandbox, &format!("{provider}:qwen3:0.6b"), &mock.url(), &[]).exits(0);
            assert_eq!(turns(&sandbox), ["Ana: Soup is cheap for lunch."]);
            assert_eq!(mock.requests()[0].body.pointer(switch), Some(&json!(false)));
            assert_nowhere(&sandbox, &outcome, "clerk");
        },
    );
}

#[test]
fn thoughts_are_no_part_of_a_commands_reply() {
    let replies = [
        "<thought>Hm.</thought>",
        "<|channel>thought\nHm.<channel|>",
        "analysisHm.assistantfinal",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>",
    ];
    each(replies, |thought| {
        let sandbox = room(&["Ana"]);
        let backend = sandbox.script("say.sh", &format!("echo '{thought}Keep two people.'"));
        sandbox.run(&party("Lunch", "1", &["--backend", &backend])).exits(0);
        assert_eq!(turns(&sandbox), ["Ana: Keep two people."]);
    });
}

#[test]
fn a_gateway_for_anthropic_gets_its_token_and_a_limit_that_fits() {
    let (sandbox, mock) = (room(&["Ana"]), Mock::always(Answer::text("Soup.")));
    let mut command = sandbox.command(&party("Lunch", "1", &["--backend", "anthropic:m1"]));
    Outcome::of(
        command
            .env("ANTHROPIC_BASE_URL", mock.url())
            .env("ANTHROPIC_API_KEY", KEY)
            .env("ANTHROPIC_AUTH_TOKEN", "gateway-token"),
    )
    .exits(0);
    let request = &mock.requests()[0];
    assert_eq!(
        (request.headers["authorization"].as_str(), request.headers.get("x-api-key")),
        ("Bearer gateway-token", None)
    );
    assert_eq!(request.body["max_tokens"], 4_096);
}
