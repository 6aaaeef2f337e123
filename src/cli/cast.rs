//! `gaia-party cast`

use super::lines::{Detail, Lines};
use super::{Global, block_on, output, proposals, trust};
use crate::config::Workspace;
use crate::error::{Exit, Result};
use crate::session::casting::{Caster, Proposed};
use crate::store::documents;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The decision, in quotation marks
    topic: String,
    /// A document, folder or glob that tells Gaia more; can be repeated
    #[arg(long, value_name = "FILE_OR_GLOB")]
    context: Vec<String>,
    /// Write the stakeholders without asking
    #[arg(long)]
    yes: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    let attached =
        documents::attach(&workspace.project, &args.context, documents::NamedBy::Person)?;
    attached.warnings.iter().for_each(output::warn);
    let proposed = propose(&mut workspace, async |caster| {
        caster.for_topic(&args.topic, &attached.documents).await
    })?;
    proposals::settle(&workspace, proposed, !args.yes)
}

/// Has Gaia's back end do the `casting`, with its progress on stderr.
pub fn propose(
    workspace: &mut Workspace,
    casting: impl AsyncFnOnce(&mut Caster) -> Result<Proposed>,
) -> Result<Proposed> {
    trust::confirm(workspace, &[])?;
    let lines = std::cell::RefCell::new(Lines::new(Detail::Rounds));
    let tell = |progress| lines.borrow_mut().progress(&progress);
    block_on(async {
        let mut caster = Caster::new(workspace, &tell)?;
        let proposed = casting(&mut caster).await;
        caster.close().await;
        proposed
    })
}
