//! The figures in a text, as values, so that `12k` and `12,000` are the same.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub is_percent: bool,
}

/// Each figure with its offset: `12,000`, `12k`, `1.5 million` and `30%`.
pub fn figures(text: &str) -> Vec<(usize, Figure)> {
    let starts = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
    let (mut found, mut end) = (Vec::new(), 0);
    for at in starts {
        if at < end || text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let run = text[at..]
            .split(|c: char| !c.is_ascii_digit() && !",.".contains(c))
            .next()
            .unwrap_or_default();
        let digits = run.trim_end_matches([',', '.']);
        end = at + digits.len();
        let mut groups = digits.split([',', '.']);
        let mut number = groups.next().unwrap_or_default().to_owned();
        groups.for_each(|group| {
            number += &if group.len() == 3 { group.to_owned() } else { format!(".{group}") }
        });
        let rest = text[end..].trim_start_matches(' ');
        let unit =
            rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        let scale = match unit.as_str() {
            "k" | "thousand" => 1e3,
            "million" => 1e6,
            _ => 1.0,
        };
        let is_percent = rest.starts_with('%') || unit == "percent";
        found.extend(
            number.parse().ok().map(|value: f64| (at, Figure { value: value * scale, is_percent })),
        );
    }
    found
}

pub fn values(text: &str) -> Vec<Figure> {
    figures(text).into_iter().map(|(_, figure)| figure).collect()
}

pub fn has_figure(text: &str) -> bool {
    !figures(text).is_empty()
}

/// Whether every figure of `claim` is in `source` too.
pub fn has_figures_of(source: &str, claim: &str) -> bool {
    let wanted = values(claim);
    wanted.is_empty() || {
        let known = values(source);
        wanted.iter().all(|figure| known.contains(figure))
    }
}

pub fn have_same_figures(one: &str, other: &str) -> bool {
    has_figures_of(one, other) && has_figures_of(other, one)
}
