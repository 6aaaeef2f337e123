//! What a facilitator types during a party, and what it means.

mod help;
mod items;
mod mentions;
#[cfg(test)]
mod tests;

pub use help::{Completion, HELP, complete};

use crate::error::{Error, Result};
use crate::party::{Command, Party, Waiting, Workflow, memo, messages};
use crate::roster::{self, Guest, Invitation, Invited, Roster};
use crate::store::{Project, documents};
use crate::text;

/// The most words in a name.
const NAME_WORDS: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub enum Intent {
    Party(Command),

    CreateStakeholder,
    ShowLedger,
    ShowTokens,
    ShowActions,
    EditMemo,
    /// A number for [`Party::turn`].
    ShowTurn(usize),
    Help,
    Quit,
    /// The notices say why.
    Nothing,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parsed {
    pub intent: Intent,
    pub notices: Vec<String>,
}

pub fn parse(typed: &str, party: &Party, roster: &Roster, project: &Project) -> Result<Parsed> {
    if let Some(Waiting::Person(_)) = party.waiting()
        && !typed.trim_start().starts_with('/')
    {
        let intent = match text::fold(typed).trim_end_matches('.') {
            "" => Intent::Nothing,
            "pass" => Intent::Party(Command::Pass),
            _ => Intent::Party(Command::Speak(typed.to_owned())),
        };
        return Ok(Parsed { intent, notices: Vec::new() });
    }
    let typed = bare_command(typed).unwrap_or(typed.trim());
    let mut notices = Vec::new();
    let (word, rest) = split_word(typed);
    let name = text::fold(word);
    let command = match name.as_str() {
        "" if party.waiting() == Some(Waiting::Closed) => {
            return Ok(Parsed { intent: Intent::Nothing, notices });
        }
        "" | "/continue" => Command::Continue,
        "/pause" => Command::Pause,
        "/skip" => Command::Skip,
        "/retry" => Command::Retry,
        "/pass" => Command::Pass,
        "/say" => Command::Say(needed(&name, rest)?.to_owned()),
        "/human" => Command::Invite(vec![Guest::person(needed(&name, rest)?)?]),
        "/vote" if rest.is_empty() => Command::Vote,
        "/vote" => Command::VoteOn(options(rest)),
        "/technique" => Command::Technique(rest.to_owned()),
        "/wrap" | "/wrapup" | "/wrap-up" => Command::WrapUp,
        "/topic" => Command::ChangeTopic(needed(&name, rest)?.to_owned()),
        "/dismiss" => Command::Dismiss(in_the_room(party, roster, needed(&name, rest)?)?),
        "/gaia-create-prd" => Command::Draft { workflow: Workflow::Prd, idea: rest.to_owned() },
        "/gaia-quick-spec" => {
            Command::Draft { workflow: Workflow::QuickSpec, idea: rest.to_owned() }
        }
        "/edit" | "/assign" | "/drop" | "/add" => {
            items::command(&name, needed(&name, rest)?, party, &mut notices)?
        }
        "/attach" => {
            let paths = documents::typed_paths(project, needed(&name, rest)?);
            let attached = documents::attach(project, &paths, documents::NamedBy::Person)?;
            notices = attached.warnings;
            Command::Attach(attached.documents)
        }
        "/invite" | "invite" if name == "/invite" || is_tag_invitation(rest) => {
            let names = vec![needed("/invite", rest)?.to_owned()];
            let Invited { guests, warnings } =
                roster.select(&Invitation { names, ..Invitation::default() })?;
            notices = warnings;
            if guests.is_empty() {
                return Ok(Parsed { intent: Intent::Nothing, notices });
            }
            Command::Invite(guests)
        }
        "/parallel" | "--parallel" => {
            return Ok(Parsed {
                intent: Intent::Nothing,
                notices: vec![messages::PARALLEL_REFUSED.to_owned()],
            });
        }
        "/rewrite" => Command::RewriteMemo(needed(&name, rest)?.to_owned()),
        "/memo" if !rest.is_empty() => Command::EditMemo(if rest.contains("\n### ") {
            rest.to_owned()
        } else {
            memo::to_text(rest, &party.memo_sections())
        }),
        _ if is_a_command(&name) => {
            return Ok(Parsed { intent: of_the_client(&name, rest, party)?, notices });
        }
        _ => {
            notices.extend(asks_for_parallel(typed).then(|| messages::PARALLEL_REFUSED.to_owned()));
            match (mentions::question(typed, party, roster)?, party.followed_up()) {
                (Some(question), _) => question,
                (None, Some(speaker)) => {
                    Command::Ask { speakers: vec![speaker.to_owned()], question: typed.to_owned() }
                }
                (None, None) => Command::Say(typed.to_owned()),
            }
        }
    };
    Ok(Parsed { intent: Intent::Party(command), notices })
}

/// What a model that facilitates has written. It may speak and ask, and has no command that reads
/// or writes a file, seats a guest or runs up a cost of its own.
pub fn parse_from_a_model(text: &str, party: &Party) -> Result<Command> {
    let text = text.trim();
    let (word, rest) = split_word(text);
    match text::fold(word).as_str() {
        "/continue" if rest.is_empty() => Ok(Command::Continue),
        "/continue" => Err(Error::usage("/continue takes no words")
            .hint("Say them without it: at a check-in, the party then goes on.")),
        "/topic" => Ok(Command::ChangeTopic(needed("/topic", rest)?.to_owned())),
        name if is_a_command(name) => {
            Err(Error::usage(format!("{} cannot be used here", text::shorten(name, 40)))
                .hint("The only commands are /continue and /topic TOPIC."))
        }
        _ if matches!(bare_command(text), Some("/wrap" | "/quit")) => {
            Err(Error::usage("Said to the room, those words would only start another round")
                .hint("Finish the party instead."))
        }
        _ => Ok(mentions::question(text, party, &Roster::default())?
            .unwrap_or_else(|| Command::Say(text.to_owned()))),
    }
}

/// A path has a second slash, and is only words.
pub fn is_a_command(typed: &str) -> bool {
    split_word(typed).0.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}

/// Alone on a line, these words are meant for Gaia, and said to the room they would start a round.
fn bare_command(typed: &str) -> Option<&'static str> {
    Some(match text::fold(typed).trim_end_matches(['.', '!']) {
        "help" | "?" => "/help",
        "continue" | "go on" => "/continue",
        "pause" | "stop" | "wait" => "/pause",
        "skip" => "/skip",
        "retry" => "/retry",
        "vote" => "/vote",
        "change topic" => "/topic",
        "wrap" | "wrap up" | "wrap-up" => "/wrap",
        "save" | "save transcript" => "/save",
        "quit" | "exit" => "/quit",
        _ => return None,
    })
}

