//! What a worker or a reviewer answers: `FINDING:` lines, and a last line `RESULT:`.
//!
//! Doubt counts against the change: an odd finding still counts, and an odd result does not.

use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fmt;

/// Markdown's emphasis, which models put around anything.
const EMPHASIS: [char; 4] = ['*', '_', '`', ' '];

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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Done,
    Blocked(String),
    Approved,
    NeedsRework,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    pub findings: Vec<Finding>,
    pub verdict: Option<Verdict>,
}

impl Answer {
    /// Reads the reply to `prompt`, from a call that succeeded, about the story with this key.
    pub fn read(reply: &str, prompt: &str, key: &str) -> Self {
        if is_echo(reply, prompt) {
            return Self::default();
        }
        let given: HashSet<&str> = lines(prompt).collect();
        Self {
            findings: lines(reply)
                .filter(|line| !given.contains(line))
                .filter_map(finding)
                .collect(),
            verdict: lines(reply).next_back().and_then(|line| verdict(line, key)),
        }
    }
}

/// Whether a reply ends in a copy of the prompt, or of a text that is quoted there.
fn is_echo(reply: &str, prompt: &str) -> bool {
    const COMPARED: usize = 3;
    fn unquoted(text: &str) -> Vec<&str> {
        let bare = text
            .lines()
            .map(|line| line.trim_start_matches(['>', ' ']).trim());
        bare.filter(|line| !line.is_empty()).collect()
    }
    let (reply, prompt): (Vec<&str>, Vec<&str>) = (unquoted(reply), unquoted(prompt));
    // A line or two may well be what the prompt asked for, word for word.
    match reply.last_chunk::<COMPARED>() {
        Some(end) => prompt.windows(COMPARED).any(|run| run == end),
        None => reply == prompt,
    }
}

/// A reply without the lines that its prompt asked it to address to the program.
pub fn prose(reply: &str, prompt: &str) -> String {
    let asked = |label: &&str| prompt.contains(&format!("\n{label}: "));
    let labels: Vec<&str> = ["RESULT", "SAME", "RECOMMENDATION"]
        .into_iter()
        .filter(asked)
        .collect();
    let findings: bool = asked(&"FINDING");
    let is_signal = |line: &str| {
        (findings && finding(line).is_some())
            || labels
                .iter()
                .any(|label| line.contains(label) && labelled(line, label).is_some())
    };
    let kept: Vec<&str> = reply.lines().filter(|line| !is_signal(line)).collect();
    kept.join("\n").trim().to_owned()
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// What follows `LABEL:`, in a list, a heading or emphasis, but never in a quotation.
pub fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let line: &str = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '>');
    let (word, rest) = line.split_at_checked(label.len())?;
    let rest: &str =
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '#' || EMPHASIS.contains(&c));
    rest.strip_prefix([':', '：'])
        .filter(|_| word.eq_ignore_ascii_case(label))
}

fn finding(line: &str) -> Option<Finding> {
    let rest: &str = labelled(line, "finding")?.trim_start_matches(|c: char| !c.is_alphanumeric());
    let after: &str = rest.trim_start_matches(char::is_alphanumeric);
    let word: &str = &rest[..rest.len() - after.len()];
    let (severity, rest): (Severity, &str) = match Severity::named(word) {
        Some(severity) if !after.starts_with('-') => (severity, after),
        _ if ["none", "n"].contains(&word.to_lowercase().as_str()) => return None,
        _ if rest.contains('|') => (Severity::High, rest),
        _ => return None,
    };
    let rest: &str = rest.trim_start_matches(['*', '_', '`', ']', ')', '>']);
    let rest: &str = rest.trim_start_matches(['|', ':', '-', '–', '—', ' ']);
    // Code has bars too, so one with a space on each side is preferred.
    let (what, recommendation): (&str, &str) = rest
        .rsplit_once(" | ")
        .or_else(|| {
            rest.split_once('|')
                .filter(|(_, more)| !more.starts_with('|'))
        })
        .unwrap_or((rest, ""));
    let cell = |words: &str| {
        let words: &str = words.trim_matches(['|', ' ']);
        // The close of an emphasis that opened before the label.
        let opened: &str =
            &line[..line.len() - line.trim_start_matches(|c: char| !c.is_alphabetic()).len()];
        let marks: &str = opened.rsplit(' ').next().unwrap_or_default();
        let unpaired: bool =
            !marks.is_empty() && line.ends_with(marks) && words.matches(marks).count() % 2 == 1;
        text::one_line(
            words
                .strip_suffix(marks)
                .filter(|_| unpaired)
                .unwrap_or(words),
        )
    };
    Some(Finding {
        severity,
        what: cell(what),
        recommendation: cell(recommendation),
    })
    .filter(|found| !["none", "n-a"].contains(&text::slug(&found.what).as_str()))
}

