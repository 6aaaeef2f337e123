//! The review: each reads all of the change alone, then they discuss, then each votes.
//!
//! Only a reviewer who has read every part and then voted for it has approved.

mod approval;
mod earlier;
mod protocol;
mod small;

use std::collections::BTreeSet;

use super::policy::{self, Decision, Findings};
use super::report::{Body, Row, Table, Voice};
use super::story_party::{Ask, Material, StoryParty};
use super::{Finding, Outcome, Record, Severity, Subject, record, window};
use crate::call::{Access, Failure, FailureKind};
use crate::epic::parties::story_party;
use crate::text::{self, chunks};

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
    /// How many parts the change is read in.
    parts: usize,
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

    /// An earlier finding that a reviewer says is still there counts as theirs.
    fn reopen_earlier_findings(&mut self) {
        for at in 0..self.reviewers.len() {
            for finding in self.reviewers[at].earlier.open(&self.earlier) {
                self.report(at, finding);
            }
        }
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
    mut party: StoryParty<'_, impl Ask>,
    story: &Subject,
    change: Change<'_>,
) -> Result<Outcome, Failure> {
    party.task = "code-review";
    party.access = Access::ReadOnly;
    party.setting = if story.file.is_empty() {
        format!("You are reviewing the change {}, which has no story.", story.key)
    } else {
        format!("You are reviewing the code of the story {}.", story.key)
    };
    let beside = [
        Material::new("Notes on the change", change.notes.join("\n")),
        Material::new(
            Earlier::TITLE,
            if party.small { String::new() } else { Earlier::listed(change.earlier) },
        ),
    ];
    let beside_size: usize =
        beside.iter().map(|material| chunks::quoted_size(&material.text)).sum();
    party.budget -= beside_size.min(party.budget / 2);
    let for_diff = party.budget - party.budget / 4;
    story_party::within_limit("The diff", chunks::quoted_size(change.diff).div_ceil(for_diff))?;
    let share = party
        .budget
        .saturating_sub(chunks::quoted_size(change.diff))
        .clamp(party.budget / 4, party.budget / 2);
    let text = party.fitted(party.story(story, &[record::REVIEW]), share).await?;
    let parts = window::split_diff(change.diff, party.budget - chunks::quoted_size(&text.text));
    if parts.len() > 1 {
        party.note(format!(
            "The diff was too long for the model's window, and was read in {} parts.",
            parts.len()
        ));
    }
    change.notes.iter().for_each(|note| party.note(note.clone()));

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
        parts: parts.len(),
        reviewers: party.labels().into_iter().map(reviewer).collect(),
        findings: Findings::default(),
        earlier: change.earlier.to_vec(),
        discussion: Vec::new(),
    };
    for finding in change.found {
        panel.findings.add("gaia-party", finding.clone());
    }
    let mut whole = vec![text.clone()];
    if chunks::quoted_size(&text.text) + chunks::quoted_size(change.diff) <= party.budget / 2 {
        whole.push(Material::new("The change", change.diff));
    }
    let part = |(number, part): (usize, &String)| {
        let place = if parts.len() > 1 {
            format!(", part {number} of {}", parts.len())
        } else {
            String::new()
        };
        let material =
            [&[text.clone(), Material::new(format!("The change{place}"), part)][..], &beside]
                .concat();
        (place, material)
    };
    for phase in party.agenda.phases.clone() {
        let title = &phase.title;
        match (phase.step.as_deref().unwrap_or_default(), party.small) {
            ("read", is_small) => {
                for (place, material) in (1..).zip(&parts).map(part) {
                    let title = format!("{title}{place}");
                    if is_small {
                        small::read(&mut party, &mut panel, &title, &material).await?;
                    } else {
                        protocol::read(&mut party, &mut panel, &title, &material).await?;
                    }
                }
                panel.reopen_earlier_findings();
            }
            ("discuss", true) => small::discuss(&mut party, &mut panel, title, &whole).await?,
            ("discuss", false) => protocol::discuss(&mut party, &mut panel, title, &whole).await?,
            (_, true) => small::vote(&mut party, &mut panel, title, &whole).await?,
            (_, false) => protocol::vote(&mut party, &mut panel, title, &whole).await?,
        }
    }
    Ok(judge(&mut party, panel, story, change))
}

