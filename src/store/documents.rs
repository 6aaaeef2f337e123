//! Attaching documents: files, folders or globs in, their text out.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::files::{self, MIB};
use super::office::{self, TEXT_LIMIT, Target};
use super::{Project, ignored, shareable};
use crate::error::{Error, Result};
use crate::party::Document;
use crate::secrets::{self, Secrets};
use crate::text;

const TOTAL_LIMIT: u64 = 16 * MIB;
const COUNT_LIMIT: usize = 500;
/// Files and folders that one glob may be tried on.
const WALK_LIMIT: usize = 200_000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug, Clone, Default)]
pub struct Attached {
    /// In the order asked for, each once.
    pub documents: Vec<Document>,
    /// About each file that a folder or a glob caught and that was left out.
    pub warnings: Vec<String>,
}

/// Who has named the documents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum NamedBy {
    #[default]
    Person,
    /// It gets only the files that are [`shareable`].
    Model,
}

/// A file asked for by name must be readable, and a glob must catch at least one that is.
pub fn attach(project: &Project, patterns: &[String], named_by: NamedBy) -> Result<Attached> {
    let allow = |name: &str, path: &Path| match named_by {
        NamedBy::Person => Ok(()),
        NamedBy::Model => shareable::objection(project, path).map_or(Ok(()), |reason| {
            Err(Error::usage(format!("A model cannot attach {name}, since it {reason}")).hint(
                "Leave it out. The user can attach it with `gaia-party --context` on a terminal.",
            ))
        }),
    };
    let mut attached = Attached::default();
    let mut seen = HashSet::new();
    let mut total: u64 = 0;
    let secrets = if patterns.is_empty() { Secrets::default() } else { project.secrets() };
    for pattern in patterns {
        if pattern.trim().is_empty() {
            return Err(Error::usage("An attachment needs a file or a pattern")
                .hint("Give one such as docs/prd.md."));
        }
        let named = project.locate(Path::new(pattern));
        let by_name = !named.is_dir() && (named.exists() || !pattern.contains(WILDCARDS));
        let paths = if by_name {
            allow(pattern, &named)?;
            vec![named]
        } else {
            let (base, glob) = base_and_glob(project, pattern, named);
            allow(pattern, &base)?;
            expand(project, pattern, &base, glob, named_by, &mut attached.warnings)?
        };
        let mut usable = false;
        for path in paths {
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let name = text::one_line(&project.relative(&path));
            // A link in a clone could lead to anything on this machine.
            if real != path && !real.starts_with(&project.root) {
                attached
                    .warnings
                    .push(format!("Not attached: {name} is a link that leads out of the project"));
                continue;
            }
            let text = match allow(&name, &path)
                .and_then(|()| read(&name, &path, &mut attached.warnings))
            {
                Ok(text) => secrets.mask(&text),
                Err(fault) if by_name => return Err(fault),
                Err(fault) => {
                    attached.warnings.push(format!("Not attached: {}", fault.message()));
                    continue;
                }
            };
            usable = true;
            if !seen.insert(real) {
                continue;
            }
            total += text.len() as u64;
            if total > TOTAL_LIMIT || seen.len() > COUNT_LIMIT {
                return Err(too_much(pattern));
            }
            attached.documents.push(Document { name, text });
        }
        if !usable {
            attached.warnings.push(
                "Check the pattern: `docs/*.md` looks in one folder, `docs/**/*.md` below it too."
                    .to_owned(),
            );
            return Err(Error::new(format!("No text file matches {pattern}"))
                .hint(attached.warnings.join("\n")));
        }
    }
    Ok(attached)
}

/// The text of one document. A warning names the pages of it that gave none.
pub fn read(name: &str, path: &Path, warnings: &mut Vec<String>) -> Result<String> {
    let text = if office::is_office_file(path) {
        let converted = office::convert(name, path, Target::Markdown)?;
        let pages: Vec<_> = converted.unread_pages.iter().map(u32::to_string).collect();
        warnings.extend((!pages.is_empty()).then(|| {
            format!("These pages of {name} are left out, since they are blank or have only pictures: {}", text::some_of(&pages))
        }));
        converted.texts.concat()
    } else {
        files::read_text(path, "document", TEXT_LIMIT)?
    };
    let text = text::clean(&text);
    if text.trim().is_empty() {
        return Err(Error::new(format!("The document {name} is empty"))
            .hint("Check that it is the right file."));
    }
    Ok(text)
}

