//! All that a retrospective reads of an epic, and the two files that it writes.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::config::Workspace;
use crate::epic::layout::{self, Layout};
use crate::epic::parties::{Counts, Epic, Subject};
use crate::error::{Error, Result};
use crate::store::Project;

/// Of the files that the stories name, those named most often.
const FILES_LISTED: usize = 30;

pub fn gather(workspace: &Workspace, layout: &Layout, asked: &str, counts: Counts) -> Result<Epic> {
    let project = &workspace.project;
    let board = layout.board()?;
    let entry = board.epic(asked)?;
    let files = layout.story_files();
    let mut stories = Vec::new();
    for story in &entry.stories {
        let mut subject = Subject { key: story.key.clone(), ..Subject::default() };
        if let Some(path) = files.find(&story.key) {
            (subject.text, subject.file) =
                (layout::read_story(project, &path)?, project.relative(&path));
        }
        stories.push((story.written.clone(), subject));
    }
    let id = &entry.id;
    let plan = layout.epic_text(id)?;
    if plan.is_none() && stories.iter().all(|(_, story)| story.text.is_empty()) {
        return Err(Error::new(format!("Epic {id} has no story file and is in no epic file"))
            .hint("A retrospective reads those. Hold it once the stories are written."));
    }
    let settings = &workspace.settings.party.retrospective;
    Ok(Epic {
        id: id.to_owned(),
        files: named_files(project, &stories),
        retro_file: project.relative(&document(workspace, &settings.retro_output, id, "retro")),
        handoff_file: settings
            .generate_handoff
            .then(|| project.relative(&super::hold::handoff_file(workspace, id))),
        plan,
        stories,
        counts,
    })
}

pub fn document(workspace: &Workspace, folder: &str, epic: &str, kind: &str) -> PathBuf {
    let name = format!("epic-{}-{kind}.md", epic.replace(['/', '\\'], "-"));
    workspace.project.root.join(folder).join(name)
}

/// The project's files that the stories name, and then the stories' own.
fn named_files(project: &Project, stories: &[(String, Subject)]) -> Vec<String> {
    let mut mentions = BTreeMap::<_, usize>::new();
    for (_, story) in stories {
        let words = story.text.split(|c: char| !c.is_alphanumeric() && !"/._-@+".contains(c));
        for word in words.map(|word| word.trim_end_matches('.').trim_start_matches("./")) {
            if word.contains(['.', '/']) {
                *mentions.entry(word).or_default() += 1;
            }
        }
    }
    let own =
        || stories.iter().map(|(_, story)| story.file.as_str()).filter(|file| !file.is_empty());
    let mut named: Vec<_> = mentions.into_iter().collect();
    named.retain(|(name, _)| {
        let inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        inside && project.root.join(name).is_file() && own().all(|file| file != *name)
    });
    named.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    named.iter().take(FILES_LISTED).map(|(name, _)| *name).chain(own()).map(str::to_owned).collect()
}
