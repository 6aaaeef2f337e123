//! Prompts for a small model. Shown another's turn, it copies it; asked for a format, it loses
//! the thread. So it gets one conviction and one question a call, and the first words of each
//! sentence of its reply.

use serde_json::json;

use super::fit::{Fit, within};
use super::{guest, listed, missing};
use crate::call::{Call, Capabilities, Sentence};
use crate::error::Result;
use crate::party::openers::{self, OWN_WORK, POINT_OPENINGS, PROMISE};
use crate::party::{Party, PointKind, Task, Turn, words};
use crate::roster::Guest;
use crate::{templates, text};

const TURN_TOKENS: u32 = 100;
const SENTENCE_TOKENS: u32 = 40;
const NOTES: usize = 9;

impl Party {
    pub(super) fn small_turn(
        &self,
        task: &Task,
        capabilities: Capabilities,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let seat = self.seat(task.speaker()).ok_or_else(missing)?;
        let guest = &seat.guest;
        let asked = matches!(task, Task::Answer { .. });
        let round = self.rounds.last();
        let focus = if self.challenges(&guest.label) {
            "challenge"
        } else {
            round.map_or("open", |round| &round.plan.focus)
        };
        let again = self.set_aside.is_some();
        let place = self.seats.iter().position(|seat| seat.guest.label == guest.label).unwrap_or(0);
        let earlier = self
            .counted()
            .filter(|turn| turn.speaker == guest.label && turn.round > self.topic_after)
            .filter(|turn| matches!(turn.task, Task::Turn { .. }))
            .count();
        let variety = place + earlier + usize::from(again);
        let leads = openers::leads(focus);
        let (question, opening) = leads[variety % leads.len()];
        let own = self.counted().rfind(|turn| turn.speaker == guest.label);
        let language = self.plan.language.as_deref().map(text::one_line);
        let mut persona = guest::persona(seat, language, capabilities, fit);
        // Next to the question, the summary is copied out in place of the speaker's own view.
        let summary = self.last_summary().filter(|_| !asked && !again && focus != "open");
        persona["summary"] = json!(summary.map(|summary| within(summary, fit.share(10))));
        call.system = templates::render("prompts/small/speaker.md", &persona)?;
        let convictions = by_bearing(guest, if asked { self.question(task) } else { &self.topic });
        let conviction = if asked {
            convictions.first().copied()
        } else {
            convictions.get(earlier % convictions.len().max(1)).copied()
        };
        // Each is stated once a topic. After that it only colours the answer.
        let states = !asked && !again && earlier < convictions.len();
        let conviction =
            conviction.map(|conviction| within(&text::one_line(conviction), fit.share(24)));
        let values = json!({
            "topic": fit.clip("the topic", &self.topic, 8),
            "scene": self.plan.scene.as_deref().map(|scene| fit.clip("the scene", scene, 12)),
            "own": own.filter(|_| asked).map(|turn| within(&turn.text, fit.share(10))),
            "background": persona["background"],
            "remarks": self.remarks_within(fit),
            "conviction": conviction.as_ref().filter(|_| !states),
            "question": if asked { fit.clip("the question", self.question(task), 8) } else { question.to_owned() },
            "asked": asked,
        });
        call.length = Some(TURN_TOKENS);
        fit.with_documents(
            "prompts/small/turn.md",
            values,
            &self.plan.documents,
            &self.about(task),
            call,
        )?;
        if asked {
            return Ok(());
        }
        let sequel = openers::sequels(focus)[variety % leads.len()];
        self.open_with(&[opening, sequel, OWN_WORK], call);
        if let Some(conviction) = conviction.filter(|_| states) {
            // With the question in sight, a small model answers that, and the point is lost.
            let prompt =
                templates::render("prompts/small/point.md", json!({ "conviction": conviction }))?;
            // A back end that answers in one piece would state the point, and stop there.
            call.prompt = format!("What you care about: {conviction}\n\n{}", call.prompt);
            if let Some(answer) = call.sentences.first_mut() {
                answer.opening = format!("\n\n{opening}");
                let point = Sentence {
                    prompt,
                    opening: POINT_OPENINGS[variety % POINT_OPENINGS.len()].to_owned(),
                    precise: true,
                };
                call.sentences.insert(0, point);
            }
        }
        Ok(())
    }

