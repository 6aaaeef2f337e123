//! The findings of earlier reviews, and what a later reviewer says has become of each.

use std::collections::BTreeSet;

use crate::epic::parties::{Finding, answer};

/// What one reviewer has said so far, by the findings' numbers from 1.
#[derive(Debug, Clone, Default)]
pub struct Earlier {
    fixed: BTreeSet<usize>,
    open: BTreeSet<usize>,
}

impl Earlier {
    pub const TITLE: &str = "Earlier findings, which the developer was asked to fix";

    /// The list for a prompt. It has no severities, so that a reviewer who repeats a line of it
    /// does not make a new finding.
    pub fn listed(findings: &[Finding]) -> String {
        (1..)
            .zip(findings)
            .map(|(number, finding)| format!("{number}. {}\n", finding.what))
            .collect()
    }

    /// Takes note of a reply's `FIXED:` and `NOT FIXED:` lines.
    pub fn hear(&mut self, reply: &str, count: usize) {
        for line in reply.lines() {
            for (label, is_fixed) in [("fixed", true), ("not fixed", false)] {
                let list = answer::labelled(line, label)
                    .unwrap_or_default()
                    .to_lowercase()
                    .replace(" and ", ",");
                let is_all = list.trim_matches(|c: char| !c.is_alphanumeric()) == "all";
                // A number in a remark after the list is no finding's.
                let bare = list.split(char::is_alphabetic).next().unwrap_or_default();
                let named: Vec<_> = bare
                    .split(|c: char| !c.is_ascii_digit())
                    .filter_map(|digits| digits.parse().ok())
                    .collect();
                for number in (1..=count).filter(|number| is_all || named.contains(number)) {
                    self.note(number, is_fixed);
                }
            }
        }
    }

    pub fn note(&mut self, number: usize, is_fixed: bool) {
        if is_fixed { &mut self.fixed } else { &mut self.open }.insert(number);
    }

    /// The findings that this reviewer says are still there.
    pub fn open(&self, findings: &[Finding]) -> Vec<Finding> {
        self.open.iter().filter_map(|number| findings.get(number - 1).cloned()).collect()
    }

    /// Those findings that `needed` of the reviewers call fixed and none calls open, and those of
    /// which too little was said either way.
    pub fn settle(
        reviewers: &[&Self],
        needed: usize,
        findings: &[Finding],
    ) -> (Vec<Finding>, Vec<Finding>) {
        let (mut fixed, mut unconfirmed) = (Vec::new(), Vec::new());
        for (number, finding) in (1..).zip(findings) {
            if reviewers.iter().all(|reviewer| !reviewer.open.contains(&number)) {
                let confirmed =
                    reviewers.iter().filter(|reviewer| reviewer.fixed.contains(&number)).count();
                if confirmed >= needed { &mut fixed } else { &mut unconfirmed }
                    .push(finding.clone());
            }
        }
        (fixed, unconfirmed)
    }
}

pub(super) fn unconfirmed_note(finding: &Finding) -> String {
    format!("An earlier finding was not confirmed as fixed: {finding}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::epic::parties::Severity;

    #[test]
    fn only_what_a_reviewer_calls_fixed_is_fixed() {
        let findings = ["a", "b", "c", "d"].map(|what| Finding {
            severity: Severity::High,
            what: what.to_owned(),
            recommendation: String::new(),
        });
        let mut earlier = Earlier::default();
        earlier.hear("**FIXED:** 1 and #2, see line 4\n- Not fixed: 2\n> FIXED: 3\nFIXED: none", 4);
        let (fixed, unconfirmed) = Earlier::settle(&[&earlier], 1, &findings);
        assert_eq!((&fixed[..], &unconfirmed[..]), (&findings[..1], &findings[2..]));
        assert_eq!(earlier.open(&findings), findings[1..2]);
    }
}
