//! Turning a folder of safetensors into one Q8_0 GGUF file, which llama.cpp can load too.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use candle_core::quantized::gguf_file::{self, Value};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Tensor};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::vocabulary::{self, CONTROL, NORMAL, UNUSED};
use crate::error::{Context, Error, Result};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
/// The largest published tokenizers have about half of this.
const MAX_JSON_MIB: u64 = 64;
/// Models have a few hundred more rows than their tokenizers have tokens, at most.
const MAX_PADDING: usize = 4096;

const CHAT_TEMPLATE: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

/// Transformers' names for a layer's tensors, and GGUF's.
const LAYER_TENSORS: [(&str, &str); 11] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.q_norm", "attn_q_norm"),
    ("self_attn.k_norm", "attn_k_norm"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    num_key_value_heads: Option<u32>,
    head_dim: Option<u32>,
    max_position_embeddings: u32,
    vocab_size: u32,
    rms_norm_eps: f32,
    rope_theta: Option<f32>,
    /// Where Transformers 5 keeps the base and any scaling.
    rope_parameters: Option<Rope>,
    rope_scaling: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: f32,
    rope_type: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    added_tokens: Vec<Added>,
    model: Pieces,
}

#[derive(Deserialize)]
struct Added {
    id: u32,
    content: String,
}

#[derive(Deserialize)]
struct Pieces {
    vocab: HashMap<String, u32>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

/// A model in memory, as GGUF names and stores it.
pub struct Converted {
    pub settings: Vec<(String, Value)>,
    pub tensors: Vec<(String, QTensor)>,
}

impl Converted {
    /// Errors are clauses about the folder.
    pub fn read(folder: &Path) -> Result<Self> {
        let config: Config = parse(&read_text(folder, CONFIG)?, CONFIG)?;
        let mut settings: Vec<_> = config.settings()?;
        let tokenizer = read_text(folder, TOKENIZER)?;
        settings.extend(parse::<Tokens>(&tokenizer, TOKENIZER)?.settings(&config)?);
        settings.push((vocabulary::ORIGINAL.to_owned(), Value::String(tokenizer)));
        // SAFETY: the files are only read, and only while this function runs.
        let source = unsafe { MmapedSafetensors::multi(&files(folder, "safetensors")) }
            .context("its weights cannot be read")?;
        let mut names: Vec<_> = source.tensors().into_iter().map(|(name, _)| name).collect();
        names.sort();
        let tensors = names
            .par_iter()
            .map(|name| {
                let renamed = rename(name)
                    .ok_or_else(|| Error::new(format!("its tensor {name} is not supported")))?;
                let tensor = source
                    .load(name, &Device::Cpu)
                    .and_then(|tensor| config.quantise(&renamed, tensor))
                    .context(format_args!("its tensor {name} cannot be read"))?;
                Ok((renamed, tensor))
            })
            .collect::<Result<_>>()?;
        Ok(Self { settings, tensors })
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let settings: Vec<_> =
            self.settings.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let tensors: Vec<_> =
            self.tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
        let mut file = BufWriter::new(File::create(path)?);
        gguf_file::write(&mut file, &settings, &tensors).map_err(io::Error::other)?;
        file.into_inner()?.sync_all()
    }
}

fn read_text(folder: &Path, name: &str) -> Result<String> {
    let mut bytes: Vec<u8> = Vec::new();
    File::open(folder.join(name))
        .and_then(|file| file.take((MAX_JSON_MIB << 20) + 1).read_to_end(&mut bytes))
        .context(format_args!("its {name} cannot be opened"))?;
    if bytes.len() as u64 > MAX_JSON_MIB << 20 {
        return Err(Error::new(format!("its {name} is over the limit of {MAX_JSON_MIB} MiB")));
    }
    crate::text::decode(&bytes).ok_or_else(|| Error::new(format!("its {name} is not text")))
}

fn parse<T: DeserializeOwned>(json: &str, name: &str) -> Result<T> {
    serde_json::from_str(json).context(format_args!("its {name} is not that of a supported model"))
}

fn rename(name: &str) -> Option<String> {
    let stem = match name.strip_suffix(".weight")? {
        "model.embed_tokens" => "token_embd".to_owned(),
        "model.norm" => "output_norm".to_owned(),
        "lm_head" => "output".to_owned(),
        other => {
            let (layer, part) = other.strip_prefix("model.layers.")?.split_once('.')?;
            format!("blk.{layer}.{}", LAYER_TENSORS.iter().find(|(theirs, _)| *theirs == part)?.1)
        }
    };
    Some(format!("{stem}.weight"))
}

impl Config {
    fn head_width(&self) -> u32 {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads.max(1))
    }

