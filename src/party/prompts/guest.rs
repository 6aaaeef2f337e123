//! What a guest is told after the shared start: who they are, and what they are asked.

use serde_json::{Value, json};

use super::{Fit, Frame, missing, within};
use crate::call::Call;
use crate::error::Result;
use crate::party::{Party, Task, Turn, words};
use crate::{templates, text};

/// A small model copies a long description instead of speaking from it.
const SMALL_BODY_BYTES: usize = 500;
/// A small model's turn ends with the first sentence that passes this many tokens.
const SMALL_TURN_TOKENS: u32 = 90;
const SMALL_VOTE_TOKENS: u32 = 8;

/// How many of the latest turns a small model is kept from copying.
const RECENT_TURNS: usize = 12;

impl Party {
    /// The values of a guest's persona. Gaia has none but the language.
    fn persona(&self, speaker: &str, fit: &mut Fit) -> Value {
        let Some(seat) = self.seat(speaker) else {
            return json!({ "language": self.language() });
        };
        let (guest, persona, body) =
            (&seat.guest, &seat.guest.persona, seat.body.as_deref().unwrap_or_default());
        let body = if fit.is_small {
            within(body, SMALL_BODY_BYTES)
        } else {
            fit.clip(&format!("{}'s file", guest.label), body, 8)
        };
        let line = |words: &str| within(&text::one_line(words), fit.share(24));
        json!({
            "name": line(&guest.name),
            "title": line(&guest.title),
            "background": line(if fit.is_small { persona.background.trim_end_matches('.') } else { &persona.background }),
            "style": line(&persona.style),
            "convictions": persona.convictions.iter().map(|conviction| line(conviction)).collect::<Vec<_>>(),
            "blind_spot": line(&persona.blind_spot),
            "body": body,
            "language": self.language(),
        })
    }

    pub(super) fn turn_prompt(&self, task: &Task, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let (speaker, round) = (task.speaker(), self.rounds.last());
        let (question, is_asked) = match task {
            Task::Answer { question, .. } => (question.as_str(), true),
            _ => (round.map_or("", |round| &round.plan.question), false),
        };
        let is_blind = !is_asked
            && round.and_then(|round| self.phase_of(round)).is_some_and(|phase| phase.blind);
        let answers =
            if is_asked || is_blind { None } else { self.turn_to_answer(speaker, fit.is_small) };

        let mut values = self.persona(speaker, fit);
        let own = json!({
            "question": fit.clip("the question", question, 8),
            "asked": is_asked,
            "blind": is_blind,
            "focus": round.map(|round| &round.plan.focus),
            "challenger": !is_asked && round.is_some_and(|round| round.plan.challenger.as_deref() == Some(speaker)),
            "answers": answers.map(|turn| json!({"number": turn.number, "speaker": turn.speaker, "text": within(&self.for_small_model(turn), fit.share(12))})),
            "remark": self.remark_since_turn_of(speaker).map(|remark| within(remark, fit.share(12))),
            "closing": self.closing.as_ref().map(|closing| within(&closing.takeaways, fit.share(12))),
            "private": self.one_to_one(Some(speaker), fit),
            "again": self.set_aside_for(task).map(|earlier| &earlier.reason),
        });
        values
            .as_object_mut()
            .zip(own.as_object())
            .into_iter()
            .for_each(|(values, own)| values.extend(own.clone()));
        if fit.is_small {
            let recent = self.counted().rev().take(RECENT_TURNS).map(|turn| turn.text.as_str());
            (call.length, call.avoid) =
                (Some(SMALL_TURN_TOKENS), recent.collect::<Vec<_>>().join("\n"));
        }
        let background = self.guest(speaker).map_or("", |guest| &guest.persona.background);
        let about =
            [question, background, self.remarks().last().copied().unwrap_or_default()].join(" ");
        self.framed(
            &Frame { topic: self.topic.clone(), is_blind, about },
            "turn",
            values,
            call,
            fit,
        )
    }

    /// The turn that Gaia has seated this guest to answer. A small model converses only when it is
    /// handed a turn, so it always gets one: the latest that speaks to it, or else the latest of a
    /// guest whom it did not speak to last time.
    fn turn_to_answer(&self, speaker: &str, is_small: bool) -> Option<&Turn> {
        let seated =
            self.rounds.last()?.plan.seated.iter().find(|seating| seating.speaker == speaker);
        let seated = seated.and_then(|seating| self.turn(seating.answers?));
        if !is_small {
            return seated;
        }
        let on_topic = || self.counted().rev().take_while(|turn| turn.round > self.topic_after);
        let own = on_topic().find(|turn| turn.speaker == speaker);
        let others = || on_topic().filter(|turn| turn.speaker != speaker);
        let is_new_partner =
            |turn: &&Turn| own.is_none_or(|own| !words::names(&own.text, &turn.speaker));
        let mut since = others().take_while(|turn| own.is_none_or(|own| turn.number > own.number));
        let addressed = seated.or_else(|| since.find(|turn| words::names(&turn.text, speaker)));
        addressed
            .filter(is_new_partner)
            .or_else(|| others().find(is_new_partner))
            .or_else(|| others().next())
    }

    /// What the facilitator has last said to the room, if that was after this guest last spoke.
    fn remark_since_turn_of(&self, speaker: &str) -> Option<&str> {
        let lines = self.rounds.iter().flat_map(|round| &round.lines).chain(&self.early).rev();
        let is_own = |line: &&crate::party::Line| {
            self.turns_in(std::slice::from_ref(*line)).any(|turn| turn.speaker == speaker)
        };
        lines.take_while(|line| !is_own(line)).find_map(|line| line.said())
    }

    /// A ballot is anonymous, so it has none of the discussion.
    pub(super) fn vote_prompt(&self, voter: &str, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let ideas: Vec<_> = (1..)
            .zip(self.ballot(voter))
            .map(|(place, idea)| format!("{place}. {}", self.anonymous(idea)))
            .collect();
        let (persona, topic) = (self.persona(voter, fit), fit.clip("the topic", &self.topic, 8));
        call.system = fit.render("persona", persona)?;
        call.prompt = fit.render("vote", json!({ "topic": topic, "ideas": ideas }))?;
        if fit.is_small {
            (call.opening, call.length) =
                (Some("The best idea is number".to_owned()), Some(SMALL_VOTE_TOKENS));
        }
        Ok(())
    }

    /// The prompt of a story party, whose client has written all but the persona.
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
        let heard: Vec<_> = self
            .turns_in(lines)
            .map(|turn| json!({"speaker": turn.speaker, "text": within(&turn.text, budget)}))
            .collect();
        let persona = self.persona(&question.speaker, fit);
        *call = Call {
            task: question.task.clone(),
            system: fit.render(
                if self.guest(&question.speaker).is_some() { "persona" } else { "moderator" },
                persona,
            )?,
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
