//! Epic runs on Paperclip, which wakes the dev worker and QA, books their cost and shows the run to
//! people. The supervisor and its journal remain the only record of what has happened.

mod api;
mod company;
mod host;
mod issues;
mod opencode;
mod outage;
mod questions;
mod run_issue;
mod scratch;
mod worker;

pub use api::Server;
pub use company::{Company, agent_states, check_roles};
pub use host::Host;
pub use questions::{BoardAnswer, Questions};
pub use run_issue::RunIssue;
pub use scratch::ScratchRemote;
pub use worker::PaperclipWorker;

use crate::store::withheld;

const KEY: &str = "PAPERCLIP_API_KEY";
/// What Paperclip shows to a worker on another machine, to prove who is calling.
const TOKEN: &str = "GAIA_PARTY_WORKER_TOKEN";
const SHORTEST_TOKEN: usize = 32;

/// Keeps both keys from the tests, the hooks and the workers. Call it before any thread is started.
pub fn withhold_keys() {
    [KEY, TOKEN].into_iter().for_each(withheld::withhold);
}

fn worker_token() -> crate::error::Result<String> {
    let is_fit = |token: &String| {
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())
    };
    withheld::key(TOKEN).filter(is_fit).ok_or_else(|| {
        crate::error::Error::new(format!("A worker on another machine needs a secret of at least {SHORTEST_TOKEN} characters in {TOKEN}"))
            .hint("Make one with `openssl rand -hex 32`, and set it for both `epic run` and `epic worker`.")
    })
}
