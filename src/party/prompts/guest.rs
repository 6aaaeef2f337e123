//! What a guest is told after the shared start: who they are, and what they are asked.

use serde_json::{Value, json};

use super::{Fit, Frame, Hearing, missing, within};
use crate::call::Call;
use crate::error::Result;
use crate::party::agenda::Method;
use crate::party::{Party, PointKind, Task, Turn, words};
use crate::{templates, text};

/// A small model copies a long description instead of speaking from it.
const SMALL_BODY_BYTES: usize = 500;
/// A small model's turn ends with the first sentence that passes this many tokens.
const SMALL_TURN_TOKENS: u32 = 90;
const SMALL_LIST_TOKENS: u32 = 130;
const SMALL_SENTENCE_TOKENS: u32 = 12;
/// How many of the others' ideas a small model is given to build on.
const IDEAS_HANDED: usize = 3;

/// How many of the latest turns a small model is kept from copying.
const RECENT_TURNS: usize = 12;

impl Party {
    /// The values of a guest's persona. Gaia has none but the language.
    pub(super) fn persona(&self, speaker: &str, fit: &mut Fit) -> Value {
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
        let is_asked = matches!(task, Task::Answer { .. });
        let asked_in = round.filter(|_| !is_asked);
        let phase = asked_in.and_then(|round| self.workshop.phase(round.plan.phase?));
        let question = match (task, phase) {
            (Task::Answer { question, .. }, _) => question,
            (_, Some(phase)) => phase.question(fit.is_small),
            _ => round.map_or("", |round| &round.plan.question),
        };
        let method = phase.map_or(Method::Talk, |phase| phase.method());
        let is_blind = asked_in.is_some_and(|round| self.is_hidden(round));
        let answers = if is_asked || is_blind || method != Method::Talk {
            None
        } else {
            self.turn_to_answer(speaker, fit.is_small)
        };
        let hearing = match method {
            // A small model that has heard a list only lists it again.
            _ if fit.is_small && method != Method::Talk => Hearing::Nothing,
            _ if is_asked && round.is_none_or(|round| round.plan.phase.is_none()) => {
                Hearing::Everything
            }
            _ => Hearing::Guest,
        };
        let brief = asked_in.map_or("", |round| round.plan.brief_of(speaker));
        let builds = fit.is_small && method == Method::Ideas && !is_blind && brief.is_empty();
        let mut values = self.persona(speaker, fit);
        if fit.is_small && method == Method::Facts {
            let body = self.seat(speaker).and_then(|seat| seat.body.as_deref()).unwrap_or_default();
            values["body"] = json!(fit.clip(&format!("{speaker}'s file"), body, 6));
        }
        let own = json!({
            "question": fit.clip("the question", question, 8),
            "asked": is_asked,
            "blind": is_blind,
        "topic": fit.is_small.then(|| within(&self.topic, fit.share(24))),
        "has_spoken": self.turns.iter().any(|turn| turn.speaker == speaker),
        "method": phase.map(|_| method.name()),
        "list": method.is_list(),
        "brief": within(brief, fit.share(24)),
        "ideas": if builds { self.ideas_to_build_on(speaker) } else { Vec::new() },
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
            let length = match method {
                Method::Talk => SMALL_TURN_TOKENS,
                _ if method.is_list() => SMALL_LIST_TOKENS,
                _ => SMALL_SENTENCE_TOKENS,
            };
            let recent = self.overheard().rev().take(RECENT_TURNS).map(|turn| turn.text.as_str());
            (call.length, call.avoid) = (Some(length), recent.collect::<Vec<_>>().join("\n"));
            // The opening of a list is only its first number.
            (call.opening, call.precise) =
                (method.is_list().then(|| "1.".to_owned()), method == Method::Facts);
        }
        let background = self.guest(speaker).map_or("", |guest| &guest.persona.background);
        let about =
            [question, background, self.remarks().last().copied().unwrap_or_default()].join(" ");
        self.framed(&Frame { topic: self.topic.clone(), hearing, about }, "turn", values, call, fit)
    }

    /// The turns on which the record may rest, less those of a workshop's unfinished blind phase.
    fn overheard(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        let hidden: Vec<_> = self
            .rounds
            .iter()
            .filter(|round| round.plan.phase.is_some() && self.is_hidden(round))
            .map(|round| round.number)
            .collect();
        self.counted().filter(move |turn| !hidden.contains(&turn.round))
    }

    /// A few of the other guests' ideas, drawn by lot.
    fn ideas_to_build_on(&self, speaker: &str) -> Vec<&str> {
        let heard: Vec<_> = self
            .overheard()
            .filter(|turn| turn.speaker != speaker)
            .map(|turn| turn.number)
            .collect();
        let ideas = self.ledger.standing(PointKind::Idea).filter(|idea| heard.contains(&idea.turn));
        fastrand::Rng::with_seed(self.plan.seed ^ self.turns.len() as u64)
            .choose_multiple(ideas.map(|idea| idea.text.as_str()), IDEAS_HANDED)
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
        let on_topic = || self.overheard().rev().take_while(|turn| turn.round > self.topic_after);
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
