//! Where a BMAD or GAIA project keeps its board, plans and stories.

use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::epic::{self, Board, Status, id, plan, story};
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
        let folders = |keys: &[&str], usual: &[&str]| -> Vec<PathBuf> {
            let output = epic::header(&config, "output_folder").unwrap_or("_bmad-output");
            keys.iter()
                .filter_map(|key| epic::header(&config, key))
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
            prd: document(&planning, "prd"),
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
        // It may not have been there when the layout was found.
        folders.push(home.clone());
        let mut found: Vec<_> =
            folders.iter().flat_map(|folder| story_candidates(folder)).collect();
        let mut seen = std::collections::HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
        StoryFiles {
            board: Board::parse(&text).unwrap_or_default(),
            files: found.into_iter().map(|path| (id::story(&story_name(&path)), path)).collect(),
            home,
        }
    }

    pub fn story_file(&self, key: &str) -> Option<PathBuf> {
        self.story_files().find(key)
    }
}

pub struct StoryFiles {
    board: Board,
    files: Vec<(String, PathBuf)>,
    home: PathBuf,
}

impl StoryFiles {
    /// The file named after the key, else the one that starts with the story's id. Reports
    /// about a story start with its id too, and have longer names than the story.
    pub fn find(&self, key: &str) -> Option<PathBuf> {
        let wanted = id::story(key);
        let exact = self.files.iter().find(|(name, _)| *name == wanted);
        let by_id = || {
            let (epic, _) = self.board.story(key).ok()?;
            let epic = id::epic(&epic.id);
            (self.files.iter())
                .filter(|(name, _)| name.starts_with(&epic) && !is_report(name, &wanted))
                .filter(|(name, _)| self.board.story(name).is_ok_and(|(_, story)| story.key == key))
                .min_by_key(|(name, _)| name.len())
        };
        exact.or_else(by_id).map(|(_, path)| path.clone())
    }

    /// Where the story is, or is to be written.
    pub fn place(&self, key: &str) -> PathBuf {
        self.find(key)
            .unwrap_or_else(|| self.home.join(format!("{}.md", key.replace(['/', '\\'], "-"))))
    }
}

fn is_report(name: &str, key: &str) -> bool {
    ["review", "review-summary", "report", "context", "kickoff", "checklist"].iter().any(|kind| {
        name.strip_suffix(kind).is_some_and(|rest| rest.ends_with(['-', '.']))
            && !key.ends_with(kind)
    })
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
    edit_story(project, file, |text| story::set_status(&story::without_skip(text), status))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) && path.is_file()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The existing path that `name` means below `folder`, ignoring case. Names come from files in
/// the project, so one that leaves the folder is not followed.
fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/").replace("{project-root}", ".");
    let name = Path::new(&name);
    let mut parts = name.strip_prefix(folder).unwrap_or(name).components();
    parts.try_fold(folder.to_owned(), |path, part| match part {
        Component::CurDir => Some(path),
        Component::Normal(part) => {
            let mut alike = children(&path);
            alike.retain(|child| {
                child.file_name().is_some_and(|name| name.eq_ignore_ascii_case(part))
            });
            alike.into_iter().max_by_key(|child| child.ends_with(part))
        }
        _ => None,
    })
}

/// `prd.md`, else a `prd/` folder of shards, else a file with the word in its name.
fn document(folders: &[PathBuf], word: &str) -> Option<PathBuf> {
    folders.iter().find_map(|folder| {
        let has_word =
            |path: &PathBuf| id::normal(&stem(path)).split(['-', '.']).any(|part| part == word);
        let has_shards = |path: &PathBuf| {
            WalkDir::new(path)
                .max_depth(2)
                .into_iter()
                .flatten()
                .any(|entry| is_markdown(entry.path()))
        };
        locate(folder, &format!("{word}.md"))
            .or_else(|| locate(folder, word).filter(has_shards))
            .or_else(|| {
                children(folder).into_iter().find(|path| is_markdown(path) && has_word(path))
            })
    })
}

fn epic_files(folder: &Path) -> Vec<PathBuf> {
    let whole =
        ["epics-and-stories.md", "epics.md"].into_iter().filter_map(|name| locate(folder, name));
    let shards = locate(folder, "epics").into_iter().flat_map(|shards| {
        let walk = WalkDir::new(shards).max_depth(2).sort_by_file_name();
        walk.into_iter().flatten().map(|entry| entry.into_path())
    });
    whole.chain(shards).filter(|path| is_markdown(path)).collect()
}

/// The Markdown files in a folder, and in the folders of stories and epics within it.
fn story_candidates(folder: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(folder)
        .max_depth(3)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            let name = id::story(&entry.file_name().to_string_lossy());
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || name == "stories"
                || name.starts_with("epic-")
                || name.starts_with(|c: char| c.is_ascii_digit())
        })
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| is_markdown(path))
}

#[cfg(test)]
mod tests;
