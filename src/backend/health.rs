//! What can be learnt of a back end for free: no model is asked, and none is downloaded.

use crate::call::Failure;

#[derive(Debug, Clone, PartialEq)]
pub struct Health {
    /// What was found, in a line.
    pub found: String,
    /// What may go wrong, though a party can start.
    pub doubts: Vec<Failure>,
}

impl Health {
    pub(super) fn new(found: impl Into<String>) -> Self {
        Self { found: found.into(), doubts: Vec::new() }
    }

    pub(super) fn doubt(&mut self, cause: impl Into<String>, remedy: impl Into<String>) {
        self.doubts.push(Failure::new(crate::call::FailureKind::Setup, cause).remedy(remedy));
    }
}
