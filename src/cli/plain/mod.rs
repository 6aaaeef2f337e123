//! `--plain`: the interactive party as append-only lines.
//!
//! On a terminal a line can be typed at any moment. From a pipe, the next line is read only when
//! the party waits, so that a script's answers meet the questions that they were written for.

mod opening;
mod questions;

pub use opening::open;

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use tokio::task::{self, JoinHandle};

use super::lines::{self, Lines};
use super::{output, stakeholder, trust};
use crate::config::Workspace;
use crate::error::{Context, Exit, Result};
use crate::party::{Command, Event, Party, Waiting, messages};
use crate::roster::{Guest, Roster};
use crate::session::steering::{self, HELP, Intent, Parsed};
use crate::session::{Session, Signals, Update};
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
}

pub async fn attend(session: Session) -> Result<Exit> {
    let mut signals = Signals::new()?;
    let roster = session.workspace().roster()?;
    let mut plain = Plain {
        session,
        roster,
        lines: Lines::default(),
        question: None,
        reading: None,
        input_has_ended: false,
    };
    let outcome = tokio::select! {
        outcome = plain.converse() => Some(outcome),
        () = signals.recv() => None,
    };
    plain.session.close().await;
    plain.lines.break_off()?;
    outcome.unwrap_or_else(|| Err(lines::interrupted(&plain.session)))
}

impl Plain {
    async fn converse(&mut self) -> Result<Exit> {
        self.recap()?;
        let at_any_moment = io::stdin().is_terminal();
        let mut waits = false;
        loop {
            if (waits || at_any_moment) && self.reading.is_none() && !self.input_has_ended {
                self.reading = Some(task::spawn_blocking(read_line));
            }
            let input = tokio::select! {
                biased;
                update = self.session.next() => {
                    let update = update?;
                    self.lines.show(&self.session, &update)?;
                    waits = matches!(update, Update::Waiting(_));
                    match update {
                        Update::Waiting(Waiting::Ended) => return output::line(format_args!("\n{}", messages::thanks(self.session.party()))).map(|()| Exit::Done),
                        Update::Waiting(_) if self.input_has_ended => Input::End,
                        _ => {
                            self.react(&update)?;
                            continue;
                        }
                    }
                }
                Some(input) = async { Some(self.reading.as_mut()?.await) } => {
                    self.reading = None;
                    input.context("Cannot read what you typed")?
                }
            };
            match self.take(input) {
                Ok(Some(exit)) => return Ok(exit),
                Ok(None) => {}
                Err(error) if self.input_has_ended => return Err(error),
                Err(error) => output::warn(error),
            }
            waits = self.session.party().waiting().is_some();
        }
    }

