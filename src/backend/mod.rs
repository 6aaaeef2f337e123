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
mod offers;
mod process;
mod spec;

mod wire;
mod worker;

pub use backends::{Backends, MODE_B_FALLBACK, Options};
pub use configured_command::run_command;
pub use http::address_variables;
pub use http::child::serve as serve_http;
#[cfg(feature = "local")]
pub use local::serve as serve_local;
pub use offers::{Offer, offers};
pub use process::reaper::reap;
pub use process::this_program;
pub use spec::Spec;
pub use wire::Progress;
