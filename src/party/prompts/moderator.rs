//! What Gaia is told, where her model can follow a format.

use super::fit::{Fit, within};
use super::{Quote, listed};
use crate::error::Result;
use crate::party::{Call, Party, Point, Round, Turn, Workflow};
use crate::{templates, text};
use serde_json::{Value, json};

/// Points shown so that the moderator does not list them again.
const KNOWN_POINTS: usize = 12;
const KNOWN_POINT_CHARS: usize = 160;
/// What a point of the ledger takes in a prompt, for working out how many fit.
const POINT_BYTES: usize = 220;
const MOST_SUMMARIES: usize = 12;

impl Party {
    pub(super) fn summary_prompt(&self, round: u32, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let topic: &str = self
            .rounds
            .iter()
            .rfind(|one| one.number == round)
            .map_or(&self.topic, |one| &one.topic);
        let known: String = listed(
            &self.ledger.digest(self.topic_after, KNOWN_POINTS),
            |point| {
                let text: String = text::shorten(&point.text, KNOWN_POINT_CHARS);
                format!(
                    "#{} {}, {}: {text}",
                    point.number,
                    point.speaker,
                    point.kind.name()
                )
            },
        );
        call.round = round;
        call.prompt = templates::render(
            "prompts/summary.md",
            json!({
                "topic": fit.clip("the topic", topic, 8),
                "ledger": within(&known, fit.share(8)),
                "remarks": self.remarks_within(fit),
                "turns": quotes(&self.to_sum_up(round), fit.share(2)),
                "round": round,
                "next": self.focus_of(round + 1).question(),
            }),
        )?;
        Ok(())
    }

    pub(super) fn closing_prompt(&self, call: &mut Call, fit: &mut Fit) -> Result<()> {
        let unsummed: Vec<String> = self
            .to_sum_up(self.round())
            .iter()
            .map(|turn| turn.number.to_string())
            .collect();
        let standings = self.tally().into_iter().flat_map(|tally| tally.standings);
        let vote: Vec<String> = standings
            .map(|one| format!("{}%: {}", one.percent, one.idea.text))
            .collect();
        let mut values: Value = self.whole_discussion(fit);
        values["remarks"] = json!(self.remarks_within(fit));
        values["vote"] = json!(within(&vote.join("\n"), fit.share(16)));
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
        let mut values: Value = self.whole_discussion(fit);
        values["scene"] = json!(
            self.plan
                .scene
                .as_deref()
                .map(|scene| within(scene, fit.share(16)))
        );
        values["closing"] = json!(
            self.closing
                .as_ref()
                .map(|closing| within(&closing.takeaways, fit.share(16)))
        );
        values["kind"] = json!(workflow.title());
        values["idea"] = json!(fit.clip("the idea", idea, 16));
        values["sections"] = json!(workflow.sections());
        fit.with_documents("prompts/draft.md", values, &self.plan.documents, idea, call)
    }

    /// The ledger from the first round on, the first and the last summaries, and each guest's
    /// latest turn, in which they are likeliest to have taken something on.
    fn whole_discussion(&self, fit: &mut Fit) -> Value {
        let points: Vec<&Point> = self.ledger.digest(0, fit.share(4) / POINT_BYTES);
        let ledger: String = listed(&points, |point| {
            format!(
                "Turn {}, {}, {}: {}",
                point.turn,
                point.speaker,
                point.kind.name(),
                point.text
            )
        });
        let mut summed: Vec<&Round> = self
            .rounds
            .iter()
            .filter(|round| round.summary().is_some())
            .collect();
        if summed.len() > MOST_SUMMARIES {
            summed.drain(MOST_SUMMARIES / 2..summed.len() - MOST_SUMMARIES / 2);
        }
        let room: usize = fit.share(6 * summed.len());
        let summaries = summed.iter().map(|round| {
            json!({ "number": round.number, "text": within(round.summary().unwrap_or_default(), room) })
        });
        let mut turns: Vec<&Turn> = self.to_sum_up(self.round());
        turns.extend(
            self.participants()
                .filter_map(|guest| self.counted().rfind(|turn| turn.speaker == guest.label)),
        );
        turns.sort_by_key(|turn| turn.number);
        turns.dedup_by_key(|turn| turn.number);
        json!({
            "topic": fit.clip("the topic", &self.topic, 12),
            "ledger": within(&ledger, fit.share(3)),
            "summaries": summaries.collect::<Vec<Value>>(),
            "turns": quotes(&turns, fit.share(4)),
        })
    }

    pub(super) fn remarks_within(&self, fit: &Fit) -> Vec<String> {
        let remarks: Vec<&str> = self.remarks();
        remarks
            .iter()
            .map(|remark| within(remark, fit.share(16 * remarks.len())))
            .collect()
    }
}

/// These turns, sharing `room` bytes.
fn quotes(turns: &[&Turn], room: usize) -> Vec<Quote> {
    let quote = |turn: &&Turn| Quote {
        number: turn.number,
        speaker: turn.speaker.clone(),
        text: within(&turn.text, room / turns.len()),
    };
    turns.iter().map(quote).collect()
}
