//! The Llama and Qwen3 networks: tokens in, a score for every next token out.

use rayon::prelude::*;

use super::attention::{self, Head};
use super::gguf::{Gguf, Weights};
use super::math;
use super::matrix::{Matrix, Pass};
use crate::error::{Error, Result};

/// Tokens of prompt and reply together, however many more the model was trained for.
const MAX_WINDOW: usize = 8192;
/// Tokens of a prompt that go through the layers together.
const BATCH: usize = 256;

pub struct Model {
    pub window: usize,
    shape: Shape,
    embeddings: Weights,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    output: Matrix,
}

struct Shape {
    /// Qwen3 normalises each head, and rotates dimension `i` with `i + half` instead of `i + 1`.
    qwen: bool,
    width: usize,
    inner: usize,
    heads: usize,
    kv_heads: usize,
    head_width: usize,
    epsilon: f32,
    rope_base: f32,
}

struct Layer {
    attention_norm: Vec<f32>,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    /// Of queries and of keys.
    head_norms: Option<[Vec<f32>; 2]>,
    mix: Matrix,
    feed_norm: Vec<f32>,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

/// What the model has read so far.
pub struct Context {
    /// The tokens read as a prompt. Those of a reply follow them in `heads` only.
    prompt: Vec<u32>,
    len: usize,
    /// Layer after layer.
    heads: Vec<Head>,
}

impl Context {
    pub fn prompt(&self) -> &[u32] {
        &self.prompt
    }

    pub fn bytes(&self) -> usize {
        self.heads.iter().map(Head::bytes).sum()
    }

    /// A copy that has read only the first `len` tokens of the prompt.
    pub fn prefix(&self, len: usize) -> Self {
        Self {
            prompt: self.prompt[..len].to_vec(),
            len,
            heads: self.heads.iter().map(|head| head.prefix(len)).collect(),
        }
    }
}

impl Model {
    pub fn is_qwen(&self) -> bool {
        self.shape.qwen
    }
    /// Errors are clauses about the file: "it is cut short".
    pub fn load(file: &mut Gguf) -> Result<Self> {
        let family = file.text("general.architecture").unwrap_or("unknown").to_owned();
        let shape = Shape::read(file, &family)?;
        let layers = (0..file.count(&format!("{family}.block_count"))?)
            .map(|index| Layer::load(file, &shape, index))
            .collect::<Result<_>>()?;
        let embeddings = file.take("token_embd.weight", None, shape.width)?;
        let output = if file.has("output.weight") {
            file.take("output.weight", Some(embeddings.rows), shape.width)?
        } else {
            embeddings.clone()
        };
        let norm = file.take("output_norm.weight", Some(1), shape.width)?.row(0)?;
        // Ignoring a bias or a table of frequencies would give fluent nonsense.
        if let Some(name) = file.left_over() {
            return Err(Error::new(format!("its tensor {name} is not supported")));
        }
        Ok(Self {
            window: file.count(&format!("{family}.context_length"))?.min(MAX_WINDOW),
            shape,
            embeddings,
            layers,
            norm,
            output: Matrix::new(output)?,
        })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.embeddings.rows
    }

    pub fn context(&self) -> Context {
        let count = self.layers.len() * self.shape.kv_heads;
        Context {
            prompt: Vec::new(),
            len: 0,
            heads: (0..count).map(|_| Head::new(self.shape.head_width)).collect(),
        }
    }

    /// Reads more of a prompt, at least one token, and scores the next token.
    pub fn read(&self, context: &mut Context, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut last: Vec<f32> = Vec::new();
        for batch in tokens.chunks(BATCH) {
            last = self.forward(context, batch, Pass::Prompt)?;
        }
        context.prompt.extend(tokens);
        self.output.times(&last, Pass::Reply)
    }

    /// Reads a token of the model's own reply, and scores the next.
    pub fn step(&self, context: &mut Context, token: u32) -> Result<Vec<f32>> {
        self.output.times(&self.forward(context, &[token], Pass::Reply)?, Pass::Reply)
    }

