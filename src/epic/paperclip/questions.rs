//! A run's questions on Paperclip's board, and the status of its issue.

use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::issues::as_text;
use crate::call::Failure;
use crate::epic::supervisor::{Choice, Step, Supervisor};
use crate::text;

/// Paperclip refuses a longer question. The report above it has all the findings.
const PROMPT_CHARS: usize = 400;

/// What a person has answered on the board.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BoardAnswer {
    pub choice: Choice,
    pub note: Option<String>,
}

impl fmt::Display for BoardAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "A person has answered on Paperclip's board: {}.", self.choice.name())
    }
}

pub struct Questions {
    server: Server,
    issue: String,
}

/// A question as Paperclip keeps it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interaction {
    id: String,
    status: String,
    idempotency_key: Option<String>,
    created_by_agent_id: Option<String>,
    resolved_by_agent_id: Option<String>,
    resolved_by_user_id: Option<String>,
    #[serde(default)]
    result: Value,
}

impl Interaction {
    /// Whether we posted it, under a key that starts with `prefix`.
    fn is_ours(&self, prefix: &str) -> bool {
        self.created_by_agent_id.is_none()
            && self.idempotency_key.as_ref().is_some_and(|key| key.starts_with(prefix))
    }

    fn is_pending(&self) -> bool {
        self.status == "pending"
    }

    /// A signed-in person's choice. Words in the form's "Other" field say how to rewrite the story.
    fn answer(&self) -> Option<BoardAnswer> {
        let person = self.resolved_by_user_id.as_ref().filter(|user| *user != "local-board");
        if self.status != "answered" || person.is_none() || self.resolved_by_agent_id.is_some() {
            return None;
        }
        let given = &self.result["answers"][0];
        let words =
            given["otherText"].as_str().map(text::clean).filter(|words| !words.trim().is_empty());
        let named =
            |name: &str| Choice::ALL.into_iter().find(|choice| choice.name() == text::fold(name));
        let choice = given["optionIds"][0].as_str().or(words.as_deref()).and_then(named);
        match (choice, words) {
            (None, None) => None,
            (Some(choice), words) => {
                let note =
                    words.filter(|words| choice == Choice::Rewrite && named(words).is_none());
                Some(BoardAnswer { choice, note })
            }
            (None, note) => Some(BoardAnswer { choice: Choice::Rewrite, note }),
        }
    }
}

fn key_prefix(run: &Supervisor) -> String {
    format!("question-{}-", run.question_number())
}

impl Questions {
    pub(super) fn new(server: Server, issue: &str) -> Self {
        Self { server, issue: issue.to_owned() }
    }

    /// Those of a run that has an issue on Paperclip.
    pub async fn of(run: &Supervisor) -> Result<Option<Self>, Failure> {
        let Some(listing) = run.listing() else { return Ok(None) };
        Ok(Some(Self::new(Server::connect(&listing.server).await?, &listing.issue)))
    }

    pub fn accepts_answers(&self) -> bool {
        self.server.is_authenticated
    }

    /// Makes the board agree with the journal: the issue's status, and which question is open.
    pub async fn show(&self, run: &Supervisor) -> Result<(), Failure> {
        let status = match run.next() {
            Step::Over if run.is_stopped() => "cancelled",
            Step::Over => "done",
            Step::Ask(_) => "in_review",
            _ => "in_progress",
        };
        let waiting = run.question().map(|_| key_prefix(run));
        for old in self.posted("question-").await? {
            if old.is_pending() && !waiting.as_ref().is_some_and(|prefix| old.is_ours(prefix)) {
                self.withdraw(&old).await?;
            }
        }
        self.answer(run).await?;
        if status == "cancelled" {
            self.server.close_tasks(&self.server.open_children(&self.issue).await?).await?;
        }
        if self.server.issue(&self.issue).await?.status != status {
            self.server.change(&self.issue, json!({"status": status})).await?;
        }
        Ok(())
    }

    /// The answer to the question that waits. Without one, it sees that the question is open on
    /// the board, also after it was dismissed or was answered by someone who does not count.
    pub async fn answer(&self, run: &Supervisor) -> Result<Option<BoardAnswer>, Failure> {
        let Some(question) = run.question().filter(|_| self.accepts_answers()) else {
            return Ok(None);
        };
        let posted = self.posted(&key_prefix(run)).await?;
        let answer = posted.iter().find_map(Interaction::answer);
        if answer.is_none() && !posted.iter().any(Interaction::is_pending) {
            let options = Choice::ALL.map(|choice| {
                json!({"id": choice.name(), "label": choice.name(), "description": run.effect_of(choice)})
            });
            let new = json!({
                "kind": "ask_user_questions",
                "idempotencyKey": format!("{}{}", key_prefix(run), fastrand::u64(..)),
                "title": text::shorten(&format!("{} needs a decision", question.subject), 200),
                "resolverPolicy": "human_only", "continuationPolicy": "none",
                "payload": {"version": 1, "supersedeOnUserComment": false, "questions": [{
                    "id": "choice",
                    "prompt": text::shorten(&as_text(&text::one_line(&question.headline)), PROMPT_CHARS),
                    "helpText": "Words under Other count as rewrite, and say what to do differently.",
                    "selectionMode": "single", "required": true, "options": options,
                }]},
            });
            self.server.post(&format!("/issues/{}/interactions", self.issue), new).await?;
        }
        Ok(answer)
    }

    /// False also while the server cannot be reached.
    pub async fn is_answered(&self, run: &Supervisor) -> bool {
        self.answer(run).await.is_ok_and(|answer| answer.is_some())
    }

    /// Closes the question that waits, since it is being answered here. If a person on the board
    /// was first, it gives their answer.
    pub async fn close(&self, run: &Supervisor) -> Result<Option<BoardAnswer>, Failure> {
        if run.question().is_none() {
            return Ok(None);
        }
        let mut withdrawn = Ok(());
        for open in self.posted(&key_prefix(run)).await?.iter().filter(|one| one.is_pending()) {
            // This fails if an answer has come since we looked.
            withdrawn = withdrawn.and(self.withdraw(open).await);
        }
        match self.posted(&key_prefix(run)).await?.iter().find_map(Interaction::answer) {
            None => withdrawn.map(|()| None),
            first => Ok(first),
        }
    }

    async fn posted(&self, prefix: &str) -> Result<Vec<Interaction>, Failure> {
        if !self.accepts_answers() {
            return Ok(Vec::new());
        }
        let mut all: Vec<Interaction> =
            self.server.get(&format!("/issues/{}/interactions", self.issue)).await?;
        all.retain(|one| one.is_ours(prefix));
        Ok(all)
    }

    async fn withdraw(&self, question: &Interaction) -> Result<(), Failure> {
        let path = format!("/issues/{}/interactions/{}/cancel", self.issue, question.id);
        self.server.post(&path, json!({"reason": "It was settled in the project's folder."})).await
    }
}
