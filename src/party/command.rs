//! What a facilitator can do, and the events that it comes to.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ledger::POINT_LENGTH;
use super::plan::MOST_OPTIONS;
use super::state::Status;
use super::workshop::techniques;
use super::{Action, Document, Event, Party, Task, Waiting, Workflow};
use crate::call::{Failure, FailureKind};
use crate::error::{Error, Result};
use crate::party::{Question, memo};
use crate::roster::Guest;
use crate::text;

/// Characters in a topic or a remark. Anything longer is a document.
pub const LONGEST_TEXT: usize = 20_000;
const LONGEST_NAME: usize = 140;

/// Guests are named by their labels, and action items by their place from 0. An item can be given
/// to someone who is no guest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// To the room. At a check-in, or after an answer, the party then goes on.
    Say(String),
    /// One answer from each of these guests in order, and then the party waits. After the closing it
    /// is one to one. With no question, they are asked to elaborate.
    Ask {
        speakers: Vec<String>,
        question: String,
    },
    /// The words, the ranking or the score of the person for whom the party waits.
    Speak(String),
    /// That person passes.
    Pass,
    /// Replaces the memo with this text, in the form that [`memo::to_text`] gives.
    EditMemo(String),
    /// Has Gaia write the memo again, with this instruction.
    RewriteMemo(String),
    Pause,
    /// After the closing, this opens the discussion again.
    Continue,
    Skip,
    /// What failed; or else the turn in hand, or the last one.
    Retry,
    Invite(Vec<Guest>),
    Dismiss(String),
    Attach(Vec<Document>),
    ChangeTopic(String),
    Vote,
    /// A vote on the facilitator's own options.
    VoteOn(Vec<String>),
    /// Runs the technique of this name once the present round is over.
    Technique(String),
    WrapUp,
    EditAction {
        index: usize,
        text: String,
    },
    Reassign {
        index: usize,
        owner: Option<String>,
    },
    DropAction(usize),
    AddAction {
        owner: Option<String>,
        text: String,
    },
    /// With no idea given, the draft is of the topic.
    Draft {
        workflow: Workflow,
        idea: String,
    },
    /// The next round of a story party.
    PutQuestions {
        title: String,
        questions: Vec<Question>,
    },
    /// Saves the transcript in the usual place, or in this folder or new file.
    Save(Option<PathBuf>),
    SaveDraft(PathBuf),
    /// The facilitator has gone, so the party is to be wrapped up, saved and ended.
    WindUp,
    /// Gaia thanks the guests, and the party is finished.
    End,
}

