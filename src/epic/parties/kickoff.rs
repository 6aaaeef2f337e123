//! The kickoff: its agenda's phases, each of which makes a section of the record.

use super::record::{self, Record};
use super::story_party::{Ask, Held, StoryParty, voices};
use super::{Outcome, Subject};
use crate::call::Failure;

/// The record goes into the story, or into the file `separate`.
pub async fn kickoff(
    mut party: StoryParty<'_, impl Ask>,
    story: &Subject,
    separate: Option<&str>,
) -> Result<Outcome, Failure> {
    party.task = "kickoff";
    party.setting = format!("The team is about to start the story {}.", story.key);
    let architecture = party.open_the_project(story).await?;
    let text = party.fitted(party.story(story, &[record::KICKOFF]), party.budget / 2).await?;
    let held = party.follow_agenda(&[("architecture", architecture), ("story", text)]).await?;
    let content = party.report(record::KICKOFF, held.iter().map(Held::section).collect());
    let decisions = held.last().into_iter().flat_map(|last| voices(&last.said));
    Ok(Outcome {
        signal: format!("KICKOFF COMPLETE: {}", story.key),
        brief: decisions.map(|voice| voice.text).collect(),
        records: vec![Record {
            replaces: true,
            ..Record::section(separate.unwrap_or(&story.file), &content, party.stamp)
        }],
        ..Outcome::default()
    })
}
