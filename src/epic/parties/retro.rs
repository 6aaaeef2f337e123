//! The retrospective of an epic, and the handoff that the next epic's developer reads.

use super::report::{Body, Voice};
use super::story_party::{Ask, Material, StoryParty, first_sentence, voices};
use super::{Outcome, Record, Subject};
use crate::call::Failure;
use crate::epic::parties::story_party::Held;
use crate::text;

/// The name of the phases that make the handoff.
const HANDOFF: &str = "handoff";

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

pub async fn retro(mut party: StoryParty<'_, impl Ask>, epic: &Epic) -> Result<Outcome, Failure> {
    let Epic { id, counts, .. } = epic;
    party.task = "retrospective";
    party.setting = format!("The team is looking back on epic {id}.");
    let mut whole = epic.plan.clone().unwrap_or_default();
    for (status, story) in &epic.stories {
        whole += &format!(
            "\n\n# The story {} ({status})\n\n{}",
            story.key,
            party.story(story, &[]).text
        );
    }
    let unwritten: Vec<_> = epic
        .stories
        .iter()
        .filter(|(_, story)| story.text.is_empty())
        .map(|(_, story)| story.key.as_str())
        .collect();
    if !unwritten.is_empty() {
        party.note(format!("No story file was found for {}.", unwritten.join(", ")));
    }
    let tally = format!(
        "{} completed, {} failed, {} in all.",
        counts.completed,
        counts.failed,
        epic.stories.len()
    );
    let whole = party.fitted(Material::new("The epic", whole), party.budget / 2).await?;
    party.agenda.phases.retain(|phase| phase.name() != HANDOFF || epic.handoff_file.is_some());
    let held = party
        .follow_agenda(&[("epic", whole), ("counts", Material::new("Its stories", tally))])
        .await?;
    let (handoff, looking_back): (Vec<_>, Vec<_>) =
        held.into_iter().partition(|held| held.phase.name() == HANDOFF);
    let (mut sections, mut brief) = (Vec::new(), Vec::new());
    for held in &looking_back {
        let (title, mut body) = held.section();
        if held.is_step("assign") {
            let actions: Vec<_> = voices(&held.said)
                .into_iter()
                .map(|voice| action_item(voice, party.small))
                .collect();
            brief.extend(
                actions.iter().map(|action| format!("{}: {}", action.speaker, action.text)),
            );
            body = Body::Actions(actions);
        }
        sections.push((title, body));
    }
    let mut report = party.report(format!("Epic {id} Retrospective"), sections);
    report.facts = vec![
        ("Stories completed", counts.completed.into()),
        ("Stories failed", counts.failed.into()),
    ];
    let mut records = vec![Record::document(&epic.retro_file, &report, party.stamp)];
    if let Some(file) = &epic.handoff_file {
        let mut sections: Vec<_> = handoff.iter().map(Held::section).collect();
        sections.insert(
            sections.len().saturating_sub(1),
            ("Files to Reference".to_owned(), Body::Files(epic.files.clone())),
        );
        let report = party.report(format!("Epic {id} Handoff"), sections);
        records.push(Record::document(file, &report, party.stamp));
    }
    Ok(Outcome {
        signal: format!("RETRO COMPLETE: Epic {id}"),
        brief: brief.join("\n"),
        records,
        ..Outcome::default()
    })
}

/// A reply as one line. A small model goes on after its promise, so only that sentence is taken.
fn action_item(voice: Voice, is_small: bool) -> Voice {
    let words = voice.text.trim_start_matches(['-', ' ']);
    Voice { text: text::one_line(if is_small { first_sentence(words) } else { words }), ..voice }
}
