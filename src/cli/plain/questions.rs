//! The numbered choices of a plain party, and the questions that follow from them. Each comes to
//! a command that could have been typed.

use std::path::PathBuf;

use crate::party::Waiting;
use crate::text;

#[derive(Debug)]
pub enum Question {
    Topic,
    Guest,
    Workflow,
    OtherPath,
    DraftPath(PathBuf),
    SaveFirst,
}

pub fn menu(waiting: &Waiting) -> String {
    match waiting {
        Waiting::CheckIn(message) => format!(
            "Gaia: {message}\n  1 Continue (Enter)   2 Change topic   3 Ask one guest to elaborate   4 Wrap up   5 Vote"
        ),
        Waiting::Closed => {
            "  1 Save transcript   2 Follow up with one guest   3 Start a workflow   4 Finish\n\
             Action items can be changed first: /edit, /assign, /drop, /add."
                .to_owned()
        }
        _ => "The party waits. Enter goes on; /wrap wraps up.".to_owned(),
    }
}

/// The command that a line stands for, or the question that it raises.
pub fn choose(waiting: Option<&Waiting>, line: &str) -> Result<String, Question> {
    let command = match (waiting, text::fold(line).as_str()) {
        (Some(Waiting::CheckIn(_)), "1") => "/continue",
        (Some(Waiting::CheckIn(_)), "2" | "change topic") => return Err(Question::Topic),
        (Some(Waiting::CheckIn(_)), "3" | "ask" | "elaborate")
        | (Some(Waiting::Closed), "2" | "follow up") => {
            return Err(Question::Guest);
        }
        (Some(Waiting::CheckIn(_)), "4") => "/wrap",
        (Some(Waiting::CheckIn(_)), "5") => "/vote",
        (Some(Waiting::Closed), "1") => "/save",
        (Some(Waiting::Closed), "3") => return Err(Question::Workflow),
        (Some(Waiting::Closed), "4" | "finish") => "/quit",
        _ => line,
    };
    Ok(command.to_owned())
}

pub fn declines(answer: &str) -> bool {
    ["n", "no"].contains(&text::fold(answer).as_str())
}

impl Question {
    pub fn prompt(&self) -> String {
        match self {
            Self::Topic => "What is the new topic?".to_owned(),
            Self::Guest => "Give the guest's name, and your question if you have one.".to_owned(),
            Self::Workflow => {
                "1 for a PRD or 2 for a quick spec, and then the idea if it is not the topic."
                    .to_owned()
            }
            Self::OtherPath => {
                "The party is kept. Give another folder or file to save it in.".to_owned()
            }
            Self::DraftPath(path) => format!(
                "Save this draft as {}? Enter agrees; or give another path, or n.",
                path.display()
            ),
            Self::SaveFirst => "Save the transcript first? [Y/n]".to_owned(),
        }
    }

    /// `None` for an answer that backs out.
    pub fn command(&self, answer: &str) -> Option<String> {
        let is_command = answer.starts_with('/') && !matches!(self, Self::OtherPath);
        Some(
            match (self, answer.split_at(answer.chars().next()?.len_utf8())) {
                _ if is_command || answer == "/quit" => answer.to_owned(),
                (Self::Topic, _) => format!("/topic {answer}"),
                (Self::Guest, _) => format!("@{answer}"),
                (Self::Workflow, ("1", idea)) => format!("/gaia-create-prd {idea}"),
                (Self::Workflow, ("2", idea)) => format!("/gaia-quick-spec {idea}"),
                (Self::OtherPath, _) => format!("/save {answer}"),
                _ => return None,
            },
        )
    }
}
