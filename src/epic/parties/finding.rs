//! Findings, as reviewers write them: the line that was asked for, and the forms that it drifts into.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::answer::{EMPHASIS, is_fence, labelled};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    High,
    Medium,
    Low,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub what: String,
    /// Can be empty.
    pub recommendation: String,
}

impl Finding {
    /// The finding for a file to which a change adds a secret.
    pub fn of_leak((file, secret): &(String, String)) -> Self {
        Self {
            severity: Severity::High,
            what: format!("{file} holds {secret}"),
            recommendation: "Take it out of what git tracks, and read it from the environment"
                .to_owned(),
        }
    }
}

/// Every `FINDING:` line, with the lines that carry it on.
pub fn all<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Finding> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_signal = |line: &str| {
        starts(line)
            || ["result", "same", "fixed", "not fixed"]
                .iter()
                .any(|label| labelled(line, label).is_some())
    };
    let mut lines = lines.peekable();
    let mut found = Vec::new();
    let mut fenced = false;
    while let Some(first) = lines.next() {
        fenced ^= is_fence(first);
        if !starts(first) {
            continue;
        }
        let heading = first.trim_start().starts_with('#');
        let mut whole = first.trim().to_owned();
        let mut unfinished =
            one(&whole).is_some_and(|one| one.what.is_empty()) || whole.ends_with([':', '|']);
        let (mut more, mut code) = (String::new(), false);
        while let Some(line) = lines.next_if(|line| {
            let below =
                (heading || unfinished) && !line.starts_with('#') && unlabelled(line).is_none();
            let belongs = if is_fence(line) {
                !fenced
            } else {
                code || below || line.trim().is_empty() || indent(line) > indent(first)
            };
            belongs && !is_signal(line)
        }) {
            code ^= is_fence(line);
            match line.trim() {
                "" => unfinished &= more.is_empty(),
                _ if is_fence(line) => more += if code { " `" } else { "`" },
                words if words.starts_with("| ") && more.is_empty() && !code => {
                    whole += &format!(" {words}")
                }
                words if more.ends_with(" `") => more += words,
                words => more += &format!(" {words}"),
            }
        }
        // A block that is still open holds further findings, and none of this one.
        fenced |= code;
        let more = more.strip_suffix(" `").unwrap_or(&more);
        found.extend(one(&whole).map(|mut finding| {
            let end = if finding.recommendation.is_empty() {
                &mut finding.what
            } else {
                &mut finding.recommendation
            };
            *end = text::one_line(&format!("{end}{more}"));
            finding
        }));
    }
    found
}

pub fn starts(line: &str) -> bool {
    one(line.trim()).is_some()
}

/// A table's row, or a line that starts with a severity in capitals, as in `- **HIGH:** …`.
pub fn unlabelled(line: &str) -> Option<Finding> {
    let is_severity = |word: &str| ["HIGH", "MEDIUM", "LOW"].contains(&word);
    let bare = |cell: &str| cell.trim_matches(|c: char| !c.is_alphabetic()).to_owned();
    let line = line.trim();
    if line.starts_with('|') {
        let (severity, words): (Vec<&str>, Vec<&str>) = (cells(line).into_iter())
            .filter(|cell| !bare(cell).is_empty())
            .partition(|cell| is_severity(&bare(cell)));
        let [severity] = severity[..] else {
            return None;
        };
        return if words.is_empty() {
            None
        } else {
            one(&format!("FINDING: {} | {}", bare(severity), words.join(" | ")))
        };
    }
    let start = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '>');
    let after = start.trim_start_matches(char::is_alphabetic);
    let set_off = after.starts_with("**")
        || after.trim_start_matches(EMPHASIS).starts_with([':', '|', ']', '-', '–', '—']);
    if !set_off || !is_severity(&start[..start.len() - after.len()]) {
        return None;
    }
    one(&format!("FINDING: {start}"))
        .filter(|found| found.what.starts_with(|c: char| !c.is_ascii_digit()))
}

