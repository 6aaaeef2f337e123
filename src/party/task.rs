//! The calls that a party can ask for.

use serde::{Deserialize, Serialize};

/// The moderator's label.
pub const GAIA: &str = "Gaia";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    Turn {
        speaker: String,
    },
    /// One guest answers the facilitator: in the room, or one to one after the closing.
    Answer {
        speaker: String,
        question: String,
    },
    /// The question at this index of a story party's round.
    Question {
        speaker: String,
        index: usize,
    },
    Summary {
        round: u32,
    },
    Vote {
        speaker: String,
    },
    /// One guest scores every option or, given a cell, one option on one criterion.
    Score {
        speaker: String,
        cell: Option<(usize, usize)>,
    },
    /// Gaia's answer in the workshop's phase at this index.
    Phase {
        index: usize,
    },
    Closing,
    Draft {
        workflow: Workflow,
        idea: String,
    },

    // A small moderator makes a summary, a closing or a draft in these parts, one question each.
    Gist {
        turn: usize,
    },
    Takeaway,
    Action {
        owner: String,
    },
    Section {
        index: usize,
    },
}

impl Task {
    pub fn speaker(&self) -> &str {
        match self {
            Self::Turn { speaker }
            | Self::Answer { speaker, .. }
            | Self::Question { speaker, .. }
            | Self::Score { speaker, .. }
            | Self::Vote { speaker } => speaker,
            _ => GAIA,
        }
    }

    /// Whether the reply is something said in the room.
    pub fn is_speech(&self) -> bool {
        matches!(self, Self::Turn { .. } | Self::Answer { .. } | Self::Question { .. })
    }

    pub fn is_part(&self) -> bool {
        matches!(
            self,
            Self::Gist { .. } | Self::Takeaway | Self::Action { .. } | Self::Section { .. }
        )
    }

    /// What the speaker is doing: "Gaia is summing up".
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Turn { .. } | Self::Question { .. } => "speaking",
            Self::Answer { .. } => "answering",
            Self::Summary { .. } | Self::Gist { .. } => "summing up",
            Self::Vote { .. } => "voting",
            Self::Score { .. } => "scoring",
            Self::Phase { .. } => "preparing the next step",
            Self::Closing | Self::Takeaway | Self::Action { .. } => "writing the closing",
            Self::Draft { .. } | Self::Section { .. } => "drafting",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Workflow {
    Prd,
    QuickSpec,
}

impl Workflow {
    pub fn title(self) -> &'static str {
        match self {
            Self::Prd => "PRD",
            Self::QuickSpec => "Quick spec",
        }
    }

    /// Each section's heading, what it holds, and the words with which a small model starts it.
    pub(super) fn sections(self) -> &'static [(&'static str, &'static str, &'static str)] {
        match self {
            Self::Prd => &[
                ("Problem", "the problem, and who has it", "The problem is that"),
                ("Goals", "the goals, and how success is measured", "The goal is to"),
                ("Requirements", "what the product must do", "The product must"),
                ("Out of scope", "what is left out for now", "For now, we will not"),
                (
                    "Risks and open questions",
                    "the objections and unknowns that remain",
                    "The main risk is",
                ),
            ],
            Self::QuickSpec => &[
                ("Change", "what changes, and why", "The change is to"),
                ("Steps", "the steps to make it", "The first step is to"),
                ("Acceptance criteria", "how to check that it works", "It is done when"),
                (
                    "Risks and open questions",
                    "the objections and unknowns that remain",
                    "The main risk is",
                ),
            ],
        }
    }
}
