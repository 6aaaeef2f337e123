//! Real people in the room. The party waits at each of their turns, ballots and scores, and the
//! facilitator types what they say. No call is ever made for them.

use serde::{Deserialize, Serialize};

use super::moderator::numbers_in;
use super::{Event, Party, Task, checked};
use crate::call::Reply;
use crate::error::{Error, Result};
use crate::roster::Guest;

/// What the party asks of a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    pub speaker: String,
    /// It says what to type.
    pub instruction: String,
    /// The numbered ideas of a ballot, as Markdown. It is empty at any other time.
    pub ballot: String,
}

impl Party {
    pub(super) fn is_person(&self, label: &str) -> bool {
        self.guest(label).is_some_and(Guest::is_person)
    }

    pub(super) fn cue(&self, task: &Task) -> Cue {
        let speaker = task.speaker().to_owned();
        let round = self.rounds.last().map(|round| &round.plan);
        let mut ballot = Vec::new();
        let instruction = match task {
            Task::Vote { .. } => {
                ballot.extend(
                    (1..)
                        .zip(self.ballot(&speaker))
                        .map(|(place, idea)| format!("{place}. {}", self.anonymous(idea))),
                );
                format!(
                    "Type {speaker}'s ranking as numbers from the ballot, starting with their first choice, such as 2 1."
                )
            }
            Task::Score { cell: Some((option, criterion)), .. } => format!(
                "Option: {}\nCriterion: {}\nType {speaker}'s score, from 1 (poor) to 5 (excellent).",
                self.options().get(*option).map_or("", String::as_str),
                self.criteria().get(*criterion).map_or("", String::as_str),
            ),
            Task::Answer { question, .. } => format!("{question}\nType what {speaker} answers."),
            _ => {
                let (question, brief) =
                    round.map_or(("", ""), |plan| (&plan.question, plan.brief_of(&speaker)));
                format!("{}\nType what {speaker} says.", [question, brief].join(" ").trim())
            }
        };
        Cue { speaker, instruction, ballot: ballot.join("\n") }
    }

    fn persons_task(&self) -> Result<&Task> {
        self.in_hand().filter(|task| self.is_person(task.speaker())).ok_or_else(|| {
            Error::new("The party is not waiting for a person")
                .hint("To hear one, type @name and a question.")
        })
    }

    /// The words of the person whose turn it is. They are kept as they were typed.
    pub(super) fn spoken(&self, typed: &str) -> Result<Event> {
        let (task, words) = (self.persons_task()?, checked(typed, "turn")?);
        let (speaker, numbers) = (task.speaker().to_owned(), numbers_in(&words));
        let reply = Reply { text: words.clone(), ..Reply::default() };
        let refusal = |wanted: String| Error::new(wanted).hint("Type it again, or /pass.");
        match task {
            Task::Vote { .. } => {
                let (ranking, size) = (
                    self.ranking(&speaker, &format!("RANKING: {numbers:?}")),
                    self.ballot(&speaker).len(),
                );
                if ranking.is_empty() || ranking.len() < numbers.len() {
                    return Err(refusal(format!(
                        "A ranking has numbers from 1 to {size}, each at most once"
                    )));
                }
                Ok(Event::Ballot { speaker, ranking, reply })
            }
            Task::Score { cell, .. } => {
                let scored = self
                    .read_scores(task, *cell, &words, reply)
                    .ok()
                    .filter(|_| numbers.len() == 1);
                scored.ok_or_else(|| refusal("A score is one whole number from 1 to 5".to_owned()))
            }
            _ => Ok(self.turn_event(task, &words, None, false, reply)),
        }
    }

    pub(super) fn passed(&self) -> Result<Event> {
        Ok(Event::Passed { task: self.persons_task()?.clone() })
    }

    /// One who passes on a score passes on the rest of their scores too.
    pub(super) fn pass(&mut self, task: &Task) {
        self.finish(task);
        if matches!(task, Task::Score { .. }) {
            self.course.retain(
                |other| !matches!(other, Task::Score { speaker, .. } if speaker == task.speaker()),
            );
        }
    }
}
