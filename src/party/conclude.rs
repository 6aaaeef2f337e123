//! What a finished call means: the one event that records it.

use super::openers::{self, PROMISE};
use super::state::Status;
use super::summary_parser::{self, Claim, ParsedSummary};
use super::{Closing, Draft, Event, GAIA, Party, Point, Task, Turn, Workflow, cleanup, moderation};
use crate::call::{Failure, FailureKind, Reply};
use crate::roster::Guest;
use crate::text;
use crate::transcript::FACILITATOR;

const TURN_PARAGRAPHS: usize = 3;
/// Twice what is asked for: a summary often has a short paragraph for each thing it must cover.
const SUMMARY_PARAGRAPHS: usize = 4;
const PART_PARAGRAPHS: usize = 2;
/// How far back a copy is looked for: a speaker has seen no more.
const RECENT_TURNS: usize = 9;

#[derive(Debug, Clone)]
pub struct Finished {
    pub task: Task,
    pub outcome: Result<Reply, Failure>,
    /// Whether the speaker has a back end of their own, whose troubles need not stop the rest.
    pub own_backend: bool,
}

impl Party {
    pub fn conclude(&self, finished: Finished) -> Event {
        let Finished { task, outcome, own_backend } = finished;
        let read = |reply: Reply| {
            let usage = reply.usage;
            self.read(&task, reply).map_err(|failure| Failure { usage, ..failure })
        };
        outcome.and_then(read).unwrap_or_else(|failure| Event::Failed {
            halts: failure.kind == FailureKind::Setup && !own_backend,
            task,
            failure,
        })
    }

    /// What can be shown of a reply that is still coming in.
    pub fn visible(&self, task: &Task, streamed: &str) -> String {
        let said = self.unwrapped(task, streamed);
        match task {
            Task::Turn { speaker } | Task::Answer { speaker, .. } => {
                let (own, _) = cleanup::own_part(said, &self.others(speaker));
                cleanup::paragraphs(own, TURN_PARAGRAPHS).to_owned()
            }
            Task::Summary { .. } | Task::Closing => summary_parser::read(said, &[]).prose,
            // A ballot is secret.
            Task::Vote { .. } => String::new(),
            _ => said.to_owned(),
        }
    }

