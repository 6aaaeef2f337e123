//! What was typed for a setting, read as the kind of value it takes. Each error completes the
//! sentence "… must be".

use std::ops::RangeInclusive;

use crate::text;
use crate::yaml::Node;

pub type Read<T> = Result<T, String>;

const WORDS_LIMIT: usize = 10_000;
const LONGEST_SECONDS: u64 = 7 * 86_400;

/// Text as typed: a command's spaces matter.
pub fn words(value: &Node) -> Read<String> {
    match value {
        Node::Text(words) if words.chars().count() > WORDS_LIMIT => {
            Err(format!("at most {WORDS_LIMIT} characters"))
        }
        Node::Text(words) if !words.trim().is_empty() => Ok(words.trim().to_owned()),
        _ => Err("one piece of text".to_owned()),
    }
}

pub fn short_line(value: &Node) -> Read<String> {
    let line = text::one_line(&words(value)?);
    (line.chars().count() <= 100).then_some(line).ok_or_else(|| "at most 100 characters".to_owned())
}

pub fn url(value: &Node) -> Read<String> {
    (words(value).ok())
        .filter(|url| {
            reqwest::Url::parse(url).is_ok_and(|url| ["http", "https"].contains(&url.scheme()))
        })
        .ok_or_else(|| "an address that starts with http:// or https://".to_owned())
}

/// A folder from the project's, which BMAD's settings write after a placeholder.
pub fn folder(value: &Node) -> Read<String> {
    Ok(crate::roster::bmad::from_project_root(&words(value)?))
}

pub fn list(value: &Node) -> Read<Vec<String>> {
    match value {
        Node::Table(_) => Err("a list".to_owned()),
        _ => Ok(value.items()),
    }
}

pub fn switch(value: &Node) -> Read<bool> {
    match text::fold(&value.prose()).as_str() {
        "true" | "yes" | "y" | "on" | "1" => Ok(true),
        "false" | "no" | "n" | "off" | "0" => Ok(false),
        _ => Err("true or false".to_owned()),
    }
}

pub fn choice<T: Copy>(value: &Node, choices: &[(&str, T)]) -> Read<T> {
    let typed = text::fold(&value.prose());
    let chosen = choices.iter().find(|(name, _)| *name == typed);
    chosen.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("one of {}", names.join(", "))
    })
}

pub fn number<T: TryFrom<u64>>(value: &Node, range: RangeInclusive<u64>) -> Read<T> {
    let typed = text::fold(&value.prose());
    let number: Option<u64> = match typed.strip_suffix('k') {
        Some(thousands) => whole(thousands).and_then(|number| number.checked_mul(1_000)),
        None => whole(&typed),
    };
    (number.filter(|number| range.contains(number)))
        .and_then(|number| T::try_from(number).ok())
        .ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
}

/// Seconds, from `90`, `90s`, `15 min` or `2h`.
pub fn seconds(value: &Node) -> Read<u64> {
    let typed = text::fold(&value.prose());
    let (amount, unit) = typed.split_at(typed.find(char::is_alphabetic).unwrap_or(typed.len()));
    let unit: Option<u64> = match unit {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(1),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(60),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(3_600),
        _ => None,
    };
    (whole(amount).zip(unit))
        .and_then(|(amount, unit)| amount.checked_mul(unit))
        .filter(|seconds| (1..=LONGEST_SECONDS).contains(seconds))
        .ok_or_else(|| "a time from 1 second to 7 days, such as 90, 90s, 15m or 2h".to_owned())
}

/// Digits, perhaps grouped in threes. `1,5` and `1.234` mean different things to different
/// people, so they are refused.
fn whole(typed: &str) -> Option<u64> {
    let groups: Vec<_> = typed.trim().split([',', '_', ' ', '\'']).collect();
    let grouped = groups.iter().skip(1).all(|group| group.len() == 3);
    grouped.then(|| groups.concat().parse().ok())?
}
