//! What `kickoff`, `review`, `diagnose` and `retro` share: the cast, the discussion as it
//! happens, the records' paths, and last the signal.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::lines::Lines;
use super::{Global, output, trust};
use crate::call::Failure;
use crate::cli::lines::Detail;
use crate::config::Workspace;
use crate::epic::layout::Layout;
use crate::epic::parties::hold::{self, Team};
use crate::epic::parties::{Outcome, StoryKind};
use crate::error::{Error, Exit, Result};
use crate::session::Signals;
use crate::store::Project;

#[derive(Debug, Clone, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The cast, instead of the one in the settings or the default
    #[arg(long, value_name = "NAME,…")]
    party_agents: Vec<String>,
    /// Show the discussion though the output is no terminal
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
    /// Show only warnings and the result
    #[arg(short, long)]
    quiet: bool,
    /// Whether stdout is kept for one JSON value.
    #[arg(skip)]
    pub is_json: bool,
}

impl Args {
    /// Gathers the cast and does `work` with it, until that ends or the user interrupts it.
    pub fn hold(
        &self,
        global: &Global,
        mut workspace: Workspace,
        kind: StoryKind,
        work: impl AsyncFnOnce(&mut Team) -> Result<Exit>,
    ) -> Result<Exit> {
        if let Some(seconds) = global.timeout {
            workspace.set("party.kickoff.timeout", seconds)?;
            workspace.set("party.review.timeout", seconds)?;
        }
        let cast = hold::cast(&workspace, kind, &self.party_agents)?;
        trust::confirm(&mut workspace, &cast)?;
        super::block_on(async {
            let mut signals = Signals::new()?;
            let mut lines = Lines::new(self.detail());
            // The party is worth finishing for its record, even with nobody left to watch.
            let mut report = |update| drop(lines.show(&update));
            let mut team = Team {
                workspace: &workspace,
                backend: &workspace.default_backend()?,
                cast: &cast,
                report: &mut report,
            };
            tokio::select! {
                exit = work(&mut team) => exit,
                () = signals.recv() => Err(Error::interrupted().prefixed('\n').hint("The party has left no record yet. The same command goes on with it.")),
            }
        })
    }

    fn detail(&self) -> Detail {
        if self.quiet {
            Detail::Warnings
        } else if !self.is_json && (self.verbose || std::io::stdout().is_terminal()) {
            Detail::Discussion
        } else {
            Detail::Rounds
        }
    }

    /// Writes the records and names their files. One that cannot be written is printed instead.
    pub fn write(&self, project: &Project, outcome: &Outcome) -> Result<()> {
        if outcome.usage.total() > 0 && !self.quiet {
            output::warn(format_args!("Used {}", outcome.usage));
        }
        let mut written = Ok(());
        for record in &outcome.records {
            match hold::write(project, record) {
                Ok(()) if self.is_json => output::warn(format_args!("Wrote {}", record.file)),
                Ok(()) => output::line(format_args!("Wrote {}", record.file))?,
                Err(error) => {
                    output::warn(record.shown());
                    written =
                        Err(error.hint("The record is printed above, so that it is not lost."));
                }
            }
        }
        written
    }

    /// The end of any party but the review.
    pub fn finish(&self, project: &Project, outcome: Outcome) -> Result<Exit> {
        self.write(project, &outcome)?;
        if let Some(failure) = outcome.failure {
            return Err(not_held(failure));
        }
        if self.detail() != Detail::Discussion && !outcome.brief.is_empty() {
            // It is indented, so that no model's line can pass for a signal.
            output::line(format_args!("  {}", outcome.brief.replace('\n', "\n  ")))?;
        }
        output::line(outcome.signal).map(|()| Exit::Done)
    }
}

pub fn not_held(failure: Failure) -> Error {
    let error = Error::new(format!("The party could not be held: {}", failure.cause));
    error.hint(failure.remedy.unwrap_or("`gaia-party doctor` checks the back end.".to_owned()))
}

/// The file of the story that the user means, by its path or its id.
pub fn locate(workspace: &Workspace, given: &Path) -> Result<PathBuf> {
    let path = workspace.project.locate(given);
    let is_id = !path.exists() && given.components().count() == 1;
    let found = match given.to_str() {
        Some(id) if is_id => {
            let layout = Layout::find(&workspace.project, None)?;
            let id = id.trim_end_matches(".md");
            let listed = layout.board().and_then(|board| Ok(board.story(id)?.1.key.clone()));
            let file = layout.story_file(listed.as_deref().unwrap_or(id));
            if file.is_none() && given.extension().is_none_or(|end| end != "md") {
                let root = workspace.project.root.display();
                return Err(Error::new(format!("No file in {root} is the story {id}"))
                    .hint("Give the story's path, or the project's folder with -C."));
            }
            file
        }
        _ => None,
    };
    let path = found.unwrap_or(path);
    hold::subject(&workspace.project, &path).map(|_| path)
}
