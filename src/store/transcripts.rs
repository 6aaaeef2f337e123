//! The transcripts on disk: one by its path, or all of a project's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Project;
use super::files::{self, MIB};
use crate::error::Result;
use crate::text;
use crate::transcript::{Depth, Transcript};

pub const KIND: &str = "transcript";
pub const LIMIT: u64 = 32 * MIB;
const PREFIX: &str = "party-mode-";

#[derive(Debug, Default)]
pub struct Saved {
    /// Oldest first.
    pub transcripts: Vec<(PathBuf, Transcript)>,
    /// About files that are named like a party's and cannot be read.
    pub warnings: Vec<String>,
}

pub fn read(path: &Path) -> Result<Transcript> {
    read_to(Depth::Whole, path)
}

fn read_to(depth: Depth, path: &Path) -> Result<Transcript> {
    let named = |words: &str| format!("{}: {words}", path.display());
    let mut transcript = Transcript::parse_to(depth, &files::read_text(path, KIND, LIMIT)?)
        .map_err(|error| error.prefixed(named("")))?;
    transcript.warnings = transcript.warnings.iter().map(|warning| named(warning)).collect();
    Ok(transcript)
}

/// Saves a transcript in the usual place, under the first name that is free for its date.
pub fn save(project: &Project, date: &str, markdown: &str) -> Result<PathBuf> {
    files::create_numbered(&project.artifacts(), &stem(date), markdown.as_bytes())
}

/// The name of a new transcript's file, without its number and extension.
pub fn stem(date: &str) -> String {
    format!("{PREFIX}{}", text::slug(date))
}

pub fn saved(project: &Project, depth: Depth) -> Saved {
    let mut saved = Saved::default();
    let folder = project.artifacts();
    let mut paths = match fs::read_dir(&folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(cause) => {
            let warning = format!("Cannot read {}: {cause}", folder.display());
            saved.warnings.push(warning);
            Vec::new()
        }
    };
    paths.retain(|path| {
        path.extension().is_some_and(|extension| {
            ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    });
    paths.sort_by_cached_key(|path| (numbers(path), path.clone()));
    for path in paths {
        match read_to(depth, &path) {
            Ok(transcript) => saved.transcripts.push((path, transcript)),
            Err(error)
                if path
                    .file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with(PREFIX)) =>
            {
                saved.warnings.push(error.message())
            }
            Err(_) => {}
        }
    }
    // A copy or an export beside its party would list every action twice.
    let identity =
        |party: &Transcript| (party.topic.clone(), party.date.clone(), party.summary.clone());
    let originals: HashMap<_, _> = (saved.transcripts.iter())
        .filter(|(path, _)| numbers(path).is_some())
        .map(|(path, party)| {
            (identity(party), (project.relative(path), party.action_items.clone()))
        })
        .collect();
    saved.transcripts.retain(|(path, party)| {
    let original = if numbers(path).is_none() { originals.get(&identity(party)) } else { None };
    match original {
        Some((original, items)) if *items != party.action_items => saved.warnings.push(format!(
            "Skipping {}: it is a copy of {original}, with other action items\nMove its changes into that file, or give it another topic.",
            project.relative(path)
        )),
        Some(_) => {}
        None => saved.warnings.extend_from_slice(&party.warnings),
    }
    original.is_none()
});
    saved.transcripts.sort_by(|a, b| a.1.date.cmp(&b.1.date));
    saved
}

/// The date and the number in a name that a party gave its file; `None` for any other name.
pub fn numbers(path: &Path) -> Option<Vec<u64>> {
    path.file_name()?
        .to_str()?
        .strip_prefix(PREFIX)?
        .strip_suffix(".md")?
        .split('-')
        .map(|number| number.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn parties_that_save_at_once_keep_a_file_each_and_are_listed_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::for_test(folder.path());
        let start = Barrier::new(12);
        let mut written: Vec<_> = std::thread::scope(|scope| {
            let (start, project) = (&start, &project);
            let savers: Vec<_> = (0..12)
                .map(|number| {
                    scope.spawn(move || {
                        let party = Transcript {
                            topic: format!("Topic {number}"),
                            date: "2026-01-02".into(),
                            ..Transcript::default()
                        };
                        start.wait();
                        (save(project, &party.date, &party.to_markdown()).unwrap(), party)
                    })
                })
                .collect();
            savers.into_iter().map(|saver| saver.join().unwrap()).collect()
        });
        written.sort_by_key(|(path, _)| (path.as_os_str().len(), path.clone()));
        assert_eq!(saved(&project, Depth::Whole).transcripts, written);
        assert!(written[0].0.ends_with("party-mode-2026-01-02.md"));
        assert!(written[11].0.ends_with("party-mode-2026-01-02-12.md"));
        assert_eq!(fs::read_dir(project.artifacts()).unwrap().count(), 12);
    }
}
