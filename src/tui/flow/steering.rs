//! What the facilitator's keys and words do during a party.

use std::sync::Arc;

use super::party::{Leaving, PartyFlow};
use super::{setup, stakeholder};
use crate::error::Result;
use crate::party::{Command, Party};
use crate::session::Choice;
use crate::session::steering::{self, Intent, Parsed};
use crate::text;
use crate::tui::dialogs::Dialogs;
use crate::tui::screen::help_for;
use crate::tui::screens::discussion::popups;
use crate::tui::screens::topic;
use crate::tui::widgets::{Field, Form, Menu, Question};

impl PartyFlow<'_> {
    pub(super) fn party(&self) -> Arc<Party> {
        self.feed.session.party()
    }

    pub(super) fn suggest(&mut self) {
        let typed = self.screen.input.text();
        // Once a whole name is typed, Enter must mean that name and not a longer one.
        let argument = typed.contains(' ').then(|| text::fold(&typed));
        let labels = self.roster.guests().map(|guest| guest.label.as_str());
        let mut names = labels.chain(self.roster.tags()).map(text::fold);
        let whole = argument.is_some_and(|typed| {
            typed.starts_with(['/', '@'])
                && names.any(|name| typed.ends_with(&format!(" {name}")) || typed[1..] == name)
        });
        let completions = if whole {
            Vec::new()
        } else {
            steering::complete(&typed, &self.party(), &self.roster)
        };
        self.screen.suggest(completions);
    }

    /// Says whether the command was taken; if not, the screen says why.
    pub(super) fn send(&mut self, command: Command) -> bool {
        let sent = self.feed.session.submit(command);
        if let Err(error) = &sent {
            self.screen.refuse(error.to_string());
        }
        sent.is_ok()
    }

    pub(super) async fn obey(&mut self, words: &str) -> Result<Option<Leaving>> {
        let project = &self.feed.session.workspace().project;
        let Parsed { intent, notices } =
            match steering::parse(words, &self.party(), &self.roster, project) {
                Ok(parsed) => parsed,
                Err(error) => {
                    self.screen.refuse(error.to_string());
                    return Ok(None);
                }
            };
        if !notices.is_empty() {
            self.screen.refuse(notices.join("\n"));
        }
        if let Intent::Party(command) = intent {
            if let Command::Save(place) = command {
                self.screen.input.set("");
                self.save(place).await?;
            } else if self.may(&command).await? && self.send(command) {
                self.screen.input.set("");
                self.screen.follow();
            }
            return Ok(None);
        }
        self.screen.input.set("");
        match intent {
            Intent::CreateStakeholder => self.create_stakeholder().await?,
            Intent::ShowLedger => return self.choose(Choice::Ledger).await,
            Intent::ShowTokens => return self.choose(Choice::Tokens).await,
            Intent::EditMemo => self.edit_memo().await?,
            Intent::ShowActions => return self.choose(Choice::Items).await,
            Intent::Quit if self.party().closing().is_some() => return self.finish().await,
            Intent::Quit => return Ok(Some(Leaving::ForNow)),
            Intent::ShowTurn(turn) => self.screen.point_at(turn),
            Intent::Help => {
                let mut help = help_for(&mut self.screen);
                self.ask(&mut help).await?;
            }
            Intent::Party(_) | Intent::Nothing => {}
        }
        Ok(None)
    }

    /// Asks for any consent that the command needs, and says whether it may be submitted.
    async fn may(&mut self, command: &Command) -> Result<bool> {
        let session = self.feed.session.clone();
        setup::ask_consent(self, session.consent_needed(command), |pending| session.allow(pending))
            .await
    }

    pub(super) async fn choose(&mut self, choice: Choice) -> Result<Option<Leaving>> {
        match choice {
            Choice::Continue | Choice::TryAgain => self.steer(Command::Continue),
            Choice::Pause => drop(self.send(Command::Pause)),
            Choice::Skip => drop(self.send(Command::Skip)),
            Choice::Retry => self.steer(Command::Retry),
            Choice::Pass => self.steer(Command::Pass),
            Choice::Vote => self.steer(Command::Vote),
            Choice::WrapUp => self.steer(Command::WrapUp),
            Choice::Topic => {
                let form = Form::new(
                    "What shall the party discuss next?",
                    "",
                    "change the topic",
                    [topic::question()],
                );
                self.command_from(form, Command::ChangeTopic).await?;
            }
            Choice::Ask | Choice::FollowUp => self.ask_one().await?,
            Choice::Ledger => {
                if let Some(turn) = self.ask(&mut popups::whole_ledger(&self.party())).await? {
                    self.screen.point_at(turn);
                }
            }
            Choice::Tokens => drop(self.ask(&mut popups::bill(&self.party())).await?),
            Choice::Save => {
                if self.save(None).await? && self.screen.is_closed() {
                    self.screen.light(Choice::Finish);
                }
            }
            Choice::Memo => self.change_memo().await?,
            Choice::Items => self.mend_items().await?,
            Choice::Workflow => self.start_workflow().await?,
            Choice::Backend => return self.switch_backend().await,
            Choice::Finish => return self.finish().await,
            Choice::Leave => return Ok(Some(Leaving::ForNow)),
        }
        Ok(None)
    }

    /// Sends a command whose effect the facilitator will want to watch.
    pub(super) fn steer(&mut self, command: Command) {
        if self.send(command) {
            self.screen.follow();
        }
    }

    async fn command_from(
        &mut self,
        form: Form<1>,
        command: impl Fn(String) -> Command,
    ) -> Result<()> {
        if self.submit(form, command).await? {
            self.screen.follow();
        }
        Ok(())
    }

    async fn ask_one(&mut self) -> Result<()> {
        let closed = self.screen.is_closed();
        let title = if closed { "Follow up with whom?" } else { "Who shall elaborate?" };
        let mut menu = (self.party().guests()).fold(Menu::new(title, ""), |menu, guest| {
            menu.choice(guest.label.clone(), &guest.label, &guest.title)
        });
        let Some(speaker) = self.ask(&mut menu).await? else {
            return Ok(());
        };
        let question = Question::optional(
            "Question",
            Field::paragraph("optional: with none, they say more of their view"),
        );
        let form = Form::new(&format!("Ask {speaker}"), "", "ask", [question]);
        self.command_from(form, |question| Command::Ask {
            speakers: vec![speaker.clone()],
            question,
        })
        .await
    }

    async fn create_stakeholder(&mut self) -> Result<()> {
        let workspace = self.feed.session.workspace();
        if let Some(guest) = stakeholder::create(self, &workspace).await? {
            self.screen.announce(format!("Wrote {}", guest.file().unwrap_or_default()));
            if !self.screen.is_closed() {
                self.screen.input.set(&format!("/invite {}", guest.label));
            }
            self.roster.stakeholders.push(guest);
        }
        Ok(())
    }
}
