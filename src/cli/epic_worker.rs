//! `gaia-party epic worker`

use std::net::SocketAddr;

use tokio::net::TcpListener;

use super::epic_lines::note;
use super::{Global, block_on, output, trust};
use crate::backend::Progress;
use crate::epic::paperclip::Host;
use crate::epic::runner::Lock;
use crate::error::{Context, Error, Exit, Result};
use crate::session::Signals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where Paperclip calls it; 0.0.0.0:7411 takes calls from other machines
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7411")]
    listen: SocketAddr,
    /// The git remote through which the tasks and their results travel
    #[arg(long, value_name = "REMOTE")]
    scratch_remote: Option<String>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    workspace.set_given([("epic.scratch_remote", args.scratch_remote.clone())])?;
    trust::confirm(&mut workspace, &[])?;
    let remote = workspace.settings.epic.scratch_remote.clone().ok_or_else(|| {
        Error::usage("A worker gets its tasks through a git remote, and none is named")
            .hint("Give --scratch-remote NAME, the same repository that `epic run` is given.")
    })?;
    let _lock = Lock::take(&workspace.project)?;
    block_on(async {
        let mut report = |progress: Progress| {
            if let Progress::Notice(words) = progress {
                note(words);
            }
        };
        let mut host = Host::open(&workspace, &remote, &mut report).await?;
        let cannot_listen = format!("Cannot listen on {}", args.listen);
        let listener = TcpListener::bind(args.listen).await.context(&cannot_listen)?;
        let mut signals = Signals::new()?;
        output::line(format_args!(
            "Waiting for Paperclip on http://{}",
            listener.local_addr().context(&cannot_listen)?
        ))?;
        let say = |words: String| note(words);
        let served = tokio::select! {
            served = host.serve(listener, &say) => served.map(|()| Exit::Done),
            () = signals.recv() => Err(Error::interrupted()),
        };
        host.close().await;
        served
    })
}
