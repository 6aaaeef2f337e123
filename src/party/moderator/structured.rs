//! Gaia on a capable model: one call for a task, answered in a schema where the back end can enforce
//! one, and in tagged lines elsewhere. Plain prose is taken as it is.

use serde_json::{Value, json};

use super::{Moderator, Report, json, lines};
use crate::call::{Call, Failure, Reply};
use crate::error::{Context, Result};
use crate::party::agenda::Method;
use crate::party::prompts::{Fit, Frame, Hearing, missing, within};
use crate::party::{Event, Party, Point, Step, Task, conclude, corrections, memo};
use crate::transcript::{self, UNASSIGNED};
use crate::{templates, text};

/// How many points she is shown after a round, so that she does not list them again.
const KNOWN_POINTS: usize = 40;
/// The bytes that a point takes in a prompt, for working out how many fit.
const POINT_BYTES: usize = 220;
/// A recommendation of twice the length that was asked for is asked for again.
const FAR_TOO_MANY_WORDS: usize = 240;

pub struct Structured;

/// What can be shown of a summary or a closing that is still coming in.
pub fn visible(streamed: &str) -> String {
    json::prose(streamed).unwrap_or_else(|| lines::read(streamed, &[]).prose)
}

impl Moderator for Structured {
    fn next_step(&self, _: &Party, task: &Task) -> Step {
        Step::Call(task.clone())
    }

    fn write_prompt(
        &self,
        party: &Party,
        task: &Task,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        let numbers = |round: u32| {
            party
                .to_sum_up(round)
                .iter()
                .map(|turn| turn.number.to_string())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut topics: Vec<_> =
            party.rounds.iter().map(|round| round.topic.as_str()).chain([party.topic()]).collect();
        topics.dedup();
        let mut frame = Frame { topic: topics.join("\nAnd then: "), ..Frame::default() };
        let mut values = json!({
            "ledger": listed(party, party.ledger.digest(0, fit.share(6) / POINT_BYTES), fit),
            "vote": within(&party.tally().map(|tally| tally.bars()).unwrap_or_default().join("\n"), fit.share(24)),
            "closing": party.closing().map(|closing| within(&closing.takeaways, fit.share(24))),
            "schema": fit.has_schema,
        "results": results(party, fit),
        });
        let name = match task {
            Task::Summary { round } => {
                call.round = *round;
                // The summary of a technique must not give away a blind phase that it has interrupted.
                if party.rounds.iter().any(|one| {
                    one.number == *round && one.plan.phase.is_some() && !party.is_hidden(one)
                }) {
                    frame.hearing = Hearing::Guest;
                }
                frame.topic = party
                    .rounds
                    .iter()
                    .rfind(|one| one.number == *round)
                    .map_or(party.topic(), |one| &one.topic)
                    .to_owned();
                values["ledger"] = listed(
                    party,
                    party
                        .ledger
                        .digest(party.topic_after, KNOWN_POINTS.min(fit.share(8) / POINT_BYTES)),
                    fit,
                );
                (values["round"], values["turns"]) = (json!(round), json!(numbers(*round)));
                // In a workshop, the agenda has the next round's speakers and question.
                let is_open = !party.follows_agenda() && !party.workshop.has_phases_left();
                values["seats"] = json!(is_open && party.may_seat() && party.guests().count() > 1);
                values["next"] =
                    json!(is_open.then(|| party.phase_for(round.saturating_add(1)).ask));
                "summary"
            }
            Task::Phase { index } => {
                let phase = party.workshop.phase(*index).ok_or_else(missing)?;
                let (points, method) = (party.to_cluster(), phase.method().name());
                let line = |point: &&Point| {
                    format!(
                        "{}. {}",
                        point.number,
                        within(&point.text, fit.share(4 * points.len()))
                    )
                };
                values["points"] = json!(points.iter().map(line).collect::<Vec<_>>().join("\n"));
                (values["method"], values["ask"]) =
                    (json!(method), json!(fit.clip("the question", &phase.ask, 16)));
                values["lists_ideas"] = json!(party.plan.agenda.uses(Method::Ideas));
                "phase"
            }
            Task::Draft { workflow, idea } => {
                let actions = party.actions().iter().map(|item| {
                    format!("{}: {}", item.owner.as_deref().unwrap_or(UNASSIGNED), item.text)
                });
                values["actions"] =
                    json!(within(&actions.collect::<Vec<_>>().join("\n"), fit.share(24)));
                values["private"] = json!(party.one_to_one(None, fit));
                (values["kind"], values["sections"]) =
                    (json!(workflow.title()), json!(workflow.sections()));
                values["idea"] = json!(fit.clip("the idea", idea, 16));
                frame.about.clone_from(idea);
                "draft"
            }
            _ => {
                values["unsummed"] = json!(numbers(party.round()));
                values["instruction"] =
                    json!(party.memo_instruction.as_deref().map(|words| fit.clip(
                        "the instruction",
                        words,
                        16
                    )));
                values["again"] = json!(party.set_aside_for(task).map(|earlier| &earlier.reason));
                "closing"
            }
        };
        if fit.has_schema && ["summary", "closing"].contains(&name) {
            let schema = templates::render(&format!("schemas/{name}.json"), ())?;
            call.schema =
                Some(serde_json::from_str(&schema).context("Cannot read the moderator's schema")?);
        }
        party.framed(&frame, name, values, call, fit)
    }

    fn read(&self, party: &Party, task: &Task, said: &str, reply: Reply) -> Result<Event, Failure> {
        let report = |round: u32| {
            let remarks = party.remarks_as_turn(round);
            let mut shown = party.to_sum_up(round);
            shown.extend((!remarks.text.is_empty()).then_some(&remarks));
            json::read(said, &shown).unwrap_or_else(|| lines::read(said, &shown))
        };
        match task {
            Task::Summary { round } => party.summary(*round, report(*round), Some(reply)),
            Task::Draft { workflow, idea } => {
                Ok(conclude::drafted(*workflow, idea, said.to_owned(), Some(reply)))
            }
            _ => {
                let report = report(party.round());
                Ok(match fault_of(party, &report) {
                    Some(reason) if party.set_aside_for(task).is_none() => {
                        Event::SetAside { task: task.clone(), reason, reply, is_usable: true }
                    }
                    _ => party.closed(report, Some(reply)),
                })
            }
        }
    }
}

/// Why a memo is worth asking for once more, if it is.
fn fault_of(party: &Party, report: &Report) -> Option<String> {
    let corrections = party.corrections();
    let mut sentences = text::sentences(&report.prose)
        .chain(report.actions.iter().map(|action| action.text.as_str()));
    if sentences.any(|sentence| corrections::is_outdated(&corrections, sentence)) {
        Some("used a figure that the facilitator has corrected".to_owned())
    } else {
        (memo::word_count(&report.prose) > FAR_TOO_MANY_WORDS)
            .then(|| "was far too long".to_owned())
    }
}

/// A workshop's sections so far, but for its board of ideas, which the ledger has.
fn results(party: &Party, fit: &Fit) -> String {
    let mut sections = party.results();
    sections.retain(|section| section.title != transcript::IDEAS);
    within(memo::to_text("", &sections).trim(), fit.share(12))
}

fn listed(party: &Party, points: Vec<&Point>, fit: &Fit) -> Value {
    let lines = points.iter().map(|point| {
        format!("#{}, from turn {}. {}", point.number, point.turn, party.ledger.describe(point))
    });
    json!(within(&lines.collect::<Vec<_>>().join("\n"), fit.share(6)))
}
