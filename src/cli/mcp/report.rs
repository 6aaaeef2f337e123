//! The tools' results. Each says how the party stands, and what to call next.

use serde_json::{Value, json};

use super::held::Held;
use crate::error::{Error, Result};
use crate::party::{Party, Round, Turn, Waiting};
use crate::session::{Session, protocol};
use crate::store::{Project, library};
use crate::text;

/// The turns in one result. Clients cut a result of more than about ten thousand tokens.
const MOST_BYTES: usize = 24_000;
const WAIT_ON: &str = "Call party_wait with the latest `after`.";

pub fn started(session: &Session, notices: Vec<String>) -> Value {
    let party = session.party();
    let guests: Vec<_> = party.guests().map(|guest| &guest.label).collect();
    json!({
        "id": session.id(), "status": "talking", "guests": guests, "backend": session.backend(),
        "documents": party.plan().documents.iter().map(|document| &document.name).collect::<Vec<_>>(),
        "notices": notices, "next": "Call party_wait with after 0.",
    })
}

pub fn standing(id: &str, party: &Party, held: Option<&Held>) -> Value {
    let steer_or_finish = "Call party_finish for the memo, or party_steer with /continue, a remark or an @name question.";
    let (status, message, next) = match party.waiting() {
        None => ("talking", held.map(Held::activity), WAIT_ON),
        Some(_) if party.is_finished() => ("finished", None, "Call party_finish for the memo."),
        Some(Waiting::Closed) => {
            ("closed", None, "Call party_finish, which saves the party and gives the memo.")
        }
        Some(Waiting::CheckIn(words) | Waiting::Stopped(words)) if party.halted().is_some() => (
            "halted",
            Some(words),
            "Tell the user. Once the cause is mended, call party_steer with /continue.",
        ),
        Some(Waiting::CheckIn(words) | Waiting::Stopped(words)) if party.turns().is_empty() => (
            "check_in",
            Some(words),
            "Nobody has spoken yet. Tell the user the message, and then call party_steer with /continue or a remark.",
        ),
        Some(Waiting::CheckIn(words) | Waiting::Stopped(words)) if party.follows_agenda() => (
            "check_in",
            Some(words),
            "The workshop has phases left. Call party_steer with /continue, a remark or an @name question.",
        ),
        Some(Waiting::CheckIn(words) | Waiting::Stopped(words)) => {
            ("check_in", Some(words), steer_or_finish)
        }
        Some(_) => ("check_in", None, steer_or_finish),
    };
    json!({
        "id": id, "status": status, "message": message, "next": next,
        "notices": held.map(Held::take_notices).unwrap_or_default(),
    })
}

/// The turns after this many that fit in a result. A longer turn goes whole, by itself.
fn page(party: &Party, after: usize) -> &[Turn] {
    let (new, mut bytes) = (party.turns().get(after..).unwrap_or_default(), 0);
    let first_left_out = new.iter().position(|turn| {
        bytes += turn.text.len() + turn.speaker.len();
        bytes > MOST_BYTES
    });
    &new[..first_left_out.map_or(new.len(), |at| at.max(1))]
}

pub fn fills_a_result(party: &Party, after: usize) -> bool {
    after + page(party, after).len() < party.turns().len()
}

pub fn turns(id: &str, party: &Party, after: usize, held: Option<&Held>) -> Value {
    let (mut report, turns) = (standing(id, party, held), page(party, after));
    report["turns"] = turns
        .iter()
        .map(|turn| json!({"round": turn.round, "speaker": turn.speaker, "text": turn.text}))
        .collect();
    report["after"] = (after + turns.len()).into();
    if fills_a_result(party, after) {
        (report["status"], report["message"], report["next"]) =
            ("talking".into(), Value::Null, WAIT_ON.into());
    } else if party.waiting().is_some() {
        report["summary"] = party.rounds().last().and_then(Round::summary).into();
    }
    report
}

/// What `party_finish` gives once it has waited.
pub fn finishing(project: &Project, id: &str, held: &Held) -> Result<Value> {
    let party = held.party();
    if party.is_finished() {
        return memo(project, id, &party);
    }
    if party.waiting().is_none() {
        let mut report = standing(id, &party, Some(held));
        report["next"] = "The memo is not ready yet. Call party_finish again.".into();
        return Ok(report);
    }
    let cause = party.halted().or(party.failures().last().map(|(_, failure)| failure));
    Err(Error::new(format!(
        "Gaia could not write the memo. {}",
        cause.map(ToString::to_string).unwrap_or_default()
    ))
    .hint("All that was said is kept. Call party_finish again once the cause is mended."))
}

pub fn memo(project: &Project, id: &str, party: &Party) -> Result<Value> {
    let file = library::saved_file(project, party).ok_or_else(|| {
        Error::new("The party has ended, and has no transcript")
            .hint(format!("The user can save one with `gaia-party resume {id}`."))
    })?;
    let sections = party.closing().map(|_| protocol::closing(party)).unwrap_or_default();
    let memo: Vec<_> = sections
        .iter()
        .map(|section| format!("## {}\n\n{}", section.title, section.body))
        .collect();
    let unheard = party.unheard();
    let caution = (!unheard.is_empty())
        .then(|| format!("The party ended before it heard {}.", text::listed(&unheard, "and")));
    Ok(json!({
        "id": id, "status": "finished", "memo": caution.into_iter().chain(memo).collect::<Vec<_>>().join("\n\n"), "transcript": file,
        "next": "Show the user the memo as it is, and the transcript's path.",
    }))
}
