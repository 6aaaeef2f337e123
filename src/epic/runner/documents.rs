//! An epic's UAT document, retrospective and handoff: where they are, and writing one once.

use std::path::PathBuf;

use crate::config::Workspace;
use crate::epic::Board;
use crate::epic::parties::hold;
use crate::epic::supervisor::Document;
use crate::error::Result;
use crate::store::files::{self, MIB};

const LIMIT: u64 = 16 * MIB;

pub fn path(workspace: &Workspace, epic: &str, document: Document) -> PathBuf {
    let retrospectives = &workspace.settings.party.retrospective.retro_output;
    match document {
        Document::Uat => hold::document(workspace, "docs/uat", epic, "uat"),
        Document::Retrospective => hold::document(workspace, retrospectives, epic, "retro"),
        Document::Handoff => hold::handoff_file(workspace, epic),
    }
}

/// An epic that is taken up again keeps its earlier document, and gets the new one below it.
pub fn write(workspace: &Workspace, epic: &str, document: Document, text: &str) -> Result<()> {
    let title = match document {
        Document::Uat => "User Acceptance Tests",
        Document::Retrospective => "Retrospective",
        Document::Handoff => "Handoff",
    };
    let (path, text) =
        (path(workspace, epic, document), format!("# Epic {epic} {title}\n\n{text}\n"));
    workspace.project.confine(&path)?;
    if !path.exists() {
        return files::replace(&path, text.as_bytes());
    }
    files::edit(&path, "document", LIMIT, |old| {
        Ok(if old.contains(&text) { old.to_owned() } else { format!("{old}\n{text}") })
    })
}

/// That of the nearest epic before this one that has one, with its path.
pub fn last_handoff(
    workspace: &Workspace,
    board: &Board,
    epic: &str,
) -> Result<Option<(PathBuf, String)>> {
    let earlier: Vec<_> = board.epics.iter().take_while(|other| other.id != epic).collect();
    let mut paths = earlier.iter().rev().map(|epic| path(workspace, &epic.id, Document::Handoff));
    (paths.find(|path| path.exists()))
        .map(|path| {
            workspace.project.confine(&path)?;
            Ok((path.clone(), files::read_text(&path, "handoff", LIMIT)?))
        })
        .transpose()
}
