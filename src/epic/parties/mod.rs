//! The four story parties: what is asked of whom, and what the answers come to.

mod answer;
pub mod window;

pub use answer::{Answer, Finding, Severity, Verdict};
