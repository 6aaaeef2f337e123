//! Kernels for x86-64 processors with AVX2, FMA and F16C, chosen when the program runs.
//! Prompts also use AVX-512 where there is any.
//!
//! candle picks its own when it is compiled, so a plain `cargo build` leaves them out.

mod blocks;
mod panel;
mod row;

use std::arch::x86_64::*;

use candle_core::quantized::GgmlDType;
use half::f16;

use blocks::Quantization;

/// How far ahead memory is asked for. The processor's own guess stops at every page's end.
const AHEAD: usize = 4096;

/// Proof that this processor has the instructions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c"))
        .then_some(Self(()))
    }

    /// The kernel for a matrix, where there is one.
    pub fn kernel(self, dtype: GgmlDType, rows: usize) -> Option<Kernel> {
        let format = match dtype {
            GgmlDType::Q8_0 => Quantization::Q8,
            GgmlDType::Q4K => Quantization::Q4K,
            GgmlDType::Q6K => Quantization::Q6K,
            _ => return None,
        };
        rows.is_multiple_of(panel::ROWS).then_some(Kernel(format))
    }

    /// For each of four lists of factors, the sum of `rows` weighted by it.
    pub fn weighted_sum(self, factors: [&[f32]; 4], rows: &[[f16; 16]]) -> [[f32; 16]; 4] {
        // SAFETY: `self` proves the instructions.
        unsafe { weighted_sum(factors, rows) }
    }
}

/// Multiplies weights in one format. Only [`Avx2::kernel`] makes one.
#[derive(Debug, Clone, Copy)]
pub struct Kernel(Quantization);

impl Kernel {
    /// The product with one vector, as fast as the weights can be read.
    pub fn vector(self, weights: &[u8], input: &[f32]) -> Vec<f32> {
        // SAFETY: `self` proves the instructions.
        unsafe { row::multiply(self.0, weights, input) }
    }

    /// The products with many vectors. None depends on which others are in the batch.
    pub fn batch(self, weights: &[u8], inputs: &[f32], columns: usize) -> Vec<f32> {
        // SAFETY: `self` proves the instructions.
        unsafe { panel::multiply(self.0, weights, inputs, columns) }
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
fn weighted_sum(factors: [&[f32]; 4], rows: &[[f16; 16]]) -> [[f32; 16]; 4] {
    assert!(factors.iter().all(|list| list.len() >= rows.len()));
    let mut sums = [[_mm256_setzero_ps(); 2]; 4];
    for (index, row) in rows.iter().enumerate() {
        // SAFETY: a row is two vectors of 16 bytes, and the lists' lengths are checked above.
        unsafe {
            let halves: *const __m128i = row.as_ptr().cast();
            _mm_prefetch(halves.cast::<i8>().wrapping_add(AHEAD), _MM_HINT_T0);
            let low = _mm256_cvtph_ps(_mm_loadu_si128(halves));
            let high = _mm256_cvtph_ps(_mm_loadu_si128(halves.add(1)));
            for (sum, list) in sums.iter_mut().zip(&factors) {
                let factor = _mm256_set1_ps(*list.get_unchecked(index));
                sum[0] = _mm256_fmadd_ps(factor, low, sum[0]);
                sum[1] = _mm256_fmadd_ps(factor, high, sum[1]);
            }
        }
    }
    // SAFETY: the same floats, in the same order.
    unsafe { std::mem::transmute(sums) }
}
