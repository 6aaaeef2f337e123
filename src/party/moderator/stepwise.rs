//! Gaia on a small model, which cannot follow a format. She is asked one short question a call, the
//! ledger quotes the guests, and the program puts the parts together.

use std::collections::HashSet;

use serde_json::json;

use super::{ClaimedAction, ClaimedChange, Moderator, Report, extractive};
use crate::call::{Call, Failure, Reply, Usage};
use crate::error::Result;
use crate::party::agenda::Method;
use crate::party::ledger::ChangeKind;
use crate::party::prompts::{Fit, missing, within};
use crate::party::rounds::Seating;
use crate::party::{
    Event, Party, Point, PointKind, Step, Task, Turn, conclude, corrections, words,
};
use crate::roster::Guest;
use crate::transcript::FACILITATOR;
use crate::{templates, text};

/// A reply ends with the first sentence that passes this many tokens.
const ONE_SENTENCE: u32 = 4;
const A_FEW_SENTENCES: u32 = 60;
/// How many notes of each kind a recommendation is written from.
const NOTES: usize = 4;
/// The most bytes of a workshop's options or statement in those notes.
const TABLE_BYTES: usize = 800;
/// In the third person, a model guesses the owner's gender.
const PROMISE: &str = "I will";

pub struct Stepwise;

impl Moderator for Stepwise {
    fn next_step(&self, party: &Party, task: &Task) -> Step {
        let parts: Vec<_> = match task {
            Task::Summary { round } => party
                .to_sum_up(*round)
                .iter()
                .map(|turn| Task::Gist { turn: turn.number })
                .collect(),
            Task::Draft { workflow, .. } => {
                (0..workflow.sections().len()).map(|index| Task::Section { index }).collect()
            }
            _ => {
                // A pre-mortem's action items are its mitigations.
                let needs_actions = party.mitigations().is_empty();
                let needs_wording = |guest: &&Guest| {
                    latest_proposal(party, &guest.label)
                        .is_some_and(|(_, idea)| extractive::promise(&idea).is_none())
                };
                let owners = party
                    .participants()
                    .filter(|guest| needs_actions && !guest.is_person() && needs_wording(guest));
                let needs_takeaway = party.outcome().is_none() || party.memo_instruction.is_some();
                needs_takeaway
                    .then_some(Task::Takeaway)
                    .into_iter()
                    .chain(owners.map(|guest| Task::Action { owner: guest.label.clone() }))
                    .collect()
            }
        };
        match parts.into_iter().find(|part| party.parts.iter().all(|(done, _)| done != part)) {
            Some(part) => Step::Call(part),
            None => Step::Record(Box::new(assemble(party, task).unwrap_or_else(|failure| {
                Event::Failed { task: task.clone(), failure, halts: false }
            }))),
        }
    }

    fn write_prompt(
        &self,
        party: &Party,
        part: &Task,
        call: &mut Call,
        fit: &mut Fit,
    ) -> Result<()> {
        call.system = templates::render(
            "prompts/small/moderator.md",
            json!({ "language": party.language() }),
        )?;
        let topic = fit.clip("the topic", party.topic(), 8);
        let (name, values, opening, length) = match (part, party.in_hand()) {
            (Task::Gist { turn }, _) => {
                let turn = party.turn(*turn).ok_or_else(missing)?;
                call.round = turn.round;
                let said = within(&extractive::substance(party, turn), fit.share(2));
                (
                    "gist",
                    json!({"topic": topic, "name": turn.speaker, "said": said}),
                    turn.speaker.clone(),
                    ONE_SENTENCE,
                )
            }
            (Task::Action { owner }, _) => {
                let (_, said) = latest_proposal(party, owner).ok_or_else(missing)?;
                (
                    "action",
                    json!({"said": within(&said, fit.share(2)), "opening": PROMISE}),
                    PROMISE.to_owned(),
                    ONE_SENTENCE,
                )
            }
            (Task::Phase { index }, _) => {
                let phase = party.workshop.phase(*index).ok_or_else(missing)?;
                let mut values = notes(party, &topic, "");
                let facts = party
                    .ledger
                    .standing(PointKind::Fact)
                    .filter(|fact| fact.speaker != FACILITATOR);
                values["facts"] = json!(
                    facts
                        .take(3 * NOTES)
                        .map(|fact| within(&fact.text, fit.share(12 * NOTES)))
                        .collect::<Vec<_>>()
                );
                values["ask"] = json!(fit.clip("the question", phase.question(true), 16));
                // Asked to revise a statement, a small model would copy it.
                call.avoid = party.statement().unwrap_or_default().to_owned();
                let is_list = matches!(phase.method(), Method::Options | Method::Criteria);
                let opening = phase
                    .small
                    .as_ref()
                    .map(|small| small.opening.clone())
                    .filter(|opening| !opening.is_empty());
                (
                    "notes",
                    values,
                    opening.unwrap_or(if is_list { "1." } else { "" }.to_owned()),
                    A_FEW_SENTENCES,
                )
            }
            (Task::Section { index }, Some(Task::Draft { workflow, idea })) => {
                let (_, wanted, opening) = workflow.sections().get(*index).ok_or_else(missing)?;
                (
                    "notes",
                    notes(party, &fit.clip("the idea", idea, 8), wanted),
                    (*opening).to_owned(),
                    A_FEW_SENTENCES,
                )
            }
            _ => {
                let mut values = notes(
                    party,
                    &topic,
                    "the recommendation for a manager: which proposal to start with, and why",
                );
                // After a vote, its winners speak for the room.
                let positions = if party.tally().is_some() { Vec::new() } else { positions(party) };
                let opening =
                    if positions.is_empty() { "We recommend" } else { "The team advises" };
                values["positions"] = json!(positions);
                ("notes", values, opening.to_owned(), A_FEW_SENTENCES)
            }
        };
        call.prompt = templates::render(&format!("prompts/small/{name}.md"), values)?;
        // An opening would pull a reply in any other language back into English.
        (call.opening, call.length) = (party.is_in_english().then_some(opening), Some(length));
        Ok(())
    }

