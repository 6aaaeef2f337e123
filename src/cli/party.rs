//! `gaia-party [TOPIC]`: a party with its facilitator.

use std::io::{self, IsTerminal};

use super::gathering::{self, Gathering};
use super::{Global, block_on, output, plain};
use crate::config::Workspace;
use crate::error::{Error, Exit, Result};
use crate::roster;
use crate::session::Session;
use crate::tui::{self, Farewell, NewParty, Start};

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
        if self.topic.is_none() && !self.plain && self.gathering.is_empty() {
            Ok(())
        } else {
            Err(Error::usage("A topic or a party flag stands before the command")
        .hint("Put the command first, as in `gaia-party run \"TOPIC\" --all`, and a topic in quotation marks."))
        }
    }

    /// A lone lower-case word near a command's name is more likely that than a topic.
    fn refuse_a_mistyped_command(&self) -> Result<()> {
        let lone = |word: &&str| {
            word.chars().all(|c| c.is_ascii_lowercase()) && !self.plain && self.gathering.is_empty()
        };
        let Some(word) = self.topic.as_deref().filter(lone) else {
            return Ok(());
        };
        let command = super::command();
        let names = command.get_subcommands().map(clap::Command::get_name);
        roster::suggest(word, names).map_or(Ok(()), |near| {
            Err(Error::usage(format!("There is no command {word}"))
                .hint(format!("{near} If it is your topic, give it a capital letter.")))
        })
    }
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    args.refuse_a_mistyped_command()?;
    let gathering =
        args.gathering.gather(global, args.topic.as_deref().unwrap_or_default(), true)?;
    if is_plain(args.plain) {
        return block_on(async { plain::attend(plain::open(gathering).await?).await });
    }
    let Gathering { workspace, roster, plan, notices, .. } = gathering;
    block_on(full_screen(workspace, Start::New(Box::new(NewParty { roster, plan, notices }))))
}

/// Whether the facilitator gets lines, by their wish or for want of a terminal that can do more.
pub fn is_plain(asked: bool) -> bool {
    asked
        || !io::stdin().is_terminal()
        || !io::stdout().is_terminal()
        || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb")
}

/// Goes on with a party that is under way.
pub async fn attend(session: Session, plain: bool) -> Result<Exit> {
    if is_plain(plain) {
        plain::attend(session).await
    } else {
        full_screen(session.workspace(), Start::Ready(session)).await
    }
}

pub async fn full_screen(workspace: Workspace, start: Start) -> Result<Exit> {
    let Farewell { exit, lines, warnings } = tui::run(workspace, start).await?;
    warnings.iter().for_each(output::warn);
    match lines.iter().try_for_each(output::line) {
        // An interruption may be the terminal's closing, and then nothing can be written.
        Err(error) if exit == Exit::Done => Err(error),
        _ => Ok(exit),
    }
}
