//! Keeping the board and the story safe from a task. BMAD's own workflows set statuses, and here
//! the supervisor alone decides. What they were is in the journal, so it outlives a `kill -9`.

use std::path::{Path, PathBuf};

use crate::epic::git::Git;
use crate::epic::layout::{self, Layout};
use crate::epic::restore::{self, Restoration};
use crate::epic::supervisor::Guard;
use crate::epic::{Board, frozen, review_gate, story};
use crate::error::Result;
use crate::store::Project;
use crate::store::files::{self, MIB};
use crate::text;

pub fn take(project: &Project, git: &Git, layout: &Layout, story: Option<&str>) -> Result<Guard> {
    let store = |path: &Path| git.store(&files::read_bytes(path, "file", 32 * MIB)?);
    Ok(Guard {
        board_file: project.relative(layout.board_path()?),
        board: store(layout.board_path()?)?,
        story: story.and_then(|key| layout.story_file(key)).map(|file| store(&file)).transpose()?,
    })
}

/// Puts back what the task must not have changed, and says what that was.
pub fn restore(
    project: &Project,
    git: &Git,
    layout: &Layout,
    guard: &Guard,
    key: Option<&str>,
) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    // Git prunes what no commit refers to after some weeks, and then the files stand as they are.
    let Ok(bytes) = git.blob(&guard.board) else {
        return Ok(notices);
    };
    let (path, before) =
        (layout.board_path()?, Board::parse(&text::decode(&bytes).unwrap_or_default())?);
    match restore::restoration(before, layout.board().ok(), key) {
        Restoration::Whole => {
            let mut notice =
                "The board was written over during a task, and is put back.".to_owned();
            if let Ok(found) = std::fs::read(path) {
                let copy = keep_copy(project, "board", &found)?;
                notice += &format!(" What stood there is kept as {}.", copy.display());
            }
            files::replace(path, &bytes)?;
            notices.push(notice);
        }
        Restoration::Statuses(statuses) => {
            for (entry, was) in statuses {
                layout.set_on_board(&entry.key, &was)?;
                notices.push(format!(
                    "{} became {} during a task, and is {was} again: the supervisor sets statuses.",
                    entry.key, entry.written
                ));
            }
        }
    }
    if let (Some(key), Some(Ok(bytes))) = (key, guard.story.as_ref().map(|id| git.blob(id))) {
        let file = layout.story_files().place(key);
        let before = text::with_line_feeds(text::decode(&bytes).unwrap_or_default());
        if !files::is_present(&file) {
            files::create(&file, &bytes)?;
            notices.push(format!("The file of {key} was deleted during a task, and is put back."));
        }
        let found = layout::read_story(project, &file)?;
        if frozen::restored(&before, &found).is_some() {
            let copy = keep_copy(project, "story", found.as_bytes())?;
            notices.push(format!("The frozen part of {key} was changed during a task, and is put back. What stood there is kept as {}.", copy.display()));
        }
        layout::edit_story(project, &file, |now| {
            let now = frozen::restored(&before, now).unwrap_or_else(|| now.to_owned());
            let now = review_gate::restored(&before, &now);
            match (story::status(&before).map(story::meaning), story::status(&now)) {
                (Some(was), Some(written)) if was.is_open() && !restore::is_withdrawal(written) => {
                    story::set_status(&now, was)
                }
                _ => now,
            }
        })?;
    }
    Ok(notices)
}

/// Keeps what is about to be written over, in case a person wrote it.
fn keep_copy(project: &Project, what: &str, found: &[u8]) -> Result<PathBuf> {
    let copy =
        project.claim_state()?.join(format!("epic-runs/{what}-{:016x}.txt", text::digest(found)));
    files::replace(&copy, found).map(|()| copy)
}
