//! Casting stakeholders on the screen: the wait for Gaia's proposals, and the facilitator's review.

use tokio::sync::mpsc;

use super::stakeholder;
use crate::backend::Progress;
use crate::config::{self, Workspace};
use crate::error::{Error, ErrorKind, Result};
use crate::party::Document;
use crate::roster::Guest;
use crate::session::casting::{Caster, Proposed};
use crate::tui::console::Console;
use crate::tui::dialogs::{Backdrop, Dialogs};
use crate::tui::screen::View;
use crate::tui::screens::cast::{Outcome, Proposals};
use crate::tui::widgets::Pager;

/// Gives the stakeholders who were written, which may be none.
pub async fn cast(
    console: &mut Console,
    behind: &mut dyn View,
    workspace: &Workspace,
    topic: &str,
    documents: &[Document],
) -> Result<Vec<Guest>> {
    let proposed = propose(console, behind, workspace, topic, documents).await;
    let mut dialogs = Backdrop(console, behind);
    let mut proposals = match proposed {
        Ok(Some(Proposed { stakeholders, warnings })) => Proposals::new(stakeholders, warnings),
        Ok(None) => return Ok(Vec::new()),
        Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
        Err(error) => return dialogs.tell(&error).await.map(|()| Vec::new()),
    };
    loop {
        match dialogs.ask(&mut proposals).await? {
            Outcome::Discard => return Ok(Vec::new()),
            Outcome::Edit(index) => {
                if let Some(edited) =
                    stakeholder::edit(&mut dialogs, workspace, &proposals.stakeholders[index])
                        .await?
                {
                    proposals.stakeholders[index] = edited;
                }
            }
            Outcome::Write => match config::create_stakeholders(workspace, &proposals.stakeholders)
            {
                Ok(created) if created.warnings.is_empty() => return Ok(created.guests),
                Ok(created) => {
                    return dialogs
                        .tell(&Error::new(created.warnings.join("\n")))
                        .await
                        .map(|()| created.guests);
                }
                Err(error) => dialogs.tell(&error).await?,
            },
        }
    }
}

/// It is `None` where the facilitator stopped waiting.
async fn propose(
    console: &mut Console,
    behind: &mut dyn View,
    workspace: &Workspace,
    topic: &str,
    documents: &[Document],
) -> Result<Option<Proposed>> {
    let (sender, mut news) = mpsc::unbounded_channel();
    let tell = |progress| drop(describe(progress).map(|words| sender.send(words)));
    let mut caster = Caster::new(workspace, &tell)?;
    let wait = async {
        let mut words = "Gaia is getting ready".to_owned();
        loop {
            let mut page = Pager::text("Casting", format!("{words}…")).offering("Esc", "stop");
            tokio::select! {
                closed = console.over(behind, &mut page) => return closed.map(|_| None),
                Some(doing) = news.recv() => words = doing,
            }
        }
    };
    let proposed = tokio::select! {
        proposed = caster.for_topic(topic, documents) => proposed.map(Some),
        stopped = wait => stopped,
    };
    caster.close().await;
    proposed
}

fn describe(progress: Progress) -> Option<String> {
    match progress {
        Progress::Status(words) | Progress::Notice(words) if !words.is_empty() => Some(words),
        Progress::Retrying { cause, .. } => Some(format!("{cause}\nTrying again")),
        other => other.download_in_words(),
    }
}
