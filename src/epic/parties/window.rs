//! How much text a call can carry, and how a longer text is cut into parts with nothing lost.
//!
//! Sizes are bytes of the text as a prompt quotes it: three of them are about a token, in code
//! and in scripts that take three bytes a character alike.

use crate::call::Capabilities;

const BYTES_PER_TOKEN: usize = 3;
/// The persona and the instructions.
const FRAME_TOKENS: usize = 600;
/// Past this, models that could hold more no longer read it closely.
const MOST: usize = 240_000;
const MOST_FOR_SMALL: usize = 6_000;
const LEAST: usize = 1_000;
/// `> ` before each line.
const QUOTE: usize = 2;
const FILE_START: &str = "diff --git ";

/// The bytes of material that one prompt can hold.
pub fn budget(capabilities: Capabilities) -> usize {
    let for_prompt = capabilities.window - capabilities.window / 4;
    let bytes = for_prompt
        .saturating_sub(FRAME_TOKENS)
        .saturating_mul(BYTES_PER_TOKEN);
    bytes.clamp(
        LEAST,
        if capabilities.small {
            MOST_FOR_SMALL
        } else {
            MOST
        },
    )
}

pub fn size(text: &str) -> usize {
    text.len() + QUOTE * text.lines().count()
}

/// Parts of at most `budget` that join up to `text`, cut before a heading where there is one.
pub fn split(text: &str, budget: usize) -> Vec<&str> {
    cut(text, budget, "#")
}

/// As much of the start of `text` as fits.
pub fn start(text: &str, budget: usize) -> &str {
    let near = &text[..text.floor_char_boundary(budget)];
    split(near, budget).first().copied().unwrap_or_default()
}

/// As [`split`], between files where it can. A part that starts within a file names it.
pub fn split_diff(diff: &str, budget: usize) -> Vec<String> {
    if size(diff) <= budget {
        return vec![diff.to_owned()];
    }
    let for_name = (budget / 8).min(400);
    let mut file = "";
    let parts = cut(diff, budget - for_name, FILE_START)
        .into_iter()
        .map(|part| {
            let named = if part.starts_with(FILE_START) || file.is_empty() {
                part.to_owned()
            } else {
                format!(
                    "{} (continued)\n{part}",
                    &file[..file.floor_char_boundary(for_name.saturating_sub(16))]
                )
            };
            file = part
                .lines()
                .rfind(|line| line.starts_with(FILE_START))
                .unwrap_or(file);
            named
        });
    parts.collect()
}

fn cut<'a>(text: &'a str, budget: usize, boundary: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let most = rest.floor_char_boundary(budget.saturating_sub(QUOTE).max(4));
        let (mut end, mut used, mut best) = (0, 0, 0);
        for line in rest[..most].split_inclusive('\n') {
            if line.starts_with(boundary) && used > budget / 2 {
                best = end;
            }
            used += line.len() + QUOTE;
            let whole = line.ends_with('\n') || end + line.len() == rest.len();
            if used > budget || !whole {
                break;
            }
            end += line.len();
        }
        let (part, more) = rest.split_at(match (end, best) {
            // One line fills the part.
            (0, _) => most,
            _ if end == rest.len() || best == 0 => end,
            _ => best,
        });
        parts.push(part);
        rest = more;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_fit_and_lose_nothing() {
        let long = "林".repeat(300);
        let pieces = [
            "diff --git a/x b/x\n",
            "# Title\n",
            "+code",
            "\n",
            "\n",
            "é\r\n",
            &long,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let text: String = (0..random.usize(1..200))
                .map(|_| pieces[random.usize(..7)])
                .collect();
            let budget = random.usize(300..2_000);
            assert_eq!(split(&text, budget).concat(), text);
            assert!(split(&text, budget).iter().all(|part| size(part) <= budget));
            let parts = split_diff(&text, budget);
            assert!(parts.iter().all(|part| size(part) <= budget));
            let bodies = parts.iter().map(|part| {
                part.split_once(" (continued)\n")
                    .map_or(part.as_str(), |(_, body)| body)
            });
            assert_eq!(bodies.collect::<String>(), text);
        }
    }

    #[test]
    fn a_diff_is_cut_between_files_and_a_long_file_is_named_again() {
        let file = |name: &str, lines| format!("diff --git {name}\n{}", "+line\n".repeat(lines));
        let parts = split_diff(&(file("one", 70) + &file("two", 150)), 1_000);
        let heads: Vec<&str> = parts
            .iter()
            .filter_map(|part| part.lines().next())
            .collect();
        assert_eq!(
            heads,
            [
                "diff --git one",
                "diff --git two",
                "diff --git two (continued)"
            ]
        );
    }
}