/// The parts between bars. A bar in a code span is code.
fn cells(line: &str) -> Vec<&str> {
    let paired = line.matches('`').count().is_multiple_of(2);
    let mut code = false;
    let mut bars = Vec::new();
    for (at, c) in line.char_indices() {
        code ^= c == '`' && paired;
        if c == '|'
            && !code
            && !line[..at].ends_with(['|', '\\'])
            && !line[at + 1..].starts_with('|')
        {
            bars.push(at);
        }
    }
    // Code has bars outside spans too, so those with a space beside them are preferred.
    let spaced = |at: &usize| line[..*at].ends_with(' ') || line[at + 1..].starts_with(' ');
    if bars.iter().any(spaced) {
        bars.retain(spaced);
    }
    let starts = [0].into_iter().chain(bars.iter().map(|at| at + 1));
    let ends = bars.iter().copied().chain([line.len()]);
    starts
        .zip(ends)
        .map(|(from, to)| line[from..to].trim())
        .filter(|cell| !cell.is_empty())
        .collect()
}

/// Whether these words say only that there is nothing to report.
fn is_nothing(words: &str) -> bool {
    const EMPTY: &str = "no new further other more additional issue issues finding findings problem problems found to report";
    let slug = text::slug(words);
    let mut words = slug.split('-');
    slug == "n-a"
        || slug == "none"
        || (matches!(words.next(), Some("no" | "none" | "nothing"))
            && words.all(|word| EMPTY.split(' ').any(|empty| empty == word)))
}

