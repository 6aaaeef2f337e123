//! What a party remembers of an earlier one: its memo and its action items, as its transcript had them
//! when this party started. The journal keeps this, so the file is read once.

use serde::{Deserialize, Serialize};

use super::{Earlier, Line, Party, PointKind, Waiting, memo};
use crate::text;
use crate::transcript::{self, ActionItem, Transcript, UNASSIGNED};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The name of the party's file, or its id where it has no file.
    pub source: String,
    date: String,
    topic: String,
    recommendation: String,
    decisions: Vec<String>,
    dissent: Vec<String>,
    action_items: Vec<ActionItem>,
}

impl Memory {
    /// The memo counts as the facilitator has edited it. The ledger adds what the memo had no room for.
    pub fn of(saved: &Transcript, source: String) -> Self {
        let items = |titles: &[&str]| -> Vec<String> {
            let sections = saved.sections.iter().filter(|section| {
                titles.iter().any(|title| title.eq_ignore_ascii_case(&section.title))
            });
            let lines = sections
                .flat_map(|section| section.body.lines())
                .map(|line| line.trim_start_matches(['-', '*', ' ']));
            lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
        };
        let choice = saved
            .decision()
            .and_then(|decision| decision.choice)
            .map(|choice| format!("The scores chose this option: {choice}"));
        let mut dissent = items(&[memo::DISSENT, memo::MINORITY]);
        dissent.extend(
            items(&[transcript::DECISION]).into_iter().filter(|line| line.contains(" dissents, ")),
        );
        if dissent.extract_if(.., |line| line.starts_with(memo::MORE_IN_THE_LEDGER)).count() > 0 {
            let (earlier, listed) = (Earlier::of(saved), dissent.join("\n"));
            let more = earlier.points.iter().filter(|point| {
                point.kind == PointKind::Objection && !listed.contains(&point.text)
            });
            dissent.extend(more.map(|point| format!("{} ({})", point.text, point.speaker)));
        }
        Self {
            source,
            date: saved.date.clone(),
            topic: saved.topic.clone(),
            // A party that never closed has only a note in its place.
            recommendation: if saved.summary.starts_with('>') {
                String::new()
            } else {
                saved.summary.clone()
            },
            decisions: choice
                .into_iter()
                .chain(items(&[memo::DECISIONS, memo::GIVEN, "Statement"]))
                .collect(),
            dissent,
            action_items: saved.action_items.clone(),
        }
    }

    /// All that is kept of a party that lies further back.
    pub fn only_open_items(self) -> Option<Self> {
        let action_items: Vec<_> =
            self.action_items.into_iter().filter(|item| !item.done).collect();
        (!action_items.is_empty()).then(|| Self {
            source: self.source,
            date: self.date,
            topic: self.topic,
            action_items,
            ..Self::default()
        })
    }

    fn items(&self, done: bool) -> Vec<String> {
        let line = |item: &ActionItem| {
            format!("{}: {}", item.owner.as_deref().unwrap_or(UNASSIGNED), item.action)
        };
        self.action_items.iter().filter(|item| item.done == done).map(line).collect()
    }

    pub(super) fn heading(&self) -> String {
        format!("An earlier meeting, on {}", text::shorten(&text::one_line(&self.date), 30))
    }

    /// What a speaker is told, as parts that are each a title and its lines.
    pub(super) fn parts(&self) -> Vec<(&'static str, String)> {
        let parts = [
            ("Its topic", self.topic.clone()),
            ("It recommended", self.recommendation.clone()),
            ("It settled", self.decisions.join("\n")),
            ("The dissent that remained", self.dissent.join("\n")),
            ("Action items that are done", self.items(true).join("\n")),
            ("Action items that are not done yet", self.items(false).join("\n")),
        ];
        parts.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    fn note(&self) -> String {
        let known = [
            (!self.recommendation.is_empty()).then(|| "its recommendation".to_owned()),
            (!self.decisions.is_empty()).then(|| text::count(self.decisions.len(), "decision")),
            (!self.dissent.is_empty()).then(|| text::count(self.dissent.len(), "objection")),
            Some(format!(
                "{} ({} done)",
                text::count(self.action_items.len(), "action item"),
                self.items(true).len()
            )),
        ];
        let known: Vec<_> = known.into_iter().flatten().collect();
        format!(
            "Remembered from {}, the party of {} on \"{}\": {}.",
            self.source,
            self.date,
            text::shorten(&self.topic, 200),
            text::listed(&known, "and")
        )
    }
}

impl Party {
    /// Gaia's opening: what is remembered, and the action items that are still open.
    pub fn review_of_memories(&self) -> Vec<String> {
        let open = self.open_items();
        let review = match &open[..] {
            [] => "Gaia reviews the action items: none is open.".to_owned(),
            open => format!(
                "Gaia reviews the action items that are still open:\n- {}",
                open.join("\n- ")
            ),
        };
        let memories = &self.plan.memories;
        memories.iter().map(Memory::note).chain((!memories.is_empty()).then_some(review)).collect()
    }

    fn open_items(&self) -> Vec<String> {
        self.plan.memories.iter().flat_map(|memory| memory.items(false)).collect()
    }

    /// Only the facilitator knows what has become of an open item, so Gaia asks them and not the guests.
    pub(super) fn open_with_memories(&mut self) {
        self.early.extend(self.review_of_memories().into_iter().map(Line::Note));
        if !self.open_items().is_empty() {
            self.hold = Some(Waiting::CheckIn(
                "Is there news on the open items? Tell the room, or continue.".to_owned(),
            ));
        }
    }
}
