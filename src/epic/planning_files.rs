//! Finding the planning documents in a project's folders, whatever the case of their names.

use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::id;

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_markdown(path: &Path) -> bool {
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
pub fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = crate::roster::bmad::from_project_root(name);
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

/// `prd.md`, else the latest `prds/prd-NAME-DATE/`, else a `prd/` folder of shards, else a file with
/// the word in its name.
pub fn document(folders: &[PathBuf], word: &str) -> Option<PathBuf> {
    folders.iter().find_map(|folder| {
        let has_word =
            |path: &PathBuf| id::normal(&stem(path)).split(['-', '.']).any(|part| part == word);
        locate(folder, &format!("{word}.md"))
            .or_else(|| latest_dated(folder, word))
            .or_else(|| locate(folder, word).filter(|shards| !markdown_in(shards).is_empty()))
            .or_else(|| {
                children(folder).into_iter().find(|path| is_markdown(path) && has_word(path))
            })
    })
}

/// BMAD gives each run of a planning skill a folder whose name ends in the date.
fn latest_dated(folder: &Path, word: &str) -> Option<PathBuf> {
    let homes =
        [format!("{word}s"), word.to_owned()].into_iter().filter_map(|name| locate(folder, &name));
    let dated = homes.flat_map(|home| children(&home)).filter_map(|run| {
        let name = run.file_name()?.to_str()?.to_lowercase();
        let date = name
            .strip_prefix(word)?
            .rsplitn(4, '-')
            .take(3)
            .filter_map(|part| part.parse().ok())
            .collect::<Vec<u32>>();
        let file = locate(&run, &format!("{word}.md"))
            .or_else(|| locate(&run, &format!("{word}-spine.md")))?;
        Some((date.into_iter().rev().collect::<Vec<_>>(), file))
    });
    dated.max().map(|(_, file)| file)
}

/// The `SPEC.md` that stands in for a PRD, or the folder of them where there are several.
pub fn spec(folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().find_map(|folder| {
        let home = locate(folder, "specs");
        let specs: Vec<_> = home
            .iter()
            .flat_map(|home| children(home))
            .filter_map(|one| locate(&one, "SPEC.md"))
            .collect();
        match &specs[..] {
            [] => locate(folder, "SPEC.md"),
            [only] => Some(only.clone()),
            _ => home,
        }
    })
}

/// The file itself, or the shards in a folder.
pub fn markdown_in(path: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(path).max_depth(2).sort_by_file_name();
    walk.into_iter()
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| is_markdown(path))
        .collect()
}

pub fn epic_files(folder: &Path) -> Vec<PathBuf> {
    let places = ["epics-and-stories.md", "epics.md", "epics"]
        .into_iter()
        .filter_map(|name| locate(folder, name));
    places.flat_map(|place| markdown_in(&place)).collect()
}
