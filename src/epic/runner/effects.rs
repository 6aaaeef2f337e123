//! The supervisor's own edits.

use super::recorder::Updates;
use super::{Setup, commit, documents};
use crate::epic::parties::hold as story_party;
use crate::epic::supervisor::{Effect, Supervisor, Writing};
use crate::epic::{Board, Entry, Epic, Status, layout};
use crate::error::Result;

/// Does an effect, and returns the id of the snapshot or the commit that it made.
/// `mark` names the effect among those of all runs.
pub async fn perform(
    setup: &Setup,
    supervisor: &Supervisor,
    effect: &Effect,
    mark: &str,
    updates: &Updates,
) -> Result<Option<String>> {
    let layout = &setup.layout;
    let set = |entry: &Option<Entry>, status: Status| {
        entry.iter().try_for_each(|entry| layout.set_on_board(&entry.key, status))
    };
    match effect {
        // A story that someone has taken out of the run stays out.
        Effect::SetStatus { story, .. } | Effect::Skip { story }
            if !layout
                .board()?
                .story(story)
                .is_ok_and(|(_, entry)| entry.status() != Status::Other) => {}
        Effect::Skip { story } => {
            layout::edit_story(
                &setup.workspace.project,
                &layout.story_files().place(story),
                crate::epic::skip::skip,
            )?;
            layout.set_status(story, None, Status::Blocked)?;
        }
        Effect::SetStatus { story, status } => {
            layout.set_status(story, layout.story_file(story).as_deref(), *status)?
        }
        Effect::OpenEpic { epic } | Effect::CloseEpic { epic, .. }
            if layout.board()?.epic(epic).is_ok_and(Epic::is_set_aside) => {}
        Effect::OpenEpic { epic } => set(&layout.board()?.epic(epic)?.entry, Status::InProgress)?,
        Effect::CloseEpic { epic, retrospective } => {
            let epic = layout.board()?.epic(epic)?.clone();
            if *retrospective {
                set(&epic.retrospective, Status::Done)?;
            }
            if epic.done() == epic.stories.len() {
                set(&epic.entry, Status::Done)?;
            }
        }
        Effect::FindBase { story, begun } => {
            let earlier = if *begun { before_it_began(setup, story)? } else { None };
            // All that the story's commit will hold must be in its diff.
            let here = || {
                if setup.start.policy.commit {
                    setup.git.head_or_empty()
                } else {
                    Ok(setup.git.snapshot()?.tree)
                }
            };
            return earlier.map_or_else(here, Ok).map(Some);
        }
        Effect::Mark => {}
        Effect::Write(Writing::Record(record)) => {
            story_party::write(&setup.workspace.project, record)?
        }
        Effect::Write(Writing::Rejection { story }) => {
            layout.story_file(story).map_or(Ok(()), |file| layout.record_review(&file, false))?
        }
        Effect::Write(Writing::Document { epic, document, text }) => {
            documents::write(&setup.workspace, epic, *document, text)?
        }
        Effect::Commit { message, work } => {
            return commit::keep(setup, supervisor, message, *work, mark, |words| {
                updates.warn(words)
            })
            .await;
        }
    }
    Ok(None)
}

/// The last commit of the board on which work on the story had not started.
pub fn before_it_began(setup: &Setup, story: &str) -> Result<Option<String>> {
    let path = setup.layout.board_path()?;
    let is_begun = |commit: &String| -> Option<bool> {
        let board = Board::parse(&setup.git.file_at(commit, path)?).ok()?;
        let status = board.story(story).ok()?.1.status();
        Some(!matches!(status, Status::Backlog | Status::Drafted | Status::ReadyForDev))
    };
    Ok(setup.git.history(path).into_iter().find(|commit| is_begun(commit) != Some(true)))
}
