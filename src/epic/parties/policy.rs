//! Whether a change passes. Code decides this from the findings and the votes; no model does.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{Finding, Severity};
use crate::text;

/// With more findings than this in all, every MEDIUM must be fixed too.
const TOLERATED: usize = 5;

/// One problem, and all who found it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Merged {
    #[serde(flatten)]
    pub finding: Finding,
    pub found_by: Vec<String>,
}

/// Every problem found, numbered from 1 in the order found.
///
/// Merging lowers the count and can pass a change, so it takes the same words, or the word of
/// as many reviewers as it takes to approve. A merged finding has the highest severity that anyone gave it.
#[derive(Debug, Default)]
pub struct Findings {
    pub all: Vec<Merged>,
    by_words: HashMap<String, usize>,
}

impl Findings {
    /// Gives its number.
    pub fn add(&mut self, reviewer: &str, finding: Finding) -> usize {
        let slug = text::slug(&finding.what);
        let words: Vec<_> =
            slug.split('-').filter(|word| !["a", "an", "the"].contains(word)).collect();
        let new = Merged { finding, found_by: vec![reviewer.to_owned()] };
        let at = *self.by_words.entry(words.join(" ")).or_insert(self.all.len());
        match self.all.get_mut(at) {
            Some(known) => known.absorb(new),
            None => self.all.push(new),
        }
        at + 1
    }

    /// `claims` has, for each reviewer, the groups of numbers that they called one problem.
    pub fn merged(self, claims: &[Vec<BTreeSet<usize>>], needed: usize) -> Vec<Merged> {
        let named: BTreeSet<_> = claims.iter().flatten().flatten().copied().collect();
        let agreed = |one: usize, other: usize| {
            let says_so = |groups: &&Vec<BTreeSet<usize>>| {
                groups.iter().any(|group| group.contains(&one) && group.contains(&other))
            };
            claims.iter().filter(says_so).count() >= needed
        };
        let mut kept: Vec<(usize, Merged)> = Vec::new();
        for (number, one) in (1..).zip(self.all) {
            let twin = named
                .contains(&number)
                .then(|| kept.iter_mut().find(|(first, _)| agreed(*first, number)));
            match twin.flatten() {
                Some((_, first)) => first.absorb(one),
                None => kept.push((number, one)),
            }
        }
        let mut merged: Vec<_> = kept.into_iter().map(|(_, one)| one).collect();
        merged.sort_by_key(|one| one.finding.severity);
        merged
    }
}

impl Merged {
    fn absorb(&mut self, other: Self) {
        if other.finding.severity < self.finding.severity {
            self.finding = other.finding;
        }
        for reviewer in other.found_by {
            if !self.found_by.contains(&reviewer) {
                self.found_by.push(reviewer);
            }
        }
    }
}

/// Those that must be fixed, and those that are only recorded.
pub fn triage(merged: Vec<Merged>) -> (Vec<Merged>, Vec<Merged>) {
    let least = if merged.len() > TOLERATED { Severity::Medium } else { Severity::High };
    merged.into_iter().partition(|one| one.finding.severity <= least)
}

/// The policy, for the findings of a single reviewer.
pub fn must_fix(findings: &[Finding]) -> Vec<Finding> {
    let mut found = Findings::default();
    for finding in findings {
        found.add("", finding.clone());
    }
    triage(found.all).0.into_iter().map(|one| one.finding).collect()
}

pub fn majority(of: usize) -> usize {
    of / 2 + 1
}

#[derive(Debug, Clone, Serialize)]
pub struct Decision {
    /// `Approved`, `Approved with Fixes` or `Rejected`.
    pub verdict: &'static str,
    pub high: usize,
    pub medium: usize,
    pub low: usize,
    pub approvals: usize,
    pub reviewers: usize,
    pub needed: usize,
    pub blocking: Vec<Merged>,
}
