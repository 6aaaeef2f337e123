//! A matrix times many vectors: the work of reading a prompt.
//!
//! Sixteen rows at a time are widened to 16-bit integers and turned on their side, so that each
//! lane of a register sums one row. Every format then shares one inner loop, with no shuffling
//! in it, and the cost of unpacking is spread over the batch.

use std::arch::x86_64::*;

use rayon::prelude::*;

use super::blocks::{self, Quantization};

pub const ROWS: usize = 16;
/// Inputs multiplied at once: as many as there are registers for.
const TILE: usize = 4;
/// The largest rounded input. A Q6_K block's sum, 256 * 4096 * 2047, just fits 32 bits.
const RANGE: f32 = 2047.0;

/// Two neighbouring weights of each of the sixteen rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Step([__m256i; 2]);

/// Sixteen rows, as runs of steps with a scale a row for each run. A Q4_K block is two runs:
/// its weights, then its minimums, which meet the sums of the inputs they apply to.
#[derive(Default)]
struct Panel {
    steps: Vec<Step>,
    scales: Vec<[f32; ROWS]>,
}

/// [`TILE`] inputs, rounded: for each step a pair of numbers from each, and their blocks' scales.
struct Tile {
    pairs: Vec<[i32; TILE]>,
    scales: Vec<[f32; TILE]>,
}

/// The output, in which each thread writes the columns of its own panels.
struct Output(*mut f32);

// SAFETY: no two panels share a place in it.
unsafe impl Sync for Output {}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn multiply(format: Quantization, weights: &[u8], inputs: &[f32], columns: usize) -> Vec<f32> {
    let row_bytes = columns / format.len() * format.bytes();
    let rows = weights.len() / row_bytes;
    let tiles: Vec<_> = inputs
        .par_chunks(TILE * columns)
        .map(|inputs| Tile::new(format, inputs, columns))
        .collect();
    let mut products: Vec<f32> = vec![0.0; tiles.len() * TILE * rows];
    let vnni = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
    let output = &Output(products.as_mut_ptr());
    weights.par_chunks_exact(ROWS * row_bytes).enumerate().with_max_len(8).for_each_init(
        Panel::default,
        move |panel, (index, weights)| {
            let output = output;
            panel.unpack(format, weights);
            let mut at = index * ROWS;
            let mut store = |sums: &[[__m256; 2]]| {
                for sum in sums {
                    // SAFETY: `products` has `rows` places for every input of every tile.
                    unsafe { output.0.add(at).cast::<[__m256; 2]>().write_unaligned(*sum) };
                    at += rows;
                }
            };
            let (twos, rest) = if vnni { tiles.as_chunks::<2>() } else { (&[][..], &tiles[..]) };
            for two in twos {
                // SAFETY: `vnni` proves the instructions.
                store(&unsafe {
                    match format {
                        Quantization::Q8 => panel.times_two::<16, 0>(two),
                        Quantization::Q4K => panel.times_two::<128, 8>(two),
                        Quantization::Q6K => panel.times_two::<128, 0>(two),
                    }
                });
            }
            for tile in rest {
                store(&match format {
                    Quantization::Q8 => panel.times::<16, 0>(tile),
                    Quantization::Q4K => panel.times::<128, 8>(tile),
                    Quantization::Q6K => panel.times::<128, 0>(tile),
                });
            }
        },
    );
    products.truncate(inputs.len() / columns * rows);
    products
}

/// Numbers in a widened block.
fn width(format: Quantization) -> usize {
    format.len() + if format == Quantization::Q4K { 16 } else { 0 }
}

impl Tile {
    #[target_feature(enable = "avx2,fma")]
    fn new(format: Quantization, inputs: &[f32], columns: usize) -> Self {
        let (count, steps) = (columns / format.len(), width(format) / 2);
        let mut pairs = vec![[0; TILE]; count * steps];
        let mut scales = vec![[0.0; TILE]; count];
        let mut whole: [i16; 272] = [0; 272];
        for (place, input) in inputs.chunks(columns).enumerate() {
            for (index, block) in input.chunks(format.len()).enumerate() {
                scales[index][place] = blocks::round(block, RANGE, &mut whole, |bits| bits as i16);
                if format == Quantization::Q4K {
                    for run in 0..16 {
                        whole[256 + run] = whole[run * 16..][..16].iter().sum();
                    }
                }
                for (step, pair) in
                    pairs[index * steps..][..steps].iter_mut().zip(whole.as_chunks().0)
                {
                    // SAFETY: both are four bytes of plain integers.
                    step[place] = unsafe { std::mem::transmute::<[i16; 2], i32>(*pair) };
                }
            }
        }
        Self { pairs, scales }
    }
}