    fn settings(&self) -> Result<Vec<(String, Value)>> {
        let family: &str = &self.model_type;
        super::model::check_family(family)?;
        let rope = self.rope_parameters.as_ref();
        if self.rope_scaling.is_some()
            || rope.and_then(|rope| rope.rope_type.as_deref()).is_some_and(|kind| kind != "default")
        {
            return Err(Error::new("its kind of attention is not supported"));
        }
        let base = self.rope_theta.or(rope.map(|rope| rope.rope_theta)).unwrap_or(10_000.0);
        Ok([
            ("context_length", Value::U32(self.max_position_embeddings)),
            ("embedding_length", Value::U32(self.hidden_size)),
            ("feed_forward_length", Value::U32(self.intermediate_size)),
            ("block_count", Value::U32(self.num_hidden_layers)),
            ("attention.head_count", Value::U32(self.num_attention_heads)),
            (
                "attention.head_count_kv",
                Value::U32(self.num_key_value_heads.unwrap_or(self.num_attention_heads)),
            ),
            ("attention.key_length", Value::U32(self.head_width())),
            ("attention.value_length", Value::U32(self.head_width())),
            ("attention.layer_norm_rms_epsilon", Value::F32(self.rms_norm_eps)),
            ("rope.freq_base", Value::F32(base)),
        ]
        .into_iter()
        .map(|(key, value)| (format!("{family}.{key}"), value))
        .chain([("general.architecture".to_owned(), Value::String(family.to_owned()))])
        .collect())
    }

    fn quantise(&self, name: &str, mut tensor: Tensor) -> candle_core::Result<QTensor> {
        if self.model_type == "llama"
            && (name.ends_with("attn_q.weight") || name.ends_with("attn_k.weight"))
        {
            // GGUF's Llama has the two dimensions that rotate together side by side.
            let (rows, columns) = tensor.dims2()?;
            tensor = tensor
                .reshape(((), 2, self.head_width() as usize / 2, columns))?
                .transpose(1, 2)?
                .reshape((rows, columns))?;
        }
        let dtype = if tensor.rank() == 2 { GgmlDType::Q8_0 } else { GgmlDType::F32 };
        QTensor::quantize(&tensor.to_dtype(DType::F32)?, dtype)
    }
}

impl Tokens {
    /// The tokenizer as llama.cpp reads it.
    fn settings(self, config: &Config) -> Result<Vec<(String, Value)>> {
        let end = self
            .added_tokens
            .iter()
            .find(|added| added.content == "<|im_end|>")
            .map(|added| added.id);
        let mut known: HashMap<u32, (String, i32)> =
            self.model.vocab.into_iter().map(|(text, id)| (id, (text, NORMAL))).collect();
        known.extend(
            self.added_tokens.into_iter().map(|added| (added.id, (added.content, CONTROL))),
        );
        if known.keys().any(|id| *id >= config.vocab_size)
            || config.vocab_size as usize > known.len() + MAX_PADDING
        {
            return Err(Error::new(format!("its {TOKENIZER} belongs to another model")));
        }
        let (tokens, kinds): (Vec<Value>, Vec<Value>) = (0..config.vocab_size)
            .map(|id| known.remove(&id).unwrap_or_else(|| (format!("[PAD{id}]"), UNUSED)))
            .map(|(text, kind)| (Value::String(text), Value::I32(kind)))
            .unzip();
        let merges = self.model.merges.into_iter().map(|merge| match merge {
            Merge::Joined(text) => Value::String(text),
            Merge::Pair(pair) => Value::String(pair.join(" ")),
        });
        let splitter = if config.model_type == "qwen3" { "qwen2" } else { "smollm" };
        Ok([
            ("ggml.model", Value::String("gpt2".to_owned())),
            ("ggml.pre", Value::String(splitter.to_owned())),
            ("ggml.tokens", Value::Array(tokens)),
            ("ggml.token_type", Value::Array(kinds)),
            ("ggml.merges", Value::Array(merges.collect())),
            ("ggml.add_bos_token", Value::Bool(false)),
            ("chat_template", Value::String(CHAT_TEMPLATE.to_owned())),
        ]
        .into_iter()
        .chain(end.into_iter().flat_map(|id| {
            ["ggml.bos_token_id", "ggml.eos_token_id"].map(|key| (key, Value::U32(id)))
        }))
        .map(|(key, value)| (format!("tokenizer.{key}"), value))
        .collect())
    }
}

/// The files of a folder that have this ending, sorted.
pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        // macOS leaves a `._NAME` beside each file that it copies to another system's disk.
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| ends_in(path, ending) && path.is_file())
        .collect();
    files.sort();
    files
}

pub fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