    fn unwrapped<'a>(&self, task: &Task, reply: &'a str) -> &'a str {
        match self.guest(task.speaker()) {
            Some(guest) => text::reply::unwrapped(reply, &[&guest.label, &guest.name]),
            None => text::reply::unwrapped(reply, &[GAIA, "Moderator summary"]),
        }
    }

    fn read(&self, task: &Task, reply: Reply) -> Result<Event, Failure> {
        let said = self.unwrapped(task, &reply.text).to_owned();
        if said.is_empty() {
            return Err(Failure::new(
                FailureKind::Empty,
                "The reply held only the model's own notes",
            ));
        }
        Ok(match task {
            Task::Turn { .. } | Task::Answer { .. } => self.speech(task, &said, reply)?,
            Task::Question { .. } => self.turn_event(task, said, None, false, reply),
            Task::Summary { round } => {
                self.summary(*round, self.minutes(&said, *round), Some(reply))?
            }
            Task::Vote { speaker } => match self.ranking(speaker, &said) {
                ranking if ranking.is_empty() => {
                    return Err(Failure::new(FailureKind::Rejected, "The reply held no ranking"));
                }
                ranking => Event::Ballot { speaker: speaker.clone(), ranking, reply },
            },
            Task::Closing => self.closed(self.minutes(&said, self.round()), Some(reply)),
            Task::Draft { workflow, idea } => drafted(*workflow, idea, said, Some(reply)),
            Task::Gist { .. } | Task::Action { .. } => Event::Part {
                task: task.clone(),
                text: text::sentences(&said).next().unwrap_or(&said).to_owned(),
                reply,
            },
            Task::Takeaway | Task::Section { .. } => Event::Part {
                task: task.clone(),
                text: cleanup::paragraphs(&said, PART_PARAGRAPHS).to_owned(),
                reply,
            },
        })
    }

    /// A point can also come from the facilitator, whose remarks stand for a turn numbered 0.
    fn minutes(&self, said: &str, round: u32) -> ParsedSummary {
        let remarks = Turn {
            number: 0,
            round,
            speaker: FACILITATOR.to_owned(),
            text: self.remarks().join("\n"),
            task: Task::Summary { round },
            status: Status::Summed,
        };
        let mut shown = self.to_sum_up(round);
        shown.extend((!remarks.text.is_empty()).then_some(&remarks));
        summary_parser::read(said, &shown)
    }

    fn speech(&self, task: &Task, said: &str, reply: Reply) -> Result<Event, Failure> {
        let speaker = task.speaker();
        let others = self.others(speaker);
        let (own, played) = cleanup::own_part(said, &others);
        let kept = cleanup::paragraphs(own, TURN_PARAGRAPHS);
        let asked_again = self.set_aside.as_ref().is_some_and(|(earlier, _)| earlier == task);
        let set_aside =
            |reason: String, reply: Reply| Event::SetAside { task: task.clone(), reason, reply };
        if let Some(other) = &played
            && own.is_empty()
        {
            return if !asked_again {
                Ok(set_aside(format!("spoke as {other}"), reply))
            } else {
                Err(Failure::new(
                    FailureKind::Rejected,
                    format!("The reply spoke as {other}, twice"),
                ))
            };
        }
        let original = cleanup::original(kept, self.counted().rev().take(RECENT_TURNS));
        let note = match original {
            Some(original) => {
                let reason =
                    format!("repeats what {} said in round {}", original.speaker, original.round);
                if !asked_again && !self.seat(speaker).is_some_and(|seat| seat.copies) {
                    return Ok(set_aside(reason, reply));
                }
                Some(format!("{speaker}'s reply {reason}, and is not counted as a view of its own"))
            }
            None if kept.len() < own.len() => {
                Some(format!("{speaker}'s reply is cut after three paragraphs"))
            }
            None => {
                played.map(|other| format!("Words that {speaker} wrote for {other} are left out"))
            }
        };
        Ok(self.turn_event(task, kept.to_owned(), note, original.is_some(), reply))
    }

    pub(super) fn others(&self, speaker: &str) -> Vec<&Guest> {
        self.guests().filter(|guest| guest.label != speaker).collect()
    }

    fn turn_event(
        &self,
        task: &Task,
        text: String,
        note: Option<String>,
        copy: bool,
        reply: Reply,
    ) -> Event {
        Event::Turn {
            round: self.round(),
            number: self.turns.len() + 1,
            speaker: task.speaker().to_owned(),
            task: task.clone(),
            text,
            note,
            copy,
            reply,
        }
    }

    fn summary(
        &self,
        round: u32,
        minutes: ParsedSummary,
        reply: Option<Reply>,
    ) -> Result<Event, Failure> {
        if minutes.prose.is_empty() && minutes.points.is_none() {
            return Err(Failure::new(FailureKind::Empty, "The reply held no summary"));
        }
        let turns = self.to_sum_up(round);
        // With a list and no prose, the list is the summary.
        let text = match minutes.prose.as_str() {
            "" => {
                let lines = minutes
                    .points
                    .iter()
                    .flatten()
                    .map(|point| format!("- {}: {}", point.speaker, point.text));
                Some(lines.collect::<Vec<_>>().join("\n"))
                    .filter(|list| !list.is_empty())
                    .unwrap_or("Nothing new.".to_owned())
            }
            prose => cleanup::paragraphs(prose, SUMMARY_PARAGRAPHS).to_owned(),
        };
        // Quoted points take their kind from the round's question, and so say nothing of agreement.
        let judged = reply.as_ref().and(minutes.points.as_deref());
        let agreed = moderation::agreed(&turns, judged.unwrap_or_default());
        let points = minutes.points.map(|points| self.admitted(points));
        // Only its own speaker can give an objection up.
        let settled = minutes.settled.into_iter().filter(|(turn, objection)| {
            let speaker = turns.iter().find(|one| one.number == *turn).map(|turn| &turn.speaker);
            self.ledger
                .dissent()
                .any(|point| point.number == *objection && Some(&point.speaker) == speaker)
        });
        let settled: Vec<_> = settled.map(|(_, objection)| objection).collect();
        Ok(Event::Summary {
            stale: settled.is_empty()
                && (points.as_ref().is_some_and(Vec::is_empty) || self.go_over_old_ground(&turns)),
            question: minutes.question,
            agreed,
            round,
            text,
            points,
            settled,
            reply,
        })
    }

    fn admitted(&self, mut points: Vec<Point>) -> Vec<Point> {
        points.retain(|point| self.turn(point.turn).is_none_or(|turn| turn.status != Status::Copy));
        self.ledger.new_among(points)
    }

    fn closed(&self, minutes: ParsedSummary, reply: Option<Reply>) -> Event {
        Event::Closed {
            closing: Closing { takeaways: minutes.prose, actions: self.grounded(&minutes.actions) },
            points: self.admitted(minutes.points.unwrap_or_default()),
            reply,
        }
    }

    /// The event for a task whose parts are all in.
    pub(super) fn assemble(&self, task: &Task) -> Event {
        let parts: Vec<_> = self
            .parts
            .iter()
            .filter_map(|(part, text)| Some((part, text.as_deref().ok()?)))
            .collect();
        let quoted = |round: u32| {
            Some(
                self.to_sum_up(round)
                    .into_iter()
                    .flat_map(|turn| self.quoted_points(turn))
                    .collect(),
            )
        };
        let prose = |gap: &str| {
            let prose = parts.iter().filter(|(part, _)| !matches!(part, Task::Action { .. }));
            prose.map(|(_, text)| *text).collect::<Vec<_>>().join(gap)
        };
        let assembled = match (self.parts.last(), task) {
            // Each part has been counted already.
            (Some((_, Err(failure))), _) if parts.is_empty() => {
                Err(Failure { usage: Default::default(), ..failure.clone() })
            }
            (_, Task::Summary { round }) => {
                let minutes = ParsedSummary {
                    prose: prose(" "),
                    points: quoted(*round),
                    ..ParsedSummary::default()
                };
                self.summary(*round, minutes, None)
            }
            (_, Task::Draft { workflow, idea }) => {
                let sections = parts.iter().filter_map(|(part, text)| match part {
                    Task::Section { index } => {
                        Some(format!("## {}\n\n{text}", workflow.sections().get(*index)?.0))
                    }
                    _ => None,
                });
                Ok(drafted(*workflow, idea, sections.collect::<Vec<_>>().join("\n\n"), None))
            }
            _ => {
                let actions: Vec<_> =
                    parts.iter().filter_map(|(part, text)| self.promise(part, text)).collect();
                let minutes = ParsedSummary {
                    prose: prose("\n\n"),
                    points: quoted(self.round()),
                    actions,
                    ..ParsedSummary::default()
                };
                Ok(self.closed(minutes, None))
            }
        };
        assembled.unwrap_or_else(|failure| Event::Failed {
            task: task.clone(),
            failure,
            halts: false,
        })
    }

    /// "I will ask the guests." as an item: "Ask the guests."
    fn promise(&self, part: &Task, sentence: &str) -> Option<Claim> {
        let Task::Action { owner } = part else {
            return None;
        };
        Some(Claim {
            turns: Vec::new(),
            owner: owner.clone(),
            text: text::capitalised(openers::after(PROMISE, sentence).unwrap_or(sentence)),
        })
    }
}

fn drafted(workflow: Workflow, idea: &str, body: String, reply: Option<Reply>) -> Event {
    let text = if body.starts_with("# ") {
        format!("{body}\n")
    } else {
        format!("# {} — {}\n\n{body}\n", workflow.title(), text::one_line(idea))
    };
    Event::Drafted { draft: Draft { workflow, idea: idea.to_owned(), text }, reply }
}
