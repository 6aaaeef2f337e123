//! What Gaia is told, where her model can follow a format.

use serde_json::{Value, json};

use super::fit::{Fit, within};
use super::{Quote, listed};
use crate::call::Call;
use crate::error::Result;
use crate::party::{Line, Party, Turn, Workflow};
use crate::transcript::UNASSIGNED;
use crate::{templates, text};

/// Points shown so that the moderator does not list them again.
const KNOWN_POINTS: usize = 12;
const KNOWN_POINT_CHARS: usize = 160;
/// What a point of the ledger takes in a prompt, for working out how many fit.
const POINT_BYTES: usize = 220;
const AT_EACH_END: usize = 6;

impl Party {
    pub(super) fn summary_prompt(&self, round: u32, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let topic = self
            .rounds
            .iter()
            .rfind(|one| one.number == round)
            .map_or(&self.topic, |one| &one.topic);
        let known = listed(&self.ledger.digest(self.topic_after, KNOWN_POINTS), |point| {
            let text = text::shorten(&point.text, KNOWN_POINT_CHARS);
            format!("#{} {}, {}: {text}", point.number, point.speaker, point.kind.name())
        });
        call.round = round;
        call.prompt = templates::render(
            "prompts/summary.md",
            json!({
                "topic": fit.clip("the topic", topic, 8),
                "ledger": within(&known, fit.share(8)),
                "remarks": self.remarks_within(fit),
                "turns": quotes(&self.to_sum_up(round), fit.share(2)),
                "round": round,
                "next": self.phase_for(round.saturating_add(1)).ask,
            }),
        )?;
        Ok(())
    }

    pub(super) fn closing_prompt(&self, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let unsummed: Vec<_> =
            self.to_sum_up(self.round()).iter().map(|turn| turn.number.to_string()).collect();
        let mut values = self.whole_discussion(fit);
        values["unsummed"] = json!(unsummed.join(", "));
        call.prompt = templates::render("prompts/closing.md", values)?;
        Ok(())
    }

    pub(super) fn draft_prompt(
        &self,
        workflow: Workflow,
        idea: &str,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let mut values = self.whole_discussion(fit);
        values["scene"] =
            json!(self.plan.scene.as_deref().map(|scene| within(scene, fit.share(16))));
        values["closing"] =
            json!(self.closing.as_ref().map(|closing| within(&closing.takeaways, fit.share(16))));
        let actions = self.actions().iter().map(|action| {
            let owner = action.owner.as_deref().unwrap_or(UNASSIGNED);
            format!("{owner}: {}", action.text)
        });
        values["actions"] = json!(within(&actions.collect::<Vec<_>>().join("\n"), fit.share(24)));
        let answers: Vec<_> = self.turns_in(&self.follow_up).collect();
        values["follow_up"] = json!(quotes(&answers, fit.share(16)));
        values["kind"] = json!(workflow.title());
        values["idea"] = json!(fit.clip("the idea", idea, 16));
        values["sections"] = json!(workflow.sections());
        fit.with_documents("prompts/draft.md", values, &self.plan.documents, idea, call)
    }

    /// The ledger from the first round on, the first and the last summaries and remarks, the vote,
    /// and each guest's latest turn, in which they are likeliest to have taken something on.
    fn whole_discussion(&self, fit: &mut Fit) -> Value {
        let points = self.ledger.digest(0, fit.share(4) / POINT_BYTES);
        let ledger = listed(&points, |point| {
            format!("Turn {}, {}, {}: {}", point.turn, point.speaker, point.kind.name(), point.text)
        });
        let summed = ends(self.rounds.iter().filter(|round| round.summary().is_some()));
        let budget = fit.share(6 * summed.len());
        let summaries = summed.iter().map(|round| {
            json!({ "number": round.number, "text": within(round.summary().unwrap_or_default(), budget) })
        });
        let mut turns = self.to_sum_up(self.round());
        turns.extend(
            self.participants()
                .filter_map(|guest| self.counted().rfind(|turn| turn.speaker == guest.label)),
        );
        turns.sort_by_key(|turn| turn.number);
        turns.dedup_by_key(|turn| turn.number);
        let mut topics: Vec<_> = self.rounds.iter().map(|round| round.topic.as_str()).collect();
        topics.push(&self.topic);
        topics.dedup();
        let lines = self.rounds.iter().flat_map(|round| &round.lines);
        let remarks = ends(lines.chain(&self.early).filter_map(Line::said));
        let standings = self.tally().into_iter().flat_map(|tally| tally.standings);
        let vote: Vec<_> =
            standings.map(|one| format!("{}%: {}", one.percent, one.idea.text)).collect();
        json!({
            "topic": fit.clip("the topic", &ends(topics).join("\nAnd then: "), 12),
            "remarks": shared(&remarks, fit),
            "vote": within(&vote.join("\n"), fit.share(16)),
            "ledger": within(&ledger, fit.share(3)),
            "summaries": summaries.collect::<Vec<_>>(),
            "turns": quotes(&turns, fit.share(4)),
        })
    }

    pub(super) fn remarks_within(&self, fit: &Fit) -> Vec<String> {
        shared(&self.remarks(), fit)
    }
}

/// The first and the last few, of however many there are.
fn ends<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > 2 * AT_EACH_END {
        items.drain(AT_EACH_END..items.len() - AT_EACH_END);
    }
    items
}

/// The facilitator's remarks, sharing their part of the window.
fn shared(remarks: &[&str], fit: &Fit) -> Vec<String> {
    let budget = fit.share(16 * remarks.len());
    remarks.iter().map(|remark| within(remark, budget)).collect()
}

/// These turns, sharing `budget` bytes.
fn quotes(turns: &[&Turn], budget: usize) -> Vec<Quote> {
    let quote = |turn: &&Turn| Quote {
        number: turn.number,
        speaker: turn.speaker.clone(),
        text: within(&turn.text, budget / turns.len()),
    };
    turns.iter().map(quote).collect()
}