impl Party {
    pub fn decide(&self, command: &Command) -> Result<Vec<Event>> {
        Ok(match command {
            Command::PutQuestions { title, questions } => vec![Event::QuestionsPut {
                round: self.round().saturating_add(1),
                title: title.clone(),
                questions: questions.clone(),
            }],
            // The session carries these out, since they need the disk.
            Command::Save(_) | Command::SaveDraft(_) | Command::WindUp => Vec::new(),
            Command::End => vec![Event::Ended],
            Command::Pause => vec![Event::Paused],
            Command::Continue if self.is_closed() && self.is_out_of_tokens() => {
                return Err(Error::new("The party has used all its tokens")
                    .hint("Save it, and continue from the transcript."));
            }
            Command::Continue => vec![Event::Continued],
            Command::Speak(words) => vec![self.spoken(words)?],
            Command::Pass => vec![self.passed()?],
            Command::Skip => vec![self.passed().or_else(|_| self.skip())?],
            _ if self.plan.story.is_some() => {
                return Err(Error::new("A story party follows its own course")
                    .hint("You can pause it, or skip a turn."));
            }
            Command::Retry => vec![self.retry()?],
            Command::EditMemo(_) | Command::RewriteMemo(_) if self.closing.is_none() => {
                return Err(
                    Error::new("There is no memo before the closing").hint("Type /wrap first.")
                );
            }
            Command::EditMemo(edited) => {
                // A large workshop's memo is longer than anything that is typed, so only its start is checked.
                checked(&text::shorten(edited.trim(), LONGEST_TEXT), "memo")?;
                let (takeaways, sections) = memo::from_text(&text::clean(edited));
                vec![Event::MemoEdited { takeaways, sections }]
            }
            Command::RewriteMemo(instruction) => {
                vec![Event::MemoAsked { instruction: checked(instruction, "instruction")? }]
            }
            Command::Ask { speakers, question } => vec![Event::Asked {
                speaker: self.in_the_room(speakers.first().map_or("Nobody", String::as_str))?,
                others: speakers
                    .iter()
                    .skip(1)
                    .map(|other| self.in_the_room(other))
                    .collect::<Result<_>>()?,
                question: match question.trim() {
                    "" => "Please elaborate on your view.".to_owned(),
                    question => checked(question, "question")?,
                },
            }],
            Command::Draft { workflow, idea } => {
                self.needs_a_turn("draft from")?;
                let idea =
                    checked(if idea.trim().is_empty() { &self.topic } else { idea }, "idea")?;
                vec![Event::DraftAsked { task: Task::Draft { workflow: *workflow, idea } }]
            }
            Command::EditAction { .. }
            | Command::Reassign { .. }
            | Command::DropAction(_)
            | Command::AddAction { .. } => {
                vec![Event::ActionsChanged { actions: self.changed_actions(command)? }]
            }
            _ if self.is_closed() => {
                return Err(Error::new("The discussion has closed")
                    .hint("Follow up with one guest by @name, or /continue to open it again."));
            }
            Command::Say(words) => {
                let goes_on = matches!(self.hold, Some(Waiting::CheckIn(_) | Waiting::Answered(_)));
                let said = Event::Said { text: checked(words, "remark")? };
                [said].into_iter().chain(goes_on.then_some(Event::Continued)).collect()
            }
            Command::ChangeTopic(_) if self.follows_agenda() => {
                return Err(Error::new("A workshop keeps to its topic").hint(
                    "Say what has changed to the room, or wrap up and start another party.",
                ));
            }
            Command::Technique(_) if self.wrapping_up => {
                return Err(Error::new("The party is wrapping up")
                    .hint("After the closing, /continue opens it again."));
            }
            Command::Technique(name) => vec![techniques::start(name)?, Event::Continued],
            Command::Vote | Command::VoteOn(_)
                if self.vote.as_ref().is_some_and(|vote| vote.open) =>
            {
                return Err(Error::new("A vote is under way").hint("Wait for its result."));
            }
            Command::VoteOn(options) => {
                vec![self.vote_on(&checked_list(options, "option", MOST_OPTIONS)?)?]
            }
            Command::ChangeTopic(topic) => {
                vec![Event::TopicChanged { topic: checked(topic, "topic")? }]
            }
            Command::Invite(guests) => self.invite(guests)?,
            Command::Dismiss(_) if self.guests().count() == 1 => {
                return Err(Error::new("A party needs at least one guest")
                    .hint("Invite another first, or /wrap up."));
            }
            Command::Dismiss(label) => vec![Event::Dismissed { label: self.in_the_room(label)? }],
            Command::Attach(documents) => documents
                .iter()
                .map(|document| Event::Attached { document: document.clone() })
                .collect(),
            Command::Vote => match self.candidates() {
                ideas if ideas.len() > 1 && self.guests().count() > 1 => {
                    vec![Event::VoteOpened { ideas, options: Vec::new(), phase: None }]
                }
                _ => {
                    return Err(Error::new("A vote needs two guests, and two ideas in the ledger")
                        .hint("Let the party go on for a round, or give your own options: /vote A; B; C"));
                }
            },
            Command::WrapUp if self.wrapping_up => vec![Event::Continued],
            Command::WrapUp => {
                self.needs_a_turn("wrap up")?;
                vec![Event::WrappingUp { out_of_tokens: false }]
            }
        })
    }

    fn needs_a_turn(&self, to: &str) -> Result<()> {
        if self.has_spoken() {
            Ok(())
        } else {
            Err(Error::new(format!("Nobody has spoken yet, so there is nothing to {to}"))
                .hint("Let a guest speak first, or /quit."))
        }
    }

    fn in_the_room(&self, label: &str) -> Result<String> {
        if self.guests().any(|guest| guest.label == label) {
            Ok(label.to_owned())
        } else {
            Err(Error::new(format!("{label} is not in the room"))
                .hint(format!("Type /invite {label} first.")))
        }
    }

