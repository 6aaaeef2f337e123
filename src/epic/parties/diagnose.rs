//! The failure analysis: why a story failed, and whether to retry it, skip it or ask a person.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::report::Body;
use super::story_party::{Ask, Material, Said, StoryParty, first_word, voices};
use super::{Outcome, Record, Subject, answer, policy, record};
use crate::call::{Failure, FailureKind};
use crate::epic::parties::story_party::Held;
use crate::party::agenda::EVERYONE;
use crate::text::{self, chunks};

/// The record's head has the start of the message; the party reads all of it.
const MESSAGE_CHARS: usize = 300;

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
            "yes" if said.question.opening.is_some() => return Some(Self::Retry),
            "no" if said.question.opening.is_some() => return Some(Self::Escalate),
            _ => {}
        }
        let labelled =
            words.lines().rev().find_map(|line| answer::labelled(line, "recommendation"));
        let mut places = labelled.into_iter().chain([words]).chain(words.lines().next_back());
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
    mut party: StoryParty<'_, impl Ask>,
    story: &Subject,
    phase: FailedIn,
    message: &str,
) -> Result<Outcome, Failure> {
    let (phase, stage) = match phase {
        FailedIn::Dev => ("dev", "development"),
        FailedIn::Review => ("review", "code review"),
    };
    let message = if message.trim().is_empty() { "No message was given." } else { message };
    party.task = "diagnose";
    party.setting =
        format!("The story {} has failed in {stage}, and the team is finding out why.", story.key);
    let architecture = party.open_the_project(story).await?;
    let failure = party
        .fitted(Material::new(format!("The failure in {stage}"), message), party.budget / 4)
        .await?;
    let left = party.budget / 2 - chunks::quoted_size(&failure.text);
    let text = party.fitted(party.story(story, &[]), left).await?;
    let held = party
        .follow_agenda(&[("architecture", architecture), ("story", text), ("failure", failure)])
        .await?;
    let (votes, talk): (Vec<_>, Vec<_>) =
        held.into_iter().partition(|phase| phase.is_step("tally"));
    let votes: Vec<_> = votes.into_iter().flat_map(|phase| phase.said).collect();
    let (action, basis) = tally(&votes)?;
    let findings = talk
        .iter()
        .filter(|held| held.phase.speakers() != EVERYONE)
        .flat_map(|held| voices(&held.said));
    let spoken: String =
        findings.map(|voice| format!("\n{}: {}", voice.speaker, voice.text)).collect();
    let brief = format!("{action}. {basis}{spoken}");
    let advice = (
        "Recommendation".to_owned(),
        Body::Recommendation { action, basis, rationale: voices(&votes) },
    );
    let mut report =
        party.report(record::ANALYSIS, talk.iter().map(Held::section).chain([advice]).collect());
    report.facts = vec![
        ("Failed phase", phase.into()),
        ("Message", text::shorten(&text::one_line(message), MESSAGE_CHARS).into()),
    ];
    Ok(Outcome {
        signal: format!("ANALYSIS COMPLETE: {} - {action}", story.key),
        brief,
        records: vec![Record::section(&story.file, &report, party.stamp)],
        advice: Some(action),
        ..Outcome::default()
    })
}

/// The advice that most of the cast gave, or else to escalate, and the grounds for it.
fn tally(votes: &[Said]) -> Result<(Advice, String), Failure> {
    let choices: Vec<_> = votes.iter().map(Advice::of).collect();
    let count = |advice: Advice| choices.iter().filter(|choice| **choice == Some(advice)).count();
    let carried =
        Advice::ALL.into_iter().find(|advice| count(*advice) >= policy::majority(votes.len()));
    let mut failures = votes.iter().filter_map(|said| said.reply.as_ref().err());
    if let (None, Some(outage)) =
        (carried, failures.find(|failure| failure.kind == FailureKind::Outage))
    {
        return Err(outage.clone());
    }
    let each = votes.iter().zip(&choices).map(|(said, choice)| {
        format!(
            "{}: {}",
            said.question.speaker,
            choice.map_or("no choice".to_owned(), |choice| choice.to_string())
        )
    });
    let why = if carried.is_some() {
        "Most of the cast chose it"
    } else {
        "No choice had a majority, so a person decides"
    };
    Ok((
        carried.unwrap_or(Advice::Escalate),
        format!("{why} ({}).", each.collect::<Vec<_>>().join(", ")),
    ))
}
