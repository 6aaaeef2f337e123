//! The review: each reads all of the change alone, then they discuss, then each votes.
//!
//! Only a reviewer who has read every part and then voted for it has approved.

mod approval;
mod earlier;
mod protocol;
mod small;

use std::collections::BTreeSet;

use super::floor::{self, Floor, Material, Stage};
use super::policy::{self, Decision, Findings, Merged};
use super::report::{Body, RecordContent, Row, Table, Voice};
use super::{Finding, Outcome, Record, Severity, Subject, record, window};
use crate::call::{Access, Failure, FailureKind};
use crate::text;

pub use approval::Approval;
pub use earlier::Earlier;

#[derive(Debug, Clone, Copy)]
pub struct Change<'a> {
    pub diff: &'a str,
    /// Each names something that the diff lacks.
    pub notes: &'a [String],
    /// What the program itself has found, such as a secret in the source.
    pub found: &'a [Finding],
    /// What earlier reviews of this change asked the developer to fix.
    pub earlier: &'a [Finding],
    pub consensus_required: bool,
}

struct Panel {
    key: String,
    reviewers: Vec<Reviewer>,
    findings: Findings,
    earlier: Vec<Finding>,
    discussion: Vec<Voice>,
}

struct Reviewer {
    label: String,
    stance: Stance,
    findings: Vec<Row>,
    /// The parts of which they said, reading alone, that they need rework.
    objected: usize,
    /// Groups of findings that they hold to be one problem.
    same: Vec<BTreeSet<usize>>,
    earlier: Earlier,
}

#[derive(Debug, Clone, PartialEq)]
enum Stance {
    /// They have read all that there was to read so far.
    Reading,
    Approved,
    NeedsRework,
    NoVerdict,
    Failed(Failure),
}

impl Panel {
    /// A reviewer who has missed a part cannot approve, so no more calls are spent on them.
    fn reading(&self) -> Vec<usize> {
        (0..self.reviewers.len())
            .filter(|at| self.reviewers[*at].stance == Stance::Reading)
            .collect()
    }

    fn report(&mut self, at: usize, finding: Finding) {
        let reviewer = &mut self.reviewers[at];
        if !reviewer.findings.iter().any(|row| row.finding == finding) {
            let number = self.findings.add(&reviewer.label, finding.clone());
            reviewer.findings.push(Row { number, finding });
        }
    }
}

pub async fn review(
    mut floor: Floor<'_, impl Stage>,
    story: &Subject,
    change: Change<'_>,
) -> Result<Outcome, Failure> {
    floor.task = "code-review";
    floor.access = Access::ReadOnly;
    floor.setting = format!("You are reviewing the code of the story {}.", story.key);
    let beside = [
        Material::new("Notes on the change", change.notes.join("\n")),
        Material::new(
            Earlier::TITLE,
            if floor.small {
                String::new()
            } else {
                Earlier::listed(change.earlier)
            },
        ),
    ];
    let beside_size: usize = beside
        .iter()
        .map(|material| window::size(&material.text))
        .sum();
    floor.budget -= beside_size.min(floor.budget / 2);
    let for_diff = floor.budget - floor.budget / 4;
    floor::within_limit("The diff", window::size(change.diff).div_ceil(for_diff))?;
    let share = floor
        .budget
        .saturating_sub(window::size(change.diff))
        .clamp(floor.budget / 4, floor.budget / 2);
    let text = floor
        .fitted(floor.story(story, &[record::REVIEW]), share)
        .await?;
    let parts = window::split_diff(change.diff, floor.budget - window::size(&text.text));
    if parts.len() > 1 {
        floor.note(format!(
            "The diff was too long for the model's window, and was read in {} parts.",
            parts.len()
        ));
    }
    change
        .notes
        .iter()
        .for_each(|note| floor.note(note.clone()));

    let reviewer = |label: String| Reviewer {
        label,
        stance: Stance::Reading,
        findings: Vec::new(),
        objected: 0,
        same: Vec::new(),
        earlier: Earlier::default(),
    };
    let mut panel = Panel {
        key: story.key.clone(),
        reviewers: floor.labels().into_iter().map(reviewer).collect(),
        findings: Findings::default(),
        earlier: change.earlier.to_vec(),
        discussion: Vec::new(),
    };
    for finding in change.found {
        panel.findings.add("gaia-party", finding.clone());
    }
    for (index, part) in parts.iter().enumerate() {
        let place = match parts.len() {
            1 => String::new(),
            count => format!(", part {} of {count}", index + 1),
        };
        let material = [
            &[
                text.clone(),
                Material::new(format!("The change{place}"), part),
            ][..],
            &beside,
        ]
        .concat();
        let title = format!("Reading alone{place}");
        if floor.small {
            small::read(&mut floor, &mut panel, &title, &material).await?
        } else {
            protocol::read(&mut floor, &mut panel, &title, &material, parts.len() > 1).await?
        }
    }
    for at in 0..panel.reviewers.len() {
        for finding in panel.reviewers[at].earlier.open(change.earlier) {
            panel.report(at, finding);
        }
    }
    let mut material = vec![text];
    if window::size(&material[0].text) + window::size(change.diff) <= floor.budget / 2 {
        material.push(Material::new("The change", change.diff));
    }
    if floor.small {
        small::deliberate(&mut floor, &mut panel, &material).await?
    } else {
        protocol::deliberate(&mut floor, &mut panel, &material, parts.len()).await?
    }
    Ok(judge(&mut floor, panel, story, change))
}

