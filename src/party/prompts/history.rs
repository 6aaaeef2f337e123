//! The discussion so far, as a speaker hears it: word for word, with the oldest rounds as their
//! summaries once it passes its budget. All that the facilitator has said is always there.

use std::collections::HashSet;

use serde::Serialize;

use super::{Fit, Hearing, within};
use crate::party::moderator::extractive;
use crate::party::state::Status;
use crate::party::{Line, Party, Round, Turn, corrections};
use crate::text;

/// The bytes that an entry's heading and quotation marks take.
const HEADING_BYTES: usize = 32;

#[derive(Debug, Serialize)]
pub struct Entry {
    heading: String,
    text: String,
    #[serde(skip)]
    is_facilitators: bool,
}

pub struct History {
    pub entries: Vec<Entry>,
    /// Those still open of the rounds that are no longer heard word for word, one a line.
    pub objections: String,
}

impl Entry {
    fn new(heading: String, text: String) -> Self {
        Self { heading, text, is_facilitators: false }
    }

    /// The facilitator's words are not charged to the history's budget.
    fn cost(&self) -> usize {
        if self.is_facilitators { 0 } else { HEADING_BYTES + text::chunks::quoted_size(&self.text) }
    }
}

impl Party {
    pub(super) fn history(&self, hearing: Hearing, fit: &mut Fit) -> History {
        let hears = |round: &Round| {
            hearing == Hearing::Everything || (hearing == Hearing::Guest && !self.is_hidden(round))
        };
        let folded = self.rounds_to_fold(fit);
        let (old, recent) = self.rounds.split_at(folded);
        let (verbatim, for_the_old) = (fit.history - fit.history / 4, fit.history / 8);

        let mut left = for_the_old;
        let mut fits =
            |entry: &Entry| left.checked_sub(entry.cost()).map(|rest| left = rest).is_some();
        let stand_ins = old.iter().rev().filter(|round| hears(round)).map(|round| {
            (round.number, self.stand_in(round, for_the_old.saturating_sub(2 * HEADING_BYTES)))
        });
        let mut summaries: Vec<_> = stand_ins.take_while(|(_, entry)| fits(entry)).collect();
        let mut entries = Vec::new();
        for round in old {
            entries.extend(round.lines.iter().filter_map(facilitator));
            entries.extend(
                summaries.pop_if(|(number, _)| *number == round.number).map(|(_, entry)| entry),
            );
        }

        let mut heard = Vec::new();
        for round in recent {
            let hears_turns = hears(round);
            heard.extend(round.lines.iter().filter_map(|line| {
                if hears_turns { self.entry_for(round, line, fit) } else { facilitator(line) }
            }));
        }
        heard.extend(
            self.early.iter().filter_map(|line| self.entry_for(&Round::default(), line, fit)),
        );
        // A single round can pass the budget, as when everyone is asked at once.
        let mut excess = heard
            .iter()
            .map(Entry::cost)
            .sum::<usize>()
            .saturating_sub(if old.is_empty() { fit.history } else { verbatim });
        heard.retain(|entry| {
            let is_kept = excess == 0 || entry.is_facilitators;
            excess = excess.saturating_sub(entry.cost());
            is_kept
        });
        entries.extend(heard);
        clip_remarks(&mut entries, fit);

        let summed_up: HashSet<_> = old
            .iter()
            .filter(|round| round.number > self.topic_after && hears(round))
            .map(|round| round.number)
            .collect();
        let open = self.ledger.dissent().filter(|point| summed_up.contains(&point.round));
        let objections: Vec<_> = open
            .map(|point| {
                format!("{}: {}", text::listed(self.ledger.holders(point), "and"), point.text)
            })
            .collect();
        History { entries, objections: within(&objections.join("\n"), for_the_old) }
    }

