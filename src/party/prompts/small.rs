//! Prompts for a small model. Shown another's turn, it copies it; asked for a format, it loses
//! the thread. So it gets one conviction and one question a call, and the first words of its reply.

use super::fit::{Fit, within};
use super::{listed, missing};
use crate::error::Result;
use crate::party::{Call, Focus, Party, Round, Task, Turn, words};
use crate::roster::Guest;
use crate::{templates, text};
use serde_json::{Value, json};
use std::collections::HashSet;

const TURN_TOKENS: u32 = 110;
const SENTENCE_TOKENS: u32 = 40;
const NOTES: usize = 6;

/// A question, and the start of an answer that is nobody's view yet.
type Lead = (&'static str, &'static str);

fn leads(focus: Focus) -> &'static [Lead] {
    match focus {
        Focus::Open => &[
            ("What would you do about this?", "I would"),
            ("What is your best idea?", "My idea is to"),
            ("Where should we start?", "We should start by"),
        ],
        Focus::Challenge => &[
            ("What worries you about this?", "What worries me is that"),
            ("What could go wrong?", "The risk I see is that"),
            ("What is your objection?", "My objection is that"),
        ],
        Focus::Build => &[
            ("What else could we try?", "We could also"),
            ("What is a cheaper way?", "A cheaper way would be to"),
            (
                "What small experiment would you run?",
                "As a small experiment, I would",
            ),
        ],
        Focus::Decide => &[
            ("What will you do next week?", "Next week I will"),
            (
                "What is the first step that you will take?",
                "My first step will be to",
            ),
            ("What do you recommend?", "I recommend that we"),
        ],
    }
}

impl Party {
    pub(super) fn small_turn(&self, task: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let guest: &Guest = self.guest(task.speaker()).ok_or_else(missing)?;
        let asked: bool = matches!(task, Task::Answer { .. });
        let round: Option<&Round> = self.rounds.last();
        let focus: Focus = match self.challenges(&guest.label) {
            true => Focus::Challenge,
            false => round.map(|round| round.agenda.focus).unwrap_or_default(),
        };
        let again: usize = usize::from(self.set_aside.is_some());
        let place: usize = self
            .seats
            .iter()
            .position(|seat| seat.guest.label == guest.label)
            .unwrap_or(0);
        let earlier: usize = self
            .counted()
            .filter(|turn| turn.speaker == guest.label)
            .count()
            + again;
        let (question, opening): Lead = leads(focus)[(place + earlier) % leads(focus).len()];
        let own: Option<&Turn> = self.counted().rfind(|turn| turn.speaker == guest.label);
        let summary: Option<&str> = match asked {
            true => own.map(|turn| turn.text.as_str()),
            false => self
                .last_summary()
                .filter(|_| focus != Focus::Open && again == 0),
        };
        let values: Value = json!({
            "topic": fit.clip("the topic", &self.topic, 8),
            "scene": self.plan.scene.as_deref().map(|scene| fit.clip("the scene", scene, 12)),
            "summary": summary.map(|summary| within(summary, fit.share(10))),
            "remarks": self.remarks_within(fit),
            "conviction": self.conviction(guest, focus, earlier).map(|conviction| within(conviction, fit.share(24))),
            "question": if asked { fit.clip("the question", self.question(task), 8) } else { question.to_owned() },
            "asked": asked,
        });
        call.opening = self.in_english(opening).filter(|_| !asked);
        call.length = Some(TURN_TOKENS);
        fit.with_documents(
            "prompts/small/turn.md",
            values,
            &self.plan.documents,
            &self.about(task),
            call,
        )
    }

    /// To object, the conviction that bears most on the topic; otherwise each in turn.
    fn conviction<'a>(&self, guest: &'a Guest, focus: Focus, earlier: usize) -> Option<&'a str> {
        let convictions: &[String] = &guest.persona.convictions;
        let topic: HashSet<String> = words::stems(&self.topic);
        let mut ranked: Vec<&String> = convictions.iter().collect();
        ranked.sort_by_key(|conviction| std::cmp::Reverse(words::shared(&topic, conviction)));
        let has_objected: bool = self
            .ledger
            .dissent()
            .any(|point| point.speaker == guest.label && point.round > self.topic_after);
        let place: usize = if focus == Focus::Challenge && !has_objected {
            0
        } else {
            earlier + 1
        };
        ranked
            .get(place.checked_rem(ranked.len())?)
            .map(|conviction| conviction.as_str())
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
        let (template, said, speaker, verb): (&str, String, &str, &str) = match part {
            Task::Gist { turn } => {
                let turn: &Turn = self.turn(*turn).ok_or_else(missing)?;
                call.round = turn.round;
                (
                    "prompts/small/gist.md",
                    turn.text.clone(),
                    &turn.speaker,
                    self.verb(turn),
                )
            }
            Task::Action { owner } => {
                let last: &Turn = self
                    .counted()
                    .rfind(|turn| turn.speaker == *owner)
                    .ok_or_else(missing)?;
                ("prompts/small/action.md", last.text.clone(), owner, "will")
            }
            _ => return self.notes_prompt(part, call, fit),
        };
        let opening: String = format!("{speaker} {verb}");
        let values: Value =
            json!({ "name": speaker, "said": within(&said, fit.share(2)), "opening": opening });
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
        let (topic, wanted, opening): (&str, &str, &str) = match (part, self.in_hand()) {
            (Task::Section { index }, Some(Task::Draft { workflow, idea })) => {
                let (_, wanted, opening) = workflow.sections().get(*index).ok_or_else(missing)?;
                (idea, wanted, opening)
            }
            _ => (
                &self.topic,
                "the main takeaway",
                "The main takeaway is that",
            ),
        };
        let mut notes: String = listed(&self.ledger.digest(0, NOTES), |point| point.text.clone());
        if notes.is_empty() {
            notes = self
                .counted()
                .next_back()
                .map(|turn| turn.text.clone())
                .unwrap_or_default();
        }
        let values: Value = json!({ "topic": fit.clip("the topic", topic, 8), "notes": within(&notes, fit.share(2)), "wanted": wanted });
        call.prompt = templates::render("prompts/small/notes.md", values)?;
        (call.opening, call.length) = (self.in_english(opening), Some(2 * SENTENCE_TOKENS));
        Ok(())
    }
}
