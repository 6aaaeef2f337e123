//! The review on a small model: one question a call, from which the program puts a finding
//! together. An answer that is none of those offered counts against the change.

use super::{Panel, Stance};
use crate::call::Failure;
use crate::epic::parties::story_party::{
    Ask, Material, Said, StoryParty, first_sentence, first_word, voices,
};
use crate::epic::parties::{Finding, Severity};
use crate::party::Question;
use crate::text::{self, chunks};

/// Tokens of a reply of which one sentence, or one word, is used.
const SENTENCE: u32 = 40;
const WORD: u32 = 8;

/// A question, and the first words of its answer.
type Wording = (&'static str, &'static str);

const PROBLEM: Wording =
    ("What is the most serious problem in this code?", "The most serious problem is that");
const SEVERITY: Wording = (
    "A security hole, missing error handling or missing tests is high. A missed edge case is medium. Naming or style is low. Is this problem high, medium or low?",
    "Its severity is",
);
const REMEDY: Wording =
    ("How should this problem be fixed? Answer in words, without code.", "To fix it,");
const IS_FIXED: Wording =
    ("Is the earlier problem fixed in this code? Answer yes or no.", "My answer is");
const OPINION: Wording = ("Does this problem matter, and why?", "I think this problem");
const VOTE: Wording = ("Is this change ready to be merged? Answer yes or no.", "My answer is");

pub async fn read(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    material: &[Material],
) -> Result<(), Failure> {
    let mut problems = vec![String::new(); panel.reviewers.len()];
    for (at, said) in ask(party, panel, title, PROBLEM, SENTENCE, |_| material.to_vec()).await? {
        problems[at] = statement(&said);
        if problems[at].is_empty() {
            panel.reviewers[at].stance = Stance::NoVerdict;
        }
    }
    for (number, finding) in (1..).zip(panel.earlier.clone()) {
        let with_it =
            |_| [material, &[Material::new("An earlier problem", &finding.what)]].concat();
        for (at, said) in ask(party, panel, "Earlier findings", IS_FIXED, WORD, with_it).await? {
            match first_word(said.continuation()).as_str() {
                "yes" => panel.reviewers[at].earlier.note(number, true),
                "no" => panel.reviewers[at].earlier.note(number, false),
                _ => {}
            }
        }
    }
    let problem = |at: usize| vec![Material::new("A problem in the code", &problems[at])];
    let mut findings: Vec<_> = problems
        .iter()
        .map(|what| Finding {
            severity: Severity::High,
            what: what.clone(),
            recommendation: String::new(),
        })
        .collect();
    for (at, said) in ask(party, panel, "Severity", SEVERITY, WORD, problem).await? {
        findings[at].severity =
            Severity::named(&first_word(said.continuation())).unwrap_or(Severity::High);
    }
    for (at, said) in ask(party, panel, "Remedy", REMEDY, SENTENCE, problem).await? {
        findings[at].recommendation = statement(&said);
    }
    for (at, finding) in
        findings.into_iter().enumerate().filter(|(_, finding)| !finding.what.is_empty())
    {
        panel.report(at, finding);
    }
    Ok(())
}

/// Each reviewer gives an opinion of the gravest problem that a colleague found.
pub async fn discuss(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    read: &[Material],
) -> Result<(), Failure> {
    let gravest = gravest(panel, party.budget / 4);
    let colleagues = |at: usize| {
        let mut others = gravest.iter().cycle().skip(at + 1).take(gravest.len());
        let problem = others.find(|problem| !problem.is_empty()).map_or("", String::as_str);
        [read, &[Material::new("A problem that a colleague found", problem)]].concat()
    };
    let opinions = ask(party, panel, title, OPINION, SENTENCE, colleagues).await?;
    panel.discussion = voices(&opinions.into_iter().map(|(_, said)| said).collect::<Vec<_>>());
    Ok(())
}

pub async fn vote(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    read: &[Material],
) -> Result<(), Failure> {
    let gravest = gravest(panel, party.budget / 4);
    let own =
        |at: usize| [read, &[Material::new("The problem that you found", &gravest[at])]].concat();
    for (at, said) in ask(party, panel, title, VOTE, WORD, own).await? {
        panel.reviewers[at].stance = match first_word(said.continuation()).as_str() {
            "yes" => Stance::Approved,
            "no" => Stance::NeedsRework,
            _ => Stance::NoVerdict,
        };
    }
    Ok(())
}

/// Each reviewer's gravest finding, within `budget` bytes.
fn gravest(panel: &Panel, budget: usize) -> Vec<String> {
    let worst = panel.reviewers.iter().map(|reviewer| {
        reviewer.findings.iter().map(|row| &row.finding).min_by_key(|finding| finding.severity)
    });
    worst
        .map(|finding| {
            chunks::start(finding.map_or("", |finding| &finding.what), budget).to_owned()
        })
        .collect()
}

/// The sentence that follows the opening, as one that stands alone.
fn statement(said: &Said) -> String {
    text::capitalised(first_sentence(said.continuation()))
}

/// The replies of those still reading. Whoever fails is out.
async fn ask(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    (asked, opening): Wording,
    length: u32,
    material: impl Fn(usize) -> Vec<Material>,
) -> Result<Vec<(usize, Said)>, Failure> {
    let places = panel.reading();
    let question = |at: &usize| {
        let question =
            party.short_question(&panel.reviewers[*at].label, &material(*at), asked, opening)?;
        Ok(Question { length: Some(length), precise: length == WORD, ..question })
    };
    let questions = places.iter().map(question).collect::<Result<_, Failure>>()?;
    let mut replies = Vec::new();
    for (at, said) in places.into_iter().zip(party.ask(title, questions).await?) {
        match &said.reply {
            Ok(_) => replies.push((at, said)),
            Err(failure) => panel.reviewers[at].stance = Stance::Failed(failure.clone()),
        }
    }
    Ok(replies)
}