    /// Has the prompt answered in one sentence from each of `openings`.
    fn open_with(&self, openings: &[&str], call: &mut Call) {
        let sentences = openings.iter().map(|opening| Sentence {
            prompt: call.prompt.clone(),
            opening: format!(" {opening}"),
            precise: call.precise,
        });
        call.sentences = sentences.filter(|_| self.is_in_english()).collect();
    }

    /// An opening would pull a reply in any other language back into English.
    fn is_in_english(&self) -> bool {
        let language = self.plan.language.as_deref();
        language.is_none_or(|language| text::fold(language).starts_with("en"))
    }

    pub(super) fn part_prompt(&self, part: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let (template, said, speaker, opening) = match part {
            Task::Gist { turn } => {
                let turn = self.turn(*turn).ok_or_else(missing)?;
                call.round = turn.round;
                let opening = format!("{} {}", turn.speaker, self.verb(turn));
                // Given a whole turn, a small model runs its sentences together into a new claim.
                let answer = self.answer(turn).filter(|_| matches!(turn.task, Task::Turn { .. }));
                ("prompts/small/gist.md", answer.unwrap_or(&turn.text), &turn.speaker, opening)
            }
            Task::Action { owner } => {
                let proposal = self.latest_proposal(owner).ok_or_else(missing)?;
                // In the third person, a model guesses the owner's gender.
                ("prompts/small/action.md", proposal, owner, PROMISE.to_owned())
            }
            _ => return self.notes_prompt(part, call, fit),
        };
        let values =
            json!({ "name": speaker, "said": within(said, fit.share(2)), "opening": opening });
        call.prompt = templates::render(template, values)?;
        call.length = Some(SENTENCE_TOKENS);
        self.open_with(&[&opening], call);
        Ok(())
    }

    fn verb(&self, turn: &Turn) -> &'static str {
        if self.objects(turn) { "worries that" } else { "wants to" }
    }

    fn notes_prompt(&self, part: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let digest = self.ledger.digest(0, NOTES);
        let notes = |kind: PointKind| {
            let points: Vec<_> =
                digest.iter().copied().filter(|point| point.kind == kind).collect();
            within(&listed(&points, |point| point.text.clone()), fit.share(6))
        };
        let (facts, objections) = (notes(PointKind::Fact), notes(PointKind::Objection));
        let winner =
            self.tally().and_then(|tally| Some(tally.standings.first()?.idea.text.clone()));
        let proposals = match (part, winner, self.counted().next_back()) {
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
                (&self.topic, "the main proposal and the main objection", "The main proposal is to")
            }
        };
        let values = json!({
            "topic": fit.clip("the topic", topic, 8),
            "facts": facts,
            "proposals": proposals,
            "objections": objections,
            "wanted": wanted,
        });
        call.prompt = templates::render("prompts/small/notes.md", values)?;
        call.length = Some(2 * SENTENCE_TOKENS);
        // Given room for more, a small model explains an objection away.
        match (part, objections.is_empty()) {
            (Task::Takeaway, true) => self.open_with(&[opening], call),
            (Task::Takeaway, false) => {
                self.open_with(&[opening, "The main objection is that"], call)
            }
            _ => call.opening = self.is_in_english().then(|| opening.to_owned()),
        }
        Ok(())
    }
}

/// A guest's convictions, those that share most words with `matter` first.
fn by_bearing<'a>(guest: &'a Guest, matter: &str) -> Vec<&'a str> {
    let stems = words::stems(matter);
    let mut ranked: Vec<_> = guest.persona.convictions.iter().map(String::as_str).collect();
    ranked.sort_by_key(|conviction| std::cmp::Reverse(words::shared(&stems, conviction)));
    ranked
}
