//! Where a BMAD or GAIA project keeps its board, plans and stories.

use std::path::{Path, PathBuf};

use super::planning_files::{self, document, epic_files, locate, stem};
use crate::config::bmad;
use crate::epic::{self, Board, StoryFiles, epic_sections};
use crate::error::{Error, Result};
use crate::store::Project;
use crate::store::files::{self, MIB};
use crate::text;

const STORY_LIMIT: u64 = 8 * MIB;
pub(super) const BOARD_LIMIT: u64 = 32 * MIB;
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
const BMAD_STORIES: &str = "_bmad-output/implementation-artifacts";
const GAIA_STORIES: &str = ".gaia/artifacts/implementation-artifacts";
const IMPLEMENTATION: [&str; 8] = [
    BMAD_STORIES,
    ".gaia/state",
    GAIA_STORIES,
    ".gaia/implementation-artifacts",
    "docs/implementation-artifacts",
    "docs/sprint-artifacts",
    "docs/stories",
    "docs",
];

#[derive(Debug, Clone)]
pub struct Layout {
    pub(super) project: Project,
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
        let path = self.board_file.as_deref().ok_or_else(|| {
            Error::new("This project has no board: no sprint-status.yaml in _bmad-output/implementation-artifacts, .gaia/state or docs")
                .hint("Run your sprint planning to make one, or name it with --status-file.")
        })?;
        self.project.confine(path).map(|()| path)
    }

    pub fn board(&self) -> Result<Board> {
        let path = self.board_path()?;
        Board::parse(&files::read_text(path, "board", BOARD_LIMIT)?)
            .map_err(|error| self.about_board(path, error))
    }

    pub(super) fn about_board(&self, path: &Path, error: Error) -> Error {
        let name = path.strip_prefix(&self.project.root).unwrap_or(path).display();
        error.prefixed(format_args!("Cannot use the board {name}: "))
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

    /// All that the plans say about an epic. A file that is named after it and has no heading for it is taken whole.
    pub fn epic_text(&self, epic: &str) -> Result<Option<String>> {
        let mut parts = Vec::new();
        for path in &self.epic_files {
            self.project.confine(path)?;
            let text = files::read_text(path, "epic file", PLAN_LIMIT)?;
            let sections = epic_sections::sections(&text, epic);
            if sections.is_empty() && epic_sections::is_file_of(&stem(path), epic) {
                parts.push(text.trim().to_owned());
            }
            parts.extend(sections.into_iter().map(str::to_owned));
        }
        Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
    }

    /// Finds the files of many stories for the price of one.
    pub fn story_files(&self) -> StoryFiles {
        let text = self
            .board_path()
            .and_then(|path| files::read_text(path, "board", BOARD_LIMIT))
            .unwrap_or_default();
        let named =
            epic::header(&text, "story_location").and_then(|name| locate(&self.project.root, name));
        let beside = self.board_file.as_deref().and_then(Path::parent);
        let mut folders = self.story_folders.clone();
        folders.extend(beside.map(Path::to_owned));
        // GAIA's state folder holds its board, and its stories go elsewhere.
        let home_in = |folder: Option<&PathBuf>| match folder {
            Some(state) if state.ends_with(".gaia/state") => self.project.root.join(GAIA_STORIES),
            Some(folder) => locate(folder, "stories").unwrap_or_else(|| folder.clone()),
            None => self.project.root.join(BMAD_STORIES),
        };
        let homes = [home_in(named.as_ref().or(folders.first())), home_in(folders.first())];
        folders.splice(..0, named);
        StoryFiles::new(&text, &folders, homes)
    }

    pub fn story_file(&self, key: &str) -> Option<PathBuf> {
        self.story_files().find(key)
    }
}

pub fn read_story(project: &Project, path: &Path) -> Result<String> {
    project.confine(path)?;
    story_text(path)
}

/// A story's text, wherever its path leads. Use [`read_story`] for a text that is shown or sent.
pub(super) fn story_text(path: &Path) -> Result<String> {
    files::read_text(path, "story", STORY_LIMIT).map(text::with_line_feeds)
}

pub fn edit_story(
    project: &Project,
    path: &Path,
    change: impl FnOnce(&str) -> String,
) -> Result<()> {
    project.confine(path)?;
    if path.exists() {
        files::edit(path, "story", STORY_LIMIT, |saved| {
            let changed = change(&text::with_line_feeds(saved.to_owned()));
            Ok(if text::has_bare_returns(saved) { changed.replace('\n', "\r") } else { changed })
        })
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

#[cfg(test)]
mod tests;
