//! The keys and values that a layer remembers, and attention over them.
//!
//! Both are kept in half precision, in rows of sixteen: a key's row spans sixteen positions and
//! a value's sixteen dimensions. Scoring and mixing are then the same weighted sum of rows.

use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::math;

pub const LANES: usize = 16;
/// Queries that share one reading of the keys and values.
const QUERIES: usize = 4;

type Row = [f16; LANES];

/// One key-value head of one layer.
pub struct Head {
    /// For every sixteen positions, a row for each dimension.
    keys: Vec<Row>,
    /// For every sixteen dimensions, a row for each position.
    values: Vec<Vec<Row>>,
}

impl Head {
    pub fn new(width: usize) -> Self {
        Self { keys: Vec::new(), values: vec![Vec::new(); width / LANES] }
    }

    fn width(&self) -> usize {
        self.values.len() * LANES
    }

    fn len(&self) -> usize {
        self.values[0].len()
    }

    pub fn bytes(&self) -> usize {
        2 * self.keys.len() * size_of::<Row>()
    }

    /// A copy of the first `len` positions.
    pub fn prefix(&self, len: usize) -> Self {
        Self {
            keys: self.keys[..len.div_ceil(LANES) * self.width()].to_vec(),
            values: self.values.iter().map(|rows| rows[..len].to_vec()).collect(),
        }
    }

    fn push(&mut self, key: &[f32], value: &[f32]) {
        let (first, lane) = (self.len() / LANES * self.width(), self.len() % LANES);
        self.keys.resize(first + self.width(), [f16::ZERO; LANES]);
        for (rows, part) in self.keys[first..].chunks_mut(LANES).zip(key.chunks(LANES)) {
            for (row, number) in rows.iter_mut().zip(halve(part)) {
                row[lane] = number;
            }
        }
        for (rows, part) in self.values.iter_mut().zip(value.chunks(LANES)) {
            rows.push(halve(part));
        }
    }

    /// Replaces each query by the mix of the values that it may see: the first so many.
    fn attend(&self, queries: &mut [(&mut [f32], usize)], scores: &mut Vec<f32>) {
        let width = self.width();
        let longest = queries.iter().map(|(_, sees)| *sees).max().unwrap_or(0);
        let stride = longest.next_multiple_of(LANES);
        scores.resize(QUERIES * stride, 0.0);
        // A short group repeats its last query, and the extra results are dropped.
        let member = |index: usize| index.min(queries.len() - 1);
        let asked = std::array::from_fn(|index| &*queries[member(index)].0);
        for (block, keys) in self.keys.chunks(width).take(stride / LANES).enumerate() {
            for (index, found) in weighted_sum(asked, keys).iter().enumerate() {
                scores[index * stride + block * LANES..][..LANES].copy_from_slice(found);
            }
        }
        let mut shares: [f32; QUERIES] = [0.0; QUERIES];
        for (((_, sees), scores), share) in
            queries.iter().zip(scores.chunks_mut(stride)).zip(&mut shares)
        {
            *share = math::softmax(&mut scores[..*sees], (width as f32).sqrt().recip()).recip();
            scores[*sees..].fill(0.0);
        }
        let weights = std::array::from_fn(|index| &scores[member(index) * stride..]);
        for (part, rows) in self.values.iter().enumerate() {
            let mixes = weighted_sum(weights, &rows[..longest]).into_iter().zip(shares);
            for ((query, _), (mix, share)) in queries.iter_mut().zip(mixes) {
                query[part * LANES..][..LANES].copy_from_slice(&mix.map(|sum| sum * share));
            }
        }
    }
}

fn halve(numbers: &[f32]) -> Row {
    let mut row = [f16::ZERO; LANES];
    row.convert_from_f32_slice(numbers);
    row
}

/// Adds some tokens' keys and values to a layer's heads.
pub fn append(heads: &mut [Head], keys: &[f32], values: &[f32]) {
    let (count, width) = (heads.len(), heads[0].width());
    // One token is less work than handing it to another thread.
    let together = if keys.len() == count * width { count } else { 1 };
    heads.par_iter_mut().enumerate().with_min_len(together).for_each(|(index, head)| {
        for (key, value) in keys.chunks(width).zip(values.chunks(width)).skip(index).step_by(count)
        {
            head.push(key, value);
        }
    });
}

/// Replaces the queries of the latest tokens, `per_token` heads each, by what they attend to.
pub fn attend(heads: &[Head], queries: &mut [f32], per_token: usize) {
    let width = heads[0].width();
    let earlier = heads[0].len() - queries.len() / (per_token * width);
    let mut groups: Vec<_> = heads.iter().map(|_| Vec::new()).collect();
    for (index, query) in queries.chunks_mut(width).enumerate() {
        groups[index % per_token / (per_token / heads.len())]
            .push((query, earlier + index / per_token + 1));
    }
    groups.par_iter_mut().zip(heads).for_each(|(group, head)| {
        group
            .par_chunks_mut(QUERIES)
            .for_each_init(Vec::new, |scores, queries| head.attend(queries, scores));
    });
}

fn weighted_sum(factors: [&[f32]; QUERIES], rows: &[Row]) -> [[f32; LANES]; QUERIES] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = super::x86::Avx2::detect() {
        return avx2.weighted_sum(factors, rows);
    }
    weigh_portably(factors, rows)
}

fn weigh_portably(factors: [&[f32]; QUERIES], rows: &[Row]) -> [[f32; LANES]; QUERIES] {
    let mut sums: [[f32; LANES]; QUERIES] = [[0.0; LANES]; QUERIES];
    let mut wide: [[f32; LANES]; 32] = [[0.0; LANES]; 32];
    for (run, rows) in rows.chunks(32).enumerate() {
        let wide = &mut wide[..rows.len()];
        rows.as_flattened().convert_to_f32_slice(wide.as_flattened_mut());
        for (sums, factors) in sums.iter_mut().zip(factors) {
            for (row, factor) in wide.iter().zip(&factors[run * 32..]) {
                for (sum, number) in sums.iter_mut().zip(row) {
                    *sum += factor * number;
                }
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_sum_agrees_with_the_one_this_processor_uses() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows: Vec<_> =
            (0..75).map(|_| std::array::from_fn(|_| f16::from_f32(random.f32() - 0.5))).collect();
        let lists = std::array::from_fn(|_| (0..75).map(|_| random.f32()).collect());
        let factors = lists.each_ref().map(Vec::as_slice);
        for sums in [weighted_sum(factors, &rows), weigh_portably(factors, &rows)] {
            for (list, sums) in lists.iter().zip(sums) {
                for (lane, sum) in sums.into_iter().enumerate() {
                    let plain: f32 = rows
                        .iter()
                        .zip(list)
                        .map(|(row, factor)| row[lane].to_f32() * factor)
                        .sum();
                    assert!((sum - plain).abs() < 1e-4, "{sum} is not {plain}");
                }
            }
        }
    }
}