fn judge(
    floor: &mut Floor<'_, impl Stage>,
    panel: Panel,
    story: &Subject,
    change: Change,
) -> Outcome {
    let Panel {
        reviewers,
        findings,
        discussion,
        key,
        ..
    } = panel;
    let most = policy::majority(reviewers.len());
    let needed = if change.consensus_required {
        reviewers.len()
    } else {
        most
    };
    let claims: Vec<Vec<BTreeSet<usize>>> = reviewers
        .iter()
        .map(|reviewer| reviewer.same.clone())
        .collect();
    let merged = findings.merged(&claims, needed);
    let [high, medium, low] = Severity::ALL.map(|severity| {
        merged
            .iter()
            .filter(|one| one.finding.severity == severity)
            .count()
    });
    let (blocking, remaining) = policy::triage(merged);
    let approvals = reviewers
        .iter()
        .filter(|reviewer| reviewer.stance == Stance::Approved)
        .count();
    let passed = blocking.is_empty() && approvals >= needed;

    let mut reasons = Vec::new();
    if let Some(worst) = blocking.first() {
        let worst = text::shorten(
            &format!("{}: {}", worst.finding.severity, worst.finding.what),
            120,
        );
        reasons.push(format!(
            "{} must be fixed ({worst})",
            text::count(blocking.len(), "finding")
        ));
    }
    if approvals < needed {
        let others = reviewers
            .iter()
            .filter(|reviewer| reviewer.stance != Stance::Approved);
        let others: Vec<String> = others
            .map(|reviewer| format!("{}: {}", reviewer.label, reviewer.stance.words()))
            .collect();
        reasons.push(format!(
            "{approvals} of {} approved, {needed} needed ({})",
            reviewers.len(),
            others.join(", ")
        ));
    }
    let absent: Vec<&Failure> = reviewers
        .iter()
        .filter_map(|reviewer| reviewer.stance.failure())
        .collect();
    let undecided = !passed && blocking.is_empty() && approvals + absent.len() >= needed;
    if let Some(failure) = absent.first().filter(|_| undecided) {
        // Those who were not there could have passed the change, so there is no verdict to record.
        return Outcome {
            brief: format!("{}: {}", reasons.join("; "), failure.cause),
            ..Outcome::from((*failure).clone())
        };
    }
    let said: Vec<_> = reviewers.iter().map(|reviewer| &reviewer.earlier).collect();
    let (fixed, unconfirmed) = Earlier::settle(&said, needed, change.earlier);
    unconfirmed
        .iter()
        .for_each(|finding| floor.note(earlier::unconfirmed_note(finding)));
    let (verdict, signal) = match (passed, change.earlier) {
        (true, []) => ("Approved", format!("PARTY REVIEW PASSED: {key}")),
        (true, _) => (
            "Approved with Fixes",
            format!(
                "PARTY REVIEW PASSED WITH FIXES: {key} - Fixed {} issues",
                fixed.len()
            ),
        ),
        (false, _) => ("Rejected", failed(&key, &reasons.join("; "))),
    };
    // Where the vote alone has failed the change, the findings are all there is to go on.
    let to_mend = match &blocking[..] {
        [] if !passed => &remaining,
        blocking => blocking,
    };
    let findings: Vec<Finding> = to_mend.iter().map(|one| one.finding.clone()).collect();

    let mut brief = reasons.join("; ");
    if !passed && findings.is_empty() {
        // Whoever mends the change has nothing else to go on.
        for voice in &discussion {
            brief += &format!("\n{}: {}", voice.speaker, text::one_line(&voice.text));
        }
    }

    let decision = Decision {
        verdict,
        high,
        medium,
        low,
        approvals,
        needed,
        reviewers: reviewers.len(),
        blocking,
    };
    let table = |reviewer: Reviewer| Table {
        vote: reviewer.stance.words().to_owned(),
        reviewer: reviewer.label,
        findings: reviewer.findings,
    };
    let report = floor.report(
        record::REVIEW,
        vec![
            (
                "Agent Findings",
                Body::Tables(reviewers.into_iter().map(table).collect()),
            ),
            ("Cross-Discussion Summary", Body::Voices(discussion)),
            ("Consensus Decision", Body::Decision(decision)),
            ("Fixes Applied", Body::Findings(fixed)),
            ("Remaining Issues", Body::Merged(remaining)),
        ],
    );
    Outcome {
        brief,
        records: vec![Record::section(&story.file, &report, floor.stamp)],
        signal,
        passed,
        findings,
        ..Outcome::default()
    }
}

/// The signal of a review that did not pass.
pub fn failed(key: &str, reason: &str) -> String {
    format!("PARTY REVIEW FAILED: {key} - {}", text::one_line(reason))
}

impl Stance {
    fn words(&self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::NeedsRework => "needs rework",
            Self::Reading | Self::NoVerdict => "no verdict",
            Self::Failed(_) => "failed",
        }
    }

    /// Why the reviewer was not there. One whose reply was refused was there.
    fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) if failure.kind != FailureKind::Rejected => Some(failure),
            _ => None,
        }
    }
}
