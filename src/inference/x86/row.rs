//! A matrix times one vector, straight from the mapped file: the work of generating a token.

use std::arch::x86_64::*;

use rayon::prelude::*;

use super::AHEAD;
use super::blocks::{self, Q4K_BYTES, Q6K_BYTES, Q8_BYTES, Quantization, load};

/// Bytes of weights in one thread's piece of work.
const PIECE: usize = 64 * 1024;

/// The input as bytes, with a scale for each block.
struct Input {
    values: Vec<i8>,
    scales: Vec<f32>,
    /// Of every 16 values.
    sums: Vec<i16>,
}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn multiply(format: Quantization, weights: &[u8], input: &[f32]) -> Vec<f32> {
    let mut values: Vec<i8> = vec![0; input.len()];
    let mut scales: Vec<f32> = Vec::with_capacity(input.len() / format.len());
    for (block, into) in input.chunks(format.len()).zip(values.chunks_mut(format.len())) {
        scales.push(blocks::round(block, 127.0, into, |bits| bits as i8));
    }
    let sums: Vec<_> = values
        .as_chunks::<16>()
        .0
        .iter()
        .map(|run| run.iter().map(|value| i16::from(*value)).sum())
        .collect();
    let row_bytes = scales.len() * format.bytes();
    let input = Input { values, scales, sums };
    let piece = PIECE.div_ceil(row_bytes);
    let mut output: Vec<f32> = vec![0.0; weights.len() / row_bytes];
    output.par_chunks_mut(piece).zip(weights.par_chunks(piece * row_bytes)).for_each(
        |(output, rows)| {
            for (product, row) in output.iter_mut().zip(rows.chunks_exact(row_bytes)) {
                *product = total(match format {
                    Quantization::Q8 => q8(row, &input),
                    Quantization::Q4K => q4k(row, &input),
                    Quantization::Q6K => q6k(row, &input),
                });
            }
        },
    );
    output
}

#[inline]
#[target_feature(enable = "avx2")]
fn fetch_ahead(block: &[u8]) {
    for line in 0..block.len().div_ceil(64) {
        _mm_prefetch(block.as_ptr().wrapping_add(AHEAD + line * 64).cast(), _MM_HINT_T0);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn total(lanes: __m256) -> f32 {
    let four = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
    let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
}

#[target_feature(enable = "avx2,fma,f16c")]
fn q8(row: &[u8], input: &Input) -> __m256 {
    // Two sums in turn, so that a block does not wait for the one before.
    let (mut sum, mut other) = (_mm256_setzero_ps(), _mm256_setzero_ps());
    let inputs = input.values.as_chunks::<32>().0.iter().zip(&input.scales);
    for (block, (values, scale)) in row.as_chunks::<Q8_BYTES>().0.iter().zip(inputs) {
        fetch_ahead(block);
        let weights = load(&block[2..]);
        // The instruction wants one side unsigned, so the signs move to the other.
        let pairs =
            _mm256_maddubs_epi16(_mm256_abs_epi8(weights), _mm256_sign_epi8(load(values), weights));
        let whole = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
        let scale = _mm256_mul_ps(blocks::scale(block), _mm256_set1_ps(*scale));
        (sum, other) = (other, _mm256_fmadd_ps(_mm256_cvtepi32_ps(whole), scale, sum));
    }
    _mm256_add_ps(sum, other)
}

impl Input {
    fn long_blocks(&self) -> impl Iterator<Item = ((&[i8; 256], &[i16; 16]), &f32)> {
        let values = self.values.as_chunks().0.iter();
        values.zip(self.sums.as_chunks().0).zip(&self.scales)
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
fn q4k(row: &[u8], input: &Input) -> __m256 {
    let mut sum = _mm256_setzero_ps();
    for (block, ((values, sums), scale)) in
        row.as_chunks::<Q4K_BYTES>().0.iter().zip(input.long_blocks())
    {
        fetch_ahead(block);
        let (factors, minimums) = blocks::q4k_factors(block);
        let mut whole = _mm256_setzero_si256();
        for part in 0..8 {
            let pairs =
                _mm256_maddubs_epi16(blocks::q4k_weights(block, part), load(&values[part * 32..]));
            whole =
                _mm256_add_epi32(whole, _mm256_madd_epi16(pairs, blocks::spread(factors, part)));
        }
        let floor = _mm256_mul_ps(
            _mm256_cvtepi32_ps(_mm256_madd_epi16(minimums, load(sums))),
            blocks::scale(&block[2..]),
        );
        let product = _mm256_fmsub_ps(_mm256_cvtepi32_ps(whole), blocks::scale(block), floor);
        sum = _mm256_fmadd_ps(product, _mm256_set1_ps(*scale), sum);
    }
    sum
}

#[target_feature(enable = "avx2,fma,f16c")]
fn q6k(row: &[u8], input: &Input) -> __m256 {
    let mut sum = _mm256_setzero_ps();
    for (block, ((values, sums), scale)) in
        row.as_chunks::<Q6K_BYTES>().0.iter().zip(input.long_blocks())
    {
        fetch_ahead(block);
        let factors = blocks::load_16(&block[192..]);
        let offset = _mm256_madd_epi16(_mm256_cvtepi8_epi16(factors), load(sums));
        let mut whole = _mm256_sub_epi32(_mm256_setzero_si256(), _mm256_slli_epi32(offset, 5));
        // Even factors in the low half and odd ones in the high, as the weights they scale lie.
        let factors = _mm256_cvtepi8_epi16(_mm_shuffle_epi8(
            factors,
            _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15),
        ));
        for part in 0..8 {
            let pairs =
                _mm256_maddubs_epi16(blocks::q6k_weights(block, part), load(&values[part * 32..]));
            whole =
                _mm256_add_epi32(whole, _mm256_madd_epi16(pairs, blocks::spread(factors, part)));
        }
        let scale = _mm256_mul_ps(blocks::scale(&block[208..]), _mm256_set1_ps(*scale));
        sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(whole), scale, sum);
    }
    sum
}
