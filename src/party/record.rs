//! The transcript as a view of the party.

use super::{Line, Party, Task, messages};
use crate::text;
use crate::transcript::{self, ActionItem, Entry, Section, Transcript};

impl Party {
    pub fn transcript(&self) -> Transcript {
        let mut rounds: Vec<_> = self
            .rounds
            .iter()
            .map(|round| transcript::Round {
                number: round.number,
                entries: self
                    .entries(&[self.phase_heading(round).as_slice(), &round.lines].concat()),
            })
            .collect();
        if let Some(last) = rounds.last_mut() {
            last.entries.extend(self.entries(&self.early));
        }
        Transcript {
            topic: text::one_line(&self.plan.topic),
            date: self.plan.date.clone(),
            participants: self.participants().map(|guest| guest.label.clone()).collect(),
            about: self.about(),
            rounds,
            summary: self.takeaways(),
            sections: self.memo_sections().into_iter().chain(self.appendix()).collect(),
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

    /// The memo's recommendation, or why there is none.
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

    /// The labels of the participants who have had no turn.
    pub fn unheard(&self) -> Vec<&String> {
        let labels = self.participants().map(|guest| &guest.label);
        labels.filter(|label| self.turns.iter().all(|turn| turn.speaker != **label)).collect()
    }

    /// What a reader should know before the first round.
    fn about(&self) -> String {
        let mut models: Vec<_> = self.backends.values().collect();
        models.sort();
        models.dedup();
        let documents: Vec<_> = self.plan.documents.iter().map(|document| &document.name).collect();
        let people: Vec<_> = self
            .participants()
            .filter(|guest| guest.is_person())
            .map(|guest| guest.label.as_str())
            .collect();
        let agenda =
            self.plan.is_workshop().then_some(&self.plan.agenda.name).into_iter().collect();
        let remembered = self.plan.memories.iter().map(|memory| &memory.source).collect();
        transcript::about(
            &people,
            self.plan.room.as_deref(),
            &[
                ("Agenda", agenda),
                ("Model", models),
                ("Documents", documents),
                ("Remembered", remembered),
                ("Not heard", self.unheard()),
            ],
        )
    }

    /// The whole ledger, the whole vote, and whatever of Gaia's closing did not fit the memo.
    fn appendix(&self) -> Option<Section> {
        let points: Vec<_> = self
            .ledger
            .points()
            .iter()
            .map(|point| format!("- {}", self.ledger.describe(point)))
            .collect();
        let vote =
            self.tally().map(|tally| format!("The whole vote:\n\n{}", tally.bars().join("\n")));
        let earlier = self
            .earlier_tallies
            .iter()
            .map(|tally| format!("An earlier vote:\n\n{}", tally.bars().join("\n")));
        let overflow = self.closing.as_ref().filter(|closing| !closing.overflow.is_empty());
        let overflow =
            overflow.map(|closing| format!("The rest of Gaia's closing:\n\n{}", closing.overflow));
        let blocks: Vec<_> = [points.join("\n")]
            .into_iter()
            .chain(earlier)
            .chain(vote)
            .chain(overflow)
            .filter(|block| !block.is_empty())
            .collect();
        (!blocks.is_empty())
            .then(|| Section { title: transcript::LEDGER.to_owned(), body: blocks.join("\n\n") })
    }

    pub fn entry(&self, line: &Line) -> Option<Entry> {
        Some(match line {
            Line::Turn(number) => {
                let turn = self.turn(*number)?;
                Entry::Turn { speaker: turn.speaker.clone(), text: turn.text.clone() }
            }
            Line::Said(words) => Entry::Facilitator(words.clone()),
            Line::Asked { speakers, question } => {
                Entry::Facilitator(messages::asked(speakers, question))
            }
            Line::Note(message) | Line::Failed { message, .. } => Entry::Note(message.clone()),
            Line::Summary(summary) => Entry::Summary(summary.clone()),
        })
    }

    fn entries(&self, lines: &[Line]) -> Vec<Entry> {
        lines.iter().filter_map(|line| self.entry(line)).collect()
    }
}
