//! Writing statuses and verdicts: on the board, and in a story's file.

use std::path::Path;

use super::layout::{BOARD_LIMIT, Layout, edit_story, read_story};
use super::{Board, Status, id, review_gate, skip, story};
use crate::error::Result;
use crate::store::{Project, files};

impl Layout {
    /// Changes the entry with exactly this key.
    pub fn set_on_board(&self, key: &str, status: impl ToString) -> Result<()> {
        let path = self.board_path()?;
        files::edit(path, "board", BOARD_LIMIT, |text| {
            Board::set_status(text, key, status).map_err(|error| self.about_board(path, error))
        })
    }

    /// Changes a story's status in its file, and on the board if there is one that lists it.
    pub fn set_status(&self, key: &str, file: Option<&Path>, status: Status) -> Result<()> {
        let board = self.board_file.as_ref().map(|_| self.board()).transpose()?;
        file.map_or(Ok(()), |file| set_story_status(&self.project, file, status))?;
        // An entry that shares only its number with the story may have a file of its own.
        let is_anothers = |listed: &str| {
            let real = |path: &Path| path.canonicalize().ok();
            id::story(listed) != id::story(key)
                && self.story_file(listed).is_some_and(|own| real(&own) != file.and_then(real))
        };
        match board.as_ref().and_then(|board| board.story(key).ok()) {
            Some((_, entry)) if !is_anothers(&entry.key) => self.set_on_board(&entry.key, status),
            _ => Ok(()),
        }
    }

    /// Writes our review's verdict into the story's review gate, if it has one.
    pub fn record_review(&self, file: &Path, passed: bool) -> Result<()> {
        edit_story(&self.project, file, |text| review_gate::record(text, passed))
    }

    /// Marks a story whose review has passed. It is done, unless GAIA wants further reviews of it. Then
    /// it rests at `review`, and those reviews are returned.
    pub fn approve(&self, key: &str, file: &Path) -> Result<Vec<String>> {
        self.record_review(file, true)?;
        let open = review_gate::open_reviews(&read_story(&self.project, file)?);
        self.set_status(
            key,
            Some(file),
            if open.is_empty() { Status::Done } else { Status::Review },
        )?;
        Ok(open)
    }
}

/// A new status ends an earlier skip, so that a story which is blocked again is asked about again.
fn set_story_status(project: &Project, file: &Path, status: Status) -> Result<()> {
    edit_story(project, file, |text| {
        let text = story::set_status(&skip::without_skip(text), status);
        if status == Status::InProgress { review_gate::without_pass(&text) } else { text }
    })
}
