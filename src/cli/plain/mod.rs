//! `--plain`: the interactive party as append-only lines.
//!
//! On a terminal a line can be typed at any moment. From a pipe, the next line is read only when
//! the party waits, so that a script's answers meet the questions that they were written for.

mod opening;
mod questions;

pub use opening::open;

use std::io::{self, BufRead, IsTerminal, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;

use tokio::task::{self, JoinHandle};

use super::lines::{self, Lines};
use super::{ask, output, stakeholder, trust};
use crate::cli::lines::Detail;
use crate::error::{Context, Exit, Result};
use crate::party::{Command, Waiting, messages};
use crate::roster::{Guest, Roster};
use crate::session::steering::{self, HELP, Intent, Parsed};
use crate::session::{Choice, Session, Signals, Update, protocol};
use questions::Question;

/// Well past the longest remark, which the party then refuses in its own words.
const LINE_LIMIT: u64 = 1 << 20;

enum Input {
    Line(String),
    End,
    Stakeholder(Box<Result<Guest>>),
}

struct Plain {
    session: Session,
    roster: Roster,
    lines: Lines,
    /// What the next line answers, if not the party itself.
    question: Option<Question>,
    reading: Option<JoinHandle<Input>>,
    input_has_ended: bool,
    /// Why the party waits, and its choices, until the next thing happens.
    waiting: Option<(Waiting, Vec<Choice>)>,
}

pub async fn attend(session: Session) -> Result<Exit> {
    let mut signals = Signals::new()?;
    let roster = session.workspace().roster()?;
    let lines = Lines::new(Detail::Discussion);
    let mut plain = Plain {
        session: session.clone(),
        roster,
        lines,
        question: None,
        reading: None,
        input_has_ended: false,
        waiting: None,
    };
    let outcome = tokio::select! {
        outcome = plain.converse() => outcome,
        () = signals.recv() => Err(lines::interrupted(&session)),
    };
    let is_resumable = session.close(outcome.as_ref().err()).await.is_resumable;
    plain.lines.break_off()?;
    if outcome.is_ok() && is_resumable {
        output::line(format_args!("`gaia-party resume {}` goes on from here.", session.id()))?;
    }
    outcome.map(|()| Exit::Done)
}

impl Plain {
    async fn converse(&mut self) -> Result<()> {
        self.recap()?;
        let at_any_moment = io::stdin().is_terminal();
        loop {
            if (self.waiting.is_some() || at_any_moment)
                && self.reading.is_none()
                && !self.input_has_ended
            {
                self.reading = Some(task::spawn_blocking(read_line));
            }
            tokio::select! {
                biased;
                update = self.session.next() => match update? {
                    Update::Waiting { reason: Waiting::Ended, .. } => return output::line(format_args!("\n{}", messages::thanks(&self.session.party()))),
                    update => self.show(update)?,
                },
                Some(input) = async { Some(self.reading.as_mut()?.await) } => {
                    self.reading = None;
                    let revision = self.session.snapshot().revision;
                    match self.take(input.context("Cannot read what you typed")?) {
                        Ok(ControlFlow::Break(())) => return Ok(()),
                        Ok(ControlFlow::Continue(())) => {}
                        Err(error) => output::warn(error),
                    }
                    self.waiting.take_if(|_| self.session.snapshot().revision != revision);
                }
            }
        }
    }

    fn recap(&mut self) -> Result<()> {
        let party = self.session.party();
        output::line(format_args!(
            "Speaking through {}. Type at any moment to steer; /help lists the commands.",
            self.session.backend()
        ))?;
        if party.rounds().is_empty() {
            Ok(())
        } else {
            output::line(format_args!(
                "\n{}",
                party.transcript().to_markdown().split("\n## Summary\n").next().unwrap_or_default()
            ))
        }?;
        party
            .closing()
            .map_or(Ok(()), |_| self.lines.show(&Update::Closed(protocol::closing(&party))))
    }

    fn show(&mut self, update: Update) -> Result<()> {
        self.lines.show(&update)?;
        match update {
            Update::Drafted(_) => {
                self.question = self.session.draft_path().map(Question::DraftPath)
            }
            Update::Saved(path) => output::line(format_args!("Saved {}", path.display()))?,
            Update::Waiting { reason, choices } => {
                let prompt = self
                    .question
                    .as_ref()
                    .map_or_else(|| questions::menu(&reason, &choices), Question::prompt);
                output::line(format_args!("\n{prompt}"))?;
                self.waiting = Some((reason, choices));
            }
            _ => {}
        }
        Ok(())
    }

    /// Does what the input asks, and breaks where the facilitator leaves for now.
    fn take(&mut self, input: Input) -> Result<ControlFlow<()>> {
        match input {
            Input::Line(line) => return self.answer(&line),
            Input::End => {
                self.input_has_ended = true;
                self.session.submit(Command::WindUp)?;
            }
            Input::Stakeholder(created) => {
                let guest = (*created)?;
                self.roster = self.session.workspace().roster()?;
                output::line(format_args!(
                    "Created {}. `/invite {}` brings them in.",
                    guest.file().unwrap_or_default(),
                    guest.label
                ))?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn answer(&mut self, line: &str) -> Result<ControlFlow<()>> {
        let chosen = self
            .waiting
            .as_ref()
            .and_then(|(reason, choices)| questions::chosen(reason, choices, line));
        match (self.question.take(), chosen) {
            (Some(Question::DraftPath(_)), _) if steering::is_a_command(line) => {
                return self.obey(line);
            }
            (Some(Question::DraftPath(offered)), _) => self.save_draft(offered, line)?,
            (Some(Question::SaveFirst), _) => {
                if ask::yes_or_no(line) == Some(false) || self.save(None) {
                    self.session.submit(Command::End)?;
                }
            }
            (Some(question), _) => match question.command(line) {
                Some(command) => return self.obey(&command),
                None => self.ask_again()?,
            },
            (None, None) => return self.obey(line),
            (None, Some(Choice::Topic)) => self.ask(Question::Topic)?,
            (None, Some(Choice::Ask | Choice::FollowUp)) => self.ask(Question::Guest)?,
            (None, Some(Choice::Workflow)) => self.ask(Question::Workflow)?,
            (None, Some(Choice::Save)) => drop(self.save(None)),
            (None, Some(Choice::WrapUp)) => self.session.submit(Command::WrapUp)?,
            (None, Some(Choice::Vote)) => self.session.submit(Command::Vote)?,
            (None, Some(Choice::Finish)) => return self.obey("/quit"),
            (None, Some(_)) => self.session.submit(Command::Continue)?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn obey(&mut self, typed: &str) -> Result<ControlFlow<()>> {
        let party = self.session.party();
        let Parsed { intent, notices } =
            steering::parse(typed, &party, &self.roster, &self.session.workspace().project)?;
        notices.iter().for_each(output::warn);
        match intent {
            Intent::Party(Command::Save(place)) => drop(self.save(place)),
            Intent::Party(command) => {
                let pending = self.session.consent_needed(&command);
                if trust::is_allowed(&pending)? {
                    self.session.allow(&pending)?;
                }
                self.session.submit(command)?;
            }
            Intent::CreateStakeholder => {
                self.session.submit(Command::Pause)?;
                let workspace = self.session.workspace();
                self.reading = Some(task::spawn_blocking(move || {
                    Input::Stakeholder(Box::new(stakeholder::ask_and_create(&workspace)))
                }));
            }
            Intent::ShowLedger if party.ledger().points().is_empty() => {
                output::line("The ledger is empty so far.")?
            }
            Intent::ShowLedger => {
                for point in party.ledger().points() {
                    output::line(format_args!("  {}", party.ledger().describe(point)))?;
                }
            }
            Intent::EditMemo => {
                protocol::closing(&party).iter().try_for_each(lines::section)?;
                output::line(
                    "\n/memo TEXT replaces the recommendation, and /rewrite INSTRUCTION has Gaia write the memo again.",
                )?;
            }
            Intent::ShowTokens => {
                let spent =
                    party.spent().iter().map(|(speaker, usage)| format!("  {speaker}: {usage}\n"));
                output::line(format_args!(
                    "{}  In all: {}",
                    spent.collect::<String>(),
                    party.total_spent()
                ))?;
            }
            Intent::ShowActions => lines::section(&protocol::action_items(&party))?,
            Intent::ShowTurn(number) => output::line(lines::turn(&party, number))?,
            Intent::Help => {
                for help in HELP {
                    output::line(format_args!("  {:<28}{}", help.usage(), help.about))?;
                }
            }
            Intent::Quit if party.closing().is_none() => return Ok(ControlFlow::Break(())),
            Intent::Quit if self.session.is_unsaved() => self.ask(Question::SaveFirst)?,
            Intent::Quit => self.session.submit(Command::End)?,
            Intent::Nothing => self.ask_again()?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn ask(&mut self, question: Question) -> Result<()> {
        output::line(self.question.insert(question).prompt())
    }

    fn ask_again(&self) -> Result<()> {
        self.waiting
            .as_ref()
            .map_or(Ok(()), |(reason, choices)| output::line(questions::menu(reason, choices)))
    }

    /// Whether it worked. If not, another path is asked for.
    fn save(&mut self, place: Option<PathBuf>) -> bool {
        let saved = self.session.submit(Command::Save(place));
        if let Err(error) = &saved {
            output::warn(format_args!(
                "{error}\n{}",
                self.question.insert(Question::OtherPath).prompt()
            ));
        }
        saved.is_ok()
    }

    fn save_draft(&mut self, offered: PathBuf, answer: &str) -> Result<()> {
        let place = match ask::yes_or_no(answer) {
            Some(false) => return self.ask_again(),
            None if !answer.is_empty() => answer.into(),
            _ => offered.clone(),
        };
        self.session.submit(Command::SaveDraft(place)).or_else(|error| {
            output::warn(error);
            self.ask(Question::DraftPath(offered))
        })
    }
}

fn read_line() -> Input {
    let mut bytes: Vec<u8> = Vec::new();
    match io::stdin().lock().take(LINE_LIMIT).read_until(b'\n', &mut bytes) {
        Ok(0) | Err(_) => Input::End,
        Ok(_) => Input::Line(String::from_utf8_lossy(&bytes).trim().to_owned()),
    }
}
