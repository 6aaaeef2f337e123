//! Stakeholders on disk: finding their files, reading a body, and writing a new one.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use super::Workspace;
use crate::error::{Error, Result};
use crate::roster::stakeholders::{self, Body, CAP, Discovery, NewStakeholder};
use crate::roster::{Guest, Invited, Roster, frontmatter};
use crate::store::Project;
use crate::store::files::{self, KIB, MIB};
use crate::text;

/// The second wins on an equal file name.
const FOLDERS: [&str; 2] = ["custom/stakeholders", ".gaia/custom/stakeholders"];
/// Holds any frontmatter that fits the token budget, in any encoding.
const HEAD: u64 = 96 * KIB;
const FILE_LIMIT: u64 = MIB;

pub(super) fn discover(project: &Project) -> Discovery {
    let (files, warnings) = list(project);
    let mut found = stakeholders::discover(files, |file| head(project, file));
    found.warnings.splice(..0, warnings);
    found
}

/// The files that count, from the project's folder, and any folder that could not be read.
fn list(project: &Project) -> (Vec<String>, Vec<String>) {
    let is_markdown = |name: &str| {
        !name.starts_with('.')
            && [".md", ".markdown"].iter().any(|end| name.to_lowercase().ends_with(end))
    };
    let mut by_name = BTreeMap::new();
    let mut warnings = Vec::new();
    for folder in FOLDERS {
        let entries = match fs::read_dir(project.root.join(folder)) {
            Ok(entries) => entries,
            Err(cause) if files::is_present(&project.root.join(folder)) => {
                warnings.push(format!("Cannot read the folder {folder}: {cause}"));
                continue;
            }
            Err(_) => continue,
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            // A link that leads nowhere stays in, so that the user hears of it.
            let counts = is_markdown(&name)
                && !name.eq_ignore_ascii_case("README.md")
                && fs::metadata(entry.path()).map_or(true, |file| file.is_file() && file.len() > 0);
            if counts {
                by_name.insert(name.clone(), format!("{folder}/{name}"));
            } else if name.to_lowercase().ends_with(".md.txt") {
                warnings.push(format!(
                    "Skipping {name}: its name ends in .txt\nAn editor may have added that. Rename it to end in .md." ));
            } else if entry.path().is_dir() && !name.starts_with('.') {
                warnings.push(format!("Skipping {name}/: folders are not searched\nMove its files up into {folder}, and group them with tags."));
            } else if !name.starts_with('.')
                && !name.to_lowercase().starts_with("readme")
                && !files::head(&entry.path()).is_empty()
            {
                warnings.push(format!("Skipping {name}: its name does not end in .md\nRename it, if it describes a stakeholder."));
            }
        }
    }
    (by_name.into_values().collect(), warnings)
}

fn head(project: &Project, file: &str) -> Result<String, String> {
    let mut bytes: Vec<u8> = Vec::new();
    File::open(project.root.join(file))
        .and_then(|file| file.take(HEAD).read_to_end(&mut bytes))
        .map_err(|cause| format!("it cannot be read\n{cause}"))?;
    let is_cut = bytes.len() as u64 == HEAD;
    if is_cut {
        // A character ends after two ASCII bytes at an even place, in UTF-8 and in UTF-16.
        bytes.truncate(bytes.chunks(2).rposition(<[u8]>::is_ascii).map_or(0, |pair| 2 * pair + 2));
    }
    let head = text::decode(&bytes).ok_or("it is not text in an encoding that can be read\nSave it as plain text with the encoding UTF-8.")?;
    if is_cut && head.trim_start().starts_with("---") && frontmatter::split(&head).matter.is_none()
    {
        return Err(format!(
            "its frontmatter does not end within the limit of {} KiB\n\
             Close it with a `---` line, and move long text below that.",
            HEAD / KIB
        ));
    }
    Ok(head)
}

/// What a stakeholder's file says below its frontmatter. An agent has no body.
pub fn read_body(project: &Project, guest: &Guest) -> Result<Body> {
    let Some(file) = guest.file() else {
        return Ok(Body::default());
    };
    let source = files::read_text(&project.root.join(file), "stakeholder file", FILE_LIMIT)?;
    Ok(stakeholders::body(file, &source))
}

