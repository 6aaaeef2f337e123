//! Blind scores of each option on each criterion, and the table that they make.

use serde::{Deserialize, Serialize};

use crate::call::{Failure, FailureKind, Reply};
use crate::party::agenda::{Method, Phase};
use crate::party::{Event, Party, Task, moderator};
use crate::text;
use crate::transcript::{self, Decision, ScoredOption, Section};

const SCALE: std::ops::RangeInclusive<usize> = 1..=5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub speaker: String,
    /// Places from 0.
    pub option: usize,
    pub criterion: usize,
    pub value: usize,
}

impl Party {
    pub(in crate::party) fn options(&self) -> &[String] {
        self.given_or_proposed(Method::Options)
    }

    pub(in crate::party) fn criteria(&self) -> Vec<String> {
        match self.given_or_proposed(Method::Criteria) {
            [] => vec!["Overall merit".to_owned()],
            criteria => criteria.to_vec(),
        }
    }

    /// One call a guest. A small model cannot fill in a table, so it is asked a cell at a time, and so is a person.
    pub(super) fn score_tasks(&self, phase: &Phase) -> Vec<Task> {
        let criteria = self.criteria().len();
        let cells: Vec<_> = (0..self.options().len() * criteria)
            .map(|cell| Some((cell / criteria, cell % criteria)))
            .collect();
        let tasks = |speaker: String| {
            let is_by_cell = self.conditions.small_moderator || self.is_person(&speaker);
            let cells = if is_by_cell { &cells[..] } else { &[None][..cells.len().min(1)] };
            cells.iter().map(move |cell| Task::Score { speaker: speaker.clone(), cell: *cell })
        };
        self.speakers_of(phase, &[]).into_iter().flat_map(tasks).collect()
    }

    pub(in crate::party) fn read_scores(
        &self,
        task: &Task,
        cell: Option<(usize, usize)>,
        said: &str,
        reply: Reply,
    ) -> Result<Event, Failure> {
        let score = |(option, criterion), value| Score {
            speaker: task.speaker().to_owned(),
            option,
            criterion,
            value,
        };
        let scores: Vec<_> = match cell {
            Some(cell) => moderator::numbers_in(said)
                .first()
                .filter(|value| SCALE.contains(value))
                .map(|value| score(cell, *value))
                .into_iter()
                .collect(),
            None => {
                let rows = said.lines().filter_map(|line| self.read_row(line));
                rows.flat_map(|(option, values)| {
                    (0..)
                        .zip(values)
                        .map(move |(criterion, value)| score((option, criterion), value))
                })
                .collect()
            }
        };
        if scores.is_empty() {
            return Err(Failure::new(FailureKind::Rejected, "The reply held no score from 1 to 5"));
        }
        Ok(Event::Scored { task: task.clone(), scores, reply })
    }

