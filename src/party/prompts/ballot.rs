//! What a guest is asked in secret: a ranking of the ideas, or scores for the options.

use serde_json::json;

use super::{Fit, Frame, Hearing, within};
use crate::call::Call;
use crate::error::Result;
use crate::party::Party;
use crate::party::vote::MOST_IDEAS;

/// A small model's answer ends with its first sentence.
const SMALL_TOKENS: u32 = 2;

impl Party {
    /// A ballot is anonymous, so it has none of the discussion.
    pub(super) fn vote_prompt(&self, voter: &str, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let ballot = self.ballot(voter);
        let ideas: Vec<_> = (1..)
            .zip(&ballot)
            .map(|(place, idea)| {
                format!("{place}. {}", within(&self.anonymous(idea), fit.share(2 * ballot.len())))
            })
            .collect();
        let phase = self.vote.as_ref().and_then(|vote| self.workshop.phase(vote.phase?));
        let ask = phase.map(|phase| fit.clip("the question", phase.question(fit.is_small), 16));
        let (persona, topic, is_long) = (
            self.persona(voter, fit),
            fit.clip("the topic", &self.topic, 8),
            ballot.len() > MOST_IDEAS,
        );
        call.system = fit.render("persona", persona)?;
        call.prompt = fit
            .render("vote", json!({"topic": topic, "ideas": ideas, "ask": ask, "long": is_long}))?;
        if fit.is_small {
            let own = phase
                .and_then(|phase| phase.small.as_ref())
                .map(|small| small.opening.as_str())
                .filter(|opening| !opening.is_empty());
            let opening = own.unwrap_or(if is_long {
                "The three best ideas are numbers"
            } else {
                "The best idea is number"
            });
            (call.opening, call.length) = (Some(opening.to_owned()), Some(SMALL_TOKENS));
        }
        Ok(())
    }

    /// A guest scores with the discussion in mind, and sees nobody else's scores.
    pub(super) fn score_prompt(
        &self,
        speaker: &str,
        cell: Option<(usize, usize)>,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let (options, criteria) = (self.options(), self.criteria());
        let numbered = |items: &[String]| {
            (1..)
                .zip(items)
                .map(|(number, item)| {
                    format!("{number}. {}", within(item, fit.share(12 * items.len())))
                })
                .collect::<Vec<_>>()
                .join("\n")
        };
        let lists = [numbered(options), numbered(&criteria)];
        let mut values = self.persona(speaker, fit);
        [values["options"], values["criteria"]] = lists.map(Into::into);
        values["cell"] =
            json!(cell.map(|(option, criterion)| (options.get(option), criteria.get(criterion))));
        if fit.is_small && cell.is_some() {
            (call.opening, call.length) = (Some("My score is".to_owned()), Some(SMALL_TOKENS));
        }
        self.framed(
            &Frame { topic: self.topic.clone(), hearing: Hearing::Guest, about: options.join(" ") },
            "score",
            values,
            call,
            fit,
        )
    }
}