impl Panel {
    #[target_feature(enable = "avx2,fma,f16c")]
    fn unpack(&mut self, format: Quantization, weights: &[u8]) {
        let row_bytes = weights.len() / ROWS;
        let (count, vectors) = (row_bytes / format.bytes(), width(format) / 16);
        let runs = if format == Quantization::Q4K { 2 } else { 1 };
        self.steps.resize(count * vectors * 8, Step([_mm256_setzero_si256(); 2]));
        self.scales.resize(count * runs, [0.0; ROWS]);
        let mut wide = [[_mm256_setzero_si256(); 17]; 8];
        for index in 0..count {
            for half in 0..2 {
                for (row, wide) in (half * 8..).zip(&mut wide) {
                    let block = &weights[row * row_bytes + index * format.bytes()..];
                    // The next panel's weights arrive while this one is multiplied.
                    _mm_prefetch(block.as_ptr().wrapping_add(weights.len()).cast(), _MM_HINT_T2);
                    let scales = widen(format, block, wide);
                    for (run, scale) in scales.into_iter().enumerate().take(runs) {
                        self.scales[index * runs + run][row] = scale;
                    }
                }
                let steps = self.steps[index * vectors * 8..][..vectors * 8].as_chunks_mut::<8>().0;
                for (vector, steps) in steps.iter_mut().enumerate() {
                    let turned = transpose(std::array::from_fn(|row| wide[row][vector]));
                    for (step, pairs) in steps.iter_mut().zip(turned) {
                        step.0[half] = pairs;
                    }
                }
            }
        }
    }

    /// The sixteen products with each input of `tile`, for blocks of `MAIN` steps and `EXTRA` more.
    #[target_feature(enable = "avx2,fma")]
    fn times<const MAIN: usize, const EXTRA: usize>(&self, tile: &Tile) -> [[__m256; 2]; TILE] {
        let mut sums = [[_mm256_setzero_ps(); 2]; TILE];
        let panel =
            self.steps.chunks_exact(MAIN + EXTRA).zip(self.scales.chunks_exact(1 + EXTRA.min(1)));
        let inputs = tile.pairs.chunks_exact(MAIN + EXTRA).zip(&tile.scales);
        for ((steps, scales), (pairs, input_scales)) in panel.zip(inputs) {
            add_run(&mut sums, &steps[..MAIN], &scales[0], pairs, input_scales);
            if EXTRA > 0 {
                add_run(&mut sums, &steps[MAIN..], &scales[1], &pairs[MAIN..], input_scales);
            }
        }
        sums
    }

    /// [`Self::times`] for two tiles, with the same results in half the time: AVX-512 has a whole
    /// step in one register, and multiplies and adds at once.
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn times_two<const MAIN: usize, const EXTRA: usize>(
        &self,
        tiles: &[Tile; 2],
    ) -> [[__m256; 2]; 2 * TILE] {
        let mut sums = [_mm512_setzero_ps(); 2 * TILE];
        let scales = self.scales.chunks_exact(1 + EXTRA.min(1));
        for (block, (steps, scales)) in
            self.steps.chunks_exact(MAIN + EXTRA).zip(scales).enumerate()
        {
            let first = block * (MAIN + EXTRA);
            add_wide_run(&mut sums, &steps[..MAIN], &scales[0], tiles, block, first);
            if EXTRA > 0 {
                add_wide_run(&mut sums, &steps[MAIN..], &scales[1], tiles, block, first + MAIN);
            }
        }
        // SAFETY: the same floats, in the same order.
        unsafe { std::mem::transmute(sums) }
    }
}

