//! The review on a small model: one question a call, from which the program puts a finding
//! together. An answer that is none of those offered counts against the change.

use super::{Panel, Stance};
use crate::call::Failure;
use crate::epic::parties::floor::{
    Floor, Material, Question, Said, Stage, first_sentence, first_word, voices,
};
use crate::epic::parties::{Finding, Severity, window};
use crate::party::Cue;

/// Tokens of a reply of which one sentence, or one word, is used.
const SENTENCE: u32 = 40;
const WORD: u32 = 8;

const fn asking(short: &'static str, opening: &'static str) -> Question {
    Question {
        full: short,
        short,
        opening,
    }
}

const PROBLEM: Question = asking(
    "What is the most serious problem in this code?",
    "The most serious problem is that",
);
const SEVERITY: Question = asking(
    "A security hole, missing error handling or missing tests is high. A missed edge case is medium. Naming or style is low. Is this problem high, medium or low?",
    "Its severity is",
);
const REMEDY: Question = asking(
    "How should this problem be fixed? Answer in words, without code.",
    "To fix it,",
);
const IS_FIXED: Question = asking(
    "Is the earlier problem fixed in this code? Answer yes or no.",
    "My answer is",
);
const OPINION: Question = asking("Does this problem matter, and why?", "I think this problem");
const VOTE: Question = asking(
    "Is this change ready to be merged? Answer yes or no.",
    "My answer is",
);

pub async fn read(
    floor: &mut Floor<'_, impl Stage>,
    panel: &mut Panel,
    title: &str,
    material: &[Material],
) -> Result<(), Failure> {
    let mut problems = vec![String::new(); panel.reviewers.len()];
    for (at, said) in ask(floor, panel, title, PROBLEM, SENTENCE, |_| {
        material.to_vec()
    })
    .await?
    {
        problems[at] = statement(&said);
        if problems[at].is_empty() {
            panel.reviewers[at].stance = Stance::NoVerdict;
        }
    }
    for (number, finding) in (1..).zip(panel.earlier.clone()) {
        let with_it = |_| {
            [
                material,
                &[Material::new("An earlier problem", &finding.what)],
            ]
            .concat()
        };
        for (at, said) in ask(floor, panel, "Earlier findings", IS_FIXED, WORD, with_it).await? {
            match first_word(said.continuation()).as_str() {
                "yes" => panel.reviewers[at].earlier.note(number, true),
                "no" => panel.reviewers[at].earlier.note(number, false),
                _ => {}
            }
        }
    }
    let problem = |at: usize| vec![Material::new("A problem in the code", &problems[at])];
    let mut findings: Vec<Finding> = problems
        .iter()
        .map(|what| Finding {
            severity: Severity::High,
            what: what.clone(),
            recommendation: String::new(),
        })
        .collect();
    for (at, said) in ask(floor, panel, "Severity", SEVERITY, WORD, problem).await? {
        findings[at].severity =
            Severity::named(&first_word(said.continuation())).unwrap_or(Severity::High);
    }
    for (at, said) in ask(floor, panel, "Remedy", REMEDY, SENTENCE, problem).await? {
        findings[at].recommendation = statement(&said);
    }
    for (at, finding) in findings
        .into_iter()
        .enumerate()
        .filter(|(_, finding)| !finding.what.is_empty())
    {
        panel.report(at, finding);
    }
    Ok(())
}

pub async fn deliberate(
    floor: &mut Floor<'_, impl Stage>,
    panel: &mut Panel,
    read: &[Material],
) -> Result<(), Failure> {
    let gravest: Vec<String> = panel
        .reviewers
        .iter()
        .map(|reviewer| {
            reviewer
                .findings
                .iter()
                .map(|row| &row.finding)
                .min_by_key(|finding| finding.severity)
        })
        .map(|finding| {
            window::start(
                finding.map_or("", |finding| &finding.what),
                floor.budget / 4,
            )
            .to_owned()
        })
        .collect();
    let with = |title: &str, problem: &str| [read, &[Material::new(title, problem)]].concat();
    let colleagues = |at: usize| {
        let mut others = gravest.iter().cycle().skip(at + 1).take(gravest.len());
        with(
            "A problem that a colleague found",
            others
                .find(|problem| !problem.is_empty())
                .map_or("", String::as_str),
        )
    };
    let opinions = ask(floor, panel, "Discussion", OPINION, SENTENCE, colleagues).await?;
    panel.discussion = voices(
        &opinions
            .into_iter()
            .map(|(_, said)| said)
            .collect::<Vec<Said>>(),
    );
    for (at, said) in ask(floor, panel, "Vote", VOTE, WORD, |at| {
        with("The problem that you found", &gravest[at])
    })
    .await?
    {
        panel.reviewers[at].stance = match first_word(said.continuation()).as_str() {
            "yes" => Stance::Approved,
            "no" => Stance::NeedsRework,
            _ => Stance::NoVerdict,
        };
    }
    Ok(())
}

/// The sentence that follows the opening, as one that stands alone.
fn statement(said: &Said) -> String {
    let mut letters = first_sentence(said.continuation()).chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// The replies of those still reading. Whoever fails is out.
async fn ask(
    floor: &mut Floor<'_, impl Stage>,
    panel: &mut Panel,
    title: &str,
    question: Question,
    length: u32,
    material: impl Fn(usize) -> Vec<Material>,
) -> Result<Vec<(usize, Said)>, Failure> {
    let places = panel.reading();
    let cue = |at: &usize| {
        let cue = floor.question(&panel.reviewers[*at].label, &material(*at), question)?;
        Ok(Cue {
            length: Some(length),
            precise: length == WORD,
            ..cue
        })
    };
    let cues = places.iter().map(cue).collect::<Result<_, Failure>>()?;
    let mut replies = Vec::new();
    for (at, said) in places.into_iter().zip(floor.act(title, cues).await?) {
        match &said.reply {
            Ok(_) => replies.push((at, said)),
            Err(failure) => panel.reviewers[at].stance = Stance::Failed(failure.clone()),
        }
    }
    Ok(replies)
}