    /// The last token's final state.
    fn forward(&self, context: &mut Context, tokens: &[u32], pass: Pass) -> Result<Vec<f32>> {
        let shape: &Shape = &self.shape;
        let mut states: Vec<f32> = Vec::with_capacity(tokens.len() * shape.width);
        for token in tokens {
            states.extend(self.embeddings.row(*token as usize)?);
        }
        let rotations: Vec<_> = (context.len..context.len + tokens.len())
            .flat_map(|position| shape.rotations(position))
            .collect();
        let mut rotations: &[(f32, f32)] = &rotations;
        for (index, (layer, heads)) in
            self.layers.iter().zip(context.heads.chunks_mut(shape.kv_heads)).enumerate()
        {
            let mut input = shape.normalised(&states, &layer.attention_norm);
            let mut keys = layer.key.times(&input, pass)?;
            shape.rotate(&mut keys, layer.head_norms.as_ref().map(|norms| &*norms[1]), rotations);
            attention::append(heads, &keys, &layer.value.times(&input, pass)?);
            if index + 1 == self.layers.len() {
                // Nothing reads the other tokens' states after this.
                let others = states.len() - shape.width;
                states.drain(..others);
                input.drain(..others);
                rotations = &rotations[rotations.len() - shape.head_width / 2..];
            }
            let mut queries = layer.query.times(&input, pass)?;
            shape.rotate(
                &mut queries,
                layer.head_norms.as_ref().map(|norms| &*norms[0]),
                rotations,
            );
            attention::attend(heads, &mut queries, shape.heads);
            math::add(&mut states, &layer.mix.times(&queries, pass)?);

            let input = shape.normalised(&states, &layer.feed_norm);
            let mut gates = layer.gate.times(&input, pass)?;
            let values = layer.up.times(&input, pass)?;
            gates
                .par_chunks_mut(shape.inner)
                .zip(values.par_chunks(shape.inner))
                .for_each(|(gates, values)| math::swiglu(gates, values));
            math::add(&mut states, &layer.down.times(&gates, pass)?);
        }
        context.len += tokens.len();
        Ok(shape.normalised(&states, &self.norm))
    }
}

/// Refuses an architecture that this file does not implement.
pub(super) fn check_family(family: &str) -> Result<()> {
    if matches!(family, "llama" | "qwen3") {
        return Ok(());
    }
    Err(Error::new(format!("its architecture is {family}, and only llama and qwen3 are supported")))
}

impl Shape {
    fn read(file: &Gguf, family: &str) -> Result<Self> {
        check_family(family)?;
        let count = |key: &str| file.count(&format!("{family}.{key}"));
        let (width, heads) = (count("embedding_length")?, count("attention.head_count")?);
        let shape = Self {
            qwen: family == "qwen3",
            width,
            inner: count("feed_forward_length")?,
            heads,
            kv_heads: count("attention.head_count_kv").unwrap_or(heads),
            head_width: count("attention.key_length").unwrap_or(width / heads),
            epsilon: file.number(&format!("{family}.attention.layer_norm_rms_epsilon"))?,
            rope_base: file.number(&format!("{family}.rope.freq_base")).unwrap_or(10_000.0),
        };
        let supported = heads.is_multiple_of(shape.kv_heads)
            && shape.head_width > 0
            && shape.head_width.is_multiple_of(attention::LANES)
            && count("rope.dimension_count").unwrap_or(shape.head_width) == shape.head_width
            && file.text(&format!("{family}.rope.scaling.type")).is_none_or(|kind| kind == "none");
        supported
            .then_some(shape)
            .ok_or_else(|| Error::new("its kind of attention is not supported"))
    }

    fn normalised(&self, states: &[f32], gains: &[f32]) -> Vec<f32> {
        let mut states = states.to_vec();
        states
            .par_chunks_mut(16 * self.width)
            .for_each(|rows| math::normalise(rows, gains, self.epsilon));
        states
    }

    /// The sine and cosine by which each pair of a head's dimensions turns at `position`.
    fn rotations(&self, position: usize) -> impl Iterator<Item = (f32, f32)> {
        (0..self.head_width / 2).map(move |pair| {
            (position as f32 * self.rope_base.powf(-2.0 * pair as f32 / self.head_width as f32))
                .sin_cos()
        })
    }

    /// Marks each token's queries or keys with its position.
    fn rotate(&self, tokens: &mut [f32], gains: Option<&[f32]>, rotations: &[(f32, f32)]) {
        let pairs = self.head_width / 2;
        let per_token = tokens.len() / (rotations.len() / pairs);
        let turn = |a: &mut f32, b: &mut f32, (sin, cos): (f32, f32)| {
            (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        };
        tokens.par_chunks_mut(per_token).zip(rotations.par_chunks(pairs)).for_each(
            |(heads, rotations)| {
                if let Some(gains) = gains {
                    math::normalise(heads, gains, self.epsilon);
                }
                for head in heads.chunks_mut(self.head_width) {
                    if self.qwen {
                        let (low, high) = head.split_at_mut(pairs);
                        low.iter_mut()
                            .zip(high)
                            .zip(rotations)
                            .for_each(|((a, b), by)| turn(a, b, *by));
                    } else {
                        head.as_chunks_mut()
                            .0
                            .iter_mut()
                            .zip(rotations)
                            .for_each(|([a, b], by)| turn(a, b, *by));
                    }
                }
            },
        );
    }
}

impl Layer {
    fn load(file: &mut Gguf, shape: &Shape, index: usize) -> Result<Self> {
        let Shape { width, inner, head_width, .. } = *shape;
        let (queries, keys) = (shape.heads * head_width, shape.kv_heads * head_width);
        let mut take = |name: &str, rows: usize, columns: usize| {
            file.take(&format!("blk.{index}.{name}.weight"), Some(rows), columns)
        };
        Ok(Self {
            attention_norm: take("attn_norm", 1, width)?.row(0)?,
            query: Matrix::new(take("attn_q", queries, width)?)?,
            key: Matrix::new(take("attn_k", keys, width)?)?,
            value: Matrix::new(take("attn_v", keys, width)?)?,
            head_norms: if shape.qwen {
                Some([
                    take("attn_q_norm", 1, head_width)?.row(0)?,
                    take("attn_k_norm", 1, head_width)?.row(0)?,
                ])
            } else {
                None
            },
            mix: Matrix::new(take("attn_output", width, queries)?)?,
            feed_norm: take("ffn_norm", 1, width)?.row(0)?,
            gate: Matrix::new(take("ffn_gate", inner, width)?)?,
            up: Matrix::new(take("ffn_up", inner, width)?)?,
            down: Matrix::new(take("ffn_down", width, inner)?)?,
        })
    }
}