    fn invite(&self, guests: &[Guest]) -> Result<Vec<Event>> {
        for guest in guests {
            let is_namesake = |other: &&Guest| {
                other.is_person() != guest.is_person()
                    && text::fold(&other.label) == text::fold(&guest.label)
            };
            if let Some(other) = self.participants().find(is_namesake) {
                return Err(Error::new(format!("This party already has {}, and the record could not tell the person from the persona", other.label))
                    .hint("Seat the person under a fuller name."));
            }
        }
        let new = guests.iter().filter(|guest| self.guests().all(|here| here.label != guest.label));
        let events: Vec<_> =
            new.map(|guest| Event::Joined { guest: Box::new(guest.clone()) }).collect();
        if events.is_empty() {
            Err(Error::new("Everyone you named is already in the room"))
        } else {
            Ok(events)
        }
    }

    fn skip(&self) -> Result<Event> {
        let task = self.in_hand().ok_or_else(|| Error::new("There is no turn to skip"))?;
        Ok(Event::Failed {
            task: task.clone(),
            failure: Failure::new(FailureKind::Cancelled, "The facilitator skipped it"),
            halts: false,
        })
    }

    fn retry(&self) -> Result<Event> {
        if !self.failures.is_empty() {
            return Ok(Event::Retried {
                tasks: self.failures.iter().map(|(task, _)| task.clone()).collect(),
            });
        }
        let last = self.turns.last().filter(|turn| {
            turn.round == self.round()
                && turn.status == Status::Fresh
                && self.in_the_room(&turn.speaker).is_ok()
        });
        last.map(|turn| Event::TakenBack { turn: turn.number }).ok_or_else(|| {
            Error::new("There is nothing to retry")
                .hint("To hear more from a guest, type @name and a question.")
        })
    }

    fn changed_actions(&self, command: &Command) -> Result<Vec<Action>> {
        if self.closing.is_none() {
            return Err(Error::new("There are no action items before the closing")
                .hint("Type /wrap first."));
        }
        let mut actions = self.actions().to_vec();
        let place = |index: usize| {
            if index < self.actions().len() {
                Ok(index)
            } else {
                Err(Error::new(format!("There is no action item {}", index + 1)))
            }
        };
        let line = |words: &str| {
            checked(words, "action")
                .map(|words| text::shorten(&text::one_line(&words), POINT_LENGTH * 4))
        };
        let named = |owner: &Option<String>| {
            let name = |name: &String| text::shorten(&text::one_line(name), LONGEST_NAME);
            owner.as_ref().map(name).filter(|name| !name.is_empty())
        };
        match command {
            Command::EditAction { index, text } => actions[place(*index)?].text = line(text)?,
            Command::Reassign { index, owner } => actions[place(*index)?].owner = named(owner),
            Command::DropAction(index) => drop(actions.remove(place(*index)?)),
            Command::AddAction { owner, text } => {
                actions.push(Action { owner: named(owner), text: line(text)?, turn: None })
            }
            _ => {}
        }
        Ok(actions)
    }
}

/// What a facilitator typed, cleaned; `kind` is what it is called in an error.
pub fn checked(typed: &str, kind: &str) -> Result<String> {
    if typed.chars().nth(LONGEST_TEXT).is_some() {
        return Err(Error::usage(format!(
            "The {kind} is over the limit of {LONGEST_TEXT} characters"
        ))
        .hint("Put the detail in a file, and attach it with --context or /attach."));
    }
    match text::clean(typed).trim() {
        "" => Err(Error::usage(format!("The {kind} is empty")).hint("Type a few words.")),
        words => Ok(words.to_owned()),
    }
}

/// Options or criteria as they were typed, each once and on one line.
pub(super) fn checked_list(typed: &[String], kind: &str, most: usize) -> Result<Vec<String>> {
    if typed.len() > most {
        return Err(Error::usage(format!("The limit is {most}, and there is one more {kind}"))
            .hint("Leave some out, or put those that are alike together."));
    }
    let mut items = Vec::<String>::new();
    for item in typed {
        let item = text::one_line(&checked(item, kind)?);
        if item.chars().nth(POINT_LENGTH).is_some() {
            return Err(Error::usage(format!(
                "One {kind} is over the limit of {POINT_LENGTH} characters"
            ))
            .hint("Give it a short name, and attach the detail as a document."));
        }
        if items.iter().all(|other| text::fold(other) != text::fold(&item)) {
            items.push(item);
        }
    }
    Ok(items)
}
