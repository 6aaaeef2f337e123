//! What a guest is told.

use serde_json::{Value, json};

use super::fit::{Fit, within};
use super::{Quote, listed, missing};
use crate::call::{Call, Capabilities};
use crate::error::Result;
use crate::party::rotation::Seat;
use crate::party::{Line, Party, Round, Task, Turn};
use crate::{templates, text};

/// Points of the ledger in a speaker's prompt.
const DIGEST_POINTS: usize = 10;
const DIGEST_POINT_CHARS: usize = 200;
/// The latest things said that a speaker hears word for word.
const HEARD: usize = 8;
const NAMES_TOLD: usize = 12;
const FACILITATOR: &str = "The facilitator";
/// A small model copies a long description instead of speaking from it.
const SMALL_BODY_BYTES: usize = 500;

pub fn persona(
    seat: &Seat,
    language: Option<String>,
    capabilities: Capabilities,
    fit: &mut Fit,
) -> Value {
    let (guest, persona) = (&seat.guest, &seat.guest.persona);
    let line = |words: &str| within(&text::one_line(words), fit.share(24));
    let mut values = json!({
        "name": line(&guest.name),
        "title": line(&guest.title),
        "background": line(&persona.background),
        "style": line(&persona.style),
        "convictions": persona.convictions.iter().map(|conviction| line(conviction)).collect::<Vec<_>>(),
        "blind_spot": line(&persona.blind_spot),
        "language": language,
    });
    let body = seat.body.as_deref().unwrap_or_default();
    values["body"] = json!(if capabilities.small {
        within(body, SMALL_BODY_BYTES)
    } else {
        fit.clip(&format!("{}'s file", guest.label), body, 5)
    });
    values
}

impl Party {
    pub(super) fn turn_prompt(&self, task: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let speaker = task.speaker();
        let round = self.rounds.last();
        let question = self.question(task);
        let asked = matches!(task, Task::Answer { .. });
        let blind =
            !asked && round.and_then(|round| self.phase_of(round)).is_some_and(|phase| phase.blind);
        let others: Vec<_> = self
            .others(speaker)
            .iter()
            .take(NAMES_TOLD)
            .map(|guest| guest.label.as_str())
            .collect();
        let digest = self.ledger.digest(self.topic_after, DIGEST_POINTS);
        let ledger = listed(&digest, |point| {
            format!(
                "{}, {}: {}",
                point.speaker,
                point.kind.name(),
                text::shorten(&point.text, DIGEST_POINT_CHARS)
            )
        });
        let values = json!({
            "topic": fit.clip("the topic", &self.topic, 8),
            "scene": self.plan.scene.as_deref().map(|scene| fit.clip("the scene", scene, 12)),
            "others": others.join(", "),
            "ledger": within(&ledger, fit.share(8)),
            "summary": self.last_summary().map(|summary| within(summary, fit.share(10))),
            "closing": self.closing.as_ref().map(|closing| within(&closing.takeaways, fit.share(10))),
            "heard": self.heard(task, blind, fit),
            "question": fit.clip("the question", question, 8),
            "asked": asked,
            "blind": blind,
            "challenger": !asked && self.challenges(speaker),
            "again": self.set_aside.as_ref().filter(|(earlier, _)| earlier == task).map(|(_, reason)| reason),
        });
        fit.with_documents("prompts/turn.md", values, &self.plan.documents, &self.about(task), call)
    }

    pub(super) fn challenges(&self, speaker: &str) -> bool {
        self.rounds.last().is_some_and(|round| round.plan.challenger.as_deref() == Some(speaker))
    }

    pub(super) fn question<'a>(&'a self, task: &'a Task) -> &'a str {
        match task {
            Task::Answer { question, .. } => question,
            _ => self.rounds.last().map_or("", |round| &round.plan.question),
        }
    }

    pub(super) fn last_summary(&self) -> Option<&str> {
        self.rounds.iter().rev().find_map(Round::summary)
    }

    /// The words by which passages of a document are chosen for this turn.
    pub(super) fn about(&self, task: &Task) -> String {
        let mut words = vec![&self.topic, self.question(task)];
        words.extend(self.remarks());
        if let Some(guest) = self.guest(task.speaker()) {
            words.extend([guest.title.as_str(), &guest.persona.background]);
        }
        words.extend(self.last_summary());
        words.join(" ")
    }

