//! `gaia-party run`: a party with no questions.

use std::path::PathBuf;

use super::gathering::{self, Gathering};
use super::lines::{self, Lines};
use super::{Global, block_on, output, trust};
use crate::cli::lines::Detail;
use crate::error::{Context, Exit, Result};
use crate::party::messages;
use crate::session::{Mode, Session, Signals, Update};

#[derive(Debug, clap::Args)]
#[group(id = "run")]
pub struct Args {
    /// What to discuss, in quotation marks [default with --follow: the earlier topic]
    #[arg(required_unless_present = "follow")]
    topic: Option<String>,
    #[command(flatten)]
    report: OutputArgs,
    #[command(flatten)]
    gathering: gathering::Args,
}

/// What becomes of an unattended party.
#[derive(Debug, Clone, clap::Args)]
pub struct OutputArgs {
    /// Save no transcript, and delete the journal once the party ends
    #[arg(long)]
    pub no_save: bool,
    /// Save the transcript in this folder or new file instead
    #[arg(short, long, value_name = "PATH", conflicts_with = "no_save")]
    pub output: Option<PathBuf>,
    /// Print one JSON event a line
    #[arg(long)]
    pub json: bool,
}

impl OutputArgs {
    pub fn mode(&self) -> Result<Mode> {
        let output = self
            .output
            .as_ref()
            .map(std::path::absolute)
            .transpose()
            .context("Cannot use that path")?;
        Ok(Mode::Unattended { output, no_save: self.no_save })
    }
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let Gathering { mut workspace, roster, mut plan, earlier_topic, .. } =
        args.gathering.gather(global, args.topic.as_deref().unwrap_or_default(), false)?;
    plan.topic = args.topic.clone().or(earlier_topic).unwrap_or_default();
    plan.rounds =
        plan.rounds.or(workspace.origin_of("rounds").and(Some(workspace.settings.rounds)));
    if !plan.guests.is_empty() {
        trust::confirm(&mut workspace, &plan.guests)?;
    }
    block_on(async {
        unattended(
            Signals::new()?,
            Session::start(workspace, &roster, plan, args.report.mode()?)?,
            args.report.json,
        )
        .await
    })
}

/// Prints a party until it has reached its end, and last the path where it was saved.
pub async fn unattended(mut signals: Signals, session: Session, json: bool) -> Result<Exit> {
    let mut lines = Lines::new(if json { Detail::Events } else { Detail::Discussion });
    let follow = async {
        loop {
            match session.next().await? {
                Update::Waiting { .. } => return Ok(()),
                update => lines.show(&update)?,
            }
        }
    };
    let ending = tokio::select! {
        biased;
        () = signals.recv() => Err(lines::interrupted(&session)),
        ending = follow => ending,
    };
    let (aftermath, party) = (session.close(ending.as_ref().err()).await, session.party());
    lines.break_off()?;
    if ending.is_ok() {
        output::warn(format_args!("{} ({})", messages::thanks(&party), party.total_spent()));
    }
    if let (Some(path), false) = (aftermath.written.last(), json) {
        output::line(format_args!("\n{}", path.display()))?;
    }
    ending.map(|()| Exit::Done)
}
