//! Tiny models in the folders that Transformers saves, with a token for each byte.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{Device, Tensor};
use fastrand::Rng;
use serde_json::json;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

use crate::inference::convert::Converted;

pub const LAYERS: usize = 2;
pub const HEADS: usize = 4;
pub const KV_HEADS: usize = 2;
pub const WINDOW: usize = 400;
pub const ROPE_BASE: f32 = 1e6;
pub const EPSILON: f32 = 1e-6;
/// The bytes, one merge, the markers and some padding.
pub const VOCABULARY: usize = 272;
pub const FIRST_MARKER: u32 = 257;
pub const MARKERS: [&str; 5] =
    ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<think>", "</think>"];

pub struct Tiny {
    pub family: &'static str,
    pub width: usize,
    pub head_width: usize,
    /// By Transformers' name, without `.weight`: the columns, and the rows one after another.
    pub tensors: HashMap<String, (usize, Vec<f32>)>,
}

/// The tokens of the bytes, in the order of their numbers.
fn alphabet() -> Vec<char> {
    let mut alphabet: Vec<_> = ByteLevel::alphabet().into_iter().collect();
    alphabet.sort_unstable();
    alphabet
}

impl Tiny {
    /// K-quants need a `width` of 256.
    pub fn new(family: &'static str, width: usize) -> Self {
        let mut random = Rng::with_seed(7);
        // Qwen3's heads together need not be as wide as its states.
        let head_width = if family == "qwen3" { width / 2 } else { width / HEADS };
        let mut tensors = HashMap::new();
        let mut add = |name: String, rows: usize, columns: usize| {
            let (middle, spread) =
                if rows == 1 { (1.0, 1.0) } else { (0.0, 3.5 / (columns as f32).sqrt()) };
            let values = (0..rows * columns).map(|_| middle + spread * (random.f32() - 0.5));
            tensors.insert(name, (columns, values.collect()));
        };
        add("model.embed_tokens".into(), VOCABULARY, width);
        add("lm_head".into(), VOCABULARY, width);
        add("model.norm".into(), 1, width);
        for layer in 0..LAYERS {
            for (part, rows, columns) in [
                ("input_layernorm", 1, width),
                ("self_attn.q_proj", HEADS * head_width, width),
                ("self_attn.k_proj", KV_HEADS * head_width, width),
                ("self_attn.v_proj", KV_HEADS * head_width, width),
                ("self_attn.q_norm", 1, head_width),
                ("self_attn.k_norm", 1, head_width),
                ("self_attn.o_proj", width, HEADS * head_width),
                ("post_attention_layernorm", 1, width),
                ("mlp.gate_proj", 2 * width, width),
                ("mlp.up_proj", 2 * width, width),
                ("mlp.down_proj", width, 2 * width),
            ] {
                if family == "qwen3" || !part.ends_with("_norm") {
                    add(format!("model.layers.{layer}.{part}"), rows, columns);
                }
            }
        }
        Self { family, width, head_width, tensors }
    }

    /// A model that follows each character of `text` by the next, whatever came earlier. A
    /// character may come twice only with the same follower. `$` is the end of the turn.
    pub fn reciting(text: &str) -> Self {
        let mut tiny = Self::new("llama", 64);
        for (name, (_, values)) in &mut tiny.tensors {
            values.fill(if name.ends_with("norm") { 1.0 } else { 0.0 });
        }
        let token = |character: char| match character {
            '$' => FIRST_MARKER as usize + 2,
            ' ' => alphabet().binary_search(&'Ġ').unwrap(),
            '\n' => alphabet().binary_search(&'Ċ').unwrap(),
            other => alphabet().binary_search(&other).unwrap(),
        };
        for (step, (this, next)) in text.chars().zip(text.chars().skip(1)).enumerate() {
            for (name, row, value) in
                [("model.embed_tokens", token(this), 1.0), ("lm_head", token(next), 9.0)]
            {
                tiny.tensors.get_mut(name).unwrap().1[row * 64 + step] = value;
            }
        }
        tiny
    }

    pub fn save(&self, folder: &Path) -> PathBuf {
        fs::create_dir_all(folder).unwrap();
        let tensors: HashMap<String, Tensor> = self
            .tensors
            .iter()
            .map(|(name, (columns, values))| {
                let tensor =
                    Tensor::from_slice(values, (values.len() / columns, *columns), &Device::Cpu);
                (format!("{name}.weight"), tensor.unwrap().squeeze(0).unwrap())
            })
            .collect();
        candle_core::safetensors::save(&tensors, folder.join("model.safetensors")).unwrap();
        let config = json!({
            "model_type": self.family, "hidden_size": self.width, "intermediate_size": 2 * self.width,
            "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "num_key_value_heads": KV_HEADS,
            "head_dim": self.head_width, "max_position_embeddings": WINDOW, "vocab_size": VOCABULARY,
            "rms_norm_eps": EPSILON, "rope_theta": ROPE_BASE, "rope_scaling": null,
        });
        fs::write(folder.join("config.json"), config.to_string()).unwrap();
        let pieces = alphabet().into_iter().map(String::from).chain(["zz".to_owned()]);
        let markers = MARKERS.iter().take(if self.family == "qwen3" { 5 } else { 3 });
        let added: Vec<_> = markers
            .zip(FIRST_MARKER..)
            .map(|(text, id)| {
                json!({
                    "id": id, "content": text, "special": text.starts_with("<|"),
                    "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
                })
            })
            .collect();
        let bytes = ByteLevel::new(false, false, true);
        let tokenizer = json!({
            "version": "1.0", "added_tokens": added, "pre_tokenizer": bytes, "decoder": bytes,
            "model": { "type": "BPE", "vocab": pieces.zip(0..).collect::<HashMap<_, u32>>(), "merges": ["z z"] },
        });
        fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
        folder.to_owned()
    }

    /// As others publish one: without the original tokenizer.
    pub fn gguf(&self, folder: &Path) -> PathBuf {
        let source = tempfile::tempdir().unwrap();
        let mut converted = Converted::read(&self.save(source.path())).unwrap();
        converted.settings.retain(|(key, _)| !key.contains("huggingface"));
        let path = folder.join(format!("{}.gguf", self.family));
        converted.write(&path).unwrap();
        path
    }
}