    fn read(&self, _: &Party, part: &Task, said: &str, reply: Reply) -> Result<Event, Failure> {
        let most = if matches!(part, Task::Gist { .. } | Task::Action { .. }) { 1 } else { 4 };
        let text = text::sentences(said).take(most).collect::<Vec<_>>().join(" ");
        Ok(Event::Part { task: part.clone(), text: text::one_line(&text), reply })
    }
}

/// What a guest's action item is made from. A promise stands as it is, and any other proposal becomes a
/// small test of it, since proposals can exclude each other. It is their latest idea that is worded as a proposal, or else
/// their latest idea. One who has only objected has none. After a vote on lists, it is their best.
fn latest_proposal<'a>(party: &'a Party, speaker: &str) -> Option<(&'a Turn, String)> {
    let standings = party
        .tally()
        .filter(|_| party.plan.agenda.uses(Method::Ideas))
        .into_iter()
        .flat_map(|tally| tally.standings);
    if let Some(best) = standings
        .into_iter()
        .find(|standing| standing.percent > 0 && standing.idea.speaker == speaker)
    {
        return Some((party.turn(best.idea.turn)?, best.idea.text));
    }
    let corrections = party.corrections();
    let is_talk =
        |turn: &Turn| party.phase_of_turn(turn).is_none_or(|(phase, _)| phase.is_summed_up());
    let turns = party.counted().filter(|turn| turn.speaker == speaker && is_talk(turn));
    let points = turns.flat_map(|turn| {
        extractive::points(party, turn).into_iter().map(move |point| (turn, point))
    });
    let ideas = points.filter(|(_, point)| {
        point.kind == PointKind::Idea && !corrections::is_outdated(&corrections, &point.text)
    });
    ideas
        .max_by_key(|(_, idea)| extractive::proposes(&idea.text))
        .map(|(turn, idea)| (turn, idea.text))
}

/// Where the latest speakers ended: the sentence that each was last summed up in.
fn positions(party: &Party) -> Vec<&str> {
    let (corrections, mut heard) = (party.corrections(), HashSet::new());
    let summaries = party
        .rounds
        .iter()
        .rev()
        .take_while(|round| round.number > party.topic_after)
        .filter_map(|round| round.summary());
    let current = summaries
        .flat_map(text::sentences)
        .filter(|gist| !corrections::is_outdated(&corrections, gist));
    let is_latest = |gist: &&str| {
        party
            .participants()
            .find(|guest| gist.starts_with(&guest.label))
            .is_some_and(|guest| heard.insert(&guest.label))
    };
    current.filter(is_latest).take(2 * NOTES).collect()
}

