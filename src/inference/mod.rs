//! The embedded engine: it reads a GGUF file and continues a prompt. It knows nothing of parties.

mod attention;
pub mod chat;
pub mod convert;
mod engine;
pub mod gguf;
mod math;
pub mod matrix;
pub mod model;
mod sampler;
pub mod vocabulary;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use engine::{Engine, Prompt};
