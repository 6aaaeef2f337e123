//! The supervisor's own edits, and keeping workers from making them.

use super::run::Updates;
use super::{Setup, Update, commit, documents};
use crate::backend::Progress;
use crate::epic::run::{Chore, Writing};
use crate::epic::{Board, Entry, Epic, Status, story};
use crate::error::Result;
use crate::runtime::layout::{self, Layout};
use crate::runtime::story as story_party;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Does a chore, and returns the id of the snapshot or the commit that it made.
/// `mark` names the chore among those of all runs.
pub async fn perform(setup: &Setup, chore: &Chore, mark: &str) -> Result<Option<String>> {
    let layout: &Layout = &setup.layout;
    let set = |entry: &Option<Entry>, status: Status| {
        entry
            .iter()
            .try_for_each(|entry| layout.set_on_board(&entry.key, status))
    };
    match chore {
        Chore::SetStatus { story, status } => {
            layout.set_status(story, layout.story_file(story).as_deref(), *status)?
        }
        Chore::OpenEpic { epic } => set(&layout.board()?.epic(epic)?.entry, Status::InProgress)?,
        Chore::CloseEpic {
            epic,
            retrospective,
        } => {
            let epic: Epic = layout.board()?.epic(epic)?.clone();
            if *retrospective {
                set(&epic.retrospective, Status::Done)?;
            }
            if epic.done() == epic.stories.len() {
                set(&epic.entry, Status::Done)?;
            }
        }
        Chore::FindBase { story, begun: true } => {
            return before_it_began(setup, story)?
                .map_or_else(|| setup.git.snapshot(), Ok)
                .map(Some);
        }
        Chore::FindBase { .. } | Chore::Mark => return setup.git.snapshot().map(Some),
        Chore::Write(Writing::Record(record)) => {
            story_party::write(&setup.workspace.project, record)?
        }
        Chore::Write(Writing::Document {
            epic,
            document,
            text,
        }) => documents::write(&setup.workspace, epic, *document, text)?,
        Chore::Commit { message, .. } => return commit::everything(setup, message, mark).await,
    }
    Ok(None)
}

/// The last commit of the board on which work on the story had not started.
pub fn before_it_began(setup: &Setup, story: &str) -> Result<Option<String>> {
    let path: &Path = setup.layout.board_path()?;
    let is_begun = |commit: &String| -> Option<bool> {
        let board: Board = Board::parse(&setup.git.file_at(commit, path).ok()?).ok()?;
        let status: Status = board.story(story).ok()?.1.status();
        Some(!matches!(
            status,
            Status::Backlog | Status::Drafted | Status::ReadyForDev
        ))
    };
    Ok(setup
        .git
        .history(path)
        .into_iter()
        .find(|commit| is_begun(commit) != Some(true)))
}

/// Puts back the statuses that change while it lives. BMAD's own workflows set them, and here
/// the supervisor alone decides. It acts when dropped, so also when a task is ended.
pub struct StatusGuard<'a> {
    layout: &'a Layout,
    updates: &'a Updates,
    board: HashMap<String, String>,
    story: Option<(PathBuf, Status)>,
}

impl<'a> StatusGuard<'a> {
    pub fn new(layout: &'a Layout, updates: &'a Updates, story: Option<&str>) -> Self {
        let file: Option<PathBuf> = story.and_then(|key| layout.story_file(key));
        let entries = layout.board().into_iter().flat_map(Board::into_entries);
        Self {
            board: entries.map(|entry| (entry.key, entry.written)).collect(),
            story: file.and_then(|file| status_in(&file).map(|status| (file, status))),
            layout,
            updates,
        }
    }

    fn restore(&self) -> Result<()> {
        for entry in self.layout.board()?.into_entries() {
            if let Some(was) = self
                .board
                .get(&entry.key)
                .filter(|was| **was != entry.written)
            {
                self.layout.set_on_board(&entry.key, was)?;
                let notice: String = format!(
                    "{} became {} during a task, and is {was} again: the supervisor sets statuses.",
                    entry.key, entry.written
                );
                self.updates
                    .send(Update::Progress(Progress::Notice(notice)));
            }
        }
        match &self.story {
            Some((file, was)) if was.is_open() && status_in(file).is_some() => {
                layout::set_story_status(file, *was)
            }
            _ => Ok(()),
        }
    }
}

impl Drop for StatusGuard<'_> {
    fn drop(&mut self) {
        // A board that cannot be read stops the run at the next chore, with the cause.
        let _ = self.restore();
    }
}

fn status_in(file: &Path) -> Option<Status> {
    story::status(&layout::read_story(file).ok()?).map(Status::of)
}
