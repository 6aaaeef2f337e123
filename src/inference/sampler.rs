//! Choosing the next token from the model's scores.

use fastrand::Rng;

/// How widely tokens are drawn.
#[derive(Clone, Copy)]
pub struct Sampling {
    temperature: f32,
    top_k: usize,
    top_p: f32,
}

impl Sampling {
    /// Qwen3 gets the figures that its makers give for use without thinking. They warn that it loops
    /// when it is sampled narrowly, so it gets them for a precise reply too.
    pub fn of(is_qwen: bool, precise: bool) -> Self {
        if is_qwen {
            Self { temperature: 0.7, top_k: 20, top_p: 0.8 }
        } else {
            Self { temperature: if precise { 0.2 } else { 0.6 }, top_k: 40, top_p: 0.9 }
        }
    }
}
const REPEAT_PENALTY: f32 = 1.1;
const REPEAT_SPAN: usize = 128;
/// No run of this many tokens comes twice in a reply, which ends any loop.
const LOOP_LENGTH: usize = 8;
/// A reply that ends in this many tokens of another text has begun to copy it.
const COPIED_TOKENS: usize = 5;

/// The tokens with which `reply` would go on copying `source`.
pub fn copying(source: &[u32], reply: &[u32]) -> Vec<u32> {
    let runs =
        source.windows(COPIED_TOKENS + 1).filter(|run| reply.ends_with(&run[..COPIED_TOKENS]));
    runs.map(|run| run[COPIED_TOKENS]).collect()
}

/// The token to follow `reply`, or `None` where the scores are not numbers.
pub fn sample(
    mut scores: Vec<f32>,
    reply: &[u32],
    banned: &[u32],
    Sampling { temperature, top_k, top_p }: Sampling,
    random: &mut Rng,
) -> Option<u32> {
    let mut recent = reply[reply.len().saturating_sub(REPEAT_SPAN)..].to_vec();
    recent.sort_unstable();
    recent.dedup();
    for token in recent {
        let score = &mut scores[token as usize];
        *score = (*score / REPEAT_PENALTY).min(*score * REPEAT_PENALTY);
    }
    let looping = reply
        .windows(LOOP_LENGTH)
        .filter_map(|run| run.split_last())
        .filter_map(|(last, before)| reply.ends_with(before).then_some(last));
    for token in banned.iter().chain(looping) {
        scores[*token as usize] = f32::NEG_INFINITY;
    }

    let mut best: Vec<(u32, f32)> = Vec::with_capacity(top_k + 1);
    let mut floor = f32::NEG_INFINITY;
    for (token, score) in (0..).zip(scores) {
        if score > floor {
            best.insert(best.partition_point(|(_, other)| *other >= score), (token, score));
            best.truncate(top_k);
            floor = best.get(top_k - 1).map_or(floor, |(_, last)| *last);
        }
    }
    let top = best.first()?.1;

    let mut total: f32 = 0.0;
    for (_, score) in &mut best {
        total += ((*score - top) / temperature).exp();
        *score = total;
    }
    let kept = best.iter().find(|(_, sum)| *sum >= top_p * total)?.1;
    let draw = random.f32() * kept;
    best.iter().find(|(_, sum)| *sum >= draw).map(|(token, _)| *token)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(scores: &[f32], reply: &[u32], banned: &[u32], precise: bool) -> Vec<usize> {
        let mut random = Rng::with_seed(1);
        let mut counts = vec![0; scores.len()];
        for _ in 0..1000 {
            counts[sample(scores.to_vec(), reply, banned, Sampling::of(false, precise), &mut random)
                .unwrap() as usize] += 1;
        }
        counts
    }

    #[test]
    fn draws_follow_the_temperature_and_leave_out_the_tail() {
        // e^(0.6 / 0.6) to 1 is 73%; at 0.2 the best token alone passes top-p.
        let usual = counts(&[0.0, 3.0, 2.4], &[], &[], false);
        assert!(usual[0] == 0 && (690..770).contains(&usual[1]), "{usual:?}");
        assert_eq!(counts(&[0.0, 3.0, 2.4], &[], &[], true), [0, 1000, 0]);
        assert!(counts(&[1.0; 100], &[], &[], false)[40..].iter().all(|count| *count == 0));
    }

    #[test]
    fn recent_tokens_lose_ground_and_banned_ones_never_come() {
        assert_eq!(counts(&[20.0, 19.5], &[0], &[], true), [0, 1000]);
        assert_eq!(counts(&[-20.0, -20.5], &[0], &[], true), [0, 1000]);
        assert_eq!(counts(&[99.0, 1.0], &[], &[0], false), [0, 1000]);
    }

    #[test]
    fn a_loop_is_broken_however_sure_the_model_is() {
        assert_eq!(counts(&[99.0, 1.0], &[0; LOOP_LENGTH - 1], &[], false), [1000, 0]);
        assert_eq!(counts(&[99.0, 1.0], &[0; LOOP_LENGTH], &[], false), [0, 1000]);
    }

    #[test]
    fn copying_begins_after_five_tokens_of_the_source() {
        let source = [1, 2, 3, 4, 5, 6, 7];
        assert_eq!(copying(&source, &[9, 1, 2, 3, 4, 5]), [6]);
        assert_eq!(copying(&source, &[9, 2, 3, 4, 5]), [0; 0]);
    }

    #[test]
    fn scores_that_are_not_numbers_give_no_token() {
        assert_eq!(
            sample(vec![f32::NAN; 4], &[], &[], Sampling::of(false, false), &mut Rng::with_seed(1)),
            None
        );
    }
}
