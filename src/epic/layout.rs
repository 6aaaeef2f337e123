//! Where a BMAD or GAIA project keeps its board, plans and stories.

use std::path::{Path, PathBuf};

use super::planning_files::{self, document, epic_files, locate, stem};
use crate::config::bmad;
use crate::epic::{self, Board, Status, StoryFiles, plan, review_gate, story};
use crate::error::{Error, Result};
use crate::store::Project;
use crate::store::files::{self, MIB};

pub const STORY_LIMIT: u64 = 8 * MIB;
const BOARD_LIMIT: u64 = 32 * MIB;
const PLAN_LIMIT: u64 = 16 * MIB;

const CONFIGS: [&str; 4] =
    ["_bmad/bmm/config.yaml", ".bmad/bmm/config.yaml", "bmad/bmm/config.yaml", "_bmad/config.yaml"];
const PLANNING: [&str; 6] = [
    "_bmad-output/planning-artifacts",
    "_bmad-output",
    ".gaia/artifacts/planning-artifacts",
    ".gaia/planning-artifacts",
    "docs/planning-artifacts",
    "docs",
];
const IMPLEMENTATION: [&str; 8] = [
    "_bmad-output/implementation-artifacts",
    ".gaia/state",
    ".gaia/artifacts/implementation-artifacts",
    ".gaia/implementation-artifacts",
    "docs/implementation-artifacts",
    "docs/sprint-artifacts",
    "docs/stories",
    "docs",
];

#[derive(Debug, Clone)]
pub struct Layout {
    project: Project,
    pub board_file: Option<PathBuf>,
    /// A file, or a folder of shards.
    pub prd: Option<PathBuf>,
    pub architecture: Option<PathBuf>,
    /// Every file that describes epics, in any of the four layouts.
    pub epic_files: Vec<PathBuf>,
    story_folders: Vec<PathBuf>,
}

impl Layout {
    /// Whatever is missing is left `None`, for the command that needs it to say.
    pub fn find(project: &Project, status_file: Option<&Path>) -> Result<Self> {
        let root = &project.root;
        let config = match CONFIGS.iter().find_map(|name| locate(root, name)) {
            Some(path) => files::read_text(&path, "BMAD config", MIB)?,
            None => String::new(),
        };
        let layered = bmad::config(root).map_err(|error| {
            error.hint("Mend that file, since it says where the plans and the stories are.")
        })?;
        let setting = |key: &str| layered.setting(key).or_else(|| epic::header(&config, key));
        let folders = |keys: &[&str], usual: &[&str]| -> Vec<PathBuf> {
            let output = setting("output_folder").unwrap_or("_bmad-output");
            keys.iter()
                .filter_map(|key| setting(key))
                .chain(usual.iter().copied())
                .filter_map(|name| locate(root, &name.replace("{output_folder}", output)))
                .collect()
        };
        let planning = folders(&["planning_artifacts", "output_folder"], &PLANNING);
        let story_folders = folders(
            &["implementation_artifacts", "sprint_artifacts", "dev_story_location"],
            &IMPLEMENTATION,
        );
        let board_file = match status_file {
            Some(path) => Some(project.locate(path)),
            None => story_folders.iter().chain(&planning).find_map(|folder| {
                locate(folder, "sprint-status.yaml").or_else(|| locate(folder, "sprint-status.yml"))
            }),
        };
        Ok(Self {
            project: project.clone(),
            board_file,
            prd: document(&planning, "prd").or_else(|| planning_files::spec(&planning)),
            architecture: document(&planning, "architecture"),
            epic_files: planning
                .iter()
                .map(|folder| epic_files(folder))
                .find(|files| !files.is_empty())
                .unwrap_or_default(),
            story_folders,
        })
    }

    pub fn board_path(&self) -> Result<&Path> {
        self.board_file.as_deref().ok_or_else(|| {
            Error::new("This project has no board: no sprint-status.yaml in _bmad-output/implementation-artifacts, .gaia/state or docs")
                .hint("Run your sprint planning to make one, or name it with --status-file.")
        })
    }

