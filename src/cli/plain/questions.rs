//! The numbered choices of a plain party, and the questions that follow from them. Each comes to
//! a command that could have been typed.

use std::path::PathBuf;

use crate::party::{Cue, Waiting};
use crate::session::Choice;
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

/// The choices that get a number, in the order of their numbers, with their labels.
const NUMBERED: [(Choice, &str); 10] = [
    (Choice::Continue, "Continue (Enter)"),
    (Choice::TryAgain, "Try again (Enter)"),
    (Choice::Save, "Save transcript"),
    (Choice::Topic, "Change topic"),
    (Choice::Ask, "Ask one to elaborate"),
    (Choice::FollowUp, "Follow up with one guest"),
    (Choice::Workflow, "Start a workflow"),
    (Choice::WrapUp, "Wrap up"),
    (Choice::Vote, "Vote"),
    (Choice::Finish, "Finish"),
];

fn numbered(
    reason: &Waiting,
    choices: &[Choice],
) -> impl Iterator<Item = (usize, (Choice, &'static str))> {
    let has_menu = matches!(reason, Waiting::CheckIn(_) | Waiting::Closed);
    (1..).zip(NUMBERED.into_iter().filter(move |(choice, _)| has_menu && choices.contains(choice)))
}

pub fn menu(reason: &Waiting, choices: &[Choice]) -> String {
    let row: Vec<_> =
        numbered(reason, choices).map(|(number, (_, label))| format!("{number} {label}")).collect();
    match reason {
        Waiting::CheckIn(message) => format!("Gaia: {message}\n  {}", row.join("  ")),
        Waiting::Person(Cue { instruction, ballot, .. }) => {
            let asked = [ballot.as_str(), instruction].join("\n").trim().replace('\n', "\n  ");
            format!("Gaia: {asked} /pass passes, and /say TEXT is your own word to the room.")
        }
        Waiting::Closed => format!(
            "  {}\nYou can first change the memo (/memo, /rewrite) or the action items (/edit, /assign, /drop, /add).",
            row.join("   ")
        ),
        _ => "The party waits. Enter goes on; /wrap wraps up.".to_owned(),
    }
}

/// The choice that a line names, by its number or by the first words of its label.
pub fn chosen(reason: &Waiting, choices: &[Choice], line: &str) -> Option<Choice> {
    let line = text::fold(line).replace("elaborate", "ask");
    let is_named = |number: usize, label: &str| {
        line == number.to_string()
            || format!("{} ", text::fold(label)).starts_with(&format!("{line} "))
    };
    numbered(reason, choices)
        .find(|(number, (_, label))| is_named(*number, label))
        .map(|(_, (choice, _))| choice)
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
        Some(match (self, answer.split_at(answer.chars().next()?.len_utf8())) {
            _ if is_command || answer == "/quit" => answer.to_owned(),
            (Self::Topic, _) => format!("/topic {answer}"),
            (Self::Guest, _) => format!("@{answer}"),
            (Self::Workflow, ("1", idea)) => format!("/gaia-create-prd {idea}"),
            (Self::Workflow, ("2", idea)) => format!("/gaia-quick-spec {idea}"),
            (Self::OtherPath, _) => format!("/save {answer}"),
            _ => return None,
        })
    }
}
