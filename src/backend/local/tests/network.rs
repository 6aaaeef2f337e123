//! The forward pass against the textbook's, and the kernels against plain arithmetic.

use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};

use super::tiny::{self, Tiny};
use crate::inference::convert::Converted;
use crate::inference::gguf::Gguf;
use crate::inference::matrix::{Matrix, Pass};
use crate::inference::model::Model;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The length of the difference, as a share of the length of `expected`.
fn distance(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let gap: Vec<_> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    (dot(&gap, &gap) / dot(expected, expected)).sqrt()
}

/// The scores after each token, from the unrounded weights in Transformers' own layout.
fn textbook(tiny: &Tiny, tokens: &[u32]) -> Vec<Vec<f32>> {
    let times = |name: &str, x: &[f32]| -> Vec<f32> {
        tiny.tensors[name].1.chunks(x.len()).map(|row| dot(row, x)).collect()
    };
    let norm = |name: &str, x: &[f32]| -> Vec<f32> {
        let size = (dot(x, x) / x.len() as f32 + tiny::EPSILON).sqrt();
        x.iter().zip(&tiny.tensors[name].1).map(|(x, gain)| x / size * gain).collect()
    };
    let place = |name: &str, all: Vec<f32>, position: usize| -> Vec<Vec<f32>> {
        let half = tiny.head_width / 2;
        all.chunks(tiny.head_width)
            .map(|head| {
                let mut head =
                    if tiny.family == "qwen3" { norm(name, head) } else { head.to_vec() };
                for i in 0..half {
                    let (sin, cos) =
                        (position as f32 / tiny::ROPE_BASE.powf(i as f32 / half as f32)).sin_cos();
                    let (a, b) = (head[i], head[i + half]);
                    (head[i], head[i + half]) = (a * cos - b * sin, b * cos + a * sin);
                }
                head
            })
            .collect()
    };
    let add =
        |x: &mut [f32], more: Vec<f32>| x.iter_mut().zip(more).for_each(|(x, more)| *x += more);
    let mut memory = vec![Vec::new(); tiny::LAYERS];
    let mut scores = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let mut x = tiny.tensors["model.embed_tokens"].1[*token as usize * tiny.width..]
            [..tiny.width]
            .to_vec();
        for (layer, memory) in memory.iter_mut().enumerate() {
            let name = |part: &str| format!("model.layers.{layer}.{part}");
            let input = norm(&name("input_layernorm"), &x);
            let [q, k, v] =
                ["q", "k", "v"].map(|kind| times(&name(&format!("self_attn.{kind}_proj")), &input));
            memory.push((place(&name("self_attn.k_norm"), k, position), v));
            let mut mixed = Vec::new();
            for (head, query) in place(&name("self_attn.q_norm"), q, position).iter().enumerate() {
                let shared = head / (tiny::HEADS / tiny::KV_HEADS);
                let weights: Vec<_> = memory
                    .iter()
                    .map(|(keys, _)| {
                        (dot(query, &keys[shared]) / (tiny.head_width as f32).sqrt()).exp()
                    })
                    .collect();
                mixed.extend((0..tiny.head_width).map(|i| {
                    let column: Vec<_> =
                        memory.iter().map(|(_, v)| v[shared * tiny.head_width + i]).collect();
                    dot(&weights, &column) / weights.iter().sum::<f32>()
                }));
            }
            add(&mut x, times(&name("self_attn.o_proj"), &mixed));
            let input = norm(&name("post_attention_layernorm"), &x);
            let gated: Vec<_> = times(&name("mlp.gate_proj"), &input)
                .into_iter()
                .zip(times(&name("mlp.up_proj"), &input))
                .map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up)
                .collect();
            add(&mut x, times(&name("mlp.down_proj"), &gated));
        }
        scores.push(times("lm_head", &norm("model.norm", &x)));
    }
    scores
}

fn load(tiny: &Tiny) -> Model {
    let folder = tempfile::tempdir().unwrap();
    Model::load(&mut Gguf::open(&tiny.gguf(folder.path())).unwrap()).unwrap()
}

fn tokens(count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..count).map(|_| random.u32(..256)).collect()
}

#[test]
fn both_families_score_as_the_textbook_says() {
    for family in ["llama", "qwen3"] {
        let tiny = Tiny::new(family, 64);
        let (model, tokens) = (load(&tiny), tokens(35));
        let mut context = model.context();
        let mut found = vec![model.read(&mut context, &tokens[..29]).unwrap()];
        found.extend(tokens[29..].iter().map(|token| model.step(&mut context, *token).unwrap()));
        for (found, expected) in found.iter().zip(&textbook(&tiny, &tokens)[28..]) {
            let distance = distance(found, expected);
            assert!(distance < 0.05, "{family}: {distance}");
        }
    }
}

#[test]
fn a_remembered_prefix_gives_the_scores_of_a_fresh_reading() {
    let (model, tokens) = (load(&Tiny::new("qwen3", 64)), tokens(40));
    let fresh = model.read(&mut model.context(), &tokens).unwrap();
    for shared in [0, 16, 21, 39] {
        let mut earlier = model.context();
        model.read(&mut earlier, &[&tokens[..shared], &[1, 2, 3]].concat()).unwrap();
        model.step(&mut earlier, 4).unwrap();
        let again = model.read(&mut earlier.prefix(shared), &tokens[shared..]).unwrap();
        assert!(distance(&again, &fresh) < 1e-4, "{shared}");
    }
}

#[test]
fn every_kernel_agrees_with_the_unpacked_weights() {
    let (rows, columns, inputs) = (80, 512, 11);
    let mut random = fastrand::Rng::with_seed(5);
    let mut numbers =
        |count: usize| -> Vec<f32> { (0..count).map(|_| random.f32() - 0.4).collect() };
    let tensor = Tensor::from_vec(numbers(rows * columns), (rows, columns), &Device::Cpu).unwrap();
    let inputs = numbers(inputs * columns);
    let folder = tempfile::tempdir().unwrap();
    for dtype in [GgmlDType::Q8_0, GgmlDType::Q4K, GgmlDType::Q6K, GgmlDType::Q5_0, GgmlDType::F16]
    {
        let path = folder.path().join(format!("{dtype:?}"));
        let tensors = vec![("w".to_owned(), QTensor::quantize(&tensor, dtype).unwrap())];
        Converted { settings: Vec::new(), tensors }.write(&path).unwrap();
        let weights = Gguf::open(&path).unwrap().take("w", Some(rows), columns).unwrap();
        let plain: Vec<_> = (0..rows).map(|row| weights.row(row).unwrap()).collect();
        let expected: Vec<_> = inputs
            .chunks(columns)
            .flat_map(|input| plain.iter().map(|row| dot(row, input)))
            .collect();
        for matrix in [Matrix::portable(&weights).unwrap(), Matrix::new(weights).unwrap()] {
            let batch = matrix.times(&inputs, Pass::Prompt).unwrap();
            let single = matrix.times(&inputs[..columns], Pass::Reply).unwrap();
            assert!(distance(&batch, &expected) < 0.01, "{dtype:?}");
            assert!(distance(&single, &expected[..rows]) < 0.01, "{dtype:?}");
        }
    }
}
