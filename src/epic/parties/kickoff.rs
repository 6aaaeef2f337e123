//! The kickoff: three views of a story, formed apart; then the risks; then what was decided.

use super::cast::{Role, speaking_for};
use super::floor::{Floor, Material, Question, Stage, voices};
use super::report::{Body, RecordContent, Voice};
use super::{Outcome, Record, Subject, record};
use crate::call::Failure;
use crate::party::{Cue, GAIA};

const VIEWS: [Question; 3] = [
    Question {
        full: "Give the architectural notes: what this story touches, the patterns and constraints to respect, and what it depends on.",
        short: "How should this story fit into the system's design?",
        opening: "The design should",
    },
    Question {
        full: "Give the implementation strategy: the steps in order, and what to reuse.",
        short: "How will you implement this story? Answer in words, without code.",
        opening: "To implement this, I will first",
    },
    Question {
        full: "Give the testing approach: the tests that prove each acceptance criterion, and the edge cases.",
        short: "How should this story be tested?",
        opening: "The tests must check that",
    },
];
const RISKS: Question = Question {
    full: "Answer your colleagues: where do you disagree, and what is most likely to go wrong or is unclear in the story? Name only risks that nobody has named, each with a way to meet it.",
    short: "What could go wrong with this story?",
    opening: "The main risk is",
};
const DECISIONS: Question = Question {
    full: "List the key decisions that the developer should follow, each with who proposed it. Add nothing of your own. Where the team disagrees, say that the point is open.",
    short: "What did the team decide?",
    opening: "The team decided to",
};

/// The record goes into the story, or into the file `separate`.
pub async fn kickoff(
    mut floor: Floor<'_, impl Stage>,
    story: &Subject,
    separate: Option<&str>,
) -> Result<Outcome, Failure> {
    floor.task = "kickoff";
    floor.setting = format!("The team is about to start the story {}.", story.key);
    let text = floor.story(story, &[record::KICKOFF]);
    let text = floor.fitted(text, floor.budget / 2).await?;

    let leads = speaking_for([Role::Architect, Role::Developer, Role::Tester], floor.cast);
    let cues = leads
        .iter()
        .zip(VIEWS)
        .map(|(lead, view)| floor.question(lead, std::slice::from_ref(&text), view));
    let cues = cues.collect::<Result<_, _>>()?;
    let said = floor.act("First views", cues).await?;
    let view = |index: usize| Body::Voices(voices(&said[index..=index]));
    let views = voices(&said);

    let mut material = vec![text];
    if !floor.small {
        material.push(floor.talk("The first views", &[&views]));
    }
    let risks = floor
        .open_with("Risks", floor.round(&material, RISKS, true)?)
        .await?;
    let talk = floor.talk("The discussion", &[&views, &risks]);
    let decisions = floor
        .hear(
            "Key decisions",
            vec![floor.question(GAIA, &[talk], DECISIONS)?],
        )
        .await?;

    let brief: String = decisions.iter().map(|voice| voice.text.as_str()).collect();
    let report = floor.report(
        record::KICKOFF,
        vec![
            ("Architectural Notes", view(0)),
            ("Implementation Strategy", view(1)),
            ("Testing Approach", view(2)),
            ("Identified Risks", Body::Voices(risks)),
            ("Key Decisions", Body::Voices(decisions)),
        ],
    );
    Ok(Outcome {
        signal: format!("KICKOFF COMPLETE: {}", story.key),
        brief,
        records: vec![Record {
            replaces: true,
            ..Record::section(separate.unwrap_or(&story.file), &report, floor.stamp)
        }],
        ..Outcome::default()
    })
}
