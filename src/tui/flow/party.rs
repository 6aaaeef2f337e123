//! A session on the screen: it is kept running, whatever popup is open, and closed however the
//! screen ends.

use std::future::pending;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::setup;
use super::startup::Started;
use crate::backend::{MODE_B_FALLBACK, Progress};
use crate::config::Workspace;
use crate::error::{Error, Exit, Result};
use crate::party::{Command, messages};
use crate::roster::Roster;
use crate::session::{Aftermath, Mode, Session, Update};
use crate::text;
use crate::tui::Farewell;
use crate::tui::console::Console;
use crate::tui::dialogs::{Backdrop, Dialogs};
use crate::tui::screen::Screen;
use crate::tui::screens::discussion::{BEAT, Discussion, Outcome};
use crate::tui::widgets::{Form, Menu};

/// However fast a reply streams, frames are no closer than this.
const FRAME: Duration = Duration::from_millis(33);

pub struct PartyFlow<'a> {
    pub(super) console: &'a mut Console,
    pub(super) screen: Discussion,
    pub(super) roster: Roster,
    pub(super) feed: Feed,
}

/// The session, and when its news is next due on the screen.
pub(super) struct Feed {
    pub session: Session,
    /// Why the back end cannot be used. The session rests until the facilitator has answered.
    fault: Option<Error>,
    new_draft: bool,

    fell_back: bool,
    since: Instant,
    drawn: Instant,
    undrawn: bool,
}

/// How the facilitator leaves the discussion.
pub(super) enum Leaving {
    Finished,
    ForNow,
    /// To take the party up again with these settings.
    Switch(Box<Workspace>),
}

pub async fn hold(
    console: &mut Console,
    Started { mut session, mut notices }: Started,
) -> Result<Farewell> {
    // These outlast a change of back end.
    let (mut unsent, mut written) = (String::new(), Vec::new());
    loop {
        let mut flow = PartyFlow::new(console, session, std::mem::take(&mut notices));
        flow.screen.input.set(&unsent);
        let left = flow.run().await;
        // A party that is about to be taken up again is closed as if interrupted, which keeps it.
        let reason = match &left {
            Ok(Leaving::Switch(_)) => Some(Error::interrupted()),
            left => left.as_ref().err().cloned(),
        };
        let mut aftermath = flow.feed.session.close(reason.as_ref()).await;
        written.retain(|path| !aftermath.written.contains(path));
        aftermath.written.splice(..0, written);
        let Ok(Leaving::Switch(workspace)) = left else {
            return Ok(flow.farewell(left, &aftermath));
        };
        let id = flow.feed.session.id();
        (unsent, written) = (flow.screen.input.text(), aftermath.written);
        // The journal has one writer.
        drop(flow);
        session = Session::resume(*workspace, Some(&id), Mode::Attended)?;
    }
}

impl<'a> PartyFlow<'a> {
    fn new(console: &'a mut Console, session: Session, mut notices: Vec<String>) -> Self {
        let roster = session.workspace().roster().unwrap_or_else(|error| {
            notices.push(error.to_string());
            Roster::default()
        });
        let mut screen = Discussion::new(session.backend());
        let party = session.party();
        let documents = party.plan().documents.iter();
        let names: Vec<_> = documents.map(|document| document.name.as_str()).collect();
        if !names.is_empty() && session.party().rounds().is_empty() {
            notices.push(format!("Attached: {}", text::shorten(&names.join(", "), 400)));
        }
        for notice in &notices {
            screen.notice(notice, &party);
        }
        let now = Instant::now();
        let feed = Feed {
            session,
            fault: None,
            new_draft: false,

            fell_back: false,
            since: now,
            drawn: now,
            undrawn: true,
        };
        Self { console, screen, roster, feed }
    }

    async fn run(&mut self) -> Result<Leaving> {
        loop {
            let leaving = if let Some(fault) = self.feed.fault.clone() {
                self.mend(&fault).await?
            } else if self.screen.input.is_empty() && std::mem::take(&mut self.feed.new_draft) {
                self.offer_draft().await.map(|()| None)?
            } else {
                match self.attend().await? {
                    Some(Outcome::Chose(choice)) => self.choose(choice).await?,
                    Some(Outcome::Typed(words)) => self.obey(&words).await?,
                    None => None,
                }
            };
            if let Some(leaving) = leaving {
                return Ok(leaving);
            }
        }
    }

    /// Draws a frame, and waits for a key or for news.
    async fn attend(&mut self) -> Result<Option<Outcome>> {
        self.feed.refresh(&mut self.screen);
        self.console.draw(None, &mut self.screen)?;
        let typed = self.screen.input.text();
        let event = tokio::select! {
            event = self.console.event() => event?,
            () = self.feed.frame_due(&mut self.screen) => return Ok(None),
        };
        let outcome = self.console.feed(&mut self.screen, &event);
        if outcome.is_none() && self.screen.input.text() != typed {
            self.suggest();
        }
        Ok(outcome)
    }

