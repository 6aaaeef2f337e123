//! Where replies come from. Every call runs in a child process.

mod agent;
mod attempt;
mod backends;
mod command;
mod configured_command;
mod fault;
mod frames;
mod health;
mod http;
#[cfg(feature = "local")]
mod local;
mod model_size;
mod nesting;
mod offers;
mod process;
mod spec;

mod embedded_client;
mod wire;

use async_trait::async_trait;

use crate::call::{Call, Capabilities, Failure};
use attempt::{Limit, Outcome, Reporter};
use health::Health;

pub use agent::delegated;
pub use agent::storage::home as program_folder;
pub use backends::{Backends, Options};
pub use configured_command::run_command;
pub use http::client::{http_client, retry_after, root_cause};
pub use http::environment::{address_variables, key_variables};
pub use http::fork_server::serve as serve_http;
#[cfg(feature = "local")]
pub use local::serve as serve_local;
pub use model_size::PROGRAM;
pub use nesting::is_inside_a_party;
pub use offers::{Offer, offers};
pub use process::reaper::reap;
pub use process::{confined, this_program};
pub use spec::Spec;
pub use wire::{MODE_B_FALLBACK, Progress};

/// One way of getting replies. [`Backends`] adds what is true of all of them.
#[async_trait(?Send)]
trait Backend {
    /// Gets ready for calls, and spends nothing.
    async fn prepare(
        &mut self,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Capabilities, Failure>;

    /// Looks for faults without asking a model.
    async fn examine(&self) -> Result<Health, Failure>;

    /// Makes one attempt at a call.
    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome;

    /// Ends what is still running, and deletes what was stored for us.
    async fn close(&mut self) {}
}
