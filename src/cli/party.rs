//! `gaia-party [TOPIC]`: a party with its facilitator.

use super::gathering::{self, Gathering};
use super::{Global, block_on, plain};
use crate::error::{Error, Exit, Result};
use crate::runtime::Session;

#[derive(Debug, clap::Args)]
#[group(id = "party")]
pub struct Args {
    /// What to discuss, in quotation marks
    topic: Option<String>,
    /// Lines instead of the full screen, for screen readers and dumb terminals
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    gathering: gathering::Args,
}

impl Args {
    /// A command has flags of its own, and would silently miss these.
    pub fn refuse_before_a_command(&self) -> Result<()> {
        match self.topic.is_none() && !self.plain && self.gathering.is_empty() {
            true => Ok(()),
            false => Err(Error::usage("A topic or a party flag stands before the command")
                .hint("Put the command first, as in `gaia-party run \"TOPIC\" --all`, and a topic in quotation marks.")),
        }
    }
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let gathering: Gathering = args
        .gathering
        .gather(global, args.topic.as_deref().unwrap_or_default())?;
    attend(plain::open(gathering)?, args.plain)
}

/// Whether the facilitator gets lines, by their wish or for want of a terminal that can do more.
pub fn is_plain(asked: bool) -> bool {
    asked || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb")
}

/// Goes on with a party that is under way.
pub fn attend(session: Session, _plain: bool) -> Result<Exit> {
    block_on(plain::attend(session))
}
