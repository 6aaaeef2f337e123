//! The ledger where the moderator cannot keep one: the speakers' own sentences, less the
//! openings that they were given.

use super::openers::{self, POINT_OPENINGS};
use super::summary_parser::point;
use super::{Party, Point, PointKind, Task, Turn, words};
use crate::text;

/// Words of substance, beyond the topic's own, in a sentence that makes a point.
const FEWEST_WORDS: usize = 3;
const DENIALS: [&str; 5] = [" not ", "n't ", " cannot ", " never ", " no "];

impl Party {
    /// Whether this turn's speaker was asked for an objection.
    pub(super) fn objects(&self, turn: &Turn) -> bool {
        let round = self.rounds.iter().rfind(|round| round.number == turn.round);
        matches!(turn.task, Task::Turn { .. })
            && round.is_some_and(|round| {
                round.plan.focus == "challenge"
                    || round.plan.challenger.as_ref() == Some(&turn.speaker)
            })
    }

    /// What the speaker knows, and their answer, whose kind follows from the round's question.
    pub(super) fn quoted_points(&self, turn: &Turn) -> Vec<Point> {
        let kind = if self.objects(turn) { PointKind::Objection } else { PointKind::Idea };
        let answer = self.answer(turn);
        let fact = self.restated(turn).filter(|fact| !is_creed(fact) && answer != Some(fact));
        let further = text::sentences(&turn.text).filter_map(|sentence| {
            let mut openings = openers::sequels("challenge").into_iter();
            openings.find_map(|opening| openers::after(opening, sentence))
        });
        let further = further.filter(|said| self.makes_a_point(said));
        [(PointKind::Fact, fact), (kind, answer)]
            .into_iter()
            .chain(further.map(|said| (PointKind::Objection, Some(said))))
            .filter_map(|(kind, said)| Some(point(kind, turn, &text::capitalised(said?))))
            .collect()
    }

    /// What this guest's action item is made from. One who has only objected has none.
    pub(super) fn latest_proposal(&self, speaker: &str) -> Option<&str> {
        self.counted()
            .rev()
            .filter(|turn| turn.speaker == speaker && !self.objects(turn))
            .find_map(|turn| self.answer(turn))
    }

    /// The first sentence that makes a point, from where the round's question is answered.
    pub(super) fn answer<'a>(&self, turn: &'a Turn) -> Option<&'a str> {
        let sentences: Vec<_> = unopened(&turn.text).collect();
        let opened =
            text::sentences(&turn.text).position(|sentence| openers::answer_in(sentence).is_some());
        let restated = self.restated(turn);
        let mut points =
            sentences[opened.unwrap_or(0)..].iter().filter(|sentence| self.makes_a_point(sentence));
        let first = points.next()?;
        // With no opening to mark it, the answer comes after what the speaker restates.
        if opened.is_none() && restated == Some(first) {
            points.next().copied().or(Some(first))
        } else {
            Some(first)
        }
    }

    fn makes_a_point(&self, sentence: &str) -> bool {
        let topic = words::stems(&self.topic);
        words::stems(sentence).difference(&topic).count() >= FEWEST_WORDS
            && !sentence.ends_with('?')
    }

    /// The sentence nearest to one of the speaker's convictions. What only this guest would say
    /// is what a summary most easily loses.
    fn restated<'a>(&self, turn: &'a Turn) -> Option<&'a str> {
        let convictions = &self.guest(&turn.speaker)?.persona.convictions;
        let topic = words::stems(&self.topic);
        let own: Vec<_> =
            convictions.iter().map(|conviction| &words::stems(conviction) - &topic).collect();
        unopened(&turn.text)
            .filter_map(|sentence| {
                let shared = own.iter().map(|stems| words::shared(stems, sentence));
                Some((shared.max()?, sentence))
            })
            .filter(|(shared, _)| *shared >= 2)
            .min_by_key(|(shared, _)| std::cmp::Reverse(*shared))
            .map(|(_, sentence)| sentence)
    }
}

fn unopened(text: &str) -> impl Iterator<Item = &str> {
    text::sentences(text).map(|sentence| {
        let point = POINT_OPENINGS.iter().find_map(|opening| openers::after(opening, sentence));
        point.or(openers::answer_in(sentence)).unwrap_or(sentence)
    })
}

/// "I choose proven tools" is about the speaker. With a figure or a refusal it bears on the plan.
fn is_creed(sentence: &str) -> bool {
    sentence.starts_with("I ")
        && !sentence.contains(|c: char| c.is_ascii_digit())
        && !DENIALS.iter().any(|denial| sentence.contains(denial))
}