    /// Shows the form until the session accepts the command that its answer makes, or it is left.
    pub(super) async fn submit(
        &mut self,
        form: Form<1>,
        command: impl Fn(String) -> Command,
    ) -> Result<bool> {
        let session = self.feed.session.clone();
        Ok(self.fill(form, |[answer]| session.submit(command(answer))).await?.is_some())
    }

    async fn mend(&mut self, fault: &Error) -> Result<Option<Leaving>> {
        #[derive(Clone)]
        enum Remedy {
            Again,
            Switch,
            Leave,
        }
        let mut menu = Menu::new("The party cannot go on", &fault.to_string())
            .choice(Remedy::Again, "Try again", "")
            .choice(Remedy::Switch, "Change the back end", "")
            .choice(Remedy::Leave, "Leave for now", "The party can be resumed");
        self.feed.refresh(&mut self.screen);
        match Backdrop(self.console, &mut self.screen).ask(&mut menu).await? {
            Some(Remedy::Again) => {
                self.feed.fault = None;
                self.send(Command::Continue);
            }
            Some(Remedy::Switch) => return self.switch_backend().await,
            Some(Remedy::Leave) => return Err(fault.clone()),
            // The menu opens unasked, so an Esc may have been meant for the turn.
            None => {}
        }
        Ok(None)
    }

    pub(super) async fn switch_backend(&mut self) -> Result<Option<Leaving>> {
        let mut workspace = self.feed.session.workspace();
        let chosen = setup::choose_backend(self, &mut workspace).await?;
        Ok(chosen.then(|| Leaving::Switch(Box::new(workspace))))
    }

    fn farewell(self, left: Result<Leaving>, aftermath: &Aftermath) -> Farewell {
        let session = self.feed.session;
        let mut lines = Vec::new();
        let mut warnings = Vec::new();
        warnings.extend(self.feed.fell_back.then(|| MODE_B_FALLBACK.to_owned()));
        let unsent = self.screen.input.text();
        if !unsent.trim().is_empty() {
            warnings.push(format!("Typed and not sent: {unsent}"));
        }
        let exit = left.as_ref().map_or_else(|error| error.exit(), |_| Exit::Done);
        match left {
            Ok(Leaving::Finished) => lines.push(messages::thanks(&session.party())),
            left => {
                warnings.extend(left.err().map(|error| error.to_string()));
                if aftermath.is_resumable {
                    warnings.push(format!(
                        "The party is kept. To go on: gaia-party resume {}",
                        session.id()
                    ));
                }
            }
        }
        lines.extend(aftermath.written.iter().map(|path| format!("Saved {}", path.display())));
        Farewell { exit, lines, warnings }
    }
}

impl Dialogs for PartyFlow<'_> {
    async fn ask<S: Screen>(&mut self, popup: &mut S) -> Result<S::Outcome> {
        loop {
            self.feed.refresh(&mut self.screen);
            self.console.draw(Some(&mut self.screen), popup)?;
            tokio::select! {
                outcome = self.console.react(popup) => if let Some(outcome) = outcome? {
                    return Ok(outcome);
                },
                () = self.feed.frame_due(&mut self.screen) => {}
            }
        }
    }
}

impl Feed {
    fn refresh(&mut self, screen: &mut Discussion) {
        screen.elapsed = self.since.elapsed();
        screen.refresh(self.session.snapshot());
        (self.drawn, self.undrawn) = (Instant::now(), false);
    }

    /// Runs the session until a frame is worth drawing: never, while all is at rest. Cancel-safe.
    async fn frame_due(&mut self, screen: &mut Discussion) {
        if self.fault.is_some() {
            return pending().await;
        }
        loop {
            let due = self.drawn + if self.undrawn { FRAME } else { BEAT };
            let update = tokio::select! {
                biased;
                () = sleep_until(due), if self.undrawn || screen.is_busy() => return,
                update = self.session.next() => update,
            };
            self.undrawn = true;
            match &update {
                Ok(Update::Calling { .. } | Update::Progress(Progress::Retrying { .. })) => {
                    self.since = Instant::now()
                }
                Ok(Update::Drafted(_)) => self.new_draft = true,
                Ok(Update::Progress(Progress::Fallback)) => self.fell_back = true,
                Ok(Update::Saved(path)) => screen
                    .announce(format!("Saved {}", self.session.workspace().project.relative(path))),
                _ => {}
            }
            match update {
                Ok(update) => screen.hear(&update, &self.session.party()),
                Err(fault) => return self.fault = Some(fault),
            }
        }
    }
}