    /// What the facilitator said to the room in this round and the last. A remark made late in a
    /// round would otherwise reach only its last speaker.
    pub(in crate::party) fn remarks(&self) -> Vec<&str> {
        let recent = self.rounds.iter().rev().take(2).rev().flat_map(|round| &round.lines);
        let said = recent.chain(&self.early).filter_map(Line::said);
        latest(said.collect(), HEARD)
    }

    /// What this speaker hears word for word, in the order said.
    fn heard(&self, task: &Task, blind: bool, fit: &mut Fit) -> Vec<Quote> {
        let asked = matches!(task, Task::Answer { .. });
        let mut rounds = self.rounds.iter().rev().map(|round| round.lines.as_slice());
        let (this, last) = (rounds.next().unwrap_or_default(), rounds.next().unwrap_or_default());
        // Of the last round, its summary stands for all but the facilitator and those they asked.
        let of_last = last.iter().filter(|line| match line {
            Line::Turn(number) => {
                self.turn(*number).is_some_and(|turn| matches!(turn.task, Task::Answer { .. }))
            }
            _ => true,
        });
        let private = self.follow_up.iter().filter(|line| match line {
            Line::Turn(number) => {
                self.turn(*number).is_some_and(|turn| turn.speaker == task.speaker())
            }
            Line::Asked { speaker, .. } => speaker == task.speaker(),
            _ => false,
        });
        let mut said: Vec<(String, &str)> = Vec::new();
        // Someone who is asked to elaborate must know what they said, however long ago.
        let own = self.counted().rfind(|turn| turn.speaker == task.speaker());
        let own = own.filter(|turn| asked && turn.round != self.round());
        for line in of_last.chain(this).chain(&self.early).chain(private) {
            match line {
                Line::Said(words) => said.push((FACILITATOR.to_owned(), words)),
                Line::Asked { speaker, question }
                    if !blind && (!asked || question != self.question(task)) =>
                {
                    said.push((format!("{FACILITATOR}, to {speaker},"), question));
                }
                Line::Turn(number) if !blind => {
                    said.extend(
                        self.turn(*number).map(|turn| (turn.speaker.clone(), turn.text.as_str())),
                    );
                }
                _ => {}
            }
        }
        let own = own.map(|turn| (turn.speaker.clone(), turn.text.as_str()));
        let said: Vec<_> = own.into_iter().chain(latest(said, HEARD)).collect();
        let parts = 3 * said.len().max(2);
        let quotes = said.into_iter().map(|(speaker, words)| Quote {
            number: 0,
            text: if speaker == FACILITATOR {
                fit.clip("a remark", words, parts)
            } else {
                within(words, fit.share(parts))
            },
            speaker,
        });
        quotes.collect()
    }

    pub(super) fn vote_prompt(
        &self,
        voter: &str,
        capabilities: Capabilities,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let ballot = self.ballot(voter).into_iter().enumerate();
        let ideas: Vec<_> = ballot
            .map(|(place, idea)| format!("{}. {}", place + 1, self.anonymous(idea)))
            .collect();
        let values =
            json!({ "topic": fit.clip("the topic", &self.topic, 8), "ideas": ideas.join("\n") });
        call.prompt = templates::render(
            if capabilities.small { "prompts/small/vote.md" } else { "prompts/vote.md" },
            values,
        )?;
        if capabilities.small {
            (call.opening, call.length) = (Some("The best idea is number".to_owned()), Some(60));
        }
        Ok(())
    }

    pub(super) fn question_prompt(
        &self,
        index: usize,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let round = self.rounds.last().ok_or_else(missing)?;
        let question = round.questions.get(index).ok_or_else(missing)?;
        let lines = if question.hears { &round.lines[..] } else { &[] };
        let budget = fit.share(4 * self.turns_in(lines).count());
        let quote = |turn: &Turn| Quote {
            number: turn.number,
            speaker: turn.speaker.clone(),
            text: within(&turn.text, budget),
        };
        let heard: Vec<_> = self.turns_in(lines).map(quote).collect();
        *call = Call {
            task: question.task.clone(),
            prompt: templates::render(
                "prompts/question.md",
                json!({ "heard": heard, "prompt": question.prompt }),
            )?,
            opening: question.opening.clone(),
            length: question.length,
            precise: question.precise,
            access: question.access.clone(),
            story: self.plan.story.clone(),
            timeout: self.plan.timeout,
            ..call.clone()
        };
        Ok(())
    }
}

fn latest<T>(mut items: Vec<T>, most: usize) -> Vec<T> {
    items.split_off(items.len().saturating_sub(most))
}
