//! `gaia-party epic status`

use std::path::Path;

use serde::Serialize;

use super::output;
use crate::epic::layout::Layout;
use crate::epic::supervisor::Supervisor;
use crate::epic::{Board, Entry, Epic, Status, runner as epic};
use crate::error::{Exit, Result};
use crate::store::Project;
use crate::text::{count, one_line};

const BAR: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the board as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BoardJson<'a> {
    epics: Vec<EpicJson<'a>>,
    unclassified: Vec<&'a str>,
    next: Option<&'a str>,
}

#[derive(Serialize)]
struct EpicJson<'a> {
    id: &'a str,
    status: String,
    stories: Vec<StoryJson<'a>>,
    retrospective: Option<&'a str>,
}

#[derive(Serialize)]
struct StoryJson<'a> {
    key: &'a str,
    status: &'a str,
}

pub fn run(project: &Project, args: &Args, status_file: Option<&Path>) -> Result<Exit> {
    let worktree = epic::OwnWorktree::meant(project);
    worktree.iter().for_each(|own| output::warn(own.whereabouts()));
    let project = worktree.as_ref().map_or(project, |own| &own.project);
    let layout = Layout::find(project, status_file)?;
    let board = layout.board()?;
    let next = epic::next_story(project, &layout, &board).unwrap_or_else(|error| {
        output::warn(format_args!("{error}\nThe next story is chosen by the board's order alone."));
        board.next()
    });
    if args.json {
        output::json(&json(&board, next))?;
    } else {
        output::line(overview(&board, next).join("\n"))?;
        // The board is all that this command needs, so a journal's faults are left to `epic run`.
        if let Ok(Some(run)) = epic::unfinished(project) {
            output::line(format_args!("\n{}", standing(&run)))?;
        }
    }
    Ok(Exit::Done)
}

fn standing(run: &Supervisor) -> String {
    match (run.question(), run.answer()) {
        (Some(question), _) => format!(
            "A run waits for a decision: {}\n`gaia-party epic run` shows the findings and the choices.",
            question.headline
        ),
        (_, Some(choice)) => format!(
            "A run has its answer, {}. The next `gaia-party epic run` carries it out.",
            choice.name()
        ),
        _ => "A run is unfinished. If it is not at work, `gaia-party epic run` goes on with it."
            .to_owned(),
    }
}

fn json<'a>(board: &'a Board, next: Option<&'a Entry>) -> BoardJson<'a> {
    let epics = board.epics.iter().map(|epic| EpicJson {
        id: &epic.id,
        status: epic.written(),
        stories: (epic.stories.iter())
            .map(|story| StoryJson { key: &story.key, status: &story.written })
            .collect(),
        retrospective: epic.retrospective.as_ref().map(|entry| entry.written.as_str()),
    });
    BoardJson {
        epics: epics.collect(),
        unclassified: board.unclassified.iter().map(|entry| entry.key.as_str()).collect(),
        next: next.map(|story| story.key.as_str()),
    }
}

/// A bar an epic, and under it the stories that are not done.
fn overview(board: &Board, next: Option<&Entry>) -> Vec<String> {
    let width = board.epics.iter().map(|epic| epic.id.chars().count()).max().unwrap_or(0);

    let shown = (board.stories().map(|(_, story)| story))
        .chain(&board.unclassified)
        .map(|entry| entry.written.chars().count());
    let column = shown.max().unwrap_or(0).clamp(14, 24);
    let row = |entry: &Entry| -> String {
        let mark = if next == Some(entry) { '>' } else { ' ' };
        format!("  {mark} {:<column$} {}", one_line(&entry.written), one_line(&entry.key))
    };
    let mut lines = Vec::new();
    for epic in &board.epics {
        let tally = format!("{}/{}", epic.done(), epic.stories.len());
        let aside = if epic.is_set_aside() { " (never run)" } else { "" };
        lines.push(format!(
            "Epic {:<width$}  {} {tally:>5}  {}{aside}",
            one_line(&epic.id),
            bar(epic),
            one_line(&epic.written())
        ));
        lines.extend(epic.stories.iter().filter(|story| story.status() != Status::Done).map(row));
    }
    if !board.unclassified.is_empty() {
        lines.push("Unclassified (in no epic, so never run)".to_owned());
        lines.extend(board.unclassified.iter().map(row));
    }
    let total = board.stories().count();
    let done: usize = board.epics.iter().map(Epic::done).sum();
    let open = board.stories().filter(|(_, story)| story.status().is_open()).count();
    let other = match total - done - open {
        0 => String::new(),
        other => format!(", {other} neither"),
    };
    lines.push(format!(
        "\n{}, {}: {done} done, {open} open{other}",
        count(board.epics.len(), "epic"),
        count(total, "story")
    ));
    lines.push(
        next.map_or("Nothing is next.".to_owned(), |story| {
            format!("Next: {}", one_line(&story.key))
        }),
    );
    lines
}

fn bar(epic: &Epic) -> String {
    let filled = (epic.done() * BAR).checked_div(epic.stories.len()).unwrap_or(0);
    format!("{}{}", "█".repeat(filled), "░".repeat(BAR - filled))
}
