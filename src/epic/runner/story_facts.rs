//! What the project's files tell the plan about each story.

use super::documents;
use crate::config::Workspace;
use crate::epic::gaia::{self, Listed};
use crate::epic::layout::{self, Layout};
use crate::epic::supervisor::{Document, Found, Plan, RunRequest, StoryFile};
use crate::epic::{Board, Entry, Status, StoryFiles, review_gate, story};
use crate::error::Result;
use crate::store::Project;

pub(super) struct Files<'a> {
    project: &'a Project,
    /// It says where retrospectives are kept.
    workspace: Option<&'a Workspace>,
    layout: &'a Layout,
    stories: StoryFiles,
}

impl<'a> Files<'a> {
    pub fn new(workspace: &'a Workspace, layout: &'a Layout) -> Self {
        Self {
            project: &workspace.project,
            workspace: Some(workspace),
            layout,
            stories: layout.story_files(),
        }
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        self.stories.find(key).map(|path| layout::read_story(self.project, &path)).transpose()
    }

    /// What a GAIA board and the plans say of a story. `None` on any other board.
    pub fn listed(&self, key: &str) -> Result<Option<Listed>> {
        let Some(mut listed) = self.stories.listed(key) else { return Ok(None) };
        if listed.depends_on.is_empty() {
            let plans = self.layout.epic_text(gaia::epic_of(key))?;
            listed.depends_on = gaia::planned_dependencies(&plans.unwrap_or_default(), key);
        }
        Ok(Some(listed))
    }
}

impl Found for Files<'_> {
    fn story(&self, key: &str) -> Result<Option<StoryFile>> {
        Ok(self.text(key)?.map(|text| StoryFile {
            status: story::status(&text).map_or(Status::Other, story::meaning),
            is_skipped: crate::epic::skip::is_skipped(&text),
            is_written: !crate::epic::skip::is_only_a_skip(&text),
            approved_but_for: review_gate::is_approved(&text)
                .then(|| review_gate::open_reviews(&text)),
        }))
    }

    fn has_retrospective(&self, epic: &str) -> bool {
        self.workspace.is_some_and(|workspace| {
            documents::path(workspace, epic, Document::Retrospective).exists()
        })
    }

    /// The story's own file has the last word.
    fn depends_on(&self, key: &str) -> Result<Vec<String>> {
        if self.stories.listed(key).is_none() {
            return Ok(Vec::new());
        }
        match self.text(key)?.and_then(|text| gaia::depends_on(&text)) {
            Some(own) => Ok(own),
            None => Ok(self.listed(key)?.unwrap_or_default().depends_on),
        }
    }
}

/// The story that a run would take first. On a GAIA board that depends on the stories' files.
pub fn next_story<'a>(
    project: &Project,
    layout: &Layout,
    board: &'a Board,
) -> Result<Option<&'a Entry>> {
    if !board.is_gaia {
        return Ok(board.next());
    }
    let files = Files { project, workspace: None, layout, stories: layout.story_files() };
    let plan = Plan::of(board, &RunRequest::default(), &files)?;
    let first = plan.stories().find(|story| story.status.is_open() && story.depends_on.is_empty());
    first.map(|story| Ok(board.story(&story.key)?.1)).transpose()
}
