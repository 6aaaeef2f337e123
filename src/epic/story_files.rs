//! Which file is which story's, and what a new one is to be called.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::gaia::{self, Listed};
use super::layout::{story_name, story_text};
use super::planning_files::is_markdown;
use super::{Board, id, story};
use crate::text;

/// The endings of the reports that are kept beside a story.
const REPORTS: [&str; 8] = [
    "review",
    "review-summary",
    "report",
    "context",
    "kickoff",
    "checklist",
    "qa-tests",
    "test-automation",
];

pub struct StoryFiles {
    board: Board,
    files: Vec<(String, PathBuf)>,
    /// Where new stories may go: the folder that the board names, and the usual one.
    homes: [PathBuf; 2],
}

impl StoryFiles {
    pub(super) fn new(board_text: &str, folders: &[PathBuf], homes: [PathBuf; 2]) -> Self {
        let (mut walked, mut seen) = (HashSet::new(), HashSet::new());
        let found = folders
            .iter()
            .chain(&homes)
            .filter(|folder| walked.insert(*folder))
            .flat_map(|folder| candidates(folder))
            .filter(|path| seen.insert(path.clone()));
        Self {
            files: found.map(|path| (id::story(&story_name(&path)), path)).collect(),
            board: Board::parse(board_text).unwrap_or_default(),
            homes,
        }
    }

    /// The story's entry, if the board is GAIA's.
    pub fn listed(&self, key: &str) -> Option<Listed> {
        self.board.is_gaia.then(|| {
            self.board.story(key).map(|(_, entry)| entry.listed.clone()).unwrap_or_default()
        })
    }

    /// The file named after the key, else the one that starts with the story's id. Reports
    /// about a story start with its id too, and have longer names than the story.
    pub fn find(&self, key: &str) -> Option<PathBuf> {
        let wanted = id::story(key);
        let read = |path: &Path| story_text(path).unwrap_or_default();
        let exact = self.files.iter().find(|(name, _)| *name == wanted);
        let marked_by_gaia = || {
            let start = self.board.is_gaia.then(|| format!("{wanted}-"))?;
            let is_story = |path: &Path| gaia::is_story(&read(path));
            self.files
                .iter()
                .filter(|(name, path)| name.starts_with(&start) && is_story(path))
                .min_by_key(|(_, path)| path.is_symlink())
        };
        let by_id = || {
            let (epic, _) = self.board.story(key).ok()?;
            let epic = id::epic(&epic.id);
            (self.files.iter())
                .filter(|(name, _)| name.starts_with(&epic) && !is_report(name, &wanted))
                .filter(|(name, _)| self.board.story(name).is_ok_and(|(_, story)| story.key == key))
                // `docs/1.2-migration-guide.md` is no story, though its name starts like one.
                .filter(|(_, path)| {
                    !path.parent().is_some_and(|folder| folder.ends_with("docs"))
                        || story::status(&read(path)).is_some()
                })
                .min_by_key(|(name, _)| name.len())
        };
        exact.or_else(marked_by_gaia).or_else(by_id).map(|(_, path)| path.clone())
    }

    /// Where the story is, or is to be written. GAIA finds only a name with words after the key.
    pub fn place(&self, key: &str) -> PathBuf {
        self.find(key).unwrap_or_else(|| {
            let title = self.listed(key).map(|listed| {
                match text::slug(&text::shorten(&listed.title, 50)) {
                    slug if slug.is_empty() => "-story".to_owned(),
                    slug => format!("-{slug}"),
                }
            });
            self.home().join(format!(
                "{}{}.md",
                key.replace(['/', '\\'], "-"),
                title.unwrap_or_default()
            ))
        })
    }

    /// A folder that the board names may appear only during a run, so new stories join those that exist.
    fn home(&self) -> &Path {
        let has_stories = |home: &&PathBuf| {
            self.files
                .iter()
                .any(|(name, path)| path.parent() == Some(home) && self.board.story(name).is_ok())
        };
        self.homes.iter().find(has_stories).unwrap_or(&self.homes[0])
    }
}

fn is_report(name: &str, key: &str) -> bool {
    REPORTS.iter().any(|kind| {
        name.strip_suffix(kind).is_some_and(|rest| rest.ends_with(['-', '.']))
            && !key.ends_with(kind)
    })
}

/// The Markdown files in a folder, and in the folders of stories and epics within it.
fn candidates(folder: &Path) -> impl Iterator<Item = PathBuf> {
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
                || id::starts_with_digit(&name)
        })
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| is_markdown(path))
}