fn verdict(line: &str, key: &str) -> Option<Verdict> {
    let rest: &str = labelled(line, "result")?;
    let at: usize = rest.find(key)?;
    let after: &str = &rest[at + key.len()..];
    let outcome: &str = after.trim_start_matches(EMPHASIS);
    let gap: &str = &after[..after.len() - outcome.len()];
    if !rest[..at].trim_matches(EMPHASIS).is_empty() || !gap.contains(' ') {
        return None;
    }
    let reason: &str = outcome.trim_start_matches(char::is_alphabetic);
    let word: String = outcome[..outcome.len() - reason.len()].to_lowercase();
    let whole: String = outcome
        .trim_end_matches(['*', '_', '`', ' ', '.'])
        .to_lowercase();
    match whole.as_str() {
        "done" => Some(Verdict::Done),
        "approved" => Some(Verdict::Approved),
        _ if word == "blocked" => Some(Verdict::Blocked(text::one_line(
            reason
                .trim_start_matches(['-', '–', '—', ':', '*', '_', ' '])
                .trim_end_matches(['*', '_']),
        ))),
        _ if text::slug(outcome).starts_with("needs-rework") => Some(Verdict::NeedsRework),
        _ => None,
    }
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
    use super::*;

    fn read(reply: &str) -> Answer {
        Answer::read(reply, "Review it.", "1-2-login")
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
            let found: Vec<String> = read(line).findings.iter().map(Finding::to_string).collect();
            assert_eq!(
                found,
                ["HIGH: `a || b` is unchecked — call `check`"],
                "{line}"
            );
        }
        assert_eq!(
            read("FINDING: low|name|rename").findings[0].to_string(),
            "LOW: name — rename"
        );
        assert_eq!(
            read("FINDING: MEDIUM | slow").findings[0].to_string(),
            "MEDIUM: slow"
        );
    }

    #[test]
    fn an_unknown_severity_is_high_and_prose_is_no_finding() {
        assert_eq!(
            read("FINDING: P0 | leak | close it").findings[0].severity,
            Severity::High
        );
        assert_eq!(
            read("FINDING: Low-level leak | close it").findings[0].severity,
            Severity::High
        );
        for line in [
            "FINDING: none",
            "FINDING: N/A | - | -",
            "FINDING: LOW | None | None",
            "Findings: two",
            "Finding: it is fine",
            "My FINDING: HIGH | a | b",
            "> FINDING: HIGH | a | b",
        ] {
            assert_eq!(read(line).findings, [], "{line}");
        }
    }

    #[test]
    fn a_result_is_the_last_line_with_the_exact_key() {
        for (reply, verdict) in [
            ("Fine.\nRESULT: 1-2-login approved\n\n", Verdict::Approved),
            ("**RESULT: 1-2-login approved**", Verdict::Approved),
            ("**Result:** `1-2-login` _Done_.", Verdict::Done),
            (
                "RESULT: 1-2-login needs-rework - see above",
                Verdict::NeedsRework,
            ),
            (
                "*RESULT: 1-2-login blocked - no key*",
                Verdict::Blocked("no key".into()),
            ),
        ] {
            assert_eq!(read(reply).verdict, Some(verdict), "{reply}");
        }
        for reply in [
            "RESULT: 1-2-login approved\nBut wait.",
            "RESULT: 1-3-logout approved",
            "RESULT: 11-2-login approved",
            "RESULT: 1-2-login-page approved",
            "RESULT: 1-2-login_approved",
            "RESULT: approved",
            "RESULT: 1-2-login not approved",
            "RESULT: 1-2-login approved if tests are added",
            "RESULT: 1-2-login approved or needs-rework",
            "> RESULT: 1-2-login approved",
        ] {
            assert_eq!(read(reply).verdict, None, "{reply}");
        }
    }

    #[test]
    fn an_echo_yields_nothing_though_the_prompt_holds_both_forms() {
        let prompt = "Write:\nFINDING: HIGH | what | recommendation\nEnd with:\nRESULT: k approved";
        assert_eq!(
            Answer::read(&format!("You are Ada.\n{prompt}"), prompt, "k"),
            Answer::default()
        );
        let honest = Answer::read(
            "FINDING: HIGH | what | recommendation\nRESULT: k approved",
            prompt,
            "k",
        );
        assert_eq!(
            (honest.findings, honest.verdict),
            (vec![], Some(Verdict::Approved))
        );

        let story = "# Story\nFINDING: LOW | a | b\nRESULT: k approved";
        let prompt = format!("> {}\nReview it.", story.replace('\n', "\n> "));
        assert_eq!(Answer::read(story, &prompt, "k"), Answer::default());
    }

    #[test]
    fn fuzz_result_lines() {
        let fuzzer = crate::fuzz::Fuzzer {
            samples: &[
                "- **FINDING: HIGH | `a || b` | check**\nRESULT: k needs-rework - no",
                "2. _Finding #2_: [low] - name|rename\n**Result:** `k` _approved_.",
                "SAME: 1, 2\nRESULT: k blocked - no key",
            ],
            words: &["RESULT: k ", "FINDING", "approved", "not ", "done", " | "],
            cases: 5_000,
        };
        fuzzer.run(|reply| {
            let Answer { findings, verdict } = Answer::read(reply, "", "k");
            if verdict == Some(Verdict::Approved) {
                let last = lines(reply).next_back().unwrap();
                let letters = last
                    .to_lowercase()
                    .replace(|c: char| !c.is_alphabetic(), "");
                assert_eq!(letters, "resultkapproved");
            }
            for finding in findings.iter().map(Finding::to_string) {
                assert!(!finding.contains(char::is_control));
            }
            let rest = prose(reply, "\nFINDING: \nRESULT: ");
            assert_eq!(Answer::read(&rest, "", "k").findings, []);
            verdict.is_some() || !findings.is_empty()
        });
    }
}
