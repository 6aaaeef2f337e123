//! What `kickoff`, `review`, `diagnose` and `retro` share: the cast, the discussion as it
//! happens, the records' paths, and last the signal.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::lines::{Lines, Spoken};
use super::{Global, output, trust};
use crate::backend::{Backends, Progress, Spec};
use crate::call::Failure;
use crate::config::Workspace;
use crate::epic::layout::Layout;
use crate::epic::parties::{Outcome, StoryKind};
use crate::epic::story_session as story;
use crate::epic::story_session::{Host, Update};
use crate::error::{Error, Exit, Result};
use crate::roster::Guest;
use crate::session::Signals;

#[derive(Debug, clap::Args)]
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
}

pub struct Venue {
    pub workspace: Workspace,
    pub backends: Backends,
    backend: Spec,
    cast: Vec<Guest>,
    shown: bool,
    pub watch: Box<dyn FnMut(Update)>,
}

impl Args {
    /// Gathers the cast and does `work` with it, until that ends or the user interrupts it.
    pub fn hold(
        &self,
        global: &Global,
        mut workspace: Workspace,
        kind: StoryKind,
        work: impl AsyncFnOnce(&mut Venue) -> Result<Exit>,
    ) -> Result<Exit> {
        if let Some(seconds) = global.timeout {
            workspace.set("party.kickoff.timeout", seconds)?;
            workspace.set("party.review.timeout", seconds)?;
        }
        let cast = story::cast(&workspace, kind, &self.party_agents)?;
        trust::confirm(&mut workspace, &cast)?;
        super::block_on(async {
            let mut signals = Signals::new()?;
            let mut venue = Venue {
                backends: workspace.backends()?,
                backend: workspace.default_backend()?,
                shown: self.shown(),
                watch: Box::new(self.watcher()),
                workspace,
                cast,
            };
            let exit = tokio::select! {
                exit = work(&mut venue) => exit,
                () = signals.recv() => Err(Error { exit: Exit::Interrupted, ..Error::new("\nInterrupted; the party that was under way left no record") }),
            };
            venue.backends.close().await;
            exit
        })
    }

    /// Whether the discussion is printed as it happens.
    fn shown(&self) -> bool {
        self.verbose || (!self.quiet && std::io::stdout().is_terminal())
    }

    fn watcher(&self) -> impl FnMut(Update) + 'static {
        let (shown, quiet) = (self.shown(), self.quiet);
        let (mut lines, mut spoken, mut speaker): (Lines, Spoken, String) = Default::default();
        let mut show = move |update: Update| -> Result<()> {
            match update {
                Update::Warning(words) => {
                    spoken.withdraw()?;
                    output::warn(words);
                }
                Update::Progress(Progress::Status(_)) if quiet => {}
                Update::Progress(progress) => lines.progress(&progress),
                Update::Act(title) if shown => output::line(format_args!("\n== {title} =="))?,
                Update::Act(title) if !quiet => output::warn(title),
                Update::Speaking(label) => speaker = label,
                Update::Words(so_far) if shown => spoken.update(&speaker, &so_far)?,
                Update::Said(words) if shown => spoken.finish(&speaker, &words)?,
                _ => {}
            }
            Ok(())
        };
        // The party is worth finishing for its record, even with nobody left to watch.
        move |update: Update| drop(show(update))
    }
}

impl Venue {
    pub fn host(&mut self) -> Host<'_> {
        Host {
            workspace: &self.workspace,
            backends: &mut self.backends,
            backend: &self.backend,
            cast: &self.cast,
            report: &mut self.watch,
        }
    }

    /// Writes the records and names their files. One that cannot be written is printed instead.
    pub fn write(&mut self, outcome: &Outcome) -> Result<()> {
        if outcome.usage.total() > 0 {
            (self.watch)(Update::Progress(Progress::Status(format!(
                "Used {} tokens",
                outcome.usage.total()
            ))));
        }
        let mut written = Ok(());
        for record in &outcome.records {
            match story::write(&self.workspace.project, record) {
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
    pub fn finish(&mut self, outcome: Outcome) -> Result<Exit> {
        self.write(&outcome)?;
        if let Some(failure) = outcome.failure {
            return Err(not_held(failure));
        }
        if !self.shown && !outcome.brief.is_empty() {
            // Indented, so that no model's line can pass for a signal.
            output::line(format_args!("  {}", outcome.brief.replace('\n', "\n  ")))?;
        }
        output::line(outcome.signal)?;
        Ok(Exit::Done)
    }
}

pub fn not_held(failure: Failure) -> Error {
    let error = Error::new(format!("The party could not be held: {}", failure.cause));
    error.hint(
        failure
            .remedy
            .unwrap_or("`gaia-party doctor` checks the back end.".to_owned()),
    )
}

/// The file of the story that the user means, by its path or its id.
pub fn locate(workspace: &Workspace, given: &Path) -> Result<PathBuf> {
    let path = workspace.project.locate(given);
    let is_id = !path.exists() && given.components().count() == 1;
    let found = match given.to_str().filter(|_| is_id) {
        Some(id) => {
            let layout = Layout::find(&workspace.project, None)?;
            let id = id.trim_end_matches(".md");
            let listed = layout
                .board()
                .and_then(|board| Ok(board.story(id)?.1.key.clone()));
            let file = layout.story_file(listed.as_deref().unwrap_or(id));
            if file.is_none() && given.extension().is_none_or(|end| end != "md") {
                let root = workspace.project.root.display();
                return Err(Error::new(format!("No file in {root} is the story {id}"))
                    .hint("Give the story's path, or the project's folder with -C."));
            }
            file
        }
        None => None,
    };
    let path = found.unwrap_or(path);
    story::subject(&workspace.project, &path).map(|_| path)
}