    pub fn board(&self) -> Result<Board> {
        let path = self.board_path()?;
        Board::parse(&files::read_text(path, "board", BOARD_LIMIT)?)
            .map_err(|error| self.about_board(path, error))
    }

    fn about_board(&self, path: &Path, error: Error) -> Error {
        let name = path.strip_prefix(&self.project.root).unwrap_or(path).display();
        error.prefixed(format_args!("Cannot use the board {name}: "))
    }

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
        match board.as_ref().and_then(|board| board.story(key).ok()) {
            Some((_, entry)) => self.set_on_board(&entry.key, status),
            None => Ok(()),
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

    /// The whole architecture, with its shards in order. It is empty where there is none.
    pub fn architecture_text(&self) -> Result<String> {
        let read = |path: PathBuf| {
            self.project
                .confine(&path)
                .and_then(|()| files::read_text(&path, "architecture", PLAN_LIMIT))
        };
        let shards = self.architecture.iter().flat_map(|place| planning_files::markdown_in(place));
        Ok(shards.map(read).collect::<Result<Vec<_>>>()?.join("\n\n"))
    }

    /// All that the plans say about an epic. A stub adds its few lines, and no more.
    pub fn epic_text(&self, epic: &str) -> Result<Option<String>> {
        let mut parts = Vec::new();
        for path in &self.epic_files {
            self.project.confine(path)?;
            let text = files::read_text(path, "epic file", PLAN_LIMIT)?;
            let sections = plan::sections(&text, epic);
            if sections.is_empty() && plan::is_file_of(&stem(path), epic) {
                parts.push(text.trim().to_owned());
            }
            parts.extend(sections.into_iter().map(str::to_owned));
        }
        Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
    }

    /// Finds the files of many stories for the price of one.
    pub fn story_files(&self) -> StoryFiles {
        let text = (self.board_file.iter())
            .find_map(|path| files::read_text(path, "board", BOARD_LIMIT).ok())
            .unwrap_or_default();
        let named =
            epic::header(&text, "story_location").and_then(|name| locate(&self.project.root, name));
        let beside = self.board_file.as_deref().and_then(Path::parent);
        let mut folders: Vec<_> =
            named.into_iter().chain(self.story_folders.iter().cloned()).collect();
        folders.extend(beside.map(Path::to_owned));
        // GAIA's state folder holds its board, and its stories go elsewhere.
        let home = match folders.first() {
            Some(state) if state.ends_with(".gaia/state") => {
                self.project.root.join(IMPLEMENTATION[2])
            }
            Some(folder) => locate(folder, "stories").unwrap_or_else(|| folder.clone()),
            None => self.project.root.join(IMPLEMENTATION[0]),
        };
        StoryFiles::new(text, &folders, home)
    }

    pub fn story_file(&self, key: &str) -> Option<PathBuf> {
        self.story_files().find(key)
    }
}

pub fn read_story(project: &Project, path: &Path) -> Result<String> {
    project.confine(path)?;
    files::read_text(path, "story", STORY_LIMIT)
}

pub fn edit_story(
    project: &Project,
    path: &Path,
    change: impl FnOnce(&str) -> String,
) -> Result<()> {
    project.confine(path)?;
    if path.exists() {
        files::edit(path, "story", STORY_LIMIT, |text| Ok(change(text)))
    } else {
        files::create(path, change("").as_bytes())
    }
}

/// A story's file name without `.md`, or the name of its folder where the file is `story.md`.
pub fn story_name(path: &Path) -> String {
    match path.parent().and_then(Path::file_name) {
        Some(folder) if stem(path).eq_ignore_ascii_case("story") => {
            folder.to_string_lossy().into_owned()
        }
        _ => stem(path),
    }
}

/// A new status ends an earlier skip, so that a story which is blocked again is asked about again.
pub fn set_story_status(project: &Project, file: &Path, status: Status) -> Result<()> {
    edit_story(project, file, |text| {
        let text = story::set_status(&story::without_skip(text), status);
        if status == Status::InProgress { review_gate::without_pass(&text) } else { text }
    })
}

#[cfg(test)]
mod tests;