fn notes(party: &Party, topic: &str, wanted: &str) -> serde_json::Value {
    let corrections = party.corrections();
    let first = |points: &mut dyn Iterator<Item = &Point>| {
        let current = points
            .map(|point| point.text.clone())
            .filter(|text| !corrections::is_outdated(&corrections, text));
        current.take(NOTES).collect::<Vec<_>>()
    };
    let mut objections: Vec<_> =
        party.ledger.dissent().chain(party.ledger.standing(PointKind::Risk)).collect();
    objections.sort_by_cached_key(|point| {
        std::cmp::Reverse(party.own_knowledge(&point.speaker, &point.text))
    });

    let proposals = match party.tally() {
        Some(tally) => first(&mut tally.standings.iter().take(2).map(|standing| &standing.idea)),
        None => party
            .participants()
            .filter_map(|guest| Some(latest_proposal(party, &guest.label)?.1))
            .take(NOTES)
            .collect(),
    };
    json!({
        "topic": topic,
        "given": first(&mut party.ledger.standing(PointKind::Fact).rev().filter(|point| point.speaker == FACILITATOR)),
        "objections": first(&mut objections.into_iter()),
        "proposals": proposals,
        "wanted": wanted,
    "ask": null,
    "facts": [],
    "positions": [],
    "table": party.on_the_table().into_iter().map(|(heading, words)| (heading, within(&words, TABLE_BYTES))).collect::<Vec<_>>(),
        "instruction": party.memo_instruction,
    })
}

/// The event for a task whose parts are all in.
fn assemble(party: &Party, task: &Task) -> Result<Event, Failure> {
    let parts: Vec<_> =
        party.parts.iter().filter_map(|(part, text)| Some((part, text.as_deref().ok()?))).collect();
    let outcome = party.outcome().filter(|_| *task == Task::Closing);
    if let (Some((_, Err(failure))), true) =
        (party.parts.last(), parts.is_empty() && outcome.is_none())
    {
        // Each part's tokens have been counted already.
        return Err(Failure { usage: Usage::default(), ..failure.clone() });
    }
    let prose = parts
        .iter()
        .filter(|(part, _)| !matches!(part, Task::Action { .. }))
        .map(|(_, text)| *text)
        .collect::<Vec<_>>()
        .join(" ");
    let prose = outcome.into_iter().chain([prose]).collect::<Vec<_>>().join(" ");
    let quoted = |round: u32| {
        Some(
            party
                .to_sum_up(round)
                .into_iter()
                .flat_map(|turn| extractive::points(party, turn))
                .collect(),
        )
    };
    match task {
        Task::Summary { round } => {
            let report = Report {
                prose,
                points: quoted(*round),
                changes: answered(party, *round),
                seats: addressed(party, *round),
                ..Report::default()
            };
            party.summary(*round, report, None)
        }
        Task::Draft { workflow, idea } => {
            let sections = parts.iter().filter_map(|(part, text)| match part {
                Task::Section { index } => {
                    Some(format!("## {}\n\n{text}", workflow.sections().get(*index)?.0))
                }
                _ => None,
            });
            Ok(conclude::drafted(*workflow, idea, sections.collect::<Vec<_>>().join("\n\n"), None))
        }
        _ => {
            let action = |guest: &Guest| {
                let (turn, idea) = latest_proposal(party, &guest.label)
                    .filter(|_| party.mitigations().is_empty())?;
                let worded = parts.iter().find(
                    |(part, _)| matches!(part, Task::Action { owner } if *owner == guest.label),
                );
                let promise = worded.map_or(extractive::promise(&idea), |(_, said)| {
                    Some(said.trim_matches('"').trim_start_matches(PROMISE))
                })?;
                // The model writes as the owner or to the owner, and a memo is read by neither.
                let text = text::capitalised(
                    promise.replace(" your ", " the ").replace(" my ", " the ").trim(),
                );
                Some(ClaimedAction { turns: vec![turn.number], owner: guest.label.clone(), text })
            };
            let actions = party.participants().filter_map(action);
            Ok(party.closed(
                Report {
                    prose,
                    points: quoted(party.round()),
                    actions: actions.collect(),
                    ..Report::default()
                },
                None,
            ))
        }
    }
}

/// The guests who were spoken to in this round, and have not spoken since.
fn addressed(party: &Party, round: u32) -> Vec<Seating> {
    let seating = |guest: &Guest| {
        let since =
            party.to_sum_up(round).into_iter().rev().take_while(|turn| turn.speaker != guest.label);
        let turn = since.into_iter().find(|turn| words::names(&turn.text, &guest.name))?;
        Some(Seating { speaker: guest.label.clone(), answers: Some(turn.number) })
    };
    party.guests().filter_map(seating).collect()
}

/// The objections that a turn of this round has taken up: it names their speaker, and shares their words.
fn answered(party: &Party, round: u32) -> Vec<ClaimedChange> {
    let mut changes = Vec::new();
    for turn in party.to_sum_up(round) {
        let stems = &words::stems(&turn.text) - &words::stems(party.topic());
        let taken_up = party.ledger.dissent().filter(|point| {
            words::names(&turn.text, &point.speaker) && words::shared(&stems, &point.text) >= 3
        });
        changes.extend(taken_up.map(|point| ClaimedChange {
            change: ChangeKind::Answered,
            point: point.number,
            by: turn.number,
        }));
    }
    changes
}