fn judge(
    party: &mut StoryParty<'_, impl Ask>,
    panel: Panel,
    story: &Subject,
    change: Change,
) -> Outcome {
    let Panel { reviewers, findings, discussion, key, .. } = panel;
    let most = policy::majority(reviewers.len());
    let needed = if change.consensus_required { reviewers.len() } else { most };
    let claims: Vec<Vec<BTreeSet<usize>>> =
        reviewers.iter().map(|reviewer| reviewer.same.clone()).collect();
    let merged = findings.merged(&claims, needed);
    let [high, medium, low] = Severity::ALL
        .map(|severity| merged.iter().filter(|one| one.finding.severity == severity).count());
    let (blocking, remaining) = policy::triage(merged);
    let approvals = reviewers.iter().filter(|reviewer| reviewer.stance == Stance::Approved).count();
    let passed = blocking.is_empty() && approvals >= needed;

    let mut reasons = Vec::new();
    if let Some(worst) = blocking.first() {
        let worst =
            text::shorten(&format!("{}: {}", worst.finding.severity, worst.finding.what), 120);
        reasons.push(format!("{} must be fixed ({worst})", text::count(blocking.len(), "finding")));
    }
    if approvals < needed {
        let others = reviewers.iter().filter(|reviewer| reviewer.stance != Stance::Approved);
        let others: Vec<_> = others
            .map(|reviewer| format!("{}: {}", reviewer.label, reviewer.stance.words()))
            .collect();
        reasons.push(format!(
            "{approvals} of {} approved, {needed} needed ({})",
            reviewers.len(),
            others.join(", ")
        ));
    }
    let absent: Vec<_> =
        reviewers.iter().filter_map(|reviewer| reviewer.stance.failure()).collect();
    let undecided = !passed && blocking.is_empty() && approvals + absent.len() >= needed;
    if let Some(failure) = absent.first()
        && undecided
    {
        // Those who were not there could have passed the change, so there is no verdict to record.
        return Outcome {
            brief: format!("{}: {}", reasons.join("; "), failure.cause),
            ..Outcome::from((*failure).clone())
        };
    }
    let said: Vec<_> = reviewers.iter().map(|reviewer| &reviewer.earlier).collect();
    let (fixed, unconfirmed) = Earlier::settle(&said, needed, change.earlier);
    unconfirmed.iter().for_each(|finding| party.note(earlier::unconfirmed_note(finding)));
    let (verdict, signal) = match (passed, change.earlier) {
        (true, []) => ("Approved", format!("PARTY REVIEW PASSED: {key}")),
        (true, _) => (
            "Approved with Fixes",
            format!("PARTY REVIEW PASSED WITH FIXES: {key} - Fixed {} issues", fixed.len()),
        ),
        (false, _) => ("Rejected", failed(&key, &reasons.join("; "))),
    };
    // Where the vote alone has failed the change, the findings are all there is to go on.
    let to_mend = match &blocking[..] {
        [] if !passed => &remaining,
        blocking => blocking,
    };
    let findings: Vec<_> = to_mend.iter().map(|one| one.finding.clone()).collect();

    let remarks = remaining
        .iter()
        .map(|one| one.finding.clone())
        .filter(|one| !findings.contains(one))
        .collect();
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
    let sections = [
        ("Agent Findings", Body::Tables(reviewers.into_iter().map(table).collect())),
        ("Cross-Discussion Summary", Body::Voices(discussion)),
        ("Consensus Decision", Body::Decision(decision)),
        ("Fixes Applied", Body::Findings(fixed)),
        ("Remaining Issues", Body::Merged(remaining)),
    ];
    let report =
        party.report(record::REVIEW, sections.map(|(title, body)| (title.to_owned(), body)).into());
    Outcome {
        brief,
        records: (!story.file.is_empty())
            .then(|| Record::section(&story.file, &report, party.stamp))
            .into_iter()
            .collect(),
        remarks,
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