fn one(line: &str) -> Option<Finding> {
    // In `Finding 2 (HIGH): …` the severity stands before the colon.
    let early = || {
        let (label, rest) = line.split_once(['(', '['])?;
        labelled(&format!("{label}:"), "finding").filter(|after| after.is_empty())?;
        let word = rest.split_once([')', ']'])?.0;
        Severity::named(word).map(|_| rest)
    };
    let rest = labelled(line, "finding").or_else(early)?;
    let rest = labelled(rest, "severity").unwrap_or(rest);
    let rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    let after = rest.trim_start_matches(char::is_alphanumeric);
    let word = &rest[..rest.len() - after.len()];
    let first = rest.split('|').next().unwrap_or_default();
    // Of `LOW/MEDIUM`, the graver.
    let scale: Option<Vec<Severity>> = text::slug(first).split('-').map(Severity::named).collect();
    let (severity, rest) = match (scale, Severity::named(word)) {
        (Some(scale), _) => (scale.into_iter().min()?, &rest[first.len()..]),
        (_, Some(severity)) if !after.starts_with('-') => (severity, after),
        _ if word.eq_ignore_ascii_case("none") || is_nothing(first) => return None,
        _ if rest.contains('|') => (Severity::High, rest),
        _ => return None,
    };
    let rest = rest.trim_start_matches(['*', '_', '`', ']', ')', '>']);
    let rest = rest.strip_prefix(":**").unwrap_or(rest);
    let mut rest = rest.trim_start_matches(['|', ':', '-', '–', '—', ' ']);
    // The close of an emphasis that opened before the label.
    let opened = &line[..line.len() - line.trim_start_matches(|c: char| !c.is_alphabetic()).len()];
    let marks = opened.rsplit(' ').next().unwrap_or_default();
    if !marks.is_empty() && rest.matches(marks).count() % 2 == 1 {
        rest = rest.strip_suffix(marks).unwrap_or(rest);
    }
    let mut cells = cells(rest);
    let recommendation = if cells.len() > 1 { cells.pop()? } else { "" };
    Some(Finding {
        severity,
        what: text::one_line(&cells.join(" | ")),
        recommendation: text::one_line(recommendation),
    })
    .filter(|found| !is_nothing(&found.what))
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::High, Self::Medium, Self::Low];

    /// Ours, and the words of other scales that models fall back on.
    pub fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "high" | "critical" | "blocker" | "major" => Some(Self::High),
            "medium" | "med" | "moderate" => Some(Self::Medium),
            "low" | "minor" | "nit" | "info" => Some(Self::Low),
            _ => None,
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::High => "HIGH",
            Self::Medium => "MEDIUM",
            Self::Low => "LOW",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.severity, self.what)?;
        match self.recommendation.as_str() {
            "" => Ok(()),
            recommendation => write!(f, " — {recommendation}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Answer;
    use super::*;

    fn read(reply: &str) -> Answer {
        Answer::read(reply, "FINDING: <severity>\nRESULT: k <verdict>", "k")
    }

    fn found(reply: &str) -> Vec<String> {
        let findings = read(&format!("{reply}\n\nRESULT: k approved")).findings;
        findings.iter().map(Finding::to_string).collect()
    }

    #[test]
    fn findings_are_read_as_models_write_them() {
        for line in [
            "FINDING: HIGH | `a || b` is unchecked | call `check`",
            "**FINDING:** HIGH | `a || b` is unchecked | call `check`",
            "- **FINDING: HIGH | `a || b` is unchecked | call `check`**",
            "2. _Finding #2_: **[High]** | `a || b` is unchecked | call `check` |",
            "### FINDING: critical - `a || b` is unchecked | call `check`",
        ] {
            let found: Vec<_> = read(line).findings.iter().map(Finding::to_string).collect();
            assert_eq!(found, ["HIGH: `a || b` is unchecked — call `check`"], "{line}");
        }
        assert_eq!(read("FINDING: low|name|rename").findings[0].to_string(), "LOW: name — rename");
        assert_eq!(read("FINDING: MEDIUM | slow").findings[0].to_string(), "MEDIUM: slow");
    }

    #[test]
    fn an_unknown_severity_is_high_and_prose_is_no_finding() {
        assert_eq!(read("FINDING: P0 | leak | close it").findings[0].severity, Severity::High);
        assert_eq!(read("FINDING: Low-level leak | close it").findings[0].severity, Severity::High);
        for line in [
            "FINDING: none",
            "FINDING: N/A | - | -",
            "FINDING: LOW | None | None",
            "FINDING: No issues found | - | -",
            "FINDING: LOW | No new findings. | None",
            "- **HIGH:** none",
            "HIGH: 0, MEDIUM: 0, LOW: 0",
            "| HIGH | 0 |",
            "| HIGH | MEDIUM | LOW |",
            "| Injection | High | covered by a test |",
            "High: nothing that I can see",
            "HIGH findings are absent.",
            "> - HIGH: leak",
            "Findings: two",
            "Finding: it is fine",
            "My FINDING: HIGH | a | b",
            "> FINDING: HIGH | a | b",
        ] {
            assert_eq!(read(line).findings, [], "{line}");
        }
    }

    #[test]
    fn a_finding_in_another_form_still_counts() {
        for (reply, finding) in [
            (
                "| # | Severity | What | Fix |\n|---|---|---|---|\n| 1 | **HIGH** | leak | close |",
                "HIGH: leak — close",
            ),
            ("| 1 | leak | HIGH | close |", "HIGH: leak — close"),
            ("HIGH | leak | close", "HIGH: leak — close"),
            ("- **HIGH:** leak", "HIGH: leak"),
            ("1. [MEDIUM] leak", "MEDIUM: leak"),
            ("**Finding 1 (High):** leak", "HIGH: leak"),
            ("FINDING: Severity: LOW | a | b", "LOW: a — b"),
            ("FINDING: LOW/MEDIUM | a | b", "MEDIUM: a — b"),
            ("FINDING: HIGH | No tests | Add", "HIGH: No tests — Add"),
            ("FINDING: LOW | `a | b` is odd | Use `c | d`", "LOW: `a | b` is odd — Use `c | d`"),
            ("FINDING: LOW | a | b\n\nIn sum:\n| LOW | a, again | b |", "LOW: a — b"),
        ] {
            assert_eq!(found(reply), [finding], "{reply}");
        }
        let restated = Answer::read("- HIGH: the leak stands", "FINDING: <severity>", "k");
        assert_eq!(restated.findings, []);
    }

    #[test]
    fn a_finding_keeps_the_lines_that_carry_it_on() {
        for (reply, findings) in [
            (
                "FINDING: HIGH | sum | Use:\n```py\na - b\n```\n\nThanks.",
                &["HIGH: sum — Use: `a - b`"][..],
            ),
            (
                "1. FINDING: LOW | odd\n   | rename\n2. FINDING: LOW | a | b\n   and c",
                &["LOW: odd — rename", "LOW: a — b and c"],
            ),
            (
                "### FINDING: MEDIUM\n\nEmpty carts.\n\nReject them.\n## Verdict",
                &["MEDIUM: Empty carts. Reject them."],
            ),
            ("FINDING: HIGH\nIt leaks.\n\nThanks.", &["HIGH: It leaks."]),
            ("```\nFINDING: LOW | a | b\n```\nThanks.", &["LOW: a — b"]),
            (
                "FINDING: LOW | a | b\n\n```\nFINDING: LOW | c | d\n```\nThanks.",
                &["LOW: a — b", "LOW: c — d"],
            ),
        ] {
            assert_eq!(found(reply), findings, "{reply}");
        }
    }
}