fn of_the_client(name: &str, rest: &str, party: &Party) -> Result<Intent> {
    Ok(match name {
        "/save" => Intent::Party(Command::Save(
            (!rest.is_empty()).then(|| rest.trim_matches(['"', '\'']).into()),
        )),
        "/gaia-create-stakeholder" => Intent::CreateStakeholder,
        "/ledger" => Intent::ShowLedger,
        "/tokens" => Intent::ShowTokens,
        "/actions" => Intent::ShowActions,
        "/memo" => Intent::EditMemo,
        "/source" => {
            let index = items::index(needed(name, rest)?, party)?;
            let turn = party.actions()[index].turn;
            Intent::ShowTurn(
                turn.ok_or_else(|| {
                    Error::new(format!("Action item {} rests on no turn", index + 1))
                })?,
            )
        }
        "/help" | "/?" => Intent::Help,
        "/quit" | "/exit" => Intent::Quit,
        _ => {
            let near = roster::suggest(name, HELP.iter().map(|help| help.name));
            return Err(Error::new(format!("There is no command {}", text::shorten(name, 40)))
                .hint(near.unwrap_or_else(|| "/help lists the commands.".to_owned())));
        }
    })
}

fn in_the_room(party: &Party, roster: &Roster, name: &str) -> Result<String> {
    let name = name.trim_start_matches('@');
    roster::find(party.guests(), name)
        .map(|guest| guest.label.clone())
        .map_err(|_| absent(party, roster, name))
}

fn absent(party: &Party, roster: &Roster, name: &str) -> Error {
    let labels: Vec<_> = party.guests().map(|guest| guest.label.as_str()).collect();
    match (roster::find(roster.guests(), name), roster::find(party.guests(), name)) {
        (Ok(guest), _) if !labels.contains(&guest.label.as_str()) => {
            Error::new(format!("{} is not in the room", guest.label))
                .hint(format!("Type /invite {} first.", guest.label))
        }
        (_, Err(error)) if !name.is_empty() => error,
        _ => Error::new("Which guest do you mean?")
            .hint(format!("In the room: {}.", labels.join(", "))),
    }
}

/// "invite all hotel-ops" is a command; "invite all the staff to lunch" is an idea.
fn is_tag_invitation(rest: &str) -> bool {
    matches!(text::fold(rest).split(' ').collect::<Vec<_>>().as_slice(), ["all", _])
}

/// Whether these words ask the guests to speak at once, and are not merely about parallel things.
pub fn asks_for_parallel(typed: &str) -> bool {
    let words = text::fold(typed);
    let has = |any: &[&str]| any.iter().any(|part| words.contains(part));
    let bare = words.trim_start_matches("please ").trim_end_matches(['.', '!']);
    ["parallel", "in parallel", "run in parallel", "run them in parallel", "all at once"]
        .contains(&bare)
        || has(&["--parallel", "parallel orchestration"])
        || (has(&["in parallel", "simultaneously", "concurrently", "at once", "at the same time"])
            && has(&[
                "speak",
                "answer",
                "reply",
                "respond",
                "the turns",
                "the agents",
                "all agents",
                "the round",
            ]))
}

/// Options as they are typed, with a semicolon or a line end between them.
pub fn options(typed: &str) -> Vec<String> {
    typed
        .split([';', '；', '\n'])
        .map(str::trim)
        .filter(|option| !option.is_empty())
        .map(str::to_owned)
        .collect()
}

fn split_word(typed: &str) -> (&str, &str) {
    typed.split_once(char::is_whitespace).map_or((typed, ""), |(word, rest)| (word, rest.trim()))
}

fn needed<'a>(name: &str, rest: &'a str) -> Result<&'a str> {
    let takes = HELP.iter().find(|help| help.name == name).map_or("", |help| help.takes);
    if rest.is_empty() {
        Err(Error::new(format!("{name} needs more")).hint(format!("Type {name} {takes}")))
    } else {
        Ok(rest)
    }
}
