//! The transcript as a view of the party, and a party's start from a saved transcript.

use super::state::Status;
use super::{Line, Party, Point, PointKind, Round, Task, Turn, Waiting, messages};
use crate::text;
use crate::transcript::{self, ActionItem, Entry, FACILITATOR, Section, Transcript};

/// Beyond this many, the ideas are better read in the rounds.
const IDEAS_LISTED: usize = 12;

impl Party {
    pub fn transcript(&self) -> Transcript {
        let mut rounds: Vec<transcript::Round> = self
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
            participants: self
                .participants()
                .map(|guest| guest.label.clone())
                .collect(),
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
                message
                    .lines()
                    .map(|line| format!("> {line}"))
                    .collect::<Vec<String>>()
                    .join("\n")
            }
            (None, None) => "> The party has not reached its closing.".to_owned(),
        }
    }

    /// What stands under the takeaways. It comes from the ledger and not from the closing call,
    /// so that no model can leave out an objection.
    pub fn sections(&self) -> Vec<Section> {
        let cited = |point: &Point| {
            format!(
                "- {} ({}, round {})",
                point.text, point.speaker, point.round
            )
        };
        let listed = |title: &str, kind: PointKind| {
            (
                title.to_owned(),
                self.ledger.standing(kind).map(cited).collect(),
            )
        };
        let ideas: Vec<&Point> = self.ledger.standing(PointKind::Idea).collect();
        let (vote, ideas) = match self.tally() {
            Some(tally) => {
                let standings = tally.standings.iter();
                let bars = standings.map(|one| {
                    format!(
                        "- {} {}% {} ({})",
                        one.bar(),
                        one.percent,
                        one.idea.text,
                        one.idea.speaker
                    )
                });
                (bars.collect(), Vec::new())
            }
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
        filled
            .map(|(title, lines)| Section {
                title,
                body: lines.join("\n"),
            })
            .collect()
    }

    pub fn entry(&self, line: &Line) -> Option<Entry> {
        Some(match line {
            Line::Turn(number) => {
                let turn = self.turn(*number)?;
                Entry::Turn {
                    speaker: turn.speaker.clone(),
                    text: turn.text.clone(),
                }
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

    /// Takes over the rounds and the ledger of the plan's earlier party. Its action items stay in
    /// its own file, where they may have been ticked.
    pub(super) fn go_on_from_earlier(&mut self) {
        let Some(earlier) = self
            .plan
            .earlier
            .as_deref()
            .and_then(|text| Transcript::parse(text).ok())
        else {
            return;
        };
        for round in &earlier.rounds {
            let lines: Vec<Line> = round
                .entries
                .iter()
                .map(|entry| self.inherit(round.number, entry))
                .collect();
            let topic = self.topic.clone();
            self.rounds.push(Round {
                number: round.number,
                topic,
                lines,
                ..Round::default()
            });
        }
        let points = earlier.sections.iter().flat_map(|section| {
            section
                .body
                .lines()
                .filter_map(|line| self.inherited_point(&section.title, line))
        });
        let points = self.ledger.new_among(points.collect());
        self.ledger.record(&points, &[]);
        self.checked_in = self.round();
        self.early.push(Line::Note(format!(
            "Continued from the party of {}",
            earlier.date
        )));
        self.hold = Some(Waiting::CheckIn(
            "We are back where that party ended. How shall we go on?".to_owned(),
        ));
    }

    fn inherit(&mut self, round: u32, entry: &Entry) -> Line {
        match entry {
            Entry::Turn { speaker, text } => {
                let number = self.turns.len() + 1;
                let (speaker, text) = (speaker.clone(), text.clone());
                let task = Task::Turn {
                    speaker: speaker.clone(),
                };
                self.turns.push(Turn {
                    number,
                    round,
                    speaker,
                    text,
                    task,
                    status: Status::Summed,
                });
                Line::Turn(number)
            }
            Entry::Facilitator(words) => Line::Said(words.clone()),
            Entry::Summary(summary) => Line::Summary(summary.clone()),
            Entry::Note(note) => {
                if let Some(topic) = note.strip_prefix(messages::TOPIC_CHANGED) {
                    self.topic = topic.to_owned();
                    self.topic_after = round.saturating_sub(1);
                }
                Line::Note(note.clone())
            }
        }
    }

    /// A line that [`Self::sections`] wrote, as a point again.
    fn inherited_point(&self, title: &str, line: &str) -> Option<Point> {
        let kind = match title {
            "Decisions" => PointKind::Decision,
            "Ideas" => PointKind::Idea,
            "Dissent" => PointKind::Objection,
            "Facts" => PointKind::Fact,
            "Open questions" => PointKind::Question,
            _ => return None,
        };
        let turns =
            (self.turns.iter()).map(|turn| (turn.speaker.as_str(), turn.round, turn.number));
        let remarks = self
            .rounds
            .iter()
            .map(|round| (FACILITATOR, round.number, 0));
        turns.chain(remarks).find_map(|(speaker, round, turn)| {
            let text = line
                .strip_prefix("- ")?
                .strip_suffix(&format!(" ({speaker}, round {round})"))?;
            Some(Point {
                number: 0,
                kind,
                speaker: speaker.to_owned(),
                round,
                turn,
                text: text.to_owned(),
            })
        })
    }
}
