//! What follows the closing: the action items, saving, drafts and the goodbye.

use std::path::PathBuf;

use super::party::{Leaving, PartyFlow};
use crate::error::Result;
use crate::party::{Action, Command, Draft, PointKind, Workflow, memo};
use crate::transcript::FACILITATOR;
use crate::tui::dialogs::Dialogs;
use crate::tui::screens::items::{Items, Outcome};
use crate::tui::widgets::{Field, Form, Menu, Pager, Question};

#[derive(Clone)]
enum Owner {
    Named(String),
    Other,
    Nobody,
}

impl PartyFlow<'_> {
    pub(super) async fn save(&mut self, place: Option<PathBuf>) -> Result<bool> {
        let Err(error) = self.feed.session.submit(Command::Save(place)) else {
            return Ok(true);
        };
        let question = Question::required(
            "Save in",
            Field::line("a folder or a new file, such as ~/party.md"),
        );
        let mut form = Form::new(
            "The transcript was not saved",
            "Nothing is lost. Where else shall it go?",
            "save",
            [question],
        );
        form.refuse(&error);
        self.submit(form, |place| Command::Save(Some(place.into()))).await
    }

    pub(super) async fn finish(&mut self) -> Result<Option<Leaving>> {
        if self.feed.session.is_unsaved() {
            let intro = match self.party().saved() {
                Some(_) => "The party has changed since it was saved.",
                None => "The transcript has not been saved.",
            };
            let mut menu = Menu::new("Before you go", intro)
                .choice(true, "Save and finish", "")
                .choice(false, "Finish without saving", "It stays among the past parties");
            match self.ask(&mut menu).await? {
                Some(true) if self.save(None).await? => {}
                Some(false) => {}
                _ => return Ok(None),
            }
        }
        Ok(self.send(Command::End).then_some(Leaving::Finished))
    }

    pub(super) async fn change_memo(&mut self) -> Result<()> {
        let mut menu = Menu::new("Change the memo", "")
            .choice(true, "Edit it", "Change its words yourself")
            .choice(false, "Ask for it again", "Tell Gaia what to do differently");
        match self.ask(&mut menu).await? {
            Some(true) => self.edit_memo().await,
            Some(false) => {
                let question = Question::required(
                    "Instruction",
                    Field::paragraph("Shorter, and lead with the cost"),
                );
                self.submit(
                    Form::new("Ask for the memo again", "", "ask", [question]),
                    Command::RewriteMemo,
                )
                .await
                .map(drop)
            }
            None => Ok(()),
        }
    }

    pub(super) async fn edit_memo(&mut self) -> Result<()> {
        if self.party().closing().is_none() {
            self.screen.refuse("The memo comes with the closing.".to_owned());
            return Ok(());
        }
        let text = memo::to_text(&self.party().takeaways(), &self.party().memo_sections());
        let question = Question::required(
            "Memo",
            Field::paragraph("the recommendation").holding(&text).at_its_start(),
        );
        let form = Form::new(
            "Edit the memo",
            "A line that starts with ### begins a section. Ctrl-J starts a new line.",
            "keep",
            [question],
        );
        self.submit(form, Command::EditMemo).await.map(drop)
    }

    pub(super) async fn mend_items(&mut self) -> Result<()> {
        if self.party().closing().is_none() {
            self.screen.refuse("Action items come with the closing.".to_owned());
            return Ok(());
        }
        // The call may change the list, and a change to an item would then fall on another.
        if self.feed.session.snapshot().calling.is_some() {
            self.screen.refuse("Action items can be changed once this reply has ended.".to_owned());
            return Ok(());
        }
        let mut items = Items::default();
        loop {
            items.refresh(&self.party());
            let outcome = self.ask(&mut items).await?;
            let item = |index: usize| {
                self.party().actions().get(index).map(|item: &Action| item.text.clone())
            };
            match outcome {
                Outcome::Close => return Ok(()),
                Outcome::ShowTurn(turn) => {
                    self.screen.point_at(turn);
                    return Ok(());
                }
                Outcome::Edit(index) => {
                    let form = item_form("Edit the action item", &item(index).unwrap_or_default());
                    self.submit(form, |text| Command::EditAction { index, text }).await?;
                }
                Outcome::Reassign(index) => {
                    if let Some(owner) = self.pick_owner(&item(index).unwrap_or_default()).await? {
                        self.send(Command::Reassign { index, owner });
                    }
                }
                Outcome::Drop(index) => {
                    let page =
                        Pager::text("Drop this action item?", item(index).unwrap_or_default());
                    if self.ask(&mut page.offering("Enter d y", "drop it")).await? {
                        self.send(Command::DropAction(index));
                    }
                }
                Outcome::Add => {
                    let mut form = item_form("A new action item", "");
                    while let Some([text]) = self.answers(&mut form).await? {
                        if let Some(owner) = self.pick_owner(&text).await? {
                            self.send(Command::AddAction { owner, text });
                            break;
                        }
                    }
                }
            }
        }
    }

    /// `None` where the facilitator backs out.
    async fn pick_owner(&mut self, action: &str) -> Result<Option<Option<String>>> {
        let menu = (self.party().participants()).fold(
            Menu::new("Who takes it on?", action),
            |menu, guest| {
                menu.choice(Owner::Named(guest.label.clone()), &guest.label, &guest.title)
            },
        );
        let mut menu = menu
            .choice(Owner::Named(FACILITATOR.to_owned()), "You", "The facilitator")
            .choice(Owner::Other, "Someone else…", "Type a name")
            .choice(Owner::Nobody, "Nobody", "Leave it unassigned");
        Ok(match self.ask(&mut menu).await? {
            None => None,
            Some(Owner::Nobody) => Some(None),
            Some(Owner::Named(name)) => Some(Some(name)),
            Some(Owner::Other) => {
                let name = Question::required("Name", Field::line("who will do it"));
                let mut form = Form::new("Who takes it on?", action, "keep", [name]);
                self.ask(&mut form).await?.map(|[name]| Some(name))
            }
        })
    }

    pub(super) async fn start_workflow(&mut self) -> Result<()> {
        let mut menu = Menu::new(
            "Start a workflow",
            "Gaia drafts a document from the discussion. You read it before it is saved.",
        )
        .choice(Some(Workflow::Prd), "/gaia-create-prd", "Product requirements")
        .choice(
            Some(Workflow::QuickSpec),
            "/gaia-quick-spec",
            "A short spec for one change",
        );
        if let Some(draft) = self.party().draft() {
            menu = menu.choice(None, "The last draft", &draft.idea);
        }
        let workflow = match self.ask(&mut menu).await? {
            Some(Some(workflow)) => workflow,
            Some(None) => return self.offer_draft().await,
            None => return Ok(()),
        };
        let whole = Menu::new("From which idea?", "").choice(
            String::new(),
            "The topic",
            self.party().topic(),
        );
        let party = self.party();
        let points = [PointKind::Decision, PointKind::Idea]
            .into_iter()
            .flat_map(|kind| party.ledger().standing(kind));
        let mut ideas = points.fold(whole, |menu, point| {
            menu.choice(point.text.clone(), &point.speaker, &point.text)
        });
        if let Some(idea) = self.ask(&mut ideas).await? {
            self.steer(Command::Draft { workflow, idea });
        }
        Ok(())
    }

    /// Shows the latest draft, and saves it only where the facilitator agrees.
    pub(super) async fn offer_draft(&mut self) -> Result<()> {
        let Some(Draft { workflow, text, .. }) = self.party().draft().cloned() else {
            return Ok(());
        };
        let page = Pager::markdown(&format!("{} draft", workflow.title()), text);
        if !self.ask(&mut page.offering("Enter", "save it…")).await? {
            return Ok(());
        }
        let usual = self.feed.session.draft_path().unwrap_or_default().display().to_string();
        let question = Question::required(
            "Save as",
            Field::paragraph("a folder or a new file").holding(&usual),
        );
        let form = Form::new("Save the draft", "No file is ever replaced.", "save", [question]);
        self.submit(form, |place| Command::SaveDraft(place.into())).await.map(drop)
    }
}

fn item_form(title: &str, words: &str) -> Form<1> {
    let field = Field::paragraph("what is to be done").holding(words);
    Form::new(title, "", "keep", [Question::required("Action", field)])
}
