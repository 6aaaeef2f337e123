//! A document attached to a party.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Its path, as the facilitator is shown it.
    pub name: String,
    pub text: String,
}
