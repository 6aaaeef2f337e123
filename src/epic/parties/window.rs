//! How much material a story's prompt can carry, and how a longer diff is cut into parts.

use crate::call::Capabilities;
use crate::text::{self, chunks};

/// The bytes that the persona and the instructions take.
const FRAME: usize = 1_800;
/// Past this, models that could hold more no longer read it closely.
const MOST: usize = 240_000;
const MOST_FOR_SMALL: usize = 6_000;
const LEAST: usize = 1_000;
const FILE_START: &str = "diff --git ";

/// The quoted bytes of material that one prompt can hold.
pub fn budget(model: Capabilities) -> usize {
    let bytes = text::prompt_budget(model.window).saturating_sub(FRAME);
    bytes.clamp(LEAST, if model.small { MOST_FOR_SMALL } else { MOST })
}

/// Parts of at most `budget`, cut between files where possible. A part that starts within a file
/// names it.
pub fn split_diff(diff: &str, budget: usize) -> Vec<String> {
    if chunks::quoted_size(diff) <= budget {
        return vec![diff.to_owned()];
    }
    let for_name = (budget / 8).min(400);
    let (mut parts, mut used) = (Vec::<String>::new(), budget);
    for file in chunks::sections(diff, FILE_START) {
        let name = file.lines().next().unwrap_or_default();
        let name = &name[..name.floor_char_boundary(for_name.saturating_sub(16))];
        for (index, piece) in chunks::split(file, budget - for_name).into_iter().enumerate() {
            let size = chunks::quoted_size(piece);
            if used + size > budget - for_name {
                parts.push(if index == 0 {
                    String::new()
                } else {
                    format!("{name} (continued)\n")
                });
                used = 0;
            }
            used += size;
            parts.last_mut().into_iter().for_each(|part| part.push_str(piece));
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_a_diff_is_in_one_part_with_its_sign_and_its_file() {
        let file = |name: &str, lines: usize| {
            format!("diff --git a/{name} b/{name}\n")
                + &(0..lines)
                    .map(|n| format!("+{name} line {n}. It goes on é.\n"))
                    .collect::<String>()
        };
        let diff = file("a.rs", 3) + &file("b.rs", 400) + &file("c.rs", 2);
        let parts = split_diff(&diff, 2_000);
        assert!(parts.len() > 5);
        assert!(
            parts
                .iter()
                .all(|part| chunks::quoted_size(part) <= 2_000 && part.starts_with(FILE_START))
        );
        let lines = parts
            .iter()
            .flat_map(|part| part.lines())
            .filter(|line| !line.is_empty() && !line.ends_with("(continued)"));
        assert!(lines.eq(diff.lines()));
    }
}