fn check_cap(files: usize, more: usize) -> Result<()> {
    if files + more <= CAP {
        return Ok(());
    }
    let wanted =
        if more == 1 { "a stakeholder".to_owned() } else { text::count(more, "stakeholder") };
    let excess =
        if files + more == CAP + 1 { "one".to_owned() } else { (files + more - CAP).to_string() };
    Err(Error::new(format!("Cannot add {wanted}: there are {files} files, and the cap is {CAP}"))
        .hint(format!(
            "Remove {excess} from {} first, or add fewer. Nothing was written.",
            FOLDERS[0]
        )))
}

/// Refuses, before any other question is asked, a name that could not be saved.
pub fn check_stakeholder_name(project: &Project, name: &str) -> Result<PathBuf> {
    let (files, _) = list(project);
    check_cap(files.len(), 1)?;
    free_path(project, &names_taken(project, &files), name)
}

/// Each name with its file. Every file is asked, since one that discovery leaves out still owns its name.
fn names_taken(project: &Project, files: &[String]) -> Vec<(String, String)> {
    let named = |file: &String| {
        let fields = frontmatter::split(&head(project, file).ok()?).fields().ok()?;
        Some((fields.get("name")?.prose(), file.clone()))
    };
    files.iter().filter_map(named).collect()
}

fn free_path(project: &Project, taken: &[(String, String)], name: &str) -> Result<PathBuf> {
    let slug = text::slug(&text::shorten(name, 60));
    if slug.is_empty() {
        return Err(Error::usage("The stakeholder's name is missing")
            .hint("Give a name with at least one letter or digit."));
    }
    if let Some((taken, file)) =
        taken.iter().find(|(taken, _)| text::fold(taken) == text::fold(name))
    {
        return Err(Error::new(format!("The name {taken} is already taken by {file}"))
            .hint("Choose another name, or edit that file."));
    }
    let paths = FOLDERS.map(|folder| project.root.join(format!("{folder}/{slug}.md")));
    if let Some(path) = paths.iter().find(|path| path.exists()) {
        return Err(Error::new(format!("{} already exists", project.relative(path)))
            .hint("Choose another name, or edit that file."));
    }
    if slug == "readme" {
        return Err(Error::new("A file called readme.md is never read as a stakeholder")
            .hint("Choose another name."));
    }
    let [path, _] = paths;
    Ok(path)
}

/// Writes `custom/stakeholders/{slug}.md`, and gives the new guest with their label. If the token
/// budget is spent, the roster's warnings say who is left out from now on.
pub fn create_stakeholder(workspace: &Workspace, new: &NewStakeholder) -> Result<Guest> {
    let source = new.to_markdown()?;
    let path = check_stakeholder_name(&workspace.project, &new.name)?;
    let file = workspace.project.relative(&path).replace('\\', "/");
    let read = stakeholders::discover(vec![file], |_| Ok(source.clone()));
    let mut roster = Roster::new(String::new(), workspace.roster()?.agents, read.stakeholders);
    let guest =
        (roster.stakeholders.pop()).ok_or_else(|| Error::usage(read.warnings.join("\n")))?;
    files::create(&path, source.as_bytes())?;
    Ok(guest)
}

/// Writes several, or none if they would pass the cap. One whose name is taken costs a warning.
pub fn create_stakeholders(workspace: &Workspace, all: &[NewStakeholder]) -> Result<Invited> {
    let (project, (files, _)) = (&workspace.project, list(&workspace.project));
    let (taken, mut created, mut planned) =
        (names_taken(project, &files), Invited::default(), HashSet::new());
    let mut free = Vec::new();
    for new in all {
        let fault = match new
            .to_markdown()
            .and_then(|_| free_path(project, &taken, &new.name))
            .map(|path| planned.insert(path))
        {
            Ok(true) => {
                free.push(new);
                continue;
            }
            Ok(false) => "An earlier one has the same name".to_owned(),
            Err(error) => error.message(),
        };
        created.warnings.push(format!("Skipping {}: {fault}", text::shorten(&new.name, 60)));
    }
    if !free.is_empty() {
        check_cap(files.len(), free.len())?;
    }
    for new in free {
        created.guests.push(create_stakeholder(workspace, new)?);
    }
    Ok(created)
}

#[cfg(test)]
mod tests;
