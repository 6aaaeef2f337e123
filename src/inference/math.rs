//! Arithmetic on rows of numbers, written so that the compiler works on several at a time.

/// Folds eight lanes apart and then together: the compiler may not reorder floats by itself.
fn reduce(
    values: &[f32],
    start: f32,
    term: impl Fn(f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (runs, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for run in runs {
        for (lane, value) in lanes.iter_mut().zip(run) {
            *lane = join(*lane, term(*value));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|value| term(*value))).fold(start, join)
}

/// e to the `x`, to about six digits.
#[inline]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    // The floor keeps later products clear of subnormal numbers, which are slow.
    let x = x.clamp(-60.0, 60.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
    let series: f32 =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Turns scores, times `scale`, into weights, and returns their sum.
pub fn softmax(scores: &mut [f32], scale: f32) -> f32 {
    let top = reduce(scores, f32::MIN, |x| x, |a, b| if a > b { a } else { b });
    for score in scores.iter_mut() {
        *score = exp((*score - top) * scale);
    }
    reduce(scores, 0.0, |x| x, |a, b| a + b)
}

/// RMS normalisation of each row of `rows`, which are as long as `gains`.
pub fn normalise(rows: &mut [f32], gains: &[f32], epsilon: f32) {
    for row in rows.chunks_exact_mut(gains.len()) {
        let mean = reduce(row, 0.0, |x| x * x, |a, b| a + b) / gains.len() as f32;
        let scale = (mean + epsilon).sqrt().recip();
        for (value, gain) in row.iter_mut().zip(gains) {
            *value *= scale * gain;
        }
    }
}

/// SwiGLU: `gates` becomes `silu(gates) * values`.
pub fn swiglu(gates: &mut [f32], values: &[f32]) {
    for (gate, value) in gates.iter_mut().zip(values) {
        *gate = *gate / (1.0 + exp(-*gate)) * value;
    }
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_exponential_is_close_to_the_real_one() {
        for step in -5900..5900 {
            let x = step as f32 / 100.0;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        assert!(exp(f32::MIN) < 1e-20);
    }
}
