//! Where replies come from. Every call runs in a child process.

mod wire;

pub use wire::Progress;
