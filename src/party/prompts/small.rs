//! Prompts for a small model. Shown another's turn, it copies it; asked for a format, it loses
//! the thread. So it gets one conviction and one question a call, and the first words of its reply.

use super::fit::{Fit, within};
use super::{listed, missing};
use crate::error::Result;
use crate::party::leads::{self, Lead, POINT_OPENINGS, PROMISE};
use crate::party::{Call, Focus, Party, Point, PointKind, Round, Task, Turn, words};
use crate::roster::Guest;
use crate::{templates, text};
use serde_json::{Value, json};
use std::collections::HashSet;

const TURN_TOKENS: u32 = 100;
const SENTENCE_TOKENS: u32 = 40;
const NOTES: usize = 9;

impl Party {
    pub(super) fn small_turn(&self, task: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let guest: &Guest = self.guest(task.speaker()).ok_or_else(missing)?;
        let asked: bool = matches!(task, Task::Answer { .. });
        let round: Option<&Round> = self.rounds.last();
        let focus: Focus = match self.challenges(&guest.label) {
            true => Focus::Challenge,
            false => round.map(|round| round.agenda.focus).unwrap_or_default(),
        };
        let again: bool = self.set_aside.is_some();
        let place: usize = self
            .seats
            .iter()
            .position(|seat| seat.guest.label == guest.label)
            .unwrap_or(0);
        let earlier: usize = self
            .counted()
            .filter(|turn| turn.speaker == guest.label && turn.round > self.topic_after)
            .filter(|turn| matches!(turn.task, Task::Turn { .. }))
            .count();
        let variety: usize = place + earlier + usize::from(again);
        let leads: [Lead; 3] = leads::leads(focus);
        let (question, opening): Lead = leads[variety % leads.len()];
        let own: Option<&Turn> = self.counted().rfind(|turn| turn.speaker == guest.label);
        // Next to the question, the summary is copied out in place of the speaker's own view.
        if let Some(summary) = self
            .last_summary()
            .filter(|_| !asked && !again && focus != Focus::Open)
        {
            let values: Value =
                json!({ "summary": within(summary, fit.share(10)), "persona": call.system });
            call.system = templates::render("prompts/small/heard.md", values)?;
        }
        let convictions: Vec<&str> = by_bearing(
            guest,
            if asked {
                self.question(task)
            } else {
                &self.topic
            },
        );
        let conviction: Option<&str> = match asked {
            true => convictions.first().copied(),
            false => convictions.get(earlier % convictions.len().max(1)).copied(),
        };
        // Each is stated once a topic. After that it only colours the answer.
        let states: bool = !asked && !again && earlier < convictions.len();
        let values: Value = json!({
            "topic": fit.clip("the topic", &self.topic, 8),
            "scene": self.plan.scene.as_deref().map(|scene| fit.clip("the scene", scene, 12)),
            "own": own.filter(|_| asked).map(|turn| within(&turn.text, fit.share(10))),
            "title": within(&text::one_line(&guest.title), fit.share(24)),
            "background": within(&text::one_line(&guest.persona.background), fit.share(24)),
            "remarks": self.remarks_within(fit),
            "conviction": conviction.map(|conviction| within(&text::one_line(conviction), fit.share(24))),
            "question": if asked { fit.clip("the question", self.question(task), 8) } else { question.to_owned() },
            "asked": asked,
            "states": states,
        });
        (call.opening, call.sequel) = match (asked, states) {
            (true, _) => (None, None),
            (_, true) => (
                self.in_english(POINT_OPENINGS[variety % POINT_OPENINGS.len()]),
                self.in_english(opening),
            ),
            (_, false) => (self.in_english(opening), self.in_english("In practice,")),
        };
        call.length = Some(TURN_TOKENS);
        fit.with_documents(
            "prompts/small/turn.md",
            values,
            &self.plan.documents,
            &self.about(task),
            call,
        )
    }

    /// An opening would pull a reply in another language back into English.
    fn in_english(&self, opening: &str) -> Option<String> {
        let language: String = self
            .plan
            .language
            .as_deref()
            .map_or("en".to_owned(), text::fold);
        (language.starts_with("en")).then(|| opening.to_owned())
    }

    pub(super) fn part_prompt(&self, part: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let (template, said, speaker, opening): (&str, &str, &str, String) = match part {
            Task::Gist { turn } => {
                let turn: &Turn = self.turn(*turn).ok_or_else(missing)?;
                call.round = turn.round;
                let opening: String = format!("{} {}", turn.speaker, self.verb(turn));
                ("prompts/small/gist.md", &turn.text, &turn.speaker, opening)
            }
            Task::Action { owner } => {
                let proposal: &str = self.latest_proposal(owner).ok_or_else(missing)?;
                // In the third person, a model guesses the owner's gender.
                (
                    "prompts/small/action.md",
                    proposal,
                    owner,
                    PROMISE.to_owned(),
                )
            }
            _ => return self.notes_prompt(part, call, fit),
        };
        let values: Value =
            json!({ "name": speaker, "said": within(said, fit.share(2)), "opening": opening });
        call.prompt = templates::render(template, values)?;
        (call.opening, call.length) = (self.in_english(&opening), Some(SENTENCE_TOKENS));
        Ok(())
    }

    fn verb(&self, turn: &Turn) -> &'static str {
        match self.objects(turn) {
            true => "worries that",
            false => "wants to",
        }
    }

    fn notes_prompt(&self, part: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let digest: Vec<&Point> = self.ledger.digest(0, NOTES);
        let notes = |kind: PointKind| {
            let points: Vec<&Point> = digest
                .iter()
                .copied()
                .filter(|point| point.kind == kind)
                .collect();
            within(&listed(&points, |point| point.text.clone()), fit.share(6))
        };
        let (facts, objections): (String, String) =
            (notes(PointKind::Fact), notes(PointKind::Objection));
        let winner: Option<String> = self
            .tally()
            .and_then(|tally| Some(tally.standings.first()?.idea.text.clone()));
        let proposals: String = match (part, winner, self.counted().next_back()) {
            (Task::Takeaway, Some(winner), _) => winner,
            (.., Some(turn)) if digest.is_empty() => within(&turn.text, fit.share(6)),
            _ => notes(PointKind::Idea),
        };
        let (topic, wanted, opening): (&str, &str, &str) = match (part, self.in_hand()) {
            (Task::Section { index }, Some(Task::Draft { workflow, idea })) => {
                let (_, wanted, opening) = workflow.sections().get(*index).ok_or_else(missing)?;
                (idea, wanted, opening)
            }
            _ => {
                call.sequel = self
                    .in_english("The main objection is that")
                    .filter(|_| !objections.is_empty());
                (
                    &self.topic,
                    "the main proposal and its reason",
                    "The main proposal is to",
                )
            }
        };
        let values: Value = json!({
            "topic": fit.clip("the topic", topic, 8),
            "facts": facts,
            "proposals": proposals,
            "objections": objections,
            "wanted": wanted,
        });
        call.prompt = templates::render("prompts/small/notes.md", values)?;
        (call.opening, call.length) = (self.in_english(opening), Some(2 * SENTENCE_TOKENS));
        Ok(())
    }
}

/// A guest's convictions, those that share most words with `matter` first.
fn by_bearing<'a>(guest: &'a Guest, matter: &str) -> Vec<&'a str> {
    let stems: HashSet<String> = words::stems(matter);
    let mut ranked: Vec<&str> = guest
        .persona
        .convictions
        .iter()
        .map(String::as_str)
        .collect();
    ranked.sort_by_key(|conviction| std::cmp::Reverse(words::shared(&stems, conviction)));
    ranked
}
