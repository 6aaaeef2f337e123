//! A task's prompt: its instructions, which a project can replace, inside a frame that it cannot.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::epic::own_template;
use crate::epic::supervisor::Kind;
use crate::error::{Error, Result};
use crate::store::Project;
use crate::store::files::{self, KIB};
use crate::templates;

const OWN_FOLDER: &str = "custom/tasks";
const OWN_LIMIT: u64 = 256 * KIB;
/// Where BMAD's installer and the agent programs keep a project's skills.
const SKILL_FOLDERS: [&str; 5] =
    [".claude/skills", ".agents/skills", ".opencode/skills", ".codex/skills", ".gemini/skills"];
const TASKS: [Kind; 5] =
    [Kind::CreateStory, Kind::DevStory, Kind::CodeReview, Kind::Uat, Kind::Retrospective];

/// What instructions can name. Paths are from the project's folder.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Values {
    /// `epic-{id}` in an epic's tasks.
    pub story: String,
    pub story_file: String,
    pub epic: String,
    pub epic_files: Vec<String>,
    pub prd: String,
    pub architecture: String,
    pub board: String,
    pub test_command: String,
    pub retry: u32,
    pub previous_review_findings: Vec<String>,
    pub skills: BTreeMap<String, String>,
}

/// The `SKILL.md` of each of the project's skills, by the skill's name.
pub fn skills(project: &Project) -> BTreeMap<String, String> {
    let entries = SKILL_FOLDERS
        .iter()
        .rev()
        .flat_map(|folder| std::fs::read_dir(project.root.join(folder)))
        .flatten()
        .flatten();
    let files = entries.map(|entry| {
        (entry.file_name().to_string_lossy().into_owned(), entry.path().join("SKILL.md"))
    });
    files
        .filter(|(_, file)| file.is_file())
        .map(|(name, file)| (name, project.relative(&file)))
        .collect()
}

#[derive(Debug, Clone, Serialize)]
pub struct Section {
    pub title: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Frame {
    pub task: &'static str,
    pub key: String,
    pub instructions: String,
    pub sections: Vec<Section>,
    pub language: Option<String>,
    pub fault: Option<String>,
    /// Whether a reviewer is given earlier findings, and whether only a part of the change.
    pub earlier: bool,
    pub in_parts: bool,
}

impl Frame {
    pub fn add(&mut self, title: impl Into<String>, text: &str) {
        if !text.trim().is_empty() {
            self.sections.push(Section { title: title.into(), text: text.to_owned() });
        }
    }

    pub fn render(&self) -> Result<String> {
        templates::render("prompts/tasks/frame.md", self)
    }
}

pub fn instructions(project: &Project, kind: Kind, values: &Values) -> Result<String> {
    let name = format!("{OWN_FOLDER}/{}.md", kind.name());
    let own = project.root.join(&name);
    if !files::is_present(&own) {
        return templates::render(&format!("prompts/tasks/{}.md", kind.name()), values);
    }
    project.confine(&own)?;
    own_template::render(&name, &files::read_text(&own, "task template", OWN_LIMIT)?, values)
}

/// The faults in a project's own templates, found now and not at three in the morning.
pub fn check(project: &Project) -> Vec<Error> {
    let first = Values { skills: skills(project), ..Values::default() };
    let rework = Values {
        retry: 1,
        test_command: "test".to_owned(),
        previous_review_findings: vec![String::new()],
        ..first.clone()
    };
    let fault = |kind: &Kind| {
        [&first, &rework].into_iter().find_map(|values| instructions(project, *kind, values).err())
    };
    TASKS.iter().filter_map(fault).collect()
}
