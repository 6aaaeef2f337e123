//! `gaia-party resume`

use std::io::{self, IsTerminal};

use super::run::{self, OutputArgs};
use super::{Global, block_on, output, party, trust};
use crate::error::{Exit, Result};
use crate::session::{Mode, Session, Signals};
use crate::text;

#[derive(Debug, clap::Args)]
#[group(id = "resume")]
pub struct Args {
    /// The party's id, as `list` shows it; a part of it is enough
    id: Option<String>,
    /// Lines instead of the full screen
    #[arg(long, conflicts_with_all = ["json", "no_save", "output"])]
    plain: bool,
    #[command(flatten)]
    report: OutputArgs,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let report = &args.report;
    let on_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let attended =
        args.plain || (on_terminal && !report.json && !report.no_save && report.output.is_none());
    let mut workspace = global.workspace()?;
    trust::confirm(&mut workspace, &[])?;
    block_on(async {
        let session = Session::resume(
            workspace,
            args.id.as_deref(),
            if attended { Mode::Attended } else { report.mode()? },
        )?;
        if attended {
            return party::attend(session, args.plain).await;
        }
        let topic = text::shorten(&text::one_line(session.party().topic()), 80);
        output::warn(format_args!("Resuming {} on {}: {topic}", session.id(), session.backend()));
        run::unattended(Signals::new()?, session, report.json).await
    })
}
