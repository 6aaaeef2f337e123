//! Which files and parties a model may use. A person may attach any file by name. A model may
//! have been told what to ask for by a web page, so it gets only the project's files that are neither
//! secret nor ignored.

use std::path::Path;

use super::{Project, files, ignored, library};

use crate::party::{Memory, Party};
use crate::secrets;

/// Why a model may not take part in this party, in words that follow "it". One that the user began on
/// a terminal may hold what a model could not have put there.
pub fn objection_to_party(project: &Project, party: &Party) -> Option<&'static str> {
    let plan = party.plan();
    if party.participants().any(|guest| guest.is_person()) {
        Some("has a real person among its guests")
    } else if plan
        .documents
        .iter()
        .any(|document| objection(project, &project.root.join(&document.name)).is_some())
    {
        Some("has read a file that a model may not attach")
    } else if plan.earlier.is_some()
        || !plan.memories.iter().all(|memory| is_own_memory(project, memory))
    {
        Some("goes on from a transcript that may be outside the project")
    } else if library::saved_file(project, party).is_some_and(|file| !is_inside(project, &file)) {
        Some("is saved outside the project")
    } else {
        None
    }
}

/// Whether this is of a party that is saved in the project's usual folder.
pub fn is_own_memory(project: &Project, memory: &Memory) -> bool {
    is_inside(project, &project.artifacts().join(&memory.source))
}

pub fn is_inside(project: &Project, file: &Path) -> bool {
    file.canonicalize().is_ok_and(|real| real.starts_with(&project.root))
}

/// Why a model may not name this file or folder, in words that follow "it". They are the same whether
/// or not a path outside the project exists.
pub fn objection(project: &Project, path: &Path) -> Option<&'static str> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let has_part = |part: &str| real.iter().any(|one| one.eq_ignore_ascii_case(part));
    let is_secret =
        |named: &Path| secrets::is_secret_file(&project.relative(named), &files::head(&real));
    let reason =
        if !real.starts_with(&project.root) || has_part("..") || project.confine(path).is_err() {
            "is outside the project"
        } else if has_part(".git") || is_a_program_s_own(project, &real) {
            "is a program's own file"
        } else if real.is_dir() {
            return None;
        } else if is_secret(path) || is_secret(&real) {
            "holds secrets"
        } else {
            match ignored::is_ignored(&project.root, &real) {
                Some(false) => return None,
                Some(true) => "is ignored by git",
                None => "may be ignored by git, which cannot be run on this repository",
            }
        };
    Some(reason)
}

/// An agent that is started in the home folder has that as its project, with every program's keys
/// and history in its hidden folders or, on macOS, its `Library`.
pub(super) fn is_a_program_s_own(project: &Project, real: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let below = home
        .filter(|home| home.starts_with(&project.root))
        .and_then(|home| real.strip_prefix(home).ok());
    below
        .and_then(|path| path.iter().next())
        .is_some_and(|top| top == "Library" || top.as_encoded_bytes().starts_with(b"."))
}
