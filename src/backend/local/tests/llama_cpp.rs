//! Our tokens and scores against llama.cpp's, on the same files.

#[path = "../../../../tests/it/model_server.rs"]
#[allow(dead_code, reason = "these tests start no Ollama")]
mod model_server;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::tiny::Tiny;
use crate::backend::local::store::Store;
use crate::inference::chat::Chat;
use crate::inference::gguf::Gguf;
use crate::inference::model::Model;
use crate::inference::vocabulary::Vocabulary;
use model_server::ModelServer;

const STEPS: usize = 24;
const NOTE: &str =
    "The hotel's 120 rooms aren't ready by 15:00, and Zoë's team cleans 3.5 an hour.\n\n  Why? ";

fn post(server: &ModelServer, path: &str, body: &Value) -> Value {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    runtime.block_on(async {
        let response = client.post(format!("{}/{path}", server.url)).json(body).send().await;
        response.unwrap().error_for_status().unwrap().json().await.unwrap()
    })
}

/// By llama.cpp itself, in the mix of Q4_K and Q6_K that the default model has.
fn requantised(model: &Path, folder: &Path) -> PathBuf {
    let path = folder.join("q4_k_m.gguf");
    let mut quantise = model_server::program("llama-quantize");
    let output =
        quantise.arg("--allow-requantize").args([model, &path]).arg("Q4_K_M").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    path
}

/// Follows llama.cpp's greedy reply to a prompt of more than one batch, and at each step compares
/// the log-probabilities of its ten likeliest tokens. Both sides round their inputs, differently.
fn assert_agrees(path: &Path, notes: usize, tolerance: f64) {
    let mut file = Gguf::open(path).unwrap();
    let model = Model::load(&mut file).unwrap();
    let chat = Chat::new(Vocabulary::read(&file, model.vocabulary_size()).unwrap()).unwrap();
    let server = ModelServer::llama(path);
    let theirs = post(&server, "tokenize", &json!({ "content": NOTE }));
    assert_eq!(theirs["tokens"], json!(chat.encode(NOTE).unwrap()));

    let mut tokens = chat.prompt("You run a hotel.", &NOTE.repeat(notes), "").unwrap();
    assert!(tokens.len() > 256, "{}", tokens.len());
    let mut context = model.context();
    let mut scores = model.read(&mut context, &tokens).unwrap();
    let (mut gaps, mut same) = (Vec::new(), 0);
    for _ in 0..STEPS {
        // It reports nothing for half a character, so it is made to write a letter.
        let letter = chat.encode("a").unwrap()[0];
        let request = json!({ "prompt": tokens, "n_predict": 1, "n_probs": 10, "logit_bias": [[letter, 1000]] });
        let answer = post(&server, "completion", &request);
        let likeliest = answer["completion_probabilities"][0]["top_logprobs"].as_array().unwrap();
        let id = |entry: &Value| entry["id"].as_u64().unwrap() as usize;
        let whole = scores.iter().map(|score| f64::from(*score).exp()).sum::<f64>().ln();
        gaps.extend(likeliest.iter().map(|entry| {
            (f64::from(scores[id(entry)]) - whole - entry["logprob"].as_f64().unwrap()).abs()
        }));
        let best = id(&likeliest[0]);
        same += usize::from(scores.iter().all(|score| *score <= scores[best]));
        tokens.push(best as u32);
        scores = model.step(&mut context, best as u32).unwrap();
    }
    let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let found = format!("{}: mean gap {mean:.3}, same choice {same} of {STEPS}", path.display());
    println!("{found}");
    assert!(gaps.len() == 10 * STEPS && mean < tolerance && same >= STEPS * 3 / 4, "{found}");
}

#[test]
#[ignore = "installs llama.cpp"]
fn qwen3_with_random_weights_scores_as_in_llama_cpp() {
    let folder = tempfile::tempdir().unwrap();
    let model = Tiny::new("qwen3", 256).gguf(folder.path());
    assert_agrees(&model, 3, 0.04);
    assert_agrees(&requantised(&model, folder.path()), 3, 0.04);
}

#[test]
#[ignore = "downloads a model and installs llama.cpp; needs --release"]
fn smollm2_scores_as_in_llama_cpp() {
    let cache = model_server::cache_home().join("gaia-party");
    let store = Store::new(
        &cache,
        crate::backend::local::hub().unwrap(),
        crate::backend::local::catalogue::ALL,
    );
    let model = store.get(Some("smollm2-360m"), &mut |_| ()).unwrap().weights;
    assert_agrees(&model, 8, 0.15);
    // Most of its rows are too short for K-quants, so this also has formats that we repack.
    let folder = tempfile::tempdir().unwrap();
    assert_agrees(&requantised(&model, folder.path()), 8, 0.2);
}