/// `steps` are of `block`, and meet the tiles' pairs from `first` on.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn add_wide_run(
    sums: &mut [__m512; 2 * TILE],
    steps: &[Step],
    scales: &[f32; ROWS],
    tiles: &[Tile; 2],
    block: usize,
    first: usize,
) {
    let mut whole = [_mm512_setzero_si512(); 2 * TILE];
    let (left, right) =
        (&tiles[0].pairs[first..][..steps.len()], &tiles[1].pairs[first..][..steps.len()]);
    for (step, (left, right)) in steps.iter().zip(left.iter().zip(right)) {
        // SAFETY: the same integers, in the same order.
        let step = unsafe { std::mem::transmute::<Step, __m512i>(*step) };
        for input in 0..TILE {
            whole[input] = _mm512_dpwssd_epi32(whole[input], step, _mm512_set1_epi32(left[input]));
            whole[TILE + input] =
                _mm512_dpwssd_epi32(whole[TILE + input], step, _mm512_set1_epi32(right[input]));
        }
    }
    // SAFETY: the same floats, in the same order.
    let scales = unsafe { std::mem::transmute::<[f32; 16], __m512>(*scales) };
    for input in 0..2 * TILE {
        let scale =
            _mm512_mul_ps(scales, _mm512_set1_ps(tiles[input / TILE].scales[block][input % TILE]));
        sums[input] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(whole[input]), scale, sums[input]);
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn add_run(
    sums: &mut [[__m256; 2]; TILE],
    steps: &[Step],
    scales: &[f32; ROWS],
    pairs: &[[i32; TILE]],
    input_scales: &[f32; TILE],
) {
    let mut whole = [[_mm256_setzero_si256(); 2]; TILE];
    for (step, pairs) in steps.iter().zip(pairs) {
        for (whole, pair) in whole.iter_mut().zip(pairs) {
            let pair = _mm256_set1_epi32(*pair);
            whole[0] = _mm256_add_epi32(whole[0], _mm256_madd_epi16(step.0[0], pair));
            whole[1] = _mm256_add_epi32(whole[1], _mm256_madd_epi16(step.0[1], pair));
        }
    }
    // SAFETY: the same floats, in the same order.
    let scales: [__m256; 2] = unsafe { std::mem::transmute(*scales) };
    for input in 0..TILE {
        for half in 0..2 {
            let scale: __m256 = _mm256_mul_ps(scales[half], _mm256_set1_ps(input_scales[input]));
            sums[input][half] =
                _mm256_fmadd_ps(_mm256_cvtepi32_ps(whole[input][half]), scale, sums[input][half]);
        }
    }
}

/// Writes a block's weights times their factors into `wide`, and returns its runs' scales.
#[inline]
#[target_feature(enable = "avx2,f16c")]
fn widen(format: Quantization, block: &[u8], wide: &mut [__m256i; 17]) -> [f32; 2] {
    let scale = |at: usize| _mm256_cvtss_f32(blocks::scale(&block[at..]));
    let halves = |bytes: __m256i| {
        [
            _mm256_cvtepi8_epi16(_mm256_castsi256_si128(bytes)),
            _mm256_cvtepi8_epi16(_mm256_extracti128_si256(bytes, 1)),
        ]
    };
    match format {
        Quantization::Q8 => {
            [wide[0], wide[1]] = halves(blocks::load(&block[2..]));
            [scale(0), 0.0]
        }
        Quantization::Q4K => {
            let block = &block[..blocks::Q4K_BYTES];
            let (factors, minimums) = blocks::q4k_factors(block);
            for part in 0..8 {
                for (half, weights) in
                    halves(blocks::q4k_weights(block, part)).into_iter().enumerate()
                {
                    wide[part * 2 + half] =
                        _mm256_mullo_epi16(weights, blocks::spread(factors, part));
                }
            }
            wide[16] = minimums;
            [scale(0), -scale(2)]
        }
        Quantization::Q6K => {
            let block = &block[..blocks::Q6K_BYTES];
            for part in 0..8 {
                let centred =
                    _mm256_sub_epi8(blocks::q6k_weights(block, part), _mm256_set1_epi8(32));
                for (half, weights) in halves(centred).into_iter().enumerate() {
                    let factor = i16::from(block[192 + part * 2 + half] as i8);
                    wide[part * 2 + half] = _mm256_mullo_epi16(weights, _mm256_set1_epi16(factor));
                }
            }
            [scale(208), 0.0]
        }
    }
}

/// Transposes eight rows of eight 32-bit lanes.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
    let four = |rows: &[__m256i]| {
        let (a, b) =
            (_mm256_unpacklo_epi32(rows[0], rows[1]), _mm256_unpacklo_epi32(rows[2], rows[3]));
        let (c, d) =
            (_mm256_unpackhi_epi32(rows[0], rows[1]), _mm256_unpackhi_epi32(rows[2], rows[3]));
        [
            _mm256_unpacklo_epi64(a, b),
            _mm256_unpackhi_epi64(a, b),
            _mm256_unpacklo_epi64(c, d),
            _mm256_unpackhi_epi64(c, d),
        ]
    };
    let (top, bottom) = (four(&rows[..4]), four(&rows[4..]));
    let mut columns = rows;
    for index in 0..4 {
        columns[index] = _mm256_permute2x128_si256(top[index], bottom[index], 0x20);
        columns[index + 4] = _mm256_permute2x128_si256(top[index], bottom[index], 0x31);
    }
    columns
}
