//! Which files a model may have a party read. A person may attach any file by name. A model may
//! have been told what to ask for by a web page, so it gets only what a clone of the project has.

use std::path::Path;

use super::{Project, files, ignored};

use crate::secrets;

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
/// and history in its hidden folders.
fn is_a_program_s_own(project: &Project, real: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let below = home
        .filter(|home| home.starts_with(&project.root))
        .and_then(|home| real.strip_prefix(home).ok());
    below
        .and_then(|path| path.iter().next())
        .is_some_and(|top| top.as_encoded_bytes().starts_with(b"."))
}