    /// How many of the oldest rounds stand as summaries. They are folded a quarter of the budget at a
    /// time, so that the start of the prompt stays the same for several rounds.
    fn rounds_to_fold(&self, fit: &Fit) -> usize {
        let cost = |line: &Line| match line {
            Line::Turn(number) => self
                .turn(*number)
                .map_or(0, |turn| HEADING_BYTES + turn.text.len().min(fit.history / 4)),
            Line::Summary(summary) if !fit.is_small => {
                HEADING_BYTES + summary.len().min(fit.history / 4)
            }
            _ => 0,
        };
        let costs: Vec<usize> =
            self.rounds.iter().map(|round| round.lines.iter().map(cost).sum()).collect();
        let (total, quarter) = (costs.iter().sum::<usize>(), (fit.history / 4).max(1));
        if total <= fit.history {
            return 0;
        }
        let mut excess = (total - 3 * quarter).next_multiple_of(quarter);
        let folded = costs.iter().take_while(|cost| {
            let is_needed = excess > 0;
            excess = excess.saturating_sub(**cost);
            is_needed
        });
        folded.count().min(costs.len().saturating_sub(1))
    }

    /// A round as its summary or, where that failed, as the start of each turn.
    fn stand_in(&self, round: &Round, bytes: usize) -> Entry {
        let starts = || {
            self.turns_in(&round.lines)
                .map(|turn| format!("{}: {}", turn.speaker, text::shorten(&turn.text, 200)))
                .collect::<Vec<_>>()
                .join("\n")
        };
        Entry::new(
            format!("Summary of round {}", round.number),
            within(&round.summary().map_or_else(starts, str::to_owned), bytes),
        )
    }

    fn entry_for(&self, round: &Round, line: &Line, fit: &Fit) -> Option<Entry> {
        let (heading, words) = match line {
            Line::Turn(number) => {
                let turn = self
                    .turn(*number)
                    .filter(|turn| matches!(turn.status, Status::Fresh | Status::Summed))?;
                if fit.is_small {
                    (format!("{} said", turn.speaker), self.for_small_model(turn))
                } else {
                    (format!("Turn {number}, {}", turn.speaker), turn.text.clone())
                }
            }
            Line::Summary(summary) if !fit.is_small => {
                (format!("Summary of round {}", round.number), summary.clone())
            }
            _ => return facilitator(line),
        };
        Some(Entry::new(heading, within(&words, fit.history / 4)))
    }

    /// A turn without what a small model would only copy: courtesies, and corrected figures.
    pub(super) fn for_small_model(&self, turn: &Turn) -> String {
        let (substance, corrections) = (extractive::substance(self, turn), self.corrections());
        text::sentences(&substance)
            .filter(|sentence| !corrections::is_outdated(&corrections, sentence))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The latest one-to-one talk after the closing: this guest's, or with none everyone's.
    pub(in crate::party) fn one_to_one(&self, guest: Option<&str>, fit: &Fit) -> Vec<Entry> {
        const MOST: usize = 8;
        let is_theirs = |speaker: &str| guest.is_none_or(|guest| guest == speaker);
        let said = self.follow_up.iter().rev().filter_map(|line| match line {
            Line::Turn(number) => self
                .turn(*number)
                .filter(|turn| is_theirs(&turn.speaker))
                .map(|turn| (format!("{} said, one to one", turn.speaker), &turn.text)),
            Line::Asked { speakers, question }
                if speakers.iter().any(|speaker| is_theirs(speaker)) =>
            {
                Some(("The facilitator asked, one to one".to_owned(), question))
            }
            _ => None,
        });
        let mut entries: Vec<_> = said
            .take(MOST)
            .map(|(heading, words)| Entry::new(heading, within(words, fit.share(8 * MOST))))
            .collect();
        entries.reverse();
        entries
    }
}

fn facilitator(line: &Line) -> Option<Entry> {
    let (heading, text) = match line {
        Line::Said(words) => ("The facilitator said".to_owned(), words.clone()),
        Line::Asked { speakers, question } => {
            (format!("The facilitator asked {}", text::some_of(speakers)), question.clone())
        }
        Line::Note(note) if note.starts_with(crate::party::messages::TOPIC_CHANGED) => {
            ("The facilitator said".to_owned(), note.clone())
        }
        _ => return None,
    };
    Some(Entry { heading, text, is_facilitators: true })
}

/// Shortens the facilitator's longest remarks, and says so, where all of them would crowd the window.
fn clip_remarks(entries: &mut [Entry], fit: &mut Fit) {
    let remarks =
        entries.iter_mut().filter(|entry| entry.is_facilitators).map(|entry| &mut entry.text);
    let is_cut = super::fit::share_out(remarks.collect(), fit.share(6));
    fit.left_out.extend(
        is_cut.then(|| "Only the start of your longest remarks fits the model's window".to_owned()),
    );
}