    /// `SCORE: 2 | 4, 3, 5`, or a row of a table that names the option. It must have every criterion.
    fn read_row(&self, line: &str) -> Option<(usize, Vec<usize>)> {
        let line = text::fold(&moderator::unmarked(line)).replace("/5", "");
        let row = line.trim_start_matches("score:").trim_start_matches([' ', '|']);
        let (head, cells) = row.split_once('|').or_else(|| row.rsplit_once(':'))?;
        let numbered = head
            .trim()
            .trim_start_matches("option ")
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1));
        let named =
            || self.options().iter().position(|option| text::slug(option) == text::slug(head));
        let option = numbered.filter(|option| *option < self.options().len()).or_else(named)?;
        let values = moderator::numbers_in(cells);
        (values.len() == self.criteria().len() && values.iter().all(|value| SCALE.contains(value)))
            .then_some((option, values))
    }

    /// A guest's later score of a cell replaces their earlier one.
    pub(in crate::party) fn keep_scores(&mut self, scores: &[Score]) {
        for new in scores {
            self.workshop.scores.retain(|old| {
                (&old.speaker, old.option, old.criterion)
                    != (&new.speaker, new.option, new.criterion)
            });
            self.workshop.scores.push(new.clone());
        }
    }

    /// The table that the scores which `count` would make.
    fn decision_from(&self, count: impl Fn(&Score) -> bool) -> Decision {
        let criteria = self.criteria();
        let row = |(option, name): (usize, &String)| {
            let cell = |criterion: usize| {
                let scores = self.workshop.scores.iter().filter(|score| {
                    (score.option, score.criterion) == (option, criterion) && count(score)
                });
                mean(scores.map(|score| score.value as f64))
            };
            let scores: Vec<_> = (0..criteria.len()).map(cell).collect();
            ScoredOption {
                name: name.clone(),
                mean: mean(scores.iter().flatten().copied())
                    .map(|mean| (mean * 10.0).round() / 10.0),
                scores,
            }
        };
        let mut decision = Decision {
            options: self.options().iter().enumerate().map(row).collect(),
            criteria,
            choice: None,
        };
        if let [only] = leaders(&decision)[..] {
            decision.choice = Some(only.to_owned());
        }
        decision
    }

    /// The option with the best mean, or all those that share it.
    pub(super) fn leading_options(&self) -> Vec<String> {
        leaders(&self.decision_from(|_| true)).into_iter().map(str::to_owned).collect()
    }

    /// The choice and its lead over the next best option, once anyone has scored.
    pub(super) fn outcome_of_scores(&self) -> Option<String> {
        let decision = self.decision_from(|_| true);
        let mut means: Vec<_> = decision.options.iter().filter_map(|option| option.mean).collect();
        means.sort_by(f64::total_cmp);
        let best = means.pop()?;
        let next = means
            .pop()
            .map(|next| format!(", against {next:.1} for the next best"))
            .unwrap_or_default();
        Some(match &decision.choice {
            Some(choice) => format!(
                "The scores favour this option: {choice}. Its mean is {best:.1} out of 5{next}."
            ),
            None => format!(
                "The scores do not decide it. These options tie at {best:.1} out of 5: {}.",
                leaders(&decision).join("; ")
            ),
        })
    }

    /// The decision table, if this is the phase in which the options were scored.
    pub fn result_of_scoring(&self, phase: usize) -> Option<Section> {
        self.workshop
            .phase(phase)
            .filter(|phase| phase.method() == Method::Score)
            .and_then(|_| self.decision_section())
    }

    /// The table, with the choice, who scored otherwise, and the criteria on which the choice hangs.
    pub(super) fn decision_section(&self) -> Option<Section> {
        if self.options().is_empty() {
            return None;
        }
        let decision = self.decision_from(|_| true);
        let scorers: Vec<_> = self
            .participants()
            .map(|guest| &guest.label)
            .filter(|label| self.workshop.scores.iter().any(|score| score.speaker == **label))
            .collect();
        let mut notes = vec![match leaders(&decision)[..] {
            [] => "Nobody has scored the options, so there is no choice.".to_owned(),
            _ => format!(
                "Each score is a mean of blind scores from 1 to 5, given by {}. The criteria weigh the same.",
                text::listed(&scorers, "and")
            ),
        }];
        if leaders(&decision).len() > 1 {
            notes.push(format!(
                "There is no choice, because these tie: {}.",
                leaders(&decision).join("; ")
            ));
        }
        if let Some(choice) = decision.choice.as_deref() {
            let others = |other: Decision| {
                Some(leaders(&other))
                    .filter(|leaders| !leaders.is_empty() && !leaders.contains(&choice))
                    .map(|leaders| leaders.join("; "))
            };
            notes.extend(scorers.iter().filter_map(|guest| {
                Some(format!(
                    "{guest} dissents, and scored this higher: {}.",
                    others(self.decision_from(|score| score.speaker == **guest))?
                ))
            }));
            notes.extend(decision.criteria.iter().enumerate().filter_map(|(place, criterion)| {
                Some(format!(
                    "Without the criterion \"{criterion}\", this would lead: {}.",
                    others(self.decision_from(|score| score.criterion != place))?
                ))
            }));
        }
        Some(Section {
            title: transcript::DECISION.to_owned(),
            body: format!("{}\n\n- {}", decision.to_markdown(), notes.join("\n- ")),
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

fn leaders(decision: &Decision) -> Vec<&str> {
    let best = decision.options.iter().filter_map(|option| option.mean).reduce(f64::max);
    decision
        .options
        .iter()
        .filter(|option| best.is_some() && option.mean == best)
        .map(|option| option.name.as_str())
        .collect()
}
