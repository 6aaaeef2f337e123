//! What a transcript holds, whichever way it is written.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    /// The first topic, on one line. Later ones are notes within the rounds.
    pub topic: String,
    /// `YYYY-MM-DD`.
    pub date: String,
    pub participants: Vec<String>,
    pub rounds: Vec<Round>,
    /// The takeaways, as Markdown.
    pub summary: String,
    /// Decisions, dissent and votes: the `###` sections under Summary.
    pub sections: Vec<Section>,
    pub action_items: Vec<ActionItem>,
    /// One-to-one talk after the closing, under a last heading `## Follow-up` where there was any.
    pub follow_up: Vec<Entry>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Round {
    pub number: u32,
    /// In the order spoken; what is said at a check-in follows the summary.
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Turn {
        speaker: String,
        text: String,
    },
    Facilitator(String),
    /// A failed turn, a change of topic, a guest's arrival: a `>` line, with any detail on the next.
    Note(String),
    /// The moderator's summary of the round.
    Summary(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub title: String,
    /// Markdown.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActionItem {
    /// A participant's label; `None` for an item that nobody has taken on.
    pub owner: Option<String>,
    /// One line.
    pub action: String,
    pub done: bool,
}
