//! The questions before a plain party: the back end, the guests, the topic.

use crate::cli::gathering::Gathering;
use crate::cli::{ask, output, stakeholder, trust};
use crate::config::Workspace;
use crate::error::{Error, Result};
use crate::party::checked;
use crate::roster::{Guest, Invitation, Invited, Roster};
use crate::session::{Mode, Session};
use crate::store::library::{self, Listing};
use crate::{backend, text};

const MODES: &str = "Whom shall we invite?
  A  All agents
  B  By module
  C  Specific guests
  D  Stakeholders only
  E  By tag
Give a letter, names, or `invite all TAG`.";

pub async fn open(
    Gathering { mut workspace, mut roster, mut plan, .. }: Gathering,
) -> Result<Session> {
    choose_backend(&mut workspace).await?;
    let asks_nothing_yet =
        plan.guests.is_empty() && plan.topic.is_empty() && plan.memories.is_empty();
    if asks_nothing_yet
        && ask::attended()
        && let Some(Listing { id, transcript, .. }) = library::unfinished(&workspace.project)
        && agrees(&format!(
            "Go on with the unfinished party \"{}\"? [Y/n]",
            text::shorten(&transcript.topic, 60)
        ))?
    {
        trust::confirm(&mut workspace, &[])?;
        return Session::resume(workspace, id.as_deref(), Mode::Attended);
    }
    if plan.guests.iter().all(Guest::is_person) {
        let mut invited =
            Invited { guests: invite(&workspace, &mut roster)?, warnings: Vec::new() };
        invited.add(&plan.guests);
        plan.guests = invited.guests;
    }
    trust::confirm(&mut workspace, &plan.guests)?;
    while let Err(error) = checked(&plan.topic, "topic") {
        plan.topic = ask::line("What is the topic?")?.ok_or(error)?;
    }
    Session::start(workspace, &roster, plan, Mode::Attended)
}

/// On first use, and only where there is a choice and someone to make it.
async fn choose_backend(workspace: &mut Workspace) -> Result<()> {
    if workspace.settings.backend.is_some() || !ask::attended() {
        return Ok(());
    }
    let offers = backend::offers().await;
    if offers.iter().all(|offer| offer.spec == "local") {
        return Ok(());
    }
    output::line("Who shall speak for the guests?")?;
    for (offer, number) in offers.iter().zip(1_usize..) {
        let cost = if offer.costs_money { " (may cost money)" } else { "" };
        output::line(format_args!("  {number}  {}: {}{cost}", offer.spec, offer.description))?;
    }
    loop {
        let answer = ask::line("Its number:")?.ok_or_else(|| {
            Error::usage("No back end was chosen").hint("Name one with --backend.")
        })?;
        if let Some(offer) =
            answer.parse::<usize>().ok().and_then(|number| offers.get(number.checked_sub(1)?))
        {
            return workspace.save_backend(&offer.spec, None);
        }
    }
}

fn invite(workspace: &Workspace, roster: &mut Roster) -> Result<Vec<Guest>> {
    output::line(MODES)?;
    roster.tip().map_or(Ok(()), output::line)?;
    let mut invited = Invited::default();
    loop {
        let question = if invited.guests.is_empty() {
            "Invite:"
        } else {
            "Enter confirms these guests; `clear` starts again; or invite more:"
        };
        let answer = ask::line(question)?.unwrap_or_default();
        let mut invitation = Invitation::default();
        match text::fold(&answer).as_str() {
            "" | "y" | "yes" => return Ok(invited.or_halt()?.guests),
            "clear" | "n" | "no" => invited = Invited::default(),
            "/gaia-create-stakeholder" => {
                match stakeholder::ask_and_create(workspace) {
                    Ok(guest) => invited.add([&guest]),
                    Err(error) => output::warn(error),
                }
                *roster = workspace.roster()?;
            }
            "a" => invitation.all = true,
            "b" => {
                invitation.modules = pick(
                    "modules",
                    roster.modules().iter().map(|module| (module.to_string(), module.to_string())),
                )?
            }
            "c" => {
                invitation.names = pick(
                    "guests",
                    roster.guests().map(|guest| (guest.listing(), guest.label.clone())),
                )?
            }
            "d" => {
                invitation.names = pick(
                    "stakeholders",
                    roster.stakeholders.iter().map(|guest| (guest.listing(), guest.label.clone())),
                )?
            }
            "e" => {
                invitation.tags = pick(
                    "tags",
                    roster.tags().iter().map(|tag| (tag.to_string(), tag.to_string())),
                )?
            }
            _ => {
                invitation.names =
                    vec![answer.trim_start_matches('/').trim_start_matches("invite ").to_owned()]
            }
        }
        match roster.select(&invitation) {
            Ok(more) => {
                more.warnings.iter().for_each(output::warn);
                invited.add(&more.guests);
            }
            Err(error) => output::warn(error),
        }
        if !invited.guests.is_empty() {
            let lines = invited.guests.iter().map(|guest| format!("\n  {}", guest.listing()));
            output::line(format_args!("Guests:{}", lines.collect::<String>()))?;
        }
    }
}

/// Lists (line, value) choices, and takes their numbers or their values.
fn pick(kind: &str, choices: impl Iterator<Item = (String, String)>) -> Result<Vec<String>> {
    let (lines, values): (Vec<String>, Vec<String>) = choices.unzip();
    if values.is_empty() {
        output::warn(format_args!("This project has no {kind}."));
        return Ok(values);
    }
    for (line, number) in lines.iter().zip(1_usize..) {
        output::line(format_args!("{number:>4}  {line}"))?;
    }
    let answer = ask::line(&format!("Which {kind}? Numbers or names, between commas, or `all`:"))?
        .unwrap_or_default();
    if text::fold(&answer) == "all" {
        return Ok(values);
    }
    let numbered = |word: &str| values.get(word.parse::<usize>().ok()?.checked_sub(1)?).cloned();
    let parts = answer.split(',').map(str::trim).filter(|part| !part.is_empty());
    let picked = parts.flat_map(|part| {
        let numbers: Option<Vec<String>> = part.split(' ').map(numbered).collect();
        numbers.unwrap_or_else(|| vec![part.to_owned()])
    });
    Ok(picked.collect())
}

fn agrees(question: &str) -> Result<bool> {
    Ok(ask::line(question)?
        .is_some_and(|answer| ask::yes_or_no(&answer).unwrap_or(answer.is_empty())))
}
