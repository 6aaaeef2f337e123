//! The retrospective of an epic, and the handoff that the next epic's developer reads.

use super::cast::{Role, speaking_for};
use super::floor::{Floor, Material, Question, Said, Stage, first_sentence, voices};
use super::report::{Body, RecordContent, Voice};
use super::{Outcome, Record, Subject};
use crate::call::Failure;
use crate::party::Cue;
use crate::text;

const WENT_WELL: Question = Question {
    full: "What went well in this epic, from where you stand? Point to the stories that show it.",
    short: "What did the team do well in building this software?",
    opening: "We did well to",
};
const TO_IMPROVE: Question = Question {
    full: "What should the team do better? Point to the stories that show it, and add to what others have said instead of repeating it.",
    short: "What should the team do better next time?",
    opening: "Next time, we should",
};
const ACTION: Question = Question {
    full: "Name the one thing that you yourself will do about this in the next epic, and that nobody has taken on. Answer with a single sentence that starts with a verb.",
    short: "What is the one thing that you will do about this?",
    opening: "In the next epic, I will",
};
const HANDOFF: [Question; 4] = [
    Question {
        full: "For the developer of the next epic, who has seen none of this: which patterns did this epic establish, to be followed? Only what the stories show.",
        short: "Which way of writing the code should later work follow?",
        opening: "New code should",
    },
    Question {
        full: "For the developer of the next epic, who has seen none of this: which decisions were made, and why? Only what the stories show.",
        short: "Which technical decision did the team make, and why?",
        opening: "We decided to",
    },
    Question {
        full: "For the developer of the next epic, who has seen none of this: which traps and lessons should they know of? Only what the stories show.",
        short: "What did the team learn from building this software?",
        opening: "We learned that",
    },
    Question {
        full: "For the developer of the next epic, who has seen none of this: how was this epic tested, and which of that should be reused? Only what the stories show.",
        short: "How was this software tested?",
        opening: "The tests checked that",
    },
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub completed: usize,
    pub failed: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Epic {
    pub id: String,
    /// What the plans say of it.
    pub plan: Option<String>,
    /// Each with its status on the board. One with no file has no text.
    pub stories: Vec<(String, Subject)>,
    pub counts: Counts,
    /// The project's files that the stories name. The program lists them, so none is invented.
    pub files: Vec<String>,
    pub retro_file: String,
    pub handoff_file: Option<String>,
}

pub async fn retro(mut floor: Floor<'_, impl Stage>, epic: &Epic) -> Result<Outcome, Failure> {
    let Epic { id, counts, .. } = epic;
    floor.task = "retrospective";
    floor.setting = format!("The team is looking back on epic {id}.");
    let mut whole = epic.plan.clone().unwrap_or_default();
    for (status, story) in &epic.stories {
        whole += &format!(
            "\n\n# The story {} ({status})\n\n{}",
            story.key,
            floor.story(story, &[]).text
        );
    }
    let unwritten: Vec<&str> = epic
        .stories
        .iter()
        .filter(|(_, story)| story.text.is_empty())
        .map(|(_, story)| story.key.as_str())
        .collect();
    if !unwritten.is_empty() {
        floor.note(format!(
            "No story file was found for {}.",
            unwritten.join(", ")
        ));
    }
    let tally = format!(
        "{} completed, {} failed, {} in all.",
        counts.completed,
        counts.failed,
        epic.stories.len()
    );
    let mut material = vec![
        floor
            .fitted(Material::new("The epic", whole), floor.budget / 2)
            .await?,
        Material::new("Its stories", tally),
    ];

    let well = floor
        .open_with("What went well", floor.round(&material, WENT_WELL, false)?)
        .await?;
    let improve = floor
        .hear("What to improve", floor.round(&material, TO_IMPROVE, true)?)
        .await?;
    let mut cues = Vec::new();
    for speaker in floor.labels() {
        // Given the others' words, a small model takes on their promises.
        let heard: Vec<Voice> = improve
            .iter()
            .filter(|voice| !floor.small || voice.speaker == speaker)
            .cloned()
            .collect();
        if !heard.is_empty() {
            let talk = floor.talk("What the team should do better", &[&heard]);
            cues.push(Cue {
                hears: !floor.small,
                ..floor.question(&speaker, &[talk], ACTION)?
            });
        }
    }
    let mut actions = floor.hear("Action items", cues).await?;
    for action in &mut actions {
        let words = action.text.trim_start_matches(['-', ' ']);
        action.text = text::one_line(if floor.small {
            first_sentence(words)
        } else {
            words
        });
    }

    let mut handoff = None;
    if let Some(file) = &epic.handoff_file {
        if !floor.small {
            material.push(floor.talk("The retrospective", &[&well, &improve]));
        }
        let authors = speaking_for(
            [
                Role::Architect,
                Role::Analyst,
                Role::ScrumMaster,
                Role::Developer,
            ],
            floor.cast,
        );
        floor.task = "handoff";
        let cues = authors
            .iter()
            .zip(HANDOFF)
            .map(|(author, question)| floor.question(author, &material, question));
        let cues = cues.collect::<Result<_, _>>()?;
        handoff = Some((file, floor.act("Handoff", cues).await?));
    }

    let brief: Vec<String> = actions
        .iter()
        .map(|action| format!("{}: {}", action.speaker, action.text))
        .collect();
    let mut report = floor.report(
        format!("Epic {id} Retrospective"),
        vec![
            ("What Went Well", Body::Voices(well)),
            ("Areas for Improvement", Body::Voices(improve)),
            ("Action Items", Body::Actions(actions)),
        ],
    );
    report.facts = vec![
        ("Stories completed", counts.completed.into()),
        ("Stories failed", counts.failed.into()),
    ];
    let mut records = vec![Record::document(&epic.retro_file, &report, floor.stamp)];
    if let Some((file, said)) = handoff {
        let part = |index: usize| Body::Voices(voices(&said[index..=index]));
        let report = floor.report(
            format!("Epic {id} Handoff"),
            vec![
                ("Patterns Established", part(0)),
                ("Key Decisions", part(1)),
                ("Gotchas & Lessons Learned", part(2)),
                ("Files to Reference", Body::Files(epic.files.clone())),
                ("Test Patterns", part(3)),
            ],
        );
        records.push(Record::document(file, &report, floor.stamp));
    }
    Ok(Outcome {
        signal: format!("RETRO COMPLETE: Epic {id}"),
        brief: brief.join("\n"),
        records,
        ..Outcome::default()
    })
}
