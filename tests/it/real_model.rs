//! Parties on a real small model: embedded, and served by llama.cpp.

use std::collections::HashSet;
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;

use crate::model_server::{self, ModelServer};
use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};

const MODEL: &str = "smollm2-360m";
const TOPIC: &str = "Should the hotel replace its front desk with self check-in kiosks?";
const GUESTS: [&str; 3] = ["Winston", "Mary", "Murat"];

/// A model takes every core, so the tests take turns.
static PROCESSOR: Mutex<()> = Mutex::new(());

/// The program, with a cache that outlives the test and whatever it takes to reach the hub.
fn command(sandbox: &Sandbox, args: &[&str]) -> Command {
    let network = std::env::vars().filter(|(name, _)| {
        ["HF_ENDPOINT", "HF_HUB_", "SSL_CERT_"].iter().any(|start| name.starts_with(start))
            || name.to_uppercase().ends_with("_PROXY")
    });
    let mut command = sandbox.command(args);
    command
        .envs(network)
        .env("XDG_CACHE_HOME", model_server::cache_home())
        .env("GAIA_PARTY_SEED", "1");
    command
}

/// Holds a party, checks that it was a discussion of the topic, and returns its transcript.
fn hold(rounds: usize, backend: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    let mut run = command(&sandbox, &["run", TOPIC, "--invite", &GUESTS.join(",")]);
    run.args(["--rounds", &rounds.to_string(), "--timeout", "900"]).args(backend);
    let outcome = Outcome::of(&mut run).exits(0);
    let saved = sandbox.read(outcome.last_line());
    println!("{saved}");
    assert_lacks(&saved, "<|im_");
    let transcript =
        sandbox.run(&["export", outcome.last_line(), "--format", "json"]).exits(0).json();

    let held = transcript["rounds"].as_array().unwrap();
    assert_eq!(held.len(), rounds);
    let turns: Vec<&Value> =
        held.iter().flat_map(|round| round["turns"].as_array().unwrap()).collect();
    let texts: HashSet<String> =
        turns.iter().map(|turn| turn["text"].as_str().unwrap().to_lowercase()).collect();
    // Another processor draws other words, and a model this small may lose a turn.
    assert!(texts.len() == turns.len() && turns.len() >= 2 * rounds - 1, "{}", outcome.stderr);
    assert!(turns.iter().all(|turn| GUESTS.contains(&turn["speaker"].as_str().unwrap())));
    let words = ["kiosk", "check-in", "front desk", "hotel", "guest"];
    let on_topic = texts.iter().filter(|text| words.iter().any(|word| text.contains(word)));
    assert!(2 * on_topic.count() >= texts.len());
    for turn in turns {
        assert_has(&outcome.stdout, turn["text"].as_str().unwrap().lines().next().unwrap());
    }
    transcript
}

#[test]
#[ignore = "downloads a model; needs --release"]
fn the_embedded_model_holds_a_party() {
    let _turn = PROCESSOR.lock();
    let transcript = hold(2, &["--backend", &format!("local:{MODEL}")]);
    assert!(!transcript["summary"].as_str().unwrap().is_empty());
    let actions = transcript["action_items"].as_array().unwrap();
    assert!(!actions.is_empty());
    assert!(actions.iter().all(|action| GUESTS.contains(&action["owner"].as_str().unwrap())));
}

fn our_conversion() -> std::path::PathBuf {
    let cache = model_server::cache_home().join("gaia-party");
    // With no calls to answer, the worker fetches the model and ends.
    let fetch = ["__local", cache.to_str().unwrap(), MODEL];
    Outcome::of(&mut command(&Sandbox::new(), &fetch)).exits(0);
    cache.join("models/v1").join(MODEL).join("model.gguf")
}

#[test]
#[ignore = "downloads a model and installs llama.cpp; needs --release"]
fn llama_server_holds_a_party_on_our_conversion_of_the_model() {
    let _turn = PROCESSOR.lock();
    let server = ModelServer::llama(&our_conversion());
    let url = format!("{}/v1", server.url);
    hold(2, &["--backend", &format!("openai:{MODEL}"), "--base-url", &url]);
    let doctor =
        Sandbox::new().run(&["doctor", "--backend", "openai:any-name", "--base-url", &url]);
    assert_has(&doctor.stdout, "4096 tokens");
}

/// The template opens a thought unless it is told not to, as a thinking model's does.
#[test]
#[ignore = "downloads a model and installs Ollama; needs --release"]
fn ollama_holds_a_party_on_a_small_model_that_would_think() {
    let _turn = PROCESSOR.lock();
    let template = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n{{ if .Think }}<think>{{ end }}";
    let modelfile = format!(
        "FROM {}\nTEMPLATE \"\"\"{template}\"\"\"\nPARAMETER num_thread 1\nPARAMETER seed 1\nPARAMETER num_ctx 3000\n",
        our_conversion().display()
    );
    let sandbox = Sandbox::new();
    let server = ModelServer::ollama(&sandbox.home, MODEL, &modelfile);
    let backend = format!("ollama:{MODEL}");
    let doctor = Outcome::of(
        sandbox
            .command(&["doctor", "--json", "--backend", &backend])
            .env("OLLAMA_HOST", &server.url),
    )
    .exits(0);
    assert_eq!(doctor.json()["found"].as_array().unwrap().last().unwrap()["spec"], backend);
    assert_has(&doctor.stdout, "3000 tokens");
    hold(1, &["--backend", &backend, "--base-url", &server.url]);
}

#[test]
#[ignore = "downloads a model; needs --release"]
fn each_story_party_runs_on_the_embedded_model() {
    let _turn = PROCESSOR.lock();
    let sandbox = crate::review::repository();
    for (args, signal) in [
        (&["kickoff", "1.2"][..], "KICKOFF COMPLETE: 1-2-login"),
        (&["review", "1.2"], "PARTY REVIEW "),
        (&["diagnose", "1.2", "-m", "KeyError: 'password'"], "ANALYSIS COMPLETE: 1-2-login - "),
        (&["retro", "1"], "RETRO COMPLETE: Epic 1"),
    ] {
        let mut party = command(&sandbox, args);
        party.args([
            "--party-agents",
            "Murat",
            "--timeout",
            "900",
            "--backend",
            &format!("local:{MODEL}"),
        ]);
        let outcome = Outcome::of(&mut party);
        assert!(outcome.last_line().starts_with(signal), "{outcome:?}");
    }
    let story = sandbox.read(crate::story_parties::STORY);
    println!("{story}");
    assert_has(&story, "> The design should ");
    assert_has(&story, "\n| 1 | ");
    assert_has(&story, "> The root cause is");
    assert_has(
        &sandbox.read("docs/sprints/epic-1-retro.md"),
        "- [ ] Murat: In the next epic, I will ",
    );
}
