//! An epic run as plain lines: reports on stdout, progress and warnings on stderr.

use std::fmt::Display;

use tokio::sync::mpsc::UnboundedReceiver;

use super::output;
use crate::backend::Progress;
use crate::epic::runner::{Run, RunUpdate, Setup};
use crate::epic::supervisor::{Kind, Plan, Remark, Report, Role, Supervisor, duration};
use crate::error::Result;
use crate::session::Signals;
use crate::text::count;

pub struct Lines {
    verbose: bool,
    /// Held until it is whole, since a failed attempt's words are withdrawn.
    speech: String,
}

impl Lines {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, speech: String::new() }
    }

    /// Until the run ends or asks, or a signal comes.
    pub async fn follow(
        &mut self,
        run: &mut Run,
        updates: &mut UnboundedReceiver<RunUpdate>,
    ) -> Result<()> {
        let mut signals = Signals::new()?;
        let mut driving = std::pin::pin!(run.drive());
        loop {
            tokio::select! {
                biased;
                () = signals.recv() => return Ok(()),
                Some(update) = updates.recv() => self.print(update),
                driven = &mut driving => return driven,
            }
        }
    }

    pub fn catch_up(&mut self, updates: &mut UnboundedReceiver<RunUpdate>) {
        while let Ok(update) = updates.try_recv() {
            self.print(update);
        }
    }

    pub fn report(&self, report: &Report) {
        // An error ends the command, and is printed then. With stdout gone the run still matters.
        if !matches!(report, Report::Error { .. }) {
            let _ = output::line(report);
        }
    }

    fn print(&mut self, update: RunUpdate) {
        if !matches!(
            update,
            RunUpdate::Progress(Progress::Text(_) | Progress::Withdrawn) | RunUpdate::Words(_)
        ) {
            // Indented, so that no line of a reply can pass for one of ours.
            std::mem::take(&mut self.speech)
                .lines()
                .for_each(|line| output::warn(format_args!("    | {line}")));
        }
        match update {
            RunUpdate::Remark(Remark::Report(report)) => self.report(&report),
            RunUpdate::Remark(Remark::Signal(signal)) => drop(output::line(signal)),
            RunUpdate::Remark(Remark::Task { title, worker }) => {
                note(format_args!("{title} ({worker})"))
            }
            RunUpdate::Remark(Remark::Warning(words))
            | RunUpdate::Progress(Progress::Notice(words)) => note(words),
            RunUpdate::Progress(Progress::Retrying { cause, .. }) => {
                note(format_args!("Trying again: {cause}"))
            }
            _ if !self.verbose => {}
            RunUpdate::Remark(Remark::Detail(words))
            | RunUpdate::Progress(Progress::Status(words)) => note(words),
            RunUpdate::Speaker(speaker) => output::warn(format_args!("    {speaker}:")),
            RunUpdate::Words(words) => self.speech = words,
            RunUpdate::Progress(Progress::Text(more)) => self.speech += &more,
            RunUpdate::Progress(Progress::Withdrawn) => self.speech.clear(),
            RunUpdate::Progress(Progress::Download { .. } | Progress::Fallback)
            | RunUpdate::State(_)
            | RunUpdate::Board(_) => {}
        }
    }
}

pub fn note(words: impl Display) {
    output::warn(format_args!("{} {words}", chrono::Local::now().format("%H:%M:%S")));
}

pub fn nothing_to_do(plan: &Plan) -> String {
    ["Nothing to do: no open work is left.".to_owned()]
        .into_iter()
        .chain(left_out(plan))
        .collect::<Vec<_>>()
        .join("\n")
}

/// What `--dry-run` prints.
pub fn plan(setup: &Setup, unfinished: Option<&Supervisor>) -> String {
    let (plan, policy) = (&setup.start.plan, &setup.start.policy);
    let listed = |steps: Vec<Kind>| -> String {
        let name = |kind: Kind| match kind.role(policy) {
            Role::Party => format!("{} party", kind.name()),
            _ => kind.name().to_owned(),
        };
        let commit = policy.commit.then(|| "commit".to_owned());
        steps.into_iter().map(name).chain(commit).collect::<Vec<_>>().join(", ")
    };
    let mut lines = vec![format!(
        "Dry run: {} and {}, from {}. Roughly {}.",
        count(plan.epics.len(), "epic"),
        count(plan.stories().count(), "story"),
        setup.start.layout,
        duration(plan.estimate())
    )];
    if let Some(earlier) = unfinished {
        lines.push("This goes on with an unfinished run, and keeps that run's flags.".to_owned());
        lines.extend(
            earlier.question().map(|question| format!("It waits for a decision: {question}")),
        );
    }
    for epic in &plan.epics {
        lines.push(format!("\nEpic {}", epic.id));
        lines.extend(
            epic.stories
                .iter()
                .map(|story| format!("  {}: {}", story.key, listed(story.steps(policy)))),
        );
        lines.extend(
            (!epic.is_partial).then(|| format!("  to close it: {}", listed(epic.steps(policy)))),
        );
    }
    lines.push(format!("\nDev worker: {}\nQA engineer: {}", setup.dev.name(), setup.qa.name()));
    lines.push(format!(
        "Tests: {}",
        setup
            .workspace
            .settings
            .epic
            .test_command
            .as_deref()
            .unwrap_or("none; give --test-command")
    ));
    lines.extend(
        setup.workspace.settings.epic.paperclip.as_ref().map(|url| format!("Paperclip: {url}")),
    );
    for (kind, cast) in &setup.casts {
        let names: Vec<_> = cast.iter().map(|guest| guest.label.as_str()).collect();
        lines.push(format!(
            "{} party, on {}: {}",
            kind.title(),
            setup.party_backend.name(),
            names.join(", ")
        ));
    }
    lines.extend(left_out(plan));
    lines.join("\n")
}

fn left_out(plan: &Plan) -> impl Iterator<Item = String> {
    [("Done by their files", &plan.done_already), ("Left alone", &plan.left)]
        .into_iter()
        .filter(|(_, keys)| !keys.is_empty())
        .map(|(why, keys)| format!("{why}: {}", keys.join(", ")))
}
