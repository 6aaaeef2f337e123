//! How GGUF packs a block of weights, and how inputs are rounded to meet them.

use std::arch::x86_64::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantization {
    /// A scale and 32 signed bytes.
    Q8,
    /// Two scales, a six-bit factor and minimum for every 32 weights, and 256 nibbles.
    Q4K,
    /// 256 six-bit weights offset by 32, a signed factor for every 16, and a scale.
    Q6K,
}

pub const Q8_BYTES: usize = 34;
pub const Q4K_BYTES: usize = 144;
pub const Q6K_BYTES: usize = 210;

impl Quantization {
    /// Weights in a block.
    pub fn len(self) -> usize {
        match self {
            Self::Q8 => 32,
            Self::Q4K | Self::Q6K => 256,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Q8 => Q8_BYTES,
            Self::Q4K => Q4K_BYTES,
            Self::Q6K => Q6K_BYTES,
        }
    }
}

/// Integers for which every bit pattern is a value, and which have no padding.
pub trait Integer: Copy {}
impl Integer for u8 {}
impl Integer for i8 {}
impl Integer for i16 {}

/// The first 32 bytes of `from`.
#[inline]
#[target_feature(enable = "avx2")]
pub fn load<T: Integer>(from: &[T]) -> __m256i {
    // SAFETY: slicing checks the length.
    unsafe { _mm256_loadu_si256(from[..32 / size_of::<T>()].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn load_16(from: &[u8]) -> __m128i {
    // SAFETY: slicing checks the length.
    unsafe { _mm_loadu_si128(from[..16].as_ptr().cast()) }
}

/// The half-precision number at the start of `from`, in every lane.
#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn scale(from: &[u8]) -> __m256 {
    _mm256_cvtph_ps(_mm_set1_epi16(i16::from_le_bytes([from[0], from[1]])))
}

/// Weights `32 * part` and on of a Q4_K block, a byte each.
#[inline]
#[target_feature(enable = "avx2")]
pub fn q4k_weights(block: &[u8], part: usize) -> __m256i {
    let packed = load(&block[16 + part / 2 * 32..]);
    let lowered = _mm256_srl_epi16(packed, _mm_cvtsi32_si128(part as i32 % 2 * 4));
    _mm256_and_si256(lowered, _mm256_set1_epi8(15))
}

/// A Q4_K block's eight factors, in each half of a vector, and its minimum for every 16 weights.
#[inline]
#[target_feature(enable = "avx2")]
pub fn q4k_factors(block: &[u8]) -> (__m256i, __m256i) {
    let word =
        |at: usize| u32::from_le_bytes([block[at], block[at + 1], block[at + 2], block[at + 3]]);
    let eight = |first: u32, nibbles: u32| {
        let last = (nibbles & 0x0f0f_0f0f) | ((first >> 2) & 0x3030_3030);
        _mm_cvtsi64_si128(i64::from(first & 0x3f3f_3f3f) | (i64::from(last) << 32))
    };
    let factors = eight(word(4), word(12));
    let minimums = eight(word(8), word(12) >> 4);
    (
        _mm256_cvtepu8_epi16(_mm_unpacklo_epi64(factors, factors)),
        _mm256_cvtepu8_epi16(_mm_unpacklo_epi8(minimums, minimums)),
    )
}

/// The 16-bit number at `index` of each half, across that half.
#[inline]
#[target_feature(enable = "avx2")]
pub fn spread(numbers: __m256i, index: usize) -> __m256i {
    _mm256_shuffle_epi8(numbers, _mm256_set1_epi16(0x0100 + 0x0202 * index as i16))
}

/// Weights `32 * part` and on of a Q6_K block, a byte each, still offset by 32.
#[inline]
#[target_feature(enable = "avx2")]
pub fn q6k_weights(block: &[u8], part: usize) -> __m256i {
    let (half, quarter) = (part / 4, part % 4);
    let low = _mm256_srl_epi16(
        load(&block[half * 64 + quarter % 2 * 32..]),
        _mm_cvtsi32_si128(quarter as i32 / 2 * 4),
    );
    let high = load(&block[128 + half * 32..]);
    let high = match quarter {
        0 => _mm256_slli_epi16(high, 4),
        1 => _mm256_slli_epi16(high, 2),
        2 => high,
        _ => _mm256_srli_epi16(high, 2),
    };
    _mm256_or_si256(
        _mm256_and_si256(low, _mm256_set1_epi8(0x0f)),
        _mm256_and_si256(high, _mm256_set1_epi8(0x30)),
    )
}

/// Rounds `block` to whole numbers of at most `range`, and returns the scale that restores it.
#[inline]
#[target_feature(enable = "avx2,fma")]
pub fn round<T>(block: &[f32], range: f32, into: &mut [T], narrow: impl Fn(u32) -> T) -> f32 {
    // Magnitudes order as their bits do, and integers can be compared many at a time.
    let largest = f32::from_bits(block.iter().fold(0, |top, x| x.abs().to_bits().max(top)));
    let inverse: f32 = if largest > 1e-30 { range / largest } else { 0.0 };
    for (whole, x) in into.iter_mut().zip(block) {
        // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
        *whole = narrow(x.mul_add(inverse, 12_582_912.0).to_bits());
    }
    largest / range
}
