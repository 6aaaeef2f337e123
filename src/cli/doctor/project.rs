//! The checks of files and folders.

use super::{Checkup, Level};
use crate::config::{self, ConsentRequest, Workspace, rooms};
use crate::roster::Guest;
use crate::store::{Project, files};
use crate::text;

pub const SETTINGS: &str = "Settings";
const GUESTS: &str = "Guests";
const FOLDERS: &str = "Folders";

pub fn settings(workspace: &Workspace, report: &mut Checkup) {
    let own = workspace.user_file();
    report.add(SETTINGS, Level::Ok, format!("Read; your own go in {}", own.display()));
    for warning in &workspace.warnings {
        report.add(SETTINGS, Level::Warning, warning);
    }
    consent(SETTINGS, &workspace.pending_consent(&[]), report);
}

/// Gives everyone who could be invited.
pub fn guests(workspace: &Workspace, report: &mut Checkup) -> Vec<Guest> {
    let roster = match workspace.roster() {
        Ok(roster) => roster,
        Err(error) => {
            report.add(GUESTS, Level::Fault, error);
            return Vec::new();
        }
    };
    let (agents, stakeholders) = (
        text::count(roster.agents.len(), "agent"),
        text::count(roster.stakeholders.len(), "stakeholder"),
    );
    report.add(GUESTS, Level::Ok, format!("{agents} from {}, and {stakeholders}", roster.source));
    let (rooms, unreadable) = rooms::list(&workspace.project);
    let (_, faulty) =
        config::agendas::list(&workspace.project, &roster.guests().collect::<Vec<_>>());
    for warning in roster.warnings.iter().chain(&unreadable).chain(&faulty) {
        report.add(GUESTS, Level::Fault, warning);
    }
    for warning in rooms.iter().flat_map(|room| &room.warnings) {
        report.add(GUESTS, Level::Warning, warning);
    }
    // A party reads a body only when its stakeholder first speaks, which is late to find a fault.
    for guest in &roster.stakeholders {
        match config::read_body(&workspace.project, guest) {
            Ok(body) => {
                body.warning.iter().for_each(|long| report.add(GUESTS, Level::Warning, long))
            }
            Err(error) => report.add(GUESTS, Level::Fault, error),
        }
    }
    let guests: Vec<_> = roster.guests().cloned().collect();
    let of_settings = workspace.pending_consent(&[]);
    let mut pending = workspace.pending_consent(&guests);
    pending.retain(|request| !of_settings.contains(request));
    consent(GUESTS, &pending, report);
    guests
}

fn consent(area: &'static str, pending: &[ConsentRequest], report: &mut Checkup) {
    for request in pending {
        let words =
            format!("Needs your consent: {request}\nIf you trust it, run `gaia-party trust`.");
        report.add(area, Level::Fault, words);
    }
}

pub fn folders(project: &Project, report: &mut Checkup) {
    for (content, folder, remedy) in [
        ("Transcripts", project.artifacts(), "Make it writable, or work in another --project."),
        ("Journals", project.state.clone(), "Make it writable, or set XDG_STATE_HOME."),
        ("Models", project.cache.clone(), "Make it writable, or set XDG_CACHE_HOME."),
    ] {
        let words = format!("{content} go in {}", project.relative(&folder));
        match files::check_writable(&folder) {
            Ok(()) => report.add(FOLDERS, Level::Ok, words),
            Err(cause) => report.add(FOLDERS, Level::Fault, format!("{words}. {cause}\n{remedy}")),
        }
    }
}
