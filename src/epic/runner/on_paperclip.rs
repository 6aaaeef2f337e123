//! What a run on Paperclip does outside its loop: the pre-flight, and taking answers between sittings.

use std::time::Duration;

use super::{Lock, Setup, store};
use crate::config::Workspace;
use crate::epic::paperclip::{BoardAnswer, Company, Questions, ScratchRemote, Server};
use crate::epic::supervisor::{Choice, Supervisor};
use crate::error::Result;
use crate::store::Project;

pub(super) const LOOK_EVERY: Duration = Duration::from_secs(1);

/// The server that the settings name, if its address and the key are good.
pub async fn connect(workspace: &Workspace) -> Result<Option<Server>> {
    let Some(url) = &workspace.settings.epic.paperclip else { return Ok(None) };
    Ok(Some(Server::connect(url).await?))
}

/// Checks the server and any scratch remote, and only then sets up the company.
pub async fn company(setup: &Setup) -> Result<Option<Company>> {
    let workspace = &setup.workspace;
    let Some(server) = connect(workspace).await? else { return Ok(None) };
    if let (Some(remote), Some(_)) =
        (&workspace.settings.epic.scratch_remote, setup.dev.worker().or(setup.qa.worker()))
    {
        ScratchRemote::new(setup.git.clone(), remote, workspace.project.secrets()).check().await?;
    }
    Ok(Some(Company::set_up(server, &workspace.project.name(), &setup.dev, &setup.qa).await?))
}

/// Records what a person has answered on the board since the last sitting. The caller has the lock.
pub async fn take_answer(project: &Project) -> Result<Option<BoardAnswer>> {
    let Some(run) = store::unfinished(project)?.filter(|run| run.question().is_some()) else {
        return Ok(None);
    };
    // The pre-flight tells of a server that cannot be reached.
    let Ok(Some(questions)) = Questions::of(&run).await else { return Ok(None) };
    let Some(answer) = questions.answer(&run).await? else { return Ok(None) };
    store::resolve(project, answer.choice, answer.note.clone()).map(|_| Some(answer))
}

/// What came of `epic resolve`.
pub struct Resolution {
    pub run: Supervisor,
    /// The answer of a person on the board who was first, and which stands.
    pub overruled_by: Option<BoardAnswer>,
    pub warning: Option<String>,
}

/// Records an answer, and closes the question on the board if the run has one.
pub async fn resolve(
    project: &Project,
    choice: Choice,
    note: Option<String>,
) -> Result<Resolution> {
    let run = store::require_unfinished(project, choice, note.as_deref())?;
    let closed = async {
        let Some(questions) = Questions::of(&run).await? else { return Ok(None) };
        let first = questions.close(&run).await?;
        Ok::<_, crate::call::Failure>(Some((questions, first)))
    };
    let (questions, first, mut failure) = match closed.await {
        Ok(Some((questions, first))) => (Some(questions), first, None),
        Ok(None) => (None, None, None),
        Err(failure) => (None, None, Some(failure)),
    };
    let overruled_by = first.clone();
    let answer = first.unwrap_or(BoardAnswer { choice, note });
    let run = store::resolve(project, answer.choice, answer.note)?;
    if let Some(questions) = questions {
        failure = questions.show(&run).await.err();
    }
    let warning = failure.map(|failure| format!("Paperclip's board is not up to date. {failure}"));
    Ok(Resolution { run, overruled_by, warning })
}

/// Waits until the question of `run` has an answer in either place, and the lock is free. It holds
/// no lock itself, so that `epic resolve` works meanwhile.
pub async fn wait_for_answer(
    project: &Project,
    run: &Supervisor,
    questions: &Questions,
) -> Result<()> {
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let now = store::unfinished(project)?;
        let is_open = now.is_some_and(|now| {
            now.question().is_some() && now.question_number() == run.question_number()
        });
        if (!is_open || questions.is_answered(run).await) && Lock::take(project).is_ok() {
            return Ok(());
        }
    }
}