    fn recap(&self) -> Result<()> {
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
                party
                    .transcript()
                    .to_markdown()
                    .split("\n## Summary\n")
                    .next()
                    .unwrap_or_default()
            ))
        }?;
        party
            .closing()
            .map_or(Ok(()), |_| output::line(lines::closing(party)))
    }

    fn react(&mut self, update: &Update) -> Result<()> {
        match update {
            Update::Event(event) => match **event {
                Event::Drafted { .. } => {
                    self.question = self.session.draft_path().map(Question::DraftPath)
                }
                Event::ActionsChanged { .. } => output::line(lines::actions(self.session.party()))?,
                _ => {}
            },
            Update::Waiting(waiting) => {
                if self.session.is_due_to_be_saved() {
                    self.save(None);
                }
                let prompt = self
                    .question
                    .as_ref()
                    .map_or_else(|| questions::menu(waiting), Question::prompt);
                output::line(format_args!("\n{prompt}"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, input: Input) -> Result<Option<Exit>> {
        let line = match input {
            Input::Line(line) => line,
            Input::End => return self.wind_up(),
            Input::Stakeholder(created) => {
                let guest = (*created)?;
                self.roster = self.session.workspace().roster()?;
                output::line(format_args!(
                    "Created {}. `/invite {}` brings them in.",
                    guest.file().unwrap_or_default(),
                    guest.label
                ))?;
                return Ok(None);
            }
        };
        let waiting = self.session.party().waiting();
        let typed = match self.question.take() {
            Some(Question::DraftPath(offered)) => {
                return self.save_draft(offered, &line).map(|()| None);
            }
            Some(Question::SaveFirst) => {
                if questions::declines(&line) || self.save(None) {
                    self.session.send(Command::End)?;
                }
                return Ok(None);
            }
            Some(question) => match question.command(&line) {
                Some(command) => command,
                None => return self.ask_again().map(|()| None),
            },
            None => match questions::choose(waiting.as_ref(), &line) {
                Ok(command) => command,
                Err(question) => return self.ask(question).map(|()| None),
            },
        };
        let Parsed { intent, notices } = steering::parse(
            &typed,
            self.session.party(),
            &self.roster,
            &self.session.workspace().project,
        )?;
        notices.iter().for_each(output::warn);
        self.act(intent)
    }

    fn act(&mut self, intent: Intent) -> Result<Option<Exit>> {
        let party = self.session.party();
        match intent {
            Intent::Party(command) => {
                if let Command::Invite(guests) = &command {
                    trust::confirm(self.session.workspace_mut(), guests)?;
                }
                self.session.send(command)?;
            }
            Intent::Save(place) => drop(self.save(place.as_deref())),
            Intent::CreateStakeholder => {
                self.session.send(Command::Pause)?;
                let workspace = self.session.workspace().clone();
                self.reading = Some(task::spawn_blocking(move || {
                    Input::Stakeholder(Box::new(stakeholder::ask_and_create(&workspace)))
                }));
            }
            Intent::ShowLedger if party.ledger().points().is_empty() => {
                output::line("The ledger is empty so far.")?
            }
            Intent::ShowLedger => {
                for point in party.ledger().points() {
                    let settled = if party.ledger().is_settled(point) {
                        ", settled"
                    } else {
                        ""
                    };
                    output::line(format_args!(
                        "  {} ({}, round {}{settled}): {}",
                        point.kind.name(),
                        point.speaker,
                        point.round,
                        point.text
                    ))?;
                }
            }
            Intent::ShowTokens => {
                let spent = party
                    .spent()
                    .iter()
                    .map(|(speaker, usage)| format!("  {speaker}: {usage}\n"));
                output::line(format_args!(
                    "{}  In all: {}",
                    spent.collect::<String>(),
                    party.total_spent()
                ))?;
            }
            Intent::ShowActions => output::line(lines::actions(party))?,
            Intent::ShowTurn(number) => output::line(lines::turn(party, number))?,
            Intent::Help => {
                for help in HELP {
                    let gap = if help.name == "@" { "" } else { " " };
                    output::line(format_args!(
                        "  {:<28}{}",
                        format!("{}{gap}{}", help.name, help.takes),
                        help.about
                    ))?;
                }
            }
            Intent::Quit if party.closing().is_none() => {
                output::line(format_args!(
                    "`gaia-party resume {}` goes on from here.",
                    self.session.id()
                ))?;
                return Ok(Some(Exit::Done));
            }
            Intent::Quit if self.session.is_unsaved() => self.ask(Question::SaveFirst)?,
            Intent::Quit => self.session.send(Command::End)?,
            Intent::Nothing => self.ask_again()?,
        }
        Ok(None)
    }

    /// With nobody left to answer, the party is wrapped up and saved.
    fn wind_up(&mut self) -> Result<Option<Exit>> {
        self.input_has_ended = true;
        match self.session.party().waiting() {
            None => {}
            Some(Waiting::Closed) => {
                if self.session.is_unsaved() {
                    output::line(self.session.save(None)?.display())?;
                }
                self.session.send(Command::End)?;
            }
            Some(_) => self.session.send(Command::WrapUp)?,
        }
        Ok(None)
    }

    fn ask(&mut self, question: Question) -> Result<()> {
        output::line(self.question.insert(question).prompt())
    }

    fn ask_again(&self) -> Result<()> {
        self.session
            .party()
            .waiting()
            .map_or(Ok(()), |waiting| output::line(questions::menu(&waiting)))
    }

    /// Whether it worked. If not, another path is asked for.
    fn save(&mut self, place: Option<&Path>) -> bool {
        let saved = self
            .session
            .save(place)
            .and_then(|path| output::line(format_args!("Saved {}", path.display())));
        if let Err(error) = &saved {
            output::warn(format_args!(
                "{error}\n{}",
                self.question.insert(Question::OtherPath).prompt()
            ));
        }
        saved.is_ok()
    }

    fn save_draft(&mut self, offered: PathBuf, answer: &str) -> Result<()> {
        let place = match answer.trim() {
            _ if questions::declines(answer) => return self.ask_again(),
            "" | "y" | "yes" => offered.clone(),
            typed => typed.into(),
        };
        match self.session.save_draft(&place) {
            Ok(path) => output::line(format_args!("Saved {}", path.display()))
                .and_then(|()| self.ask_again()),
            Err(error) => {
                output::warn(error);
                self.ask(Question::DraftPath(offered))
            }
        }
    }
}

fn read_line() -> Input {
    let mut bytes: Vec<u8> = Vec::new();
    match io::stdin()
        .lock()
        .take(LINE_LIMIT)
        .read_until(b'\n', &mut bytes)
    {
        Ok(0) | Err(_) => Input::End,
        Ok(_) => Input::Line(String::from_utf8_lossy(&bytes).trim().to_owned()),
    }
}
