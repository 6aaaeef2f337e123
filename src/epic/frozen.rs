//! The part of a BMAD spec that a person has approved, and that only a person may change.

use std::ops::Range;

const OPEN: &str = "<frozen-after-approval";
const CLOSE: &str = "</frozen-after-approval>";

/// Where the part stands, with its tags.
pub fn span(spec: &str) -> Option<Range<usize>> {
    let starts_a_line =
        |at: &usize| spec[..*at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
    let start = spec.match_indices(OPEN).map(|(at, _)| at).find(starts_a_line)?;
    Some(start..start + spec[start..].find(CLOSE)? + CLOSE.len())
}

/// `now` with the part as it was `before`, or `None` where that is unchanged.
pub fn restored(before: &str, now: &str) -> Option<String> {
    let part = &before[span(before)?];
    match span(now) {
        Some(span) if now[span.clone()] == *part => None,
        Some(span) => Some([&now[..span.start], part, &now[span.end..]].concat()),
        // With its tags gone, nothing shows which words took its place.
        None => Some(before.to_owned()),
    }
}
