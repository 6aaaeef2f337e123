//! The failure analysis: why a story failed, and whether to retry it, skip it or ask a person.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::cast::{Role, speaking_for};
use super::floor::{Floor, Material, Question, Said, Stage, first_word, voices};
use super::report::{Body, RecordContent, Voice};
use super::{Outcome, Record, Subject, answer, policy, record, window};
use crate::call::{Failure, FailureKind};
use crate::party::Cue;
use crate::text;

/// The record's head has the start of the message; the party reads all of it.
const MESSAGE_CHARS: usize = 300;

const ASSESSMENT: Question = Question {
    full: "Assess this failure from where you stand: what went wrong, and what in the message or the story shows it? Say what you cannot tell.",
    short: "What does the failure's message say went wrong?",
    opening: "The error message shows that",
};
const CAUSE: Question = Question {
    full: "Weigh the assessments and name the root cause, as opposed to its symptoms.",
    short: "What is the root cause of this failure? Answer in words, without code.",
    opening: "The root cause is",
};
const PLAN: Question = Question {
    full: "Give the remediation plan: the steps that remove the cause, and how to know that they worked.",
    short: "How will you fix this failure? Answer in words, without code.",
    opening: "To fix this, I will",
};
const CHOICE: Question = Question {
    full: "What should happen to the story? Retry, if the developer can now succeed alone. Skip, if it should wait and other stories can go on. Escalate, if a person must decide or provide something. Give your reason, and end with this line, where the choice is one of those three words, in English:\nRECOMMENDATION: <choice>",
    // Offered three choices, a small model picks by their order.
    short: "Can the developer fix this without anyone's help? Answer yes or no.",
    opening: "Can the developer fix this alone? My answer is",
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum FailedIn {
    Dev,
    Review,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Advice {
    Retry,
    Skip,
    Escalate,
}

impl Advice {
    const ALL: [Self; 3] = [Self::Retry, Self::Skip, Self::Escalate];

    /// The choice on a reply's `RECOMMENDATION:` line, or the word that it starts or ends with.
    fn of(said: &Said) -> Option<Self> {
        let words = said.continuation();
        match first_word(words).as_str() {
            "yes" if said.cue.opening.is_some() => return Some(Self::Retry),
            "no" if said.cue.opening.is_some() => return Some(Self::Escalate),
            _ => {}
        }
        let labelled = words
            .lines()
            .rev()
            .find_map(|line| answer::labelled(line, "recommendation"));
        let mut places = labelled
            .into_iter()
            .chain([words])
            .chain(words.lines().next_back());
        places.find_map(|place| {
            Self::ALL
                .into_iter()
                .find(|advice| advice.to_string().to_lowercase() == first_word(place))
        })
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

pub async fn diagnose(
    mut floor: Floor<'_, impl Stage>,
    story: &Subject,
    phase: FailedIn,
    message: &str,
) -> Result<Outcome, Failure> {
    let (phase, stage) = match phase {
        FailedIn::Dev => ("dev", "development"),
        FailedIn::Review => ("review", "code review"),
    };
    let message = if message.trim().is_empty() {
        "No message was given."
    } else {
        message
    };
    floor.task = "diagnose";
    floor.setting = format!(
        "The story {} has failed in {stage}, and the team is finding out why.",
        story.key
    );
    let failure = floor
        .fitted(
            Material::new(format!("The failure in {stage}"), message),
            floor.budget / 4,
        )
        .await?;
    let left = floor.budget / 2 - window::size(&failure.text);
    let mut material = vec![floor.fitted(floor.story(story, &[]), left).await?, failure];

    let assessments = floor
        .open_with("Assessments", floor.round(&material, ASSESSMENT, false)?)
        .await?;
    if !floor.small {
        material.push(floor.talk("The assessments", &[&assessments]));
    } else {
        // With the story before it, a small model finds the cause there and not in the failure.
        material.remove(0);
    }
    let [architect, developer] = speaking_for([Role::Architect, Role::Developer], floor.cast);
    let plan = Cue {
        hears: !floor.small,
        ..floor.question(&developer, &material, PLAN)?
    };
    let said = floor
        .act(
            "Cause and remedy",
            vec![floor.question(&architect, &material, CAUSE)?, plan],
        )
        .await?;
    let (cause, plan) = (voices(&said[..1]), voices(&said[1..]));

    if !floor.small {
        material.pop();
        material.push(floor.talk("The discussion", &[&assessments, &cause, &plan]));
    }
    let votes = floor
        .act("Recommendation", floor.round(&material, CHOICE, false)?)
        .await?;
    let choices: Vec<Option<Advice>> = votes.iter().map(Advice::of).collect();
    let carried = Advice::ALL.into_iter().find(|advice| {
        choices
            .iter()
            .filter(|choice| **choice == Some(*advice))
            .count()
            >= policy::majority(votes.len())
    });
    if let Some(outage) = votes
        .iter()
        .filter_map(|said| said.reply.as_ref().err())
        .find(|failure| failure.kind == FailureKind::Outage)
        && carried.is_none()
    {
        return Err(outage.clone());
    }
    let action = carried.unwrap_or(Advice::Escalate);
    let each = votes.iter().zip(&choices).map(|(said, choice)| {
        format!(
            "{}: {}",
            said.cue.speaker,
            choice.map_or("no choice".to_owned(), |choice| choice.to_string())
        )
    });
    let why = if carried.is_some() {
        "Most of the cast chose it"
    } else {
        "No choice had a majority, so a person decides"
    };
    let basis = format!("{why} ({}).", each.collect::<Vec<String>>().join(", "));

    let spoken = cause
        .iter()
        .chain(&plan)
        .map(|voice| format!("\n{}: {}", voice.speaker, voice.text));
    let brief = format!("{action}. {basis}{}", spoken.collect::<String>());
    let mut report = floor.report(
        record::ANALYSIS,
        vec![
            ("Agent Assessments", Body::Voices(assessments)),
            ("Root Cause", Body::Voices(cause)),
            ("Remediation Plan", Body::Voices(plan)),
            (
                "Recommendation",
                Body::Recommendation {
                    action,
                    basis,
                    rationale: voices(&votes),
                },
            ),
        ],
    );
    report.facts = vec![
        ("Failed phase", phase.into()),
        (
            "Message",
            text::shorten(&text::one_line(message), MESSAGE_CHARS).into(),
        ),
    ];
    Ok(Outcome {
        signal: format!("ANALYSIS COMPLETE: {} - {action}", story.key),
        brief,
        records: vec![Record::section(&story.file, &report, floor.stamp)],
        advice: Some(action),
        ..Outcome::default()
    })
}
