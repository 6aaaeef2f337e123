//! The commands that can be typed, and the completing of them and of names.

use crate::party::{Party, TECHNIQUES};
use crate::roster::{Guest, Roster};
use crate::text;

#[derive(Debug, Clone, Copy)]
pub struct Help {
    pub name: &'static str,
    pub takes: &'static str,
    pub about: &'static str,
}

const fn help(name: &'static str, takes: &'static str, about: &'static str) -> Help {
    Help { name, takes, about }
}

impl Help {
    /// The command as it is typed: `/topic TOPIC`.
    pub fn usage(&self) -> String {
        let gap = if self.name == "@" || self.takes.is_empty() { "" } else { " " };
        format!("{}{gap}{}", self.name, self.takes)
    }
}

pub const HELP: [Help; 31] = [
    help(
        "@",
        "NAME QUESTION",
        "An answer from each guest named, or from @all; then the party waits",
    ),
    help("/continue", "", "Go on with the discussion"),
    help("/pause", "", "Wait after this turn"),
    help("/skip", "", "Skip this turn"),
    help("/retry", "", "Try again what failed, or else this turn"),
    help("/topic", "TOPIC", "Change the topic"),
    help("/invite", "NAME, or all TAG", "Bring guests in"),
    help("/human", "NAME", "Seat a real person, whose words you type"),
    help("/pass", "", "The person whose turn it is passes"),
    help("/say", "TEXT", "Speak to the room yourself, during a person's turn"),
    help("/dismiss", "NAME", "Let a guest go"),
    help("/attach", "FILE", "Give every speaker a document"),
    help("/vote", "[A; B; C]", "Have the guests rank the ideas, or your own options"),
    help("/technique", "NAME", "Run a short method, such as scamper or five-whys"),
    help("/wrap", "", "Wrap up with a memo and action items"),
    help("/memo", "[TEXT]", "Edit the memo, or replace its recommendation"),
    help("/rewrite", "INSTRUCTION", "Have Gaia write the memo again"),
    help("/ledger", "", "Show the ideas, facts, objections and decisions so far"),
    help("/tokens", "", "Show what each speaker has used"),
    help("/actions", "", "Show the action items"),
    help("/edit", "N TEXT", "Reword an action item"),
    help("/assign", "N NAME", "Give an action item to anyone, to `me`, or to `nobody`"),
    help("/drop", "N", "Drop an action item"),
    help("/add", "[NAME:] TEXT", "Add an action item"),
    help("/source", "N", "Show the turn that an action item rests on"),
    help("/gaia-create-prd", "[IDEA]", "Draft a PRD from the discussion"),
    help("/gaia-quick-spec", "[IDEA]", "Draft a quick spec from the discussion"),
    help("/gaia-create-stakeholder", "", "Write a new stakeholder persona"),
    help("/save", "[PATH]", "Save the transcript"),
    help("/help", "", "Show these commands"),
    help("/quit", "", "Leave; an unfinished party can be resumed"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// The whole line, completed.
    pub line: String,
    pub label: String,
    pub about: String,
}

/// The ways in which a command or a name at the end of `typed` could go on.
pub fn complete(typed: &str, party: &Party, roster: &Roster) -> Vec<Completion> {
    let names = |head: &str, part: &str, guests: Vec<&Guest>, tail: &str| -> Vec<Completion> {
        let part = text::fold(part);
        let fits = |guest: &&Guest| {
            let label = text::fold(&guest.label);
            label.starts_with(&part)
                || label.split(' ').chain([guest.id.as_str()]).any(|word| word.starts_with(&part))
        };
        let completion = |guest: &Guest| Completion {
            line: format!("{head}{}{tail}", guest.label),
            label: guest.label.clone(),
            about: guest.title.clone(),
        };
        guests
            .into_iter()
            .filter(fits)
            .map(completion)
            .filter(|completion| completion.line != typed)
            .collect()
    };
    if let Some(part) = typed.strip_prefix(['@', '＠']) {
        return names("@", part, party.guests().collect(), " ");
    }
    match typed.split_once(' ') {
        None if typed.starts_with('/') => HELP
            .iter()
            .filter(|help| help.name.starts_with(&text::fold(typed)))
            .map(|help| Completion {
                line: format!("{}{}", help.name, if help.takes.is_empty() { "" } else { " " }),
                label: help.usage(),
                about: help.about.to_owned(),
            })
            .collect(),
        Some(("/technique", part)) => TECHNIQUES
            .iter()
            .filter(|technique| {
                technique.name.contains(&text::slug(part)) && technique.name != part
            })
            .map(|technique| Completion {
                line: format!("/technique {}", technique.name),
                label: technique.name.clone(),
                about: technique.description.clone(),
            })
            .collect(),
        Some(("/dismiss", part)) => names("/dismiss ", part, party.guests().collect(), ""),
        Some(("/assign", rest)) => rest.split_once(' ').map_or_else(Vec::new, |(number, part)| {
            names(&format!("/assign {number} "), part, party.participants().collect(), "")
        }),
        Some(("/invite", part)) => {
            let away = roster
                .guests()
                .filter(|guest| party.guests().all(|here| here.label != guest.label));
            let mut found = names("/invite ", part, away.collect(), "");
            let tags = roster.tags().into_iter().map(|tag| format!("all {tag}"));
            found.extend(
                tags.filter(|all| text::fold(all).starts_with(&text::fold(part)) && all != part)
                    .map(|all| Completion {
                        line: format!("/invite {all}"),
                        label: all,
                        about: "Every stakeholder with this tag".to_owned(),
                    }),
            );
            found
        }
        _ => Vec::new(),
    }
}
