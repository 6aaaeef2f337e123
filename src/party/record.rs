//! The transcript as a view of the party.

use super::{Line, Party, Point, PointKind, Task, messages};
use crate::text;
use crate::transcript::{self, ActionItem, Entry, Section, Transcript};

/// Beyond this many, the ideas are better read in the rounds.
const IDEAS_LISTED: usize = 12;

impl Party {
    pub fn transcript(&self) -> Transcript {
        let mut rounds: Vec<_> = self
            .rounds
            .iter()
            .map(|round| transcript::Round {
                number: round.number,
                entries: self.entries(&round.lines),
            })
            .collect();
        if let Some(last) = rounds.last_mut() {
            last.entries.extend(self.entries(&self.early));
        }
        Transcript {
            topic: text::one_line(&self.plan.topic),
            date: self.plan.date.clone(),
            participants: self.participants().map(|guest| guest.label.clone()).collect(),
            rounds,
            summary: self.takeaways(),
            sections: self.sections(),
            action_items: self
                .actions()
                .iter()
                .map(|action| ActionItem {
                    owner: action.owner.clone(),
                    action: action.text.clone(),
                    done: false,
                })
                .collect(),
            follow_up: self.entries(&self.follow_up),
            warnings: Vec::new(),
        }
    }

    /// The closing's prose, or why there is none.
    pub fn takeaways(&self) -> String {
        match (&self.closing, self.closing_failure()) {
            (Some(closing), _) => closing.takeaways.clone(),
            (None, Some(failure)) => {
                let message = messages::failed(&Task::Closing, failure);
                message.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
            }
            (None, None) => "> The party has not reached its closing.".to_owned(),
        }
    }

    /// What stands under the takeaways. It comes from the ledger and not from the closing call,
    /// so that no model can leave out an objection.
    pub fn sections(&self) -> Vec<Section> {
        let cited =
            |point: &Point| format!("- {} ({}, round {})", point.text, point.speaker, point.round);
        let listed = |title: &str, kind: PointKind| {
            (title.to_owned(), self.ledger.standing(kind).map(cited).collect())
        };
        let ideas: Vec<_> = self.ledger.standing(PointKind::Idea).collect();
        let (vote, ideas) = match self.tally() {
            Some(tally) => (tally.bars(), Vec::new()),
            None if ideas.len() <= IDEAS_LISTED => {
                (Vec::new(), ideas.into_iter().map(cited).collect())
            }
            None => (Vec::new(), Vec::new()),
        };
        let sections = [
            listed("Decisions", PointKind::Decision),
            ("Ideas".to_owned(), ideas),
            ("Vote".to_owned(), vote),
            listed("Dissent", PointKind::Objection),
            listed("Facts", PointKind::Fact),
            listed("Open questions", PointKind::Question),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled.map(|(title, lines)| Section { title, body: lines.join("\n") }).collect()
    }

    pub fn entry(&self, line: &Line) -> Option<Entry> {
        Some(match line {
            Line::Turn(number) => {
                let turn = self.turn(*number)?;
                Entry::Turn { speaker: turn.speaker.clone(), text: turn.text.clone() }
            }
            Line::Said(words) => Entry::Facilitator(words.clone()),
            Line::Asked { speaker, question } => {
                Entry::Facilitator(format!("@{speaker} {question}"))
            }
            Line::Note(message) | Line::Failed { message, .. } => Entry::Note(message.clone()),
            Line::Summary(summary) => Entry::Summary(summary.clone()),
        })
    }

    fn entries(&self, lines: &[Line]) -> Vec<Entry> {
        lines.iter().filter_map(|line| self.entry(line)).collect()
    }
}
