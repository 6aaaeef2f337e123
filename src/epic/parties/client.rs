//! A story party as a client of the session, which journals it like any other party.

use super::story_party::Ask;
use crate::call::{Capabilities, Failure, FailureKind};
use crate::party::{Command, Line, Party, Question, Waiting};
use crate::session::{Session, Update};

pub struct Client<'a> {
    pub session: Session,
    pub report: &'a mut dyn FnMut(Update),
    /// How many rounds have been asked for. The journal of an interrupted party has more.
    pub asked: usize,
}

impl Client<'_> {
    /// Waits until every back end is ready, and gives what the least able can do.
    pub async fn capabilities(&mut self) -> Result<Capabilities, Failure> {
        self.follow_until(|party| party.waiting().is_some()).await?;
        Ok(self.session.snapshot().capabilities.unwrap_or_default())
    }

    /// Passes updates on until the party waits in a state that `is_reached`.
    async fn follow_until(&mut self, is_reached: impl Fn(&Party) -> bool) -> Result<(), Failure> {
        loop {
            match self.session.next().await.map_err(Failure::setup)? {
                Update::Waiting { reason, .. } => {
                    let party = self.session.party();
                    if let (Waiting::Stopped(_), Some(failure)) = (reason, party.halted()) {
                        return Err(failure.clone());
                    }
                    if is_reached(&party) {
                        return Ok(());
                    }
                }
                Update::Began { .. } | Update::Event(_) => {}
                update => (self.report)(update),
            }
        }
    }
}

impl Ask for Client<'_> {
    async fn ask(
        &mut self,
        title: &str,
        questions: &[Question],
    ) -> Result<Vec<Result<String, Failure>>, Failure> {
        if self.session.party().rounds().len() == self.asked {
            let command =
                Command::PutQuestions { title: title.to_owned(), questions: questions.to_vec() };
            self.session.submit(command).map_err(Failure::setup)?;
            self.follow_until(|party| party.waiting() == Some(Waiting::Questions)).await?;
        }
        let party = self.session.party();
        let round = party
            .rounds()
            .get(self.asked)
            .filter(|round| round.questions == questions)
            .ok_or_else(|| {
                Failure::new(
                    FailureKind::Setup,
                    "The interrupted party was asked other questions, so it cannot go on",
                )
                .remedy("Run the command again to start afresh.")
            })?;
        self.asked += 1;
        let replies = round.lines.iter().filter_map(|line| match line {
            Line::Turn(number) => party.turn(*number).map(|turn| Ok(turn.text.clone())),
            Line::Failed { failure, .. } => Some(Err(failure.clone())),
            _ => None,
        });
        Ok(replies.collect())
    }
}
