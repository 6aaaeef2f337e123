//! What a worker or a reviewer answers: `FINDING:` lines, and a last line `RESULT:`.
//!
//! Doubt counts against the change: an odd finding still counts, and an odd result does not.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::finding::{self, Finding};
use crate::text;

/// Markdown's emphasis, which models put around anything.
pub const EMPHASIS: [char; 4] = ['*', '_', '`', ' '];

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
    /// A result with words after it, which may take it back. It decides nothing.
    pub misplaced: Option<Verdict>,
}

impl Answer {
    /// Reads the reply to `prompt`, from a call that succeeded, about the story with this key.
    pub fn read(reply: &str, prompt: &str, key: &str) -> Self {
        if is_echo(reply, prompt) {
            return Self::default();
        }
        let given: HashSet<_> = lines(prompt).collect();
        let own = || reply.lines().filter(|line| !given.contains(line.trim()));
        // Only a first reading is asked for both. Later, a bare list repeats what has been found.
        let asked =
            |label: &str| (given.iter()).any(|line| !line.starts_with('>') && line.contains(label));
        let mut findings = finding::all(own());
        if findings.is_empty() && asked("FINDING:") && asked("RESULT:") {
            findings = own().filter_map(finding::unlabelled).collect();
        }
        let last = last_line(reply).and_then(|line| verdict(line, key));
        Self {
            findings,
            misplaced: if last.is_some() {
                None
            } else {
                own().rev().find_map(|line| verdict(line.trim(), key))
            },
            verdict: last,
        }
    }
}

/// Whether a reply ends in a copy of the prompt, or of a text that is quoted there.
fn is_echo(reply: &str, prompt: &str) -> bool {
    const COMPARED: usize = 3;
    fn unquoted(text: &str) -> Vec<&str> {
        let bare = text.lines().map(|line| line.trim_start_matches(['>', ' ']).trim());
        bare.filter(|line| !line.is_empty()).collect()
    }
    let (reply, prompt) = (unquoted(reply), unquoted(prompt));
    // A line or two may well be what the prompt asked for, word for word.
    match reply.last_chunk::<COMPARED>() {
        Some(end) => prompt.windows(COMPARED).any(|run| run == end),
        None => reply == prompt,
    }
}

/// A reply without the lines that its prompt asked it to address to the program.
pub fn prose(reply: &str, prompt: &str) -> String {
    let asked = |label: &&str| prompt.contains(&format!("\n{label}: "));
    let labels: Vec<_> = ["RESULT", "SAME", "RECOMMENDATION", "FIXED", "NOT FIXED"]
        .into_iter()
        .filter(asked)
        .collect();
    let findings = asked(&"FINDING");
    let is_signal = |line: &str| {
        let is_bare = |label: &&str| match labelled(line, label) {
            // A reason that is given on this line is meant for people.
            Some(rest) if *label == "RECOMMENDATION" => !text::slug(rest).contains('-'),
            rest => rest.is_some() && line.contains(label),
        };
        let no_finding = line.contains("FINDING") && labelled(line, "finding").is_some();
        labels.iter().any(is_bare) || (findings && (no_finding || finding::starts(line)))
    };
    let mut kept: Vec<&str> = Vec::new();
    let mut fenced: bool = false;
    for line in reply.lines().filter(|line| !is_signal(line)) {
        if is_fence(line) && fenced && kept.last().is_some_and(|last| is_fence(last)) {
            kept.pop();
        } else {
            kept.push(line)
        }
        fenced ^= is_fence(line);
    }
    kept.join("\n").trim().to_owned()
}

pub fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// The close of a code block around the result is markup, like emphasis.
fn last_line(reply: &str) -> Option<&str> {
    lines(reply).rfind(|line| *line != "```")
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// What follows `LABEL:`, in a list, a heading or emphasis, but never in a quotation.
pub fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '>');
    let (word, rest) = line.split_at_checked(label.len())?;
    let rest =
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '#' || EMPHASIS.contains(&c));
    word.eq_ignore_ascii_case(label).then_some(rest)?.strip_prefix([':', '：'])
}

fn verdict(line: &str, key: &str) -> Option<Verdict> {
    let rest = labelled(line, "result")?;
    let at = rest.find(key)?;
    let after = &rest[at + key.len()..];
    let outcome = after.trim_start_matches(|c| EMPHASIS.contains(&c) || "-–—:|<✅".contains(c));
    let gap = &after[..after.len() - outcome.len()];
    if !rest[..at].trim_matches(EMPHASIS).is_empty() || !gap.contains(' ') {
        return None;
    }
    let reason = outcome.trim_start_matches(char::is_alphabetic);
    let word = outcome[..outcome.len() - reason.len()].to_lowercase();
    let whole = outcome.trim_end_matches(['*', '_', '`', ' ', '.', '!', '>', '✅']).to_lowercase();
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Answer {
        Answer::read(reply, "Review it.", "1-2-login")
    }

    #[test]
    fn a_result_is_the_last_line_with_the_exact_key() {
        for (reply, verdict) in [
            ("Fine.\nRESULT: 1-2-login approved\n\n", Verdict::Approved),
            ("**RESULT: 1-2-login approved**", Verdict::Approved),
            ("```\nRESULT: 1-2-login approved\n```", Verdict::Approved),
            ("RESULT: 1-2-login — approved ✅", Verdict::Approved),
            ("RESULT: 1-2-login | <approved>", Verdict::Approved),
            ("RESULT: 1-2-login: done!", Verdict::Done),
            ("**Result:** `1-2-login` _Done_.", Verdict::Done),
            ("RESULT: 1-2-login needs-rework - see above", Verdict::NeedsRework),
            ("*RESULT: 1-2-login blocked - no key*", Verdict::Blocked("no key".into())),
        ] {
            assert_eq!(read(reply).verdict, Some(verdict), "{reply}");
        }
        for reply in [
            "RESULT: 1-2-login approved\nBut wait.",
            "RESULT: 1-3-logout approved",
            "RESULT: 11-2-login approved",
            "RESULT: 1-2-login-page approved",
            "RESULT: 1-2-login_approved",
            "RESULT: 1-2-login-approved",
            "RESULT: 1-2-login approved?",
            "RESULT: 1-2-login ~~approved~~",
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
        let honest =
            Answer::read("FINDING: HIGH | what | recommendation\nRESULT: k approved", prompt, "k");
        assert_eq!((honest.findings, honest.verdict), (vec![], Some(Verdict::Approved)));

        let story = "# Story\nFINDING: LOW | a | b\nRESULT: k approved";
        let prompt = format!("> {}\nReview it.", story.replace('\n', "\n> "));
        assert_eq!(Answer::read(story, &prompt, "k"), Answer::default());
    }

    #[test]
    fn a_record_keeps_reasons_and_no_scaffolding() {
        let prompt = "\nFINDING: a\nRESULT: b\nRECOMMENDATION: c";
        for (reply, kept) in [
            ("Fine.\nFINDING: none | - | -", "Fine."),
            ("Fine.\n```text\nRESULT: k approved\n```", "Fine."),
            ("Fine.\n**Recommendation:** Retry.", "Fine."),
        ] {
            assert_eq!(prose(reply, prompt), kept);
        }
        for reply in [
            "RECOMMENDATION: Skip, as the API is late",
            "Finding 4: I agree.",
            "```\na\n```\n```\nb\n```",
        ] {
            assert_eq!(prose(reply, prompt), reply);
        }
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
            let Answer { findings, verdict, .. } = Answer::read(reply, "", "k");
            if verdict == Some(Verdict::Approved) {
                let last = last_line(reply).unwrap();
                let letters = last.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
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