/// The folder in which a pattern starts, and the glob below it. `named` is the pattern as a path.
fn base_and_glob<'a>(project: &Project, pattern: &'a str, named: PathBuf) -> (PathBuf, &'a str) {
    if named.is_dir() {
        return (named, "**");
    }
    let wildcard = pattern.find(WILDCARDS).unwrap_or_default();
    let (folder, glob) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |at| at + 1));
    (project.locate(Path::new(folder)), glob)
}

/// The files in a folder, or those that a glob matches, by name. Hidden, git-ignored and secret
/// files are left out, with a warning that names them.
fn expand(
    project: &Project,
    pattern: &str,
    base: &Path,
    glob: &str,
    named_by: NamedBy,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let matcher = (GlobBuilder::new(glob).literal_separator(true).case_insensitive(true))
        .build()
        .map_err(|fault| {
            Error::usage(format!("{pattern} is not a valid pattern: {}", fault.kind()))
                .hint("Write it like docs/*.md, in quotation marks.")
        })?
        .compile_matcher();
    let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
    let hidden_too = glob.split('/').any(|part| part.starts_with('.'));
    let mut ignored = ignored::below(base);
    let mut left_out: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    let mut paths = Vec::new();
    let mut walk = WalkDir::new(base).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    for visited in 0.. {
        let entry = match walk.next() {
            None => break,
            Some(Ok(entry)) => entry,
            Some(Err(fault)) => {
                let folder = fault.path().filter(|path| path.exists());
                left_out
                    .entry("it cannot be read")
                    .or_default()
                    .extend(folder.map(|path| project.relative(path)));
                continue;
            }
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let name = project.relative(path);
        let matches = matcher.is_match(path.strip_prefix(base).unwrap_or(path));
        let is_unnamed = named_by == NamedBy::Model && shareable::is_a_program_s_own(project, path);
        let reason = if entry.file_name() == ".git" || is_unnamed {
            Some("")
        } else if matches && secrets::is_secret_file(&name, &files::head(path)) {
            Some("it holds secrets")
        } else if ignored.iter().any(|ignored| path.starts_with(ignored)) {
            Some("git ignores it")
        } else if !hidden_too && entry.file_name().to_string_lossy().starts_with('.') {
            Some("it is hidden")
        } else if entry.path_is_symlink() && !path.is_file() {
            Some("it is a link to a folder or to nothing")
        } else {
            None
        };
        match reason {
            Some(reason) => {
                if !reason.is_empty() && (matches || (path.is_dir() && entry.depth() < depth)) {
                    left_out.entry(reason).or_default().push(name);
                }
                if is_folder {
                    walk.skip_current_dir();
                }
            }
            // A submodule, or any other repository inside this one, has its own rules.
            None if is_folder && path.join(".git").exists() => ignored.extend(ignored::below(path)),
            None if matches && path.is_file() => paths.push(entry.into_path()),
            None => {}
        }
        if paths.len() > COUNT_LIMIT {
            return Err(too_much(pattern));
        }
        if visited > WALK_LIMIT {
            return Err(Error::new(format!("{pattern} would search more than {WALK_LIMIT} files"))
                .hint("Start the pattern with the folder that holds the documents."));
        }
    }
    for (reason, names) in left_out.into_iter().filter(|(_, names)| !names.is_empty()) {
        warnings.push(format!("Not attached, since {reason}: {}", text::some_of(&names)));
    }
    Ok(paths)
}

fn too_much(pattern: &str) -> Error {
    Error::new(format!(
        "With {pattern} the documents are over the limit of {COUNT_LIMIT} files or {} MiB",
        TOTAL_LIMIT / MIB
    ))
    .hint("Attach only what the discussion is about.")
}

/// Paths as people give them: one with spaces in it, several between commas or spaces, or
/// quoted as a terminal quotes a file that is dropped on it.
pub fn typed_paths(project: &Project, typed: &str) -> Vec<String> {
    let exists = |path: &str| project.locate(path.as_ref()).exists();
    let is_a_path = |word: &String| exists(word.trim_end_matches(',')) || word.contains('*');
    let quoted = typed.contains(['{', '\'', '"']) && shell_words::split(typed).is_ok();
    let pieces = if exists(typed) || quoted { vec![typed] } else { typed.split(',').collect() };
    let split = |piece: &str| match shell_words::split(piece) {
        Ok(words)
            if !exists(piece)
                && (piece.starts_with(['"', '\'']) || words.iter().all(is_a_path)) =>
        {
            words.iter().map(|word| word.trim_end_matches(',').to_owned()).collect()
        }
        _ => vec![piece.to_owned()],
    };
    pieces.into_iter().map(str::trim).flat_map(split).filter(|path| !path.is_empty()).collect()
}

#[cfg(test)]
mod tests;
